"""The layouts, events and threads of a perf.data."""

import gzip
import random
import struct
from collections import Counter

import perf_file as pf
from perf_file import CODE, Event, PerfCase, Recording, record, recording_of, words

FAULTS = Event("page-faults", config=2)


class Layouts(PerfCase):
    def test_every_layout_gives_the_same_stacks(self):
        for kind in (None, 81, 83):
            recording = recording_of("ab", "abc", "ab", "d")
            if kind:
                recording.compress(kind)
            for content in (recording.file(), recording.pipe(), gzip.compress(recording.file())):
                with self.subTest(kind=kind, head=content[:9]):
                    self.assertEqual(self.stacks(content), {"a;b": 101, "a;b;c": 10, "d": 1000})
                    self.assertEqual(self.warnings, "")

    def test_a_pipe_is_read_from_standard_input(self):
        rows = self.rows("top", "-", *self.symfs, stdin=recording_of("ab").pipe())
        self.assertEqual([(row["function"], row["self"]) for row in rows], [("b", 1), ("a", 0)])

    def test_the_folder_above_it_and_a_second_run(self):
        self.put("run/perf.data", recording_of("a").file())
        self.put("run/notes.txt", "the first try")
        self.assertEqual(self.stacks(recording_of("a", "b"), "--with", "run"), {"a": 2, "b": 10})

    def test_unknown_records_and_payloads_are_passed_over(self):
        recording = recording_of("a", "b")
        tracing_data = record(66, words(24)) + bytes(24)
        recording.records[1:1] = [
            record(99, bytes(16)),
            record(40, words(0, 1015, 0, 1)),
            tracing_data,
        ]
        self.assertEqual(self.stacks(recording.pipe()), {"a": 1, "b": 10})

    def test_a_hardware_trace_is_not_silently_left_out(self):
        recording = recording_of("a")
        recording.records.insert(0, record(71, words(16, 0, 0, 0, 0)) + bytes(16))
        self.assertEqual(self.stacks(recording), {"a": 1})
        self.assertIn("perf inject --itrace", self.warnings)

    def test_no_samples(self):
        self.assertEqual(self.stacks(Recording().pipe()), {})
        self.assertIn("it has no samples", self.warnings)

    def test_what_is_not_supported_says_what_to_do(self):
        whole = recording_of("a").file()
        counts = Recording()
        counts.records.append(record(76, bytes(40)))
        cases = [
            (b"2ELIFREP" + whole[8:], "big-endian"),
            (b"PERFFILE" + whole[8:], "older than version 2"),
            (Recording().file(more_features={24: words(1)}), "perf inject"),
            (counts, "perf stat record"),
        ]
        for content, cause in cases:
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(content))


class Events(PerfCase):
    def totals(self, content):
        rows = self.rows("report", "measures", *self.save(content))
        return {row["measure"]: (row["total"], row["unit"]) for row in rows}

    def test_each_event_is_a_measure(self):
        by_id = pf.USUAL ^ pf.IDENTIFIER | pf.ID | pf.ADDR
        for first, second in ((pf.USUAL, pf.USUAL ^ pf.CPU | pf.ADDR), (by_id, by_id)):
            recording = Recording(Event(fields=first), Event("faults:u", 2, fields=second))
            recording.name("app")
            recording.sample("a", 5)
            recording.sample("b", 7, event=1)
            for content in (recording.file(), recording.pipe()):
                want = {"cpu-clock": (5, "ns"), "faults:u": (7, "count")}
                self.assertEqual(self.totals(content), want)
                self.assertEqual(self.stacks(content), {"a": 5})
                self.assertEqual(self.stacks(content, "--measure", "faults"), {"b": 7})

    def test_the_default_is_the_first_with_samples_and_a_dummy_is_none(self):
        recording = Recording(Event("dummy", 9), Event(), FAULTS)
        recording.sample("a", 3, event=2)
        self.assertEqual(self.stacks(recording), {"a": 3})
        self.assertEqual(list(self.totals(recording)), ["cpu-clock", "page-faults"])

    def test_an_event_recorded_twice_does_not_count_twice(self):
        recording = Recording(FAULTS, FAULTS)
        recording.sample("a", 3)
        recording.sample("a", 4, event=1)
        want = {"page-faults": (3, "count"), "page-faults#2": (4, "count")}
        self.assertEqual(self.totals(recording), want)

    def test_a_sample_with_no_period(self):
        fields, by_rate = pf.USUAL ^ pf.PERIOD, pf.SAMPLE_ID_ALL | pf.FREQUENCY
        cases = [
            (Event(fields=fields, period=16), 16),
            (Event(fields=fields, period=4000, flags=by_rate), 250_000),
            (Event("cycles", type=0, fields=fields, flags=by_rate), 1),
        ]
        for event, weight in cases:
            recording = Recording(event)
            recording.sample("a")
            self.assertEqual(self.stacks(recording), {"a": weight})
            self.assertEqual("counts as 1" in self.warnings, weight == 1)

    def test_a_group_that_its_leader_samples_gives_what_each_counted_since(self):
        group = {"fields": pf.USUAL | pf.READ, "read_format": pf.FORMAT_GROUP | pf.FORMAT_ID}
        recording = Recording(Event(**group), Event("page-faults", 2, **group))
        for stack, clock, faults in (("a", 100, 5), ("b", 250, 5), ("c", 300, 12)):
            recording.sample(stack, counters=(2, clock, 1, faults, 2))
        self.assertEqual(self.stacks(recording), {"a": 100, "b": 150, "c": 50})
        self.assertEqual(self.stacks(recording, "--measure", "page-faults"), {"a": 5, "c": 7})

    def test_an_inherited_counter_counts_for_each_thread(self):
        flags = pf.SAMPLE_ID_ALL | pf.INHERIT
        recording = Recording(
            Event(fields=pf.USUAL | pf.READ, read_format=pf.FORMAT_ID, flags=flags)
        )
        for stack, tid, value in (("a", 1, 100), ("b", 5, 130), ("a", 1, 200), ("b", 5, 140)):
            recording.sample(stack, tid=tid, counters=(value, 1))
        self.assertEqual(self.stacks(recording), {"a": 200, "b": 140})

    def test_off_cpu_time_in_both_of_its_forms(self):
        plain = Recording(Event(), Event("offcpu-time", 10))
        plain.sample("ab", 500, event=1, tid=7, time=2**64 - 2**32)
        wrapped = Recording(
            Event(), Event("offcpu-time", 10, fields=pf.USUAL ^ pf.CALLCHAIN | pf.RAW)
        )
        raw = struct.pack("<II", 1, 7) + words(500, 3, pf.IN_USER, CODE["b"], CODE["a"], 0)
        wrapped.sample([pf.IN_KERNEL, 99], event=1, pid=0, raw=raw + bytes(4))
        for recording in (plain, wrapped):
            recording.sample("c", 9)
            self.assertEqual(self.totals(recording)["off_cpu"], (500, "ns"))
            self.assertEqual(self.stacks(recording, "--measure=off_cpu", "--tid=7"), {"a;b": 500})
            self.assertEqual(self.stacks(recording, "--measure=time"), {"c": 9})


class Losses(PerfCase):
    def test_lost_samples_are_shown_and_counted_once(self):
        for read_format, lost in ((0, 1237), (pf.FORMAT_LOST, 1234)):
            recording = Recording(Event(read_format=read_format))
            recording.sample("a")
            recording.add(pf.LOST, words(1, 1200))
            recording.add(pf.LOST, words(1, 34))
            recording.add(pf.LOST_SAMPLES, words(1234 if read_format else 3))
            recording.add(pf.LOST_SAMPLES, words(50), misc=1 << 15)  # by the user's own filter
            self.assertEqual(self.info(recording)["lost_samples"], lost)
            self.stacks(recording)
            self.assertRegex(self.warnings, f"perf lost {lost:,} samples.*--mmap-pages")

    def test_throttling_is_shown(self):
        recording = recording_of("a")
        recording.add(pf.THROTTLE, words(0, 1, 1))
        self.stacks(recording)
        self.assertIn("paused sampling 1 time,", self.warnings)


class Threads(PerfCase):
    def threads(self, recording):
        rows = self.rows("top", *self.save(recording), "--by", "thread")
        return {(row["pid"], row["tid"], row["comm"]): row["self"] for row in rows}

    def test_names_are_inherited_and_change(self):
        recording = Recording()
        recording.name("shell")
        recording.fork(1, 2)
        recording.fork(1, 1, tid=9)
        recording.sample("a", 1, pid=2)
        recording.name("side job", pid=2, is_exec=True)
        recording.sample("a", 2, pid=2)
        recording.sample("a", 4, tid=9)
        recording.sample("a", 8, pid=0)
        want = {(2, 2, "shell"): 1, (2, 2, "side job"): 2, (1, 9, "shell"): 4, (0, 0, "swapper"): 8}
        self.assertEqual(self.threads(recording), want)

    def test_filters(self):
        recording = Recording()
        recording.name("one")
        recording.sample("a", time=2000)
        recording.sample("b", tid=5, cpu=3, time=3000)
        recording.sample("c", pid=2, time=4000)
        cases = {
            "--comm=on*": "a",
            "--tid=5": "b",
            "--cpu=3": "b",
            "--pid=2": "c",
            "--begin=3000": "bc",
        }
        for flag, kept in cases.items():
            self.assertEqual(self.stacks(recording, flag), dict.fromkeys(kept, 1), flag)

    def test_a_child_inherits_mappings_until_it_runs_another_program(self):
        recording = Recording()
        recording.map("/old", 0x10000, 0x1000)
        recording.fork(1, 2)
        recording.map("/new", 0x10000, 0x1000)
        recording.map("/data", 0x10000, 0x1000, misc=pf.USER | pf.FLAG)
        recording.sample([0x10001], 1)
        recording.sample([0x10001], 2, pid=2)
        recording.name("other", pid=2, is_exec=True)
        recording.sample([0x10001], 4, pid=2)
        self.assertEqual(self.stacks(recording), {"new+0x1": 1, "old+0x1": 2, "[unknown]": 4})

    def test_a_process_keeps_its_mappings_while_any_thread_lives(self):
        recording = Recording()
        recording.name("app")
        recording.map("/app", 0x10000, 0x1000)
        recording.fork(1, 1, tid=2)
        recording.fork(1, 1, kind=pf.EXIT)
        recording.sample([0x10001])  # it is still sampled as it ends
        for pid in range(10, 5000):
            recording.fork(1, pid)
            recording.fork(1, pid, kind=pf.EXIT)
        recording.sample([0x10001], tid=2)
        self.assertEqual(self.stacks(recording), {"app+0x1": 2})

    def test_records_apply_in_time_order_whichever_cpu_was_emptied_first(self):
        chance, recording, want = random.Random(1), Recording(), Counter()
        for start in range(1000, 3000, 100):
            places = {}
            for time in range(start, start + 100):
                if time == 1000 or chance.random() < 0.2:
                    module = f"m{time}"
                    recording.map(f"/{module}", 0x10000, 0x1000, time=time)
                else:
                    recording.sample([0x10001], time=time)
                    want[f"{module}+0x1"] += 1
                places[recording.records.pop()] = (chance.randrange(4), time)
            recording.records += sorted(places, key=places.get)
            recording.end_round()
        self.assertEqual(self.stacks(recording), want)

    def test_with_no_times_the_order_of_the_file_holds(self):
        recording = Recording(Event(fields=pf.IP | pf.TID, flags=0))
        for module in ("/x", "/y"):
            recording.map(module, 0x10000, 0x1000)
            recording.sample([0x10001])
        self.assertEqual(self.stacks(recording), {"x+0x1": 1000, "y+0x1": 1000})


class Chains(PerfCase):
    def test_a_call_at_the_very_end_of_a_function_is_that_function_s(self):
        self.put("tmp/perf-1.map", "1000 10 first\n1010 10 second\n")
        self.assertEqual(
            self.stacks(recording_of([pf.IN_USER, 0x1010, 0x1010])), {"first;second": 1}
        )

    def test_the_sample_s_own_address_is_the_leaf(self):
        recording = Recording()
        recording.sample("ab", 1, ip=CODE["c"])
        recording.sample([], 2, ip=CODE["d"])
        self.assertEqual(self.stacks(recording), {"a;c": 1, "d": 2})

    def test_a_guest_s_addresses_are_not_the_host_s(self):
        recording = Recording()
        recording.sample([pf.IN_GUEST, CODE["a"]], mode=pf.GUEST)
        self.assertEqual(self.stacks(recording), {"[unknown]": 1})

    def test_calls_that_the_processor_recorded(self):
        recording = Recording(Event(fields=pf.USUAL | pf.BRANCHES, branches=1 << 11))
        recording.sample("hc", calls=[(CODE["b"], CODE["c"]), (CODE["a"], CODE["b"])])
        self.assertEqual(self.stacks(recording), {"a;b;c": 1})

    def test_deferred_callers_are_missed_aloud(self):
        recording = recording_of([pf.IN_USER, CODE["a"], 2**64 - 640, CODE["b"]])
        self.assertEqual(self.stacks(recording), {"a": 1})
        self.assertIn("callers are missing from 1 stack, since deferred", self.warnings)

    def test_recursion_counts_once_at_the_greatest_depth_that_a_record_holds(self):
        rows = self.rows("top", *self.save(recording_of("a" + "b" * 8000)))
        self.assertEqual([(row["function"], row["total"]) for row in rows], [("b", 1), ("a", 1)])
