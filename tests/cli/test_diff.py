"""How the rows of two traces are matched, merged, ordered and shown."""

import math

from kernel_trace import KernelCase, write_trace
from program import EXAMPLE, ROOT

SPANS = ROOT / "examples" / "kernel-ust.tar.xz"


def waits(*threads):
    """Each of THREADS is a TID, a name, how long it waits for the CPU and how long it runs."""
    steps, now = [], 0
    for tid, name, wait, run in threads:
        steps += [
            f"{now} cpu0 waking {tid} comm={name}",
            f"{now + wait} cpu0 switch 0 {tid} next_comm={name}",
            f"{now + wait + run} cpu0 switch {tid} 0 S prev_comm={name}",
        ]
        now += wait + run + 10
    return ";".join(steps)


class Traces(KernelCase):
    def runs(self, old, new):
        write_trace(self.folder / "old", old)
        write_trace(self.folder / "new", new)

    def diff(self, table, columns, *flags):
        rows = self.rows("diff", table, "old", "new", "--columns", columns, *flags)
        return [tuple(row.values()) for row in rows]

    def test_threads_match_by_name_and_come_by_the_size_of_their_change(self):
        self.runs(
            waits((7, "pool", 1, 100), (8, "pool", 1, 50), (9, "gc", 1, 70), (5, "log", 1, 9)),
            waits((21, "pool", 1, 180), (7, "jit", 1, 40), (8, "log", 1, 9)),
        )
        self.assertEqual(
            self.diff("threads", "name,status,cpu_ns"),
            [
                ("gc", "gone", 70, 0, -70, -100),
                ("jit", "new", 0, 40, 40, None),
                ("pool", "up", 150, 180, 30, 20),
                ("log", "same", 9, 9, 0, 0),
            ],
        )
        self.assertEqual(self.diff("threads", "name", "--sort", "delta_cpu_ns")[0], ("jit",))
        self.assertEqual(
            self.diff("threads", "name,status", "--sort", "switches_in")[0], ("pool", "down")
        )
        self.assertIn("threads: one run", self.run_program("diff", "old", "new").stdout)

    def test_rows_of_one_name_merge_as_each_figure_must(self):
        self.runs(
            waits((7, "pool", 10, 1), (7, "pool", 20, 1), (8, "pool", 61, 1), (9, "gc", 5, 1)),
            waits((7, "pool", 40, 1)),
        )
        figures = ["count", "total_ns", "min_ns", "max_ns", "mean_ns", "p50_ns"]
        for side, expected in [
            ("old", [(3, 91, 10, 61, 30, 20), (1, 5, 5, 5, 5, 5)]),
            ("new", [(1, 40, 40, 40, 40, 40), (0, 0, None, None, None, None)]),
        ]:
            columns = ",".join(f"{side}_{figure}" for figure in figures)
            self.assertEqual(self.diff("sched-latency", columns), expected)

    def test_percentiles_are_those_of_all_the_occurrences_of_a_name(self):
        for table, log, keys, trace, *flags in [
            ("wakeup-pairs", "wakeups", ["waker_kind", "waker", "comm"], EXAMPLE),
            ("span-latency", "spans", ["name", "comm"], SPANS, "--by=thread"),
        ]:
            durations = {}
            for row in self.rows("report", log, trace):
                key = tuple(row[k] for k in keys)
                if row["duration_ns"] is not None:
                    durations.setdefault(key, []).append(row["duration_ns"])
            expected = {k: sorted(d)[math.ceil(len(d) * 9 / 10) - 1] for k, d in durations.items()}
            rows = self.rows("diff", table, trace, trace, "--where", "old_count>0", *flags)
            found = {tuple(row[k] for k in keys): row["old_p90_ns"] for row in rows}
            self.assertEqual(found, expected, table)

    def test_futexes_and_disks_pool_their_percentiles_too(self):
        for words in (["futexes"], ["block-io", "--by=process"]):
            for row in self.rows("diff", *words, EXAMPLE, EXAMPLE, "--where", "old_count>0"):
                if row["old_count"] < 100:  # so the 99th is the last
                    self.assertEqual(row["old_p99_ns"], row["old_max_ns"])
                self.assertLessEqual(row["old_min_ns"], row["old_p50_ns"])

    def test_a_part_of_a_pool_has_no_percentile_of_the_whole(self):
        script = waits((7, "p", 10, 1), (8, "p", 20, 1), (9, "p", 30, 1))
        self.runs(script, script)
        for flags, median in [("--where=tid=7", 10), ("--where=tid>7", None), ("--tid=8,9", 20)]:
            self.assertEqual(self.diff("sched-latency", "old_p50_ns", flags), [(median,)])

    def test_what_a_run_did_not_record_is_not_zero(self):
        calls = ";500 cpu0 switch 0 9;510 cpu0 enter read;520 cpu0 leave read"
        self.runs(waits((7, "a", 1, 5)), waits((7, "a", 1, 5)) + calls)
        rows = self.diff("threads", "old_syscall_ns,new_syscall_ns", "--where", "name=t9")
        self.assertEqual(rows, [(None, 10)])

    def test_conditions_select_the_rows_of_runs_or_of_the_result(self):
        self.runs(
            waits((7, "a", 1, 10), (8, "a", 1, 20), (9, "b", 1, 10)),
            waits((7, "a", 1, 30), (9, "b", 1, 11)),
        )
        self.assertEqual(self.diff("threads", "old_cpu_ns", "--where", "tid=8"), [(20,)])
        self.assertEqual(self.diff("threads", "name", "--where", "change_cpu_ns>5%"), [("b",)])
        done = self.run_program("diff", "old", "new", "--where", "cpu_ns>1", status=2)
        self.assertIn("write old_cpu_ns, new_cpu_ns", done.stderr)

    def test_a_relative_time_is_from_the_start_of_each_run(self):
        self.runs("0 cpu0 tick;50 cpu0 tick;90 cpu0 tick", "1000 cpu0 tick;1090 cpu0 tick")
        rows = self.diff("event-counts", "old_count,new_count", "--begin", "+40ns")
        self.assertEqual(rows, [(2, 1)])

    def test_equal_losses_are_told_of_each_run(self):
        script = waits((7, "a", 1, 10)) + ";100 cpu0 discard 5;200 cpu0 tick"
        self.runs(script, script)
        for table in ("threads", "event-counts"):
            warnings = self.run_program("diff", table, "old", "new").stderr
            self.assertRegex(warnings, "warning: old: 5 events.*\n(.*\n)*.*warning: new: 5 events")

    def test_text_has_signs_and_units(self):
        self.runs(waits((7, "a", 1, 4_000_000)), waits((7, "a", 1, 2_500_000)))
        lines = self.run_program("diff", "old", "new").stdout.splitlines()
        self.assertEqual(" ".join(lines[2].split()), "4.00 ms 2.50 ms -1.50 ms -37.5% down a")
        csv = self.run_program("diff", "old", "new", "--format=csv", "--columns=cpu_ns").stdout
        self.assertEqual(csv.splitlines()[1], "4000000,2500000,-1500000,-37.5")

    def test_spans_are_compared_if_both_have_them(self):
        self.assertIn("span-latency:", self.run_program("diff", SPANS, SPANS).stdout)
        self.assertIn("threads:", self.run_program("diff", SPANS, EXAMPLE).stdout)

    def test_every_table_equals_itself_or_names_one_that_does(self):
        tables = {row["table"]: row["available"] for row in self.rows("tables", SPANS)}
        for table, available in tables.items():
            with self.subTest(table):
                done = self.spawn(self.program, "diff", table, "a", "b")
                refusal = done.communicate()[1]
                if done.returncode == 2:
                    self.assertRegex(refusal, "try 'tracemill diff [a-z-]+ .*OLD NEW'")
                elif available == "yes":
                    rows = self.rows("diff", table, SPANS, SPANS)
                    self.assertLessEqual({row["status"] for row in rows}, {"same", None})

    def test_wrong_usage(self):
        self.runs("0 cpu0 tick", "0 cpu0 tick")
        for words, advice in [
            ("", "OLD is missing"),
            ("old", "NEW is missing"),
            ("threads old", "NEW is missing"),
            ("threads --old old", "NEW is missing"),
            ("thread old new", "did you mean 'threads'"),
            ("old new threads", "a table comes first"),
            ("old new --with old", "--old and --new"),
            ("old new -o x.svg", "--to svg"),
            ("old new --callers f", "--callers does not apply"),
            ("event-counts old new --by thread", "--comm"),
            ("old new --columns cuont", "no column 'cuont'"),
        ]:
            with self.subTest(words):
                done = self.run_program("diff", *words.split(), status=2)
                self.assertIn(advice, done.stderr)
                self.assertEqual(done.stdout, "")
