"""`view` as a command, and the routes that give tables."""

import json
import os
import select
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

from kernel_trace import write_trace
from program import EXAMPLE, ROOT
from test_perf_events import schedule
from viewer import ViewCase, Viewer

REQUESTS = ROOT / "examples" / "kernel-ust.tar.xz"


class Command(ViewCase):
    def test_the_first_line_is_a_new_secret_url(self):
        urls = [self.view(EXAMPLE, "--port", 0) for _ in range(2)]
        for viewer in urls:
            self.assertRegex(viewer.url, r"\Ahttp://127\.0\.0\.1:\d+/[0-9a-f]{32}/\Z")
        self.assertNotEqual(urls[0].root, urls[1].root)

    def test_a_port_is_refused_while_taken_and_free_at_once_after(self):
        first = self.view(EXAMPLE)
        first.send("").getresponse().read()
        again = ["view", EXAMPLE, "--no-open", "--port", first.port]
        self.assert_fails(again, f"cannot listen on port {first.port}", "--port")
        first.process.terminate()
        first.process.wait()
        self.assertEqual(self.view(EXAMPLE, "--port", first.port).port, first.port)

    def test_wrong_usage(self):
        for port in "65536", "-1", "http", "80x":
            self.assert_fails(["view", EXAMPLE, f"--port={port}"], "0 picks a free one", status=2)
        self.assert_fails(["view", EXAMPLE, "--begin", "+1s"], "does not apply", status=2)
        self.assert_fails(["view", "absent"], "absent")

    def test_a_signal_ends_it_quietly(self):
        for number in signal.SIGINT, signal.SIGTERM:
            viewer = self.view(EXAMPLE, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
            viewer.send("api/table?name=threads").getresponse()
            viewer.process.send_signal(number)
            self.assertEqual(viewer.process.communicate(timeout=60), ("", ""))
            self.assertEqual(viewer.process.returncode, 0)


class Browser(ViewCase):
    def setUp(self):
        super().setUp()
        for name in "BROWSER", "DISPLAY", "WAYLAND_DISPLAY":
            self.env.pop(name, None)
        os.mkfifo(self.folder / "told")
        self.told = os.open(self.folder / "told", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, self.told)

    def make_browser(self, name):
        """It tells its arguments, and whether Ctrl-C on our terminal would miss it."""
        path = self.folder / name
        path.write_text(
            f"#!{sys.executable}\nimport json, os, sys\n"
            "open('told', 'w').write(json.dumps([sys.argv[1:], os.getsid(0) == os.getpid()]))"
        )
        path.chmod(0o700)
        return path

    def assert_opens(self):
        viewer = Viewer(self, EXAMPLE)
        self.assertTrue(select.select([self.told], [], [], 60)[0])
        self.assertEqual(json.loads(os.read(self.told, 4096)), [[viewer.url], True])

    def test_no_shell_reads_its_name(self):
        self.env["BROWSER"] = f"{self.folder}/absent:{self.make_browser('my $browser; (1)')}"
        self.assert_opens()

    def test_a_desktop_chooses_it(self):
        self.make_browser("xdg-open")
        self.env |= {"WAYLAND_DISPLAY": "made-up", "PATH": str(self.folder)}
        self.assert_opens()

    def test_it_serves_without_one(self):
        for env, cause in ({}, "no desktop"), ({"BROWSER": "./absent"}, "cannot start ./absent"):
            self.env |= env
            viewer = Viewer(self, EXAMPLE)
            self.assert_says(viewer.process.stderr.readline(), cause, "open the URL yourself")
            self.assertEqual(viewer.fetch("").status, 200)


class Tables(ViewCase):
    def test_the_source(self):
        source, info = self.view(EXAMPLE).get("source"), self.info(EXAMPLE)
        self.assertEqual(source["origin"], info["first_ns"])
        self.assertEqual(source["duration"], info["duration_ns"])
        self.assertTrue(source["has_timeline"])
        offered = {
            row["table"] for row in self.rows("tables", EXAMPLE) if row["available"] == "yes"
        }
        self.assertEqual({table["name"] for table in source["tables"]}, offered)

    def test_they_are_those_of_report(self):
        viewer = self.view(EXAMPLE)
        cases = [
            ("threads", {}, ""),
            ("syscalls", {"begin": 10**9, "end": 2 * 10**9}, "--begin +1s --end +2s"),
            (
                "wakeups",
                {"tid": "179-180", "sort": "duration_ns"},
                "--tid 179,180 --sort duration_ns",
            ),
            ("threads", {"where": ["tid>170", "name~ch*"]}, "--where tid>170 --where name~ch*"),
            ("event-counts", {"by": "cpu", "cpu": "1,2"}, "--by cpu --cpu 1,2"),
        ]
        for name, params, flags in cases:
            with self.subTest(name, **params):
                expected = self.rows("report", name, EXAMPLE, *flags.split())
                self.assertTrue(expected)
                self.assertEqual(viewer.records(name, limit=10000, **params), expected)

    def test_any_range_gives_rows_or_a_message(self):
        ranges = [(-9, -1), (10**15, 10**16), (10**9, 10**9 + 1), (-(2**62), 2**62)]
        for path in REQUESTS, ROOT / "examples" / "callbacks.tar.xz":
            viewer = self.view(path)
            for table in viewer.get("source")["tables"]:
                for begin, end in ranges:
                    query = f"name={table['name']}&begin={begin}&end={end}&limit=5"
                    self.assertLess(viewer.fetch(f"api/table?{query}").status, 500, query)

    def test_pages(self):
        viewer = self.view(EXAMPLE)
        whole = viewer.get("table", name="cpus")["rows"]
        for offset, limit, more in (0, 3, True), (1, 3, False), (3, 9, False), (9, 1, False):
            page = viewer.get("table", name="cpus", offset=offset, limit=limit)
            self.assertEqual((page["rows"], page["more"]), (whole[offset:][:limit], more))

    def test_a_piped_archive_serves_many_at_once(self):
        with EXAMPLE.open("rb") as file:
            pipe = self.spawn("cat", stdin=file).stdout
            viewer = self.view("-", stdin=pipe)
        with ThreadPoolExecutor(12) as pool:
            answers = list(pool.map(lambda _: viewer.records("syscalls"), range(24)))
        self.assertEqual(answers, [self.rows("report", "syscalls", EXAMPLE)] * 24)

    def test_a_profile_has_no_timeline(self):
        (self.folder / "stacks").write_text("main;work 3\nmain 1\n")
        viewer = self.view("stacks")
        self.assertFalse(viewer.get("source")["has_timeline"])
        self.assertEqual([row["self"] for row in viewer.records("top")], [3, 1])
        self.assertIn("is a profile", viewer.error("table", 422, name="threads"))

    def test_loading_samples_changes_no_finding_and_its_warnings_outlast_a_reload(self):
        (self.folder / "perf.data").write_bytes(schedule().file())
        viewer = self.view("perf.data")
        overview = viewer.records("overview")
        self.assertEqual(viewer.reply("source")["warnings"], [])
        warnings = viewer.reply("flame")["warnings"]
        self.assertIn("no symbol", str(warnings))
        self.assertEqual(viewer.reply("source")["warnings"], warnings)
        self.assertEqual(viewer.records("overview"), overview)

    def test_losses_come_with_each_answer(self):
        write_trace(self.folder / "t", "10 cpu0 switch 0 7; 20 cpu0 discard 5; 30 cpu0 switch 7 0")
        said = self.run_program("report", "threads", "t").stderr
        viewer = self.view("t")
        for _ in range(2):
            warnings = viewer.reply("table", name="threads")["warnings"]
            self.assertTrue(warnings)
            self.assertEqual("".join(f"tracemill: warning: {it}\n" for it in warnings), said)


class Findings(ViewCase):
    def test_each_place_is_that_of_the_longest_in_its_table(self):
        findings = self.rows("report", "overview", REQUESTS)
        cases = [
            ("Spans", "spans", "tid"),
            ("Wake-ups", "wakeups", "tid"),
            ("Syscalls", "syscall-log", "tid"),
            ("Interrupts", "interrupt-log", "cpu"),
        ]
        for topic, table, owner in cases:
            with self.subTest(topic):
                found = next(it for it in findings if it["topic"] == topic and it["time_ns"])
                row = self.rows("report", table, REQUESTS, "--sort=duration_ns", "--limit=1")[0]
                self.assertEqual(
                    (found["time_ns"], found["end_ns"], found[owner]),
                    (row["start_ns"], row["end_ns"], row[owner]),
                )
