"""Profiles in JSON and XML, beside parsers that do nothing with them, and at ten times the size."""

import json
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Bench, Command, heading, race, run

STACKS = 5000
SAMPLES = 200_000
CHUNK = 100  # samples in an event of a trace, as V8 writes them

PARSE_JSON = "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"
PARSE_XML = "import pyexpat, sys; pyexpat.ParserCreate().ParseFile(open(sys.argv[1], 'rb'))"


def leaves(count: int) -> list[int]:
    """The call tree is a binary heap: function N is called by N // 2."""
    return random.Random(1).choices(range(1, STACKS + 1), k=count)


def path_to(leaf: int) -> list[int]:
    return [leaf >> shift for shift in reversed(range(leaf.bit_length()))]


def v8_nodes() -> list[object]:
    return [
        {"id": n, "parent": n // 2 or None, "callFrame": {"functionName": f"f{n}", "url": "a.js"}}
        for n in range(1, STACKS + 1)
    ]


def cpuprofile(count: int) -> Iterator[str]:
    lists = {"samples": leaves(count), "timeDeltas": [1000] * count}
    yield json.dumps({"nodes": v8_nodes(), "startTime": 0, **lists})


def chrome_trace(count: int) -> Iterator[str]:
    def event(name: str, time: int, data: object) -> str:
        head = {"name": name, "ph": "P", "pid": 1, "tid": 1, "id": "0x1", "ts": time}
        return json.dumps({**head, "args": {"data": data}})

    yield "[" + event("Profile", 0, {"startTime": 0})
    samples = leaves(count)
    for first in range(0, count, CHUNK):
        part = {"nodes": [] if first else v8_nodes(), "samples": samples[first : first + CHUNK]}
        yield "," + event("ProfileChunk", first, {"cpuProfile": part, "timeDeltas": [1000] * CHUNK})
    yield "]"


def speedscope(count: int) -> Iterator[str]:
    paths = [path_to(leaf) for leaf in range(STACKS + 1)]
    lists = {"samples": [paths[leaf] for leaf in leaves(count)], "weights": [0.001] * count}
    shared = {"frames": [{"name": f"f{n}"} for n in range(STACKS + 1)]}
    yield json.dumps({"profiles": [{"unit": "seconds", **lists}], "shared": shared})


def xctrace(count: int) -> Iterator[str]:
    columns = "".join(f"<col><mnemonic>{c}</mnemonic></col>" for c in ("time", "weight", "stack"))
    yield f'<trace-query-result><node><schema name="time-profile">{columns}</schema>'
    ids: dict[tuple[str, int], int] = {}

    def shared(tag: str, key: int, rest: Callable[[int], str]) -> str:
        if (tag, key) in ids:
            return f'<{tag} ref="{ids[tag, key]}"/>'
        number = ids[tag, key] = len(ids) + 1
        return f'<{tag} id="{number}"{rest(key)}</{tag}>'

    def frames(leaf: int) -> str:
        stack = reversed(path_to(leaf))
        return ">" + "".join(shared("frame", n, ' name="f{}">'.format) for n in stack)

    for row, leaf in enumerate(leaves(count)):
        time = shared("sample-time", row * 10**6, ">{}".format)
        weight = shared("weight", 10**6, ">{}".format)
        yield f"<row>{time}{weight}{shared('backtrace', leaf, frames)}</row>\n"
    yield "</node></trace-query-result>"


def measure(bench: Bench) -> None:
    def make(write: Callable[[int], Iterator[str]], count: int) -> Path:
        path = bench.scratch / f"{write.__name__}-{count}"
        with path.open("w") as file:
            file.writelines(write(count))
        return path

    heading(f"top on {10 * SAMPLES:,} made-up samples, beside Node or Expat only parsing them")
    peaks = []
    for write in cpuprofile, chrome_trace, speedscope, xctrace:
        small, large = make(write, SAMPLES), make(write, 10 * SAMPLES)
        peer: Command = ["node", "-e", PARSE_JSON, large]
        if write is xctrace:
            peer = [sys.executable, "-c", PARSE_XML, large]
        name = f"{write.__name__} ({large.stat().st_size / 1e6:.0f} MB)"
        race(peer, {name: [bench.program, "top", large]})
        sizes = [run([bench.program, "top", path]).megabytes for path in (small, large)]
        peaks.append(f"{write.__name__:<38}{sizes[0]:>10.0f}{sizes[1]:>11.0f}")
    print(f"\n{'Peak MB, by samples':<38}{SAMPLES:>10,}{10 * SAMPLES:>11,}", *peaks, sep="\n")
