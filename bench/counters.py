"""Events by name, and counting, beside perf."""

import subprocess

from measure import Bench, Command, heading, race

CPUID = "GenuineIntel-6-8F-8"


def measure_resolving(bench: Bench) -> None:
    archives = [bench.data / "pmu" / name for name in ("perfmon.tar.xz", "sysfs.tar.xz")]
    if not all(archive.exists() for archive in archives):
        print(f"\n{bench.data} has no catalogue of Sapphire Rapids, so none is resolved")
        return
    for archive in archives:
        subprocess.run(["tar", "-xf", archive, "-C", bench.scratch], check=True)
    perfmon, sysfs = bench.scratch / "perfmon", bench.scratch / "sysfs/SPR"
    flags: Command = ["--perfmon", perfmon, "--sysfs", sysfs, "--cpuid", CPUID]
    works: dict[str, Command] = {
        "resolve all, for every box": [bench.program, "pmu", "resolve", "--all", *flags],
        "list all": [bench.program, "pmu", "list", *flags],
    }
    heading("Events of Sapphire Rapids, beside perf list for the same model and tree")
    race(["env", f"PERF_CPUID={CPUID}", f"SYSFS_PATH={sysfs}", "perf", "list"], works)
    heading("The same, beside perf list for this machine")
    race(["perf", "list"], works)


def measure_start_up(bench: Bench) -> None:
    # The usual events would include energy, which is that of the whole machine.
    events = "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions"
    words = ["stat", "-e", events, "--", "true"]
    if subprocess.run(["perf", *words], capture_output=True, check=False).returncode:
        print("\nperf cannot count here, so stat is not measured")
        return
    heading("Counting a command that does nothing, beside perf stat")
    race(["perf", *words], {"stat, with six events": [bench.program, *words]})


def measure(bench: Bench) -> None:
    measure_resolving(bench)
    measure_start_up(bench)
