"""Makes an LTTng-like kernel trace of any size, in which each CPU's threads take turns.

A packet spans just the period of the compact header's 27-bit clock, and ends in the state in which
it began. So one body serves for all the packets of a CPU.
"""

import struct
from collections.abc import Iterator
from pathlib import Path

PERIOD_NS = 1 << 27
TURNS_PER_PACKET = 3000
THREADS_PER_CPU = 20

EVENTS = {
    "sched_switch": "comm _prev_comm[16]; s32 _prev_tid; s32 _prev_prio; s64 _prev_state; "
    "comm _next_comm[16]; s32 _next_tid; s32 _next_prio;",
    "sched_waking": "comm _comm[16]; s32 _tid; s32 _prio; s32 _target_cpu;",
    "syscall_entry_read": "u32 _fd; u64 _count;",
    "syscall_exit_read": "s64 _ret; u64 _buf;",
    "irq_handler_entry": "s32 _irq; string _name;",
    "irq_handler_exit": "s32 _irq; s32 _ret;",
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


def turn(cpu: int, number: int, threads: int) -> Iterator[tuple[str, bytes]]:
    """A thread returns from a call, makes more, wakes the next thread, and blocks."""
    tid, heir = (1000 + cpu * threads + n % threads for n in (number, number + 1))
    for count in range(5):
        yield "syscall_exit_read", struct.pack("<qQ", count, 0x7F0000001000)
        yield "syscall_entry_read", struct.pack("<IQ", 3, 4096)
    yield "irq_handler_entry", struct.pack("<i5s", 24, b"disk")
    yield "irq_handler_exit", struct.pack("<ii", 24, 1)
    yield "sched_waking", struct.pack("<16siii", b"worker", heir, 20, cpu)
    yield "sched_switch", struct.pack("<16siiq16sii", b"worker", tid, 20, 1, b"worker", heir, 20)


def make(folder: Path, events: int, cpus: int = 4, threads: int = THREADS_PER_CPU) -> Path:
    """Each CPU has that many THREADS, which must divide TURNS_PER_PACKET."""
    folder.mkdir()
    classes = "".join(
        f'event {{ name = "{name}"; id = {IDS[name]}; fields := struct {{ {fields} }}; }};\n'
        for name, fields in EVENTS.items()
    )
    (folder / "metadata").write_text(METADATA + classes)
    for cpu in range(cpus):
        records = [
            each for number in range(TURNS_PER_PACKET) for each in turn(cpu, number, threads)
        ]
        step = PERIOD_NS // len(records)
        body = b"".join(
            struct.pack("<I", IDS[name] | (place * step + hash((cpu, place)) % step) << 5) + fields
            for place, (name, fields) in enumerate(records)
        )
        bits = (HEAD.size + len(body)) * 8
        with (folder / f"channel_{cpu}").open("wb") as stream:
            for number in range(max(1, events // cpus // len(records))):
                begin = number * PERIOD_NS
                head = HEAD.pack(0xC1FC1FC1, begin, begin + PERIOD_NS, bits, bits, number, 0, cpu)
                stream.write(head + body)
    return folder
