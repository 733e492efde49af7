"""Measures speed and memory beside other tools. docs/performance.md has the method."""

import argparse
import tempfile
from pathlib import Path

import attribution
import counters
import ftrace
import perf_data
import perf_sched
import recording
import scale
import text_profiles
import timeline
import traces
from measure import Bench

SUITES = {
    "traces": traces.measure,
    "timeline": timeline.measure,
    "scale": scale.measure,
    "ftrace": ftrace.measure,
    "attribution": attribution.measure,
    "perf-data": perf_data.measure,
    "perf-sched": perf_sched.measure,
    "text-profiles": text_profiles.measure,
    "record": recording.measure,
    "counters": counters.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default="build/tracemill")
    parser.add_argument("--data", type=Path, default="../shared/data", help="recorded inputs")
    parser.add_argument("suites", nargs="*", help=f"some of: {', '.join(SUITES)}")
    args = parser.parse_args()
    for name in args.suites or SUITES:
        if name not in SUITES:
            parser.error(f"there is no suite '{name}'")
        with tempfile.TemporaryDirectory() as scratch:
            SUITES[name](Bench(args.program.resolve(), args.data.resolve(), Path(scratch)))


if __name__ == "__main__":
    main()
