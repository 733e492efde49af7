"""What `why` says to people: of a thread, of a span, and of a whole trace."""

import shlex

from kernel_trace import write_trace
from program import EXAMPLE, ROOT, Case
from span_trace import SpanCase
from why_case import CHAIN, INTERRUPTS, WhyCase

REQUESTS = ROOT / "examples" / "kernel-ust.tar.xz"


def section(text, title):
    """The lines under TITLE and its header, with single spaces."""
    lines = text.split(f"\n{title}\n")[1].split("\n\n")[0].splitlines()[1:]
    return [" ".join(line.split()) for line in lines]


class Explanation(WhyCase):
    def test_it_splits_the_total_and_says_who_waited_for_whom(self):
        self.given(CHAIN)
        text = self.why("--tid", 7).stdout
        self.assertIn("t7 (7): 100 ns, from 0.000000000 to 0.000000100\n", text)
        self.assertEqual(
            section(text, "Where the time went"),
            ["50 ns 50.0% running", "40 ns 40.0% timer", "10 ns 10.0% runnable"],
        )
        self.assertEqual(
            section(text, "Who waited for whom"),
            [
                "60 ns 60.0% t7 (7) waited for t8 (8) on futex 0x1000",
                "50 ns 50.0% t8 (8) waited for t9 (9) in read on fd 3",
                "40 ns 40.0% t9 (9) waited for a timer in nanosleep",
                "5 ns 5.0% t9 (9) waited for a CPU",
                "5 ns 5.0% behind t5 (5)",
                "5 ns 5.0% t9 (9) ran",
                "8 ns 8.0% t8 (8) ran",
                "2 ns 2.0% t8 (8) waited for a CPU",
                "2 ns 2.0% while that CPU was idle",
                "37 ns 37.0% t7 (7) ran",
                "3 ns 3.0% t7 (7) waited for a CPU",
                "3 ns 3.0% while that CPU was idle",
            ],
        )
        self.assertIn("40 ns 9 t9 timer 2 nanosleep", section(text, "The longest segments")[0])

    def test_it_says_how_to_get_the_system_calls(self):
        self.given("0 cpu0 switch 0 7;  5 cpu0 waking 8;  9 cpu0 tick")
        self.assertIn("--syscall --all", self.why("--tid", 7).stdout)

    def test_a_name_cannot_steer_the_terminal(self):
        self.given(CHAIN.replace("switch 7 0 S", "switch 7 0 S prev_comm=a\x1b[2J"))
        for flags in [], ["--tid", 7]:
            text = self.why(*flags).stdout
            self.assertIn("[2J", text)
            self.assertNotIn("\x1b", text)


class Stalls(WhyCase):
    def stalls(self, *flags):
        return self.table("stalls", "tid,kind,count,total_ns,max_start_ns,max_ns", *flags)

    def test_sleeps_that_a_program_asks_for_are_left_out(self):
        self.given("""
            0 cpu0 switch 0 1;  0 cpu0 enter futex uaddr=8 op=128 val=2;  0 cpu0 switch 1 2 S
            10 cpu0 enter futex uaddr=16 op=137 val=0;  10 cpu0 switch 2 3 S
            20 cpu0 switch 3 4 D;  30 cpu0 switch 4 5 I;  40 cpu0 switch 5 6 S
            50 cpu0 switch 6 7 R+;  55 cpu0 switch 7 6 S;  60 cpu0 switch 6 7 R+
            70 cpu0 migrate 6 1;  80 cpu1 switch 0 6;  100 cpu1 waking 2""")
        self.assertEqual(
            self.stalls(),
            [
                (1, "lock", 1, 100, 0, 100),
                (3, "uninterruptible", 1, 80, 20, 80),
                (6, "runnable", 2, 25, 60, 20),
            ],
        )
        self.assertEqual(
            self.stalls("--comm", "t6", "--begin", 52, "--end", 65), [(6, "runnable", 2, 8, 60, 5)]
        )

    def test_each_comes_with_a_command_that_a_shell_takes_whole(self):
        self.trace = write_trace(self.folder / "it's $(a) trace", CHAIN, declared=INTERRUPTS)
        _, stall, command, *_ = self.why().stdout.splitlines()
        self.assertEqual(stall, "  60 ns  t7 (7) waited for a lock on futex 0x1000")
        words = shlex.split(command)
        self.assertEqual(words[:3], ["tracemill", "why", str(self.trace)])
        self.assertIn("t7 (7): 60 ns,", self.run_program(*words[1:]).stdout)

    def test_there_may_be_none(self):
        self.given("0 cpu0 switch 0 7;  9 cpu0 waking 8")
        self.assertIn("There are no waits", self.why().stdout)
        self.assertEqual(self.rows("why", self.trace), [])


class Recorded(Case):
    def test_the_chain_that_the_workload_reported(self):
        flags = "--tid", 180, "--begin", "1798200370.336995091", "--end", "1798200370.628572391"
        first = self.rows("why", EXAMPLE, *flags, "--jobs", 1)
        self.assertEqual(
            [first[0][column] for column in ("name", "state", "depth", "end_ns")],
            ["chain-C", "timer", 2, "1798200370602553178"],
        )
        self.assertEqual(self.rows("why", EXAMPLE, *flags, "--jobs", 4, "--no-cache"), first)


class Spans(Case):
    def path(self, *flags):
        return self.rows("why", REQUESTS, "--span", "request", *flags)

    def test_the_path_of_the_slowest_tiles_it(self):
        flags = "--where", "name~*request", "--sort", "duration_ns", "--limit", 1
        [span], path = self.rows("report", "spans", REQUESTS, *flags), self.path()
        edges = [span["start_ns"]] + [segment["end_ns"] for segment in path]
        self.assertEqual([segment["start_ns"] for segment in path] + [span["end_ns"]], edges)
        self.assertEqual(path[0]["tid"], span["tid"])

    def test_request_57_sleeps_and_the_slowest_waits_for_it(self):
        for flags in [], ["--where", "id=57"]:
            sleep = max(self.path(*flags), key=lambda segment: segment["duration_ns"])
            self.assertEqual((sleep["tid"], sleep["state"]), (441, "timer"))
            self.assertEqual(sleep["span"], "app:request id=57")
            self.assertEqual(sleep["depth"] > 0, not flags)

    def test_the_rows_do_not_depend_on_the_columns(self):
        flags = "why", REQUESTS, "--tid", 441
        self.assertEqual(len(self.rows(*flags, "--columns", "tid")), len(self.rows(*flags)))

    def test_the_text_has_a_typical_one(self):
        text = self.run_program("why", REQUESTS, "--span", "request").stdout
        self.assertIn("It is the slowest of 120.", text)
        self.assertIn("typical_ns", text)

    def test_the_overview_leads_to_it(self):
        text = self.run_program("report", REQUESTS).stdout
        commands = [shlex.split(line)[1:] for line in text.split("Next:\n")[1].splitlines()]
        self.assertIn(["why", str(REQUESTS)], commands)
        self.assertIn(["why", str(REQUESTS), "--span", "app:request"], commands)

    def test_a_span_that_is_not_there(self):
        for flags in ["--span", "nothing"], ["--span", "request", "--where", "id=999"]:
            self.assertEqual(self.run_program("why", REQUESTS, *flags, status=1).stdout, "")


class IndexedSpans(SpanCase):
    def setUp(self):
        super().setUp()
        self.given_both(
            """10 cpu0 a:x_begin id=1 @7;  20 cpu0 a:x_end id=1 @7;  30 cpu0 a:x_begin id=2 @7
            40 cpu0 b:x_begin id=5 @7;  45 cpu0 b:x_end id=5 @7;  70 cpu0 a:x_end id=2 @7
            75 cpu0 a:x_begin id=3 @7;  75 cpu0 a:x_end id=3 @7;  80 cpu0 a:x_begin id=4 @7""",
            "0 cpu0 switch 0 7;  1 cpu0 waking 8;  100 cpu0 tick",
        )

    def spans(self, *flags):
        rows = self.rows("why", self.trace, "--tid", 7, *flags)
        return [(row["duration_ns"], row["span"]) for row in rows if row["span"]]

    def test_a_range_finds_the_spans_that_reach_beyond_it(self):
        self.assertEqual(self.spans(), [(10, "a:x id=1"), (40, "a:x id=2")])
        self.assertEqual(self.spans("--begin", 41, "--end", 43), [(2, "a:x id=2")])
        self.assertEqual(self.spans("--begin", 20, "--end", 30), [])

    def test_other_rules_give_other_spans(self):
        for name in "y", "z":
            rule = f"{name}=a:x_begin,a:x_end"
            self.assertEqual(self.spans("--end", 25, "--span-rule", rule), [(10, name)])

    def test_the_choice_is_the_same_from_the_index_and_from_the_trace(self):
        for flags in ["a:x"], ["x"], ["a:x", "--where", "id>0"]:
            text = self.run_program("why", self.trace, "--span", *flags).stdout
            self.assertIn("a:x id=2 on t7 (7): 40 ns", text)
            self.assertIn("The median of all 3 is a:x id=1, which took 10 ns.", text)

    def test_a_span_that_took_no_time(self):
        flags = "why", self.trace, "--span", "a:x", "--where", "id=3"
        self.assertEqual(self.rows(*flags), [])
        self.assertIn("a:x id=3 on t7 (7): 0 ns", self.run_program(*flags).stdout)
