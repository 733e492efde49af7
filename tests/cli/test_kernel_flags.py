"""The flags that choose rows and columns work on every kernel table, and --jobs changes nothing."""

from kernel_schedule import Schedule
from kernel_trace import KernelCase, plain
from program import EXAMPLE

# A column of numbers in each.
TABLES = {
    "threads": "cpu_ns",
    "processes": "blocked_ns",
    "cpus": "user_ns",
    "syscalls": "total_ns",
    "interrupts": "total_ns",
    "sched-latency": "preempted_ns",
    "syscall-log": "duration_ns",
    "interrupt-log": "duration_ns",
    "sched-slices": "duration_ns",
    "wakeups": "duration_ns",
    "state": "duration_ns",
}
LOGS = {"syscall-log": "syscalls", "interrupt-log": "interrupts", "wakeups": "sched-latency"}


class RandomTrace(KernelCase):
    def setUp(self):
        super().setUp()
        self.given(Schedule(1, 1000).script(), packet_events=7)

    def report(self, table, *flags):
        rows = self.rows("report", table, self.trace, *flags)
        return [{column: plain(column, cell) for column, cell in row.items()} for row in rows]

    def test_where_sort_columns_and_limit(self):
        for table, column in TABLES.items():
            with self.subTest(table):
                rows = self.report(table)
                values = sorted(row[column] for row in rows)
                middle = values[len(values) // 2]
                self.assertLess(values[0], values[-1])
                self.assertEqual(
                    self.report(table, "--where", f"{column}<{middle}ns"),
                    [row for row in rows if row[column] < middle],
                )
                ascending = self.table(table, column, "--sort", f"{column}:asc")
                self.assertEqual(ascending, [(value,) for value in values])
                self.assertEqual(
                    self.table(table, column, "--sort", column, "--limit", 2), ascending[:-3:-1]
                )
                first = next(iter(rows[0]))
                self.assertEqual(
                    self.table(table, f"{column},{first}"), [(r[column], r[first]) for r in rows]
                )

    def test_filters_choose_occurrences_and_totals_follow(self):
        filters = [
            (("--tid", "11,13-14"), lambda row: row["tid"] in (11, 13, 14)),
            (("--pid", 12), lambda row: row["pid"] == 12),
            (("--comm", "t1[56]"), lambda row: row["comm"] in ("t15", "t16")),
            (("--cpu", 1), lambda row: row["cpu"] == 1),
            (("--cpu", 2, "--tid", 10), lambda row: (row["cpu"], row["tid"]) == (2, 10)),
            (("--begin", 900, "--duration", "700ns"), lambda row: 900 <= row["start_ns"] < 1600),
        ]
        for log in [*LOGS, "sched-slices"]:
            rows = self.report(log)
            for flags, allows in filters:
                with self.subTest(log, flags=flags):
                    expected = [row for row in rows if allows(row)]
                    self.assertTrue(0 < len(expected) < len(rows))
                    self.assertEqual(self.report(log, *flags), expected)
                    if log in LOGS:
                        totals = [total for (total,) in self.table(LOGS[log], "total_ns", *flags)]
                        self.assertEqual(sum(totals), sum(row["duration_ns"] for row in expected))

    def test_cpu_time_is_that_of_the_slices_that_the_filters_choose(self):
        for flags in ("--tid", 11), ("--pid", "12-14"), ("--comm", "*5", "--cpu", 1):
            expected = sum(row["duration_ns"] for row in self.report("sched-slices", *flags))
            self.assertGreater(expected, 0)
            for table, column in (
                ("threads", "cpu_ns"),
                ("processes", "cpu_ns"),
                ("cpus", "busy_ns"),
            ):
                with self.subTest(table, flags=flags):
                    self.assertEqual(
                        sum(ns for (ns,) in self.table(table, column, *flags)), expected
                    )

    def test_time_off_cpu_belongs_to_no_cpu(self):
        for table in "threads", "processes":
            rows = self.table(table, "runnable_ns,blocked_ns", "--cpu", 0)
            self.assertEqual(set(rows), {(None, None)})

    def test_ranges_that_meet_add_up_to_the_whole(self):
        for table, column in TABLES.items():
            with self.subTest(table):
                before, after, whole = (
                    sum(row[column] for row in self.report(table, *flags))
                    for flags in (("--end", 1700), ("--begin", 1700), ())
                )
                self.assertTrue(before and after)
                self.assertEqual(before + after, whole)


class Jobs(KernelCase):
    def check(self, trace, tables, *flags):
        for table in tables:
            with self.subTest(table, flags=flags):
                command = "report", table, trace, "--format", "tsv", "--no-cache", *flags
                runs = [self.run_program(*command, "--jobs", jobs) for jobs in (1, 2, 7)]
                self.assertGreater(runs[0].stdout.count("\n"), 1)
                self.assertEqual(len({(run.stdout, run.stderr) for run in runs}), 1)

    def test_a_lossy_trace_of_many_packets(self):
        self.given(Schedule(2, 12000).script(1, 9000, 9500), packet_events=20)
        self.check(self.trace, [*TABLES, "overview"])
        self.check(self.trace, [*TABLES, "overview"], "--begin", 8000, "--end", 20000)

    def test_a_real_trace(self):
        self.check(EXAMPLE, ["overview", "threads", "syscalls", "wakeups"])
