"""Records child processes through the real kernel, and holds the result to its contract."""

import os
import re
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from mock_kernel import needs_perf_events
from program import Case
from record_case import PAGES, SPIN_NS, RecordCase, number

STOP, CONTINUE = f"signal {signal.SIGSTOP:d}", f"signal {signal.SIGCONT:d}"
# One spin fills the largest ring several times over.
FLOOD = ("--rate", 10000, "--call-graph", "dwarf,65528")


def await_that(is_so):
    deadline = time.monotonic() + 100
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Usage(Case):
    def test_wrong_usage_runs_nothing(self):
        cases = {
            "": "name a new one with -o OUT",
            "-o -": "a recording is a folder",
            "-o run --rate 0": "--rate takes a number from 1 to 100000",
            "-o run -F 100001": "--rate takes",
            "-o run --call-graph lbr": "takes fp, dwarf",
            "-o run --call-graph dwarf,": "takes fp, dwarf",
            "-o run --call-graph dwarf,8k": "takes fp, dwarf",
            "-o run --call-graph dwarf,65529": "at most 65528",
            "-o run -e page-fault": "page-faults",
            "-o run --duration 1s": "--duration is for --pid",
            "-o run --format json": "does not apply to record",
        }
        for flags, message in cases.items():
            with self.subTest(flags):
                done = self.run_program("record", *flags.split(), "--", "touch", "ran", status=125)
                self.assertIn(message, done.stderr)
                self.assertEqual(list(self.folder.iterdir()), [])


@needs_perf_events
class Samples(RecordCase):
    def test_the_hot_function_has_the_time(self):
        said = self.record("descend 2 nap")
        samples = self.fields("sample")
        self.assertIn(
            f"recorded {len(samples)} samples by cpu-clock; next: tracemill top run", said
        )
        self.assertEqual({sample["cpu_ns"] % (10**9 // 999) for sample in samples}, {0})
        # A guest's timer is late while its host runs something else.
        self.assertGreater(
            self.total("cpu_ns", "main;take" + ";descend" * 3 + ";spin"), SPIN_NS / 4
        )
        self.assertEqual(self.setting("command"), f"{self.app} descend 2 nap")
        self.assertEqual(self.setting("tracemill_recording"), 1)

    def test_counts_are_amounts_in_each_thread(self):
        self.record("touch spin thread touch spin", "-e", "page-faults,task-clock,PAGE-FAULTS")
        self.assertEqual(self.setting("counter_count"), 2)
        self.assertEqual([self.setting(f"counter{i}_unit") for i in (0, 1)], ["count", "ns"])
        # Faults are served in the kernel, so in user mode the next sample may come much later.
        function = "touch" if self.setting("kernel_sampled") else ""
        self.assertGreater(self.total("count0", function), PAGES / 2)
        self.assertLess(self.total("count0"), 2 * PAGES + 1000)

    def test_a_copy_of_the_stack_holds_the_return_address(self):
        self.record("descend 0", "--call-graph", "DWARF,1001")
        samples = [s for s in self.fields("sample") if self.stack(s) == "spin"]
        self.assertTrue(samples)
        for sample in samples:
            self.assertEqual(len(sample["registers"]), number(sample["register_mask"]).bit_count())
            self.assertLessEqual(len(sample["stack_copy"]), 1008 / 8)
        copies = [self.stack({"user_stack": sample["stack_copy"]}) for sample in samples]
        self.assertTrue(any(copy.endswith("descend") for copy in copies))

    def test_a_stack_that_is_cut_is_told_of(self):
        limit = int(Path("/proc/sys/kernel/perf_event_max_stack").read_text())
        self.assertIn(f"reached the limit of {limit} frames", self.record(f"descend {limit}"))

    def test_time_that_no_sample_covers_is_told_of(self):
        said = self.record("spin", "--rate", 1)
        if "only user mode" in said:
            self.skipTest("the kernel may not be sampled")
        self.assertIn("the samples cover only 0% of the time", said)
        self.assertIn("no sample covers 100%", self.run_program("report", "run").stderr)

    def test_a_program_that_the_kernel_hides_is_told_of(self):
        """It treats one that its user cannot read like one that is set-user-ID."""
        if Path("/proc/sys/fs/suid_dumpable").read_text() == "1\n":
            self.skipTest("this kernel hides nothing")
        os.chmod(shutil.copy(self.app, self.folder / "secret"), 0o111)
        for command in ["./secret"], ["sh", "-c", f"{self.app}; ./secret; {self.app}"]:
            words = ["record", "-o", "run", "--", *command]
            said = self.spawn_unprivileged(*words).communicate()[1]
            if "which forbids" in said and not (self.folder / "run").exists():
                self.skipTest(said)
            self.assertRegex(said, "hid 1 program.*secret gains privileges")
            self.assertEqual([f["comm"] for f in self.fields("process_hidden")], ["secret"])
            self.assertIn("hid 1 program", self.run_program("report", "run").stderr)
            shutil.rmtree(self.folder / "run")

    def test_a_time_namespace_shifts_nothing(self):
        for lead in (-1, 10**6):
            unshare = ["unshare", "--time", "--fork", f"--monotonic={lead}"]
            if subprocess.run([*unshare, "true"], capture_output=True, check=False).returncode:
                self.skipTest("no time namespace can be made")
            self.assertEqual(self.spawn(*unshare, self.program, *self.words("nap", [])).wait(), 0)
            first, last = self.events("sched_process_ex*")
            self.assertGreater(last.time_ns - first.time_ns, 30_000_000)
            self.assertEqual(self.events()[-1].name, "recording_end")
            shutil.rmtree(self.folder / "run")

    def test_babeltrace_reads_the_same(self):
        if not shutil.which("babeltrace2"):
            self.skipTest("babeltrace2 is not installed")
        self.record("touch fork nap thread spin", "-e", "page-faults")
        flags = ["--clock-seconds", "--no-delta", "--color=never"]
        theirs = subprocess.check_output(["babeltrace2", *flags, self.folder / "run"], text=True)
        ours = self.run_program("events", "run", "--format", "babeltrace").stdout
        # Its 2.0 prints an earlier string in place of an empty one.
        blur = re.compile(r'(build_id|module) = "[^"]*"')
        self.assertEqual(*(sorted(blur.sub("", text).splitlines()) for text in (ours, theirs)))


@needs_perf_events
class Scheduling(RecordCase):
    def test_each_cpu_tells_a_consistent_story(self):
        self.record("spin nap fork nap thread spin nap exec spin")
        running = {}
        for event in self.events("sample", "sched_in", "sched_running", "sched_out", "*_exit"):
            if event.name in ("sched_in", "sched_running"):
                self.assertNotIn(event.cpu, running)
                running[event.cpu] = event.fields["pid"]
                continue
            self.assertEqual(running[event.cpu], event.fields["pid"])
            if event.name != "sample":
                del running[event.cpu]
        self.assertEqual(running, {})

    def test_threads_and_processes_are_followed_by_name(self):
        self.record('rename a\n"b fork thread exec nap')
        top = self.fields("recording_begin")[0]["pid"]
        process, thread = self.fields("sched_process_fork")
        child = process["child_pid"]
        self.assertEqual((process["parent_pid"], process["child_comm"]), (top, 'a\n"b'))
        self.assertEqual((thread["parent_tid"], thread["child_pid"]), (child, child))
        self.assertEqual(
            [(e["tid"], e["old_tid"], e["comm"]) for e in self.fields("sched_process_exec")],
            [(top, top, "app"), (child, thread["child_tid"], "exe")],
        )
        exits = [event["tid"] for event in self.fields("sched_process_exit")]
        self.assertEqual(exits, [child, child, top])

    def test_a_wait_has_its_stack_and_the_kernel_s_names(self):
        said = self.record("nap")
        if "only user mode" in said or "hides its addresses" in said:
            self.skipTest("the kernel may not be sampled")
        names = {
            range(number(s["start"]), number(s["start"]) + s["size"]): s["name"]
            for s in self.fields("kernel_symbol")
        }
        callers = {
            name
            for out in self.fields("sched_out")
            for address in out["kernel_stack"]
            for span, name in names.items()
            if not out["preempted"] and number(address) - 1 in span
        }
        self.assertTrue(any("nanosleep" in name for name in callers), callers)

    def test_waits_may_go_without_stacks(self):
        self.record("nap", "--no-off-cpu")
        self.assertEqual(self.setting("wait_stacks"), 0)
        self.assertEqual(set(self.fields("sched_out")[0]), {"pid", "tid", "preempted"})


@needs_perf_events
class Names(RecordCase):
    def record_compiler(self, *lines):
        steps = [word for line in lines for word in ("compile", line, "nap")]
        done = self.run_program(*self.words("say", []), *steps)
        Path(f"/tmp/perf-{done.stdout.strip()}.map").unlink()
        return done.stderr

    def symbols(self):
        return [(number(s["start"]), s["size"], s["name"]) for s in self.fields("jit_symbol")]

    def test_a_mapping_has_its_build_id(self):
        self.record("nap")
        (own,) = (m for m in self.fields("mapping") if m["path"] == str(self.app))
        self.assertEqual(own["build_id"], "0123456789abcdef")
        self.assertIn(self.functions["spin"].start - number(own["start"]), range(own["size"]))

    def test_a_jit_map_is_kept_in_its_order_and_in_whole_lines(self):
        self.record_compiler("2000 10 first\r\n1000 2", "0 JS:*f /my app.js:1\n", "3000 1 cut")
        self.assertEqual(
            self.symbols(), [(0x2000, 16, "first"), (0x1000, 32, "JS:*f /my app.js:1")]
        )

    def test_a_bad_line_of_a_map_is_told_of(self):
        self.assertIn("not 'ADDRESS SIZE NAME'", self.record_compiler("what\n10 1 good\n"))
        self.assertEqual(self.symbols(), [(16, 1, "good")])

    def test_node_is_asked_for_its_map_unless_the_user_has_chosen(self):
        asked = "--perf-basic-prof-only-functions --interpreted-frames-native-stack"
        for own, seen in {"--a": f"{asked} --a", "--no-perf-basic-prof": None}.items():
            self.env["NODE_OPTIONS"] = own
            done = self.run_program(*self.words("", ["--", "printenv", "NODE_OPTIONS"]))
            self.assertEqual(done.stdout, f"{seen or own}\n")
            shutil.rmtree(self.folder / "run")

    @unittest.skipUnless(shutil.which("node"), "node is not installed")
    def test_node_s_functions_are_kept_and_nothing_is_left_beside_them(self):
        (self.folder / "a.js").write_text("(function hot() { console.log(process.pid); })();")
        before = set(self.folder.iterdir())
        done = self.run_program(*self.words("", ["--", "sh", "-c", "node a.js; true"]))
        Path(f"/tmp/perf-{done.stdout.strip()}.map").unlink()
        self.assertEqual(set(self.folder.iterdir()) - before, {self.folder / "run"})
        self.assertTrue(any(f"hot {self.folder}/a.js:1" in s[2] for s in self.symbols()))


@needs_perf_events
class Ends(RecordCase):
    def await_samples(self):
        def has_some():
            done = subprocess.run(
                [self.program, "events", self.folder / "run", "--name=sample", "--format=tsv"],
                capture_output=True,
                check=False,
            )
            return done.stdout.count(b"\n") > 1

        await_that(has_some)

    def test_the_status_is_passed_on_and_kept(self):
        self.record("exit 7", status=7)
        last = self.events()[-1]
        self.assertEqual((last.name, last.fields), ("recording_end", {"exit_status": 7}))

    def test_a_command_that_cannot_run_leaves_nothing(self):
        self.assertIn("cannot run ./none", self.record("", "--", "./none", status=127))
        self.assertFalse((self.folder / "run").exists())

    def test_an_earlier_recording_is_kept_and_the_command_is_not_run(self):
        self.record("exit 3", status=3)
        self.assertIn("run exists", self.record("", "--", "touch", "ran", status=125))
        self.assertFalse((self.folder / "ran").exists())
        self.assertEqual(self.fields("recording_end"), [{"exit_status": 3}])

    def test_only_the_owner_may_read_it(self):
        self.record("nap")
        self.assertEqual({f.stat().st_mode & 0o77 for f in (self.folder / "run").iterdir()}, {0})

    def test_a_signal_goes_to_the_command_and_the_recording_is_whole(self):
        recorder = self.start("spin say listen")
        recorder.stdout.readline()
        recorder.terminate()
        self.assertEqual(recorder.wait(), 128 + signal.SIGTERM)
        self.assertEqual(self.fields("recording_end"), [{"exit_status": 128 + signal.SIGTERM}])
        self.assertTrue(self.total("cpu_ns", "spin"))

    def test_after_a_kill_it_opens_and_the_command_goes_on(self):
        recorder = self.start("spin listen say")
        self.await_samples()
        recorder.kill()
        recorder.wait()
        self.assertTrue(recorder.communicate("\n")[0])
        self.assertEqual(self.fields("recording_end"), [])
        self.assertTrue(self.fields("sample"))

    def test_a_full_disk_keeps_what_was_written_and_spares_the_command(self):
        recorder = self.start("say listen spin nap say", "--call-graph", "dwarf")
        recorder.stdout.readline()
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (1000, 1000))
        out, said = recorder.communicate("\n")
        self.assertEqual((recorder.returncode, len(out.split())), (125, 1))
        self.assertRegex(said, "cannot write run/.*run keeps what was recorded")
        self.assertEqual([event.name for event in self.events("recording_*")], ["recording_begin"])

    def test_a_running_process_is_met_with_its_threads_and_mappings(self):
        app = self.spawn(self.app, "rename", "a) b", "thread", "say", "listen", *["spin"] * 10**4)
        app.stdout.readline()
        recorder = self.start("", "--pid", app.pid)
        print(file=app.stdin, flush=True)
        self.await_samples()
        recorder.send_signal(signal.SIGINT)
        self.assertEqual((recorder.wait(), app.poll()), (0, None))
        present = [(t["pid"], t["ppid"], t["name"]) for t in self.fields("thread_present")]
        self.assertEqual(present, [(app.pid, os.getpid(), "a) b")] * 2)
        builds = {m["path"]: m["build_id"] for m in self.fields("mapping")}
        self.assertEqual(builds[str(self.app)], "0123456789abcdef")
        self.assertEqual(self.fields("recording_end"), [{"exit_status": -1}])
        self.assertIsNone(self.setting("command"))

    def test_a_duration_ends_it(self):
        app = self.spawn(self.app, "say", "listen")
        app.stdout.readline()
        self.record("", "--pid", app.pid, "--duration", "50ms")
        begin, end = self.events("recording_*")
        self.assertGreaterEqual(end.time_ns - begin.time_ns, 50_000_000)


@needs_perf_events
class Losses(RecordCase):
    def check_losses(self, said):
        dropped = re.search(r"dropped ([\d,]+) records", said)
        self.assertTrue(dropped, said)
        counts = [row["count"] for row in self.rows("report", "losses", "run")]
        self.assertEqual(sum(counts), int(dropped[1].replace(",", "")))

    def test_what_overflows_is_a_loss(self):
        self.check_losses(self.record(f"{STOP} spin spin spin {CONTINUE} spin spin", *FLOOD))

    def test_a_late_timer_is_no_loss(self):
        """At this rate it is often late, and all the samples still fit in one ring."""
        self.assertNotIn("dropped", self.record("exit 0", "--rate", 100000))
        self.assertEqual(self.rows("report", "losses", "run"), [])

    def test_a_loss_that_no_record_follows_is_found_too(self):
        if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 0):
            self.skipTest("the kernel does not count losses")
        recorder = self.start(f"say {STOP} spin spin spin", *FLOOD)
        status = Path(f"/proc/{recorder.stdout.readline().strip()}/status")
        await_that(lambda: "zombie" in status.read_text())
        recorder.send_signal(signal.SIGCONT)
        self.check_losses(recorder.communicate()[1])


@needs_perf_events
class Energy(RecordCase):
    def test_none_is_invented(self):
        self.assertIn("recording without energy", self.record("nap"))
        self.assertEqual(self.fields("energy"), [])

    def test_each_zone_wraps_in_its_own_range_and_intervals_touch(self):
        zones = {"0": ("package-0", 1000, 990, 40), "0:0": ("dram", 500, 495, 15)}
        script = "sleep 0.05"
        for zone, (name, most, first, last) in zones.items():
            folder = f"class/powercap/intel-rapl:{zone}"
            for file, value in {"name": name, "max_energy_range_uj": most}.items():
                self.machine.write(f"{folder}/{file}", value)
            self.machine.write(f"{folder}/energy_uj", f"{first:03}")
            script += f"; echo {last:03} 1<>sys/{folder}/energy_uj"
        self.record("", "--", "sh", "-c", script)
        for domain, total in {"package": 50, "dram": 20}.items():
            events = [e for e in self.events("energy") if e.fields["domain"] == domain]
            self.assertEqual(sum(event.fields["energy_uj"] for event in events), total)
            starts = [event.time_ns - event.fields["duration_ns"] for event in events]
            self.assertEqual(starts[1:], [event.time_ns for event in events[:-1]])
