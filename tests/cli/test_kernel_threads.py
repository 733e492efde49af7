"""Threads: their switches, their states, and who is who through forks, execs and exits."""

from kernel_trace import KernelCase

TIMES = "tid,cpu_ns,runnable_ns,blocked_ns,unknown_ns"


class Switches(KernelCase):
    def test_a_life_is_split_into_running_blocked_and_runnable(self):
        self.given("""
            0 cpu0 tick;  10 cpu0 switch 0 7;  30 cpu0 switch 7 0 S;  70 cpu0 waking 7
            75 cpu0 switch 0 7;  100 cpu0 tick""")
        self.assertEqual(
            self.history("Threads/7/Status"),
            [(10, 30, "user"), (30, 70, "blocked"), (70, 75, "runnable"), (75, 100, "user")],
        )
        self.assertEqual(self.table("threads", TIMES), [(7, 45, 5, 40, 10)])
        self.assertEqual(
            self.table("cpus", "busy_ns,busy_percent,idle_ns,unknown_ns,switches"),
            [(45, 45, 45, 10, 3)],
        )
        self.assertEqual(
            self.table("sched-slices", "start_ns,end_ns,prio,end_state"),
            [(10, 30, 120, "S"), (75, 100, 120, None)],
        )

    def test_every_one_of_several_batches_of_threads_is_counted(self):
        count = 2500
        switches = "".join(f"{10 * tid} cpu0 switch {tid} {tid + 1} S;" for tid in range(count))
        self.given(f"{switches} {10 * count} cpu0 tick")
        self.assertEqual(
            self.table("threads", "tid,cpu_ns"), [(tid + 1, 10) for tid in range(count)]
        )
        self.assertEqual(sum(row[0] for row in self.table("processes", "threads")), count)

    def test_a_switch_sets_names_priorities_and_run_queues(self):
        self.given("""
            0 cpu1 switch 0 7;  10 cpu1 switch 7 8 R+ prev_comm=late prev_prio=25 next_prio=-51
            20 cpu1 switch 8 0 S;  30 cpu0 migrate 7 0;  40 cpu0 sched_pi_setprio tid=7 newprio=3
            50 cpu0 tick""")
        self.assertEqual(self.history("Threads/7/Exec_name"), [(0, 10, "t7"), (10, 50, "late")])
        self.assertEqual(self.history("Threads/7/Prio"), [(0, 10, 20), (10, 40, 25), (40, 50, 3)])
        self.assertEqual(self.history("Threads/7/Current_cpu_rq"), [(0, 30, 1), (30, 50, 0)])
        self.assertEqual(self.history("Threads/8/Current_cpu_rq"), [(10, 20, 1)])
        self.assertEqual(self.state(10, "Threads/8/Prio"), {"Threads/8/Prio": -51})

    def test_of_several_changes_at_one_instant_the_last_holds(self):
        self.given("0 cpu0 switch 0 7;  5 cpu0 switch 7 8;  5 cpu0 switch 8 7;  9 cpu0 tick")
        self.assertEqual(self.history("CPUs/0/Current_thread"), [(0, 9, 7)])

    def test_each_cpu_has_an_idle_thread_of_its_own(self):
        self.given("""
            0 cpu0 switch 0 7;  0 cpu2 switch 0 8;  10 cpu0 switch 7 0 S;  11 cpu2 switch 8 0 S
            20 cpu0 tick""")
        self.assertEqual(
            self.state(10, "Threads/0_*/Status"),
            {"Threads/0_0/Status": "user", "Threads/0_2/Status": "runnable"},
        )
        self.assertEqual(self.table("threads", "tid,cpu_ns"), [(8, 11), (7, 10)])
        self.assertEqual(self.table("cpus", "cpu,busy_ns,idle_ns"), [(0, 10, 10), (2, 11, 9)])
        self.assertEqual(self.warnings(), "")

    def test_before_the_first_switch_no_thread_is_charged(self):
        self.given("0 cpu0 enter read;  4 cpu0 leave read;  10 cpu0 switch 7 0 S;  20 cpu0 tick")
        self.assertEqual(self.state(2, "*/*/*"), {"CPUs/0/Status": "syscall"})
        self.assertEqual(self.table("threads", "tid,cpu_ns,unknown_ns"), [(7, 0, 10)])
        self.assertEqual(self.table("cpus", "syscall_ns,user_ns,idle_ns"), [(4, 6, 10)])

    def test_frequency_is_in_hertz_and_belongs_to_the_cpu_that_is_named(self):
        self.given("0 cpu0 power_cpu_frequency state=4800000 cpu_id=3;  9 cpu0 tick")
        self.assertEqual(self.state(5, "CPUs"), {"CPUs/3/Frequency": 4_800_000_000})


class PrevState(KernelCase):
    def statuses(self, values, **env):
        """The status in which each value leaves a thread."""
        lines = [f"{i} cpu0 switch {i + 1} {i + 2} {value}" for i, value in enumerate(values)]
        self.given("\n".join(lines), **env)
        state = self.state(len(values) - 1, "Threads/*/Status")
        return [state.get(f"Threads/{i + 1}/Status") for i in range(len(values))]

    def test_a_recent_kernel(self):
        self.assertEqual(
            self.statuses([256, 128, 32, 16, 64, 4, 2]),
            ["runnable", "blocked", None, None, "blocked", "waiting", "blocked"],
        )

    def test_an_old_kernel(self):
        self.assertEqual(
            self.statuses([2048, 1026, 64, 130, 512], kernel_release="4.4.0-21-generic"),
            ["runnable", "blocked", None, "blocked", "blocked"],
        )

    def test_a_recent_kernel_under_a_tracer_that_wrote_the_raw_state(self):
        self.assertEqual(
            self.statuses([4096, 128, 64], kernel_release="4.15.0", tracer_minor=10),
            ["runnable", None, "blocked"],
        )

    def test_with_no_version_the_values_tell(self):
        self.assertEqual(self.statuses([256, 64], kernel_release=None), ["runnable", "blocked"])
        self.assertEqual(self.statuses([1024, 64], kernel_release=None), ["runnable", None])

    def test_without_the_field_the_status_is_unknown(self):
        self.assertEqual(self.statuses(["R prev_state=-"]), ["unknown"])


class Lives(KernelCase):
    def test_a_child_starts_runnable_in_its_parents_call(self):
        self.given("""
            0 cpu1 switch 0 7;  5 cpu1 enter clone;  10 cpu1 fork 7 8 7;  12 cpu1 wakeup_new 8 0
            14 cpu1 leave clone 8;  20 cpu0 switch 0 8;  23 cpu0 leave clone;  30 cpu0 waking 9""")
        self.assertEqual(
            self.state(10, "Threads/8"),
            {
                "Threads/8/Current_cpu_rq": 1,
                "Threads/8/Exec_name": "t8",
                "Threads/8/PID": 7,
                "Threads/8/PPID": 7,
                "Threads/8/Status": "runnable",
                "Threads/8/System_call": "clone",
            },
        )
        self.assertEqual(
            self.table("threads", "fork_ns,runnable_ns,syscall_ns,user_ns,unknown_ns", "--tid", 8),
            [(10, 10, 3, 7, 0)],
        )
        self.assertEqual(self.table("syscalls", "name,count,incomplete"), [("clone", 1, 1)])
        self.assertEqual(self.table("wakeups", "tid,duration_ns,waker_tid"), [(8, 8, 7)])
        self.assertEqual(self.table("processes", "threads,cpu_ns", "--pid", 7), [(2, 40)])

    def test_an_exec_renames_at_once_to_15_bytes_of_the_base_name(self):
        self.given("""
            0 cpu0 fork 7 8 child_comm=parent;  10 cpu0 switch 7 8 next_comm=parent
            20 cpu0 exec 8 /usr/bin/a-very-long-program-name;  30 cpu0 tick""")
        self.assertEqual(
            self.history("Threads/8/Exec_name"), [(0, 20, "parent"), (20, 30, "a-very-long-pro")]
        )
        self.assertEqual(self.table("threads", "name", "--tid", 8), [("a-very-long-pro",)])
        self.assertEqual(self.table("threads", "name", "--tid", 8, "--end", 15), [("parent",)])

    def test_a_thread_runs_until_its_last_switch_and_has_a_name_until_it_is_freed(self):
        self.given("""
            0 cpu0 switch 0 7;  5 cpu0 enter exit_group;  10 cpu0 sched_process_exit tid=7
            20 cpu0 switch 7 0 Z;  30 cpu1 free 7;  40 cpu0 leave read""")
        self.assertEqual(self.history("Threads/7/Status"), [(0, 5, "user"), (5, 20, "syscall")])
        self.assertEqual(self.history("Threads/7/Exec_name"), [(0, 30, "t7")])
        self.assertEqual(self.table("threads", "exit_ns,cpu_ns,unknown_ns"), [(20, 20, 0)])
        self.assertIn(("exit_group", 0, 1), self.table("syscalls", "name,count,incomplete"))

    def test_an_exiting_thread_that_sleeps_is_still_one_thread(self):
        self.given("""
            0 cpu0 fork 1 7;  0 cpu0 switch 0 7;  10 cpu0 switch 7 0 Z;  15 cpu0 waking 7
            20 cpu0 switch 0 7;  25 cpu0 switch 7 0 X;  40 cpu0 tick""")
        self.assertEqual(self.table("threads", "tid,cpu_ns,exit_ns"), [(7, 15, 25)])

    REUSE = """
        0 cpu0 fork 5 8 5;  10 cpu0 switch 0 8;  13 cpu0 switch 8 0 X
        20 cpu0 fork 6 8 6 child_comm=second;  30 cpu0 switch 0 8 next_comm=second
        40 cpu1 {};  50 cpu0 tick"""

    def test_a_reused_tid_is_another_thread_whatever_comes_late_of_the_first(self):
        for late in "free 8", "dump 8 5 5":
            with self.subTest(late):
                self.given(self.REUSE.format(late))
                self.assertEqual(
                    self.table("threads", "tid,pid,name,fork_ns,exit_ns,cpu_ns"),
                    [(8, 6, "second", 20, None, 20), (8, 5, "t8", 0, 13, 3)],
                )
                self.assertEqual(self.table("processes", "pid,cpu_ns"), [(6, 20), (5, 3)])
                self.assertEqual(self.history("Threads/8/PID"), [(0, 20, 5), (20, 50, 6)])
                self.assertEqual(self.history("Threads/8/Status")[-1], (30, 50, "user"))

    def test_a_fork_leaves_nothing_of_the_tids_last_holder(self):
        self.given("""
            0 cpu0 fork 5 8 5;  1 cpu0 switch 0 8;  2 cpu0 enter exit;  3 cpu0 switch 8 0 X
            9 cpu0 fork 6 8""")
        self.assertEqual(
            self.state(9, "Threads/8"),
            {"Threads/8/Exec_name": "t8", "Threads/8/PPID": 6, "Threads/8/Status": "runnable"},
        )

    def test_a_reused_pid_is_another_process(self):
        self.given("""
            0 cpu0 fork 1 8;  10 cpu0 switch 0 8;  13 cpu0 switch 8 0 Z;  15 cpu0 free 8
            20 cpu0 fork 1 8;  30 cpu0 switch 0 8;  50 cpu0 tick""")
        self.assertEqual(self.table("processes", "pid,fork_ns,cpu_ns"), [(8, 20, 20), (8, 0, 3)])

    def test_without_forks_a_tid_that_runs_after_its_death_is_another_thread(self):
        self.given("0 cpu0 switch 0 8;  3 cpu0 switch 8 0 X;  10 cpu0 switch 0 8;  30 cpu0 tick")
        self.assertEqual(self.table("threads", "tid,cpu_ns"), [(8, 20), (8, 3)])

    def test_threads_of_unknown_processes_are_grouped_by_name(self):
        self.given("""
            0 cpu0 switch 0 7 next_comm=w;  0 cpu1 switch 0 8 next_comm=w;  0 cpu2 switch 0 9
            10 cpu0 tick""")
        self.assertEqual(
            self.table("processes", "pid,name,threads,cpu_ns"),
            [(None, "w", 2, 20), (None, "t9", 1, 10)],
        )


class ExecByAnotherThanTheLeader(KernelCase):
    """Thread 8 of process 7 execs, and so becomes 7. The dead leader is freed as 8."""

    START = """
        0 cpu0 fork 1 7;  0 cpu0 switch 0 7;  5 cpu0 fork 7 8 7;  10 cpu1 switch 0 8
        20 cpu1 enter execve
        """
    END = "; 60 cpu1 exec 7 /bin/new 8;  70 cpu1 leave execve;  80 cpu0 free 8;  100 cpu1 tick"

    def check(self, middle, cpu_ns):
        self.given(self.START + middle + self.END)
        self.assertEqual(self.warnings(), "")
        self.assertEqual(
            self.table("threads", "tid,pid,name,fork_ns,exit_ns,cpu_ns,unknown_ns"),
            [(7, 7, "new", 5, None, cpu_ns, 0), (7, 7, "t7", 0, 30, 30, 0)],
        )
        self.assertEqual(self.table("processes", "pid,name,threads"), [(7, "new", 2)])
        self.assertEqual(self.table("syscall-log", "tid,name,duration_ns"), [(7, "execve", 50)])
        state = self.state(65, "Threads/[78]/*")
        self.assertEqual(state["Threads/7/System_call"], "execve")
        self.assertEqual(state["Threads/7/PPID"], 1)
        self.assertEqual([path for path in state if "/8/" in path or "/PID" in path], [])
        self.assertEqual(self.history("CPUs/1/Current_thread")[-1][1:], (100, 7))
        self.assertEqual(self.history("Threads/7/Status")[-1], (70, 100, "user"))

    def test_the_exec_tells_first(self):
        self.check("30 cpu0 switch 7 0 Z", cpu_ns=90)

    def test_a_switch_of_the_caller_tells_first(self):
        self.check("30 cpu0 switch 7 0 Z;  40 cpu1 switch 7 0 R+;  45 cpu1 switch 0 7", cpu_ns=85)

    def test_the_last_switch_of_the_leader_tells_first(self):
        self.check("30 cpu0 switch 8 0 X prev_comm=t7", cpu_ns=90)


class StateDump(KernelCase):
    def test_each_status_has_its_word(self):
        self.given(";".join(f"{status} cpu0 dump {10 + status} {status}" for status in range(8)))
        words = ["unknown", "forked", "runnable", "unknown", "unknown", "waiting", "user"]
        self.assertEqual(
            self.state(7, "Threads/*/Status"),
            {f"Threads/{10 + status}/Status": word for status, word in enumerate(words)},
        )
        self.assertEqual(self.state(7, "*/*/Current_cpu_rq"), {"Threads/12/Current_cpu_rq": 0})

    def test_a_row_holds_from_its_own_time(self):
        self.given("""
            0 cpu0 switch 0 1;  10 cpu0 dump 8 5 7;  40 cpu0 waking 8;  45 cpu0 switch 1 8
            50 cpu0 tick""")
        self.assertEqual(self.history("Threads/8/PID"), [(10, 50, 7)])
        self.assertEqual(self.table("threads", TIMES, "--pid", 7), [(8, 5, 5, 30, 10)])

    def test_it_fills_in_only_what_no_event_has_told(self):
        self.given("""
            0 cpu0 switch 0 8 next_comm=live;  5 cpu0 switch 8 0 D prev_comm=live
            10 cpu1 dump 8 2 7;  20 cpu1 dump 8 1 3 ppid=2""")
        self.assertEqual(
            self.state(20, "Threads/8"),
            {
                "Threads/8/Exec_name": "live",
                "Threads/8/PID": 7,
                "Threads/8/PPID": 1,
                "Threads/8/Prio": 20,
                "Threads/8/Status": "blocked",
            },
        )

    def test_it_does_not_revive_the_dead(self):
        self.given("0 cpu0 switch 0 8;  5 cpu0 switch 8 0 Z;  10 cpu1 dump 8 5;  20 cpu0 tick")
        self.assertEqual(self.history("Threads/8/Status"), [(0, 5, "user")])
