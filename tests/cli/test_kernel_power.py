"""The frequencies and idle states of CPUs."""

from kernel_trace import KernelCase

AWAKE = 2**32 - 1


class Power(KernelCase):
    def log(self, kind, *flags):
        column = "idle_state" if kind == "idle" else "frequency_hz"
        columns = f"cpu,start_ns,end_ns,{column}"
        return sorted(self.table("power-log", columns, "--where", f"kind={kind}", *flags))

    def test_every_tracer_gives_the_same_residency(self):
        for tracer, prefix in [("lttng-modules", "power_"), ("perf", "power:"), ("ftrace", "")]:
            script = f"""
                0 cpu0 tick;  10 cpu0 {prefix}cpu_frequency state=800000 cpu_id=1
                20 cpu1 {prefix}cpu_idle state=2 cpu_id=1
                30 cpu0 {prefix}cpu_frequency state=800000 cpu_id=1
                50 cpu1 {prefix}cpu_idle state={AWAKE} cpu_id=1
                60 cpu0 {prefix}cpu_frequency state=4500000 cpu_id=1
                90 cpu1 {prefix}cpu_idle state=2 cpu_id=1;  100 cpu0 tick"""
            self.given(script, tracer_name=tracer)
            self.assertEqual(
                self.table("power-states", "cpu,kind,frequency_hz,idle_state,count,percent,max_ns"),
                [
                    (1, "frequency", 4_500_000_000, None, 1, 40, 40),
                    (1, "frequency", 800_000_000, None, 1, 50, 50),
                    (1, "frequency", None, None, 1, 10, 10),
                    (1, "idle", None, -1, 1, 40, 40),
                    (1, "idle", None, 2, 2, 40, 30),
                    (1, "idle", None, None, 1, 20, 20),
                ],
            )
            self.assertEqual(
                self.log("idle", "--begin", 25, "--end", 70), [(1, 25, 50, 2), (1, 50, 70, -1)]
            )
            self.assertEqual(self.log("frequency", "--cpu", 0), [])

    def test_a_hole_hides_its_own_cpus_idling_and_every_frequency(self):
        self.given("""
            0 cpu0 power_cpu_frequency state=1 cpu_id=0;  0 cpu0 power_cpu_idle state=1 cpu_id=0
            0 cpu1 power_cpu_idle state=1 cpu_id=1;  10 cpu1 skip 1
            15 cpu0 power_cpu_frequency state=2 cpu_id=0;  20 cpu1 tick
            30 cpu1 power_cpu_idle state=1 cpu_id=1;  40 cpu0 power_cpu_frequency state=3 cpu_id=0
            50 cpu0 tick""")
        self.assertEqual(
            self.log("idle"), [(0, 0, 50, 1), (1, 0, 10, 1), (1, 10, 30, None), (1, 30, 50, 1)]
        )
        self.assertEqual(
            self.log("frequency"), [(0, 0, 10, 1000), (0, 10, 40, None), (0, 40, 50, 3000)]
        )

    def test_a_cpu_that_cannot_be_is_passed_over(self):
        self.given(f"0 cpu0 power_cpu_idle state=1 cpu_id={AWAKE};  9 cpu0 tick")
        self.assertEqual(self.log("idle"), [])

    def test_a_thread_filter_is_wrong_usage(self):
        self.given("0 cpu0 power_cpu_idle state=1 cpu_id=0")
        done = self.run_program("report", "power-states", self.trace, "--tid", 7, status=2)
        self.assertIn("is about CPUs", done.stderr)

    def test_advice_and_a_programs_event_of_the_same_name(self):
        self.given("0 cpu0 app:cpu_idle state=1 cpu_id=0")
        self.assertIn("lttng enable-event --kernel 'power_cpu_*'", self.refusal("power-log"))
        self.given("0 cpu0 tick", tracer_name="ftrace")
        self.assertIn("trace-cmd record -e power:cpu_frequency", self.refusal("power-states"))
