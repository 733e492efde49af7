"""On random schedules, the tables and the state agree with what the toy kernel really did."""

import random
from collections import Counter, defaultdict

from kernel_schedule import CPUS, Schedule
from kernel_trace import KernelCase

SEEDS = range(15)
WAKES = [("waking", "wakeup"), ("waking",), ("wakeup",)]
FIGURES = "count,total_ns,min_ns,mean_ns,p50_ns,p90_ns,p99_ns,max_ns"
THREAD_TIMES = "user_ns,syscall_ns,interrupted_ns,runnable_ns,blocked_ns"


def summarise(pairs):
    """From each key and duration, a row for each key with its FIGURES."""
    groups = defaultdict(list)
    for key, duration in pairs:
        groups[key].append(duration)
    for key, durations in groups.items():
        durations.sort()
        count, total = len(durations), sum(durations)
        ranked = [durations[-(-count * percent // 100) - 1] for percent in (50, 90, 99)]
        yield *key, count, total, durations[0], total // count, *ranked, durations[-1]


def true_state(moment):
    state = {f"Threads/{thread.tid}/Status": word for thread, word in moment.threads.items()}
    for number, (status, thread) in enumerate(moment.cpus):
        state[f"CPUs/{number}/Status"] = status
        state[f"CPUs/{number}/Current_thread"] = thread.tid if thread else 0
    return state


class RandomCase(KernelCase):
    def schedules(self):
        """Yields each with a range of time in it."""
        for seed in SEEDS:
            schedule = Schedule(seed, 400, WAKES[seed % len(WAKES)])
            begin, end = sorted(random.Random(seed).sample(range(1, schedule.now), 2))
            yield seed, schedule, begin, end

    def states(self, duration):
        """What the intervals say of each nanosecond, for the paths that true_state() has."""
        states = [{} for _ in range(duration)]
        for row in self.rows("state", self.trace):
            path = row["path"]
            if path.endswith(("/Status", "/Current_thread")) and "/0_" not in path:
                for time in range(int(row["start_ns"]), int(row["end_ns"])):
                    self.assertNotIn(path, states[time])
                    states[time][path] = row["value"]
        return states


class WholeTraces(RandomCase):
    def check_tables(self, schedule, begin, end, *flags):
        def check(table, columns, expected, *more):
            self.assertCountEqual(self.table(table, columns, *flags, *more), list(expected), table)

        moments = schedule.moments[begin:end]
        lives = defaultdict(Counter)
        for moment in moments:
            for thread, status in moment.threads.items():
                lives[thread][status] += 1
        words = THREAD_TIMES.replace("_ns", "").split(",")
        times = ((t.tid, t.born, 0, *(spent[w] for w in words)) for t, spent in lives.items())
        check("threads", f"tid,fork_ns,unknown_ns,{THREAD_TIMES}", times)

        loads = [Counter(moment.cpus[number][0] for moment in moments) for number in range(CPUS)]
        words = "user", "syscall", "softirq", "irq", "idle", "unknown"
        times = ((number, *(load[w] for w in words)) for number, load in enumerate(loads))
        check("cpus", "cpu," + ",".join(f"{word}_ns" for word in words), times)

        def chosen(pairs):
            return [pair for pair in pairs if begin <= pair[0] < end]

        calls, whole = chosen(schedule.calls), ("--where", "count>0")
        check("syscall-log", "start_ns,cpu,end_ns,tid,name,ret", calls)
        durations = (((name,), stop - start) for start, _, stop, _, name, _ in calls)
        check("syscalls", f"name,{FIGURES}", summarise(durations), *whole)
        durations = ((tuple(who), stop - start) for start, stop, *who in chosen(schedule.waits))
        check("sched-latency", f"tid,fork_ns,{FIGURES}", summarise(durations), *whole)
        check("interrupt-log", "start_ns,end_ns,cpu,kind,number", chosen(schedule.interrupts))

    def test_tables(self):
        for seed, schedule, begin, end in self.schedules():
            with self.subTest(seed=seed):
                self.given(schedule.script(), packet_events=1 + seed * 3)
                self.check_tables(schedule, 0, schedule.now)
                self.check_tables(schedule, begin, end, "--begin", begin, "--end", end)
                self.assertEqual(self.warnings(), "")

    def test_state(self):
        for seed, schedule, instant, _ in self.schedules():
            with self.subTest(seed=seed):
                self.given(schedule.script())
                for time, state in enumerate(self.states(schedule.now)):
                    self.assertEqual(state, true_state(schedule.moments[time]), time)
                found = self.state(instant, "*/*/*").items()
                self.assertLessEqual(true_state(schedule.moments[instant]).items(), found)


class LossyTraces(RandomCase):
    def test_what_is_still_claimed_is_true(self):
        for seed, schedule, begin, end in self.schedules():
            with self.subTest(seed=seed):
                self.given(schedule.script(seed % CPUS, begin, min(end, begin + 150)))
                self.check_state(schedule)
                for table, columns, truth in [
                    ("syscall-log", "start_ns,cpu,end_ns,tid,name,ret", schedule.calls),
                    ("wakeups", "start_ns,end_ns,tid", [wait[:3] for wait in schedule.waits]),
                    ("interrupt-log", "start_ns,end_ns,cpu,kind,number", schedule.interrupts),
                ]:
                    found = self.table(table, columns)
                    self.assertLessEqual(set(found), set(truth))
                    self.assertGreater(len(found), len(truth) / 2)
                for times in self.table("cpus", "busy_ns,idle_ns,unknown_ns"):
                    self.assertEqual(sum(times), schedule.now)
                self.assertNotIn("contradicted", self.warnings())

    def check_state(self, schedule):
        for time, state in enumerate(self.states(schedule.now)):
            truth = true_state(schedule.moments[time])
            for path, value in state.items():
                # A call whose entry was lost passes for user time.
                allowed = ("user", "syscall") if value == "user" else (value,)
                if value != "unknown":
                    self.assertIn(truth.get(path), allowed, (time, path))


class Nonsense(KernelCase):
    """Events in an order that no kernel would give must not make time appear or vanish."""

    def event(self, rng):
        def tid():
            return rng.randrange(5)

        call = rng.choice(["read", "execve"])
        return rng.choice(
            [
                *[f"switch {tid()} {tid()} {rng.choice(['R', 'S', 'X'])}"] * 5,
                f"{rng.choice(['waking', 'wakeup', 'wakeup_new', 'free'])} {tid()}",
                f"{rng.choice(['fork', 'migrate', 'dump'])} {tid()} {rng.randrange(CPUS)}",
                f"fork {tid()} {tid()} {tid()}",
                f"exec {tid()} /bin/sh {tid()}",
                f"dump {tid()} {rng.randrange(9)} {tid()}",
                f"{rng.choice(['enter', 'enter', 'leave'])} {call}",
                f"{rng.choice(['raise', 'softirq', 'softirq_end', 'irq_end'])} {tid() * 9}",
                rng.choice(["timer", "timer_end", f"irq {tid() * 9} dev", "discard 1", "skip 1"]),
            ]
        )

    def test_time_adds_up(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                rng = random.Random(seed)
                events = [f"{t} cpu{rng.randrange(CPUS)} {self.event(rng)}" for t in range(1, 999)]
                ticks = [[f"{t} cpu{cpu} tick" for cpu in range(CPUS)] for t in (0, 1000)]
                self.given("\n".join(ticks[0] + events + ticks[1]))
                cpus = self.table("cpus", "busy_ns,idle_ns,unknown_ns")
                self.assertEqual([sum(times) for times in cpus], [1000] * CPUS)
                threads = self.table("threads", f"fork_ns,exit_ns,unknown_ns,{THREAD_TIMES}")
                for born, died, *times in threads:
                    self.assertLessEqual(sum(times), (died or 1000) - (born or 0))
                slices = self.table("sched-slices", "duration_ns")
                self.assertEqual(sum(sum(row[3:6]) for row in threads), sum(ns for (ns,) in slices))
                for net_ns, total_ns in self.table("interrupts", "net_ns,total_ns"):
                    self.assertLessEqual(net_ns, total_ns)
                for duration_ns, *_ in self.table("state", "duration_ns"):
                    self.assertTrue(0 < duration_ns <= 1000)
