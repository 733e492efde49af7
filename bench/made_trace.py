"""Makes an LTTng-like kernel trace of any size, in which each CPU's threads take turns.

A packet spans just the period of the compact header's 27-bit clock, and ends in the state in which
it began. So one body serves for all the packets of a CPU.
"""

import struct
from array import array
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

PERIOD_NS = 1 << 27
DUMP_NS = 1 << 16
RECORDS_PER_PACKET = 42_000
THREADS_PER_CPU = 20
THREADS_PER_PROCESS = 10
FIRST_TID = 1000
ASLEEP, DEAD = 0x01, 0x10  # as prev_state
WAITING = 5  # as the dump's status

EVENTS = {
    "sched_switch": "comm _prev_comm[16]; s32 _prev_tid; s32 _prev_prio; s64 _prev_state; "
    "comm _next_comm[16]; s32 _next_tid; s32 _next_prio;",
    "sched_waking": "comm _comm[16]; s32 _tid; s32 _prio; s32 _target_cpu;",
    "syscall_entry_read": "u32 _fd; u64 _count;",
    "syscall_exit_read": "s64 _ret; u64 _buf;",
    "irq_handler_entry": "s32 _irq; string _name;",
    "irq_handler_exit": "s32 _irq; s32 _ret;",
    "sched_process_fork": "s32 _parent_tid; s32 _parent_pid; comm _child_comm[16]; "
    "s32 _child_tid; s32 _child_pid;",
    "sched_wakeup_new": "comm _comm[16]; s32 _tid; s32 _prio; s32 _target_cpu;",
    "sched_process_free": "comm _comm[16]; s32 _tid; s32 _prio;",
    "lttng_statedump_process_state": "s32 _tid; s32 _pid; s32 _ppid; comm _name[16]; s32 _status;",
}
IDS = {name: number for number, name in enumerate(EVENTS)}

METADATA = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; encoding = UTF8; } := comm;
typealias integer { size = 5; align = 1; } := u5;
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 64; align = 8; } := u64;
typealias integer { size = 32; align = 8; signed = true; } := s32;
typealias integer { size = 64; align = 8; signed = true; } := s64;
trace { major = 1; minor = 8; byte_order = le; packet.header := struct { u32 magic; }; };
env { domain = "kernel"; tracer_name = "lttng-modules"; kernel_release = "6.1.0"; };
clock { name = monotonic; freq = 1000000000; };
typealias integer { size = 27; align = 1; map = clock.monotonic.value; } := time27;
typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time64;
stream {
    packet.context := struct {
        time64 timestamp_begin; time64 timestamp_end; u64 content_size; u64 packet_size;
        u64 packet_seq_num; u64 events_discarded; u32 cpu_id;
    };
    event.header := struct {
        enum : u5 { compact = 0 ... 30, extended = 31 } id;
        variant <id> {
            struct { time27 timestamp; } compact;
            struct { u32 id; time64 timestamp; } extended;
        } v;
    } align(8);
};
"""
HEAD = struct.Struct("<I6QI")

Record = tuple[str, bytes]
Round = Callable[[int, range], Iterator[Record]]


def calls() -> Iterator[Record]:
    """A thread returns from a call, makes more, and is interrupted in the last."""
    for count in range(5):
        yield "syscall_exit_read", struct.pack("<qQ", count, 0x7F0000001000)
        yield "syscall_entry_read", struct.pack("<IQ", 3, 4096)
    yield "irq_handler_entry", struct.pack("<i5s", 24, b"disk")
    yield "irq_handler_exit", struct.pack("<ii", 24, 1)


def wake(name: str, tid: int, cpu: int) -> Record:
    return name, struct.pack("<16siii", b"worker", tid, 20, cpu)


def switch(tid: int, state: int, heir: int) -> Record:
    return "sched_switch", struct.pack(
        "<16siiq16sii", b"worker", tid, 20, state, b"worker", heir, 20
    )


def take_turns(cpu: int, tids: range) -> Iterator[Record]:
    """Each thread makes calls, wakes the next, and blocks."""
    work = list(calls())
    for tid, heir in zip(tids, [*tids[1:], tids[0]], strict=True):
        yield from work
        yield wake("sched_waking", heir, cpu)
        yield switch(tid, ASLEEP, heir)


def churn(cpu: int, tids: range) -> Iterator[Record]:
    """The first thread forks each of the others, which makes calls, exits and is freed."""
    work, parent = list(calls()), tids[0]
    for tid in tids[1:]:
        yield "sched_process_fork", struct.pack("<ii16sii", parent, parent, b"worker", tid, tid)
        yield wake("sched_wakeup_new", tid, cpu)
        yield switch(parent, ASLEEP, tid)
        yield from work
        yield wake("sched_waking", parent, cpu)
        yield switch(tid, DEAD, parent)
        yield "sched_process_free", struct.pack("<16sii", b"worker", tid, 20)


def dump(tids: range) -> Iterator[Record]:
    for tid in tids:
        pid = tid - (tid - tids[0]) % THREADS_PER_PROCESS
        fields = struct.pack("<iii16si", tid, pid, 1, b"worker", WAITING)
        yield "lttng_statedump_process_state", fields


def encode(records: list[Record], times: range, seed: int) -> bytes:
    """Spreads RECORDS over TIMES. Each is late by chance, so that CPUs interleave at random."""
    step = len(times) // len(records)
    delays = array("H", Random(seed).randbytes(2 * len(records)))
    return b"".join(
        [
            (IDS[name] | time + delay % step << 5).to_bytes(4, "little") + fields
            for (name, fields), time, delay in zip(records, times[::step], delays, strict=False)
        ]
    )


def head(cpu: int, number: int, begin_ns: int, body: bytes) -> bytes:
    bits = (HEAD.size + len(body)) * 8
    return HEAD.pack(0xC1FC1FC1, begin_ns, (number + 1) * PERIOD_NS, bits, bits, number, 0, cpu)


def make(
    folder: Path,
    events: int,
    cpus: int = 4,
    threads: int = THREADS_PER_CPU,
    one_round: Round = take_turns,
) -> Path:
    """Each CPU has that many THREADS, and whole rounds of them that come to about EVENTS in all."""
    folder.mkdir()
    classes = "".join(
        f'event {{ name = "{name}"; id = {IDS[name]}; fields := struct {{ {fields} }}; }};\n'
        for name, fields in EVENTS.items()
    )
    (folder / "metadata").write_text(METADATA + classes)
    for cpu in range(cpus):
        tids = range(FIRST_TID + cpu * threads, FIRST_TID + (cpu + 1) * threads)
        records = list(one_round(cpu, tids))
        records *= max(1, min(RECORDS_PER_PACKET, events // cpus) // len(records))
        body = encode(records, range(PERIOD_NS), cpu)
        dumped = list(dump(tids[:1] if one_round is churn else tids))
        first = encode(dumped, range(PERIOD_NS - DUMP_NS, PERIOD_NS), cpu)
        with (folder / f"channel_{cpu}").open("wb") as stream:
            stream.write(head(cpu, 0, PERIOD_NS - DUMP_NS, first) + first)
            for number in range(1, 1 + max(1, round(events / cpus / len(records)))):
                stream.write(head(cpu, number, number * PERIOD_NS, body) + body)
    return folder
