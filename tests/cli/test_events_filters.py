"""Choosing and counting events: by name, field, thread, CPU and time."""

import struct
import unittest
from collections import Counter

from ctf_case import TraceCase
from ctf_trace import ORIGIN, ORIGIN_S, SECOND, metadata, packet, record, stream
from program import EXAMPLE

CONTEXT = "i32 _vtid; i32 _vpid; string _procname;"
EVENTS = """
event { name = "app:open"; id = 0; fields := struct { string path; i32 ret; }; };
event { name = "app:wake"; id = 1; fields := struct { i32 tid; enum : u8 { LOW, HIGH } level; }; };
event { name = "gauge"; id = 2; fields := struct { f32 load; }; };
"""
MAIN = struct.pack("<ii", 10, 10) + b"main\0"
WORKER = struct.pack("<ii", 11, 10) + b"worker-1\0"
OTHER = struct.pack("<ii", 20, 20) + b"other\0"
CPU_0 = [
    record(1, MAIN + b"/lib/libc.so.6\0" + struct.pack("<i", 3), 0),
    record(3, MAIN + struct.pack("<iB", 11, 1), 1),
    record(5, OTHER + struct.pack("<f", 0.1), 2),
]
CPU_1 = [
    record(2, WORKER + b"/etc/absent\0" + struct.pack("<i", -2), 0),
    record(4, OTHER + struct.pack("<iB", 10, 0), 1),
    record(6, WORKER + b"/tmp/x\0" + struct.pack("<i", 4), 0),
]


class Filters(TraceCase):
    def setUp(self):
        super().setUp()
        self.path = self.trace(metadata(EVENTS, CONTEXT), a=packet(CPU_0), b=packet(CPU_1, cpu=1))

    def check(self, cases):
        for flags, times in cases.items():
            with self.subTest(flags):
                self.assertEqual(self.times(self.path, *flags.split()), times)
                text = self.run_program("events", self.path, *flags.split(), "--format=babeltrace")
                stamps = [line.split()[0] for line in text.stdout.splitlines()]
                self.assertEqual(stamps, [f"[{ORIGIN_S}.{time:09}]" for time in times])

    def test_by_name(self):
        self.check(
            {
                "--name=gauge": [5],
                "--name=app:*": [1, 2, 3, 4, 6],
                "--name=gauge --name=*wake": [3, 4, 5],
                "--where=name!=app:open": [3, 4, 5],
                "--name=app:open --limit=2": [1, 2],
            }
        )

    def test_a_thread_has_the_events_that_it_emitted_or_that_name_it(self):
        self.check(
            {
                "--tid=11": [2, 3, 6],
                "--tid=10-11": [1, 2, 3, 4, 6],
                "--where=tid=11": [2, 6],
                "--pid=20": [4, 5],
                "--comm=work*": [2, 6],
                "--tid=99": [],
            }
        )

    def test_by_field(self):
        self.check(
            {
                "--where=ret<0": [2],
                "--where=ret!=3": [2, 6],
                "--where=ret=0x4": [6],
                "--where=ret>0 --where=path~*.so*": [1],
                "--where=path=/tmp/x": [6],
                "--where=fields.tid=11": [3],
                "--where=ctx_vpid=20": [4, 5],
                "--where=procname=main": [1, 3],
                "--where=level=HIGH": [3],
                "--where=level!=HIGH": [4],
                "--where=level=0": [4],
                "--where=load=0.1": [5],
                "--where=load>0.1": [],
            }
        )

    def test_filters_combine(self):
        self.check({"--cpu=1": [2, 4, 6], "--cpu=1 --tid=11 --begin=+2ns": [6]})

    def test_a_condition_that_no_event_could_meet_is_wrong_usage(self):
        for flags, message in {
            "--where=pth=x": "did you mean 'path'?",
            "--where=ret=ENOENT": "'ENOENT' is neither a number nor",
            "--where=ret!=ENOENT": "'ENOENT' is neither a number nor",
            "--where=level=HIHG": "did you mean 'HIGH'?",
            "--where=ret=0 --name=gauge": "no event that --name chooses has",
            "--where=fields~*x* --format=babeltrace": "name one field",
        }.items():
            with self.subTest(flags):
                self.assert_fails(["events", self.path, *flags.split()], message, status=2)

    def test_an_event_that_the_trace_lacks_is_a_failure(self):
        self.assert_fails(["events", self.path, "--name=guage"], "did you mean 'gauge'?")
        self.assert_fails(["events", self.path, "--name=gauge,app:open"], "repeat --name")

    def test_a_thread_filter_says_what_it_needs(self):
        path = self.trace(at="plain", s=stream([1]))
        self.assert_fails(["events", path, "--tid=1"], "sched_switch", "add-context")

    def counts(self, *flags):
        rows = self.rows("report", "event-counts", self.path, *flags)
        return [tuple(value for key, value in row.items() if key != "percent") for row in rows]

    def test_counts(self):
        self.assertEqual(self.counts(), [("app:open", 3), ("app:wake", 2), ("gauge", 1)])
        self.assertEqual(self.counts("--tid=11"), [("app:open", 2), ("app:wake", 1)])
        self.assertEqual(self.counts("--end=+2ns"), [("app:open", 2)])
        self.assertEqual(self.rows("report", "event-counts", self.path)[0]["percent"], 50)
        self.assertEqual(self.counts("--where=percent>40%"), [("app:open", 3)])
        opens = "--where=name=app:open"
        self.assertEqual(self.counts("--by=cpu", opens), [("app:open", 2, 1), ("app:open", 1, 0)])
        self.assertEqual(
            self.counts("--by=thread", opens), [("app:open", 2, 11), ("app:open", 1, 10)]
        )

    def test_info_describes_what_the_filters_keep(self):
        info = self.info(self.path, "--cpu=1")
        self.assertEqual((info["events"], info["cpus"], info["duration_ns"]), (3, 1, 6 - 2))


class Addresses(TraceCase):
    def test_an_address_is_a_number_and_a_glob_reads_it_as_it_is_shown(self):
        fields = "fields := struct { integer { size = 64; align = 8; base = 16; } at; };"
        events = "".join(
            f'event {{ name = "app:job_{edge}"; id = {i}; {fields} }};'
            for i, edge in enumerate(["begin", "end"])
        )
        records = [
            record(time, struct.pack("<Q", at), edge)
            for time, at, edge in [(1, 0x7FAB, 0), (2, 0x7FAB, 1), (3, 0x900, 0), (4, 0x900, 1)]
        ]
        trace = self.trace(metadata(events), a=packet(records))
        askers = [
            ("time_ns", ["events", trace, "--name=*begin"]),
            ("start_ns", ["report", "spans", trace]),
            ("time_ns", ["sql", trace, "select * from app_job_begin"]),
            ("start_ns", ["sql", trace, "select * from spans"]),
        ]
        cases = {"~0x7f*": [1], "~*AB": [1], "~326*": [], "=0x7fab": [1], "=2304": [3]}
        for condition, times in {**cases, ">0x1000": [1]}.items():
            for column, words in askers:
                with self.subTest(condition=condition, command=words[0]):
                    rows = self.rows(*words, f"--where=at{condition}")
                    self.assertEqual([int(row[column]) - ORIGIN for row in rows], times)

    def test_text_that_looks_like_an_address_is_text(self):
        events = "".join(
            f'event {{ name = "app:job_{edge}"; id = {i}; fields := struct {{ string at; }}; }};'
            for i, edge in enumerate(["begin", "end"])
        )
        records = [record(1 + edge, b"0x1f\0", edge) for edge in range(2)]
        trace = self.trace(metadata(events), a=packet(records))
        for condition, count in {"=0x1f": 1, "=31": 0, "=0x1F": 0, "~*F": 0}.items():
            with self.subTest(condition=condition):
                rows = self.rows("report", "spans", trace, f"--where=at{condition}")
                self.assertEqual(len(rows), count)


class Times(TraceCase):
    ALL = [SECOND, 2 * SECOND, 3 * SECOND, 4 * SECOND]

    def setUp(self):
        super().setUp()
        self.path = self.trace(s=stream(self.ALL[:2], self.ALL[2:]))

    def test_every_form_names_the_same_instant(self):
        for time in (
            "+2s",
            "+2000ms",
            "+2.0",
            ORIGIN + 3 * SECOND,
            f"{ORIGIN_S + 3}.0",
            f"{ORIGIN_S + 3}s",
            f"{ORIGIN_S + 3}000000us",
            "22:13:23",
            "2023-11-14T22:13:23Z",
            "2023-11-15T00:13:23.000+02:00",
        ):
            with self.subTest(time):
                self.assertEqual(self.times(self.path, "--begin", time), self.ALL[2:])
                self.assertEqual(self.times(self.path, "--end", time), self.ALL[:2])
                self.assertEqual(self.times(self.path, f"--where=time_ns={time}"), [3 * SECOND])

    def test_a_time_of_day_is_local(self):
        self.env["TZ"] = "JST-9"
        self.assertEqual(self.times(self.path, "--begin=07:13:23"), self.ALL[2:])

    def test_a_nanosecond_counts(self):
        self.assertEqual(self.times(self.path, f"--begin={ORIGIN_S + 3}.000000001"), self.ALL[3:])

    def test_a_duration_counts_from_either_end(self):
        self.assertEqual(self.times(self.path, "--duration=2s"), self.ALL[:2])
        self.assertEqual(self.times(self.path, "--duration=2s", "--begin=+1s"), self.ALL[1:3])
        self.assertEqual(self.times(self.path, "--duration=1s", "--end=+3s"), self.ALL[2:3])

    def test_wrong_times(self):
        extent = f"the trace runs from {ORIGIN_S + 1}.000000000 to {ORIGIN_S + 4}.000000000"
        for flags, message in {
            "--begin=soon": "'soon' is not a time",
            "--begin=25:00:00": "is not a time",
            "--begin=+0.5ns": "finer than a nanosecond",
            "--begin=+9s": extent,
            "--end=1.5s": extent,
            f"--begin={ORIGIN_S + 2}": f"for seconds write {ORIGIN_S + 2}s",
            "--begin=+2s --end=+1s": "must begin before it ends",
            "--duration=0": "is not a duration",
            "--begin=+1s --end=+2s --duration=1s": "at most two",
        }.items():
            with self.subTest(flags):
                self.assert_fails(["events", self.path, *flags.split()], message, status=2)


class KernelTrace(TraceCase):
    """A range is found by seeking and a count by a walk of its own, so each checks the other."""

    def listing(self, *flags):
        done = self.run_program("events", EXAMPLE, "--format=tsv", *flags)
        return [line.split("\t") for line in done.stdout.splitlines()[1:]]

    def test_ranges_and_counts_agree_with_the_whole_listing(self):
        whole = self.listing()
        times = [int(row[0]) for row in whole]
        self.assertEqual(times, sorted(times))
        counts = {row["name"]: row["count"] for row in self.rows("report", "event-counts", EXAMPLE)}
        self.assertEqual(counts, Counter(row[3] for row in whole))

        begin, end = times[len(times) // 2], times[len(times) // 2 + 2000]
        flags = [f"--begin={begin}", f"--end={end}"]
        part = [row for row in whole if begin <= int(row[0]) < end]
        self.assertEqual(self.listing(*flags), part)
        self.assertEqual(self.info(EXAMPLE, *flags)["events"], len(part))

    def test_the_emitter_is_the_thread_that_was_last_switched_to(self):
        running = {}
        for row in self.rows("events", EXAMPLE, "--duration=600ms"):
            if row["name"] == "sched_switch":
                self.assertEqual(row["tid"], row["fields"]["prev_tid"])
                running[row["cpu"]] = row["fields"]["next_tid"]
            else:
                self.assertEqual(row["tid"], running.get(row["cpu"]))
        self.assertEqual(len(running), 4)


if __name__ == "__main__":
    unittest.main()
