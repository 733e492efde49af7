"""Reports that are broken, unknown or beyond a limit."""

import gzip
import json
import struct

from oak_report import (
    MAIN,
    SMALL,
    SMALL_TIMES,
    SORT,
    Function,
    Name,
    Node,
    OakCase,
    as_binary,
    as_json,
    cost,
    forms,
    with_energy,
)

WITHOUT_MAIN = {name: own for name, own in SMALL_TIMES.items() if name != MAIN.identifier}


def main_file(top):
    return next(iter(top["intern"].values()))


def main_node(top):
    return next(iter(main_file(top)["functions"].values()))


def rekey(entries, key):
    """Files the only entry under KEY."""
    (entry,) = entries.values()
    entries.clear()
    entries[str(key)] = entry | ({"id": key} if "id" in entry else {})


class Damage(OakCase):
    def assert_damaged(self, report, cause, salvaged):
        path = self.save(report)
        self.assertRegex(self.refusal(path), rf"r.oak: byte \d+: .*{cause}.*; .*--salvage")
        self.assertEqual(self.own_costs(path, "--salvage"), salvaged)
        self.assertGreater(self.info(path, "--salvage")["damaged_places"], 0)

    def assert_refused(self, report, cause):
        """Even --salvage does not read it, and the message does not offer that."""
        path = self.save(report)
        message = self.refusal(path, "--salvage")
        self.assertRegex(message, rf"r.oak: (byte|line) \d+: .*{cause}.*; ")
        self.assertEqual(self.refusal(path), message)

    def test_a_dangling_id(self):
        cases = [
            ("function", lambda top: main_file(top)["functions"], WITHOUT_MAIN),
            ("function", lambda top: main_node(top)["extern"], SMALL_TIMES),
        ]
        for level, entries_of, salvaged in cases:
            top = as_json(SMALL)
            rekey(entries_of(top), 999)
            for data in forms(top):
                self.assert_damaged(data, f"the index has no {level} with the id 999", salvaged)

    def test_a_dangling_file_or_module(self):
        for name, level in (("intern", "file"), ("extern", "module")):
            top = as_json(SMALL)
            rekey(top[name], 999)
            for data in forms(top):
                self.assertIn(f"no {level} with the id 999", self.refusal(self.save(data)))
                self.assertEqual(self.info("r.oak", "--salvage")["damaged_places"], 1)

    def test_an_id_of_another_level(self):
        top = as_json(SMALL)
        rekey(main_file(top)["functions"], int(next(iter(top["intern"]))))
        self.assert_damaged(top, "no function with the id", WITHOUT_MAIN)

    def test_a_bad_id_in_the_index(self):
        for bad, cause in ((0, "gives the id 0 twice"), (2**32, "32 bits"), ("7", "32 bits")):
            top = as_json(SMALL)
            top["globalIndex"]["moduleMap"]["spare@1.0.0"] = {"id": bad}
            for data in forms(top):
                self.assert_damaged(data, cause, SMALL_TIMES)

    def test_bad_values_in_json(self):
        cases = [
            ({"selfCPUTime": -1}, "selfCPUTime is negative"),
            ({"selfRAMEnergyConsumption": -0.5}, "selfRAMEnergyConsumption is negative"),
            ({"profilerHits": 2**60}, r"limit of 2\^53"),
            ({"selfCPUTime": "12"}, "selfCPUTime is no possible number"),
            ({"selfCPUTime": None}, "no possible number"),
            ({"selfCPUTime": 1e300}, "no possible number"),
            ({"selfCpuTime": 12}, "'selfCpuTime' is no known kind of value"),
            ([], "'sensorValues' is an array, not an object"),
        ]
        for values, cause in cases:
            with self.subTest(cause):
                top = as_json(SMALL)
                main_node(top)["sensorValues"] = values
                self.assert_damaged(top, cause, WITHOUT_MAIN)

    def test_bad_structure_in_json(self):
        cases = [
            (lambda top: main_node(top).pop("sensorValues"), "no sensorValues"),
            (lambda top: rekey(main_file(top)["functions"], "f"), "the key 'f' is no id"),
            (lambda top: main_file(top).update(functions=3), "'functions' is an integer"),
            (lambda top: top.update(intern=[]), "'intern' is an array"),
        ]
        for spoil, cause in cases:
            top = as_json(SMALL)
            spoil(top)
            self.assert_damaged(top, cause, WITHOUT_MAIN)

    def test_an_old_reference_that_names_no_file(self):
        top = as_json(SMALL, "0.0.10")
        rekey(main_node(top)["extern"], "sort")
        self.assert_damaged(top, "the reference 'sort' names no file", SMALL_TIMES)

    def test_nodes_of_another_version_than_the_report(self):
        for made, stated in (("0.0.9", "0.0.10"), ("0.0.10", "0.0.9")):
            path = self.save(as_json(SMALL, made, reportVersion=stated))
            self.assertIn("sensorValues", self.refusal(path))

    def test_bad_unattributed_energy(self):
        top = as_json(SMALL)
        top["projectMetaData"]["unattributedCPUEnergyConsumption"] = -1
        for data in forms(top):
            self.assert_damaged(data, "is no possible energy", SMALL_TIMES)

    def test_bad_bytes_end_the_reading(self):
        top = as_json(with_energy(SMALL))
        data, number = as_binary(top), main_node(top)["id"]
        head = struct.pack("<IBII", number, 2, number, 0)
        energy = struct.pack("<d", 2222)
        cases = [
            (head, struct.pack("<IBII", number, 7, number, 0), "has the tag 7, not 2"),
            (head, struct.pack("<IBII", 77, 2, number, 0), "is filed under the key 77"),
            (head, struct.pack("<IBII", number, 2, number, 3), "3 is not the type of a function"),
            (energy, struct.pack("<d", float("nan")), "no possible energy"),
            (energy, struct.pack("<d", float("inf")), "no possible energy"),
        ]
        for old, new, cause in cases:
            self.assertEqual(data.count(old), 1)
            self.assert_damaged(data.replace(old, new), cause, {})

    def test_a_cut_binary_report_keeps_its_whole_nodes(self):
        data = as_binary(as_json(SMALL))
        self.assert_damaged(data[:-40], "ends early", SMALL_TIMES | {"{readSync}": 100_000})
        self.assert_refused(data[:50], "ends early")
        self.assertRegex(self.refusal(self.save(gzip.compress(data)[:-20])), "r.oak: .*; ")

    def test_cut_json(self):
        self.assert_refused(json.dumps(as_json(SMALL), indent=1).encode()[:-40], "ends early")

    def test_a_second_report_in_the_file(self):
        first, second = forms(as_json(SMALL))
        self.assert_refused(first * 2, "")
        self.assert_damaged(second * 2, "goes on after the report", SMALL_TIMES)

    def test_an_unknown_version(self):
        for version in ("0.1.8", "0.1.10", "0.2.0", "1.0.0"):
            for data in forms(as_json(SMALL, version)):
                self.assert_refused(data, f"version, {version}, is unknown")
        self.assert_refused(as_json(SMALL, "0.0.8"), "version, 0.0.8, is unknown")
        for version in ("", "one", 5, None):
            self.assert_refused(as_json(SMALL, reportVersion=version), "no valid version")

    def test_an_unknown_version_of_a_nested_report(self):
        top = as_json(SMALL)
        next(iter(top["extern"].values()))["reportVersion"] = "0.3.0"
        for data in forms(top):
            self.assert_refused(data, "version, 0.3.0, is unknown")

    def test_a_missing_index(self):
        top = as_json(SMALL)
        self.assert_refused(as_binary(top | {"globalIndex": []}), "globalIndex is no JSON object")
        del top["globalIndex"]
        self.assert_refused(top, "no globalIndex")

    def test_the_limit_on_nesting(self):
        def nested(depth):
            name = Name(SORT.module, "./a.js", "{root}")
            return as_json({Function((SORT.module,) * depth, name): Node(cost(1, 1), {})})

        self.assertEqual(self.own_costs(self.save(nested(250))), {"{root}": 1000})
        self.assertEqual(self.own_costs(self.save(self.export("oak", "r.oak"))), {"{root}": 1000})
        self.assert_damaged(nested(251), "deeper than the limit of 250", {})
