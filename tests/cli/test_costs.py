"""Counters and energy are charged to threads and spans, and nothing is lost on the way."""

import json
import random

from energy_logs import MS, collection
from recorded_trace import Recording
from span_trace import SpanCase

CYCLES = "perf_cpu_cycles"
OWN = "perf_thread_cycles"
C = f"ctx_{CYCLES}="
T = f"ctx_{OWN}="


class CostCase(SpanCase):
    def costs(self, column, *flags):
        return {name: n for name, n in self.table("costs", f"name,{column}", *flags) if n}

    def energy(self, *readings, start_ms=1):
        """The flags for a log. Each reading is its milliseconds and its joules."""
        log = collection(*((ms, 1000 * joules, 0) for ms, joules in readings), start_ms=start_ms)
        (self.folder / "log").write_text(json.dumps(log))
        return "--energy", "log"


class Counters(CostCase):
    KERNEL = f"""
        0 cpu0 tick {C}900;  10 cpu0 switch 0 7 {C}1000;  50 cpu0 switch 7 8 {C}1400
        60 cpu0 switch 8 0 S {C}1450;  70 cpu0 switch 0 7 {C}1451;  90 cpu0 tick {C}1491"""

    def test_a_cpus_count_goes_to_whoever_ran(self):
        self.given(self.KERNEL)
        self.assertEqual(self.costs(CYCLES), {"t7": 440, "t8": 50, "[idle]": 1, "[unknown]": 100})
        self.assertEqual(self.costs(CYCLES, "--tid", 8), {"t8": 50})
        self.assertEqual(self.costs(CYCLES, "--begin", 40, "--end", 56), {"t7": 100, "t8": 30})
        self.assertEqual(
            self.table("readings", "start_ns,end_ns,cpu,amount", "--limit", 2),
            [(0, 10, 0, 100), (10, 50, 0, 400)],
        )

    def test_spans_share_a_reading_by_their_time_on_the_cpu(self):
        user = "20 cpu0 r_begin @7;  30 cpu0 q_begin @7;  40 cpu0 q_end @7;  80 cpu0 r_end @7"
        self.given_both(user, self.KERNEL)
        self.assertEqual(self.table("span-costs", f"name,{CYCLES}"), [("r", 320), ("q", 100)])
        self.assertEqual(
            self.costs(CYCLES, "--by", "span"),
            {"r": 220, "q": 100, "[no span]": 170, "[idle]": 1, "[unknown]": 100},
        )

    def test_a_total_that_steps_back_a_little_is_not_counted_twice(self):
        self.given(
            f"0 cpu0 switch 0 7 {C}100;  1 cpu0 tick {C}130;  2 cpu0 tick {C}120;  "
            f"3 cpu0 tick {C}135"
        )
        self.assertEqual(self.costs(CYCLES), {"t7": 35})

    def test_a_span_after_the_last_reading_has_no_figure(self):
        self.given_both("80 cpu0 r_begin @7;  95 cpu0 r_end @7", self.KERNEL)
        self.assertEqual(self.table("span-costs", f"cpu_ns,{CYCLES}"), [(15, None)])

    def test_what_a_loss_or_an_unread_switch_hides_is_unknown(self):
        for middle in "10 cpu0 discard 4", "20 cpu0 switch 7 8":
            with self.subTest(middle):
                self.given(
                    f"0 cpu0 switch 0 7 {C}0;  10 cpu0 tick {C}5;  {middle};"
                    f"30 cpu0 switch 8 9 {C}105;  40 cpu0 tick {C}107"
                )
                self.assertEqual(self.costs(CYCLES), {"t7": 5, "[unknown]": 100, "t9": 2})

    def test_a_threads_count_is_exact_with_no_kernel_trace(self):
        self.given_both(f"""
            1 cpu0 r_begin @7 {T}100;  2 cpu0 r_begin @8 {T}5;  3 cpu1 q_begin @7 {T}110
            4 cpu1 q_end @7 {T}1110;  5 cpu0 r_end @8 {T}12;  90 cpu0 r_end @7 {T}1111
            91 cpu0 r_begin @7 {T}1200;  92 cpu0 r_end @7 {T}3""")
        self.assertEqual(self.table("span-costs", OWN), [(1011,), (7,), (1000,), (None,)])
        self.assertEqual(self.table("costs", f"tid,{OWN}"), [(7, 1100), (8, 7)])

    def test_with_neither_counters_nor_energy_it_says_what_to_record(self):
        self.given("0 cpu0 switch 0 7")
        self.assertIn("lttng add-context --kernel -t perf:cpu:cycles", self.refusal("costs"))


class Energy(CostCase):
    def setUp(self):
        super().setUp()
        self.given_both(
            f"{15 * MS} cpu0 r_begin @7;  {25 * MS} cpu0 r_end @7",
            f"""{10 * MS} cpu0 switch 0 7;  {10 * MS} cpu1 switch 9 0;  {20 * MS} cpu1 switch 0 8
            {30 * MS} cpu0 switch 7 0 S;  {30 * MS} cpu1 switch 8 0 S;  {40 * MS} cpu0 tick""",
        )

    def test_busy_time_is_shared_by_time_on_a_cpu(self):
        log = self.energy((50, 150))
        self.assertEqual(
            self.costs("cpu_energy", *log), {"t7": 40, "t8": 20, "[idle]": 30, "[untraced]": 60}
        )
        self.assertEqual(self.table("span-costs", "cpu_energy", *log), [(20,)])
        self.assertEqual(self.table("readings", "amount,per_second", *log), [(150, 3000)])

    def test_a_span_beyond_the_log_has_no_figure(self):
        self.assertEqual(self.table("span-costs", "cpu_energy", *self.energy((20, 1))), [(None,)])

    def test_a_log_of_another_time_is_refused(self):
        log = self.energy((5, 1), start_ms=900)
        done = self.run_program("report", "costs", self.trace, *log, status=1)
        self.assertIn("do not overlap the trace", done.stderr)

    def test_other_tables_refuse_the_flag(self):
        self.run_program("report", "threads", self.trace, *self.energy((50, 1)), status=2)

    def test_with_no_scheduler_it_is_unknown(self):
        self.trace /= "ust"
        log = self.energy((10, 4), start_ms=15)
        self.assertEqual(self.costs("cpu_energy", *log), {"[unknown]": 4})
        done = self.run_program("report", "costs", self.trace, *log)
        self.assertIn("the scheduler was not traced", done.stderr)


class Recorded(CostCase):
    def recording(self):
        recording = Recording(counters=["cycles:u"])
        recording.add(10, "sched_in")
        recording.sample(20, "main", count0=700)
        recording.wait(30, "main")
        return recording

    def test_its_counters_and_energy(self):
        recording = self.recording()
        recording.add(40, "energy", None, domain="package", duration_ns=40 * MS, energy_uj=8000000)
        self.trace = recording.end(40).write(self.folder / "run")
        self.assertEqual(
            self.table("costs", "name,count_cycles_u,cpu_energy", "--sort", "name"),
            [("[other]", 0, 4), ("app", 700, 4)],
        )

    def test_a_log_on_the_monotonic_clock_is_set_to_the_traces(self):
        self.trace = self.recording().end(40).write(self.folder / "run")
        self.assertEqual(
            self.costs("cpu_energy", *self.energy((30, 6), start_ms=5)), {"app": 4, "[other]": 2}
        )


def random_run(rng):
    """Returns both scripts, and what the CPUs' and the threads' counters counted in all."""
    running, totals, own = [0, 0, 0], [0, 0, 0], {}
    kernel = [f"{MS} cpu{cpu} tick {C}0" for cpu in range(3)]
    user, stacks, firsts = [], {tid: [] for tid in range(1, 6)}, {}
    for step in range(2, 300):
        cpu = rng.randrange(3)
        at, tid = f"{step * MS + rng.randrange(MS)} cpu{cpu}", running[cpu]
        if tid and rng.random() < 0.6:
            own[tid] = own.get(tid, 0) + rng.randrange(1000)
            firsts.setdefault(tid, own[tid])
            stack = stacks[tid]
            if stack and rng.random() < 0.6:
                event = f"{stack.pop(rng.choice([0, -1, -1]))}_end"
            else:
                stack.append(rng.choice("ab"))
                event = f"{stack[-1]}_begin"
            user.append(f"{at} {event} @{tid} {T}{own[tid]}")
            continue
        running[cpu] = rng.choice([0, *(each for each in stacks if each not in running)])
        totals[cpu] += rng.randrange(10**12)
        kernel.append(f"{at} switch {tid} {running[cpu]} {rng.choice('RS')} {C}{totals[cpu]}")
        if rng.random() < 0.02:
            kernel.append(f"{at} discard 1")
    return ";".join(user), ";".join(kernel), sum(totals), sum(own.values()) - sum(firsts.values())


class Conservation(CostCase):
    def sums(self, *flags):
        rows = self.table("costs", f"{CYCLES},{OWN},cpu_energy", *flags)
        return [sum(cell or 0 for cell in column) for column in zip(*rows, strict=True)]

    def test_every_grouping_adds_up_to_what_was_measured(self):
        for seed in range(12):
            with self.subTest(seed=seed):
                rng = random.Random(seed)
                user, kernel, cycles, own = random_run(rng)
                self.given_both(user, kernel)
                readings = [(rng.randrange(1, 40), rng.randrange(1, 999)) for _ in range(20)]
                log = self.energy(*((ms, n / 1000) for ms, n in readings))
                picojoules = sum(n for _, n in readings) * 10**9
                for by in "thread", "process", "span":
                    *counts, joules = self.sums(*log, "--by", by)
                    self.assertEqual(counts, [cycles, own])
                    self.assertEqual(round(joules * 10**12), picojoules)
                cut = rng.randrange(100 * MS, 200 * MS)
                before, after = self.sums(*log, "--end", cut), self.sums(*log, "--begin", cut)
                self.assertAlmostEqual(
                    before[0] + after[0], cycles, delta=20
                )  # each rounds by itself
                self.assertEqual(before[1] + after[1], own)
                self.assertAlmostEqual(before[2] + after[2], picojoules / 10**12, places=9)
                self.assertEqual(self.sums(*log, "--jobs", 1), self.sums(*log, "--jobs", 3))
