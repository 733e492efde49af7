"""Writes made-up kernel traces, in CTF as LTTng lays it out: a stream of packets for each CPU.

A script has an event on each line, or between semicolons: `TIME CPU VERB VALUE... FIELD=VALUE...`.

    10 cpu0 switch 0 7;  20 cpu0 enter read;  30 cpu0 switch 7 0 S;  40 cpu1 waking 7 target_cpu=1

VERBS says which fields the values fill. Any other verb is the name of an event that has just the
fields given. `FIELD=-` leaves a field out, and `ctx_FIELD=VALUE` adds a context. `[1,2]` is an
array. Times are in nanoseconds. These verbs are no events:

    discard N   ends the CPU's packet, which reports that N events were discarded
    skip N      ends the CPU's packet, and leaves out the N packets that follow
"""

import re
import struct

from program import Case

UUID = bytes(range(16))
PACKET_HEAD = struct.Struct("<I16sIQ6QI")

# The values of prev_state since Linux 4.14.
STATES = {"R": 0, "S": 1, "D": 2, "T": 4, "X": 16, "Z": 32, "P": 64, "I": 128, "R+": 256}


def comm(tid):
    return f"t{tid}" if tid else "swapper"


def switch(prev, next_, state="R"):
    return "sched_switch", {
        "prev_comm": comm(prev),
        "prev_tid": prev,
        "prev_prio": 20,
        "prev_state": STATES.get(state, state),
        "next_comm": comm(next_),
        "next_tid": next_,
        "next_prio": 20,
    }


def wake(name):
    return lambda tid, cpu=0: (name, {"comm": comm(tid), "tid": tid, "prio": 20, "target_cpu": cpu})


def fork(parent, child, pid=None):
    """With PID, the child is one more thread of its parent's process."""
    return "sched_process_fork", {
        "parent_tid": parent,
        "parent_pid": pid or parent,
        "child_comm": comm(child),
        "child_tid": child,
        "child_pid": pid or child,
    }


def execute(tid, filename, old_tid=None):
    return "sched_process_exec", {"filename": filename, "tid": tid, "old_tid": old_tid or tid}


def dump(tid, status, pid=None):
    fields = {"tid": tid, "pid": pid or tid, "ppid": 1, "name": comm(tid), "status": status}
    return "lttng_statedump_process_state", {**fields, "cpu": 0}


VERBS = {
    "switch": switch,
    "waking": wake("sched_waking"),
    "wakeup": wake("sched_wakeup"),
    "wakeup_new": wake("sched_wakeup_new"),
    "migrate": lambda tid, cpu: ("sched_migrate_task", {"tid": tid, "dest_cpu": cpu}),
    "fork": fork,
    "exec": execute,
    "free": lambda tid: ("sched_process_free", {"tid": tid}),
    "dump": dump,
    "enter": lambda call: (f"syscall_entry_{call}", {}),
    "leave": lambda call, ret=0: (f"syscall_exit_{call}", {"ret": ret}),
    "irq": lambda irq, name: ("irq_handler_entry", {"irq": irq, "name": name}),
    "irq_end": lambda irq: ("irq_handler_exit", {"irq": irq, "ret": 1}),
    "timer": lambda: ("x86_irq_vectors_local_timer_entry", {"vector": 236}),
    "timer_end": lambda: ("x86_irq_vectors_local_timer_exit", {"vector": 236}),
    "raise": lambda vec: ("irq_softirq_raise", {"vec": vec}),
    "softirq": lambda vec: ("irq_softirq_entry", {"vec": vec}),
    "softirq_end": lambda vec: ("irq_softirq_exit", {"vec": vec}),
    # It changes no state, so it can mark where a trace or a hole begins or ends.
    "tick": lambda: ("kmem_kfree", {}),
}

METADATA = """/* CTF 1.8 */
typealias integer { size = 16; align = 8; } := u16;
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 64; align = 8; } := u64;
typealias integer { size = 64; align = 8; signed = true; } := s64;
trace {
    major = 1; minor = 8; byte_order = le; uuid = "00010203-0405-0607-0809-0a0b0c0d0e0f";
    packet.header := struct {
        u32 magic; integer { size = 8; } uuid[16]; u32 stream_id; u64 stream_instance_id;
    };
};
clock { name = monotonic; freq = 1000000000; };
typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := stamp;
stream {
    id = 0;
    packet.context := struct {
        stamp timestamp_begin; stamp timestamp_end; u64 content_size; u64 packet_size;
        u64 packet_seq_num; u64 events_discarded; u32 cpu_id;
    };
    event.header := struct { u16 id; stamp timestamp; };
};
"""

LTTNG = {
    "domain": "kernel",
    "kernel_release": "6.1.0",
    "tracer_name": "lttng-modules",
    "tracer_major": 2,
    "tracer_minor": 13,
    "tracer_patchlevel": 9,
}


def value_of(word):
    if word.startswith("["):
        return tuple(map(int, re.findall(r"-?\d+", word)))
    return int(word) if re.fullmatch(r"-?\d+", word) else word


def parse(script):
    """Yields the time, the CPU, the verb, the values and the named fields of each line."""
    for line in re.split(r"[;\n]", script):
        if line.strip():
            time, cpu, verb, *words = line.split()
            values = [value_of(word) for word in words if "=" not in word]
            pairs = (word.split("=", 1) for word in words if "=" in word)
            named = {name: value_of(value) for name, value in pairs}
            yield int(time), int(cpu.removeprefix("cpu")), verb, values, named


class Stream:
    """One CPU's packets. The first is empty, as the baseline of the count of discarded events."""

    def __init__(self, cpu, time):
        self.cpu, self.begin, self.end = cpu, time, time
        self.sequence = self.discarded = 0
        self.records, self.data = [], bytearray()
        self.end_packet(time)

    def end_packet(self, time):
        body = b"".join(self.records)
        bits = 8 * (PACKET_HEAD.size + len(body))
        context = self.begin, time, bits, bits, self.sequence, self.discarded, self.cpu
        self.data += PACKET_HEAD.pack(0xC1FC1FC1, UUID, 0, self.cpu, *context) + body
        self.begin, self.records = time, []
        self.sequence += 1


def declare(class_id, name, layout):
    def members(is_context):
        chosen = [each for each in layout if each[0].startswith("ctx_") == is_context]
        return " ".join(kind.format(field.removeprefix("ctx_")) for field, kind in chosen)

    context = f"context := struct {{ {members(True)} }}; " if members(True) else ""
    return (
        f'event {{ name = "{name}"; id = {class_id}; stream_id = 0; '
        f"{context}fields := struct {{ {members(False)} }}; }};\n"
    )


def declaration(value):
    if isinstance(value, tuple):
        return f"s64 _{{}}[{len(value)}];"
    return "s64 _{};" if isinstance(value, int) else "string _{};"


def encode(value):
    if isinstance(value, tuple):
        return b"".join(map(encode, value))
    return struct.pack("<q", value) if isinstance(value, int) else value.encode() + b"\0"


def write_trace(folder, script, *, declared="", packet_events=50, **env):
    """DECLARED is a script whose events are only in the metadata. None removes an ENV entry."""
    classes, streams = {}, {}

    def record(time, verb, values, named):
        name, fields = VERBS[verb](*values) if verb in VERBS else (verb, {})
        fields = [each for each in {**fields, **named}.items() if each[1] != "-"]
        fields.sort(key=lambda each: not each[0].startswith("ctx_"))
        layout = tuple((key, declaration(value)) for key, value in fields)
        class_id = classes.setdefault((name, layout), len(classes))
        return struct.pack("<HQ", class_id, time) + b"".join(encode(v) for _, v in fields)

    for time, _, *event in parse(declared):
        record(time, *event)
    lines = list(parse(script))
    first = min(line[0] for line in lines)
    for time, cpu, verb, values, named in lines:
        stream = streams.get(cpu) or streams.setdefault(cpu, Stream(cpu, first))
        stream.begin, stream.end = time if stream.begin is None else stream.begin, time
        if verb == "discard":
            stream.discarded += values[0]
            stream.end_packet(time)
        elif verb == "skip":
            stream.end_packet(time)
            stream.sequence += values[0]
            stream.begin = None  # the next packet begins with whatever comes next
        else:
            if len(stream.records) == packet_events:
                stream.end_packet(time)
            stream.records.append(record(time, verb, values, named))

    folder.mkdir(parents=True, exist_ok=True)
    for cpu, stream in streams.items():
        if stream.records:
            stream.end_packet(stream.end)
        (folder / f"channel0_{cpu}").write_bytes(stream.data)
    entries = [(key, value) for key, value in {**LTTNG, **env}.items() if value is not None]
    text = " ".join(f"{key} = {value!r};".replace("'", '"') for key, value in entries)
    events = "".join(declare(class_id, *key) for key, class_id in classes.items())
    (folder / "metadata").write_text(f"{METADATA}env {{ {text} }};\n{events}")
    return folder


def plain(column, cell):
    """JSON has absolute times as strings."""
    return int(cell) if column.endswith("_ns") and cell is not None else cell


class KernelCase(Case):
    """Asks about one made-up trace at a time, which is `self.trace`."""

    def given(self, script, **options):
        count = len(list(self.folder.glob("trace*")))
        self.trace = write_trace(self.folder / f"trace{count}", script, **options)

    def table(self, name, columns, *flags):
        """A tuple for each row, with the COLUMNS that are named between commas."""
        rows = self.rows("report", name, self.trace, "--columns", columns, *flags)
        return [tuple(plain(*item) for item in row.items()) for row in rows]

    def state(self, time, glob, *flags):
        """The value of each path that has one."""
        rows = self.rows("state", self.trace, glob, "--at", time, *flags)
        return {row["path"]: row["value"] for row in rows}

    def history(self, path, *flags):
        """The start, the end and the value of each interval."""
        rows = self.rows("state", self.trace, path, *flags)
        return [(int(row["start_ns"]), int(row["end_ns"]), row["value"]) for row in rows]

    def warnings(self, table="threads", *flags):
        return self.run_program("report", table, self.trace, *flags).stderr

    def refusal(self, table):
        return self.error_of("report", table, self.trace)
