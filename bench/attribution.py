"""The attribution of a profile of TypeScript's compiler, beside Oaklean."""

import gzip
import json
import shutil
import subprocess
from pathlib import Path

from measure import Bench, Command, heading, race, run

PACKAGES = ["@oaklean/profiler-core@0.1.5", "typescript@5.9.3", "zod@3.25.76"]
PEER = Path(__file__).resolve().with_name("oaklean_peer.js")


def install(project: Path) -> None:
    flags = ["--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(
        ["npm", "install", *flags, "--prefix", project, *PACKAGES],
        stdout=subprocess.DEVNULL,
        check=True,
    )


def record(project: Path, profile: Path) -> None:
    """Profiles the compiler at work on zod's sources."""
    shutil.copytree(project / "node_modules/zod/src", project / "src")
    node = ["node", "--cpu-prof", "--cpu-prof-interval=250", f"--cpu-prof-name={profile.name}"]
    flags = ["--target", "es2017", "--module", "commonjs", "--strict", "--declaration"]
    flags += ["--types", "zod", "--skipLibCheck", "--sourceMap", "--outDir", "out"]
    tsc = ["node_modules/typescript/lib/tsc.js", *flags, "src/index.ts", "src/v4/index.ts"]
    # Its status only says whether it found fault with the sources.
    subprocess.run([*node, *tsc], cwd=project, stdout=subprocess.DEVNULL, check=False)
    (project / profile.name).rename(profile)


def lengthen(profile: Path, times: int) -> Path:
    """The same stacks, with so many times the samples."""
    content = json.loads(profile.read_text())
    content["endTime"] += sum(content["timeDeltas"]) * (times - 1)
    content["samples"] *= times
    content["timeDeltas"] *= times
    longer = profile.with_stem("longer")
    longer.write_text(json.dumps(content, separators=(",", ":")))
    return longer


def count_samples(bench: Bench, path: Path) -> int:
    info: Command = [bench.program, "info", path, "--format", "json"]
    facts = json.loads(subprocess.run(info, capture_output=True, check=True).stdout)
    return next(int(fact["value"]) for fact in facts if fact["key"] == "samples")


def measure(bench: Bench) -> None:
    if not shutil.which("npm"):
        print("\nnpm is not installed, so there is no Oaklean to measure attribution beside")
        return
    case = bench.data / "profiles/oaklean/cases/tsc"
    project, profile = bench.scratch / "project", bench.scratch / "tsc.cpuprofile"
    install(project)
    energy = list(case.glob("*.mcollection"))
    if case.exists():
        shutil.copyfile(case / "project/build.js", project / "build.js")
        recorded = gzip.decompress((case / "profile.cpuprofile.gz").read_bytes())
        profile.write_bytes(recorded.replace(b"file:///srv/app/tsc", project.as_uri().encode()))
    else:
        print(f"{case} is not there, so the compiler is profiled now, with no energy")
        record(project, profile)

    def report(path: Path) -> Command:
        return [bench.program, "report", "attribution", path, "--project", project]

    theirs, ours = bench.scratch / "theirs.oak", bench.scratch / "ours.oak"
    logs = [f"--energy={log}" for log in energy]
    export: Command = [bench.program, "export", profile, "--project", project, *logs]
    heading(f"TypeScript's compiler ({profile.stat().st_size / 1e6:.0f} MB), beside Oaklean")
    race(
        ["node", PEER, project, profile, theirs, *energy],
        {
            "report attribution": [*report(profile), *logs, "--format", "tsv"],
            "export --to oak": [*export, "--to", "oak", "-o", ours],
        },
    )
    if count_samples(bench, ours) != count_samples(bench, theirs):
        raise SystemExit("the two reports differ in their number of samples")
    once, tenfold = run(report(profile)), run(report(lengthen(profile, 10)))
    print(f"Peak MB: {once.megabytes:.0f}, and {tenfold.megabytes:.0f} with ten times the samples.")
