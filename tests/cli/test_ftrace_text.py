"""ftrace's text, as kernel/trace/trace_output.c and trace-cmd report print it."""

from ftrace_file import FtraceCase

SECOND = 10**9


def line(micros, body, cpu=0, task="t7-7"):
    return f"{task:>24} [{cpu:03}] ..... 1.{micros:06}: {body}\n"


def mark(micros, text="a", cpu=0):
    return line(micros, f"tracing_mark_write: {text}", cpu)


def switch(micros, before, after, state="S", cpu=0):
    body = (
        f"sched_switch: prev_comm=t{before} prev_pid={before} prev_prio=120 prev_state={state} "
        f"==> next_comm=t{after} next_pid={after} next_prio=120"
    )
    return line(micros, body, cpu, f"t{before}-{before}")


def at(micros):
    return SECOND + 1000 * micros


SCHEDULE = (
    "# tracer: nop\n#\n"
    + switch(0, 0, 7)
    + line(6, "sched_waking: comm=t8 pid=8 prio=120 target_cpu=000")
    + switch(10, 7, 8, "R+")
    + line(13, "sys_read(fd: 3, buf: 7ffc10, count: 10)", task="t8-8")
    + line(20, "sys_read -> 0xfffffffffffffffe", task="t8-8")
    + switch(30, 8, 0, "D")
)


class Text(FtraceCase):
    def payloads(self):
        return [
            {key: value for key, value in fields.items() if not key.startswith("ctx_")}
            for fields in self.fields()
        ]

    def test_the_kernels_tables(self):
        self.given(SCHEDULE)
        self.assertEqual(
            self.table("sched-slices", "tid,duration_ns,end_state"),
            [(7, 10_000, "R+"), (8, 20_000, "D")],
        )
        self.assertEqual(self.table("wakeups", "tid,duration_ns"), [(8, 4000)])
        self.assertEqual(self.table("syscall-log", "name,duration_ns,ret"), [("read", 7000, -2)])
        self.assertEqual(self.warnings(), "")

    def test_the_user_states_the_architecture(self):
        call = line(1, "sys_enter: NR 202 (10, 0, 0, 0, 0, 0)") + line(5, "sys_exit: NR 202 = 0")
        self.given(switch(0, 0, 7) + call)
        self.assertIn("--arch", self.run_program("report", "syscalls", "t").stderr)
        self.assertIn("--arch", self.run_program("report", "futexes", "t", status=1).stderr)
        for arch, name in [(None, "syscall_202"), ("x86_64", "futex"), ("aarch64", "accept")]:
            flags = ["--arch", arch] if arch else []
            self.assertEqual(self.table("syscalls", "name", *flags), [(name,)])
            self.assertIn(name, self.run_program("state", "t", "--at", at(2), *flags).stdout)
        self.assertEqual(len(self.rows("report", "futexes", "t", "--arch", "x86_64")), 1)
        self.assertIn("syscalls t --arch arm", self.run_program("report", "t", "--arch=arm").stdout)
        self.assertIn("x86_64, ", self.run_program("info", "t", "--arch=vax", status=2).stderr)

    def test_wakers_without_the_flags(self):
        def waking(micros, tid):
            return line(micros, f"sched_waking: comm=t{tid} pid={tid} prio=120 target_cpu=000")

        text = (
            switch(0, 0, 7)
            + line(1, "softirq_entry: vec=1 [action=TIMER]")
            + waking(2, 8)
            + line(3, "softirq_exit: vec=1 [action=TIMER]")
            + waking(4, 9)
            + waking(5, 6)
            + "".join(switch(10 + n, *pair) for n, pair in enumerate([(7, 8), (8, 9), (9, 6)]))
        ).replace("t9", "ksoftirqd/0")
        others = line(20, "irq_handler_entry: irq=9 name=a")
        others += line(21, "local_timer_entry: vector=236")
        for more in "", others:
            self.given((text + more).replace(" ..... ", " "))
            self.assertEqual(
                self.table("wakeups", "tid,waker_kind,waker_tid"),
                [(8, "softirq", None), (9, "softirq", None), (6, "thread", 7)],
            )
            for table in "wakeups", "wakeup-pairs":
                warnings = self.run_program("report", table, "t").stderr
                self.assertEqual("column of flags" in warnings, not more)
        self.given(text)
        self.assertEqual(self.run_program("report", "wakeups", "t").stderr, "")

    def test_as_editors_save_it(self):
        self.given(SCHEDULE)
        expected = self.fields()
        windows = SCHEDULE.replace("\n", "\r\n")
        for data in (windows.encode("utf-8-sig"), windows.encode("utf-16"), SCHEDULE + "\n\n"):
            self.given(data)
            self.assertEqual(self.fields(), expected)

    def test_the_columns_before_the_event(self):
        heads = {
            "  a b-c-7     [002] d.h1. 1.500000": {"procname": "a b-c", "common_flags": 9},
            "  t-7 [002] dNs3 1.500000": {"common_flags": 0x35, "common_preempt_count": 3},
            "  t-7   [002]    1.500000000": {"procname": "t"},
            "  t-7 (    5) [002] .... 1.500000": {"pid": 5},
            "  <...>-7 (-------) [002] .... 1.500000": {"procname": ""},
            "  kworker/2:1-7 [002] 1.500000": {"procname": "kworker/2:1"},
            "  t-7       2d.h1.   1.500000": {"common_flags": 9, "common_preempt_count": 1},
            "other:                t-7 [002] 1.500000": {"procname": "t"},
        }
        for head, contexts in heads.items():
            with self.subTest(head):
                self.given(f"{head}: cpu_idle: state=1 cpu_id=2\n")
                (row,) = self.rows("events", "t")
                self.assertEqual((row["time_ns"], row["cpu"], row["tid"]), ("1500000000", 2, 7))
                self.assertEqual({key: row["fields"]["ctx_" + key] for key in contexts}, contexts)

    def test_bodies_become_the_kernels_fields(self):
        task = {"comm": "a:1 b", "pid": 8, "prio": 120, "target_cpu": 10}
        bodies = {
            "sched_wakeup: comm=a:1 b pid=8 prio=120 success=1 target_cpu=010": task,
            "sched_wakeup:         a:1 b:8 [120] CPU:010": task,
            "sys_enter: NR 1 (2, ff)": {"id": 1, "args": [2, 255]},
            "sys_exit: NR 1 = -11": {"id": 1, "ret": -11},
            "(+133)   sys_exit:   NR 1 = 0": {"id": 1, "ret": 0},
            "softirq_entry: vec=7 [action=SCHED]": {"vec": 7},
            "irq_handler_exit: irq=28 ret=handled": {"irq": 28, "ret": 1},
            "block_rq_complete: 8,1 WS () 64 + 8 [-5]": {
                **{"dev": 8 << 20 | 1, "rwbs": "WS", "cmd": ""},
                **{"sector": 64, "nr_sector": 8, "error": -5},
            },
            "probe: comm=12 path=a b runtime=5 [ns]": {"comm": "12", "path": "a b", "runtime": 5},
            "probe: no pairs here": {"buf": "no pairs here"},
            "print:   tracing_mark_write: B|7|x=1": {"buf": "B|7|x=1"},
            "vfs_read <-ksys_read": {"ip": "vfs_read", "parent_ip": "ksys_read"},
        }
        for body, fields in bodies.items():
            with self.subTest(body):
                self.given(line(0, body))
                self.assertEqual(self.payloads(), [fields])

    def test_a_switch_as_trace_cmd_prints_it(self):
        self.given(
            "cpus=1\n"
            + line(0, "sched_switch:         swapper/0:0 [120] R ==> kworker/0:1:7 [100]")
            + line(4, "sched_switch:         kworker/0:1:7 [100] W ==> swapper/0:0 [120]")
        )
        self.assertEqual(
            self.table("sched-slices", "tid,comm,prio,end_state"), [(7, "kworker/0:1", 100, "I")]
        )

    def test_a_field_is_a_number_only_if_it_always_is(self):
        self.given(line(0, "probe: a=1 b=2") + line(1, "probe: a=x b=-3"))
        self.assertEqual(self.payloads(), [{"a": "1", "b": 2}, {"a": "x", "b": -3}])

    def test_a_marker_may_have_several_lines(self):
        self.given(mark(0, "one\ntwo") + mark(1))
        self.assertEqual(self.marks(), [(at(0), "one\ntwo"), (at(1), "a")])

    def test_lost_events(self):
        for words, loss in {
            "LOST 17 EVENTS": ("events", 17),
            "17 EVENTS DROPPED": ("events", 17),
            "LOST EVENTS": ("packets", 1),
            "EVENTS DROPPED": ("packets", 1),
        }.items():
            start = switch(0, 0, 7) + mark(2) + mark(4, cpu=1)
            self.given(f"{start}CPU:0 [{words}]\n{switch(9, 7, 0)}")
            self.assertEqual(self.losses(), [(0, *loss, at(2), at(9))])
            rows = self.rows("state", "t", "CPUs/0/Current_thread", "--at", at(1), "--at", at(3))
            self.assertEqual([str(row["value"]) for row in rows], ["7", "unknown"])

    def test_a_loss_names_the_instance_of_the_next_event(self):
        self.given(f"other:{mark(1)}other: CPU:0 [2 EVENTS DROPPED]\n{mark(2, 'b')}{mark(3)}")
        self.assertEqual(self.marks("--where", "instance=other"), [(at(1), "a"), (at(2), "b")])
        self.assertEqual(self.losses(), [(0, "events", 2, at(1), at(2))])

    def test_an_overwritten_buffer(self):
        head = "# tracer: nop\n# entries-in-buffer/entries-written: 3/10   #P:2\n"
        rest = "##### CPU 1 buffer started ####\n" + switch(8, 0, 8, cpu=1)
        self.given(head + switch(0, 0, 7) + switch(2, 7, 0) + rest)
        self.assertEqual(self.losses(), [(None, "earlier", 7, None, at(8))])
        # CPU 1 may have woken it.
        (row,) = self.rows("state", "t", "Threads/7/Status", "--at", at(5))
        self.assertEqual(row["value"], "unknown")

    def test_a_range_far_into_the_text(self):
        self.given("".join(mark(micros) for micros in range(5000)))
        marks = self.marks("--begin", at(3000), "--end", at(4500))
        self.assertEqual(marks, [(at(micros), "a") for micros in range(3000, 4500)])

    def test_damage(self):
        cut = switch(5, 7, 8)[:90] + "\n"
        self.given(switch(0, 0, 7) + cut + switch(9, 8, 0))
        self.assertRegex(self.refusal(), "t: line 2: .*--salvage")
        self.assertEqual(self.losses("--salvage"), [(None, "damage", len(cut), at(0), at(9))])
        self.assertEqual(len(self.fields("--salvage")), 2)

    def test_doubts_are_warned_of(self):
        for text, words in {
            mark(5) + mark(4): "line 2: time goes backwards",
            line(0, "probe: a=12")[:-2]: "line 1: it has no end",
            "  t-7 [000] .... 123456: probe: a=1\n": "does not count seconds",
        }.items():
            self.given(text)
            self.assertIn(words, self.warnings())

    def test_function_graph_is_refused(self):
        self.given("# tracer: function_graph\n#\n 0)   0.5 us    |  vfs_read();\n")
        self.assertIn("trace-cmd extract", self.refusal())
