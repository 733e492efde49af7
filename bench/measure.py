"""Times commands, and prints each beside its peer."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

ROUNDS = 3
RUNS_PER_ROUND = 3


@dataclass(frozen=True)
class Bench:
    program: Path
    data: Path  # recorded inputs; it may not exist
    scratch: Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run(command: Command) -> Cost:
    # A child's peak memory starts from its parent's, so the small GNU time stands between.
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "--format=%M", f"--output={report.name}", *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{os.fsdecode(done.stderr)}")
        return Cost(seconds, int(report.read()) / 1024)


def best(costs: Sequence[Cost]) -> Cost:
    """The least time, since noise only adds, and the most memory."""
    return Cost(min(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def heading(title: str) -> None:
    print(f"\n{title}\n{'work':<38}{'ms':>8}{'MB':>7}{'peer ms':>10}{'MB':>7}{'times':>8}")


def race(
    peer: Command, works: dict[str, Command], prepare: Callable[[], object] = lambda: None
) -> None:
    """Runs PEER and WORKS in turns, so that both meet the same noise. PREPARE is not timed."""
    theirs = []
    ours: dict[str, list[Cost]] = {name: [] for name in works}
    for _ in range(ROUNDS):
        theirs.append(run(peer))
        for name, command in works.items():
            for _ in range(RUNS_PER_ROUND):
                prepare()
                ours[name].append(run(command))
    other = best(theirs)
    for name, costs in ours.items():
        cost = best(costs)
        print(
            f"{name:<38}{cost.seconds * 1000:>8.0f}{cost.megabytes:>7.0f}"
            f"{other.seconds * 1000:>10.0f}{other.megabytes:>7.0f}"
            f"{other.seconds / cost.seconds:>8.1f}",
            flush=True,
        )
