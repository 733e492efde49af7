"""Whether time is linear and memory bounded: made-up traces, each beside a larger one."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import made_trace
import timeline
from measure import ROUNDS, Bench, Cost, best, run

PATIENCE_SECONDS = 1.0


@dataclass(frozen=True)
class Shape:
    events: int
    cpus: int
    threads_per_cpu: int
    one_round: made_trace.Round = made_trace.take_turns


COMPARISONS = {
    "4 CPUs and 80 threads": {
        "10 M events": Shape(10_000_000, 4, 20),
        "100 M events": Shape(100_000_000, 4, 20),
    },
    "256 CPUs, and threads that all live and run throughout": {
        "10,000 thr., 10 M": Shape(10_000_000, 256, 40),
        "100,000 thr., 10 M": Shape(10_000_000, 256, 391),
        "100,000 thr., 30 M": Shape(30_000_000, 256, 391),
    },
    "16 CPUs, and threads that are forked, exit and are freed, on 8,000 TIDs": {
        "100,000 thr., 2 M": Shape(1_900_000, 16, 500, made_trace.churn),
        "1 M thr., 18 M": Shape(18_000_000, 16, 500, made_trace.churn),
    },
}


def least(once: Callable[[], Cost]) -> Cost:
    """Only what is quick is repeated."""
    costs = [once()]
    while len(costs) < ROUNDS and sum(cost.seconds for cost in costs) < PATIENCE_SECONDS:
        costs.append(once())
    return best(costs)


def costs_of(bench: Bench, path: Path) -> Iterator[tuple[str, Cost]]:
    cache = bench.scratch / "cache"

    def warm(*words: str) -> Cost:
        return run([bench.program, *words, path, "--cache-dir", cache])

    def cold(*words: str) -> Cost:
        shutil.rmtree(cache, ignore_errors=True)
        return warm(*words)

    def first_view() -> Cost:
        with timeline.serve(bench, path) as viewer:
            return Cost(viewer.first_seconds, viewer.first_megabytes)

    works: dict[str, Callable[[], Cost]] = {
        "info": partial(cold, "info"),
        "report threads": partial(cold, "report", "threads"),
        "report (the overview)": partial(cold, "report"),
        "report sched-latency": partial(cold, "report", "sched-latency"),
        "state --at, no index yet": partial(cold, "state", "--at", "+0.1s"),
        "state --at, with the index": partial(warm, "state", "--at", "+0.1s"),
        "events --format babeltrace": partial(cold, "events", "--format", "babeltrace"),
        "why, no index yet": partial(cold, "why"),
        "the timeline's index": first_view,
    }
    for name, once in works.items():
        yield name, least(once)
    shutil.rmtree(cache, ignore_errors=True)


def event_count(bench: Bench, path: Path) -> int:
    flags = ["--columns", "count", "--format", "tsv"]
    table = subprocess.check_output([bench.program, "report", "event-counts", path, *flags])
    return sum(map(int, table.split()[1:]))


def column(bench: Bench, shape: Shape) -> dict[str, str]:
    path = made_trace.make(
        bench.scratch / "trace", shape.events, shape.cpus, shape.threads_per_cpu, shape.one_round
    )
    events = event_count(bench, path)
    cells = {
        name: f"{cost.seconds * 1000:>10.0f}{cost.seconds * 1e9 / events:>10.1f}"
        f"{cost.megabytes:>5.0f}"
        for name, cost in costs_of(bench, path)
    }
    shutil.rmtree(path)
    return {"work": f"{'ms':>10}{'ns/event':>10}{'MB':>5}", **cells}


def measure(bench: Bench) -> None:
    for title, shapes in COMPARISONS.items():
        print(f"\n{title}\n{'':<28}{''.join(f'{label:>25}' for label in shapes)}", flush=True)
        columns = [column(bench, shape) for shape in shapes.values()]
        for name in columns[0]:
            print(f"{name:<28}{''.join(cells[name] for cells in columns)}", flush=True)
