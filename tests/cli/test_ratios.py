"""The table of ratios. It goes by names alone, so one format can stand in for all."""

from xctrace_export import ExportCase, Row, counters_entry, table, toc, toc_run


class Ratios(ExportCase):
    def record(self, names, rows, event=None):
        text = table(rows, schema="counters-profile", weight_tag="pmc-event" if event else "weight")
        contents = toc(toc_run(counters_entry(names, event)))
        return "report", "ratios", self.write(text), "--toc", self.write(contents, "toc.xml")

    def derive(self, counts, *flags):
        rows = self.rows(*self.record(counts, [Row(counts=tuple(counts.values()))]), *flags)
        return [(row["ratio"], row["value"]) for row in rows]

    def test_the_names_of_intel_and_perf(self):
        for names in (
            "CPU_CLK_UNHALTED.THREAD_P INST_RETIRED.ANY BR_INST_RETIRED.ALL_BRANCHES "
            "BR_MISP_RETIRED.ALL_BRANCHES LONGEST_LAT_CACHE.REFERENCE LONGEST_LAT_CACHE.MISS",
            "cycles instructions branches branch-misses cache-references cache-misses",
            "cpu-cycles/period=9/u cpu/instructions,freq=9/u branch-instructions:upp "
            "branch-misses:u cache-references:uP cache-misses:u",
        ):
            self.assertEqual(
                self.derive(dict(zip(names.split(), (100, 400, 80, 10, 32, 2), strict=True))),
                [
                    ("IPC", 4),
                    ("CPI", 0.25),
                    ("branch miss ratio", 0.125),
                    ("cache miss ratio", 0.0625),
                ],
            )

    def test_the_names_of_apple(self):
        counts = {
            "FIXED_CYCLES": 50,
            "CORE_ACTIVE_CYCLE": 100,
            "INST_ALL": 400,
            "FIXED_INSTRUCTIONS": 401,
            "INST_BRANCH": 100,
            "INST_SIMD_ALU": 0,
            "BRANCH_MISPRED_NONSPEC": 5,
            "LD_UNIT_UOP": 10,
            "L1D_CACHE_MISS_LD": 1,
        }
        self.assertEqual(
            self.derive(counts),
            [
                ("IPC", 4),
                ("CPI", 0.25),
                ("branch miss ratio", 0.05),
                ("L1D load miss ratio", 0.1),
                ("INST_BRANCH density", 0.25),
                ("INST_SIMD_ALU density", 0),
            ],
        )

    def test_only_events_that_watched_the_same_code_are_paired(self):
        counts = {
            "cpu_core/cycles/": 10,
            "cpu_atom/cycles/": 100,
            "cpu_core/instructions/": 20,
            "cpu_atom/instructions/": 50,
            "branches:u": 5,
            "branch-misses:k": 1,
        }
        self.assertEqual(self.derive(counts), [("IPC", 2), ("IPC", 0.5), ("CPI", 0.5), ("CPI", 2)])

    def test_a_zero_denominator_gives_null(self):
        self.assertEqual(self.derive({"Cycles": 8, "Instructions": 0}), [("IPC", 0), ("CPI", None)])

    def test_each_measure_per_operation(self):
        self.assertEqual(
            self.derive({"A": 10}, "--operations", 4),
            [("A per operation", 2.5), ("time per operation", 250)],
        )

    def test_the_trigger_is_summed_over_the_selected_samples(self):
        rows = [
            Row(weight=100, counts=(count,), tid=tid) for count, tid in ((1, 1), (49, 1), (9, 2))
        ]
        args = self.record(["INST_ALL"], rows, "CORE_ACTIVE_CYCLE")
        self.assertEqual(
            list(self.rows(*args, "--tid", 1)[0].values()),
            ["IPC", 0.25, "INST_ALL", "CORE_ACTIVE_CYCLE", 50, 200],
        )

    def test_with_nothing_to_derive_it_says_what_is_needed(self):
        args = self.record(["A"], [Row(counts=(1,))])
        self.assertRegex(self.refusal(*args), "record cycles with instructions.*--operations N")
        self.assertRegex(self.refusal(*args[:3]), "no names; add them with --toc")
