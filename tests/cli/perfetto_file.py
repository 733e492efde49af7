"""Loads a Perfetto trace by the rules of Perfetto's importer, with none of the program's code.

Where $TRACE_PROCESSOR names Perfetto's own trace_processor_shell, `processed` asks that instead.
"""

import csv
import os
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from pprof_file import split

PROCESSOR = os.environ.get("TRACE_PROCESSOR")
STATES = {0: "R", 0x800: "R+", 1: "S", 2: "D", 4: "T", 16: "X", 32: "Z", 0x402: "I", 0x400: "N"}
BEGIN, END, INSTANT, COUNTER = range(1, 5)


@dataclass
class Timeline:
    """Each is a list of tuples. A duration of -1 means that it did not end."""

    threads: list = field(default_factory=list)  # tid, pid, name, the process's name
    stays: list = field(default_factory=list)  # start, duration, cpu, tid, state
    wakeups: list = field(default_factory=list)  # time, tid, waker
    slices: list = field(default_factory=list)  # start, duration, tid or track, name
    counters: list = field(default_factory=list)  # time, tid, name, value
    samples: list = field(default_factory=list)  # time, tid, stack

    def ordered(self):
        return {name: sorted(rows, key=repr) for name, rows in vars(self).items()}


class Message:
    def __init__(self, data):
        self.fields = split(data)

    def __contains__(self, number):
        return bool(self.fields[number])

    def __getitem__(self, number):
        return self.fields[number][-1] if number in self else 0

    def text(self, number):
        return self[number].decode() if number in self else None

    def all(self, number):
        return list(map(Message, self.fields[number]))

    def one(self, number):
        return Message(self[number] or b"")


class Loaded(Timeline):
    """It fails on whatever Perfetto would count as an error."""

    def __init__(self, data):
        super().__init__()
        self.arguments, self.lossy_cpus = defaultdict(list), set()
        self.tracks, self.interned, self.open = {}, defaultdict(dict), defaultdict(list)
        self.people, self.living, self.processes = [], {}, {}
        self.running, self.awake, self.totals = {}, set(), Counter()
        for _, action, *values in sorted(self.tokenize(data), key=lambda each: each[0]):
            action(*values)
        assert not any(tid for _, tid in self.running.values())
        for stack in self.open.values():
            self.slices += [(start, -1, *rest) for start, *rest in stack]
        self.threads = [(t["tid"], t["pid"], t["name"], t["process"][0]) for t in self.people]

    def tokenize(self, data):
        for packet in Message(data).all(1):
            assert packet[8] >= 0
            for table, entries in list(packet.one(12).fields.items()):
                self.interned[table] |= {each[1]: each for each in map(Message, entries)}
            if 1 in packet:
                bundle = packet.one(1)
                assert 1 in bundle
                self.lossy_cpus |= {bundle[1]} if bundle[3] else set()
                for event in bundle.all(2):
                    assert 1 in event and 2 in event
                    yield event[1], self.on_ftrace, event[1], bundle[1], event
            elif 60 in packet:
                assert self.tracks.setdefault(packet.one(60)[1], packet.one(60))[1]
                yield packet[8], self.on_track, packet.one(60)
            elif 11 in packet:
                yield packet[8], self.on_event, packet[8], packet.one(11)
            elif 66 in packet and not packet.one(66)[17]:
                yield packet[8], self.on_sample, packet[8], packet.one(66)

    def thread(self, tid, name=None, pid=None):
        if tid not in self.living:
            self.living[tid] = {"tid": tid, "pid": None, "name": None, "process": [None]}
            self.people += [self.living[tid]] if tid else []
        thread = self.living[tid]
        if name and not thread.get("is_described"):
            thread["name"] = name
        if pid is not None:
            assert thread["pid"] in (None, pid)
            thread.update(pid=pid, process=self.processes.setdefault(pid, [None]))
            if pid != tid:
                self.thread(pid, pid=pid)
        return thread

    def on_track(self, track):
        if 3 in track:
            self.thread(track.one(3)[1], pid=track.one(3)[1])["process"][0] = track.one(3).text(6)
        if 4 in track:
            thread = track.one(4)
            self.thread(thread[2], thread.text(5), thread[1])["is_described"] = 5 in thread

    def on_ftrace(self, time, cpu, event):
        if 4 in event:
            self.on_switch(time, cpu, event.one(4))
        elif 20 in event:
            tid = self.thread(event.one(20)[2], event.one(20).text(1))["tid"]
            self.thread(event[2])
            if tid not in self.awake:
                self.wakeups.append((time, tid, event[2]))
            self.awake.add(tid)
        elif 236 in event:
            self.thread(event.one(236)[1], event.one(236).text(3))
        elif 240 in event:
            del self.living[event.one(240)[2]]
            self.processes.pop(event.one(240)[2], None)
            self.awake.discard(event.one(240)[2])
        else:
            name, power = ("cpufreq", event.one(11)) if 11 in event else ("cpuidle", event.one(13))
            self.counters.append((time, None, name, power[1]))

    def on_switch(self, time, cpu, switch):
        start, tid = self.running.get(cpu, (0, 0))
        assert tid == switch[2]
        if tid:
            self.thread(tid, switch.text(1))
            self.stays.append((start, time - start, cpu, tid, STATES[switch[4]]))
        if switch[4]:  # even R+ counts as asleep
            self.awake.discard(tid)
        self.awake.add(self.thread(switch[6], switch.text(5))["tid"])
        self.running[cpu] = time, switch[6]

    def owner(self, uuid):
        track = self.tracks[uuid]
        return track.one(4)[2] if 4 in track else self.owner(track[5]) if track[5] else None

    def on_event(self, time, event):
        track, tid = self.tracks[event[11]], self.owner(event[11])
        if event[9] == COUNTER:
            self.totals[track[1]] += event[30]
            value = self.totals[track[1]] if track.one(8)[5] else event[44]
            self.counters.append((time, tid, track.text(2), value))
        elif event[9] == END:
            start, *rest = self.open[track[1]].pop()
            self.slices.append((start, time - start, *rest))
        else:
            name = self.interned[2][event[10]].text(2) if event[10] else event.text(23)
            values = {a.text(10): a.text(6) or a[3] or a[4] or a[5] for a in event.all(4)}
            self.arguments[name].append(values)
            if event[9] == INSTANT:
                self.slices.append((time, 0, tid or track.text(2), name))
            else:
                self.open[track[1]].append((time, tid or track.text(2), name))

    def on_sample(self, time, sample):
        self.thread(sample[3], pid=sample[2])
        frames = [self.interned[6][iid] for iid in self.interned[7][sample[4]].fields[2]]
        assert all(frame[3] in self.interned[19] for frame in frames)
        names = (self.interned[5][frame[2]].text(2) for frame in frames)
        self.samples.append((time, sample[3], ";".join(names)))


QUERIES = {
    "threads": """select tid, pid, thread.name, process.name
        from thread left join process using (upid) where tid""",
    "stays": "select ts, dur, cpu, tid, end_state from sched join thread using (utid) where tid",
    "wakeups": """select ts, woken.tid, waker.tid from thread_state
        join thread woken using (utid) join thread waker on waker.utid = waker_utid""",
    "slices": """select ts, dur, coalesce(tid, track.name), slice.name
        from slice join track on track.id = track_id
        left join thread_track on thread_track.id = track_id left join thread using (utid)""",
    "counters": """select ts, tid, track.name, value from counter join track on track.id = track_id
        left join thread_counter_track own on own.id = track_id left join thread using (utid)
        where track.name not like '%(no weights)'""",
    "samples": """with recursive path(id, names) as (
            select site.id, name from stack_profile_callsite site
            join stack_profile_frame frame on frame.id = frame_id where parent_id is null
            union all select site.id, names || ';' || name from stack_profile_callsite site
            join stack_profile_frame frame on frame.id = frame_id join path on path.id = parent_id)
        select ts, tid, names from perf_sample join thread using (utid)
        join path on path.id = callsite_id""",
    "errors": "select name, value from stats where value and severity = 'error'",
}


def plain(cell):
    for kind in int, float:
        try:
            return kind(cell) if kind is int or not float(cell).is_integer() else int(float(cell))
        except ValueError:
            pass
    return None if cell == "[NULL]" else cell


def processed(path):
    """The file as Perfetto itself loads it."""
    command = [PROCESSOR, "-Q", ";".join(QUERIES.values()), path]
    results = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    tables = {
        name: [tuple(map(plain, row)) for row in csv.reader(result.splitlines()[1:])]
        for name, result in zip(QUERIES, results.strip().split("\n\n"), strict=True)
    }
    errors = tables.pop("errors")
    assert not errors, errors
    return Timeline(**tables)
