"""The tracepoints of a perf.data as events, and the kernel's tables on them."""

import collections
import gzip
import random
import re
import struct
import subprocess

from kernel_trace import KernelCase
from perf_file import FREQUENCY, LOST_SAMPLES, SAMPLE, Event, PerfCase, record, words
from tracepoint_file import (
    CONTEXT_SWITCH,
    ENABLE_ON_EXEC,
    OUT,
    PREEMPTED,
    SWITCH,
    Tracing,
)

CALLS = "sys_enter sys_exit"
THROTTLE = 5


def schedule(names="sched_switch sched_waking"):
    """7 waits from 110 to 120 and runs to 130. Then it waits from 900 to 902. CPU 1 comes last."""
    tracing = Tracing(names)
    tracing.switch(120, 0, 0, 7)
    tracing.switch(130, 0, 7, 0, 1)
    tracing.switch(902, 0, 0, 7)
    tracing.switch(100, 1, 0, 8)
    tracing.hit(110, 1, 8, "sched_waking", pid=7)
    tracing.hit(900, 1, 8, "sched_waking", pid=7)
    tracing.end_round()
    tracing.switch(1000, 1, 8, 0, 1)
    return tracing


class EventsCase(KernelCase):
    def given(self, content):
        self.trace = self.folder / f"{len(list(self.folder.iterdir()))}.data"
        self.trace.write_bytes(content if isinstance(content, bytes) else content.file())

    def times(self, *flags):
        return [int(row["time_ns"]) for row in self.rows("events", self.trace, *flags)]

    def info(self, *flags):
        return super().info(self.trace, *flags)


class Reading(EventsCase):
    def test_every_form_of_the_file_is_merged_by_time(self):
        packed = schedule()
        packed.compress()
        whole = schedule().file()
        for content in whole, schedule().pipe(), packed.file(), packed.pipe(), gzip.compress(whole):
            self.given(content)
            self.assertEqual(self.times(), [100, 110, 120, 130, 900, 902, 1000])
            self.assertEqual(self.table("wakeups", "duration_ns,waker_tid"), [(10, 8), (2, 8)])
            self.assertEqual(self.warnings(), "")

    def test_it_has_events_and_samples(self):
        self.given(schedule())
        info = self.info()
        facts = [info[key] for key in ("format", "events", "cpus", "samples", "measure")]
        self.assertEqual(facts, ["perf", 7, 2, 5, "sched:sched_switch"])
        counts = self.table("event-counts", "name,count")
        self.assertEqual(counts, [("sched_switch", 5), ("sched_waking", 2)])
        self.assertEqual(
            self.rows("top", self.trace, "--measure", "sched:sched_waking")[0]["self"], 2
        )

    def test_the_overview_ranks_the_functions_of_tracepoints_only_if_asked(self):
        self.given(schedule())
        for flags in [], ["--measure", "sched:sched_waking"]:
            overview = self.run_program("report", self.trace, *flags).stdout
            self.assertIn("Wake-ups", overview)
            self.assertIn("tracemill top", overview)
            self.assertEqual("Functions" in overview, bool(flags))

    def test_two_files_merge_only_as_profiles(self):
        self.given(schedule())
        first = self.trace
        self.given(schedule())
        self.assertEqual(self.info("--with", first)["samples"], 10)

    def test_a_range_is_half_open(self):
        self.given(schedule())
        self.assertEqual(self.times("--begin", 110, "--end", 900), [110, 120, 130])
        self.assertEqual(self.info("--begin", 900)["events"], 3)
        self.assertEqual(self.state(125, "CPUs/0/Current_thread"), {"CPUs/0/Current_thread": 7})

    def test_many_rounds_of_many_cpus(self):
        chance, tracing, times = random.Random(1), Tracing("sys_enter"), []
        for start in range(1000, 41000, 1000):
            for cpu in range(5):
                run = sorted(chance.sample(range(start + 100 * cpu, start + 100 * cpu + 1000), 60))
                times += run
                for time in run:
                    tracing.hit(time, cpu, 7, "sys_enter")
            tracing.end_round()
        self.given(tracing)
        for jobs in 1, 3:
            self.assertEqual(self.times("--jobs", jobs), sorted(times))

    def test_an_event_that_is_too_late_to_sort_is_kept_with_a_warning(self):
        tracing = Tracing("sys_enter")
        for time in 20, 30, 10:
            tracing.hit(time, time, 7, "sys_enter")
            tracing.end_round()
            tracing.end_round()
        self.given(tracing)
        self.assertEqual(self.times(), [20, 30, 10])
        self.assertIn("too late", self.run_program("events", self.trace).stderr)

    def test_records_that_were_written_twice_count_once(self):
        tracing = schedule()
        tracing.records[4:4] = tracing.records[1:4]
        self.given(tracing)
        self.assertEqual(self.info()["events"], 7)
        self.assertEqual(self.warnings(), "")

    def test_a_tracepoint_that_was_given_twice_counts_once_but_a_repeat_counts(self):
        tracing = Tracing("sys_enter sys_enter")
        for time, event in (10, 0), (11, 1), (20, 0), (21, 1):
            tracing.hit(time, 0, 7, "sys_enter", event=event)
        self.given(tracing)
        self.assertEqual(self.times(), [10, 20])

    def test_a_dying_thread_keeps_its_tid(self):
        tracing = Tracing("sched_switch")
        tracing.switch(10, 0, 0, 7)
        tracing.switch(30, 0, 7, 0, 16, seen=(-1, -1))
        self.given(tracing)
        self.assertEqual(self.table("threads", "tid,pid,cpu_ns"), [(7, None, 20)])
        self.assertEqual([row["tid"] for row in self.rows("events", self.trace)], [0, 7])

    def test_names_come_from_the_records_of_names_and_forks(self):
        tracing = Tracing(CALLS, thread=7)
        tracing.comm(0, 7, "shell")
        tracing.fork(7, 8)  # at 1020
        tracing.comm(2500, 8, "child")
        for time in 2000, 3000:
            tracing.hit(time, 0, 8, "sys_enter")
            tracing.hit(time + 5, 0, 8, "sys_exit")
        self.given(tracing)
        text = self.run_program("events", self.trace, "--name", "sys_enter").stdout
        self.assertEqual(re.findall(r'procname="(.*)"', text), ["shell", "child"])

    def test_a_sampled_tracepoint_is_no_event(self):
        tracing = schedule()
        tracing.events[1].flags |= FREQUENCY
        self.given(tracing)
        self.assertEqual(self.info()["events"], 5)
        self.assertIn("only some hits of sched:sched_waking", self.warnings())
        tracing.events[0].flags |= FREQUENCY
        self.given(tracing)
        self.assertIn("is a profile", self.refusal("threads"))

    def test_other_samples_are_no_events(self):
        tracing = schedule()
        tracing.events += (Event(),)
        tracing.sample("a", event=2, time=2000)
        self.given(tracing)
        self.assertEqual((self.info()["events"], self.info()["last_ns"]), (7, "1000"))

    def test_watching_only_some_cpus_draws_a_warning(self):
        self.given(schedule().file(more_features={7: struct.pack("<II", 4, 4)}))
        self.assertIn("perf watched 1 of 4 CPUs", self.warnings())


class Losses(EventsCase):
    def test_the_hole_opens_after_the_last_event_of_its_cpu(self):
        tracing = Tracing("sched_switch sched_waking")
        tracing.switch(10, 0, 0, 7)
        tracing.hit(20, 0, 7, "sched_waking", pid=9)
        for time in range(100, 500, 100):
            tracing.switch(time, 1, *((0, 9) if time % 200 else (9, 0)))
            tracing.end_round()
        tracing.lose(500, 0, 42)
        tracing.switch(500, 0, 8, 7)
        tracing.switch(600, 0, 7, 0)
        self.given(tracing)
        self.assertEqual(self.table("losses", "cpu,count,start_ns,end_ns"), [(0, 42, 20, 500)])
        self.assertEqual(
            self.history("CPUs/0/Current_thread"),
            [(10, 20, 7), (20, 500, "unknown"), (500, 600, 7)],
        )
        self.assertEqual(self.table("wakeups", "duration_ns", "--where", "duration_ns>0"), [])
        self.assertIn("42 events discarded", self.warnings())
        self.assertNotIn("contradicted", self.warnings())

    def test_a_loss_is_told_once(self):
        tracing = schedule()
        tracing.lose(1000, 1, 42)
        self.given(tracing)
        for command in ["info"], ["report"], ["report", "--measure", "sched:sched_waking"], ["top"]:
            warnings = self.run_program(*command, self.trace).stderr
            self.assertEqual(len(re.findall("42 (events|samples)", warnings)), 1, command)

    def test_the_final_totals_add_only_what_was_not_told(self):
        for total, discarded in (5, 5), (8, 8):
            tracing = schedule()
            tracing.lose(1000, 1, 5)
            tracing.note(0, 0, 0, LOST_SAMPLES, words(total))
            self.given(tracing)
            self.assertEqual(self.info()["discarded_events"], discarded)


class Damage(EventsCase):
    def test_a_bad_record_is_an_error_or_a_hole_on_every_cpu(self):
        for spoil in (
            lambda good: record(SAMPLE, good[8:56] + struct.pack("<I", 4) + bytes(4)),
            lambda good: good[:40] + words(1 << 20) + good[48:],
            lambda good: bytes(len(good)),
        ):
            tracing = schedule()
            tracing.records[3] = spoil(tracing.records[3])
            self.given(tracing)
            self.assertRegex(self.refusal("threads"), r"\.data: byte \d+: .*--salvage")
            self.assertEqual(self.times("--salvage"), [100, 110, 120, 130, 900, 1000])
            self.assertEqual(self.info("--salvage")["damaged_bytes"], len(tracing.records[3]))
            self.assertEqual(
                self.state(500, "CPUs/0/Status", "--salvage"), {"CPUs/0/Status": "unknown"}
            )

    def test_events_before_the_end_of_a_cut_pipe_are_listed(self):
        self.given(schedule().pipe()[:-10])
        done = self.run_program("events", self.trace, "--format", "tsv", status=1)
        self.assertEqual(len(done.stdout.splitlines()), 1 + 6)
        self.assertEqual(self.info("--salvage")["events"], 6)

    def test_without_descriptions_there_are_only_samples(self):
        self.given(schedule().file(is_finished=False))
        self.assertIn("descriptions of its tracepoints are missing", self.refusal("threads"))
        self.assertEqual(self.info()["samples"], 5)

    def test_spoilt_descriptions(self):
        for old, new in (
            (b"tracing0", b"Tracing0"),
            (b"ID: 300", b"ID: 999"),
            (b"size:4", b"size:x"),
        ):
            self.given(schedule().file().replace(old, new))
            self.assertRegex(self.refusal("threads"), r"\.data: byte \d+: .*--salvage")
            self.assertEqual(self.info("--salvage")["samples"], 5)


class Parts(EventsCase):
    """With three jobs, a file of this size is outlined in three parts at once."""

    TIMES = range(1000, 61000, 1000)

    def long_schedule(self, at_the_end=lambda tracing: None, **more):
        """CPU 0 switches throughout. CPU 1 has one event, at the start."""
        tracing = Tracing("sched_switch sched_waking sys_enter")
        tracing.hit(500, 1, 0, "sched_waking", pid=7)
        for time in self.TIMES:
            tracing.switch(time, 0, *((0, 7) if time % 2000 else (7, 0)), **more)
            tracing.note(time, 0, 0, THROTTLE, bytes(30000))
        at_the_end(tracing)
        return tracing

    def assert_same_at_any_jobs(self, content):
        self.given(content)
        for table in "losses", "threads":
            command = ["report", table, self.trace, "--salvage", "--format", "tsv", "--jobs"]
            one, three = (self.run_program(*command, jobs) for jobs in (1, 3))
            self.assertEqual((one.stdout, one.stderr), (three.stdout, three.stderr))

    def test_the_last_part_adds_its_times_cpus_and_classes(self):
        self.given(self.long_schedule(lambda tracing: tracing.hit(70000, 2, 8, "sys_enter")))
        info = self.info("--jobs", 3)
        facts = [info[key] for key in ("events", "cpus", "last_ns")]
        self.assertEqual([int(fact) for fact in facts], [62, 3, 70000])

    def test_a_hole_may_open_in_an_earlier_part(self):
        for cpu, start in (0, 60000), (1, 500):
            self.given(self.long_schedule(lambda tracing, cpu=cpu: tracing.lose(70000, cpu, 5)))
            losses = self.table("losses", "cpu,count,start_ns,end_ns", "--jobs", 3)
            self.assertEqual(losses, [(cpu, 5, start, 70000)])

    def test_a_copy_may_lie_in_a_later_part(self):
        self.given(self.long_schedule(lambda tracing: tracing.records.append(tracing.records[1])))
        self.assertEqual(self.times("--jobs", 3), [500, *self.TIMES])

    def test_damage_in_any_part(self):
        for index in 10, 60, 110:
            tracing = self.long_schedule()
            tracing.records[index] = bytes(len(tracing.records[index]))
            self.assert_same_at_any_jobs(tracing)

    def test_bytes_that_look_like_records_mislead_no_part(self):
        tracing = self.long_schedule()
        decoy = tracing.records[1]
        for index in range(3, len(tracing.records), 2):
            body = tracing.records[index][8:]
            tracing.records[index] = record(THROTTLE, decoy * (30000 // len(decoy)) + body[-32:])
        self.assert_same_at_any_jobs(tracing)

    def test_a_namespace(self):
        self.assert_same_at_any_jobs(self.long_schedule(seen=(3, 3)))


class Dialect(EventsCase):
    def test_calls_interrupts_and_priorities(self):
        tracing = Tracing(
            f"sched_switch {CALLS} irq_handler_entry irq_handler_exit softirq_entry softirq_exit "
            "local_timer_entry local_timer_exit"
        )
        tracing.switch(10, 0, 0, 7)
        tracing.hit(20, 0, 7, "sys_enter", id=202)
        tracing.hit(30, 0, 7, "irq_handler_entry", irq=9, name=b"disk")
        tracing.hit(33, 0, 7, "irq_handler_exit", irq=9)
        tracing.hit(40, 0, 7, "softirq_entry", vec=4)
        tracing.hit(41, 0, 7, "local_timer_entry", vector=236)
        tracing.hit(43, 0, 7, "local_timer_exit", vector=236)
        tracing.hit(45, 0, 7, "softirq_exit", vec=4)
        tracing.hit(50, 0, 7, "sys_exit", id=202, ret=-11)
        tracing.switch(60, 0, 7, 0, 2, prev_prio=100, seen=(5, 7))
        self.given(tracing)
        self.assertEqual(self.table("syscall-log", "name,duration_ns,ret"), [("futex", 30, -11)])
        self.assertEqual(
            self.table("interrupts", "kind,number,name,total_ns"),
            [("softirq", 4, "BLOCK", 5), ("irq", 9, "disk", 3), ("vector", 236, "local_timer", 2)],
        )
        self.assertEqual(self.table("threads", "pid,user_ns,interrupted_ns"), [(5, 20, 8)])
        self.assertEqual(self.table("sched-slices", "prio,end_state"), [(100, "D")])
        self.assertEqual(self.warnings(), "")

    def test_numbers_of_calls_go_by_the_architecture(self):
        for arch, number, name in [
            ("x86_64", 0, "read"),
            ("x86_64", 435, "clone3"),
            ("x86_64", 9999, "syscall_9999"),
            ("aarch64", 63, "read"),
            ("riscv64", 98, "futex"),
            ("armv7l", 240, "futex"),
            ("sparc64", 3, "syscall_3"),
        ]:
            with self.subTest(arch=arch, number=number):
                tracing = Tracing(CALLS, arch=arch)
                tracing.hit(10, 0, 7, "sys_enter", id=number)
                tracing.hit(15, 1, 7, "sys_exit", id=number)
                self.given(tracing)
                self.assertEqual(self.table("syscalls", "name,total_ns"), [(name, 5)])
                is_warned = "keep their numbers" in self.warnings("syscalls")
                self.assertEqual(is_warned, arch == "sparc64")

    def test_an_exec_shows_a_32_bit_program_and_its_children_inherit_that(self):
        def call(time, cpu, tid, entry, leaving=None):
            tracing.hit(time, cpu, tid, "sys_enter", id=entry)
            tracing.hit(time + 1, cpu, tid, "sys_exit", id=leaving or entry)

        tracing = Tracing(f"{CALLS} sched_process_fork")
        call(10, 0, 7, 59, 11)
        call(20, 0, 7, 3)
        tracing.hit(30, 0, 7, "sched_process_fork", parent_pid=7, child_pid=8)
        call(40, 1, 8, 240)
        call(50, 1, 8, 11, 59)
        call(60, 1, 8, 3)
        call(70, 1, 8, 11)
        self.given(tracing)
        names = ["execve", "read", "futex", "execve", "close", "munmap"]
        self.assertEqual(self.table("syscall-log", "name,duration_ns"), [(n, 1) for n in names])
        self.assertEqual(self.warnings("syscalls"), "")

        tracing = Tracing(CALLS)
        call(10, 0, 7, 59, 11)
        self.given(tracing)
        self.assertIn("both 32 and 64 bits", self.warnings("syscalls"))

    def test_a_call_that_only_32_bits_have_gives_an_earlier_program_away(self):
        clock_gettime64, unassigned = 403, 999
        for arch in "x86_64", "aarch64":
            for number in clock_gettime64, unassigned:
                tracing = Tracing(CALLS)
                tracing.hit(10, 0, 7, "sys_enter", id=number)
                tracing.hit(11, 0, 7, "sys_exit", id=number)
                self.given(tracing)
                warnings = self.warnings("syscalls", "--arch", arch)
                self.assertEqual("thread 7 made a call" in warnings, number == clock_gettime64)

    def test_a_return_from_a_signal_ends_with_no_number(self):
        tracing = Tracing(CALLS)
        tracing.hit(10, 0, 7, "sys_enter", id=15)
        tracing.hit(15, 0, 7, "sys_exit", id=-1)
        self.given(tracing)
        self.assertEqual(self.table("syscalls", "name,count"), [("rt_sigreturn", 1)])

    def test_a_call_counts_once_whichever_events_tell_of_it(self):
        named = "sys_enter_read sys_exit_read"
        for names in named, CALLS, f"{named} {CALLS}":
            tracing = Tracing(names)
            for time, name in enumerate(sorted(names.split()), 10):
                tracing.hit(time, 0, 7, name)
            self.given(tracing)
            self.assertEqual(self.table("syscalls", "name,count,incomplete"), [("read", 1, 0)])

    def test_states_go_by_the_kernels_own_letters_and_not_by_its_version(self):
        old = dict(zip("SDTtZXxKWP", (1 << bit for bit in range(10)), strict=True))
        for letters, states in [
            (None, {256: "R+", 128: "I", 64: "P", 32: "Z", 16: "X", 4: "T", 0: "R"}),
            (old, {1024: "R+", 130: "D", 64: "X", 512: "P", 16: "Z"}),
            (old | {"N": 1024}, {2048: "R+", 1026: "I", 1: "S"}),
            ({}, {256: "R+", 128: "I"}),
        ]:
            tracing = Tracing("sched_switch")
            tracing.letters = tracing.letters if letters is None else letters
            for tid, state in enumerate([0, *states], 1):
                tracing.switch(10 * tid, 0, tid, tid + 1, state)
            self.given(tracing)
            ends = [row[0] for row in self.table("sched-slices", "end_state") if row[0]]
            self.assertEqual(ends, list(states.values()))

    def test_the_flags_tell_that_an_interrupt_is_the_waker(self):
        tracing = Tracing("sched_switch sched_waking")
        tracing.switch(10, 0, 0, 8)
        tracing.hit(20, 0, 8, "sched_waking", pid=7, common_flags=0x09)
        tracing.switch(30, 0, 8, 7)
        self.given(tracing)
        self.assertEqual(self.table("wakeups", "tid,waker_tid"), [(7, None)])

    def test_perf_stopping_each_cpu_in_turn_is_no_contradiction(self):
        for name in b"perf", b"other":
            tracing = Tracing("sched_switch")
            tracing.switch(10, 0, 0, 7, next_comm=name)
            tracing.switch(20, 1, 0, 7, next_comm=name)
            self.given(tracing)
            self.assertEqual("contradicted" in self.warnings(), name != b"perf")

    def test_followed_threads_in_or_out_of_a_namespace(self):
        for seen in 7, 2:
            tracing = Tracing(f"sched_switch {CALLS}", thread=seen, flags=CONTEXT_SWITCH)
            tracing.comm(0, seen, "app")
            tracing.note(10, 0, seen, SWITCH)
            tracing.hit(15, 0, 7, "sys_enter", seen=(seen, seen))
            tracing.switch(19, 0, 7, 99, seen=(seen, seen))
            tracing.note(20, 0, seen, SWITCH, misc=OUT | PREEMPTED)
            tracing.note(50, 1, seen, SWITCH)
            tracing.hit(55, 1, 7, "sys_exit", seen=(seen, seen))
            tracing.exit(60, 1, seen)
            self.given(tracing)
            columns = "tid,pid,name,cpu_ns,preemptions"
            self.assertEqual(self.table("threads", columns), [(7, 7, "app", 20, 1)])
            self.assertEqual(self.table("syscalls", "name,total_ns"), [("read", 40)])
            self.assertEqual(self.warnings(), "")

    def test_advice_is_in_perfs_words(self):
        self.given(schedule())
        self.assertIn("perf record -a -e 'raw_syscalls:*'\n", self.refusal("syscalls"))
        self.assertIn("perf record -a -e 'irq:*'\n", self.refusal("interrupts"))

    def test_the_switches_of_followed_threads_are_not_taken_for_all(self):
        old = Tracing("sched_switch", flags=ENABLE_ON_EXEC)
        old.records.clear()
        for tracing in old, Tracing("sched_switch", thread=7):
            tracing.switch(10, 0, 7, 8)
            self.given(tracing)
            self.assertRegex(self.refusal("threads"), "followed only some threads.*--switch-events")


class RealPerf(PerfCase):
    def test_the_events_are_those_of_perf_script(self):
        self.tool("perf", "--version")
        for flags in [], ["-z"]:
            command = ["perf", "record", "-q", "-N", "-B", *flags, "-e", "raw_syscalls:*"]
            command += ["-o", "real.data", "sh", "-c", "sleep 0.01; sleep 0.01"]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
            if done.returncode:
                self.skipTest("perf may not record tracepoints here")
            lines = self.tool("perf", "script", "-i", "real.data", "--ns", "-F", "time,event")
            theirs = re.findall(r"(\d+)\.(\d+): +raw_syscalls:(\w+)", lines)
            ours = [(int(row["time_ns"]), row["name"]) for row in self.rows("events", "real.data")]
            self.assertEqual(ours, [(int(s + ns), name) for s, ns, name in theirs])
            calls = self.rows("report", "syscall-log", "real.data")
            sleeps = collections.Counter(c["name"] for c in calls if "nanosleep" in c["name"])
            self.assertEqual(sleeps.total(), 2)
