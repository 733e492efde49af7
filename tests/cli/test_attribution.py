"""What is charged to named functions, from the profile to the table."""

import json

from node_project import Project, cpuprofile, frame

COLUMNS = ["self", "aggregated", "intern", "extern", "lang_internal", "compensated"]


class Charges(Project):
    def setUp(self):
        super().setUp()
        source = "function main^main^() {} function even^even^() {} function odd^odd^() {}"
        self.main, self.even, self.odd = self.write("a.js", source)
        self.write_package("node_modules/seq", "seq", "1.0.0")
        (self.each,) = self.write("node_modules/seq/i.js", "function each^each^() {}")
        self.emit = frame("emit", "node:events", 1, 1)

    def charges(self, stacks, weights, *flags):
        """The COLUMNS of each function, in microseconds."""
        return {
            row["function"].removeprefix("{root}.{function:").strip("{}"): [
                row[column] // 1000 for column in COLUMNS
            ]
            for row in self.attribute(cpuprofile(stacks, weights), *flags)
        }

    def test_calls_are_split_by_whose_code_they_reach(self):
        stacks = [[self.main, *callee] for callee in [[], [self.even], [self.each], [self.emit]]]
        self.assertEqual(self.charges(stacks, [1, 2, 4, 8])["main"], [1, 15, 2, 4, 8, 0])

    def test_recursion_never_exceeds_the_profile(self):
        charges = self.charges([[self.main, self.even, self.even, self.even]], [10])
        self.assertEqual(charges["even"], [10, 10, 0, 0, 0, 20])

    def test_mutual_recursion_counts_once(self):
        charges = self.charges([[self.even, self.odd, self.even, self.odd]], [10])
        self.assertEqual(charges["even"], [0, 10, 10, 0, 0, 10])
        self.assertEqual(charges["odd"], [10, 10, 0, 0, 0, 10])

    def test_a_callback_is_a_cost_of_its_own(self):
        charges = self.charges([[self.main, self.each], [self.main, self.each, self.odd]], [1, 10])
        self.assertEqual(charges["main"], [0, 1, 0, 1, 0, 10])
        self.assertEqual(charges["each"], [1, 1, 0, 0, 0, 10])
        self.assertEqual(charges["odd"], [10, 10, 0, 0, 0, 0])

    def test_recursion_through_a_package_is_compensated_once(self):
        charges = self.charges([[self.odd, self.each], [self.odd, self.each, self.odd]], [1, 10])
        self.assertEqual(charges["odd"][:5], [10, 11, 0, 1, 0])

    def test_a_callback_through_the_runtime_is_not_cut_off(self):
        charges = self.charges([[self.each, self.emit, self.odd]], [10])
        self.assertEqual(charges["each"], [0, 10, 0, 0, 10, 0])

    def test_by_file_and_by_package(self):
        profile = cpuprofile([[self.main, self.even], [self.main, self.each]], [1, 10])
        for by, column, name in [("file", "file", "./a.js"), ("package", "module", "{self}")]:
            (row,) = self.attribute(profile, "--by", by, "--where", f"{column}={name}")
            self.assertEqual((row["self"], row["aggregated"], row["extern"]), (1000, 11000, 10000))

    def test_runs_merge(self):
        self.write("other", cpuprofile([[self.odd, self.main]], [5]))
        self.assertEqual(self.charges([[self.main]], [1], "--with", "other")["main"][0], 6)

    def test_energy_is_conserved(self):
        # One reading of 8 mJ ends at 40 us, and the samples cover 30 of those.
        reading = {"elapsed_ns": "40000", "timestamp": "40000", "cpu_energy": 8, "ram_energy": 0}
        log = {"pid": 1, "type": "PerfTotalSystem", "items": [{"data": reading}]}
        self.write("log", json.dumps({**log, "timeInfo": {"startTime": "0", "stopTime": "40000"}}))
        profile = cpuprofile([[self.main], [self.each]], [20, 10])
        rows = self.attribute(profile, "--energy", "log", "--measure", "cpu_energy")
        self.assertEqual(
            {row["scope"]: row["self"] for row in rows if row["self"]},
            {"project": 0.004, "extern": 0.002, "unattributed": 0.002},
        )

    def test_energy_that_was_not_measured_is_not_zero(self):
        profile = cpuprofile([[self.main]], [1])
        self.run_program("export", "-", "--to", "oak", "-o", "r.oak", stdin=profile)
        done = self.run_program("report", "attribution", "r.oak", "--measure=cpu_energy", status=1)
        self.assertRegex(done.stderr, "no .*energy was measured")

    def test_a_name_that_is_not_utf8(self):
        (row,) = self.attribute(b"a\xffb 3\n")
        self.assertEqual((row["function"], row["self"]), ("a\ufffdb", 3))
