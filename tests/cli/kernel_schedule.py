"""A toy kernel that runs at random, and writes a script of its events.

It also notes the truth about every nanosecond, so what is expected of a table is a plain count that
owes nothing to the events.
"""

import random
from dataclasses import dataclass, field

CPUS = 3
TIDS = range(10, 18)  # so few that they are reused


@dataclass(eq=False)
class Thread:
    tid: int
    born: int
    status: str = "runnable"  # while it is on no CPU
    call: str | None = None
    entered: tuple | None = None  # when and where its call began, unless its parent began it
    woken: int | None = None


@dataclass
class Cpu:
    id: int
    thread: Thread | None = None
    handlers: list = field(default_factory=list)  # the kind, number and start of each

    def status(self):
        if self.handlers:
            return self.handlers[-1][0]
        return "idle" if not self.thread else "syscall" if self.thread.call else "user"


@dataclass
class Moment:
    cpus: list  # the status and the thread of each
    threads: dict  # the status of each


class Schedule:
    """WAKES are the events of a wake-up that are traced."""

    def __init__(self, seed, steps, wakes=("waking", "wakeup")):
        self.random, self.wakes = random.Random(seed), wakes
        self.cpus, self.living = [Cpu(i) for i in range(CPUS)], []
        self.events, self.moments = [], []
        self.calls, self.waits, self.interrupts = [], [], []
        for cpu in self.cpus:
            self.fork(cpu)
            self.switch(cpu, "R", self.living[-1])
        for _ in range(steps):
            self.pass_time()
            self.step(self.random.choice(self.cpus))
        self.pass_time()
        for cpu in self.cpus:
            self.emit(cpu, "tick")

    @property
    def now(self):
        return len(self.moments)

    def script(self, cpu=None, begin=0, end=0):
        """It may lose the events of one CPU from BEGIN to END."""
        events = [each for each in self.events if each[1] != cpu or not begin <= each[0] < end]
        if lost := len(self.events) - len(events):
            events = sorted([*events, (begin, cpu, f"discard {lost}")], key=lambda each: each[0])
        return "\n".join(f"{time} cpu{number} {text}" for time, number, text in events)

    def emit(self, cpu, text):
        self.events.append((self.now, cpu.id, text))

    def pass_time(self):
        threads = {thread: thread.status for thread in self.living}
        for cpu in self.cpus:
            if cpu.thread:
                threads[cpu.thread] = "interrupted" if cpu.handlers else cpu.status()
        moment = Moment([(cpu.status(), cpu.thread) for cpu in self.cpus], threads)
        self.moments += [moment] * self.random.randint(1, 6)

    def pick(self, status):
        return self.random.choice([t for t in self.living if t.status == status] or [None])

    def step(self, cpu):
        if cpu.status() == "irq":
            actions = [self.wake, self.end_handler, self.end_handler]
        elif cpu.status() == "softirq":
            actions = [self.wake, self.begin_handler, self.end_handler, self.end_handler]
        elif cpu.status() == "idle":
            actions = [self.begin_handler, self.fork, self.schedule, self.schedule]
        else:
            actions = [self.wake, self.begin_handler, self.fork, self.schedule, *[self.cross] * 4]
        self.random.choice(actions)(cpu)

    def begin_handler(self, cpu):
        kind = "irq" if cpu.handlers else self.random.choice(["irq", "softirq"])
        number = self.random.randrange(3)
        cpu.handlers.append((kind, number, self.now))
        self.emit(cpu, f"irq {number} dev{number}" if kind == "irq" else f"softirq {number}")

    def end_handler(self, cpu):
        kind, number, start = cpu.handlers.pop()
        self.interrupts.append((start, self.now, cpu.id, kind, number))
        self.emit(cpu, f"{kind}_end {number}")

    def wake(self, cpu):
        if thread := self.pick("blocked"):
            thread.status, thread.woken = "runnable", self.now
            for verb in self.wakes:
                self.emit(cpu, f"{verb} {thread.tid}")

    def fork(self, cpu):
        if free := sorted(set(TIDS) - {thread.tid for thread in self.living}):
            parent = cpu.thread or Thread(1, 0)
            child = Thread(self.random.choice(free), self.now, call=parent.call, woken=self.now)
            self.living.append(child)
            self.emit(cpu, f"fork {parent.tid} {child.tid}")
            self.emit(cpu, f"wakeup_new {child.tid}")

    def cross(self, cpu):
        thread = cpu.thread
        if thread.call:
            result = self.random.choice([0, 9, -11])
            self.emit(cpu, f"leave {thread.call} {result}")
            if thread.entered:
                self.calls.append((*thread.entered, self.now, thread.tid, thread.call, result))
            thread.call = thread.entered = None
        else:
            thread.call = self.random.choice(["read", "write", "futex"])
            thread.entered = self.now, cpu.id
            self.emit(cpu, f"enter {thread.call}")

    def schedule(self, cpu):
        following = self.pick("runnable")
        if following or cpu.thread:
            state = self.random.choice(["R", "R+", "S", "S", "D", "X"]) if cpu.thread else "R"
            self.switch(cpu, state, following)

    def switch(self, cpu, state, following):
        leaving, cpu.thread = cpu.thread, following
        tids = [thread.tid if thread else 0 for thread in (leaving, following)]
        self.emit(cpu, f"switch {tids[0]} {tids[1]} {state}")
        if leaving:
            leaving.status = "runnable" if state in ("R", "R+") else "blocked"
            if state == "X":
                self.living.remove(leaving)
        if following:
            if following.woken is not None:
                self.waits.append((following.woken, self.now, following.tid, following.born))
            following.status, following.woken = "running", None
