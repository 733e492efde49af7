"""trace.dat: its layouts, the ring buffer's records, clocks, instances and losses."""

import gzip
import itertools
import re
import shutil
import subprocess
import unittest

from ftrace_file import CPUSTAT, DATE, OFFSET, TIME_EXTEND, TIME_STAMP, TSC2NSEC, Dat, FtraceCase
from program import EXAMPLE

FORMS = [(6, "none"), (7, "none"), (7, "zlib"), (7, "zstd")]
LAYOUTS = [(*form, *abi) for form in FORMS for abi in itertools.product("<>", (4, 8))]


def schedule(dat):
    """Thread 8 waits from 106 to 110, and reads from 113 to 120."""
    dat.page(100, dat.switch(0, 0, 7), dat.record(6, "sched_waking", 7, b"t8", 8, 120, 2))
    dat.page(
        110,
        dat.switch(0, 0, 8),
        dat.record(3, "sys_enter", 8, 0),
        dat.record(7, "sys_exit", 8, 0, -2),
        dat.switch(10, 8, 0),
        cpu=2,
    )
    return dat.page(125, dat.switch(0, 7, 0))


def odd_times(dat):
    return dat.page(
        1000,
        dat.mark(1, "first"),
        dat.time(TIME_EXTEND, 2**33 + 5),
        dat.mark(0, "extended"),
        dat.padding(4, 12),
        dat.mark(1, "long" * 50),
        dat.time(TIME_STAMP, 2**40),
        dat.mark(2, "stamped"),
    )


class TraceDat(FtraceCase):
    def test_every_layout_gives_the_same_tables(self):
        for layout in LAYOUTS:
            with self.subTest(layout):
                self.given(schedule(Dat(*layout)))
                self.assertEqual(
                    self.table("threads", "tid,name,cpu_ns"), [(7, "t7", 25), (8, "t8", 20)]
                )
                self.assertEqual(self.table("wakeups", "tid,duration_ns"), [(8, 4)])
                self.assertEqual(
                    self.table("syscall-log", "name,duration_ns,ret"), [("read", 7, -2)]
                )

    def test_info_and_state(self):
        self.given(schedule(Dat()))
        info = {row["key"]: str(row["value"]) for row in self.rows("info", "t")}
        keys = "format", "events", "first_ns", "last_ns", "cpus", "hostname"
        self.assertEqual([info[key] for key in keys], ["trace.dat", "7", "100", "130", "2", "box"])
        (row,) = self.rows("state", "t", "Threads/8/Status", "--at", "115")
        self.assertEqual(row["value"], "syscall")
        self.assertEqual(self.warnings(), "")

    def test_time_extends_padding_long_records_and_stamps(self):
        expected = [
            (1001, "first"),
            (1006 + 2**33, "extended"),
            (1011 + 2**33, "long" * 50),
            (2**40 + 2, "stamped"),
        ]
        for order in "<>":
            self.given(odd_times(Dat(order=order)))
            self.assertEqual(self.marks(), expected)

    def test_options_move_and_scale_time(self):
        for version in (6, 7):
            dat = Dat(version)
            dat.options += [(DATE, b"0x10\0"), (OFFSET, b"-5\0")]
            dat.options += [(TSC2NSEC, dat.pack("IIQ", 3, 1, 0))]
            self.given(dat.page(1000, dat.mark(0, "a")))
            self.assertEqual(self.marks(), [(1500 + 16_000 - 5, "a")])

    @unittest.skipUnless(shutil.which("trace-cmd"), "trace-cmd is not installed")
    def test_trace_cmd_reads_the_same_times(self):
        for layout in LAYOUTS:
            if "zlib" in layout:  # Debian builds it without
                continue
            with self.subTest(layout):
                dat = odd_times(Dat(*layout))
                dat.options += [(DATE, b"0x10\0"), (TSC2NSEC, dat.pack("IIQ", 3, 1, 40))]
                self.given(dat)
                text = subprocess.check_output(
                    ["trace-cmd", "report", "-t", "-R", "-i", self.folder / "t"], text=True
                )
                times = [int(s + ns) for s, ns in re.findall(r" (\d+)\.(\d{9}):", text)]
                self.assertEqual([time for time, _ in self.marks()], times)

    def test_a_clock_of_ticks_is_warned_of(self):
        for version in (6, 7):
            dat = schedule(Dat(version))
            dat.clock = "x86-tsc"
            self.given(dat)
            self.assertIn("x86-tsc, does not count nanoseconds", self.warnings())

    def test_threads_and_functions_have_names(self):
        dat = Dat()
        self.given(dat.page(1, dat.record(0, "function", 8, 0x1004, 0x2010)))
        (fields,) = self.fields()
        names = [fields[key] for key in ("ctx_procname", "ip", "parent_ip")]
        self.assertEqual(names, ["t8", "vfs_read", "ksys_read"])

    def test_instances_merge_by_time(self):
        for form in FORMS:
            dat = Dat(*form)
            dat.page(10, dat.mark(0, "a"), dat.mark(20, "c"))
            self.given(dat.page(20, dat.mark(0, "b"), instance="other"))
            self.assertEqual(self.marks(), [(10, "a"), (20, "b"), (30, "c")])
            self.assertEqual(self.marks("--where", "instance=other"), [(20, "b")])

    def test_copies_in_two_instances_are_warned_of(self):
        dat = schedule(Dat())
        self.given(dat.page(100, dat.switch(0, 0, 7), instance="other"))
        self.assertIn("several instances recorded sched_switch", self.warnings())

    def test_losses(self):
        for long in (4, 8):
            dat = Dat(long=long)
            dat.options.append((CPUSTAT, b"CPU: 1\noverrun: 0\ndropped events: 4\n\0"))
            for time, lost in [(10, 3), (20, None), (30, 17), (40, 0)]:
                dat.page(time, dat.mark(0, "a"), lost=lost)
            self.given(dat.page(35, dat.mark(0, "b"), cpu=1))
            self.assertEqual(
                set(self.losses()),
                {
                    (0, "earlier", 3, None, 10),
                    (0, "events", 17, 20, 30),
                    (0, "packets", 1, 30, 40),
                    (1, "events", 4, 35, None),
                },
            )
            self.assertIn("21 events discarded", self.warnings())

    def test_nothing_is_known_in_a_hole(self):
        dat = Dat()
        dat.page(10, dat.switch(0, 0, 7), dat.mark(5, "a"))
        self.given(dat.page(40, dat.switch(0, 7, 8), dat.mark(5, "b"), lost=2))
        rows = self.rows("state", "t", "CPUs/0/Current_thread", "--at=12", "--at=20", "--at=42")
        self.assertEqual([str(row["value"]) for row in rows], ["7", "unknown", "8"])

    def test_a_range_of_many_blocks_at_any_jobs(self):
        for form, jobs in itertools.product(FORMS[:3], (1, 3)):
            dat = Dat(*form)
            for time in range(100, 220):
                dat.page(time, dat.mark(0, "a"), cpu=time % 3)
            self.given(dat)
            marks = self.marks("--begin", 147, "--end", 199, "--jobs", jobs)
            self.assertEqual(marks, [(time, "a") for time in range(147, 199)])

    def test_it_is_found_compressed_in_a_folder_or_in_a_pipe(self):
        data = bytes(schedule(Dat()))
        self.given(gzip.compress(data))
        (self.folder / "notes.txt").write_text("a slow boot\n")
        for path in ("t", ".", "-"):
            self.assertEqual(len(self.rows("events", path, stdin=data)), 7)

    def test_the_index_follows_the_file(self):
        for tid in (7, 8):
            dat = Dat()
            self.given(dat.page(10, dat.switch(0, 0, tid), dat.mark(5, "a")))
            (row,) = self.rows("state", "t", "CPUs/0/Current_thread", "--at=12")
            self.assertEqual(str(row["value"]), str(tid))

    def test_it_is_not_merged(self):
        self.given(schedule(Dat()))
        shutil.copy(self.folder / "t", self.folder / "u")
        done = self.run_program("info", "t", "--with", "u", status=2)
        self.assertIn("t: this trace cannot be merged", done.stderr)
        done = self.run_program("info", ".", status=2)
        self.assertIn("2 traces or profiles: ./t, ./u; give one\n", done.stderr)
        done = self.run_program("info", EXAMPLE, "--with", "t", status=1)
        self.assertIn("t: this file is no trace in CTF", done.stderr)

    def test_missing_events_are_named_for_trace_cmd(self):
        self.given(odd_times(Dat()))
        self.assertIn("trace-cmd", self.run_program("report", "threads", "t", status=1).stderr)
