"""Help, the list of tables, and what wrong usage is told."""

import re
import shlex
import unittest

from ctf_case import TraceCase
from ctf_trace import stream
from program import EXAMPLE

COMMANDS = (
    "report",
    "info",
    "events",
    "state",
    "why",
    "top",
    "diff",
    "view",
    "export",
    "pmu",
    "tables",
    "help",
)


class WrongUsage(TraceCase):
    def check(self, cases):
        self.trace(at="t", s=stream([1, 2]))
        for line, message in cases.items():
            with self.subTest(line):
                self.assert_fails(shlex.split(line), message, status=2)

    def test_a_mistyped_name_gets_a_suggestion(self):
        meant = {
            "evnts t": "events",
            "help evnts": "events",
            "t": "tracemill report t",
            "losses t": "tracemill report losses PATH",
            "report event_counts t": "event-counts",
            "events t --slavage": "--salvage",
            "events t --format jsn": "json",
            "events t --columns nme": "name",
            "report event-counts t --sort cuont": "count",
            "report event-counts t --where 'cont>1'": "count",
            "report event-counts t --by threads": "thread",
        }
        self.check({line: f"did you mean '{name}'?" for line, name in meant.items()})

    def test_operands(self):
        self.check(
            {
                "": "a command is missing",
                "info": "PATH",
                "report losses": "PATH is missing",
                "report t losses": "write 'tracemill report losses t'",
                "info t t": "one operand too many",
                "tables threads": "--where table=threads",
            }
        )

    def test_values(self):
        self.check(
            {
                "events t --limit": "--limit",
                "events t --limit -1": "not '-1'",
                "events t --jobs 0": "from 1 to 256",
                "events t --jobs 257": "from 1 to 256",
                "events t --cpu 3-1": "not '3-1'",
                "events t --tid 1,": "not '1,'",
                "events t --tid 0-70000": "more than 65536",
                "events t --where n": "is not a condition",
                "events t --where 'n=>1'": "there is no operator =>",
                "events t --where cpu=one": "holds numbers",
                "events t --sort cpu:up": "is not a direction",
                "events t --columns colour": "it has time_ns, cpu, tid, name, fields",
            }
        )

    def test_a_time_that_lacks_its_plus_is_noticed(self):
        done = self.run_program("info", EXAMPLE, "--begin", "1.5s")
        self.assertIn("write +1.5s", done.stderr)

    def test_a_length_that_lacks_its_unit_is_noticed(self):
        for words in ("info --duration 2", "info --begin +2", "info --end +2", "state --at +2"):
            command, flag, value = words.split()
            with self.subTest(words):
                done = self.run_program(command, EXAMPLE, flag, value)
                self.assertIn(f"for seconds write {value}s", done.stderr)
        for flag, value in (("--begin", "+0"), ("--duration", "2000"), ("--end", "+2ns")):
            self.assertEqual(self.run_program("info", EXAMPLE, flag, value).stderr, "")

    def test_a_filter_that_was_meant_otherwise_is_noticed(self):
        def warning(*flags):
            return self.run_program("report", "event-counts", EXAMPLE, *flags).stderr

        self.assertIn("write 'name~sched*'", warning("--where", "name=sched*"))
        self.assertIn("repeat --where", warning("--where", "name=sched_switch and count>1"))
        self.assertIn("repeat --comm", warning("--comm", "ping,pong"))
        self.assertEqual(warning("--where", "name!=a and b", "--comm", "p[i,o]ng"), "")

    def test_what_belongs_to_another_command_is_pointed_there(self):
        self.check(
            {
                "report state t --at 1": "it is a flag of state",
                "report event-counts t --name tick": "it is a flag of events and export",
                "report losses t -o f": "it is a flag of diff, export, stat and record",
                "export t --format parquet": "write --to FORMAT",
                "events t --format parquet": "write 'tracemill export --to parquet'",
                "export t --to csv": "with --format csv",
                "help threads": "--where table=threads",
            }
        )

    def test_a_flag_is_never_ignored(self):
        (self.folder / "stacks").write_text("a;b 1\n")
        self.check(
            {
                "info t --name tick": "--name does not apply",
                "info t --format babeltrace": "only 'tracemill events'",
                "events t --format babeltrace --sort cpu": "--sort",
                "events t --limit 1 --limit 2": "given twice",
                "report losses t --by cpu": "leave out --by",
                "tables --with t": "--with",
                "top stacks --operations 5": "--operations does not apply to top",
                "view stacks --measure samples": "--measure does not apply to view",
            }
        )


class Help(TraceCase):
    def test_each_command_has_a_page_with_examples(self):
        front = self.run_program("--help").stdout
        self.assertEqual(self.run_program("help").stdout, front)
        for command in COMMANDS:
            with self.subTest(command):
                self.assertRegex(front, rf"\n  {command} ")
                page = self.run_program("help", command).stdout
                self.assert_says(page, f"Usage: tracemill {command}", f"\n  tracemill {command}")
                self.assertEqual(self.run_program(command, "--help").stdout, page)
                self.assertLessEqual(max(map(len, page.splitlines())), 100)

    def test_the_examples_run(self):
        for command in ("info", "events", "tables"):
            page = self.run_program("help", command).stdout
            lines = re.findall(rf"^  tracemill ({command} .*)", page, re.MULTILINE)
            self.assertTrue(lines)
            for line in lines:
                with self.subTest(line):
                    words = [EXAMPLE if "my-trace" in word else word for word in shlex.split(line)]
                    self.assertTrue(self.run_program(*words).stdout)

    def test_a_page_lists_the_flags_that_its_command_takes(self):
        self.assertIn("\n  -e, --event EVENTS... ", self.run_program("help", "stat").stdout)
        view = self.run_program("help", "view").stdout
        self.assertIn("--symfs", view)
        self.assertNotIn("--measure", view)

    def test_version(self):
        self.assertRegex(self.run_program("--version").stdout, r"\Atracemill \d+\.\d+\.\d+\n\Z")


class Tables(TraceCase):
    def test_the_list_is_true_of_the_input(self):
        path = self.trace(s=stream([1, 2]))
        tables = {}
        for row in self.rows("tables", path):
            tables.setdefault(row["table"], []).append(row)
        self.assertEqual(tables["losses"][0]["available"], "yes")
        self.assertIn("enable-event --kernel sched_switch", tables["threads"][0]["reason"])
        answers = [rows[0]["available"] for rows in tables.values()]
        self.assertEqual(answers, sorted(answers, reverse=True))
        for name, rows in tables.items():
            with self.subTest(name):
                if rows[0]["available"] == "no":
                    self.assert_fails(["report", name, path], rows[0]["reason"])
                    continue
                header = self.run_program("report", name, path, "--format=tsv").stdout
                self.assertEqual(header.split("\n")[0].split("\t"), [r["column"] for r in rows])

    def test_every_column_is_described(self):
        rows = self.rows("tables")
        self.assertTrue(rows)
        for row in rows:
            self.assertTrue(row["description"], row)
            if row["column"].endswith("_ns"):
                self.assertEqual(row["unit"], "ns", row)


if __name__ == "__main__":
    unittest.main()
