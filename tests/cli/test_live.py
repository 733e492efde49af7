"""Follows sessions on a relay that the test plays."""

import json
import random
import signal
import socket
import struct
import threading

import mock_relay
from ctf_trace import HEAD_SIZE, ORIGIN, ORIGIN_S, metadata, packet, record, spoil, tick
from mock_relay import Trace
from program import EXAMPLE, Case

TOCK = 'event { name = "tock"; id = 1; fields := struct { string s; }; };\n'


def ticks(*times, **head):
    return packet([*map(tick, times)], **head)


def tock(time):
    return record(time, b"hello\0", 1)


class LiveCase(Case):
    def setUp(self):
        super().setUp()
        self.relay = self.new_relay()
        self.trace = Trace()

    def new_relay(self, **options):
        relay = mock_relay.Relay(**options)
        self.addCleanup(relay.close)
        return relay

    def follow(self, *flags, status=0):
        """Returns the times of the events, and what it says."""
        done = self.run_program("events", self.relay.url, "--format=json", *flags, status=status)
        return [
            int(row["time_ns"]) - ORIGIN for row in json.loads(done.stdout or "[]")
        ], done.stderr


class Following(LiveCase):
    def test_streams_merge_by_time(self):
        self.relay.add(self.trace, ticks(1, 4), None, ticks(5, 9, sequence=1))
        self.relay.add(self.trace, None, None, ticks(2, 3, 6, cpu=1))
        self.assertEqual(self.follow(), ([1, 2, 3, 4, 5, 6, 9], ""))
        self.assertEqual(self.relay.seek, 2)

    def test_a_beacon_lets_out_the_events_before_it_in_each_format(self):
        for name, head_lines in {"text": 1, "csv": 1, "tsv": 1, "babeltrace": 0}.items():
            with self.subTest(name):
                relay, trace, gate = self.new_relay(), Trace(), threading.Event()
                relay.add(trace, ticks(10, 30))
                relay.add(trace, 20, gate, ticks(25, cpu=1))
                viewer = self.spawn(self.program, "events", relay.url, "--format", name)
                lines = [viewer.stdout.readline() for _ in range(head_lines + 1)]
                gate.set()
                lines += viewer.stdout.readlines()
                self.assertEqual(len(lines), head_lines + 3)
                for line, time in zip(lines[head_lines:], (10, 25, 30), strict=True):
                    self.assertIn(f"0000000{time}", line)
                self.assertEqual(viewer.wait(), 0)

    def test_metadata_grows_and_stops_in_a_declaration(self):
        self.relay.add(self.trace, ticks(1, 3, 5, 7, cpu=1))
        self.relay.add(
            self.trace,
            ticks(2),
            lambda: self.trace.declare(TOCK[:30], TOCK[30:]),
            packet([tock(4), tick(6)], 1),
        )
        text = self.run_program("events", self.relay.url, "--format", "babeltrace").stdout
        self.assertEqual([line.split()[1] for line in text.splitlines()].count("tick:"), 6)
        self.assertEqual(
            text.splitlines()[3],
            f'[{ORIGIN_S}.000000004] tock: {{ cpu_id = 0 }}, {{ s = "hello" }}',
        )

    def test_a_stream_may_come_before_its_metadata(self):
        silent = Trace("")
        self.relay.add(silent, None, 1, lambda: silent.declare(metadata()), ticks(2))
        self.assertEqual(self.follow(), ([2], ""))

    def test_no_event_is_dropped_or_repeated_when_streams_come(self):
        for seed in range(6):
            rng, self.relay, self.trace = random.Random(seed), self.new_relay(), Trace()
            times = rng.sample(range(10**6), 40_000)  # a packet can take several windows
            starts = sorted(rng.sample(range(10**6), 5))
            herald = []
            for start in starts:
                late = (Trace(), ticks(start + 1))
                herald += [start, lambda late=late: self.relay.add(*late), start]
            self.relay.add(self.trace, *herald)
            for part in sorted(times[:25_000]), sorted(times[25_000:]):
                cut = rng.randrange(1, len(part))
                self.relay.add(self.trace, ticks(*part[:cut]), ticks(*part[cut:], sequence=1))
            expected = sorted(times + [start + 1 for start in starts])
            self.assertTrue(self.follow() == (expected, ""), seed)

    def test_a_stream_that_comes_too_late_is_told(self):
        self.relay.add(self.trace, ticks(5), lambda: self.relay.add(Trace(), ticks(2)), 9)
        times, said = self.follow()
        self.assertEqual(times, [5, 2])
        self.assertIn("not all in time order", said)

    def test_per_process_buffers_are_warned_of_once(self):
        for pid in 1, 2:
            self.relay.add(Trace(folder=b"box/demo/ust/pid/app-%d" % pid), ticks(pid))
        times, said = self.follow()
        self.assertEqual((times, said.count("a very short process can be missed")), ([1, 2], 1))

    def test_the_scheduler_is_remembered_when_streams_come(self):
        switch = """event { name = "sched_switch"; id = 1; fields := struct {
            string prev_comm; i32 prev_tid; i32 prev_prio; i32 prev_state;
            string next_comm; i32 next_tid; i32 next_prio; }; };"""
        body = b"a\0" + struct.pack("<3i", 6, 20, 0) + b"b\0" + struct.pack("<2i", 7, 20)
        kernel = Trace(metadata(switch, env='domain = "kernel";'))
        user = (self.trace, ticks(5))
        self.relay.add(kernel, packet([record(1, body, 1)]), lambda: self.relay.add(*user), 9)
        self.assertEqual(self.follow("--comm", "b", "--name", "t*")[0], [5])

    def test_losses_are_told_once_as_they_come(self):
        self.relay.add(self.trace, ticks(1), ticks(4, 8, sequence=3, discarded=7))
        self.relay.add(self.trace, 5, lambda: self.relay.add(self.trace), 9)
        times, said = self.follow()
        self.assertEqual(times, [1, 4, 8])
        start = f"tracemill: warning: {self.relay.address}/box/demo/chan_1:"
        span = f"from {ORIGIN_S}.000000001, up to {ORIGIN_S}.00000000"
        self.assertEqual(
            said.splitlines(),
            [
                f"{start} 7 events discarded by the tracer, {span}8",
                f"{start} 2 whole packets lost while tracing, {span}4",
            ],
        )

    def test_filters_limits_and_ranges_end_a_session_that_goes_on(self):
        for flags, expected in (
            (["--limit=2"], [1, 2]),
            (["--where", "n>2", "--cpu=1", "--limit=1"], [4]),
            (["--begin", ORIGIN + 2, "--end", ORIGIN + 4], [2, 3]),
        ):
            with self.subTest(flags):
                self.relay, trace = self.new_relay(), Trace()
                self.relay.add(trace, ticks(1, 3), 9, threading.Event())
                self.relay.add(trace, ticks(2, 4, cpu=1), 9, threading.Event())
                self.assertEqual(self.follow(*flags), (expected, ""))
        self.assertEqual(self.relay.seek, 1)  # the range is in the past

    def test_a_name_may_be_declared_later(self):
        self.relay.add(self.trace, ticks(1), lambda: self.trace.declare(TOCK), packet([tock(2)], 1))
        times, said = self.follow("--name", "tock")
        self.assertEqual(times, [2])
        self.assertRegex(said, "so far, .* no kind of event is called 'tock'")

    def test_an_interrupt_is_a_clean_end(self):
        for number in signal.SIGINT, signal.SIGTERM:
            relay, is_idle = self.new_relay(), threading.Event()
            relay.add(Trace(), ticks(1, 2), is_idle.set, threading.Event())
            viewer = self.spawn(
                *(self.program, "events", relay.url, "--format=json", "--sort=time_ns:desc"),
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            self.assertTrue(is_idle.wait(60))
            viewer.send_signal(number)
            out, said = viewer.communicate(timeout=60)
            self.assertEqual([row["fields"]["n"] for row in json.loads(out)], [2, 1])
            self.assertEqual((viewer.returncode, said), (0, ""))

    def test_sessions_are_listed_in_both_protocols(self):
        for minor in 13, 15:
            relay = self.new_relay(minor=minor)
            relay.sessions += [(2, 0, "box", "not-live"), (3, 1000, "box", "demo")]
            row = {"url": relay.url, "host": "box", "session": "demo", "timer_ns": 10**6}
            self.assertEqual(
                self.rows("events", relay.address), [row | {"streams": 6, "viewers": 0}]
            )


class Failing(LiveCase):
    def test_a_dropped_connection_says_what_was_received(self):
        self.relay.add(self.trace, ticks(1, 2, 3), self.relay.hang_up)
        self.assertEqual(
            self.follow("--salvage", status=1),
            (
                [1, 2, 3],
                f"tracemill: {self.relay.url}: the relay closed the connection; "
                f"received 3 events, up to {ORIGIN_S}.000000003\n",
            ),
        )

    def test_a_connection_may_drop_anywhere(self):
        script = ticks(1, 2), ticks(3, sequence=1)
        self.relay.add(self.trace, *script)
        self.follow()
        size = self.relay.sent_count
        for limit in [*range(0, size - 600, 997), *range(size - 600, size, 23)]:
            self.relay = self.new_relay()
            self.relay.byte_limit = limit
            self.relay.add(Trace(), *script)
            times, said = self.follow(status=1)
            self.assertEqual(times, [1, 2, 3][: len(times)])
            self.assertIn("the relay closed the connection", said)

    def test_bad_replies(self):
        index = struct.Struct(">7Q2I").pack
        for command, reply, words in (
            (mock_relay.CONNECT, b"HTTP/1.1 400 Bad Request", "check that this is the --live-port"),
            (mock_relay.CREATE, struct.pack(">I", 2), "failed to accept a viewer"),
            (mock_relay.LIST, b"\xff" * 4, "as its number of sessions"),
            (mock_relay.ATTACH, struct.pack(">II", 2, 0), "another viewer follows"),
            (mock_relay.METADATA, struct.pack(">QI", 2**40, 1), "as the size of metadata"),
            (mock_relay.INDEX, index(0, 0, 0, 0, 0, 0, 0, 4, 0), "with status 4"),
            (mock_relay.INDEX, index(0, 9, 9, 0, 0, 0, 0, 1, 0), "as a packet's size in bits"),
            (mock_relay.INDEX, index(2**63, 8, 8, 0, 0, 0, 0, 1, 0), "as a packet's offset"),
            (mock_relay.PACKET, struct.pack(">III", 1, 2**31, 0), "the size of a piece"),
            (mock_relay.PACKET, struct.pack(">III", 3, 0, 0), "failed to send a packet"),
            (mock_relay.NEWS, struct.pack(">II", 3, 0), "failed to list new streams"),
        ):
            with self.subTest(words):
                self.relay = self.new_relay()
                self.relay.replies[command] = reply
                self.relay.add(Trace(), ticks(1))
                self.assertIn(words, self.follow(status=1)[1])

    def test_damage_is_an_error_unless_it_is_salvaged(self):
        script = ticks(1), spoil(ticks(2, sequence=1), HEAD_SIZE, b"\x63"), ticks(3, sequence=2)
        self.relay.add(self.trace, *script)
        times, said = self.follow(status=1)
        self.assertEqual(times, [1])
        self.assertRegex(said, "chan_1: byte 125: event id 99 .*--salvage")
        self.relay = self.new_relay()
        self.relay.add(Trace(), *script)
        times, said = self.follow("--salvage")
        self.assertEqual(times, [1, 3])
        self.assertIn("skipped 69 bytes", said)

    def test_a_wrong_session(self):
        self.relay.sessions.append((2, 0, "box", "still"))
        for name, words in {"dem": "did you mean 'demo'", "still": "is not live"}.items():
            url = f"{self.relay.address}/host/box/{name}"
            self.assertIn(words, self.run_program("events", url, status=1).stderr)

    def test_no_relay(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            url = f"net://127.0.0.1:{deaf.getsockname()[1]}"
            self.assertIn("start lttng-relayd", self.run_program("events", url, status=1).stderr)

    def test_wrong_usage(self):
        url, address = self.relay.url, self.relay.address
        for args, words in (
            (["info", url], "needs to seek"),
            (["report", "threads", url], "needs to seek"),
            (["events", EXAMPLE, "--with", url], "needs to seek"),
            (["events", url, "--with", EXAMPLE], "a live session"),
            (["events", url, "--metadata", EXAMPLE], "a live session"),
            (["events", url, "--end=+0s", "--begin=+1s"], "must begin before it ends"),
            (["events", address, "--name", "x"], "a list of sessions"),
            (["events", f"{address}/host/box"], "lacks the name"),
            (["events", f"{address}/demo"], "not that of a session"),
            (["events", f"{address}:1"], "must be one number"),
            (["events", "net://"], "names no relay"),
        ):
            with self.subTest(args):
                self.assertIn(words, self.run_program(*args, status=2).stderr)
