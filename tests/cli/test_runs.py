"""Several runs in one report, and energy shared among them."""

import json
import shlex

from program import Case
from test_top import STACKS, cpuprofile


def chrome_trace(threads):
    """Each thread, given as its id, its name and a time in us, spends that time in a."""
    events = []
    for tid, name, time in threads:
        ids = {"pid": 1, "tid": tid, "ts": 1000}
        profile = json.loads(cpuprofile([2], [0], time))
        events.append({"ph": "M", "name": "thread_name", **ids, "args": {"name": name}})
        data = {"data": {"cpuProfile": profile}}
        events.append({"ph": "I", "name": "CpuProfile", **ids, "args": data})
    return json.dumps({"traceEvents": events})


class Runs(Case):
    def setUp(self):
        super().setUp()
        # Each run lasts 100 us, from 1000 us or from 3000 us.
        self.write("early", cpuprofile([2, 3, 3], [0, 50, 49], 100))
        self.write("late", cpuprofile([2, 3, 3], [0, 50, 49], 100, start=3000))
        self.write("stacks", STACKS)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def log(self, begin_us, end_us):
        """The flags for a log of one reading, of 1 mJ in each us."""
        time = end_us - begin_us
        data = {"elapsed_ns": time * 1000, "timestamp": end_us * 1000, "cpu_energy": time}
        name = f"log{begin_us}"
        self.write(name, json.dumps({"type": "PerfTotalSystem", "items": [{"data": data}]}))
        return ["--energy", name]


class Merging(Runs):
    def test_runs_that_are_alike_add_up_in_silence(self):
        done = self.run_program("top", "early", "--with", "late", "--format", "json")
        self.assertEqual((json.loads(done.stdout)[0]["self"], done.stderr), (100_000, ""))

    def test_a_run_that_lacks_a_measure_is_named(self):
        stderr = self.run_program("top", "early", "--with", "stacks").stderr
        self.assertIn("stacks: it adds nothing to 'time'", stderr)
        self.assertIn("early: it adds nothing to 'samples'", stderr)

    def test_every_run_must_record_what_a_filter_needs(self):
        self.write("trace", chrome_trace([(7, "main", 10)]))
        for flags in [["--tid", "7"], ["--pid", "1"], ["--comm", "main"]]:
            self.run_program("top", "trace", *flags)
            done = self.run_program("top", "trace", "--with", "early", *flags, status=1)
            self.assertIn(f"early: its samples do not record what {flags[0]}", done.stderr)
        for flag in ["--begin", "--end"]:
            done = self.run_program("top", "stacks", "--with", "early", flag, "+9us", status=1)
            self.assertIn("stacks: its samples do not record what a time range", done.stderr)

    def test_the_overview_names_the_chosen_threads(self):
        self.write("trace", chrome_trace([(7, "main", 10), (8, "pool", 30), (9, "idle", 99)]))
        (row,) = self.rows("report", "trace", "--tid", "7,8", "--where", "topic=Threads")
        self.assertEqual(row["finding"], "pool (8) 75.0%, main (7) 25.0%")

    def test_files_of_one_name_in_a_report_stay_apart(self):
        profile = cpuprofile([2, 3], [0, 1], 3)
        for file, package in [("x", "left"), ("y", "right")]:
            folder = self.folder / "node_modules" / package
            folder.mkdir(parents=True)
            (folder / "package.json").write_text(json.dumps({"name": package, "version": "1.0.0"}))
            profile = profile.replace(f"///{file}.js", f"//{folder}/index.js")
        self.run_program("export", "-", "--to", "oak", "-o", "report", stdin=profile)
        rows = self.rows("top", "report", "--by", "file", "--where", "self>0")
        self.assertEqual(
            [(row["module"], row["file"], row["self"]) for row in rows],
            [("right@1.0.0", "./index.js", 2000), ("left@1.0.0", "./index.js", 1000)],
        )


class Energy(Runs):
    def top(self, *args):
        return self.rows("top", "early", *self.log(900, 1200), "--measure", "cpu_energy", *args)

    def test_a_log_between_two_runs_overlaps_neither(self):
        done = self.run_program("top", "early", "--with", "late", *self.log(2000, 2500), status=1)
        self.assertIn("do not overlap any run", done.stderr)

    def test_a_log_is_judged_by_its_own_times(self):
        logs = [*self.log(900, 1200), *self.log(5000, 6000)]
        done = self.run_program("top", "early", *logs, status=1)
        self.assertIn("log5000: its readings, from 0.005000000 to 0.006000000", done.stderr)

    def test_samples_outside_the_readings_are_warned_of(self):
        self.assertEqual(self.run_program("top", "early", *self.log(900, 1200)).stderr, "")
        stderr = self.run_program("top", "early", "--with", "late", *self.log(900, 1040)).stderr
        self.assertIn("early: the readings of cpu_energy cover 40% of its time", stderr)
        self.assertIn("late: the readings of cpu_energy cover 0% of its time", stderr)

    def test_sampled_energy_is_not_mixed_with_readings(self):
        log = self.log(900, 1200)
        self.run_program("export", "early", *log, "--to", "pprof", "-o", "weighed")
        done = self.run_program("top", "early", "--with", "weighed", *log, status=2)
        self.assertIn("weighed: it has cpu_energy already", done.stderr)

    def test_the_unattributed_is_a_row_in_every_grouping(self):
        for by, column in [("file", "file"), ("module", "module"), ("thread", "comm")]:
            rows = self.top("--by", by)
            self.assertEqual((rows[0][column], rows[0]["self"]), ("[unattributed]", 0.2))
            self.assertAlmostEqual(sum(row["self"] for row in rows), 0.3)

    def test_a_condition_takes_units_of_energy(self):
        for value in ["0.2", "0.2J", "200mJ", "200 mJ", "2e5uJ"]:
            (row,) = self.top("--where", f"self={value}")
            self.assertEqual(row["function"], "[unattributed]")
        flags = [*self.log(900, 1200), "--measure", "cpu_energy", "--where", "self>1ms"]
        self.assertIn("holds energy", self.run_program("top", "early", *flags, status=2).stderr)

    def test_the_next_commands_see_what_the_overview_saw(self):
        flags = [*self.log(900, 1200), "--function", "[a]*", "--end", "+60us"]
        text = self.run_program("report", "early", *flags).stdout
        commands = [shlex.split(line)[1:] for line in text.split("Next:\n")[1].splitlines()]
        self.assertIn("cpu_energy", [word for command in commands for word in command])
        for command in commands:
            self.assertLessEqual(set(flags), set(command))
            self.run_program(*command)
        self.assertIn("tracemill top -\n", self.run_program("report", "-", stdin=STACKS).stdout)
