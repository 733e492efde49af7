"""A recorded trace.dat, and a longer one that is made of it, beside trace-cmd report."""

import struct
from pathlib import Path

import traces
from measure import Bench, heading, race, run

COPIES = 25
PAGE_SIZE = 4096
PERIOD_NS = 60 * 10**9  # longer than the recording
TIME_EXTEND, TIME_STAMP = 30, 31


def delayed(page: bytes, delay_ns: int) -> bytes:
    """A page of a little-endian, 64-bit kernel, with all its absolute times moved."""
    result = bytearray(page)
    time, size = struct.unpack_from("<QQ", page)
    struct.pack_into("<Q", result, 0, time + delay_ns)
    at = 16
    while at + 8 <= 16 + size % PAGE_SIZE:
        (head,) = struct.unpack_from("<Q", page, at)
        kind = head % 32
        if kind == TIME_STAMP:
            struct.pack_into("<Q", result, at, head + (delay_ns << 5))
        at += 8 if kind >= TIME_EXTEND else 4 + (4 * kind if 0 < kind < 29 else head >> 32)
    return bytes(result)


def lengthen(source: Path, target: Path) -> Path:
    """Repeats each CPU's pages of a file of version 6 that has one instance."""
    data = source.read_bytes()
    table = data.rindex(b"flyrecord\0") + 10
    (cpus,) = struct.unpack_from("<I", data, data.rindex(b"options  \0") - 4)
    rings = list(struct.iter_unpack("<QQ", data[table : table + 16 * cpus]))
    result = bytearray(data[: rings[0][0]])
    for cpu, (offset, size) in enumerate(rings):
        struct.pack_into("<QQ", result, table + 16 * cpu, len(result), size * COPIES)
        for copy in range(COPIES):
            for at in range(offset, offset + size, PAGE_SIZE):
                result += delayed(data[at : at + PAGE_SIZE], copy * PERIOD_NS)
    target.write_bytes(result)
    return target


def measure(bench: Bench) -> None:
    folder = traces.recorded(bench, "ftrace", "trace.dat is not measured")
    if not folder:
        return
    long, packed = lengthen(folder / "trace-v6.dat", folder / "long.dat"), folder / "long-zstd.dat"
    flags = ["--file-version", "7", "--compression", "zstd"]
    run(["trace-cmd", "convert", *flags, "-i", long, "-o", packed])
    for path in (folder / "trace-v7-zstd.dat", long, packed):
        heading(f"{path.name} ({path.stat().st_size / 1e6:.0f} MB), beside trace-cmd report")
        race(
            ["trace-cmd", "report", "-t", "-i", path],
            {
                "events": [bench.program, "events", path],
                "report threads": [bench.program, "report", "threads", path],
            },
        )
