"""What the tests of `why` share."""

from kernel_trace import KernelCase, plain

# With these in the metadata, a wake-up outside an interrupt is known to be a thread's.
INTERRUPTS = """0 cpu0 irq 1 a;  0 cpu0 irq_end 1;  0 cpu0 softirq 1;  0 cpu0 softirq_end 1
    0 cpu0 timer;  0 cpu0 timer_end"""
COLUMNS = "start_ns,end_ns,tid,state"

# 7 wants a mutex of 8, which reads from 9, which sleeps. The timer lands on 5, which holds cpu2.
CHAIN = """
    0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  0 cpu2 switch 0 9
    5 cpu2 enter nanosleep;  6 cpu2 switch 9 5 S
    7 cpu1 enter read fd=3;  8 cpu1 switch 8 0 S
    9 cpu0 enter futex uaddr=4096 op=128 val=2;  10 cpu0 switch 7 0 S
    49 cpu2 timer;  50 cpu2 waking 9 2;  51 cpu2 timer_end;  55 cpu2 switch 5 9 R+
    56 cpu2 leave nanosleep;  60 cpu2 waking 8 1;  62 cpu1 switch 0 8;  63 cpu1 leave read
    70 cpu1 waking 7 0;  73 cpu0 switch 0 7;  74 cpu0 leave futex;  100 cpu0 tick"""


class WhyCase(KernelCase):
    def given(self, script, declared=INTERRUPTS, **options):
        super().given(script, declared=declared, **options)

    def path(self, tid, columns=COLUMNS, *flags):
        """A tuple for each segment, with the COLUMNS that are named between commas."""
        rows = self.rows("why", self.trace, "--tid", tid, "--columns", columns, *flags)
        return [tuple(plain(*item) for item in row.items()) for row in rows]

    def between(self, tid, begin, end, columns=COLUMNS):
        return self.path(tid, columns, "--begin", begin, "--end", end)

    def why(self, *flags, status=0):
        return self.run_program("why", self.trace, *flags, status=status)
