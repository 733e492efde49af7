"""Drives every path that has threads. `make races` runs it under ThreadSanitizer, whose reports
change the exit status. Each input has enough streams, bytes or scripts for several threads."""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import node_project
from fault_runs import CLIENT
from ftrace_file import Dat
from program import ROOT
from tracepoint_file import Tracing
from viewer import ViewCase

JOBS = (1, 2, 3, 8)
ENDLESS = "with recursive r(n) as (select 1 union all select n + 1 from r) select max(n) from r"


class RaceCase(ViewCase):
    def example(self, name="kernel-ust"):
        shutil.unpack_archive(ROOT / f"examples/{name}.tar.xz", self.folder / name)
        return self.folder / name

    def agree(self, *args, status=0, jobs=JOBS):
        """Each run has a cache of its own, and so builds whatever index it needs."""
        outputs = set()
        for count in jobs:
            shutil.rmtree(self.folder / ".cache", ignore_errors=True)
            outputs.add(self.run_program(*args, "--jobs", count, status=status).stdout)
        self.assertEqual(len(outputs), 1, args)


class Commands(RaceCase):
    def test_surveys_and_scans(self):
        trace = self.example()
        self.agree("info", trace)
        self.agree("report", trace)
        self.agree("report", "event-counts", trace, "--by", "thread")
        self.agree("report", "threads", trace, "--begin", "+0.5s", "--duration", "200ms")

    def test_printing_events(self):
        trace = self.example()
        self.agree("events", trace, "--format", "babeltrace")
        self.agree("events", trace, "--format", "json", "--where", "ret=0", jobs=(2, 8))

    def test_a_scan_that_ends_early(self):
        trace = self.example()
        self.agree("events", trace, "--limit", 3000)
        for stream in trace.glob("*/kernel/channel0_[12]"):
            stream.write_bytes(stream.read_bytes()[:200_000].ljust(300_000, b"\xff"))
        self.agree("report", "threads", trace, status=1)
        self.agree("info", trace, status=1)
        self.agree("info", trace, "--salvage")

    def test_an_interrupt(self):
        for command in (["events"], ["export", "--to", "perfetto"]):
            process = self.spawn(self.program, *command, self.example(), "--jobs", 4, text=False)
            process.stdout.read(1)
            process.terminate()
            self.assertNotIn(b"ThreadSanitizer", process.communicate()[1])

    def test_indexes(self):
        trace = self.example()
        self.agree("state", trace, "--at", "+0.5s")
        self.agree("why", trace, "--span", "request", jobs=(2, 8))

    def test_two_scans_at_once(self):
        query = "select count(*) from sched_switch s join threads t on s.next_tid = t.tid"
        self.agree("sql", self.example(), query, jobs=(2, 8))

    def test_exports(self):
        trace = self.example("small")  # its events fill more than one group of Parquet's rows
        self.agree("export", trace, "--to", "parquet", jobs=(1, 4))
        self.agree("export", trace, "--to", "perfetto", jobs=(4,))
        self.agree("export", trace, "--to", "ctf", "--begin", "+1s", "-o", "cut", jobs=(4,))

    def test_ftrace(self):
        for dat in (Dat(6), Dat(7, "zstd")):
            for cpu in range(6):
                switches = [dat.switch(9, 10 * cpu + i % 2, 10 * cpu + 1 - i % 2) for i in range(8)]
                for page in range(300):
                    dat.page(100 * page + cpu, *switches, cpu=cpu, lost=3 if page == 99 else None)
            (self.folder / "trace.dat").write_bytes(bytes(dat))
            self.agree("report", "threads", "trace.dat")

    def test_sources_with_one_lane(self):
        tracing, lines = Tracing("sched_switch"), []
        for i in range(25_000):
            tracing.switch(1000 + i, 0, 7 + i % 2, 8 - i % 2)
            lines.append(f"app-7 [000] ..... 1.{i:06}: tracing_mark_write: {i}\n")
        (self.folder / "perf.data").write_bytes(tracing.file())
        (self.folder / "trace.txt").write_text("".join(lines))
        self.agree("events", "perf.data", jobs=(1, 4))
        self.agree("events", "trace.txt", jobs=(1, 4))

    def test_naming_the_functions_of_scripts(self):
        original, frames = "export function total^^(items: Item[]) { return ^^() => 1; }", []
        for i in range(24):
            compiled = f"function t^t^(n){{return ^^()=>1}}\n//# sourceMappingURL={i}.js.map"
            files = {f"{i}.js": compiled, f"{i}.ts": original}
            files[f"{i}.js.map"] = node_project.source_map(compiled, {f"{i}.ts": original})
            for name, text in files.items() if i % 8 else ():  # some are missing
                (self.folder / name).write_text(node_project.MARK.sub("", text))
            frames += node_project.frames((self.folder / f"{i}.js").as_uri(), compiled)
        profile = node_project.cpuprofile([[frame] for frame in frames], [1000] * len(frames))
        (self.folder / "p.cpuprofile").write_text(profile)
        self.agree("report", "attribution", "p.cpuprofile", "--project", ".", "--format", "tsv")

    def test_the_c_api(self):
        trace, self.program = self.example(), CLIENT
        digests = self.run_program(trace, 4).stdout.split()
        self.assertEqual(digests, 4 * digests[: len(digests) // 4])


class Server(RaceCase):
    def ask_at_once(self, viewer, requests):
        """Sends each twice, while more threads poll for progress and fetch the page."""

        def ask(request):
            response = viewer.fetch(request)
            self.assertEqual(response.status, 200, response.body)
            return response.body

        with ThreadPoolExecutor(2 * len(requests)) as pool:
            replies = [pool.submit(ask, f"api/{request}") for request in 2 * requests]
            while not all(reply.done() for reply in replies):
                ask("api/progress")
                ask("")
                time.sleep(0.05)
        results = [json.loads(reply.result())["result"] for reply in replies]
        self.assertEqual(results[: len(requests)], results[len(requests) :])

    def stop(self, viewer):
        viewer.process.terminate()
        stderr = viewer.process.communicate()[1]
        self.assertEqual(viewer.process.returncode, 0, stderr)

    def test_every_desk_at_once(self):
        viewer = self.view(self.example(), "--jobs", 3)
        tid = viewer.records("spans", limit=1)[0]["tid"]
        span = f"begin=0&end={viewer.get('source')['duration']}"
        requests = ["source", "rows", f"timeline?rows=1,2,3,4&pixels=500&{span}"]
        requests += [f"why?tid={tid}&{span}", f"arrows?tid={tid}&{span}", "table?name=syscalls"]
        self.ask_at_once(viewer, [*requests, "sql?query=select+count(*)+from+sched_switch"])
        self.stop(viewer)

    def test_clients_that_hang_up_and_work_that_outlasts_the_server(self):
        viewer = self.view(self.example(), "--jobs", 3)
        endless = f"api/sql?query={ENDLESS.replace('+', '%2B').replace(' ', '+')}"
        requests = [endless, "api/table?name=stalls", endless, "api/rows", endless, endless]
        links = [viewer.send(request) for request in requests]
        viewer.get("progress")
        for link in links:
            time.sleep(0.05)
            link.close()
        viewer.get("source")
        for request in requests:
            viewer.send(request)
        viewer.get("progress")
        self.stop(viewer)

    def test_samples_beside_a_baseline(self):
        shutil.unpack_archive(ROOT / "tests/read/recording/version-1.tar.xz", self.folder)
        viewer = self.view("fp", "--baseline", "dwarf", "--symfs", "root")
        self.ask_at_once(viewer, ["flame", "flame?against=baseline", "rows", "table?name=top"])
        self.stop(viewer)
