"""Makes perf.data files of tracepoints, after tracefs's descriptions and perf's tracing data."""

import struct

from perf_file import (
    COMM,
    CPU,
    EXIT,
    IDENTIFIER,
    IP,
    LOST,
    PERIOD,
    RAW,
    TID,
    TIME,
    Event,
    Recording,
    record,
    words,
)

FIELDS = IDENTIFIER | IP | TID | TIME | CPU | PERIOD | RAW
SWITCH, THREAD_MAP = 14, 73
CONTEXT_SWITCH, ENABLE_ON_EXEC = 1 << 26, 1 << 12
OUT, PREEMPTED = 1 << 13, 1 << 14
LETTERS = dict(zip("SDTtXZPI", (1 << bit for bit in range(8)), strict=True))

TYPES = {"H": "unsigned short", "B": "unsigned char", "i": "int", "q": "long", "16s": "char"}
COMMON = "common_type:H common_flags:B common_preempt_count:B common_pid:i"
WAKE = "comm:16s pid:i prio:i target_cpu:i"
TRACEPOINTS = {
    "sched:sched_switch": "prev_comm:16s prev_pid:i prev_prio:i prev_state:q "
    "next_comm:16s next_pid:i next_prio:i",
    "sched:sched_waking": WAKE,
    "sched:sched_wakeup": WAKE,
    "sched:sched_process_fork": "parent_pid:i child_comm:16s child_pid:i",
    "raw_syscalls:sys_enter": "id:q",
    "raw_syscalls:sys_exit": "id:q ret:q",
    "syscalls:sys_enter_read": "fd:q",
    "syscalls:sys_exit_read": "ret:q",
    "irq:irq_handler_entry": "irq:i name:16s",
    "irq:irq_handler_exit": "irq:i ret:i",
    "irq:softirq_entry": "vec:i",
    "irq:softirq_exit": "vec:i",
    "irq_vectors:local_timer_entry": "vector:i",
    "irq_vectors:local_timer_exit": "vector:i",
}
NAMES = {name.partition(":")[2]: name for name in TRACEPOINTS}
IDS = {name: 300 + n for n, name in enumerate(NAMES)}


def layout(name):
    return [field.split(":") for field in f"{COMMON} {TRACEPOINTS[NAMES[name]]}".split()]


def description(name, letters):
    text, offset = f"name: {name}\nID: {IDS[name]}\nformat:\n", 0
    for field, code in layout(name):
        size, suffix = struct.calcsize(code), "[16]" * (code == "16s")
        text += f"\tfield:{TYPES[code]} {field}{suffix};\toffset:{offset};\tsize:{size};"
        text += f"\tsigned:{int(code in 'iq')};\n"
        offset += size
    flags = ", ".join(f'{{ {bit}, "{letter}" }}' for letter, bit in letters.items())
    return f'{text}\nprint fmt: "%s", __print_flags(REC->prev_state & 4095, "|", {flags})\n'


def sized(text):
    return words(len(text)) + text.encode()


class Tracing(Recording):
    """A recording of the tracepoints NAMES. With THREAD, perf followed it and not the CPUs."""

    def __init__(self, names, *, thread=-1, letters=LETTERS, flags=0, arch="x86_64"):
        self.names, self.letters = names.split(), letters
        events = [Event(NAMES[name], IDS[name], 2, FIELDS, period=1) for name in self.names]
        for event in events:
            event.flags |= flags
        super().__init__(*events, arch=arch)
        self.records.append(record(THREAD_MAP, words(1, thread % 2**64) + bytes(16)))

    def hit(self, time, cpu, tid, tracepoint, *, seen=None, event=None, **values):
        """SEEN is the PID and TID that perf gives the sample, if they are not both TID."""
        values |= {"common_type": IDS[tracepoint], "common_pid": tid}
        raw = b"".join(
            struct.pack(f"<{code}", values.get(field, b"" if code == "16s" else 0))
            for field, code in layout(tracepoint)
        )
        pid, tid = (id % 2**32 for id in seen or (tid, tid))
        event = self.names.index(tracepoint) if event is None else event
        raw += bytes((4 - len(raw)) % 8)
        self.sample("a", event=event, pid=pid, tid=tid, cpu=cpu, time=time, raw=raw)

    def switch(self, time, cpu, prev, next_, state=0, **more):
        names = {"prev_comm": b"t%d" % prev, "next_comm": b"t%d" % next_}
        fields = {"prev_prio": 120, "next_prio": 120, "prev_pid": prev, "next_pid": next_}
        self.hit(time, cpu, prev, "sched_switch", prev_state=state, **names | fields | more)

    def note(self, time, cpu, tid, kind, body=b"", misc=0):
        trailer = struct.pack("<II", tid, tid) + words(time, cpu, 1)
        self.records.append(record(kind, body + trailer, misc))

    def comm(self, time, tid, name):
        self.note(time, 0, tid, COMM, struct.pack("<II16s", tid, tid, name.encode()))

    def lose(self, time, cpu, count):
        self.note(time, cpu, 0, LOST, words(1, count))

    def exit(self, time, cpu, tid):
        self.note(time, cpu, tid, EXIT, struct.pack("<4IQ", tid, 1, tid, 1, time))

    def tracing_data(self):
        data = b"\x17\x08\x44tracing0.6\0\0\x08" + struct.pack("<I", 4096)
        data += b"header_page\0" + sized("") + b"header_event\0" + sized("")
        data += struct.pack("<II", 0, len(self.names))
        for name in self.names:
            data += NAMES[name].partition(":")[0].encode() + b"\0" + struct.pack("<I", 1)
            data += sized(description(name, self.letters))
        return data + bytes(-len(data) % 8)

    def file(self, is_finished=True, more_features=None):
        return super().file(is_finished, {1: self.tracing_data(), **(more_features or {})})

    def pipe(self):
        data, records = self.tracing_data(), self.records
        self.records = [record(66, words(len(data))) + data, *records]
        piped, self.records = super().pipe(), records
        return piped
