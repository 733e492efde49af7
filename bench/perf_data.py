"""Recordings of a made-up program, beside perf report."""

import random
import subprocess
from pathlib import Path

from measure import Bench, Command, heading, race, run

SAMPLES = 200_000
UNWOUND_SAMPLES = 20_000
PERIOD_NS = 20_000
FUNCTIONS = 2_000
PATHS = 10_000

# Each function does a little work, some of it inlined, and then calls the next on its path.
FUNCTION = """
static unsigned f{number}(const short *path, unsigned x)
{{
    x = mix(x, {number});
    return *path < 0 ? x : functions[*path](path + 1, x) + {number};
}}"""

PROGRAM = """
#include <stdlib.h>
#include <time.h>
extern unsigned (*const functions[])(const short *, unsigned);
static inline unsigned mix(unsigned x, unsigned salt)
{{
    for (int i = 0; i < 100; i++)
        x = x * 33 + (x >> 7) + salt;
    return x;
}}
{functions}
unsigned (*const functions[])(const short *, unsigned) = {{ {names} }};
static const short paths[][32] = {{ {paths} }};
volatile unsigned sink;
int main(int argc, char **argv)
{{
    while (clock() < atof(argv[1]) * CLOCKS_PER_SEC)
        for (unsigned i = 0; i < sizeof(paths) / sizeof(*paths); i++)
            sink = f0(paths[i], i);
}}
"""


def make_paths() -> list[list[int]]:
    """Paths of calls, each of which branches off an earlier one, as those of real programs do."""
    chance = random.Random(1)
    paths = [chance.choices(range(FUNCTIONS), k=20)]
    while len(paths) < PATHS:
        trunk = chance.choice(paths)[: chance.randint(8, 26)]
        paths.append(trunk + chance.choices(range(FUNCTIONS), k=chance.randint(1, 5)))
    return paths


def build(folder: Path) -> Path:
    source = folder / "workload.c"
    source.write_text(
        PROGRAM.format(
            functions="".join(FUNCTION.format(number=n) for n in range(FUNCTIONS)),
            names=",".join(f"f{n}" for n in range(FUNCTIONS)),
            paths=",\n".join(f"{{{','.join(map(str, path))},-1}}" for path in make_paths()),
        )
    )
    run(["cc", "-O1", "-g", "-fno-omit-frame-pointer", source, "-o", folder / "workload"])
    return folder / "workload"


def count_samples(bench: Bench, path: Path) -> int:
    command: Command = [bench.program, "info", path, "--format", "tsv"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return int(dict(line.split("\t") for line in lines)["samples"])


def record(bench: Bench, workload: Path, samples: int, call_graph: str) -> Path:
    """Records until there are at least SAMPLES, since a busy machine misses or loses some."""
    path = bench.scratch / f"{samples}.data"
    flags = ["--no-buildid-cache", "--no-bpf-event", "--call-graph", call_graph]
    flags += ["--event", f"cpu-clock/period={PERIOD_NS}/u", "--output", str(path)]
    seconds, count = samples * PERIOD_NS / 1e9, samples
    while not path.exists() or count < samples:
        seconds *= 1.1 * samples / max(count, samples // 4)
        run(["perf", "record", *flags, workload, str(seconds)])
        count = count_samples(bench, path)
    return path


def describe(bench: Bench, path: Path) -> str:
    return f"{count_samples(bench, path):,} stacks ({path.stat().st_size / 1e6:.0f} MB)"


def measure(bench: Bench) -> None:
    trial = ["perf", "record", "-g", "--event", "cpu-clock:u", "--output", "-", "true"]
    if subprocess.run(trial, capture_output=True, check=False).returncode:
        print("\nperf may not record here, so perf.data is not measured")
        return
    workload = build(bench.scratch)
    small = record(bench, workload, SAMPLES, "fp")
    large = record(bench, workload, 10 * SAMPLES, "fp")
    copied = record(bench, workload, UNWOUND_SAMPLES, "dwarf,2048")

    def top(path: Path, *flags: str) -> Command:
        return [bench.program, "top", path, *flags]

    def report(path: Path, *flags: str) -> Command:
        return ["perf", "report", "--stdio", "--input", path, *flags]

    heading(f"{describe(bench, small)}, beside perf report --stdio")
    race(report(small), {"top": top(small)})
    heading("The same, beside perf report with no call graphs and no inlined functions")
    flat = report(small, "--call-graph", "none", "--no-inline")
    race(flat, {"top --no-inline": top(small, "--no-inline")})
    heading(f"{describe(bench, copied)} to unwind by DWARF, beside perf report --stdio")
    race(report(copied), {"top": top(copied)})

    print(f"\n{'top, as the samples grow':<38}{'ms':>8}{'MB':>7}")
    for path in (small, large):
        cost = run(top(path))
        print(f"{describe(bench, path):<38}{cost.seconds * 1000:>8.0f}{cost.megabytes:>7.0f}")
