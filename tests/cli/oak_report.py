"""Oaklean's reports in each version and form, made without the program.

A report is {Function: Node}. Values are {field: number}, in microseconds and millijoules.
"""

import json
import struct
from typing import NamedTuple

from stacks_case import StacksCase

SHARES = ("self", "aggregated", "intern", "extern", "langInternal")
SUFFIXES = {
    "time": "CPUTime",
    "cpu_energy": "CPUEnergyConsumption",
    "ram_energy": "RAMEnergyConsumption",
}
FIELDS = ["profilerHits", *(share + suffix for suffix in SUFFIXES.values() for share in SHARES)]
OLDEST_FIELDS = ["hits", *(share + "Time" for share in (*SHARES[:4], "nodeInternal"))]
MAPS = ("lang_internal", "intern", "extern")
VERSIONS = ["0.0.9", "0.0.10", "0.0.13", *(f"0.1.{patch}" for patch in range(8))]
DETAILS = {"commitHash": "c0ffee", "languageInformation": {"name": "node", "version": "20.1.0"}}
PROJECT = {"projectID": "11111111-2222-4333-8444-555555555555"}


class Name(NamedTuple):
    module: str
    path: str
    identifier: str


class Function(NamedTuple):
    packages: tuple  # the nested reports that lead to it
    name: Name


class Node(NamedTuple):
    values: dict
    references: dict  # {(map, Name): values}


def number(version):
    return tuple(map(int, version.split(".")))


def has_index(version):
    return number(version) >= (0, 0, 13)


def split_identifier(identifier):
    return identifier.replace("}.{", "}\0{").split("\0") if identifier[0] == "{" else [identifier]


class Index:
    def __init__(self):
        self.json = {"currentId": 0, "moduleMap": {}}

    def entry(self, module, path=None, identifier=None):
        entry = self.json["moduleMap"].setdefault(module, {})
        for part in () if path is None else path.removeprefix("./").split("/"):
            entry = entry.setdefault("children", {}).setdefault(part, {})
        for depth, part in enumerate(split_identifier(identifier) if identifier else ()):
            entry = entry.setdefault("children" if depth else "file", {}).setdefault(part, {})
        return entry

    def id(self, *name):
        if len(name) > 1:
            self.id(*name[:-1])
        entry = self.entry(*name)
        if "id" not in entry:
            entry["id"] = self.json["currentId"]
            self.json["currentId"] += 1
        return entry["id"]


class JsonMaker:
    def __init__(self, version):
        self.version, self.index = version, Index()

    def key(self, spelt, *name):
        return str(self.index.id(*name)) if has_index(self.version) else spelt

    def map(self, owner, name):
        is_renamed = self.version == "0.0.9" and name == "lang_internal"
        return owner.setdefault("node_internal" if is_renamed else name, {})

    def node(self, name, kind, values):
        if has_index(self.version):
            return {"id": self.index.id(*name), "type": kind, "sensorValues": dict(values)}
        runtime = "NodeInternal" if self.version == "0.0.9" else "LangInternal"
        prefix = ("", runtime, runtime, "Intern", "Extern")[kind]
        node = {"type": f"{prefix}SourceNode{'Reference' if kind > 1 else ''}"}
        if self.version == "0.0.9":
            return node | {OLDEST_FIELDS[FIELDS.index(key)]: values[key] for key in values}
        return node | {"sensorValues": dict(values)}

    def add(self, report, function, node):
        for package in function.packages:
            name, version = package.rsplit("@", 1)
            head = {"nodeModule": {"name": name, "version": version}, "reportVersion": self.version}
            report = self.map(report, "extern").setdefault(self.key(package, package), head)
        name = function.name
        is_runtime = name.module == "{node}"
        file = self.map(report, "lang_internal" if is_runtime else "intern").setdefault(
            self.key(name.path, *name[:2]), {"path": name.path, "functions": {}}
        )
        made = self.node(name, int(is_runtime), node.values)
        file["functions"][self.key(name.identifier, *name)] = made
        for (kind, callee), values in node.references.items():
            package = "" if callee.module in ("{self}", "{node}") else callee.module
            key = self.key(f"{package}{{{callee.path}}}{callee.identifier}", *callee)
            self.map(made, kind)[key] = self.node(callee, 2 + MAPS.index(kind), values)


def as_json(report, version="0.1.5", **members):
    """The JSON form as a value, with MEMBERS added to it."""
    maker = JsonMaker(version)
    top = {"projectMetaData": dict(PROJECT), "executionDetails": dict(DETAILS)}
    if has_index(version):
        top["globalIndex"] = maker.index.json
    top["reportVersion"] = version
    for function, node in report.items():
        maker.add(top, function, node)
    return top | members


def text(value, size="H"):
    data = (
        value if isinstance(value, str) else json.dumps(value, separators=",:", ensure_ascii=False)
    ).encode()
    return struct.pack("<" + size, len(data)) + data


def pack_values(values):
    def pack(first, last, more):
        present = [i for i in range(first, last) if FIELDS[i] in values]
        mask = sum(1 << (i - first) for i in present) | more << 15
        fields = (struct.pack("<I" if i < 6 else "<d", values[FIELDS[i]]) for i in present)
        return struct.pack("<H", mask) + b"".join(fields)

    has_last = FIELDS[15] in values
    return pack(0, 15, has_last) + (pack(15, 16, False) if has_last else b"")


def pack_map(owner, name, pack, tag=2):
    entries = owner.get(name, {})
    packed = (struct.pack("<IB", int(key), tag) + pack(key, entries[key]) for key in entries)
    return struct.pack("<I", len(entries)) + b"".join(packed)


def pack_node(_, node):
    head = struct.pack("<II", node["id"], node["type"]) + pack_values(node["sensorValues"])
    return head + b"".join(pack_map(node, name, pack_node) for name in MAPS if node["type"] < 2)


def pack_source(key, source):
    return struct.pack("<I", int(key)) + pack_map(source, "functions", pack_node)


def pack_module(_, module):
    return b"".join(map(text, module["nodeModule"].values())) + pack_report(module)


def pack_report(report):
    version, root = report["reportVersion"], report.get("relativeRootDir")
    data = text(version) + bytes([report.get("kind", 0), 1 + ("nodeModule" in report), bool(root)])
    data += text(root) if root else b""
    if number(version) >= (0, 1, 4):
        key = "lang_internalHeadlessSensorValues" if version == "0.1.4" else "headlessSensorValues"
        data += pack_values(report.get(key, {}))
    if number(version) <= (0, 1, 4):
        data += pack_map(report, "internMapping", lambda _, path: struct.pack("<I", path), tag=1)
    data += pack_map(report, "intern", pack_source) + pack_map(report, "lang_internal", pack_source)
    return data + pack_map(report, "extern", pack_module)


def as_binary(top):
    """The binary form of the JSON value TOP."""
    version = top["reportVersion"]
    start = b"\x89OAK" + text(version) if number(version) >= (0, 1, 1) else b""
    head = text(top["executionDetails"]) + text(top["projectMetaData"])
    return start + head + text(top["globalIndex"], "I") + pack_report(top)


def names_by_id(index):
    names = {}

    def functions(entries, module, path, parts):
        for part, entry in entries.items():
            names[entry.get("id")] = Name(module, path, ".".join([*parts, part]))
            functions(entry.get("children", {}), module, path, [*parts, part])

    def files(entries, module, parts):
        for part, entry in entries.items():
            path = "/".join([*parts, part])
            is_bare = not path or path.startswith(("../", "node:"))
            functions(entry.get("file", {}), module, path if is_bare else "./" + path, [])
            files(entry.get("children", {}), module, [*parts, part])

    for module, entry in index["moduleMap"].items():
        names[entry["id"]] = module
        files(entry.get("children", {}), module, [])
    return names


def from_json(top):
    """The report in a JSON value that has an index."""
    names, report = names_by_id(top["globalIndex"]), {}

    def add(nested, packages):
        for file in (*nested.get("intern", {}).values(), *nested.get("lang_internal", {}).values()):
            for node in file["functions"].values():
                references = {
                    (kind, names[call["id"]]): call["sensorValues"]
                    for kind in MAPS
                    for call in node.get(kind, {}).values()
                }
                function = Function(packages, names[node["id"]])
                report[function] = Node(node["sensorValues"], references)
        for key, module in nested.get("extern", {}).items():
            add(module, (*packages, names[int(key)]))

    add(top, ())
    return report


def cost(hits, own, **calls):
    """The values of a node, with times only. CALLS has some of the last three shares."""
    times = {"self": own, "aggregated": own + sum(calls.values()), **calls}
    return {"profilerHits": hits} | {share + "CPUTime": times[share] for share in times}


MAIN = Name("{self}", "./lib/a.js", "{root}.{function:main}")
SORT = Name("@demo/order@1.0.0", "./index.js", "{root}.{function:sort}")
READ = Name("{node}", "node:fs", "{readSync}")

# The project calls a package, and both call the runtime: 1,111 us and 10 hits in all.
SMALL = {
    Function((), MAIN): Node(
        cost(1, 1, extern=1010, langInternal=100),
        {
            ("extern", SORT): cost(2, 10) | {"aggregatedCPUTime": 1010},
            ("lang_internal", READ): cost(3, 100),
        },
    ),
    Function((), READ): Node(cost(3, 100), {}),
    Function((SORT.module,), SORT): Node(
        cost(2, 10, langInternal=1000), {("lang_internal", READ): cost(4, 1000)}
    ),
    Function((SORT.module,), READ): Node(cost(4, 1000), {}),
}
SMALL_TIMES = {MAIN.identifier: 1000, SORT.identifier: 10_000, READ.identifier: 1_100_000}


def with_energy(report):
    """REPORT, with 2 mJ of CPU energy and 0.25 mJ of RAM energy for each microsecond."""

    def add(values):
        times = {
            share: values[share + "CPUTime"] for share in SHARES if share + "CPUTime" in values
        }
        cpu = {share + SUFFIXES["cpu_energy"]: 2 * times[share] for share in times}
        return values | cpu | {share + SUFFIXES["ram_energy"]: times[share] / 4 for share in times}

    return {
        function: Node(add(node.values), {key: add(v) for key, v in node.references.items()})
        for function, node in report.items()
    }


def forms(top):
    """The bytes of each form that the version of the JSON value TOP has."""
    return [json.dumps(top).encode(), *([as_binary(top)] if "globalIndex" in top else [])]


class OakCase(StacksCase):
    def save(self, report, name="r.oak"):
        """REPORT is bytes, or a JSON value."""
        return self.write(report if isinstance(report, bytes) else json.dumps(report), name)

    def own_costs(self, *args):
        rows = self.rows("report", "attribution", *args)
        return {row["function"] or row["scope"]: row["self"] for row in rows}

    def exported(self, *args):
        """The JSON form of an input, as a value."""
        return json.loads(self.export("oak-json", *args))
