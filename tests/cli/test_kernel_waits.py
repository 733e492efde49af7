"""Waits on futexes, and who wakes whom."""

from kernel_trace import KernelCase


def futex(address, op):
    return f"enter futex uaddr={address} op={op}"


class Futexes(KernelCase):
    def setUp(self):
        super().setUp()
        self.given(f"""
            0 cpu0 dump 7 5;  0 cpu0 dump 8 5 7;  0 cpu0 dump 9 5
            0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  0 cpu2 switch 0 9
            10 cpu0 {futex(4096, 128)};  11 cpu2 {futex(4096, 393)};  12 cpu1 {futex(4096, 129)}
            13 cpu1 leave futex 1;  14 cpu2 leave futex -110;  20 cpu0 leave futex
            21 cpu1 {futex(4096, 128)};  22 cpu0 {futex(8192, 129)};  23 cpu0 leave futex
            41 cpu1 leave futex;  50 cpu1 {futex(4096, 128)}""")

    def test_waits_are_summed_by_process_and_address(self):
        columns = "pid,comm,address,operation,threads,wakes,timeouts,count,total_ns,incomplete"
        self.assertEqual(
            self.table("futexes", columns),
            [
                (7, "t7", "0x1000", "wait", 2, 1, 0, 2, 30, 1),
                (9, "t9", "0x1000", "wait_bitset", 1, 0, 1, 1, 3, 0),
            ],
        )

    def test_filters(self):
        self.assertEqual(self.table("futexes", "total_ns", "--tid", 8), [(20,)])
        self.assertEqual(self.table("futexes", "total_ns", "--begin", 15, "--end", 22), [(20,)])
        self.assertEqual(self.table("futexes", "pid", "--where", "address=4096"), [(7,), (9,)])

    def test_threads_of_unknown_processes_meet_at_the_address(self):
        self.given(f"""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  1 cpu0 {futex(16, 0)};  1 cpu1 {futex(16, 0)}
            2 cpu0 leave futex;  3 cpu1 leave futex""")
        self.assertEqual(self.table("futexes", "pid,comm,threads,total_ns"), [(None, None, 2, 3)])

    def test_numbers_of_an_unknown_architecture_are_refused(self):
        script = "0 cpu0 switch 0 7;  1 cpu0 sys_enter id=202;  2 cpu0 sys_exit id=202"
        self.given(script, tracer_name="ftrace")
        for table in ["futexes", "file-io"]:
            self.assertIn("record syscalls:* in place of raw_syscalls:*", self.refusal(table))

    def test_advice_where_only_other_calls_were_traced(self):
        self.given("0 cpu0 switch 0 7;  1 cpu0 enter read;  2 cpu0 leave read")
        self.assertIn("lttng enable-event --kernel --syscall futex", self.refusal("futexes"))


class Pairs(KernelCase):
    def test_an_interrupt_is_not_blamed_on_the_thread_that_it_lands_on(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu0 waking 8;  12 cpu1 switch 0 8;  13 cpu1 switch 8 0 S
            20 cpu0 irq 9 disk;  21 cpu0 waking 8;  22 cpu0 irq_end 9
            26 cpu1 switch 0 8;  27 cpu1 switch 8 0 S
            30 cpu0 waking 8;  34 cpu1 switch 0 8;  35 cpu1 switch 8 0 S;  40 cpu0 waking 8""")
        columns = "waker_kind,waker_tid,waker,tid,count,total_ns,incomplete"
        self.assertEqual(
            self.table("wakeup-pairs", columns),
            [("thread", 7, "t7", 8, 2, 6, 1), ("irq", None, "disk", 8, 1, 5, 0)],
        )
        self.assertEqual(self.table("wakeup-pairs", "total_ns", "--end", 11), [(2,)])
        self.assertEqual(self.table("wakeup-pairs", "count", "--tid", 7), [])
