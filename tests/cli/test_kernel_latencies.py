"""What is measured between two events: wake-ups, system calls and interrupts."""

from kernel_trace import KernelCase

WAIT = "tid,start_ns,duration_ns"
WAKER = "tid,waker_kind,waker_tid,waker"


class Wakeups(KernelCase):
    def test_a_wait_starts_at_waking_where_that_is_traced(self):
        self.given("10 cpu1 waking 7;  14 cpu0 wakeup 7;  30 cpu0 switch 0 7")
        self.assertEqual(self.table("wakeups", WAIT), [(7, 10, 20)])

    def test_it_starts_at_wakeup_if_waking_is_only_declared(self):
        self.given("14 cpu0 wakeup 7;  30 cpu0 switch 0 7", declared="0 cpu0 waking 7")
        self.assertEqual(self.table("wakeups", WAIT), [(7, 14, 16)])

    def test_cpus_are_merged_by_time_and_not_read_in_turn(self):
        self.given("""
            20 cpu0 switch 0 7;  30 cpu0 switch 7 0 S;  9002 cpu0 switch 0 7
            10 cpu1 wakeup 7;  9000 cpu1 wakeup 7""")
        self.assertEqual(self.table("wakeups", WAIT), [(7, 10, 10), (7, 9000, 2)])

    def test_of_two_wakeups_the_first_came_to_nothing(self):
        self.given("0 cpu1 waking 7;  881000 cpu1 waking 7;  881020 cpu0 switch 0 7")
        self.assertEqual(self.table("sched-latency", "count,max_ns,incomplete"), [(1, 20, 1)])

    RACE = "0 cpu0 switch 0 7;  0 cpu1 switch 0 9;  10 cpu1 waking 7;  11 cpu0 switch 7 0 S;"

    def test_woken_just_before_it_blocks_a_thread_waits_from_the_wakeup(self):
        self.given(self.RACE + "12 cpu0 wakeup 7;  50 cpu0 switch 0 7")
        self.assertEqual(
            self.history("Threads/7/Status"),
            [(0, 11, "user"), (11, 12, "blocked"), (12, 50, "runnable")],
        )
        self.assertEqual(self.table("wakeups", WAIT + ",waker_tid"), [(7, 12, 38, 9)])

    def test_or_from_the_switch_if_wakeup_is_not_traced(self):
        self.given(self.RACE + "50 cpu0 switch 0 7")
        self.assertEqual(self.history("Threads/7/Status"), [(0, 11, "user"), (11, 50, "runnable")])
        self.assertEqual(self.table("wakeups", WAIT + ",waker_tid"), [(7, 11, 39, 9)])

    def test_a_thread_that_is_woken_and_stays_on_its_cpu_has_no_latency(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu1 waking 7;  11 cpu1 wakeup 7;  20 cpu0 switch 7 0 S
            60 cpu1 waking 7;  61 cpu1 wakeup 7;  65 cpu0 switch 0 7""")
        self.assertEqual(self.table("sched-latency", "count,total_ns,incomplete"), [(1, 5, 0)])
        self.assertEqual(self.table("threads", "blocked_ns,runnable_ns"), [(40, 5)])

    def test_a_wakeup_from_before_a_call_does_not_end_a_sleep_in_it(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu1 waking 7;  15 cpu0 enter read;  20 cpu0 switch 7 0 S
            30 cpu0 tick""")
        self.assertEqual(self.history("Threads/7/Status")[-1], (20, 30, "blocked"))

    def test_neither_a_wakeup_nor_a_migration_changes_a_thread_on_a_cpu(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu0 timer;  12 cpu1 waking 7;  14 cpu1 migrate 7 1
            20 cpu0 timer_end;  30 cpu0 tick""")
        self.assertEqual(
            self.history("Threads/7/Status"),
            [(0, 10, "user"), (10, 20, "interrupted"), (20, 30, "user")],
        )

    def test_waits_after_preemption_are_kept_apart(self):
        self.given("""
            0 cpu0 waking 7;  3 cpu0 switch 0 7;  10 cpu0 switch 7 8 R+;  30 cpu0 switch 8 7 S
            40 cpu0 switch 7 0;  45 cpu0 switch 0 7""")
        columns = "count,total_ns,preempted_count,preempted_ns,preempted_max_ns"
        self.assertEqual(self.table("sched-latency", columns), [(1, 3, 2, 25, 20)])
        self.assertEqual(self.table("threads", "runnable_ns,preemptions", "--tid", 7), [(28, 2)])

    def test_the_waker_is_the_innermost_context_and_never_the_interrupted_thread(self):
        self.given("""
            0 cpu0 switch 0 9;  1 cpu0 waking 1;  2 cpu0 softirq 3;  3 cpu0 waking 2
            4 cpu0 irq 30 disk;  5 cpu0 waking 3;  6 cpu0 irq_end 30;  7 cpu0 softirq_end 3
            8 cpu0 timer;  9 cpu0 waking 4;  10 cpu0 timer_end;  11 cpu1 switch 6 0 S
            12 cpu1 waking 5;  21 cpu1 switch 0 1;  22 cpu1 switch 1 2;  23 cpu1 switch 2 3
            24 cpu1 switch 3 4;  25 cpu1 switch 4 5""")
        self.assertEqual(
            self.table("wakeups", WAKER),
            [
                (1, "thread", 9, "t9"),
                (2, "softirq", None, "NET_RX"),
                (3, "irq", None, "disk"),
                (4, "vector", None, "local_timer"),
                (5, None, None, None),
            ],
        )

    def test_a_threaded_handler_is_woken_by_its_interrupt(self):
        self.given("""
            0 cpu0 switch 0 9;  10 cpu0 irq 30 wifi;  11 cpu0 irq_end 30
            12 cpu0 waking 5 comm=irq/30-wifi;  15 cpu0 switch 9 5 next_comm=irq/30-wifi""")
        self.assertEqual(self.table("wakeups", "waker_kind,waker_tid"), [("irq", None)])


class Calls(KernelCase):
    def test_a_call_lasts_through_a_sleep_and_may_end_on_another_cpu(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu0 enter read;  15 cpu0 switch 7 8 S;  16 cpu0 enter read
            18 cpu0 leave read;  50 cpu1 switch 0 7;  52 cpu1 leave read 99;  60 cpu1 tick""")
        self.assertEqual(
            self.table("syscall-log", "tid,cpu,start_ns,duration_ns,ret"),
            [(8, 0, 16, 2, 0), (7, 0, 10, 42, 99)],
        )
        self.assertEqual(self.history("Threads/7/System_call"), [(10, 52, "read")])
        self.assertEqual(self.table("threads", "syscall_ns,user_ns", "--tid", 7), [(7, 18)])

    def test_errors_are_the_returns_from_minus_4095_to_minus_1(self):
        returns = [0, 1, -1, -4095, -4096, -(2**63)]
        calls = (f"{t} cpu0 enter mmap;  {t} cpu0 leave mmap {r}" for t, r in enumerate(returns))
        self.given("0 cpu0 switch 0 7;" + ";".join(calls))
        self.assertEqual(self.table("syscalls", "count,errors"), [(6, 2)])

    def test_percentiles_are_by_nearest_rank(self):
        calls = (f"{n}000 cpu0 enter f;  {n * 1001} cpu0 leave f" for n in range(1, 201))
        self.given("0 cpu0 switch 0 7;" + ";".join(calls))
        columns = "min_ns,mean_ns,p50_ns,p90_ns,p99_ns,max_ns,max_start_ns,histogram"
        histogram = "1:1 2:2 4:4 8:8 16:16 32:32 64:64 128:73"
        self.assertEqual(
            self.table("syscalls", columns), [(1, 100, 100, 180, 198, 200, 200_000, histogram)]
        )

    def test_a_call_that_lacks_an_end_is_counted_and_has_no_duration(self):
        self.given("0 cpu0 switch 0 7;  10 cpu0 leave poll;  20 cpu0 enter read;  30 cpu0 tick")
        self.assertEqual(
            self.table("syscalls", "name,count,max_ns,incomplete"),
            [("poll", 0, None, 1), ("read", 0, None, 1)],
        )
        self.assertEqual(self.table("syscall-log", "name"), [])
        self.assertEqual(self.warnings(), "")

    def test_the_exit_of_another_call_ends_no_pair(self):
        self.given("0 cpu0 switch 0 7;  10 cpu0 enter read;  90 cpu0 leave write")
        self.assertEqual(
            self.table("syscalls", "name,count,incomplete"), [("read", 0, 1), ("write", 0, 1)]
        )

    def test_execveat_returns_as_execve(self):
        self.given("0 cpu0 switch 0 7;  10 cpu0 enter execveat;  90 cpu0 leave execve")
        self.assertEqual(self.table("syscalls", "name,total_ns,incomplete"), [("execveat", 80, 0)])

    def test_a_return_from_a_signal_handler_needs_no_exit(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu0 enter rt_sigreturn;  20 cpu0 enter read
            25 cpu0 leave read""")
        self.assertEqual(self.table("syscall-log", "name,duration_ns"), [("read", 5)])
        self.assertEqual(self.warnings(), "")

    def test_without_switches_a_tid_context_pairs_them(self):
        self.given("""
            0 cpu0 enter read ctx_tid=7 ctx_procname=a;  5 cpu0 enter read ctx_tid=8 ctx_procname=b
            7 cpu0 leave read ctx_tid=8 ctx_procname=b;  30 cpu1 leave read ctx_tid=7 ctx_procname=a
            """)
        self.assertEqual(
            self.table("syscall-log", "tid,comm,duration_ns"), [(8, "b", 2), (7, "a", 30)]
        )


class Interrupts(KernelCase):
    def test_an_exit_with_no_entry_is_counted_and_changes_nothing(self):
        for stray in "irq_end 9", "softirq_end 9", "timer_end":
            with self.subTest(stray):
                self.given(
                    f"10 cpu0 {stray};  20 cpu0 switch 0 7;  30 cpu0 tick",
                    declared="0 cpu0 irq 9 a;  0 cpu0 softirq 9;  0 cpu0 timer",
                )
                self.assertEqual(self.table("interrupts", "count,incomplete"), [(0, 1)])
                self.assertEqual(self.history("CPUs/0/Status"), [(20, 30, "user")])
                self.assertEqual(self.table("threads", "tid,cpu_ns"), [(7, 10)])

    def test_handlers_that_share_a_line_are_told_apart(self):
        self.given("""
            0 cpu0 irq 16 a;  1 cpu1 irq 16 b;  3 cpu0 irq_end 16;  3 cpu0 irq 16 b
            8 cpu0 irq_end 16;  9 cpu1 irq_end 16""")
        self.assertEqual(
            self.table("interrupts", "number,name,count,total_ns"),
            [(16, "b", 2, 13), (16, "a", 1, 3)],
        )
        self.assertEqual(self.history("CPUs/0/IRQs/16/a"), [(0, 3, 0)])

    def test_a_line_is_set_while_any_cpu_is_in_its_handler(self):
        self.given("0 cpu0 irq 5 a;  2 cpu1 irq 5 a;  4 cpu1 irq_end 5;  9 cpu0 irq_end 5")
        self.assertEqual(self.history("IRQs/5/a"), [(0, 2, 0), (2, 4, 1), (4, 9, 0)])

    def test_a_raised_softirq_is_not_what_the_cpu_does(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu0 raise 3;  20 cpu0 softirq 3;  25 cpu0 raise 3
            30 cpu0 softirq_end 3;  40 cpu0 tick""")
        vector = [(10, 20, "raised"), (20, 25, "running"), (25, 30, "running+raised")]
        self.assertEqual(self.history("CPUs/0/Soft_IRQs/3"), [*vector, (30, 40, "raised")])
        self.assertEqual(self.history("Soft_IRQs/3"), [*vector, (30, 40, "raised")])
        self.assertEqual(
            self.history("CPUs/0/Status"), [(0, 20, "user"), (20, 30, "softirq"), (30, 40, "user")]
        )
        self.assertEqual(self.history("Threads/7/Status")[-1], (30, 40, "user"))

    def test_the_delay_of_a_softirq_is_from_the_first_raise_that_it_serves(self):
        self.given("""
            0 cpu0 raise 1;  4 cpu0 raise 1;  10 cpu0 softirq 1;  11 cpu0 raise 1
            12 cpu0 softirq_end 1;  15 cpu0 softirq 1;  16 cpu0 softirq_end 1;  17 cpu1 raise 1
            20 cpu0 softirq 1;  21 cpu0 softirq_end 1""")
        self.assertEqual(self.table("interrupt-log", "raise_ns"), [(10,), (4,), (None,)])
        self.assertEqual(self.table("interrupts", "raise_mean_ns,raise_max_ns"), [(7, 10)])

    def test_a_hard_interrupt_within_a_softirq_within_a_call(self):
        self.given("""
            0 cpu0 switch 0 7;  5 cpu0 enter read;  10 cpu0 softirq 4;  12 cpu0 irq 30 disk
            15 cpu0 irq_end 30;  20 cpu0 timer;  24 cpu0 timer_end;  30 cpu0 softirq_end 4
            40 cpu0 leave read""")
        self.assertEqual(
            self.history("Threads/7/Status"),
            [(0, 5, "user"), (5, 10, "syscall"), (10, 30, "interrupted"), (30, 40, "syscall")],
        )
        self.assertEqual(
            self.table("interrupts", "kind,name,total_ns,net_ns"),
            [("softirq", "BLOCK", 20, 13), ("vector", "local_timer", 4, 4), ("irq", "disk", 3, 3)],
        )
        self.assertEqual(self.table("cpus", "syscall_ns,softirq_ns,irq_ns"), [(15, 13, 7)])
        self.assertEqual(self.table("threads", "cpu_ns,interrupted_ns"), [(40, 20)])
        self.assertEqual(self.history("CPUs/0/IRQs/236"), [(20, 24, 0)])

    def test_without_switches_a_caller_that_moves_leaves_its_last_cpus_handler_alone(self):
        self.given("""
            0 cpu0 enter read ctx_tid=7;  5 cpu0 raise 1;  10 cpu0 timer
            12 cpu1 leave read ctx_tid=7;  14 cpu0 timer_end;  15 cpu0 softirq 1
            16 cpu0 softirq_end 1;  20 cpu1 timer;  21 cpu1 timer_end""")
        self.assertEqual(
            self.table("interrupt-log", "duration_ns,raise_ns,tid"),
            [(4, None, None), (1, 10, None), (1, None, None)],
        )

    def test_an_interrupt_of_an_idle_cpu_is_busy_time_but_no_threads(self):
        self.given("0 cpu0 switch 7 0 S;  10 cpu0 timer;  14 cpu0 timer_end;  20 cpu0 tick")
        self.assertEqual(self.table("cpus", "busy_ns,idle_ns"), [(4, 16)])
        self.assertEqual(self.table("threads", "tid,cpu_ns"), [(7, 0)])
