"""On random schedules, a path tiles its range and agrees with a walk of each nanosecond."""

import random

from kernel_schedule import CPUS, Schedule
from why_case import WhyCase

SEEDS = range(24)
WAKES = [("waking", "wakeup"), ("waking",), ("wakeup",)]
SOFTIRQS = ["interrupt", "timer", "network"]  # HI, TIMER and NET_TX
COLUMNS = "start_ns,end_ns,tid,state,depth,syscall,cpu,preempted_by"


class Witnessed(Schedule):
    """It also notes what ended each sleep, and the call that each thread was in."""

    def __init__(self, seed, *args):
        self.wakers, self.calls_at, self.is_drowsy = {}, [], seed % 2
        super().__init__(seed, *args)

    def emit(self, cpu, text):
        super().emit(cpu, text)
        verb, *values = text.split()
        if verb.startswith("wak"):
            woken = next(each for each in self.living if each.tid == int(values[0]))
            kind, number, _ = cpu.handlers[-1] if cpu.handlers else (None, None, None)
            waker = {"irq": "interrupt", "softirq": SOFTIRQS[number or 0], None: cpu.thread}[kind]
            self.wakers.setdefault(woken, {})[self.now] = waker or "unknown"

    def wake(self, cpu):
        """Long sleeps that threads end make for long chains."""
        if not self.is_drowsy or self.random.random() < (0.1 if cpu.handlers else 0.6):
            super().wake(cpu)

    def pass_time(self):
        super().pass_time()
        calls = {thread: thread.call for thread in self.living}
        self.calls_at += [calls] * (self.now - len(self.calls_at))

    def truth(self, thread, time, depth=0):
        """The TID, state, depth and call of the thread's path at that nanosecond."""
        status, call = self.moments[time].threads.get(thread), self.calls_at[time].get(thread)
        if status == "runnable":
            return thread.tid, status, depth, call
        if status not in ("blocked", None):
            return thread.tid, "running", depth, None
        wakers = (waker for when, waker in self.wakers[thread].items() if when > time)
        waker = next(wakers, "unknown")
        if isinstance(waker, str):
            return thread.tid, waker, depth, call
        return self.truth(waker, time, depth + 1)

    def subjects(self, begin, end):
        """The threads that live in the range, and have their TIDs to themselves there."""
        living = {thread: 1 for moment in self.moments[begin:end] for thread in moment.threads}
        tids = [thread.tid for thread in living]
        return [thread for thread in living if tids.count(thread.tid) == 1]


class RandomPaths(WhyCase):
    def instants(self, thread, begin, end):
        """Yields each nanosecond with what the path says of it, once that is seen to tile."""
        segments = self.between(thread.tid, begin, end, COLUMNS)
        edges = [begin] + [segment[1] for segment in segments]
        self.assertEqual([segment[0] for segment in segments] + [end], edges)
        self.assertEqual(edges, sorted(set(edges)))
        for start, stop, *rest in segments:
            yield from ((time, *rest) for time in range(start, stop))

    def check_cpu(self, schedule, time, tid, state, cpu, holder):
        occupant = cpu is not None and schedule.moments[time].cpus[cpu][1]
        if state == "running":
            self.assertEqual(occupant.tid, tid)
        elif holder:
            self.assertEqual((state, occupant.tid), ("runnable", holder))

    def test_whole_traces(self):
        depths, states = set(), set()
        for seed in SEEDS:
            schedule = Witnessed(seed, 600, WAKES[seed % len(WAKES)])
            self.given(schedule.script())
            begin = random.Random(seed).randrange(schedule.now // 2)
            end = begin + schedule.now // 3
            for thread in schedule.subjects(begin, end):
                for time, *said, cpu, holder in self.instants(thread, begin, end):
                    truth = schedule.truth(thread, time)
                    self.assertEqual(tuple(said), truth, (seed, thread.tid, time))
                    self.check_cpu(schedule, time, *said[:2], cpu, holder)
                    states.add(said[1])
                    depths.add(said[2])
        self.assertLessEqual({"running", "runnable", *SOFTIRQS}, states)
        self.assertLessEqual({0, 1, 2}, depths)

    def test_a_loss_makes_time_unknown_and_never_wrong(self):
        known = 0
        for seed in SEEDS:
            schedule, chance = Witnessed(seed, 600), random.Random(seed)
            begin, end = schedule.now // 4, schedule.now // 2
            hole = chance.randrange(begin, end)
            self.given(schedule.script(chance.randrange(CPUS), hole, hole + chance.randint(1, 99)))
            for thread in schedule.subjects(begin - 99, end + 99):
                if thread not in schedule.moments[begin].threads:
                    continue  # its whole life may have been lost
                for time, tid, state, depth, _, *place in self.instants(thread, begin, end):
                    if state != "unknown":
                        truth = schedule.truth(thread, time)[:3]
                        self.assertEqual((tid, state, depth), truth, (seed, thread.tid, time))
                        self.check_cpu(schedule, time, tid, state, *place)
                        known += 1
        self.assertGreater(known, 1000)
