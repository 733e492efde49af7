"""A small, sound file of every format that the program reads, with commands that read it.

Each function here fills the folder of a case, and returns a Specimen.
"""

import ctypes
import json
import re
import shlex
import shutil
import struct
import tarfile
from dataclasses import dataclass
from functools import partial

import ctf_trace as ct
import energy_logs
import made_machine
import metric_file
import node_project
import perf_file as pf
import recorded_trace
import test_perf_symbols as symbols
import test_source_maps as maps
import xctrace_export as xc
from collect_case import ONE_EVENT, PLUGIN
from kernel_schedule import Schedule
from kernel_trace import write_trace
from program import ROOT
from span_trace import SpanCase
from why_case import CHAIN

CORPUS = ROOT / "tests/fuzz/corpus"

EVENTS = [
    "info",
    "report",
    "report losses",
    "events",
    "events --format json --begin +1ns",
    "sql 'select name, count(*) from events group by 1'",
    "export --to parquet -o out",
    "export --to html -o out",
    "export --to ctf -o out",
]
SCHEDULING = ["report threads", "state", "state --at +1ns", "export --to perfetto -o out", "view"]
TOTALS = ["info", "report", "top", "report attribution"]
REPORTS = [*TOTALS, "export --to oak -o out", "export --to oak-json -o out"]
# With --symfs, recorded paths lead to no file of this machine.
STACKS = [
    f"{command} --symfs ."
    for command in (
        *TOTALS,
        "top --by line",
        "sql 'select * from top'",
        *(f"export --to {to} -o out" for to in ("svg", "pprof", "folded", "html")),
    )
]
NAMES = ["top", "top --by line", "export --to pprof -o out"]


@dataclass
class Specimen:
    files: str  # a glob of those to spoil
    commands: list[list[str]]
    name: str | None = None  # that a message must have, if not the file's own
    has_salvage: bool = True
    shows_cuts: bool = False  # so that no part of it passes for the whole
    is_checked: bool = False  # by checksums, so that no damage can pass for another answer
    is_cache: bool = False  # which the command writes, and whose damage it must overcome


SPECIMENS = {}
COVERED = set()


def specimen(*parsers, **variants):
    """PARSERS are the readers and fuzz targets that it stands for. VARIANTS are its arguments."""

    def register(make):
        COVERED.update(parsers)
        if not variants:
            SPECIMENS[make.__name__] = make
        for name, argument in variants.items():
            SPECIMENS[f"{make.__name__}_{name}"] = partial(make, variant=argument)
        return make

    return register


def on(path, commands, *flags):
    """Puts PATH in its place in each of COMMANDS."""
    lines = [shlex.split(command) for command in commands]
    places = [2 if re.match(r"report \w", command) else 1 for command in commands]
    return [[*w[:at], path, *w[at:], *flags] for w, at in zip(lines, places, strict=True)]


def seed(name):
    return (CORPUS / name).read_bytes()


def unpack(case, example, part):
    with tarfile.open(ROOT / "examples" / example) as archive:
        for member in archive:
            if member.isfile() and member.name.startswith(part):
                case.put(member.name.replace(part, "given"), archive.extractfile(member).read())


def pack(path, kind, compression, files):
    """Writes FILES with libarchive, since Python lacks 7z, zstd, lz4 and lzip."""
    library = ctypes.CDLL("libarchive.so.13")
    library.archive_write_new.restype = library.archive_entry_new.restype = ctypes.c_void_p
    archive = ctypes.c_void_p(library.archive_write_new())
    library.archive_write_set_format_by_name(archive, kind.encode())
    if compression:
        library.archive_write_add_filter_by_name(archive, compression.encode())
    library.archive_write_set_options(archive, b"gzip:!timestamp")
    library.archive_write_open_filename(archive, bytes(path))
    for name, data in files.items():
        entry = ctypes.c_void_p(library.archive_entry_new())
        library.archive_entry_copy_pathname(entry, name.encode())
        library.archive_entry_set_mode(entry, 0o100644)
        library.archive_entry_set_size(entry, ctypes.c_int64(len(data)))
        library.archive_write_header(archive, entry)
        library.archive_write_data(archive, data, ctypes.c_size_t(len(data)))
        library.archive_entry_free(entry)
    library.archive_write_free(archive)


SINGLE_FILES = {
    "trace_dat/v6": EVENTS + SCHEDULING,
    "trace_dat/v7-big-endian": EVENTS + SCHEDULING,
    "trace_dat/v7-zlib": EVENTS + SCHEDULING,
    "trace_dat/v7-zstd": EVENTS + SCHEDULING,
    "ftrace_text/tracefs": [*EVENTS, *SCHEDULING, "why --tid 7"],
    "ftrace_text/report": EVENTS + SCHEDULING,
    "perf/two-events": STACKS,
    "perf/compressed-pipe": STACKS,
    "perf/copied-stack": STACKS,
    "perf_events/switches": EVENTS + SCHEDULING + STACKS,
    "perf_events/compressed": EVENTS,
    "perf_events/followed-pipe": EVENTS,
    "cpuprofile/flat": STACKS,
    "cpuprofile/nested": STACKS,
    "chrome_trace/chunks": STACKS,
    "speedscope/sampled": STACKS,
    "pprof/locations": STACKS,
    "pprof/labels": STACKS,
    "folded/plain": STACKS,
    "xctrace/frames.xml": STACKS,
    "xctrace/addresses.xml": STACKS,
    "oak/0.1.5.oak": REPORTS,
    "oak/0.1.5.json": REPORTS,
}


@specimen(
    *(name.partition("/")[0] for name in SINGLE_FILES),
    "tracepoint",
    **{name.replace("/", "_").replace(".", "_"): name for name in SINGLE_FILES},
)
def file(case, variant):
    case.put("given", seed(variant))
    shows_cuts = variant.startswith(("trace_dat", "perf/two-events", "perf_events/switches", "oak"))
    return Specimen("given", on("given", SINGLE_FILES[variant]), shows_cuts=shows_cuts)


@specimen("ctf", "ctf_stream", "tsdl", streams="channel*", metadata="metadata")
def kernel(case, variant):
    write_trace(case.folder / "given", Schedule(1, 150).script(0, 100, 120), packet_events=10)
    commands = [*EVENTS, *SCHEDULING, "why --tid 12", "report syscalls", "report sched-latency"]
    return Specimen(f"given/{variant}", on("given", commands), "given")


@specimen(streams="channel*", packets_of_metadata="metadata", idx="index/*")
def lttng(case, variant):
    unpack(case, "kernel-ust.tar.xz", "kernel-ust/ust/uid/0/64-bit")
    return Specimen(f"given/{variant}", on("given", [*EVENTS, "report spans"]), "given")


@specimen("ctf_json", stream="s", metadata="metadata")
def ctf2(case, variant):
    def member(name, kind, **more):
        return {"name": name, "field-class": {"type": kind, **more}}

    def structure(*members):
        return {"type": "structure", "member-classes": members}

    stamp = {"length": 8, "byte-order": "big-endian", "roles": ["default-clock-timestamp"]}
    header = structure(member("time", "fixed-length-unsigned-integer", **stamp))
    payload = structure(
        member("n", "variable-length-unsigned-integer"),
        member("bytes", "dynamic-length-blob", **{"length-field-location": {"path": ["n"]}}),
        member("text", "null-terminated-string"),
    )
    text = ct.ctf2(
        {"type": "clock-class", "id": "c", "frequency": 10**9},
        {
            "type": "data-stream-class",
            "default-clock-class-id": "c",
            "event-record-header-field-class": header,
        },
        {"type": "event-record-class", "name": "e", "payload-field-class": payload},
    )
    records = (bytes([10 * n, n]) + bytes(n) + b"text\0" for n in range(20))
    ct.write_trace(case.folder / "given", text, s=b"".join(records))
    return Specimen(f"given/{variant}", on("given", EVENTS), "given")


@specimen("recording", streams="[cs]*", metadata="metadata")
def recording(case, variant):
    run = recorded_trace.Recording(counters=["page-faults"])
    for ms in range(1, 20, 4):
        run.add(ms, "sched_in")
        run.sample(ms + 1, "main;work", count0=ms)
        run.wait(ms + 2, "main;sleep")
        run.add(ms + 3, "energy", None, domain="package", duration_ns=10**6, energy_uj=ms)
    run.end(30).write(case.folder / "given")
    commands = on("given", EVENTS + SCHEDULING + STACKS)
    return Specimen(f"given/{variant}", commands, "given")


@specimen("history", "pyramid", state="state", why="why --span a:x", chart="view")
def index(case, variant):
    SpanCase.given_both(case, "5 cpu0 a:x_begin @7;  90 cpu0 a:x_end @7", CHAIN)
    return Specimen(".cache/tracemill/*", on(case.trace, [variant]), is_cache=True)


@specimen()
def speedscope_events(case):
    steps = [("O", 0), ("O", 1), ("C", 1), ("C", 0)]
    events = [{"type": kind, "frame": n, "at": at} for at, (kind, n) in enumerate(steps)]
    profile = json.loads(seed("speedscope/evented"))
    profile["profiles"] = [{"type": "evented", "unit": "seconds", "events": events}]
    case.put("given", json.dumps(profile))
    return Specimen("given", on("given", STACKS))


@specimen()
def xctrace_toc(case):
    rows = [xc.Row(time=n, counts=(n, 70)) for n in range(3)]
    case.put("table", xc.table(rows, schema="counters-profile"))
    case.put("given", xc.toc(xc.toc_run(xc.counters_entry(["A", "B"]))))
    alone = on("given", ["info", "report xctrace-tables"])
    return Specimen("given", alone + on("table", ["top", "report"], "--toc", "given"))


@specimen(
    "energy_log",
    collection="perf.mcollection",
    powermetrics="powermetrics.mcollection",
    perf="separated.txt",
    windows="windows.csv",
)
def energy(case, variant):
    case.put("profile", energy_logs.cpuprofile(("a", 150), ("b", 50)))
    case.put("given", seed(f"energy_log/{variant}"))
    commands = ["top --measure cpu_energy", "report", "export --to oak -o out"]
    return Specimen("given", on("profile", commands, "--energy", "given"))


@specimen(
    "source_map",
    "syntax",
    "config",
    source_map="dist/a.js.map",
    scripts="*/a.?s",
    settings=".oaklean",
    manifest="node_modules/a/package.json",
    yarn_zip=".yarn/cache/*",
)
def project(case, variant):
    def script(path, source):
        case.put(path, node_project.MARK.sub("", source))
        return node_project.frames((case.folder / path).as_uri(), source)

    script("src/a.ts", maps.ORIGINAL)
    frames = script("dist/a.js", f"{maps.COMPILED}\n//# sourceMappingURL=a.js.map\n")
    case.put(
        "dist/a.js.map", node_project.source_map(maps.COMPILED, {"../src/a.ts": maps.ORIGINAL})
    )
    case.put(".oaklean", json.dumps({"exportOptions": {"rootDir": "./"}}))
    frames += script("node_modules/a/i.js", "function f^f^() {}")
    case.put("node_modules/a/package.json", json.dumps({"name": "a", "version": "1.0.0"}))
    package = {"i.js": "function f() {}", "package.json": '{"name": "b", "version": "1.0.0"}'}
    cached = case.put(".yarn/cache/b-npm-1.0.0-0123456789-abcdef0123.zip", "")
    pack(
        cached,
        "zip",
        "",
        {f"node_modules/b/{name}": text.encode() for name, text in package.items()},
    )
    frames.append(node_project.frame("f", f"{cached.as_uri()}/node_modules/b/i.js", 0, 10))
    case.put("profile", node_project.cpuprofile([[each] for each in frames], [1] * len(frames)))
    commands = ["report attribution", "export --to oak -o out"]
    return Specimen(variant, on("profile", commands, "--project", "."))


@specimen("listing", kallsyms="kallsyms", jit_map="tmp/perf-1.map")
def listing(case, variant):
    case.put("kallsyms", symbols.KALLSYMS)
    case.put("perf.data", symbols.Kernel.recorded(case).file())
    return Specimen(variant, on("perf.data", NAMES, "--kallsyms", "kallsyms", *case.symfs))


@specimen("binary", library="lib.so", debug_file="lib.debug")
def elf(case, variant):
    case.build("-Wl,-z,noseparate-code", f"-fdebug-prefix-map={case.folder}=/src")
    if variant == "lib.debug":
        case.strip()
    case.put("perf.data", case.recorded().file())
    ip = symbols.BASE + case.marks["in_inner"]
    copies = pf.Recording(pf.Event(fields=pf.USUAL | pf.REGISTERS | pf.STACK, registers=0b111 << 6))
    copies.map("/lib.so", symbols.BASE, 0x100000)
    copies.sample((), ip=ip, registers=(0, 0x7FFF0000, ip), copy=struct.pack("<4Q", *[ip] * 4))
    case.put("copies.data", copies.file())
    commands = on("perf.data", NAMES, *case.symfs) + on("copies.data", NAMES, *case.symfs)
    return Specimen(variant, commands)


@specimen("catalog", "platform", catalogue="MADE/*core.json", mapfile="mapfile.csv")
def perfmon(case, variant):
    flags = made_machine.server(case.folder).flags
    commands = [["pmu", "list", *flags], ["pmu", "resolve", "--all", *flags]]
    return Specimen(f"perfmon/{variant}", commands, "perfmon", has_salvage=False)


@specimen("metrics")
def metrics(case):
    machine = made_machine.server(case.folder)
    machine.add_file("given", metric_file.document(metric_file.METRICS), "metrics")
    commands = [["pmu", "metrics"], ["pmu", "resolve", "-M", "*"]]
    return Specimen(
        "perfmon/MADE/given", [[*c, *machine.flags] for c in commands], has_salvage=False
    )


@specimen()
def retire_latencies(case):
    machine = made_machine.server(case.folder)
    events = {"a": metric_file.INSTRUCTIONS, "r": "BR_INST_RETIRED.NEAR_CALL:retire_latency"}
    machine.add_file(
        "m", metric_file.document([metric_file.metric("m", "a * r", events)]), "metrics"
    )
    machine.add_file(
        "given", '{"Data": {"BR_INST_RETIRED.NEAR_CALL": {"MEAN": 2.5}}}', "retire latency"
    )
    return Specimen(
        "perfmon/MADE/given", [["pmu", "resolve", "-M", "m", *machine.flags]], has_salvage=False
    )


@specimen("telegraf", "toml")
def telegraf(case):
    case.use_mock_kernel()
    agent = '[global_tags]\n"a b" = \'c\'\n[agent]\ninterval = "1m"\nhostname = "h${A:-b}"\n'
    case.put("given", agent + PLUGIN + "tagpass = { cpu = ['[0-3]'] }\n" + ONE_EVENT)
    flags = made_machine.server(case.folder).flags
    command = ["collect", "--config", "given", "--once", "--interval=1ms", *flags]
    return Specimen("given", [command], has_salvage=False)


@specimen("sql")
def sql(case):
    write_trace(case.folder / "trace", CHAIN)
    case.put(
        "given",
        "create view busy as select tid, cpu_ns from threads(time_at('+1ns')); -- a comment\n"
        'select count(*), percentile("cpu_ns", 50) from busy\n'
        "join sched_switch on next_tid = busy.tid;\n",
    )
    return Specimen("given", [["sql", "trace", "--file", "given"]])


@specimen(
    "archive", tar=("pax", ""), tar_xz=("ustar", "xz"), zip=("zip", ""), seven_zip=("7zip", "")
)
def archive(case, variant):
    trace = write_trace(case.folder / "trace", CHAIN)
    pack(case.folder / "given", *variant, {f.name: f.read_bytes() for f in sorted(trace.iterdir())})
    shutil.rmtree(trace)
    commands = on("given", ["info", "events", "state", "export --to ctf -o out"])
    return Specimen("given", commands, is_checked=bool(variant[1]))


@specimen(**{name: name for name in ("gzip", "bzip2", "lz4", "lzip", "lzma", "zstd")})
def compressed(case, variant):
    pack(case.folder / "given", "raw", variant, {"p": seed("cpuprofile/flat")})
    is_checked = variant not in ("lzma", "zstd")  # to which libarchive adds no checksum
    return Specimen("given", on("given", NAMES), is_checked=is_checked)
