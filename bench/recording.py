"""How much recording slows a command, beside perf record -g at the same rate."""

import resource
import shutil
import subprocess
import time
from typing import NamedTuple

from measure import Bench, Command, heading, race, run

ROUNDS = 7
RATE = "999"

# It prints the seconds that its own work took, which leaves out a recorder's start and end.
PROGRAM = r"""
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
volatile unsigned sink;
static void work(int depth, long steps)
{
    if (depth)
        work(depth - 1, steps);
    else
        for (unsigned x = sink; steps--; sink = x)
            x = x * 33 + (x >> 7);
    sink++;
}
int main(int argc, char **argv)
{
    long turns = atol(argv[1]), steps = atol(argv[2]);
    cpu_set_t one = { 0 };
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof(one), &one);
    int there[2], back[2];
    char token = 0;
    if (pipe(there) || pipe(back))
        return 1;
    if (!fork()) {
        close(there[1]);
        while (read(there[0], &token, 1) == 1 && write(back[1], &token, 1) == 1)
            continue;
        return 0;
    }
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        work(20, steps);
    while (turns-- && write(there[1], &token, 1) == 1 && read(back[0], &token, 1) == 1);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%f\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);
}
"""

# The turns of two processes over a pipe, and the steps of work in each.
WORKLOADS = {
    "Computing, 20 calls deep": (0, 400_000_000),
    "Waiting after each 100,000 steps": (4_000, 100_000),
    "Doing nothing but switch": (100_000, 0),
}


class Times(NamedTuple):
    own: float
    whole: float
    cpu: float  # of the command and the recorder together


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_once(bench: Bench, command: Command) -> Times:
    shutil.rmtree(bench.scratch / "out")
    (bench.scratch / "out").mkdir()
    start, cpu = time.perf_counter(), children_cpu()
    done = subprocess.run(command, cwd=bench.scratch / "out", capture_output=True, check=True)
    return Times(float(done.stdout), time.perf_counter() - start, children_cpu() - cpu)


def compare(bench: Bench, recorders: dict[str, Command], command: Command) -> None:
    """Runs them in turns, so that all meet the same noise, and takes the least of each time."""
    times: dict[str, list[Times]] = {name: [] for name in recorders}
    for _ in range(ROUNDS):
        for name, recorder in recorders.items():
            times[name].append(time_once(bench, [*recorder, *command]))
    alone = min(each.own for each in times["alone"])
    for name, runs in times.items():
        own, whole, cpu = (min(column) for column in zip(*runs, strict=True))
        print(
            f"{name:<38}{own * 1000:>8.0f}{own / alone:>11.3f}"
            f"{whole * 1000:>10.0f}{cpu * 1000:>8.0f}",
            flush=True,
        )


def read(bench: Bench, ours: Command, perf: Command, command: Command) -> None:
    time_once(bench, [*ours, "--", *command])
    recording = (bench.scratch / "out/run").rename(bench.scratch / "run")
    time_once(bench, [*perf, *command])
    heading("Reading a recording of those switches, beside perf report --stdio")
    race(
        ["perf", "report", "--stdio", "--input", bench.scratch / "out/perf.data"],
        {
            "top --measure off_cpu": [bench.program, "top", recording, "--measure", "off_cpu"],
            "report threads": [bench.program, "report", "threads", recording],
        },
    )


def measure(bench: Bench) -> None:
    perf = ["perf", "record", "-g", "-F", RATE, "--no-buildid-cache", "--no-bpf-event"]
    perf += ["--output", str(bench.scratch / "out/perf.data")]
    waits = ["--switch-events", "--event", "cpu-clock,context-switches/period=1/"]
    (bench.scratch / "out").mkdir()
    if subprocess.run([*perf, *waits, "true"], capture_output=True, check=False).returncode:
        print("\nperf may not record here, so recording is not measured")
        return
    source, workload = bench.scratch / "workload.c", bench.scratch / "workload"
    source.write_text(PROGRAM)
    run(["cc", "-O1", "-fno-inline", "-fno-omit-frame-pointer", source, "-o", workload])
    ours: Command = [bench.program, "record", "-o", "run", "--rate", RATE]
    recorders: dict[str, Command] = {
        "alone": [],
        "record": [*ours, "--"],
        "record --no-off-cpu": [*ours, "--no-off-cpu", "--"],
        "perf record -g": perf,
        "perf record -g, with the same waits": [*perf, *waits],
    }
    for title, sizes in WORKLOADS.items():
        print(
            f"\n{title}\n{'under':<38}{'own ms':>8}{'slow-down':>11}{'whole ms':>10}{'CPU ms':>8}"
        )
        compare(bench, recorders, [workload, *map(str, sizes)])
    read(bench, ours, [*perf, *waits], [workload, *map(str, max(WORKLOADS.values()))])
