"""A cut has the original's events in its range, and answers as the original does there."""

import random
import resource
import shutil
import signal
import struct
import subprocess

import ctf_trace as ct
from kernel_schedule import TIDS, Schedule
from kernel_trace import KernelCase
from program import EXAMPLE, ROOT
from recorded_trace import MS, Recording, RecordingCase
from tracepoint_file import Tracing

WAKES = [("waking", "wakeup"), ("waking",), ("wakeup",)]
TOTALS = ["threads", "processes", "cpus", "event-counts"]
PAIRS = ["syscall-log", "interrupt-log", "sched-slices", "wakeups"]
SUMS_OF_PAIRS = ["syscalls", "interrupts", "sched-latency"]
LOSS_COLUMNS = "cpu,kind,count,start_ns,end_ns"


class CutCase(KernelCase):
    def cut(self, *flags):
        shutil.rmtree(self.folder / "cut", ignore_errors=True)
        return self.run_program("export", self.trace, "--to", "ctf", "-o", "cut", *flags).stderr

    def both(self, *words, flags=()):
        return [self.rows(*words, path, *flags) for path in (self.trace, "cut")]

    def assert_same(self, *words, flags=()):
        original, cut = self.both(*words, flags=flags)
        self.assertCountEqual(cut, original, words)
        return cut

    def text(self, path, *flags):
        return self.run_program("events", path, "--format", "babeltrace", *flags).stdout

    def babeltrace(self, path):
        if not shutil.which("babeltrace2"):
            self.skipTest("babeltrace2 is not installed")
        command = ["babeltrace2", "--clock-seconds", "--no-delta", "--color=never", path]
        return subprocess.run(command, capture_output=True, text=True, check=True, cwd=self.folder)


class RandomSchedules(CutCase):
    def schedules(self, seeds=range(6)):
        """Each kind of wake-up, with and without a hole near the start of the range."""
        for seed in seeds:
            schedule, chance = Schedule(seed, 300, WAKES[seed % 3]), random.Random(seed)
            begin = chance.randrange(50, schedule.now // 2)
            hole = begin + chance.randrange(-40, 10)
            self.given(schedule.script(*(chance.randrange(3), hole, hole + 30) * (seed % 2)))
            yield begin, chance.randrange(begin + 1, schedule.now)

    def test_from_any_time_on_every_answer_is_the_originals(self):
        for begin, _ in self.schedules():
            flags = ["--begin", begin]
            self.cut(*flags)
            for table in TOTALS + PAIRS + SUMS_OF_PAIRS:
                self.assert_same("report", table, flags=flags)
            self.assert_same("report", "losses", flags=[*flags, "--columns", LOSS_COLUMNS])
            self.assert_same("events", flags=flags)
            self.assert_same("state", flags=flags)
            living = {row["tid"] for row in self.rows("report", "sched-slices", "cut", *flags)}
            for tid in living & set(TIDS[:4]):
                self.assert_same("why", flags=[*flags, "--tid", tid])

    def test_with_an_end_only_what_ends_later_differs(self):
        for begin, end in self.schedules(range(6, 9)):
            flags = ["--begin", begin, "--end", end]
            self.cut(*flags)
            for table in TOTALS:
                self.assert_same("report", table, flags=flags)
            self.assert_same("state", flags=flags)
            for table in PAIRS:
                self.assert_same("report", table, flags=[*flags, "--where", f"end_ns<{end}"])

    def test_under_a_filter_scheduling_and_the_chosen_calls_are_the_originals(self):
        columns = "tid,cpu_ns,interrupted_ns,runnable_ns,blocked_ns,unknown_ns,switches_in"
        filters = ["--where", "ret=0"], ["--tid", TIDS[0]]
        for (begin, _), chosen in zip(self.schedules((9, 10)), filters, strict=True):
            flags = ["--begin", begin]
            self.cut(*flags, *chosen)
            self.assert_same("report", "threads", flags=[*flags, "--columns", columns])
            for table in "sched-slices", "wakeups", "interrupt-log":
                self.assert_same("report", table, flags=flags)
        whole = [*flags, *chosen, "--where", "duration_ns>=0"]
        self.assertTrue(self.assert_same("report", "syscall-log", flags=whole))

    def test_a_cut_of_a_cut_is_a_cut(self):
        for begin, end in self.schedules(range(9, 12)):
            self.cut("--begin", begin - 20)
            first = (self.folder / "cut").rename(self.folder / f"first{begin}")
            flags = ["--begin", begin, "--end", end]
            self.run_program("export", first, "--to", "ctf", "-o", "cut", *flags)
            self.assert_same("report", "threads", flags=flags)
            self.assert_same("state", flags=flags)


class State(CutCase):
    SCRIPT = """
        0 cpu0 dump 7 5;  0 cpu0 dump 8 5 7;  0 cpu1 tick;  1 cpu0 switch 0 7;  1 cpu1 switch 0 9
        2 cpu0 enter openat dfd=-100 filename=/etc/motd flags=0;  3 cpu0 leave openat 3
        4 cpu0 enter read fd=3;  5 cpu0 switch 7 8 D
        6 cpu1 power_cpu_frequency state=800 cpu_id=1
        7 cpu1 irq 5 disk;  8 cpu1 block_rq_complete
        20 cpu1 waking 7;  21 cpu1 irq_end 5
        22 cpu0 enter write fd=3;  24 cpu0 leave write 9;  25 cpu0 switch 8 7 S
        30 cpu0 leave read 5;  31 cpu0 enter close fd=3;  32 cpu0 leave close;  40 cpu0 tick
    """

    def setUp(self):
        super().setUp()
        self.given(self.SCRIPT)

    def test_a_wait_keeps_its_call_its_file_and_its_cause(self):
        self.assertEqual(self.cut("--begin", 10), "")
        first = self.assert_same("why", flags=["--begin", 10, "--tid", 7])[0]
        self.assertEqual(
            [first[key] for key in ("state", "syscall", "object", "duration_ns")],
            ["disk", "read", "/etc/motd", 10],
        )

    def test_a_thread_knows_the_files_of_its_process(self):
        self.cut("--begin", 10)
        rows = self.assert_same("report", "file-io", flags=["--begin", 10])
        self.assertIn("/etc/motd", rows[0].values())

    def test_a_cpu_keeps_its_frequency(self):
        self.cut("--begin", 10)
        self.assertTrue(self.assert_same("report", "power-states", flags=["--begin", 10]))
        self.assert_same("state", flags=["--at", 10])

    def test_a_stretch_with_no_event_still_has_its_state(self):
        self.assertIn("no event is in the range", self.cut("--begin", 10, "--end", 15))
        self.trace = "cut"
        rows = self.table("threads", "tid,cpu_ns,switches_in", "--begin", 10)
        self.assertCountEqual(rows, [(7, 0, 0), (8, 5, 0), (9, 5, 0)])

    def test_other_tools_get_the_usual_dump(self):
        self.cut("--begin", 10)
        text = self.babeltrace("cut").stdout
        for tid, pid, status in (7, 7, 5), (8, 7, 6):
            fields = f'tid = {tid}, pid = {pid}, ppid = 1, name = "t{tid}".* status = {status},'
            self.assertRegex(text, f"lttng_statedump_process_state: .*{fields}")
        self.assertRegex(text, 'lttng_statedump_file_descriptor: .*fd = 3,.*"/etc/motd"')
        self.assertEqual(text.count("sched_switch"), 1)

    def test_a_filter_leaves_out_calls_but_not_scheduling(self):
        self.assertIn("keeps the scheduling", self.cut("--begin", 10, "--tid", 8))
        self.trace = "cut"
        self.assertEqual(self.table("syscalls", "name,count"), [("write", 1)])
        self.assertCountEqual(
            self.table("threads", "tid,cpu_ns,runnable_ns,user_ns", "--begin", 10),
            [(7, 15, 5, None), (8, 15, 0, None), (9, 30, 0, None)],
        )
        for words in ["report", "threads"], ["state"]:
            self.assertIn("cut with --tid", self.run_program(*words, "cut").stderr)
        self.assertNotIn("--syscall", self.run_program("report", "cut").stdout)

    def test_what_rests_on_calls_that_were_left_out_is_refused(self):
        for table, *flags in ("file-io", "--tid", 8), ("syscalls", "--where", "fd=3"):
            self.cut("--begin", 10, *flags)
            again = self.folder / table
            self.run_program("export", "cut", "--to", "ctf", "-o", again, "--begin", 21)
            for path in "cut", again:
                done = self.run_program("report", table, path, status=1)
                self.assertIn(f"cut with {flags[0]}", done.stderr)

    def test_a_call_whose_exit_is_left_out_is_not_open(self):
        self.assertIn("with --name", self.cut("--begin", 10, "--name", "sched_*"))
        self.trace = "cut"
        self.assertEqual(self.state(35, "Threads/7/S*"), {"Threads/7/Status": "user"})

    def test_a_filter_keeps_files_out_of_the_dump(self):
        self.cut("--begin", 10, "--tid", 9)
        self.assertNotIn("motd", self.text("cut"))

    def test_what_a_cpu_that_is_left_out_may_change_is_unknown(self):
        self.assertEqual(self.cut("--begin", 10, "--cpu", 0), "")
        self.trace = "cut"
        self.assertEqual(
            self.state(23, "Threads/?/Status"),
            {f"Threads/{tid}/Status": "syscall" if tid == 8 else "unknown" for tid in (7, 8, 9)},
        )


class Events(CutCase):
    def assert_same_text(self, major):
        self.cut()
        self.assertEqual(self.text("cut"), self.text(self.trace))
        self.assertEqual((self.folder / "cut/metadata").read_text()[0] == "\x1e", major == 2)
        if major == 1:
            self.assertEqual(self.babeltrace("cut").stdout, self.babeltrace(self.trace).stdout)

    def test_a_kernel_and_a_program_together(self):
        subprocess.run(
            ["tar", "xf", ROOT / "examples/kernel-ust.tar.xz"], cwd=self.folder, check=True
        )
        self.trace = next(path for path in self.folder.iterdir() if path.name[0] != ".")
        times = [row["time_ns"] for row in self.rows("events", self.trace, "--columns", "time_ns")]
        begin, end = times[len(times) // 2], times[len(times) * 3 // 4]
        flags = ["--begin", begin, "--end", end]
        self.cut(*flags)
        self.assert_same("report", "threads", flags=flags)

        def lines(path):
            # babeltrace2 2.0 shows an earlier event's text in place of an empty one.
            pairs = zip(
                self.babeltrace(path).stdout.splitlines(), self.text(path).splitlines(), strict=True
            )
            return [
                theirs
                for theirs, ours in pairs
                if begin <= theirs[1:21].replace(".", "") < end and '""' not in ours
            ]

        kept = lines("cut")
        self.assertEqual(kept, lines(self.trace))
        self.assertGreater(len(kept), 100)

    def test_every_type_of_ctf_1(self):
        fields = """
            u8 n; enum : u8 { _int, text = 1 ... 3 } tag; f32 real; u8 grid[2][n];
            struct { variant <tag> { i32 _int; string text; } either; } inner;
            integer { size = 8; encoding = UTF8; } chars[n];
            integer { size = 5; signed = true; base = 2; } bits;
            integer { size = 3; base = 16; } last;
        """
        body = struct.pack("<BBf4B", 2, 3, 1.5, 1, 2, 3, 4) + b"x\0ab\xf5"
        events = f'event {{ name = "all"; id = 0; fields := struct {{ {fields} }}; }};'
        data = ct.packet([ct.record(time, body) for time in (1, 2)])
        self.trace = ct.write_trace(self.folder / "t", ct.metadata(events), a=data)
        self.assert_same_text(1)

    def test_what_only_ctf_2_can_say(self):
        def fixed(kind, **more):
            kind = f"fixed-length-{kind}"
            return {"type": kind, "length": 8, "byte-order": "big-endian", **more}

        def by(name, key="selector"):
            return {f"{key}-field-location": {"path": [name]}}

        number = fixed("unsigned-integer")
        option = {"field-class": number, "selector-field-ranges": [[2, 9]]}
        members = {
            "is on": fixed("boolean"),
            "n": number,
            "flags": fixed("bit-map", flags={"low": [[0, 1]]}),
            "maybe": {"type": "optional", "field-class": number, **by("is on")},
            "blob": {"type": "dynamic-length-blob", **by("n", "length")},
            "either": {"type": "variant", "options": [option], **by("n")},
        }
        members = [{"name": name, "field-class": each} for name, each in members.items()]
        payload = {"payload-field-class": {"type": "structure", "member-classes": members}}
        text = ct.ctf2({"type": "data-stream-class"}, {"type": "event-record-class", **payload})
        self.trace = ct.write_trace(self.folder / "t", text, a=b"\1\2\1\7ab\3" + b"\0\2\4cd\5")
        self.assert_same_text(2)

    def test_losses_stay_losses(self):
        self.given(
            "0 cpu0 switch 0 7; 5 cpu0 discard 1; 12 cpu0 tick; 14 cpu0 discard 3; 20 cpu0 tick;"
            "21 cpu0 skip 2; 30 cpu0 switch 7 0; 40 cpu0 tick"
        )
        self.assertIn("3 events discarded", self.cut("--begin", 10))
        flags = ["--begin", 10, "--columns", LOSS_COLUMNS]
        self.assertEqual(len(self.assert_same("report", "losses", flags=flags)), 2)
        warnings = self.babeltrace("cut").stderr
        self.assertIn("discarded 3 events", warnings)
        self.assertIn("discarded 2 packets", warnings)

    def test_damage_is_refused_or_becomes_a_loss(self):
        data = ct.spoil(ct.stream([1, 2], [3, 4], [5]), ct.HEAD_SIZE + 2 * ct.RECORD_SIZE, b"bad!")
        self.trace = ct.write_trace(self.folder / "t", a=data)
        done = self.run_program("export", "t", "--to", "ctf", "-o", "cut", status=1)
        self.assertIn("--salvage", done.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["t"])
        self.cut("--salvage")
        self.assertEqual(self.text("cut"), self.text("t", "--salvage"))
        self.assertIn("packet", self.run_program("events", "cut").stderr)

    def test_ftraces_events_of_one_time_keep_their_order(self):
        self.trace = self.folder / "trace.txt"
        lines = (
            f"t-7 [{cpu:03}] ..... 1.00000{i // 4}: tracing_mark_write: {i}\n"
            for i, cpu in enumerate([2, 1, 1, 0, 1, 0, 2, 0])
        )
        self.trace.write_text("# tracer: nop\n" + "".join(lines))
        self.cut()
        original, cut = self.both("events")
        self.assertEqual(cut, original)
        self.assertEqual(len(self.babeltrace("cut").stdout.splitlines()), 8)

    def test_perfs_tracepoints(self):
        tracing = Tracing("sched_switch sched_waking")
        tracing.switch(100, 0, 0, 8)
        tracing.hit(110, 0, 8, "sched_waking", pid=7)
        tracing.switch(130, 0, 8, 7, 1)
        tracing.switch(150, 0, 7, 0, 1)
        self.trace = self.folder / "perf.data"
        self.trace.write_bytes(tracing.file())
        self.cut("--begin", 120)
        for words in ["events"], ["report", "threads"], ["state"]:
            self.assertTrue(self.assert_same(*words, flags=["--begin", 120]))
        self.assertEqual(self.babeltrace("cut").stdout.count("sched_switch"), 2)


class Recordings(RecordingCase):
    def test_samples_keep_their_functions_and_threads(self):
        recording = Recording()
        recording.add(1, "sched_in")
        recording.sample(2, "main;early")
        recording.add(
            3,
            "sched_process_fork",
            parent_pid=100,
            parent_tid=100,
            child_pid=100,
            child_tid=101,
            child_comm="worker",
        )
        recording.sample(6, "main;late", cpu=1, tid=101)
        flags = ["--begin", ct.ORIGIN + 4 * MS, "--end", ct.ORIGIN + 8 * MS]
        self.run_program("export", self.saved(recording.end(9)), "--to", "ctf", "-o", "cut", *flags)
        self.assertEqual(self.weights("cut"), {"main;late": 1})
        self.assertEqual(self.warnings, "")
        for words in ["top", "--by", "thread"], ["report", "threads"]:
            self.assertEqual(self.rows(*words, "cut", *flags), self.rows(*words, "run", *flags))


class Folder(CutCase):
    trace = EXAMPLE

    def files(self):
        return {path.name: path.read_bytes() for path in (self.folder / "cut").iterdir()}

    def test_it_is_the_same_bytes_with_any_jobs(self):
        self.cut("--begin", "+1s", "--jobs", 1)
        first = self.files()
        self.cut("--begin", "+1s", "--jobs", 4)
        self.assertEqual(self.files(), first)

    def test_nothing_is_replaced(self):
        self.cut("--duration", "1ms")
        before = self.files()
        for path, output in (EXAMPLE, "cut"), ("cut", "cut"), ("cut", "cut/inner"):
            self.run_program("export", path, "--to", "ctf", "-o", output, status=2)
        self.assertEqual(self.files(), before)

    def test_a_failure_leaves_nothing(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

        ct.write_trace(self.folder / "t/a", a=ct.stream([1]))
        ct.write_trace(self.folder / "t/b", a=ct.stream(range(1, 2000)))
        words = ["export", "t", "--to", "ctf", "-o", "cut"]
        process = self.spawn(self.program, *words, preexec_fn=limit_files)
        self.assertIn("cannot write", process.communicate()[1])
        self.assertEqual(process.returncode, 1)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["t"])

    def test_a_profile_is_refused(self):
        (self.folder / "stacks.folded").write_text("main;work 3\n")
        done = self.run_program("export", "stacks.folded", "--to", "ctf", "-o", "cut", status=1)
        self.assertIn("it has no events", done.stderr)
