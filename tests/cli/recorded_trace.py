"""Writes what docs/formats/recording.md describes, event by event, without the recorder."""

import struct

import ctf_trace as ct
from program import Case

MS = 1_000_000
PID = 100
JIT = 0x5000_0000  # where the named functions are

# A field is NAME:TYPE. The types are i32, u64, text, and words for an array.
THREAD = "pid:i32 tid:i32"
STACK = "kernel_stack:words user_stack:words"
COPY = "register_mask:u64 registers:words stack_copy:words"
AREA = "start:u64 size:u64"
CLASSES = {
    "recording_begin": "pid:i32",
    "recording_end": "exit_status:i32",
    "sample": f"{THREAD} cpu_ns:u64 {STACK}",
    "sched_in": THREAD,
    "sched_running": THREAD,
    "sched_out": f"{THREAD} preempted:u64 {STACK}",
    "sched_process_fork": "parent_pid:i32 parent_tid:i32 child_pid:i32 child_tid:i32 "
    "child_comm:text",
    "sched_process_exec": f"{THREAD} old_tid:i32 comm:text",
    "sched_process_exit": THREAD,
    "thread_rename": f"{THREAD} comm:text",
    "thread_present": f"{THREAD} ppid:i32 name:text",
    "mapping": f"pid:i32 {AREA} offset:u64 build_id:text path:text",
    "kernel_symbol": f"{AREA} name:text module:text",
    "jit_symbol": f"pid:i32 {AREA} name:text",
    "energy": "domain:text package:i32 duration_ns:u64 energy_uj:u64",
    "throttle": THREAD,
    "counter_gap": "counter:text counted_ns:u64 missed_ns:u64",
}
ENVIRONMENT = {
    "tracemill_recording": 1,
    "tracer_name": "tracemill",
    "machine": "x86_64",
    "command": "app",
    "trigger": "cpu-clock",
    "stacks": "fp",
    "wait_stacks": 1,
    "counter_count": 0,
}
HEAD = """
trace { major = 1; minor = 8; byte_order = le; packet.header := struct { u8 stream_id; }; };
clock { name = c; freq = 1000000000; absolute = true; offset_s = %d; };
typealias integer { size = 64; align = 8; map = clock.c.value; } := time;
"""
STREAM = """
stream {
    id = %d;
    packet.context := struct {
        time timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size;
        u64 events_discarded; %s
    };
    event.header := struct { u8 id; time timestamp; };
};
"""


def fields_of(declaration):
    return [field.split(":") for field in declaration.split()]


def declare(name, kind):
    if kind == "words":
        return f"u32 {name}_length; u64 {name}[{name}_length];"
    return f"{'string' if kind == 'text' else kind} {name};"


def encode(kind, value):
    if kind == "words":
        return struct.pack(f"<I{len(value or ())}Q", len(value or ()), *(value or ()))
    if kind == "text":
        return (value or "").encode() + b"\0"
    return struct.pack("<i" if kind == "i32" else "<Q", value or 0)


def packet(cpu, begin, end, discarded, body=b""):
    place = b"" if cpu is None else struct.pack("<I", cpu)
    bits = 8 * (41 + len(place) + len(body))
    return struct.pack("<B5Q", bool(place), begin, end, bits, bits, discarded) + place + body


class Recording:
    """Times are in milliseconds. Process PID is there from the start, and is called app."""

    def __init__(self, counters=(), classes=(), **environment):
        self.classes = {**CLASSES, **dict(classes)}
        self.environment = {**ENVIRONMENT, "counter_count": len(counters)}
        for index, name in enumerate(counters):
            self.classes["sample"] += f" count{index}:u64"
            self.environment |= {f"counter{index}": name, f"counter{index}_unit": "count"}
        self.environment |= environment
        self.streams, self.discarded, self.addresses = {}, {}, {}
        self.add(0, "recording_begin", None)
        self.add(0, "thread_present", None, ppid=1, name="app")

    def add(self, ms, event, cpu=0, /, **values):
        """A field that is left out is 0 or empty; `pid` is PID, and `tid` is `pid`."""
        values.setdefault("tid", values.setdefault("pid", PID))
        body = b"".join(encode(kind, values.get(f)) for f, kind in fields_of(self.classes[event]))
        record = ct.record(ms * MS, body, list(self.classes).index(event))
        self.put(cpu, ms, ms, record)

    def put(self, cpu, begin_ms, end_ms, body=b""):
        data = packet(cpu, begin_ms * MS, end_ms * MS, self.discarded.get(cpu, 0), body)
        self.streams.setdefault(cpu, []).append((begin_ms, data))

    def lose(self, begin_ms, end_ms, count, cpu=0):
        self.discarded[cpu] = self.discarded.get(cpu, 0) + count
        self.put(cpu, begin_ms, end_ms)

    def stack(self, names, pid=PID):
        """The addresses of "outer;inner", for which it lists symbols."""
        addresses = []
        for name in reversed(names.split(";")):
            if (pid, name) not in self.addresses:
                start = self.addresses[pid, name] = JIT + 16 * len(self.addresses)
                self.add(0, "jit_symbol", None, pid=pid, start=start, size=16, name=name)
            # A function is sampled at its first byte, and calls with its last.
            addresses.append(self.addresses[pid, name] + (16 if addresses else 0))
        return addresses

    def sample(self, ms, names, cpu_ms=1, cpu=0, **values):
        stack = self.stack(names, values.get("pid", PID))
        self.add(ms, "sample", cpu, cpu_ns=cpu_ms * MS, user_stack=stack, **values)

    def wait(self, ms, names, cpu=0, **values):
        self.add(ms, "sched_out", cpu, user_stack=self.stack(names), **values)

    def end(self, ms):
        self.add(ms, "recording_end", None)
        return self

    def metadata(self):
        settings = (
            f'{key} = "{value}";' if isinstance(value, str) else f"{key} = {value};"
            for key, value in self.environment.items()
            if value is not None
        )
        text = f"{ct.TYPES}{HEAD % ct.ORIGIN_S}env {{ {' '.join(settings)} }};"
        for stream, place in enumerate(("", "u32 cpu_id;")):
            text += STREAM % (stream, place)
            for index, (name, declaration) in enumerate(self.classes.items()):
                fields = " ".join(declare(*field) for field in fields_of(declaration))
                text += f'event {{ name = "{name}"; id = {index}; stream_id = {stream}; '
                text += f"fields := struct {{ {fields} }}; }};\n"
        return text

    def write(self, folder):
        streams = {
            "session" if cpu is None else f"cpu_{cpu}": b"".join(
                data for _, data in sorted(packets, key=lambda each: each[0])
            )
            for cpu, packets in self.streams.items()
        }
        return ct.write_trace(folder, self.metadata(), **streams)


class RecordingCase(Case):
    def saved(self, recording, name="run"):
        recording.write(self.folder / name)
        return name

    def weights(self, path, *flags, per=MS):
        """The weight of each stack, in milliseconds by default. Sets `warnings`."""
        path = path if isinstance(path, str) else self.saved(path)
        done = self.run_program("export", path, "--to", "folded", *flags)
        self.warnings = done.stderr
        lines = (line.rsplit(" ", 1) for line in done.stdout.splitlines())
        return {stack: float(weight) / per for stack, weight in lines}
