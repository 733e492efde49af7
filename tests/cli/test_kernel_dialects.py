"""Each tracer's names for the same events, and the advice when events were not recorded."""

from kernel_trace import KernelCase, write_trace

PERF = {"tracer_name": "perf", "kernel_release": None, "release": "6.1.0"}


class Dialects(KernelCase):
    def check(self, script, **env):
        """Thread 7 forks 8, which waits from 6 to 10, reads for 7 ns and is interrupted for 2."""
        self.given(script, **env)
        self.assertEqual(
            self.table("threads", "tid,ppid,cpu_ns,syscall_ns,interrupted_ns,preemptions"),
            [(8, 7, 20, 5, 2, 0), (7, None, 10, 0, 0, 1)],
        )
        self.assertEqual(self.table("syscall-log", "name,duration_ns,ret"), [("read", 7, -2)])
        self.assertEqual(self.table("wakeups", "tid,duration_ns"), [(8, 4)])
        self.assertEqual(self.table("sched-slices", "prio,end_state")[0], (120, "R+"))
        self.assertEqual(self.warnings(), "")

    def test_recent_lttng_with_32_bit_calls(self):
        self.check("""
            0 cpu0 switch 0 7;  5 cpu0 fork 7 8;  6 cpu0 waking 8;  10 cpu0 switch 7 8 R+
            13 cpu0 compat_syscall_entry_read;  15 cpu0 softirq 1;  17 cpu0 softirq_end 1
            20 cpu0 compat_syscall_exit_read ret=-2;  30 cpu0 tick""")

    def test_lttng_2_0(self):
        script = """
            0 cpu0 switch 0 7;  5 cpu0 fork 7 8 parent_pid=- child_pid=-;  6 cpu0 wakeup 8
            10 cpu0 switch 7 8 512;  13 cpu0 sys_read;  15 cpu0 softirq_entry vec=1
            17 cpu0 softirq_exit vec=1;  20 cpu0 exit_syscall ret=-2;  30 cpu0 tick"""
        self.check(script, kernel_release="3.2.0")

    def test_perf(self):
        switch = "sched:sched_switch prev_prio=120 next_prio=120"
        script = f"""
            0 cpu0 {switch} prev_pid=0 prev_state=0 next_pid=7
            5 cpu0 sched:sched_process_fork parent_pid=7 child_pid=8
            6 cpu0 sched:sched_waking pid=8;  10 cpu0 {switch} prev_pid=7 prev_state=256 next_pid=8
            13 cpu0 syscalls:sys_enter_read;  15 cpu0 irq_vectors:local_timer_entry vector=236
            17 cpu0 irq_vectors:local_timer_exit vector=236
            20 cpu0 syscalls:sys_exit_read ret=-2;  30 cpu0 tick"""
        self.check(script, **PERF)
        # What perf calls a PID is a TID, and says nothing of the process.
        self.assertEqual(self.table("threads", "pid"), [(None,), (None,)])
        self.assertEqual(self.table("interrupts", "name"), [("local_timer",)])

    def test_outside_old_lttng_a_name_that_starts_with_sys_is_no_call(self):
        self.given("0 cpu0 switch 0 7;  5 cpu0 sys_reboot;  9 cpu0 tick")
        self.assertEqual(self.history("Threads/7/Status"), [(0, 9, "user")])

    def test_a_missing_field_disables_only_what_needs_it(self):
        self.given("""
            0 cpu0 lttng_statedump_file_descriptor fd=1;  0 cpu0 dump 7 5 pid=- cpu=-
            1 cpu0 waking 7 tid=-;  2 cpu0 switch 0 7 prev_comm=- next_comm=- next_prio=-
            9 cpu0 tick""")
        self.assertEqual(self.table("threads", "tid,pid,name,cpu_ns"), [(7, None, "t7", 7)])
        self.assertEqual(self.warnings(), "")
        self.assertIn("sched_waking events have no integer field 'tid'", self.refusal("wakeups"))

    def test_an_enumeration_is_its_integer_with_or_without_a_label(self):
        self.given("0 cpu0 switch 0 7;  5 cpu0 switch 7 8 D;  9 cpu0 switch 8 0 S")
        metadata = self.trace / "metadata"
        enumeration = "enum : s64 { RUNNING = 0, INTERRUPTIBLE = 1 } _prev_state"
        metadata.write_text(metadata.read_text().replace("s64 _prev_state", enumeration))
        self.assertEqual(self.table("sched-slices", "end_state"), [("D",), ("S",)])
        self.assertEqual(self.warnings(), "")


class Advice(KernelCase):
    def test_each_table_says_what_to_enable(self):
        self.given("0 cpu0 tick;  9 cpu0 tick")
        for tables, events in [
            ("threads processes cpus sched-slices", "sched_switch"),
            ("sched-latency wakeups", "'sched_wak*' (and sched_switch too)"),
            ("syscalls syscall-log", "--syscall --all (and sched_switch too)"),
            ("interrupts interrupt-log", "'irq_*,x86_irq_vectors_*'"),
            ("state", "'sched_*,irq_*,lttng_statedump_*'"),
        ]:
            for table in tables.split():
                with self.subTest(table):
                    message = self.refusal(table)
                    self.assertIn(self.trace.name, message)
                    self.assertIn(f"lttng enable-event --kernel {events}\n", message)

    def test_calls_and_wakeups_need_switches(self):
        self.given("0 cpu0 enter read;  5 cpu0 waking 7;  9 cpu0 leave read")
        for table in "syscalls", "sched-latency":
            self.assertIn("no sched_switch events", self.refusal(table))

    def test_entries_alone_are_not_enough(self):
        self.given("0 cpu0 switch 0 7;  1 cpu0 enter read;  9 cpu0 irq 5 a")
        self.assertIn("syscall_exit_*", self.refusal("syscalls"))
        self.assertIn("entries and exits", self.refusal("interrupts"))

    def test_switches_that_are_only_declared_were_not_recorded(self):
        self.given("0 cpu0 tick;  9 cpu0 tick", declared="0 cpu0 switch 0 7")
        self.assertIn("no sched_switch events", self.refusal("threads"))

    def test_a_switch_without_its_threads_names_the_field(self):
        self.given("0 cpu0 switch 0 7 next_tid=seven;  9 cpu0 tick")
        self.assertIn("no integer field 'next_tid'", self.refusal("threads"))

    def test_perfs_other_entries_and_exits_are_not_taken_for_broken_vectors(self):
        self.given("0 cpu0 timer:hrtimer_expire_entry;  9 cpu0 kvm:kvm_exit isa=0", **PERF)
        self.assertIn("no kernel events such as sched_switch", self.refusal("state"))

    def test_events_without_a_cpu(self):
        self.given("0 cpu0 switch 0 7;  9 cpu0 tick")
        metadata = self.trace / "metadata"
        metadata.write_text(metadata.read_text().replace("cpu_id", "core"))
        (self.trace / "channel0_0").rename(self.trace / "stream")
        self.assertIn("no cpu_id in their packet context", self.refusal("threads"))

    def test_a_column_whose_events_are_missing_is_empty_and_not_zero(self):
        self.given("0 cpu0 switch 0 7;  5 cpu0 switch 7 0 S;  9 cpu0 tick")
        columns = "cpu_ns,user_ns,syscall_ns,interrupted_ns,runnable_ns,blocked_ns"
        for table in "threads", "processes":
            self.assertEqual(self.table(table, columns), [(5, None, None, None, None, None)])
        self.assertEqual(
            self.table("cpus", "busy_ns,syscall_ns,softirq_ns,irq_ns"), [(5, None, None, None)]
        )

    def test_the_overview_tells_what_it_can_and_what_to_add(self):
        self.given("0 cpu0 switch 0 7;  5 cpu0 switch 7 0 S;  10 cpu0 tick")
        findings = [(row["topic"], row["finding"]) for row in self.rows("report", self.trace)]
        self.assertIn(("CPUs", "50.0% busy"), findings)
        advice = "not recorded; add: lttng enable-event --kernel --syscall --all"
        self.assertIn(("Syscalls", advice), findings)

    def test_two_kernel_traces_are_not_one_system(self):
        self.trace = self.folder / "both"
        write_trace(self.trace / "a", "0 cpu0 switch 0 7")
        metadata = write_trace(self.trace / "b", "5 cpu0 switch 0 8") / "metadata"
        metadata.write_text(metadata.read_text().replace('"00010203', '"ff010203'))
        self.assertIn("separate kernel traces", self.refusal("threads"))
