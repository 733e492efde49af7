"""Where events are missing, state is unknown and the totals say so."""

from kernel_trace import KernelCase

TIMES = "tid,cpu_ns,runnable_ns,blocked_ns,unknown_ns"


class Holes(KernelCase):
    """CPU 0 loses what happened from 20 to 60, and switches again at 70."""

    def given_hole(self, loss="discard 5"):
        script = f"""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  4 cpu1 enter poll;  5 cpu1 switch 8 9 S
            8 cpu1 enter write;  10 cpu0 enter read;  15 cpu1 waking 6;  20 cpu0 irq 30 disk
            20 cpu0 {loss};  60 cpu0 tick;  70 cpu0 switch 7 6 S;  75 cpu1 leave write
            80 cpu1 waking 8;  85 cpu1 switch 9 8 S;  90 cpu1 leave poll;  100 cpu0 tick"""
        self.given(script, declared="0 cpu0 irq_end 30")

    def test_the_cpu_is_unknown_until_its_next_switch(self):
        for loss in "discard 5", "skip 2":
            with self.subTest(loss):
                self.given_hole(loss)
                self.assertEqual(
                    self.history("CPUs/0/Current_thread"),
                    [(0, 20, 7), (20, 70, "unknown"), (70, 100, 6)],
                )
                self.assertEqual(self.history("CPUs/0/IRQs/30/disk"), [(20, 70, "unknown")])
                self.assertEqual(
                    self.table("cpus", "cpu,busy_ns,unknown_ns"), [(0, 50, 50), (1, 100, 0)]
                )

    def test_only_a_thread_on_another_cpu_stays_known(self):
        self.given_hole()
        unknown = {f"Threads/{tid}/Status": "unknown" for tid in ("0_0", 6, 7, 8)}
        self.assertEqual(
            self.state(40, "Threads/*/Status"),
            {**unknown, "Threads/0_1/Status": "runnable", "Threads/9/Status": "syscall"},
        )
        self.assertEqual(self.state(40, "*/*/System_call"), {"Threads/9/System_call": "write"})

    def test_known_and_unknown_time_add_up_to_the_range(self):
        self.given_hole()
        self.assertEqual(
            self.table("threads", TIMES, "--sort", "tid"),
            [(6, 30, 5, 0, 65), (7, 20, 0, 30, 50), (8, 20, 5, 15, 60), (9, 80, 0, 15, 5)],
        )
        self.assertEqual(
            self.table("threads", TIMES, "--tid", 7, "--begin", 30, "--end", 80),
            [(7, 0, 0, 10, 40)],
        )

    def test_no_duration_spans_it(self):
        self.given_hole()
        self.assertEqual(
            self.table("syscalls", "name,total_ns,incomplete"),
            [("write", 67, 0), ("poll", 0, 1), ("read", 0, 1)],
        )
        self.assertEqual(
            self.table("sched-latency", "tid,count,incomplete"), [(8, 1, 0), (6, 0, 1)]
        )
        self.assertEqual(self.table("interrupts", "count,incomplete"), [(0, 1)])
        self.assertEqual(self.table("sched-slices", "end_ns,end_state", "--tid", 7), [(20, None)])

    def test_the_figures_that_it_puts_in_doubt_are_warned_of(self):
        self.given_hole()
        for table in "threads", "processes", "cpus":
            self.assertIn("counts as user_ns", self.warnings(table))
        self.assertNotIn("counts twice", self.warnings("syscalls"))
        self.given(
            "0 cpu0 switch 0 7;  10 cpu0 enter read;  20 cpu0 discard 5;  60 cpu0 leave read"
        )
        self.assertEqual(self.table("syscalls", "name,incomplete"), [("read", 2)])
        self.assertIn("1 call in 'incomplete'", self.warnings("syscalls"))

    def test_it_is_listed_and_warned_of_and_is_no_contradiction(self):
        self.given_hole()
        self.assertEqual(self.table("losses", "cpu,kind,count"), [(0, "events", 5)])
        self.assertIn("discarded", self.warnings())
        self.assertNotIn("contradicted", self.warnings())

    def test_a_thread_that_leaves_its_cpu_during_it_is_unknown(self):
        self.given("""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  10 cpu0 tick;  10 cpu0 discard 1
            20 cpu1 switch 8 0 S;  30 cpu1 waking 8;  40 cpu1 switch 0 8;  50 cpu0 tick""")
        self.assertEqual(
            self.history("Threads/8/Status"),
            [(0, 20, "user"), (20, 40, "unknown"), (40, 50, "user")],
        )
        self.assertEqual(self.table("sched-latency", "count,incomplete"), [(0, 1)])

    def test_a_tid_that_runs_again_after_it_is_another_thread(self):
        for death in 5, 15:  # before the hole, and during it
            with self.subTest(death):
                self.given(f"""
                    0 cpu1 fork 1 7;  0 cpu1 switch 0 7;  {death} cpu1 switch 7 0 X;  10 cpu0 tick
                    10 cpu0 discard 1;  50 cpu0 switch 0 7;  70 cpu0 tick""")
                self.assertEqual(self.table("threads", "fork_ns,cpu_ns"), [(None, 20), (0, death)])

    def test_without_switches_any_caller_may_have_moved_into_it(self):
        for start, end in (5, 60), (5, 30), (20, 30), (20, 60):
            with self.subTest(start=start, end=end):
                self.given(f"""
                    0 cpu0 enter read ctx_tid=8;  10 cpu0 leave read ctx_tid=8;  10 cpu0 discard 2
                    {start} cpu1 enter read ctx_tid=7;  {end} cpu1 leave read ctx_tid=7
                    50 cpu0 tick
                    70 cpu1 enter read ctx_tid=7;  73 cpu1 leave read ctx_tid=7""")
                self.assertEqual(self.table("syscalls", "count,total_ns,incomplete"), [(2, 13, 1)])


class Contradictions(KernelCase):
    def check_warning(self):
        self.assertIn("1 event contradicted those before", self.warnings())

    def test_a_switch_from_a_thread_that_was_not_there(self):
        self.given("""
            0 cpu0 switch 0 8;  2 cpu0 enter read;  5 cpu0 switch 8 7 S;  30 cpu0 switch 8 0 S
            40 cpu0 waking 9""")
        self.check_warning()
        self.assertEqual(
            self.table("threads", TIMES, "--tid", "7,8"), [(8, 5, 0, 10, 25), (7, 0, 0, 0, 40)]
        )
        self.assertEqual(self.table("cpus", "busy_ns,idle_ns,unknown_ns"), [(5, 10, 25)])
        self.assertEqual(self.history("Threads/7/Status")[-1], (30, 40, "unknown"))
        self.assertEqual(self.history("Threads/8/System_call"), [(2, 30, "read")])

    def test_a_thread_on_two_cpus(self):
        self.given("0 cpu0 switch 0 7;  10 cpu1 switch 0 7;  30 cpu0 tick")
        self.check_warning()
        self.assertEqual(self.table("threads", "cpu_ns,unknown_ns"), [(20, 10)])
        self.assertEqual(
            self.state(20, "CPUs/*/Current_thread"),
            {"CPUs/0/Current_thread": "unknown", "CPUs/1/Current_thread": 7},
        )

    def test_two_entries_of_calls(self):
        self.given("0 cpu0 switch 0 7;  1 cpu0 enter f;  50 cpu0 enter f;  52 cpu0 leave f")
        self.check_warning()
        self.assertEqual(self.table("syscalls", "count,total_ns,incomplete"), [(1, 2, 1)])

    def test_two_entries_of_handlers(self):
        self.given("0 cpu0 switch 0 7;  1 cpu0 irq 5 a;  50 cpu0 irq 5 a;  52 cpu0 irq_end 5")
        self.check_warning()
        self.assertEqual(self.table("interrupts", "count,total_ns,incomplete"), [(1, 2, 1)])

    def test_the_exit_of_another_handler(self):
        self.given("0 cpu0 switch 0 7;  1 cpu0 softirq 1;  50 cpu0 softirq_end 2")
        self.check_warning()
        self.assertEqual(self.table("interrupts", "count,incomplete"), [(0, 1), (0, 1)])

    def test_a_call_within_a_handler(self):
        self.given("0 cpu0 switch 0 7;  1 cpu0 timer;  5 cpu0 enter f;  9 cpu0 tick")
        self.check_warning()
        self.assertEqual(self.history("CPUs/0/Status")[-1], (5, 9, "syscall"))
