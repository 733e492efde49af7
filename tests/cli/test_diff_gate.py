"""Thresholds, and telling changes from noise."""

import os
import re
import statistics

from kernel_trace import write_trace
from stacks_case import StacksCase
from test_diff import waits


class GateCase(StacksCase):
    def profile(self, name, **weights):
        self.write("".join(f"main;{f} {weight}\n" for f, weight in weights.items()), name)

    def passed(self, *words):
        """The functions that are said to pass a threshold."""
        done = self.spawn(self.program, "diff", *words)
        self.said = done.communicate()[1]
        names = re.findall(r"^tracemill: function=(\w+):", self.said, re.MULTILINE)
        self.assertEqual(done.returncode, 3 if names else 0, self.said)
        return set(names)


class Thresholds(GateCase):
    def setUp(self):
        super().setUp()
        self.profile("old", edge=1000, big=1000, tiny=1, gone=50, fell=100)
        self.profile("new", edge=1101, big=1600, tiny=3, born=20, fell=40)

    def test_forms(self):
        for threshold, expected in [
            ("self>10%", "edge big tiny born"),
            ("self>10.1%", "big tiny born"),
            (" self > +50 % , 19 ", "big born"),
            ("self>20,50%", "big"),
            ("self>600", ""),
            ("self<-50%", "gone fell"),
            ("self<60%", "gone"),
            ("self<-50", "fell"),
        ]:
            with self.subTest(threshold):
                passed = self.passed("old", "new", "--fail-over", threshold)
                self.assertEqual(passed, set(expected.split()))

    def test_it_says_what_passed(self):
        self.passed("old", "new", "--fail-over", "self>500")
        self.assertEqual(
            self.said,
            "tracemill: function=big: self rose from 1,000 to 1,600 (+60.0%), past 'self>500'\n",
        )

    def test_where_narrows_it_and_limit_does_not(self):
        gate = ["old", "new", "--fail-over", "self>50%", "--limit", "0"]
        self.assertEqual(self.passed(*gate), {"big", "tiny", "born"})
        self.assertEqual(self.passed(*gate, "--where", "status!=new"), {"big", "tiny"})
        self.assertEqual(self.passed(*gate, "--where", "function=typo"), set())
        self.assertIn("no row to judge", self.said)

    def test_a_new_run_with_no_rows_does_not_get_by_in_silence(self):
        gate = ["old", "new", "--fail-over", "self>50%"]
        self.assertEqual(self.passed(*gate, "--where", "function=gone"), set())
        self.assertIn("new: it has no row of top", self.said)
        self.passed(*gate, "--where", "function=born")
        self.assertNotIn("no row", self.said)

    def test_a_closed_pipe_does_not_open_it(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        words = ["diff", "old", "new", "--fail-over", "self>50%"]
        self.assertEqual(self.spawn(self.program, *words, stdout=writer).wait(), 3)

    def test_malformed_ones(self):
        for threshold, advice in [
            *((t, "not a threshold") for t in ["self", ">5%", "self>", "self>%", "self>=5%"]),
            *((t, "not a threshold") for t in ["self>-5%", "self>1%,2%", "self>1,", "self>1s%"]),
            ("slef>5%", "did you mean 'self'"),
            ("self>lots", "holds numbers"),
            ("self>5ms", "holds no time"),
        ]:
            with self.subTest(threshold):
                done = self.run_program("diff", "old", "new", "--fail-over", threshold, status=2)
                self.assertIn(advice, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_floor_has_units_and_an_unknown_figure_is_no_pass(self):
        write_trace(self.folder / "a", waits((7, "p", 1000, 1), (8, "p", 1000, 1)))
        write_trace(self.folder / "b", waits((7, "p", 5000, 1)))
        words = ["diff", "sched-latency", "a", "b", "--fail-over"]
        self.run_program(*words, "max_ns>50%,3.9us", status=3)
        self.run_program(*words, "max_ns>50%,4us")
        self.run_program(*words, "p99_ns>5%", status=3)
        done = self.run_program("diff", "a", "b", "--fail-over", "syscall_ns>5%", status=1)
        self.assertIn("can judge no row", done.stderr)


class Noise(GateCase):
    STEADY = ([100, 104, 98], [120, 131, 125])
    JUMPY = ([100, 140, 60], [120, 90, 170])
    RUNS = ("--old", "old*", "--new", "new*")

    def setUp(self):
        super().setUp()
        for side, name in enumerate(["old", "new"]):
            for run in range(3):
                steady, jumpy = self.STEADY[side][run], self.JUMPY[side][run]
                self.profile(f"{name}{run}", steady=steady, jumpy=jumpy)

    def test_means_spreads_and_the_adjusted_test(self):
        steady, jumpy, main = self.rows("diff", *self.RUNS)
        # From SciPy: false_discovery_control() of the two values of ttest_ind(equal_var=False).
        for row, values, p, status in [
            (steady, self.STEADY, 0.0114970559073, "up"),
            (jumpy, self.JUMPY, 0.462211897374, "noise"),
        ]:
            for side, runs in zip(["old", "new"], values, strict=True):
                self.assertAlmostEqual(row[f"{side}_self"], statistics.mean(runs))
                self.assertAlmostEqual(row[f"{side}_sd_self"], statistics.stdev(runs))
            self.assertAlmostEqual(row["p_self"], p)
            self.assertEqual(row["status"], status)
        self.assertEqual((main["status"], main["p_self"]), ("same", None))

    def test_noise_passes_no_threshold(self):
        self.assertEqual(self.passed(*self.RUNS, "--fail-over", "self>20%"), {"steady"})
        self.assertIn("1 row passed 'self>20%' only within noise", self.said)

    def test_a_run_counts_once_however_it_is_named(self):
        words = ["old0", "new0", "--old", "./old0", "--old", "old?", "--new", "new1"]
        self.assertIn("3 old runs and 2 new", self.run_program("diff", *words).stdout)

    def test_a_row_that_a_run_lacks_is_zero_there(self):
        self.profile("new3", rare=40)
        (row,) = self.rows("diff", *self.RUNS, "--where", "function=rare")
        self.assertEqual((row["new_self"], row["new_sd_self"], row["status"]), (10, 20, "noise"))
