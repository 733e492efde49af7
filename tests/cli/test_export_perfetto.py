"""export --to perfetto, loaded as Perfetto loads it.

protoc reads each export too. It is also checked against $PERFETTO_PROTO, Perfetto's
perfetto_trace.proto, and loaded in $TRACE_PROCESSOR, if those are set.
"""

import json
import os
import re
import shutil
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from energy_logs import MS, collection, cpuprofile
from kernel_schedule import Schedule
from perfetto_file import PROCESSOR, Loaded, Message, processed
from program import ROOT
from recorded_trace import Recording
from span_trace import SpanCase

SCHEMA = os.environ.get("PERFETTO_PROTO")


class PerfettoCase(SpanCase):
    def load(self, *flags):
        self.run_program("export", self.trace, "--to", "perfetto", "-o", "out", *flags)
        data = (self.folder / "out").read_bytes()
        loaded = Loaded(data)
        if shutil.which("protoc"):
            self.assertEqual(len(re.findall(r"(?m)^1 {$", self.raw())), len(Message(data).all(1)))
        if SCHEMA:
            command = ["protoc", f"-I{Path(SCHEMA).parent}", "--decode=perfetto.protos.Trace"]
            done = subprocess.run([*command, SCHEMA], input=data, capture_output=True, check=True)
            self.assertNotRegex(done.stdout, rb"(?m)^ *\d+[: ]")  # how unknown fields print
        if PROCESSOR:
            for name, rows in processed(self.folder / "out").ordered().items():
                self.assertEqual(Counter(rows), Counter(getattr(loaded, name)), name)
        return loaded

    def raw(self):
        """The export as protoc reads it with no schema."""
        data = (self.folder / "out").read_bytes()
        done = subprocess.run(
            ["protoc", "--decode_raw"], input=data, capture_output=True, check=True
        )
        return done.stdout.decode()

    def refused(self, *flags, status=1):
        words = "export", self.trace, "--to", "perfetto", "-o", "out", *flags
        done = self.run_program(*words, status=status)
        self.assertFalse((self.folder / "out").exists())
        return done.stderr

    def check_cpu_time(self, *flags, execs=None):
        """EXECS has the later TID of each thread that takes its leader's."""
        loaded, times, expected = self.load(*flags), Counter(), Counter()
        for _, duration, _, tid, _ in loaded.stays:
            times[(execs or {}).get(tid, tid)] += duration
        for tid, cpu_ns in self.table("threads", "tid,cpu_ns", *flags):
            expected[tid] += cpu_ns
        self.assertEqual(+times, +expected)
        return loaded


class Scheduling(PerfettoCase):
    SCRIPT = """
        0 cpu0 dump 5 5;  0 cpu0 dump 7 5 5;  10 cpu0 switch 0 7;  20 cpu0 switch 7 8 D
        30 cpu0 waking 7;  40 cpu1 switch 0 7;  50 cpu0 switch 8 0 R+;  60 cpu1 irq 9 disk
        62 cpu1 waking 5;  64 cpu1 irq_end 9;  70 cpu0 switch 0 8;  80 cpu0 switch 8 5 I
        100 cpu0 tick"""

    def test_stays_wakeups_and_names(self):
        self.given(self.SCRIPT)
        loaded = self.load()
        stays = [(10, 10, 0, 7, "D"), (20, 30, 0, 8, "R+"), (40, 60, 1, 7, "R")]
        self.assertCountEqual(loaded.stays, [*stays, (70, 10, 0, 8, "I"), (80, 20, 0, 5, "R")])
        self.assertEqual(loaded.wakeups, [(30, 7, 8), (62, 5, 0)])
        self.assertEqual(loaded.slices, [(60, 4, "CPU 1 irq", "disk")])
        names = [(5, 5, "t5", "t5"), (7, 5, "t7", "t5"), (8, None, "t8", None)]
        self.assertCountEqual(loaded.threads, names)

    @unittest.skipUnless(shutil.which("protoc"), "protoc is not installed")
    def test_protoc_finds_a_switch_under_the_schemas_numbers(self):
        self.given(self.SCRIPT)
        self.load()
        switch = '2 { 1: 20 2: 7 4 { 1: "t7" 2: 7 3: 120 4: 2 5: "t8" 6: 8 7: 120 } }'
        self.assertIn(switch, " ".join(self.raw().split()))

    def test_a_range_starts_with_who_runs_and_who_waits(self):
        self.given(self.SCRIPT)
        loaded = self.load("--begin", 55, "--end", 75)
        self.assertCountEqual(loaded.stays, [(55, 20, 1, 7, "R"), (70, 5, 0, 8, "R")])
        self.assertEqual(loaded.wakeups, [(55, 8, 0), (62, 5, 0)])

    def test_a_filter_keeps_the_names_of_process_and_waker(self):
        self.given(self.SCRIPT)
        loaded = self.load("--tid", 7)
        self.assertEqual(loaded.stays, [(10, 10, 0, 7, "D"), (40, 60, 1, 7, "R")])
        self.assertEqual(loaded.wakeups, [(30, 7, 8)])
        self.assertIn((7, 5, "t7", "t5"), loaded.threads)
        self.assertIn("t8", [name for _, _, name, _ in loaded.threads])

    def test_a_wakeup_before_the_sleep_is_not_lost(self):
        self.given("""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  10 cpu1 waking 7;  20 cpu0 switch 7 0 S
            50 cpu0 switch 0 7;  60 cpu0 tick""")
        self.assertEqual(self.load().wakeups, [(21, 7, 8)])

    def test_a_reused_tid_is_another_thread(self):
        self.given("""
            0 cpu0 switch 0 5;  10 cpu0 fork 5 7 5;  20 cpu1 switch 0 7;  22 cpu1 enter read
            24 cpu1 leave read;  30 cpu1 switch 7 0 X;  40 cpu0 free 7;  50 cpu0 fork 5 7
            60 cpu1 switch 0 7;  65 cpu1 exec 7 /bin/new;  70 cpu0 tick""")
        names = [(5, 5, "t5", "t5"), (7, 5, "t7", "t5"), (7, 7, "new", "new")]
        self.assertCountEqual(self.load().threads, names)

    def test_a_loss_is_shown_and_counts_for_nobody(self):
        self.given("""
            0 cpu0 switch 0 7;  5 cpu0 enter read;  10 cpu0 discard 0;  40 cpu0 discard 3
            50 cpu0 switch 8 9 S;  60 cpu0 tick""")
        loaded = self.load()
        self.assertEqual(loaded.stays, [(0, 10, 0, 7, "N"), (50, 10, 0, 9, "R")])
        slices = [(5, 0, 7, "read (no end)"), (10, 30, "Losses", "loss")]
        self.assertCountEqual(loaded.slices, slices)
        self.assertEqual(loaded.arguments["loss"], [{"cpu": 0, "kind": "events", "count": 3}])
        self.assertEqual(loaded.lossy_cpus, {0})

    def test_a_loss_ends_the_states_of_threads_off_a_cpu(self):
        self.given("""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 5;  2 cpu0 switch 7 8 R;  4 cpu1 switch 5 6 S
            10 cpu0 discard 0;  20 cpu1 waking 5;  30 cpu1 switch 6 0 R;  40 cpu0 discard 3
            50 cpu0 switch 9 7 S;  55 cpu1 waking 5;  60 cpu0 tick""")
        loaded = self.load()
        known = [(0, 2, 0, 7, "R"), (0, 4, 1, 5, "S"), (50, 10, 0, 7, "R")]
        lost = [(2, 8, 0, 8, "N"), (10, 0, 0, 7, "N"), (10, 0, 0, 5, "N"), (4, 26, 1, 6, "N")]
        self.assertCountEqual(loaded.stays, known + lost)
        self.assertEqual(loaded.wakeups, [(55, 5, 0)])

    def test_random_schedules_have_the_cpu_time_of_the_table(self):
        for seed in range(4):
            schedule = Schedule(seed, 400)
            with self.subTest(seed):
                third = schedule.now // 3
                self.given(schedule.script())
                self.check_cpu_time("--begin", third, "--end", 2 * third, "--cpu", seed % 2)
                self.given(schedule.script(0, third, 2 * third))
                self.check_cpu_time()

    def test_a_real_trace_agrees_with_the_tables_at_any_jobs(self):
        self.trace = ROOT / "examples/kernel-ust.tar.xz"
        loaded = self.check_cpu_time(execs={401: 395})
        for table in "syscall-log", "spans":
            rows = Counter(self.table(table, "start_ns,duration_ns,tid,name"))
            self.assertEqual(rows - Counter(loaded.slices), Counter(), table)
        first = (self.folder / "out").read_bytes()
        self.run_program("export", self.trace, "--to", "perfetto", "-o", "out", "--jobs", 1)
        self.assertTrue(first == (self.folder / "out").read_bytes())


class Slices(PerfettoCase):
    def test_calls_are_cut_to_the_range(self):
        self.given("""
            0 cpu0 switch 0 7;  5 cpu0 leave poll;  10 cpu0 enter read;  30 cpu0 leave read -11
            40 cpu0 enter write;  60 cpu0 leave write 3""")
        self.assertIn((5, 0, 7, "poll (no begin)"), self.load().slices)
        loaded = self.load("--begin", 20, "--end", 50)
        self.assertEqual(loaded.slices, [(20, 10, 7, "read"), (40, -1, 7, "write")])
        self.assertEqual(loaded.arguments["read"], [{"began_ns": 10, "ret": -11}])

    def test_spans_keep_their_times_however_they_overlap(self):
        self.given_both("""
            10 cpu0 a_begin @7 id=1 who=me;  10 cpu0 b_begin @7;  20 cpu0 b_end @7
            25 cpu0 c_begin @7;  26 cpu0 d_begin @7;  27 cpu0 d_end @7;  30 cpu0 a_end @7 id=1
            40 cpu0 c_end @7;  50 cpu0 a_begin @8/7 id=2 who=you;  60 cpu0 b_end @7""")
        loaded = self.load()
        whole = [(10, 20, 7, "a"), (10, 10, 7, "b"), (25, 15, 7, "c"), (26, 1, 7, "d")]
        self.assertCountEqual(loaded.slices, [*whole, (50, -1, 8, "a"), (60, 0, 7, "b (no begin)")])
        self.assertEqual(loaded.arguments["a"], [{"id": 1, "who": "me"}, {"id": 2, "who": "you"}])
        cut = [(26, 4, 7, "a"), (26, 14, 7, "c"), (26, 1, 7, "d")]
        self.assertCountEqual(self.load("--begin", 26, "--end", 55, "--tid", 7).slices, cut)

    def test_names_are_utf8(self):
        self.given("0 cpu0 switch 0 7 next_comm=aXb;  9 cpu0 tick")
        stream = self.trace / "channel0_0"
        stream.write_bytes(stream.read_bytes().replace(b"aXb", b"a\xffb"))
        self.assertEqual(self.load().threads, [(7, None, r"a\xffb", None)])


class Counters(PerfettoCase):
    def test_counters_are_totals(self):
        cpu, own = "ctx_perf_cpu_cycles", "ctx_perf_thread_cycles"
        self.given_both(
            f"15 cpu0 mark @7 {own}=50;  25 cpu0 mark @7 {own}=57",
            f"10 cpu0 switch 0 7 {cpu}=900;  20 cpu0 tick {cpu}=1000;  30 cpu0 tick {cpu}=1400",
        )
        totals = [(10, None, 0), (15, 7, 0), (20, None, 100), (25, 7, 7), (30, None, 500)]
        self.assertEqual([(t, tid, value) for t, tid, _, value in self.load().counters], totals)

    def test_power_states(self):
        self.given("""
            10 cpu0 power_cpu_frequency state=800000 cpu_id=1
            20 cpu1 power_cpu_idle state=0 cpu_id=1
            30 cpu1 power_cpu_idle state=4294967295 cpu_id=1;  40 cpu0 tick""")
        states = [(15, "cpufreq", 800_000), (20, "cpuidle", 0), (30, "cpuidle", 2**32 - 1)]
        self.assertEqual([(t, *rest) for t, _, *rest in self.load("--begin", 15).counters], states)


class Samples(PerfettoCase):
    def profile(self, text):
        self.trace = self.folder / "profile"
        self.trace.write_text(text)

    def test_a_profile_with_its_power(self):
        self.profile(cpuprofile(("a", 100), ("b", 100), ("a", 100)))
        (self.folder / "log").write_text(json.dumps(collection((100, 500, 0), (50, 1000, 0))))
        loaded = self.load("--energy", "log")
        samples = [(time // MS, stack) for time, _, stack in loaded.samples]
        self.assertEqual(samples, [(5000, "(root);a"), (5100, "(root);b"), (5200, "(root);a")])
        watts = [(t // MS, value) for t, _, name, value in loaded.counters if name == "cpu_energy"]
        self.assertEqual(watts, [(5000, 5), (5100, 20), (5150, 0)])
        self.assertEqual(len(self.load("--function", "b").samples), 1)

    def test_a_recording_has_both_scheduling_and_samples(self):
        recording = Recording(counters=["cycles"])
        recording.add(1, "sched_in")
        recording.sample(2, "main;work", count0=70)
        recording.wait(3, "main;nap")
        self.trace = recording.end(9).write(self.folder / "run")
        loaded = self.check_cpu_time()
        self.assertEqual([sample[1:] for sample in loaded.samples], [(100, "main;work")])
        self.assertEqual([counter[1:] for counter in loaded.counters], [(100, "count_cycles", 70)])
        self.assertEqual(loaded.threads, [(100, 100, "app", "app")])

    def test_what_has_no_timeline_is_refused(self):
        self.profile("main;work 3\n")
        self.assertIn("no times", self.refused())
        self.given("1 cpu0 tick")
        self.assertIn("--span-rule", self.refused())
        self.given("1 cpu0 switch 0 7")
        self.assertIn("--name does not apply", self.refused("--name", "sched*", status=2))
