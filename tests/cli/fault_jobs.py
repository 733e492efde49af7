"""Small inputs of every format, and commands that between them reach most of the program."""

import bz2
import gzip
import json
import shlex
import shutil

import made_machine
import metric_file
import node_project
import perf_file
from ctf_trace import ctf2
from energy_logs import collection
from fault_runs import CLIENT, Job
from kernel_schedule import Schedule
from kernel_trace import write_trace
from program import EXAMPLE, ROOT
from span_trace import write_user_trace

CORPUS = ROOT / "tests/fuzz/corpus"
CYCLES = "ctx_perf_cpu_cycles"
REQUEST = "dev=8388608 sector=64 nr_sector=8 rwbs=4"

# What a random schedule lacks. It follows one, on a CPU of its own.
EXTRAS = f"""
    dump 900 5 file_table_address=1; dump 901 5 900 file_table_address=1
    lttng_statedump_file_descriptor file_table_address=1 fd=4 flags=0 filename=/log
    lttng_statedump_block_device dev=8388608 diskname=sda
    switch 0 900 {CYCLES}=10; exec 900 /bin/app; job_begin @900 id=1; step_begin @900 id=2 note=x
    enter openat dfd=-100 filename=/data flags=0; leave openat 3; enter dup fildes=3; leave dup 5
    enter clone flags=17; fork 900 902; leave clone 902; wakeup_new 902 9
    enter read fd=3; block_rq_insert {REQUEST} tid=900; block_rq_issue {REQUEST} tid=900
    switch 900 901 D {CYCLES}=50; enter futex uaddr=64 op=0; switch 901 0 S {CYCLES}=60
    power_cpu_frequency state=800000 cpu_id=9; power_cpu_idle state=1 cpu_id=9
    power_cpu_idle state=4294967295 cpu_id=9; softirq 4; block_rq_complete {REQUEST}
    waking 900 9; softirq_end 4; switch 0 900 {CYCLES}=70; leave read 512; step_end @900 id=2
    enter futex uaddr=64 op=1; waking 901 9; leave futex 1; enter close fd=3; leave close
    job_end @900 id=1; job_begin @900 id=3 list=[1,2]; switch 900 901 {CYCLES}=90; leave futex
    switch 901 900 X {CYCLES}=95; free 901; job_end @900 id=3; job_begin @900 id=4; tick"""

KERNEL_TABLES = """event-counts losses threads processes cpus syscalls interrupts sched-latency
    wakeup-pairs futexes file-io block-io power-states syscall-log interrupt-log sched-slices
    wakeups block-log power-log spans span-latency costs span-costs readings stalls"""

# A line that starts with + finds the index that it built before. One with < reads that file.
COMMANDS = """
    info {in}/kernel
    info {in}/kernel.tar.gz
    info {in}/kernel.zip
    info {in}/cut --salvage
    events {in}/ctf2 --format babeltrace
    report {in}/kernel
    report {in}/cut --salvage --no-cache
    report event-counts {in}/kernel --by thread --format json
    report syscalls {in}/kernel --where name=read
    report threads {in}/kernel --comm t* --begin +5ns --sort name --limit 3 --columns tid,name
    report costs {in}/kernel --energy {in}/energy.json --by span
    report spans {in}/kernel --span-rule io=block_rq_issue,block_rq_complete,sector --format csv
    tables {in}/kernel
    tables
    help report
    events {in}/kernel --tid 900 --where id=1
    events {in}/kernel --format babeltrace
    events {in}/kernel --format json --name sched* --sort name
    state {in}/kernel --at +50ns
    + state {in}/kernel Threads/*/Status
    state {in}/kernel CPUs/*/* --no-cache
    why {in}/kernel --span job
    + why {in}/kernel --tid 900 --format tsv
    why {in}/kernel
    diff {in}/kernel {in}/other
    diff syscalls --old {in}/kerne[l] --old {in}/other --new {in}/other --fail-over count>1%
    sql {in}/kernel 'select next_comm, count(*), percentile(cpu, 50) from sched_switch group by 1'
    sql {in}/kernel 'select * from threads join sched_slices using (tid) where cpu in (0, 9)'
    sql {in}/kernel < script.sql
    export {in}/kernel --to parquet -o old
    export {in}/kernel --to parquet --sql 'select * from sched_switch' -o new
    export {in}/kernel --to perfetto -o new
    export {in}/kernel --to html -o new
    export {in}/kernel --to ctf --begin {late} -o new
    report {in}/dwarf --symfs {in}/root
    report ratios {in}/fp --symfs {in}/root --operations 5
    report attribution {in}/fp --symfs {in}/root --project {in}/root/tmp/demo
    export {in}/fp --to perfetto -o new
    top {corpus}/perf/two-events --by line --symfs {in}/root
    top {in}/run --symfs {in}/root
    top {corpus}/perf/copied-stack --symfs {in}/root
    info - --symfs {in}/root < pipe.data
    report {corpus}/perf_events/switches --symfs {in}/root
    events {corpus}/perf_events/compressed
    report threads {corpus}/trace_dat/v6
    events {corpus}/trace_dat/v7-zstd
    info {corpus}/trace_dat/v7-zlib
    report {corpus}/ftrace_text/tracefs
    events {in}/ftrace.txt.bz2
    report samples {corpus}/xctrace/frames.xml
    top {corpus}/xctrace/tagged.xml
    report xctrace-tables {corpus}/xctrace/toc.xml
    report stacks {corpus}/chrome_trace/chunks
    report measures {corpus}/speedscope/evented --with {corpus}/speedscope/sampled --salvage
    top {in}/pprof.gz --by file
    export {in}/utf16.folded --to svg -o old
    report attribution {corpus}/oak/0.1.5.oak
    report references {corpus}/oak/0.1.5.json
    export {corpus}/oak/0.1.4.oak --to oak-json
    report {in}/app.cpuprofile --energy {corpus}/energy_log/plain.txt
    top {in}/app.cpuprofile --callers t --function t
    report attribution {in}/app.cpuprofile --project {in}/app
    export {in}/app.cpuprofile --to oak --project {in}/app --energy {in}/energy.json -o new
    export {in}/app.cpuprofile --to pprof -o new
    export {in}/app.cpuprofile --to folded
    export {in}/app.cpuprofile --to html -o new
    diff {in}/app.cpuprofile {in}/app.cpuprofile
    diff {corpus}/folded/plain {in}/utf16.folded --to svg -o new
    pmu list {machine}
    pmu metrics {machine}
    pmu resolve --all {machine}
    pmu resolve cycles:u cpu/event=0x3c/ uncore_imc/cas_count_read/ {machine}
    pmu resolve -M TopdownL2 {machine}
"""

# These are large enough for scratch files and second batches, and too slow for every run.
LARGE_COMMANDS = """
    events {example} --sort name --format csv
    events {example} --format json --limit 5000
    report sched-latency {example} --begin +1s
    state {example} Threads/*/Status --format tsv
    export {example} --to parquet -o new
    export {example} --to perfetto -o new
    export {example} --to ctf --begin +1s --duration 200ms -o new
    sql {example} 'select count(*) from sched_switch join sched_waking w on next_tid = w.tid'
"""

ORIGINAL = "export class Shop { total^^(items: Item[]) { return items.map(^^(i) => i.price); } }"
COMPILED = "function t^t^(n){return n.map(^^r=>r.price)}\n//# sourceMappingURL=a.js.map"
LIBRARY = "module.exports = { [x + y]^^(list) { if (list) return; } };"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def make_kernel_traces(folder):
    """Returns a time at which much is under way."""
    schedule = Schedule(seed=1, steps=120)
    extras = [event.strip() for event in EXTRAS.strip().replace("\n", ";").split(";")]
    start = schedule.now + 1
    lines = [f"\n{start + i} cpu9 {event}" for i, event in enumerate(extras)]
    kernel = "".join(line for line in lines if "@" not in line)
    user = "".join(line for line in lines if "@" in line)
    write_trace(folder / "kernel", schedule.script(0, 20, 40) + kernel, packet_events=20)
    write_user_trace(folder / "kernel/ust", user)
    write_trace(folder / "other", Schedule(seed=2, steps=60).script() + kernel)
    write_user_trace(folder / "other/ust", user)
    for kind in ("gztar", "zip"):
        shutil.make_archive(folder / "kernel", kind, folder, "kernel")
    stream = shutil.copytree(folder / "kernel", folder / "cut") / "channel0_1"
    write(stream, stream.read_bytes()[:-9])
    return start + extras.index("softirq 4")


def make_node_project(folder):
    frames = []
    for path, source in {"dist/a.js": COMPILED, "node_modules/lib/index.js": LIBRARY}.items():
        write(folder / "app" / path, node_project.MARK.sub("", source))
        frames += node_project.frames((folder / "app" / path).as_uri(), source)
    packed = shutil.make_archive(folder / "app/yarn", "zip", folder / "app", "node_modules")
    frames += node_project.frames(f"{packed}/node_modules/lib/index.js", LIBRARY)
    write(folder / "app/.oaklean", json.dumps({"extends": "base.json"}))
    write(folder / "app/base.json", json.dumps({"exportOptions": {"rootDir": "."}}))
    write(folder / "app/src/a.ts", node_project.MARK.sub("", ORIGINAL))
    mapping = node_project.source_map(COMPILED, {"../src/a.ts": ORIGINAL})
    write(folder / "app/dist/a.js.map", mapping)
    for path, name in {"app": "app", "app/node_modules/lib": "lib"}.items():
        write(folder / path / "package.json", json.dumps({"name": name, "version": "1.0.0"}))
    stacks = [frames[: depth + 1] for depth in range(len(frames))]
    write(folder / "app.cpuprofile", node_project.cpuprofile(stacks, [1000] * len(stacks)))
    write(folder / "energy.json", json.dumps(collection((2, 5000, 0), (2, 900, 0), start_ms=0)))


def make_perf_data(folder):
    """It is in a folder among other files, and its names come from listings."""
    lines = (f"{at - 16:x} 100 {letter}\n" for letter, at in perf_file.CODE.items())
    write(folder / "root/tmp/perf-1.map", "".join(lines))
    write(folder / "root/proc/kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T work\n")
    recording = perf_file.recording_of("ab", "abc")
    recording.sample([perf_file.IN_KERNEL, 0xFFFFFFFF81000108])
    write(folder / "run/perf.data", recording.file())
    write(folder / "run/notes.txt", "no profile")


def make_ctf2(folder):
    byte = {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "little-endian"}
    place = {"origin": "event-record-payload", "path": ["n"]}
    options = [{"name": "a", "field-class": byte, "selector-field-ranges": [[0, 9]]}]
    fields = {
        "n": {**byte, "mappings": {"one": [[1, 1]]}},
        "list": {
            "type": "dynamic-length-array",
            "length-field-location": place,
            "element-field-class": "byte",
        },
        "either": {"type": "variant", "selector-field-location": place, "options": options},
        "text": {"type": "null-terminated-string", "encoding": "utf-16le"},
    }
    members = [{"name": name, "field-class": kind} for name, kind in fields.items()]
    payload = {"type": "structure", "member-classes": members}
    metadata = ctf2(
        {"type": "field-class-alias", "name": "byte", "field-class": byte},
        {"type": "data-stream-class"},
        {"type": "event-record-class", "name": "e", "payload-field-class": payload},
    )
    write(folder / "ctf2/metadata", metadata)
    write(folder / "ctf2/stream", b"\1\2\3a\0\0\0")


def make_inputs(folder):
    """Returns what the braces in COMMANDS stand for."""
    make_node_project(folder)
    shutil.unpack_archive(ROOT / "tests/read/recording/version-1.tar.xz", folder)
    make_perf_data(folder)
    make_ctf2(folder)
    write(folder / "pipe.data", (CORPUS / "perf/compressed-pipe").read_bytes())
    write(folder / "pprof.gz", gzip.compress((CORPUS / "pprof/locations").read_bytes()))
    write(folder / "ftrace.txt.bz2", bz2.compress((CORPUS / "ftrace_text/report").read_bytes()))
    write(folder / "utf16.folded", "main;a 3\r\nmain;b;c 4\r\n".encode("utf-16"))
    write(folder / "script.sql", "create table t as select * from cpus;\nselect count(*) from t;\n")
    machine = made_machine.server(folder / "machine")
    machine.add_file("made_metrics.json", metric_file.document(metric_file.METRICS), "metrics")
    return {
        "in": shlex.quote(str(folder)),
        "corpus": shlex.quote(str(CORPUS)),
        "example": shlex.quote(str(folder / "example")),
        "machine": shlex.join(map(str, machine.flags)),
        "late": make_kernel_traces(folder),
    }


def make_jobs(folder, has_large):
    names = make_inputs(folder)
    lines = [line.strip() for line in COMMANDS.strip().splitlines()]
    lines += [f"report {table} {{in}}/kernel --format tsv" for table in KERNEL_TABLES.split()]
    if has_large:
        shutil.unpack_archive(EXAMPLE, folder / "example")
        lines += LARGE_COMMANDS.strip().splitlines()
    for line in lines:
        command, _, source = line.removeprefix("+").partition(" < ")
        words = shlex.split(command.format_map(names))
        words += ["--jobs", "2"] if "/" in "".join(words) and words[0] != "pmu" else []
        yield Job(
            words,
            stdin=(folder / source).read_bytes() if source else b"",
            files=[("old", b"an earlier export")] if "old" in words else (),
            is_repeated=line.startswith("+"),
        )
    yield Job([folder / "kernel"], program=CLIENT)
    span = "begin=0&end=600"
    timeline = ["rows", "rows?parent=2", f"timeline?rows=1,2,3,4,5,6&pixels=50&{span}"]
    timeline += [f"detail?row=3&{span}", f"arrows?tid=900&{span}", "source"]
    panels = ["source", "table?name=cpus", f"why?tid=900&{span}", "sql-tables"]
    panels += ["sql?query=select+*+from+cpus"]
    for path, requests, is_repeated in [
        ("kernel", timeline, False),
        ("kernel", timeline, True),
        ("kernel", panels, False),
        ("app.cpuprofile", ["flame", "flame?inverted=1", *timeline[:3], "source"], False),
    ]:
        yield Job(["view", folder / path, "--no-open"], requests=requests, is_repeated=is_repeated)
