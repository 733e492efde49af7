"""The critical path of a thread: what it follows, and what it refuses to guess."""

from kernel_trace import write_trace
from why_case import CHAIN, WhyCase

PERF = {"tracer_name": "perf", "kernel_release": None, "release": "6.1.0"}


class Chains(WhyCase):
    def test_a_wait_is_replaced_by_the_path_of_its_waker(self):
        self.given(CHAIN)
        self.assertEqual(
            self.path(7, "start_ns,end_ns,tid,state,depth,waiter_tid,syscall,object,preempted_by"),
            [
                (0, 10, 7, "running", 0, None, None, None, None),
                (10, 50, 9, "timer", 2, 8, "nanosleep", None, None),
                (50, 55, 9, "runnable", 2, 8, "nanosleep", None, 5),
                (55, 60, 9, "running", 2, 8, None, None, None),
                (60, 62, 8, "runnable", 1, 7, "read", "fd 3", None),
                (62, 70, 8, "running", 1, 7, None, None, None),
                (70, 73, 7, "runnable", 0, None, "futex", "futex 0x1000", None),
                (73, 100, 7, "running", 0, None, None, None, None),
            ],
        )
        self.assertEqual(self.why("--tid", 7).stderr, "")

    def test_a_wake_up_after_the_range_explains_a_wait_in_it(self):
        self.given(CHAIN)
        self.assertEqual(self.between(7, 20, 30), [(20, 30, 9, "timer")])

    def test_it_is_a_table_like_any_other(self):
        self.given(CHAIN)
        flags = "--tid", 7, "--sort", "duration_ns", "--limit", 1
        self.assertEqual(self.table("critical-path", "tid,duration_ns", *flags), [(9, 40)])

    def test_a_wait_for_a_cpu_is_cut_by_who_had_it(self):
        self.given("""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 4;  10 cpu0 switch 7 8 R+;  20 cpu0 switch 8 9 S
            30 cpu0 migrate 7 1;  40 cpu1 switch 4 7 S;  50 cpu1 waking 8""")
        self.assertEqual(
            self.between(7, 10, 40, "end_ns,state,cpu,preempted_by,cause"),
            [
                (20, "runnable", 0, 8, "t8"),
                (30, "runnable", 0, 9, "t9"),
                (40, "runnable", 1, 4, "t4"),
            ],
        )

    def test_nobody_is_blamed_if_the_move_to_another_cpu_was_not_traced(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu0 switch 7 8 R+;  40 cpu1 switch 0 7;  50 cpu1 waking 9""")
        self.assertEqual(self.between(7, 10, 40, "state,preempted_by"), [("runnable", None)])

    def test_before_a_waker_was_forked_its_parent_stands_in(self):
        self.given("""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  10 cpu0 switch 7 0 S;  20 cpu1 fork 8 9
            20 cpu1 wakeup_new 9;  25 cpu0 switch 0 9;  30 cpu0 waking 7;  40 cpu0 tick""")
        self.assertEqual(
            self.between(7, 10, 30, "end_ns,tid,state,depth"),
            [(20, 8, "running", 2), (25, 9, "runnable", 1), (30, 9, "running", 1)],
        )

    def test_a_wake_up_that_comes_before_the_switch_is_kept_for_it(self):
        self.given("""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  9 cpu1 waking 7;  10 cpu0 switch 7 0 S
            12 cpu1 wakeup 7;  15 cpu0 switch 0 7;  20 cpu0 tick""")
        self.assertEqual(set(self.between(7, 10, 15, "tid,state")), {(7, "runnable")})

    def test_a_waker_that_is_new_to_the_trace_has_its_name_throughout(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu0 switch 7 0 S;  19 cpu0 timer;  20 cpu0 waking 8
            21 cpu0 timer_end;  25 cpu0 switch 0 8;  30 cpu0 waking 7;  40 cpu0 tick""")
        self.assertEqual(
            self.between(7, 10, 30, "name,state"),
            [("t8", "timer"), ("t8", "runnable"), ("t8", "running")],
        )

    def test_a_chain_of_100000_links_ends(self):
        count = 100_000
        lines = [f"{i} cpu0 switch {i} {i + 1} S" for i in range(count)]
        for i, tid in enumerate(range(count, 1, -1)):
            time = count + 2 * i
            lines += [f"{time} cpu0 waking {tid - 1}", f"{time + 1} cpu0 switch {tid} {tid - 1} S"]
        self.given("\n".join(lines), packet_events=5000)
        self.assertEqual(
            self.between(1, count - 1, count, "tid,state,depth"), [(count, "running", count - 1)]
        )
        self.assertIn(
            "further on",
            self.why("--tid", 1, "--end", count // 2 + 9, "--begin", count // 2).stdout,
        )

    def test_a_cycle_ends(self):
        # On a coarse clock, each of the two wakes the other at one instant.
        self.given("""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  10 cpu0 switch 7 0 S;  10 cpu1 switch 8 0 S
            20 cpu0 switch 0 7;  20 cpu0 waking 8;  20 cpu0 switch 7 0 S
            20 cpu1 switch 0 8;  20 cpu1 waking 7;  30 cpu0 tick""")
        self.assertEqual(self.between(8, 10, 20, "start_ns,end_ns,state"), [(10, 20, "unknown")])


class Causes(WhyCase):
    def cause(self, events, columns="tid,state", **options):
        """Of the sleep of 7 from 10 to 50, given the EVENTS on cpu1, where 8 runs."""
        start = "0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  10 cpu0 switch 7 0 S"
        self.given(f"{start};  {events};  60 cpu0 switch 0 7;  70 cpu0 tick", **options)
        return self.between(7, 10, 50, columns)

    def test_the_innermost_context_decides(self):
        for state, events in [
            ("timer", "timer"),
            ("timer", "softirq 1"),
            ("timer", "softirq 8"),
            ("timer", "irq 27 arch_timer"),
            ("timer", "irq 9 clock;  49 cpu1 timer_hrtimer_expire_entry"),
            ("network", "softirq 3"),
            ("disk", "softirq 4"),
            ("disk", "irq 9 virtio;  49 cpu1 block_rq_complete"),
            ("interrupt", "softirq 7"),
            ("interrupt", "softirq 4;  49 cpu1 irq 9 keyboard"),
            (
                "interrupt",
                "irq 9 a;  46 cpu1 block_rq_complete;  47 cpu1 irq_end 9;  48 cpu1 irq 9 a",
            ),
        ]:
            with self.subTest(events):
                self.assertEqual(self.cause(f"45 cpu1 {events};  50 cpu1 waking 7"), [(7, state)])

    def test_an_interrupt_is_named(self):
        self.assertEqual(
            self.cause("45 cpu1 irq 9 i8042;  50 cpu1 waking 7", "cause"), [("i8042",)]
        )

    def test_an_hrtimer_is_seen_without_its_interrupt(self):
        entry, leave = "cpu1 timer_hrtimer_expire_entry", "cpu1 timer_hrtimer_expire_exit"
        self.assertEqual(self.cause(f"45 {entry};  50 cpu1 waking 7;  51 {leave}"), [(7, "timer")])
        self.assertEqual(
            self.cause(f"45 {entry};  46 {leave};  50 cpu1 waking 7"), [(8, "running")]
        )

    def test_an_hrtimer_without_exits_claims_no_later_wake_up(self):
        events = "20 cpu1 timer_hrtimer_expire_entry;  50 cpu1 waking 7"
        self.assertEqual(self.cause(events), [(8, "running")])

    def test_a_packet_on_loopback_leads_to_its_sender(self):
        events = """40 cpu1 net_dev_queue skbaddr=64 name={0};  45 cpu1 softirq 3
            46 cpu1 net_if_receive_skb skbaddr=64 name={0};  50 cpu1 waking 7"""
        self.assertEqual(
            self.cause(events.format("lo"), "end_ns,tid,state"),
            [(40, 8, "running"), (50, 7, "network")],
        )
        self.assertEqual(self.cause(events.format("eth0")), [(7, "network")])

    def test_a_threaded_interrupt_never_blames_the_thread_that_it_landed_on(self):
        self.given("""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 4 next_comm=irq/30-wifi
            1 cpu1 switch 4 9 S prev_comm=irq/30-wifi;  10 cpu0 switch 7 0 S
            20 cpu1 irq 30 wifi;  21 cpu1 irq_end 30;  22 cpu1 waking 4 1
            25 cpu1 switch 9 4 R+ next_comm=irq/30-wifi;  30 cpu1 waking 7;  40 cpu0 tick""")
        self.assertEqual(
            self.between(7, 10, 30, "tid,state"),
            [(4, "interrupt"), (4, "runnable"), (4, "running")],
        )

    def test_the_tables_clear_the_same_threads(self):
        timer = "20 cpu0 timer_hrtimer_expire_entry;  {};  23 cpu0 timer_hrtimer_expire_exit"
        for name, around, state, kind in [
            ("irq/30-wifi", "{}", "interrupt", "irq"),
            ("ksoftirqd/0", "{}", "interrupt", "softirq"),
            ("sleeper", timer, "timer", "irq"),
            ("worker", "{}", "running", "thread"),
        ]:
            with self.subTest(name):
                # The wake-up is the first that the trace shows of thread 4.
                wake = around.format(f"22 cpu0 waking 4 comm={name}")
                self.given(f"""
                    0 cpu0 switch 0 9;  {wake};  25 cpu0 switch 9 4 R+ next_comm={name}
                    40 cpu0 tick""")
                self.assertEqual(self.between(4, 10, 25, "state"), [(state,), ("runnable",)])
                for table in "wakeups", "wakeup-pairs":
                    self.assertEqual(
                        self.table(table, "waker_kind,waker_tid"),
                        [(kind, 9 if kind == "thread" else None)],
                    )

    def test_nor_does_the_thread_that_takes_over_softirqs(self):
        self.given("""
            0 cpu0 switch 0 4;  10 cpu0 switch 4 9 S prev_comm=ksoftirqd/0
            20 cpu0 softirq 3;  21 cpu0 softirq_end 3;  22 cpu0 waking 4;  30 cpu0 tick""")
        self.assertEqual(self.between(4, 10, 22, "tid,state"), [(4, "interrupt")])

    def test_perfs_flags_tell_of_an_interrupt_that_was_not_traced(self):
        switch = "sched:sched_switch prev_prio=120 next_prio=120"
        for flags, expected in (0x01, (8, "running")), (0x09, (7, "interrupt")):
            script = f"""
                0 cpu0 {switch} prev_pid=0 prev_state=0 next_pid=7
                0 cpu1 {switch} prev_pid=0 prev_state=0 next_pid=8
                10 cpu0 {switch} prev_pid=7 prev_state=1 next_pid=0
                50 cpu1 sched:sched_waking pid=7 ctx_common_flags={flags};  70 cpu0 tick"""
            self.given(script, declared="", **PERF)
            self.assertEqual(self.between(7, 10, 50, "tid,state"), [expected])
            done = self.why("--tid", 7)
            self.assertEqual(done.stderr, "")
            self.assertEqual("-e 'irq:*'" in done.stdout, "interrupt" in expected)


class Unknown(WhyCase):
    START = "0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  10 cpu0 switch 7 0 S"

    def test_a_sleep_across_a_loss(self):
        self.given(f"""{self.START};  20 cpu1 discard 0;  30 cpu1 discard 5
            40 cpu1 switch 8 9;  50 cpu1 waking 7;  60 cpu0 switch 0 7;  70 cpu0 tick""")
        self.assertEqual(
            set(self.between(7, 10, 50, "tid,state,cause")), {(7, "unknown", "events are missing")}
        )
        self.assertEqual(self.between(7, 50, 70, "state"), [("runnable",), ("running",)])

    def test_each_has_its_reason(self):
        for events, reason in [
            ("60 cpu1 waking 9", "it slept until the trace ended"),
            ("55 cpu0 switch 0 7;  60 cpu1 waking 9", "its wake-up was not traced"),
            ("55 cpu2 waking 7", "what ran on its waker's CPU is not known"),
            ("11 cpu1 waking 7;  55 cpu0 switch 7 0 S", "its events contradict one another"),
            ("11 cpu1 waking 7;  55 cpu0 switch 7 0 X", "its events contradict one another"),
        ]:
            with self.subTest(events):
                self.given(f"{self.START};  {events};  70 cpu0 tick")
                self.assertEqual(self.between(7, 20, 50, "state,cause"), [("unknown", reason)])

    def test_an_open_range_is_the_life_of_the_thread_and_a_given_one_is_kept(self):
        self.given("""0 cpu0 tick;  10 cpu0 switch 0 7;  20 cpu0 switch 7 0 X
            25 cpu0 waking 9;  30 cpu0 tick""")
        self.assertEqual(self.path(7), [(10, 20, 7, "running")])
        self.assertEqual(
            self.between(7, 5, 30, "start_ns,end_ns,tid,cause"),
            [
                (5, 10, 7, "the trace has not shown it yet"),
                (10, 20, 7, None),
                (20, 30, 7, "it had exited"),
            ],
        )


class Refusals(WhyCase):
    def test_missing_events_are_named_for_the_traces_own_tracer(self):
        self.given("0 cpu0 switch 0 7;  9 cpu0 tick")
        for flags in [], ["--tid", 7], ["--span", "request"]:
            self.assertIn("enable-event --kernel 'sched_wak*'", self.why(*flags, status=1).stderr)
        self.trace = write_trace(self.folder / "perf", "0 cpu0 tick", **PERF)
        self.assertIn("perf record -a -e 'sched:sched_wak*'", self.why(status=1).stderr)

    def test_events_whose_lack_can_mislead_are_warned_of_on_every_run(self):
        self.given("0 cpu0 switch 0 7;  5 cpu0 wakeup 8;  9 cpu0 tick", declared="")
        for _ in range(2):
            warnings = self.why("--tid", 7).stderr
            self.assertIn("no sched_waking", warnings)
            self.assertIn("record irq_*", warnings)

    def test_a_path_is_that_of_one_thread_that_is_there(self):
        self.given(CHAIN)
        self.assertIn("no thread 77", self.why("--tid", 77, status=1).stderr)
        self.assertIn("one thread", self.why("--tid", "7,8", status=2).stderr)
        self.assertIn("leave out --cpu", self.why("--tid", 7, "--cpu", 0, status=2).stderr)

    def test_a_condition_that_is_on_no_column_may_lack_its_span(self):
        self.given(CHAIN)
        for flags in [], ["--tid", 7]:
            self.assertIn("add --span", self.why(*flags, "--where", "id=57", status=2).stderr)
            self.why(*flags, "--where", "tid=7")

    def test_of_two_holders_of_a_tid_it_takes_the_first_and_says_so(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu0 switch 7 8 X;  20 cpu0 fork 8 7;  25 cpu0 switch 8 7 S
            30 cpu0 waking 8""")
        self.assertEqual(self.path(7), [(0, 10, 7, "running")])
        self.assertIn("--begin 0.000000020", self.why("--tid", 7).stderr)
        self.assertEqual(self.between(7, 20, 30, "state"), [("runnable",), ("running",)])
