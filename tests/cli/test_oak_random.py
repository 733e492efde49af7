"""Random reports survive reading, merging and writing, in every version and form."""

import json
import random
from collections import Counter

from oak_report import (
    FIELDS,
    MAPS,
    SHARES,
    SUFFIXES,
    VERSIONS,
    Function,
    Name,
    Node,
    OakCase,
    as_binary,
    as_json,
    forms,
    from_json,
    has_index,
)

PACKAGES = ["a@1.0.0", "a@2.0.0-rc.1", "@scope/b@0.3.0"]
PATHS = ["./a.js", "./lib/a.js", "./lib/a.js/b.js", "../up.js", './sp ace/"q"\\.js', "./é😀.ts"]
IDENTIFIERS = ["{root}", "{root}.{function:f}", "{root}.{class:É}.{method@static:(literal:0a)}"]
RUNTIME = [
    Name("{node}", "", "{(garbage collector)}"),
    Name("{node}", "", r'RegExp: ^a}.{2}\."$'),
    Name("{node}", "node:internal/modules/cjs/loader", "{Module}.{_extensions}.{.js}"),
    Name("{node}", "node:internal/modules/cjs/loader", "{Module}"),
]


class Maker:
    def __init__(self, seed, version):
        self.random = random.Random(seed)
        self.fields = FIELDS[:6] if version == "0.0.9" else FIELDS

    def values(self, shares):
        """Energies are in eighths, so that sums are exact in any arithmetic."""
        fields = [f for f in self.fields if f == FIELDS[0] or f.startswith(shares)]
        return {
            field: self.random.randrange(1, 2**30) * (0.125 if "Energy" in field else 1)
            for field in fields
            if field.startswith("self") or self.random.random() < 0.7
        }

    def name(self, module):
        if module == "{node}":
            return self.random.choice(RUNTIME)
        return Name(module, self.random.choice(PATHS), self.random.choice(IDENTIFIERS))

    def node(self, own):
        other = self.random.choice([package for package in PACKAGES if package != own])
        calls = self.random.choices(list(zip(MAPS, ("{node}", own, other), strict=True)), k=3)
        return Node(
            self.values(SHARES),
            {(kind, self.name(module)): self.values(SHARES[:2]) for kind, module in calls},
        )

    def report(self):
        report = {}
        for _ in range(self.random.randrange(1, 40)):
            packages = tuple(self.random.choices(PACKAGES, k=self.random.randrange(4)))
            own = packages[-1] if packages else "{self}"
            name = self.name(self.random.choice([own, own, "{node}"]))
            report[Function(packages, name)] = self.node(own)
        return report


def plus(first, second):
    return {key: first.get(key, 0) + second.get(key, 0) for key in first | second}


def merged(first, second):
    report = first | second
    for function in first.keys() & second.keys():
        a, b = first[function], second[function]
        calls = a.references | b.references
        report[function] = Node(
            plus(a.values, b.values),
            {key: plus(a.references.get(key, {}), b.references.get(key, {})) for key in calls},
        )
    return report


def essence(top):
    """TOP, less what a report need not have."""
    ignored = ("internMapping", "kind")
    return {
        key: essence(value) if isinstance(value, dict) else value
        for key, value in top.items()
        if key not in ignored
    }


class Random(OakCase):
    def cases(self):
        return [(Maker(seed, version), version) for seed, version in enumerate(VERSIONS)]

    def content(self, *args):
        return from_json(self.exported(*args))

    def test_reading_loses_nothing(self):
        for maker, version in self.cases():
            report = maker.report()
            for data in forms(as_json(report, version)):
                self.assertEqual(self.content(self.save(data)), report)

    def test_tables_sum_over_nested_reports(self):
        for maker, version in self.cases():
            report = maker.report()
            measure = "time" if version == "0.0.9" else maker.random.choice(list(SUFFIXES))
            sums = Counter()
            for function, node in report.items():
                for share in SHARES:
                    sums[function.name, share] += node.values.get(share + SUFFIXES[measure], 0)
            path = self.save(forms(as_json(report, version))[-1])
            shown = {
                (Name(row["module"], row["file"] or "", row["function"]), share): row[column]
                for row in self.rows("report", "attribution", path, "--measure", measure)
                for share, column in zip(SHARES, (*SHARES[:4], "lang_internal"), strict=True)
            }
            self.assertEqual(shown.keys(), sums.keys())
            for key, value in sums.items():
                expected = value * 1000 if measure == "time" else value / 1000
                self.assertAlmostEqual(shown[key], expected, delta=1e-9)

    def test_writing_gives_each_version_its_own_layout(self):
        for maker, version in self.cases():
            report = maker.report()
            args = self.save(as_json(report)), "--oak-version", version
            written = self.exported(*args)
            if has_index(version):
                self.assertEqual(from_json(written), report)
                self.assertEqual(self.export("oak", *args), as_binary(written))
            else:
                self.assertEqual(essence(written), as_json(report, version))

    def test_merging_adds_node_to_node(self):
        for maker, version in self.cases():
            first, second = maker.report(), maker.report()
            self.save(forms(as_json(first, version))[0], "a")
            self.save(forms(as_json(second, version))[-1], "b")
            self.assertEqual(self.content("a", "--with", "b"), merged(first, second))

    def test_equal_reports_are_equal_bytes(self):
        for maker, version in self.cases():
            report = maker.report()
            shuffled = dict(maker.random.sample(list(report.items()), len(report)))
            data = self.export("oak", self.save(as_json(report, version)))
            self.assertEqual(self.export("oak", self.save(as_json(shuffled, version))), data)
            text = self.export("oak-json", self.save(data))
            self.assertEqual(self.export("oak", self.save(json.loads(text))), data)
