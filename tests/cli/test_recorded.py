"""The samples of a recording: their stacks, threads and measures."""

import platform
import shutil
import unittest

import ctf_trace as ct
from recorded_trace import CLASSES, COPY, JIT, MS, PID, Recording, RecordingCase
from test_perf_symbols import BASE, BUILD_ID, BinaryCase
from test_perf_unwind import SP, assembly

KERNEL = 0xFFFFFFFF81000000


def simple(**options):
    recording = Recording(**options)
    recording.add(1, "sched_in")
    recording.sample(2, "main;hot")
    recording.sample(5, "main;hot", cpu_ms=3)
    recording.sample(6, "main")
    return recording


class Samples(RecordingCase):
    def test_time_by_stack(self):
        self.assertEqual(self.weights(simple().end(9)), {"main;hot": 4, "main": 1})
        self.assertEqual(self.warnings, "")
        self.assertEqual(self.weights("run", "--begin", "+5ms"), {"main;hot": 3, "main": 1})
        top = self.rows("top", "run")[0]
        self.assertEqual((top["function"], top["self"], top["hits"]), ("hot", 4 * MS, 2))

    def test_counters_with_a_sample_or_in_their_own(self):
        recording = Recording(["instructions:u", "page-faults"])
        recording.sample(1, "a", count0=700, count1=2)
        recording.sample(2, "b", count0=50)
        recording.sample(3, "c", cpu_ms=0, count1=9)
        run = self.saved(recording.end(4))
        self.assertEqual(self.weights(run), {"a": 1, "b": 1})
        self.assertEqual(self.weights(run, "--measure", "instructions", per=1), {"a": 700, "b": 50})
        self.assertEqual(self.weights(run, "--measure", "page-faults", per=1), {"a": 2, "c": 9})

    def test_ratios_come_with_the_warning_of_a_counter_that_was_off(self):
        recording = Recording(["cycles", "instructions"])
        recording.sample(1, "a", count0=100, count1=250)
        recording.add(2, "counter_gap", None, counter="cycles", counted_ns=30, missed_ns=10)
        done = self.run_program("report", "ratios", self.saved(recording.end(2)))
        self.assertIn("2.5", done.stdout)
        self.assertIn("run: cycles was off the PMU for 25% of the time", done.stderr)

    def test_time_without_the_kernel_says_so(self):
        self.weights(simple(kernel_sampled=0).end(9))
        self.assertIn("only user mode was sampled", self.warnings)

    def test_the_kernel_has_no_caller_while_it_loads_a_program(self):
        recording = Recording()
        recording.add(0, "kernel_symbol", None, start=KERNEL, size=8, name="k")
        recording.add(1, "sched_process_exec", old_tid=PID)
        recording.add(2, "sample", cpu_ns=MS, kernel_stack=[KERNEL], user_stack=[7, 8])
        recording.add(3, "mapping", start=JIT, size=4096, path="//anon")
        recording.sample(4, "main", kernel_stack=[KERNEL])
        self.assertEqual(self.weights(recording.end(5)), {"k": 1, "main;k": 1})
        self.assertEqual(self.warnings, "")

    def test_kernel_functions_are_those_that_it_lists(self):
        recording = Recording()
        recording.add(0, "kernel_symbol", None, start=KERNEL, size=8, name="vfs_read")
        recording.add(0, "kernel_symbol", None, start=KERNEL + 8, size=8, name="f", module="ext4")
        recording.sample(1, "main", kernel_stack=[KERNEL + 8, KERNEL + 8])
        self.assertEqual(self.weights(recording.end(2)), {"main;vfs_read;f": 1})
        modules = {row["function"]: row["module"] for row in self.rows("top", "run")}
        self.assertEqual((modules["vfs_read"], modules["f"]), ("[kernel.kallsyms]", "[ext4]"))

    def test_a_map_of_another_process_is_never_read(self):
        (self.folder / "root/tmp").mkdir(parents=True)
        (self.folder / f"root/tmp/perf-{PID}.map").write_text(f"{JIT:x} 10 stale\n")
        recording = Recording()
        recording.add(1, "sample", cpu_ns=MS, user_stack=[JIT])
        self.assertNotIn("stale", self.weights(recording.end(2), "--symfs", "root"))
        self.assertIn("1 address has no symbol", self.warnings)

    def test_the_last_of_overlapping_jit_symbols_holds(self):
        recording = Recording()
        recording.sample(1, "old")
        recording.add(0, "jit_symbol", None, start=JIT, size=4, name="JS:*new /app/a.js:3:7")
        (row,) = self.rows("top", self.saved(recording.end(2)))
        self.assertEqual((row["function"], row["file"], row["line"]), ("new", "/app/a.js", 3))

    def test_threads_go_by_their_name_at_the_time(self):
        recording = simple()
        parent = {"parent_pid": PID, "parent_tid": PID}
        recording.add(7, "sched_process_fork", **parent, child_pid=PID, child_tid=7, child_comm="a")
        recording.sample(8, "early", cpu=1, tid=7)
        recording.add(9, "thread_rename", 1, tid=7, comm="worker")
        recording.sample(10, "late", cpu=1, tid=7)
        run = self.saved(recording.end(11))
        self.assertEqual(self.weights(run, "--comm", "worker"), {"late": 1})
        for flags in (["--tid", 7], ["--cpu", 1]):
            self.assertEqual(self.weights(run, *flags), {"early": 1, "late": 1})

    def test_recordings_add_up_and_keep_their_own_names(self):
        other = Recording()
        other.sample(2, "other", cpu_ms=2)
        self.saved(simple().end(9), "runs/a")
        self.saved(other.end(3), "runs/b")
        ct.write_trace(self.folder / "runs/c", stream=ct.stream([1, 2]))
        self.assertEqual(self.weights("runs"), {"main;hot": 4, "main": 1, "other": 2})

    def test_info_and_the_overview_tell_of_both_events_and_samples(self):
        recording = simple()
        recording.wait(7, "main")
        run = self.saved(recording.end(9))
        info = self.info(run)
        facts = {"events": 10, "samples": 3, "total_weight": 5 * MS, "command": "app"}
        self.assertEqual({key: info[key] for key in facts}, facts)
        overview = self.run_program("report", run).stdout
        for part in ("app (100): 6.00 ms", "80.0%, 4.00 ms, in hot", "--measure off_cpu"):
            self.assertIn(part, overview)
        self.assertNotIn("lttng", overview)


class Waits(RecordingCase):
    def waits(self, recording, *flags):
        return self.weights(recording, "--measure", "off_cpu", *flags)

    def sleeper(self, **options):
        recording = simple(**options)
        recording.wait(10, "main;read")
        recording.add(30, "sched_in", 1)
        recording.wait(31, "main;hot", cpu=1, preempted=1)
        recording.add(34, "sched_in")
        recording.wait(35, "main;poll")
        return recording

    def test_a_wait_lasts_until_its_thread_runs_or_the_recording_ends(self):
        waits = {"main;read": 20, "main;hot;[preempted]": 3, "main;poll": 5}
        self.assertEqual((self.waits(self.sleeper().end(40)), self.warnings), (waits, ""))

    def test_attribution_counts_preemption_as_the_kernel_s(self):
        rows = self.rows(
            "report", "attribution", self.saved(self.sleeper().end(40)), "--measure", "off_cpu"
        )
        (hot,) = (row for row in rows if row["function"] == "hot")
        self.assertEqual((hot["aggregated"], hot["lang_internal"]), (3 * MS, 3 * MS))

    def test_a_range_keeps_its_own_part(self):
        run = self.saved(self.sleeper().end(40))
        self.assertEqual(self.waits(run, "--begin", "+15ms", "--end", "+18ms"), {"main;read": 3})
        self.assertEqual(
            self.waits(run, "--begin", "+28ms", "--end", "+32ms"),
            {"main;read": 2, "main;hot;[preempted]": 1},
        )

    def test_a_loss_on_any_cpu_leaves_out_the_waits_that_it_touches(self):
        for begin, end, left in ((12, 14, 2), (8, 33, 1), (2, 4, 3)):
            with self.subTest(begin=begin, end=end):
                recording = self.sleeper()
                recording.add(begin, "sched_in", 2, tid=7)
                recording.lose(begin, end, 5, cpu=2)
                recording.add(end, "sched_running", 2, tid=7)
                self.assertEqual(len(self.waits(recording.end(40))), left)
                self.assertIn("5 events discarded", self.warnings)
                self.assertIn("totals are too low", self.warnings)
                self.assertEqual("of unknown length" in self.warnings, left < 3)

    def test_a_wait_with_an_unseen_end_is_left_out(self):
        found = self.sleeper()
        found.add(38, "sched_running")
        for recording in (found.end(40), self.sleeper()):
            self.assertNotIn("main;poll", self.waits(recording))
            self.assertIn("run: 1 wait of unknown length is left out", self.warnings)
        self.assertIn("the recorder did not finish it", self.warnings)

    def test_only_those_who_ask_for_waits_hear_what_they_lack(self):
        classes = {"sched_out": "pid:i32 tid:i32 preempted:u64"}
        run = self.saved(self.sleeper(classes=classes, wait_stacks=0, command=None).end(40))
        self.assertEqual(self.waits(run), {"[no stack]": 25, "[preempted]": 3})
        self.assertRegex(self.warnings, "waits have no stacks.*\n.*began before the recording")
        self.weights(run)
        self.assertEqual(self.warnings, "")


class Energy(RecordingCase):
    def joules(self, run, measure):
        rows = self.rows("top", run, "--measure", measure)
        return {row["function"]: row["self"] for row in rows}

    def test_sockets_add_up_and_parts_do_not(self):
        recording = Recording()
        recording.sample(10, "a", cpu_ms=10)
        recording.sample(15, "b", cpu_ms=5)
        zones = [("package", 3), ("core", 2), ("dram", 1), ("package", 5), ("psys", 20)]
        for ms in (10, 20):
            for domain, joules in zones:
                energy = {"duration_ns": 10 * MS, "energy_uj": joules * 10**6}
                recording.add(ms, "energy", None, domain=domain, **energy)
        run = self.saved(recording.end(20))
        self.assertEqual(self.joules(run, "cpu_energy"), {"a": 8, "b": 4, "[unattributed]": 4})
        self.assertEqual(self.joules(run, "ram_energy"), {"a": 1, "b": 0.5, "[unattributed]": 0.5})
        rows = self.rows("report", "attribution", run, "--measure", "cpu_energy")
        self.assertEqual(sum(row["self"] for row in rows), 16)

    def test_the_same_time_is_never_metered_twice(self):
        recording = simple()
        recording.add(9, "energy", None, domain="package", duration_ns=9 * MS, energy_uj=5)
        self.saved(recording.end(9), "runs/a")
        self.saved(recording, "runs/b")
        done = self.run_program("top", "runs", "--measure", "cpu_energy", status=1)
        self.assertRegex(done.stderr, "cpu_energy is left out.*would count twice")
        twice = {stack: 2 * ms for stack, ms in self.weights("runs/a").items()}
        self.assertEqual(self.weights("runs"), twice)
        self.assertEqual(self.weights("runs/a", "--with", "runs/b"), twice)

    def test_the_energy_of_runs_adds_up_in_any_order(self):
        for name, ms, joules in ("a", 30, 1), ("b", 10, 2), ("still", 10, 0):
            recording = Recording()
            recording.sample(ms, "a", cpu_ms=5)
            energy = {"duration_ns": 5 * MS, "energy_uj": joules * 10**6}
            recording.add(ms, "energy", None, domain="package", **energy)
            self.saved(recording.end(ms), f"runs/{name}")
        self.assertEqual(self.joules("runs", "cpu_energy"), {"a": 3})

    def test_none_is_made_up_from_no_meter_or_one_that_stands_still(self):
        recording = simple()
        recording.add(9, "energy", None, domain="dram", duration_ns=9 * MS)
        run = self.saved(recording.end(9))
        for measure in ("cpu_energy", "ram_energy"):
            done = self.run_program("top", run, "--measure", measure, status=1)
            self.assertIn(f"no {measure} was measured", done.stderr)

    def test_a_log_can_stand_in(self):
        (self.folder / "log").write_text("0.004|2.00|Joules|power/energy-pkg/|4000000|100.00||\n")
        run = self.saved(simple().end(9))
        rows = self.rows("top", run, "--energy", "log", "--measure", "cpu_energy")
        self.assertEqual(
            [(row["function"], row["self"]) for row in rows], [("hot", 1.5), ("main", 0.5)]
        )


class Contract(RecordingCase):
    def refusal(self, recording, *command):
        return self.run_program(*command or ["top"], self.saved(recording.end(9)), status=1).stderr

    def test_what_is_added_within_a_version_is_passed_over(self):
        classes = {"sample": f"note:text more:words {CLASSES['sample']}", "gpu": "busy:u64"}
        recording = simple(classes=classes, novelty="yes")
        recording.add(7, "gpu")
        recording.sample(8, "main", note="new", more=[1, 2, 3])
        self.assertEqual(self.weights(recording.end(9)), {"main;hot": 4, "main": 2})

    def test_a_later_version_gives_only_its_events(self):
        for command in (["top"], ["report", "threads"]):
            message = self.refusal(simple(tracemill_recording=2), *command)
            self.assertIn("run: it is a recording of version 2", message)
        self.assertEqual(len(self.rows("events", "run", "--name", "sample")), 3)

    def test_broken_metadata_is_named(self):
        cases = [
            ({"classes": {"throttle": "pid:i32"}}, "'tid' of its throttle events is missing"),
            ({"classes": {"throttle": "pid:text tid:i32"}}, "has the wrong type"),
            ({"counter_count": None}, "'counter_count' is missing or wrong"),
            ({"counter_count": 2**40}, "'counter0' is missing or wrong"),
            ({"counters": ["a", "a"]}, "'counter1' is missing or wrong"),
            ({"counters": ["time"]}, "'counter0' is missing or wrong"),
            ({"counter_count": 1, "counter0": "a", "counter0_unit": "ns"}, "'count0' of its"),
        ]
        for options, message in cases:
            with self.subTest(message):
                self.assertIn(message, self.refusal(simple(**options)))

    def test_an_impossible_reading_is_damage(self):
        for duration in (0, 2**64 - 1):
            recording = simple()
            recording.add(7, "energy", None, domain="package", duration_ns=duration)
            self.assertRegex(self.refusal(recording), "impossible duration.*--salvage")
            self.assertEqual(self.weights("run", "--salvage"), {"main;hot": 4, "main": 1})

    def test_a_cut_stream_is_damage(self):
        run = self.saved(simple().end(9))
        stream = self.folder / run / "cpu_0"
        stream.write_bytes(stream.read_bytes()[:-3])
        self.assertIn("--salvage", self.run_program("top", run, status=1).stderr)
        self.assertEqual(self.weights(run, "--salvage"), {"main;hot": 4})

    def test_missing_samples_are_told_of(self):
        recording = Recording()
        recording.add(1, "throttle")
        self.assertEqual(self.weights(recording.end(2)), {})
        self.assertRegex(self.warnings, "paused sampling 1 time,.*\n.*no samples on a CPU")


class Binaries(RecordingCase, BinaryCase):
    def mapped(self, build_id=BUILD_ID, **options):
        recording = Recording(**options)
        path = str(self.folder / "lib.so")
        recording.add(
            0, "mapping", None, start=BASE, size=2**20, path=path, build_id=build_id.hex()
        )
        return recording

    def test_a_child_has_its_parent_s_mappings_until_it_runs_another_program(self):
        self.build()
        recording = self.mapped()
        recording.add(1, "sched_process_fork", parent_pid=PID, child_pid=7, child_tid=7)
        stack = [BASE + self.marks["in_inner"]]
        recording.add(2, "sample", pid=7, cpu_ns=MS, user_stack=stack)
        recording.add(3, "sched_process_exec", pid=7, old_tid=7)
        recording.add(4, "sample", pid=7, cpu_ns=2 * MS, user_stack=stack)
        weights = self.weights(recording.end(5))
        self.assertEqual((weights.pop("outer;middle;inner"), *weights.values()), (1, 2))
        self.assertIn("1 in no mapping", self.warnings)

    def test_another_build_is_not_used(self):
        self.build()
        recording = self.mapped(bytes(range(0xA0, 0xB4)))
        recording.add(1, "sample", cpu_ns=MS, user_stack=[BASE + self.marks["in_inner"]])
        self.assertNotIn("outer;middle;inner", self.weights(recording.end(2)))
        self.assertIn("the recorded build ID is a0a1a2", self.warnings)

    @unittest.skipUnless(platform.machine() == "x86_64", "it needs an assembler for x86-64")
    def test_copies_of_the_stack_are_unwound(self):
        source = assembly(
            start=".cfi_startproc; .cfi_undefined rip; call leaf; in_start: nop; .cfi_endproc",
            leaf=".cfi_startproc; ret; .cfi_endproc",
        )
        self.build("-g0", source=source, name="lib.s")
        recording = self.mapped(classes={"sample": f"{CLASSES['sample']} {COPY}"}, stacks="dwarf")
        leaf = {"user_stack": [BASE + self.marks["leaf"]]}
        registers = {"register_mask": 0b11 << 6, "registers": [0, SP]}
        copy = [BASE + self.marks["in_start"]]
        recording.add(1, "sample", cpu_ns=MS, **leaf, **registers, stack_copy=copy)
        recording.add(2, "sample", cpu_ns=2 * MS, **leaf, **registers)
        recording.add(3, "sample", cpu_ns=4 * MS, **leaf)
        self.assertEqual(self.weights(recording.end(4)), {"start;leaf": 1, "leaf": 6})
        self.assertRegex(self.warnings, "1 stack, since too little.*\n.*1 stack, since only x86-64")

    @unittest.skipUnless(shutil.which("ld.lld"), "ld.lld is not installed")
    def test_on_aarch64_the_link_register_has_the_caller_of_a_function_with_no_frame(self):
        source = assembly(
            start="bl caller; in_start: nop",
            caller="bl leaf; in_caller: ret",
            leaf=".cfi_startproc; ret; .cfi_endproc",
        )
        flags = ("-g0", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-Wl,--no-rosegment")
        self.build(*flags, source=source, name="lib.s", compiler="clang")
        leaf, caller, start = (BASE + self.marks[at] for at in ("leaf", "in_caller", "in_start"))
        classes = {"sample": f"{CLASSES['sample']} {COPY}"}
        recording = self.mapped(classes=classes, machine="aarch64")
        registers = {"register_mask": 1 << 30, "registers": [caller]}
        recording.add(1, "sample", cpu_ns=MS, user_stack=[leaf, start], **registers)
        self.assertEqual(self.weights(recording.end(2)), {"start;caller;leaf": 1})
