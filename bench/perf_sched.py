"""A recording of the scheduler, and a longer one that is made of it, beside perf sched latency."""

import struct
from pathlib import Path

import traces
from measure import Bench, heading, race

COPIES = 100
PERIOD_NS = 10 * 10**9  # longer than the recording
SAMPLE, FINISHED_ROUND = 9, 68
TIME_AT = 32  # in a sample: after its header, its identifier, an address and its thread


def delayed(data: bytes, delay_ns: int) -> bytes:
    """The samples and the ends of rounds in DATA, with their times moved."""
    result, at = bytearray(), 0
    while at < len(data):
        kind, _, size = struct.unpack_from("<IHH", data, at)
        if kind in (SAMPLE, FINISHED_ROUND):
            result += data[at : at + size]
        if kind == SAMPLE:
            (time,) = struct.unpack_from("<Q", data, at + TIME_AT)
            struct.pack_into("<Q", result, len(result) - size + TIME_AT, time + delay_ns)
        at += size
    return bytes(result)


def lengthen(source: Path, target: Path) -> Path:
    """Repeats the samples, and moves the sections of the trailer out of their way."""
    data = source.read_bytes()
    start, size, features = struct.unpack_from("<QQ16xQ", data, 40)
    end = start + size
    more = b"".join(delayed(data[start:end], copy * PERIOD_NS) for copy in range(1, COPIES))
    head, trailer = bytearray(data[:end]), bytearray(data[end:])
    struct.pack_into("<Q", head, 48, size + len(more))
    for at in range(0, 16 * features.bit_count(), 16):
        struct.pack_into("<Q", trailer, at, struct.unpack_from("<Q", trailer, at)[0] + len(more))
    target.write_bytes(head + more + trailer)
    return target


def measure(bench: Bench) -> None:
    folder = traces.recorded(bench, "perf-sched", "perf's tracepoints are not measured")
    if not folder:
        return
    real = folder / "perf.data"
    for path in (real, lengthen(real, bench.scratch / "long.data")):
        heading(f"{path.name} ({path.stat().st_size / 1e6:.0f} MB), beside perf sched latency")
        race(
            ["perf", "sched", "latency", "--force", "--input", path],
            {"report sched-latency": [bench.program, "report", "sched-latency", path]},
        )
