"""Kernel traces, beside babeltrace2."""

import shutil
import subprocess
from functools import partial
from pathlib import Path

import made_trace
from measure import Bench, Command, heading, race, run

EVENTS = {"small": 72_000, "medium": 1_200_000, "large": 10_000_000}
QUERIES = {
    "sql, GROUP BY over sched_switch": "select next_comm, count(*) from sched_switch group by 1",
    "sql over a second": """select name, count(*) from events
        where time_ns >= time_at('+2s') and time_ns < time_at('+3s') group by 1""",
}
SORT = "select max(n) from (select row_number() over (order by duration_ns) n from syscall_log)"


def recorded(bench: Bench, name: str, otherwise: str) -> Path | None:
    """Unpacks a recorded trace. If it is not there, says what happens OTHERWISE."""
    archive = bench.data / "kernel" / f"{name}.tar.xz"
    if not archive.exists():
        print(f"{archive} is not there, so {otherwise}")
        return None
    shutil.unpack_archive(archive, bench.scratch)
    return bench.scratch / name


def trace(bench: Bench, name: str) -> Path:
    folder = recorded(bench, name, f"'{name}' is a made-up trace")
    return folder or made_trace.make(bench.scratch / name, EVENTS[name])


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def busiest_second(bench: Bench, path: Path) -> Command:
    """The flags for the thread that switches most in one second, which has the longest path."""
    second = ["--begin", "+2s", "--duration", "1s"]
    flags = ["--sort", "switches_in", "--limit", "1", "--columns", "tid", "--format", "tsv"]
    command: Command = [bench.program, "report", "threads", path, *second, *flags]
    return ["--tid", subprocess.check_output(command, text=True).split()[1], *second]


def measure(bench: Bench) -> None:
    medium, large = trace(bench, "medium"), trace(bench, "large")
    cache = bench.scratch / "cache"
    forget = partial(shutil.rmtree, cache, ignore_errors=True)

    def works(path: Path) -> dict[str, Command]:
        return {
            "info": [bench.program, "info", path],
            "info --jobs 1": [bench.program, "info", path, "--jobs", "1"],
            "report threads": [bench.program, "report", "threads", path],
            "report (the overview)": [bench.program, "report", path],
            "state --at, no index yet": state(path),
        }

    def weighed(path: Path) -> dict[str, Command]:
        queries = {**QUERIES, "sql, sorting all calls": SORT}
        return works(path) | {name: [bench.program, "sql", path, q] for name, q in queries.items()}

    def state(path: Path, *glob: str) -> Command:
        return [bench.program, "state", path, *glob, "--at", "+0.5s", "--cache-dir", cache]

    decode: Command = ["babeltrace2", large, "--component", "sink.utils.dummy"]
    heading(f"The large trace ({size(large) / 1e6:.0f} MB), beside babeltrace2 decoding it")
    files = [file for file in large.rglob("*") if file.is_file()]
    race(decode, {"cat, to read the bytes alone": ["cat", *files], **works(large)}, forget)
    race(decode, {"state --at, with the index": state(large, "CPUs/*/Current_thread")})
    print(f"The index is {size(cache) / size(large):.0%} of the trace.")
    why: Command = [
        bench.program,
        "why",
        large,
        *busiest_second(bench, large),
        "--cache-dir",
        cache,
    ]
    race(decode, {"why, no index yet": why}, forget)
    race(decode, {"why over a second, with the index": why})

    race(decode, {name: [bench.program, "sql", large, query] for name, query in QUERIES.items()})

    parquet: Command = ["--to", "parquet", "-o", bench.scratch / "events.parquet"]
    race(decode, {"export --to parquet": [bench.program, "export", large, *parquet]})

    heading(f"The medium trace ({size(medium) / 1e6:.0f} MB), beside babeltrace2 printing it")
    race(
        ["babeltrace2", "--clock-seconds", "--no-delta", "--color=never", medium],
        {"events --format babeltrace": [bench.program, "events", medium, "--format", "babeltrace"]},
    )

    print(f"\n{'Peak MB':<38}{'medium':>8}{'large':>7}")
    forget()
    for (name, small), big in zip(weighed(medium).items(), weighed(large).values(), strict=True):
        print(f"{name:<38}{run(small).megabytes:>8.0f}{run(big).megabytes:>7.0f}")
