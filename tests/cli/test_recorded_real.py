"""Reading what the recorder really writes, now and in each earlier version of its format."""

import shutil
import unittest
from pathlib import Path

from mock_kernel import needs_perf_events
from program import ROOT, Case
from record_case import PAGES, SPIN_NS, RecordCase


class Version1(Case):
    """Never record this anew. The archive has the program and its source, and two recordings of
    it, whose energy came from a made-up meter. The totals are sums of what babeltrace2 prints."""

    def check(self, run, totals, cpu_ns, functions):
        shutil.unpack_archive(ROOT / "tests/read/recording/version-1.tar.xz", self.folder)
        rows = self.rows("report", "measures", run, "--symfs", "root")
        self.assertEqual({row["measure"]: row["total"] for row in rows}, totals)
        self.assertEqual(sum(row["cpu_ns"] for row in self.rows("report", "threads", run)), cpu_ns)
        stacks = self.run_program("export", run, "--to", "folded", "--symfs", "root").stdout
        for stack, hits in functions.items():
            self.assertIn(f";{stack} {hits * 1_001_001}\n", stacks)

    def test_frame_pointers_and_a_counter(self):
        totals = {"time": 16_016_016, "off_cpu": 47_618_551, "page-faults": 58, "cpu_energy": 0.004}
        self.check("fp", totals, 16_907_647, {"main;spin": 9, "main;run_compiled;compiled": 6})

    def test_copies_of_the_stack(self):
        totals = {"time": 17_017_017, "off_cpu": 68_113_202, "cpu_energy": 0.004}
        self.check("dwarf", totals, 17_976_879, {"main;spin": 9, "main;run_compiled;compiled": 7})


@needs_perf_events
class Fresh(RecordCase):
    def totals(self, *flags):
        return {row["function"]: row["total"] for row in self.rows("top", "run", *flags)}

    def test_the_hot_function_is_found_in_a_thread_of_a_child_that_runs_a_program(self):
        for method in ("fp", "dwarf"):
            with self.subTest(method):
                self.record("fork exec thread rename worker spin", "--call-graph", method)
                totals = self.totals("--comm", "worker")
                self.assertGreater(totals["spin"], SPIN_NS / 2)
                self.assertGreaterEqual(totals["take"], totals["spin"])
                self.assertEqual(self.run_program("report", "threads", "run").stderr, "")
                shutil.rmtree(self.folder / "run")

    def test_no_count_is_lost(self):
        self.record("touch spin", "-e", "page-faults")
        rows = self.rows("report", "attribution", "run", "--measure", "page-faults")
        self.assertEqual(sum(row["self"] for row in rows), self.total("count0"))
        self.assertGreater(self.total("count0"), PAGES / 2)

    def test_a_wait_is_charged_to_its_caller(self):
        self.record("nap", "--call-graph", "dwarf")
        if not self.setting("wait_stacks"):
            self.skipTest("the kernel may not be sampled")
        self.assertGreater(self.totals("--measure", "off_cpu")["take"], 15_000_000)

    @unittest.skipUnless(shutil.which("node"), "node is not installed")
    def test_node_s_functions_are_named_without_its_map(self):
        script = """function hot() { for (let i = 0; i < 1e6; i++) hot.sum = i % 7; }
            for (const used = process.cpuUsage(); process.cpuUsage(used).user < 2e5; ) hot();
            console.log(process.pid);"""
        (self.folder / "a.js").write_text(script)
        done = self.run_program(*self.words("", ["--", "node", "a.js"]))
        Path(f"/tmp/perf-{done.stdout.strip()}.map").unlink()
        row = self.rows("top", "run", "--where", "file~*/a.js")[0]
        self.assertEqual((row["function"], row["line"]), ("hot", 1))
