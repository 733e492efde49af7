"""The package with nothing but the standard library."""

import os
import signal
import threading
import warnings

from api_case import ENDLESS, ApiCase
from ctf_trace import ORIGIN
from program import EXAMPLE
from tracemill import Error, ErrorCode, Event, Trace, TraceWarning


class Python(ApiCase):
    def test_an_event_has_its_fields(self):
        fields = {"small": -5, "large": 2**64 - 1, "real": 0.1, "text": "café\\xff"}
        fields |= {"pair": "[1,2]", "ctx_depth": 9}
        events = list(Trace(self.all_types()).events())
        self.assertEqual(events, [Event(ORIGIN + 7, 3, None, "all", fields)])

    def test_events_are_filtered(self):
        trace = Trace(self.ticks("t", 10))
        events = trace.events(begin=ORIGIN + 5, names="ti*", where=["n!=6", "cpu=0"], limit=3)
        self.assertEqual([event.fields["n"] for event in events], [5, 7, 8])

    def test_options_mean_what_the_flags_do(self):
        trace = Trace(EXAMPLE, jobs=1)
        cases = [
            ("threads", "--begin +1s --duration 1s", {"begin": "+1s", "duration": "1s"}),
            ("threads", "--tid 157,179 --sort tid", {"tids": [157, 179], "sort": "tid"}),
            ("threads", "--comm chain* --limit 2", {"comms": "chain*", "limit": 2}),
            ("syscalls", "--pid 157 --where count>9", {"pids": 157, "where": "count>9"}),
            ("event-counts", "--by cpu --cpu 1 --end +1s", {"by": "cpu", "cpus": 1, "end": "+1s"}),
            ("cpus", "--columns idle_ns,cpu", {"columns": ["idle_ns", "cpu"]}),
        ]
        for table, flags, options in cases:
            with self.subTest(flags):
                done = self.run_program("report", table, EXAMPLE, *flags.split(), "--format=tsv")
                expected = [line.split("\t") for line in done.stdout.splitlines()[1:]]
                rows = list(trace.table(table, **options))
                self.assertTrue(rows)
                for row, texts in zip(rows, expected, strict=True):
                    pairs = zip(row, texts, strict=True)
                    self.assertEqual(row, tuple(type(v)(t) if t else None for v, t in pairs))

    def test_state_has_numbers_and_words(self):
        flags = ["--at", "+1s", "--at", "+2s"]
        expected = [row["value"] for row in self.rows("state", EXAMPLE, "CPUs/0/*", *flags)]
        values = [value for _, _, value in Trace(EXAMPLE).state("CPUs/0/*", at=["+1s", "+2s"])]
        self.assertEqual(values, expected)
        self.assertEqual(set(map(type, values)), {int, str})

    def test_a_profile(self):
        path = self.folder / "stacks.folded"
        path.write_text("main;a 3\nmain;b;a 4\nmain 1\n")
        trace = Trace(path)
        self.assertIn("top", trace.tables())
        self.assertNotIn("threads", trace.tables())
        callers = trace.table("top", callers="a", columns="function,total")
        self.assertEqual(list(callers), [("b", 4), ("main", 3)])

    def test_a_result_outlives_its_trace_and_is_read_again(self):
        with Trace(self.ticks("t", 10)) as trace:
            result = trace.sql("select sum(n) from tick", end=ORIGIN + 5)
        self.assertEqual([list(result), list(result)], [[(10,)], [(10,)]])
        self.assertRaisesRegex(ValueError, "closed", trace.tables)

    def test_errors_have_their_codes(self):
        trace = Trace(self.ticks("t", 10))
        cases = [
            (ErrorCode.OS, "absent", lambda: Trace(self.folder / "absent")),
            (ErrorCode.USAGE, "FROM=TO", lambda: Trace(EXAMPLE, path_maps="x")),
            (ErrorCode.USAGE, "--symfs does not", lambda: Trace(trace.path, symfs=self.folder)),
            (ErrorCode.USAGE, "mean 'threads'", lambda: trace.table("thread")),
            (ErrorCode.USAGE, "--name does not", lambda: trace.table("info", names="x")),
            (ErrorCode.USAGE, "--measure does not", lambda: trace.table("info", measure="x")),
            (ErrorCode.USAGE, "--sort does not", lambda: trace.events(sort="cpu")),
            (ErrorCode.USAGE, "--limit does not", lambda: trace.sql("select 1", limit=1)),
            (ErrorCode.MISSING, "no sampled stacks", lambda: trace.table("top")),
            (ErrorCode.QUERY, "nothing", lambda: trace.sql("select * from nothing")),
            (ErrorCode.DAMAGED, "salvage", lambda: list(Trace(self.ticks("c", 9, 5)).events())),
        ]
        for code, words, action in cases:
            with self.subTest(words):
                with self.assertRaisesRegex(Error, words) as caught:
                    action()
                self.assertEqual(caught.exception.code, code)

    def test_no_argument_is_silently_changed(self):
        trace = Trace(self.ticks("t", 1))
        for options in {"limit": 0}, {"limit": -1}, {"tids": []}, {"tids": 2**64}, {"by": "a\0"}:
            self.assertRaises(ValueError, trace.table, "events", **options)
        self.assertRaisesRegex(ValueError, "at is empty", trace.state, at=[])
        for options in {"begin": 1.7e18}, {"tid": 1}, {"size": 8}:
            self.assertRaises(TypeError, trace.table, "events", **options)

    def test_a_loss_is_a_warning_that_can_raise(self):
        trace = Trace(self.ticks("t", 10, discarded=4))
        with self.assertWarnsRegex(TraceWarning, "4 events") as caught:
            list(trace.events())
        self.assertEqual(caught.filename, __file__)
        for rows in trace.table("event-counts"), trace.table("events"), trace.events():
            with warnings.catch_warnings(action="error"), self.assertRaises(TraceWarning):
                list(rows)

    def test_the_events_before_damage_are_all_given(self):
        numbers = []
        with self.assertRaises(Error):
            for event in Trace(self.ticks("t", 10, cut=5)).events():
                numbers.append(event.fields["n"])
        self.assertEqual(numbers[:10], list(range(1, 11)))

    def press_ctrl_c_during(self, action, *args):
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
            action(*args)

    def test_ctrl_c_stops_a_query(self):
        trace = Trace(self.ticks("t", 1))
        self.press_ctrl_c_during(trace.sql, ENDLESS)
        self.assertEqual(list(trace.sql("select count(*) from tick")), [(2,)])

    def test_ctrl_c_stops_waiting_for_a_trace_to_open(self):
        os.mkfifo(pipe := self.folder / "pipe")
        with open(pipe, "r+b", buffering=0):
            self.press_ctrl_c_during(Trace, pipe)
