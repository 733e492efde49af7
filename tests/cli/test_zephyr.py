"""Zephyr's thread and interrupt events, and --metadata for its bare captures."""

import gzip
import struct

from kernel_trace import KernelCase

THREAD = "u32 thread_id; letter name[20];"
EVENTS = {
    **dict.fromkeys(["thread_switched_out", "thread_switched_in", "thread_abort"], THREAD),
    **dict.fromkeys(["thread_ready", "thread_pending", "thread_name_set"], THREAD),
    **dict.fromkeys(["thread_sched_ready", "thread_sched_pend"], THREAD),
    "thread_priority_set": f"{THREAD} s8 prio;",
    **dict.fromkeys(["isr_enter", "isr_exit", "isr_exit_to_scheduler", "idle"], ""),
}
METADATA = """/* CTF 1.8 */
typealias integer { size = 8; signed = true; } := s8;
typealias integer { size = 8; } := u8;
typealias integer { size = 32; } := u32;
typealias integer { size = 8; encoding = ASCII; } := letter;
trace { major = 1; minor = 8; byte_order = le; };
stream { event.header := struct { u32 timestamp; u8 id; }; };
""" + "".join(
    f"event {{ name = {name}; id = {id}; {fields and f'fields := struct {{ {fields} }};'} }};\n"
    for id, (name, fields) in enumerate(EVENTS.items())
)
ADDRESSES = {"main": 0x20000100, "work": 0x20000200, "idle": 0x20000300, "high": 0x80000400}
MAIN, WORK = ADDRESSES["main"], ADDRESSES["work"]

# main waits for an interrupt, which has another within it. Then it wakes work, and ends.
SCRIPT = """
    10 thread_switched_in main;  12 thread_priority_set main -2;  18 thread_pending main
    20 thread_switched_out main;  21 thread_switched_in idle;  22 idle
    30 isr_enter;  31 isr_enter;  32 isr_exit;  33 thread_ready main;  35 isr_exit_to_scheduler
    36 thread_switched_out idle;  37 thread_switched_in main;  40 thread_ready work
    45 thread_abort main;  47 thread_switched_out main;  48 thread_switched_in work
    60 thread_switched_out work"""


def capture(script):
    data = b""
    for line in script.replace("\n", ";").strip("; ").split(";"):
        time, name, *more = line.split()
        data += struct.pack("<IB", int(time) % 2**32, list(EVENTS).index(name))
        data += b"".join(struct.pack("<I20s", ADDRESSES[each], each.encode()) for each in more[:1])
        data += b"".join(struct.pack("b", int(each)) for each in more[1:])
    return data


class ZephyrCase(KernelCase):
    def given(self, script):
        self.trace = self.folder / f"trace{len(list(self.folder.iterdir()))}"
        self.trace.mkdir()
        (self.trace / "metadata").write_text(METADATA)
        (self.trace / "channel0_0").write_bytes(capture(script))


class Dialect(ZephyrCase):
    def test_the_tables_under_old_and_new_names(self):
        newer = SCRIPT.replace("_ready", "_sched_ready").replace("_pending", "_sched_pend")
        for script in SCRIPT, newer:
            self.given(script)
            self.assertEqual(
                self.table("threads", "tid,name,cpu_ns,switches_in"),
                [(MAIN, "main", 20, 2), (WORK, "work", 12, 1)],
            )
            self.assertEqual(
                self.table("wakeups", "tid,duration_ns,waker_tid"),
                [(MAIN, 4, None), (WORK, 8, MAIN)],
            )
            self.assertEqual(self.table("interrupts", "name,count,total_ns"), [("isr", 1, 5)])
            self.assertEqual(self.table("cpus", "cpu,idle_ns,irq_ns"), [(0, 10, 5)])
            self.assertEqual(
                self.table("sched-slices", "prio,end_state"), [(-2, "S"), (-2, "X"), (None, "?")]
            )
            self.assertEqual(self.warnings(), "")

    def test_state_and_events(self):
        self.given(SCRIPT)
        self.assertEqual(
            self.history(f"Threads/{MAIN}/Status"),
            [(10, 20, "user"), (20, 33, "blocked"), (33, 37, "runnable"), (37, 47, "user")],
        )
        rows = self.rows("events", self.trace, "--begin", 36, "--end", 47)
        self.assertEqual([row["tid"] for row in rows], [0, MAIN, MAIN, MAIN])

    def test_why(self):
        self.given(SCRIPT)
        args = ("why", self.trace, "--tid", MAIN, "--begin", 10, "--end", 40)
        states = [(int(row["end_ns"]), row["state"]) for row in self.rows(*args)]
        self.assertEqual(
            states, [(20, "running"), (33, "interrupt"), (37, "runnable"), (40, "running")]
        )
        self.assertEqual(self.run_program(*args).stderr, "")

    def test_a_departure_that_nothing_explains_is_not_guessed(self):
        self.given("1 thread_switched_in main;  5 thread_switched_out main;  9 idle")
        self.assertEqual(self.history(f"Threads/{MAIN}/Status")[1], (5, 9, "waiting"))

    def test_an_address_is_another_thread_after_an_abort(self):
        self.given("""
            1 thread_switched_in work;  3 thread_switched_out work;  4 thread_switched_in main
            5 thread_abort work;  9 thread_switched_out main;  9 thread_switched_in work
            10 idle""")
        self.assertEqual(self.table("threads", "cpu_ns", "--tid", WORK), [(2,), (1,)])

    def test_a_high_address_and_a_clock_that_wraps(self):
        self.given(f"{2**32 - 5} thread_switched_in high;  {2**32 + 5} thread_switched_out high")
        self.assertEqual(self.table("threads", "tid,cpu_ns"), [(0x400, 10)])

    def test_advice_names_the_options_although_the_metadata_declares_everything(self):
        self.given("1 thread_switched_in main;  5 thread_switched_out main")
        self.assertIn("CONFIG_TRACING_ISR=y\n", self.refusal("interrupts"))
        self.assertIn("Zephyr", self.refusal("syscalls"))
        self.assertNotIn("lttng", self.run_program("report", self.trace).stdout)
        self.given("1 isr_enter;  5 isr_exit")
        self.assertIn("CONFIG_TRACING_THREAD=y\n", self.refusal("threads"))


class BareCapture(ZephyrCase):
    def setUp(self):
        super().setUp()
        self.given(SCRIPT)
        (self.folder / "uart.bin").write_bytes(capture(SCRIPT))
        self.expected = self.rows("report", "threads", self.trace)

    def test_the_metadata_however_it_was_saved(self):
        for name, content in {
            "metadata": METADATA.encode(),
            "z.tsdl": ("\ufeff" + METADATA.replace("\n", "\r\n")).encode(),
            "z.txt": METADATA.encode("utf-16"),
            "z.gz": gzip.compress(METADATA.encode()),
        }.items():
            (self.folder / name).write_bytes(content)
            rows = self.rows("report", "threads", "uart.bin", "--metadata", name)
            self.assertEqual(rows, self.expected)

    def test_a_pipe_and_a_folder_whose_own_metadata_is_stale(self):
        (self.trace / "new.tsdl").write_text(METADATA)
        (self.trace / "metadata").write_text("stale")
        for path in "-", self.trace:
            flags = ("--metadata", self.trace / "new.tsdl")
            rows = self.rows("report", "threads", path, *flags, stdin=capture(SCRIPT))
            self.assertEqual(rows, self.expected)

    def test_the_overview_repeats_the_flag(self):
        done = self.run_program("report", "uart.bin", "--metadata", "trace0/metadata")
        self.assertIn("report threads uart.bin --metadata trace0/metadata", done.stdout)

    def test_an_export_does_not_replace_the_metadata(self):
        (self.folder / "m").write_text(METADATA)
        args = "export", "uart.bin", "--metadata", "m", "--to", "svg", "-o", "m"
        self.assertIn("among the inputs", self.run_program(*args, status=2).stderr)
        self.assertEqual((self.folder / "m").read_text(), METADATA)

    def test_messages(self):
        self.assertIn("--metadata FILE", self.run_program("info", "uart.bin", status=1).stderr)
        for path in "absent", "trace0", "uart.bin":
            done = self.run_program("info", "trace0/channel0_0", "--metadata", path, status=1)
            self.assertIn(path, done.stderr)

    def test_a_capture_that_stops_within_a_record(self):
        (self.folder / "uart.bin").write_bytes(capture(SCRIPT)[:-3])
        args = ("report", "threads", "uart.bin", "--metadata", "trace0/metadata")
        self.assertRegex(self.run_program(*args, status=1).stderr, "uart.bin: byte .*--salvage")
        self.assertEqual(self.rows(*args, "--salvage")[0]["cpu_ns"], 20)
