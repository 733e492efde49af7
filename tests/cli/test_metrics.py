"""`stat -M`, on made-up machines."""

import errno
import gzip
import json
import platform
import sys
import unittest

import made_machine
from metric_file import CYCLES, INSTRUCTIONS, METRICS, document, metric, node
from mock_kernel import SOFTWARE, MockedCase, needs_perf_events, refuse
from program import Case

SLOTS, FRONTEND, BACKEND, CALLS, STALLS = 0x400, 0x8200, 0x8300, 0x2C4, 0x40004A3
COUNTS = {0xC0: 400, 0x3C: 1000, SLOTS: 5000, FRONTEND: 500, BACKEND: 2000, CALLS: 250}
COUNTS[STALLS] = 1000
MISSES, CLOCKS = "UNC_CHA_TOR_INSERTS.IA_MISS_DRD", "UNC_CHA_CLOCKTICKS"
OFFCORE = [f"OCR.READS.L3_MISS:ocr_msr_val={value}" for value in (1, 2, 3)]


def pick(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


class Machine:
    make_machine = staticmethod(made_machine.server)

    def setUp(self):
        super().setUp()
        self.machine = self.make_machine(self.folder)
        self.file = self.machine.add_file("made_metrics.json", document(METRICS), "metrics")

    def define(self, *metrics):
        self.file.write_text(document(metrics))

    def stat(self, words, *flags, command=("true",), status=0):
        flags = [*self.machine.flags, "-M", words, "--format", "json", *flags]
        return self.run_program("stat", *flags, "--", *command, status=status)

    def table(self, *args, **options):
        return json.loads(self.stat(*args, **options).stdout)

    def values(self, *args, **options):
        return dict(pick(self.table(*args, **options), "event", "value"))

    def pmu(self, *args, status=0):
        return self.run_program("pmu", *args, *self.machine.flags, status=status)


class Mocked(Machine, MockedCase):
    def setUp(self):
        super().setUp()
        self.counts, self.running = dict(COUNTS), {}
        self.kernel.count = self.count

    def count(self, event):
        running = self.running.get(event.config, 1000)
        return tuple(n * event.reads for n in (self.counts.get(event.config, 7), 1000, running))

    def groups(self):
        leaders = [event for event in self.kernel.events if not event.leader]
        return [[member.config for member in leader.members] for leader in leaders]


class Values(Mocked):
    def test_the_tree_is_in_order_with_its_verdicts(self):
        self.assertEqual(
            pick(self.table("TopdownL2"), "level", "event", "value", "unit", "flagged"),
            [
                (1, "Frontend_Bound", 10, "percent", "no"),
                (2, "Calling", 5, "percent", "no"),
                (1, "Backend_Bound", 40, "percent", "yes"),
                (2, "Stalled", 20, "percent", "yes"),
            ],
        )

    def test_people_see_the_tree(self):
        words = ["stat", *self.machine.flags, "-M", "Backend_Bound_group"]
        self.assertEqual(
            self.run_program(*words, "--", "true").stdout.splitlines(),
            [
                "event          value  unit     flagged  counted_percent  note",
                "Backend_Bound     40  percent  yes               100.0%",
                "  Stalled         20  percent  yes               100.0%",
            ],
        )
        found = self.run_program(*words, "--where", "event=Stalled", "--", "true").stdout
        self.assertIn("2  Stalled", found)

    def test_top_down_events_are_one_group_led_by_slots(self):
        self.stat("TopdownL1")
        [(leader, *members)] = self.groups()
        self.assertEqual((leader, sorted(members)), (SLOTS, [FRONTEND, BACKEND]))

    def test_slots_lead_also_if_the_formula_lacks_them(self):
        self.define(metric("m", "a", {"a": "PERF_METRICS.BACKEND_BOUND:USER"}))
        self.assertEqual(self.values("m"), {"m": 2000})
        self.assertEqual(self.groups(), [[SLOTS, BACKEND]])
        self.assertIn("exclude_kernel", self.kernel.events[0].flags)

    def test_events_stand_beside_metrics(self):
        values = self.values("cpi", "-e", "BR_INST_RETIRED.NEAR_CALL", "-M", "Backend_Bound")
        self.assertEqual(
            values, {"BR_INST_RETIRED.NEAR_CALL": 250, "cpi": 2.5, "Backend_Bound": 40}
        )

    def test_a_branch_that_is_not_taken_costs_no_counter(self):
        events = {"a": CYCLES, "b": INSTRUCTIONS, "c": "NO_SUCH.EVENT"}
        self.define(metric("m", "a / 2 if smt else b + c", events, {"smt": "HYPERTHREADING_ON"}))
        self.assertEqual(self.values("m"), {"m": 500})
        self.assertEqual(self.groups(), [[0x3C]])

    def test_each_group_is_scaled_by_its_own_time(self):
        self.define(metric("m", "a + b + c", dict(zip("abc", OFFCORE, strict=True))))
        self.kernel.count = lambda event: (10, 1000, 250 if event.config1 == 3 else 500)
        rows = self.table("m")
        self.assertEqual(pick(rows, "value", "counted_percent", "raw"), [(20 + 20 + 40, 25, None)])
        self.assertEqual([len(group) for group in self.groups()], [2, 1])

    def test_the_watchdog_takes_a_counter(self):
        names = [CYCLES, *(f"BR_INST_RETIRED.NEAR_CALL:c{n}" for n in range(4))]
        self.define(metric("m", "a + b + c + d + e", dict(zip("abcde", names, strict=True))))
        for setting, groups in (0, 1), (1, 2):
            self.machine.write("../proc/sys/kernel/nmi_watchdog", setting)
            self.kernel.events.clear()
            self.stat("m")
            self.assertEqual(len(self.groups()), groups)

    def test_constants_come_from_the_machine(self):
        expected = {
            "HYPERTHREADING_ON": 1,
            "THREADS_PER_CORE": 2,
            "SOCKET_COUNT": 2,
            "CORES_PER_SOCKET": 2,
            "CHAS_PER_SOCKET": 3,
            "system.sockets[0].cpus.count * system.socket_count": 8,
            "20": 20,
        }
        self.define(*(metric(name, "k", constants={"k": name}) for name in expected))
        self.assertEqual(self.values("*"), expected)

    def test_boxes_and_sockets_are_summed(self):
        self.define(
            metric("all", "a", {"a": CLOCKS}),
            metric("second", "a[1]", {"a": CLOCKS}),
            metric("clock", "a", {"a": f"{CLOCKS}:one_unit"}),
            metric("fourth", "a[3]", {"a": CLOCKS}),
            metric("mixed", "0 * a + i", {"a": MISSES, "i": INSTRUCTIONS}),
        )
        first = int((self.machine.sysfs / "devices/uncore_cha_0/type").read_text())
        self.kernel.count = lambda e: (
            10 ** (e.type - first) * (1 + e.cpu) if e.tid < 0 else 5,
            1,
            1,
        )
        self.assertEqual(
            pick(self.table("*"), "value", "note"),
            [
                (444, "all processes"),
                (40, "all processes"),
                (2, "all processes"),
                (None, f"not counted: it needs {CLOCKS}"),
                (5, "partly all processes"),
            ],
        )

    def test_each_interval_has_its_own_value(self):
        self.kernel.count = lambda event: (event.reads**2, event.reads, event.reads)
        rows = self.table("memory_reads", "-I", "20ms", command=["sleep", "0.1"])
        for index, row in enumerate(rows):
            megabytes = (2 * index + 1) * 4 * 64 / 1e6
            self.assertAlmostEqual(row["value"] * row["duration_ns"] / 1e9, megabytes)

    def test_the_verdict_of_several_runs_is_that_of_their_mean(self):
        counts = iter([2500, 2000, 0])
        self.kernel.count = lambda e: (next(counts) if e.config == BACKEND else 5000, 1, 1)
        rows = self.table("Backend_Bound", "-r", 3)
        self.assertEqual(pick(rows, "value", "min", "max", "flagged"), [(30, 0, 50, "yes")])

    def test_a_threshold_brings_what_it_cites_along_only_for_free(self):
        self.assertEqual(pick(self.table("Stalled"), "event", "flagged"), [("Stalled", "yes")])
        self.define(node("Parent", MISSES, 20), node("Child", CYCLES, 10, "Parent"))
        self.kernel.events.clear()
        self.assertEqual(pick(self.table("Child"), "value", "flagged"), [(20, None)])
        self.assertEqual(len(self.groups()), 1)
        self.counts[0x3C] = 50
        self.assertEqual(pick(self.table("Child"), "value", "flagged"), [(1, "no")])

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86 has the TSC")
    def test_the_three_meanings_of_the_tsc(self):
        constants = {"f": "SYSTEM_TSC_FREQ", "ms": "DURATIONTIMEINMILLISECONDS"}
        self.define(
            metric("hertz", "f", constants=constants),
            metric("one", "f / (ms / 1000)", constants=constants, Category="TMA"),
            metric("all", "t / (ms / 1000)", {"t": "TSC"}, constants),
        )
        values = self.values("*")
        self.assertTrue(1e8 < values["hertz"] < 1e10, values)
        self.assertAlmostEqual(values["one"] / values["hertz"], 1)
        self.assertAlmostEqual(values["all"] / values["hertz"], 8)

    def test_energy_is_in_the_ticks_that_formulas_expect(self):
        self.define(
            metric("package", "a * 61 / 1e6", {"a": "FREERUN_PKG_ENERGY_STATUS"}),
            metric("ram", "a", {"a": "FREERUN_DRAM_ENERGY_STATUS"}),
        )
        self.counts[2] = 3 << 32
        done = self.stat("*")
        package, ram = json.loads(done.stdout)
        self.assertAlmostEqual(package["value"], 6)
        self.assertIsNone(ram["value"])
        self.assertIn("FREERUN_DRAM_ENERGY_STATUS: this CPU has no meter", done.stderr)

    def test_retire_latencies_are_typical_ones_or_the_fallback(self):
        events = {"a": INSTRUCTIONS, "r": "BR_INST_RETIRED.NEAR_CALL:retire_latency"}
        self.define(metric("soft", "a * r if r > = 0 else a", events), metric("hard", "r", events))
        self.assertEqual(self.values("*"), {"soft": 400, "hard": None})
        latencies = '{"Data": {"BR_INST_RETIRED.NEAR_CALL": {"MEAN": 2.5}}}'
        path = self.machine.add_file("latency.json", latencies, "retire latency")
        self.assertEqual(pick(self.table("soft"), "value", "note"), [(1000, "typical latencies")])
        path.write_text(latencies.replace("2.5", '"slow"'))
        self.assertIn("latency.json: line 1", self.stat("soft", status=125).stderr)

    def test_a_metric_of_whole_cores_says_so(self):
        self.define(metric("m", "a", {"a": CYCLES}, ResolutionLevels="CORE, SOCKET"))
        self.assertEqual(pick(self.table("m"), "note"), [("meant for whole cores",)])


class Gaps(Mocked):
    def test_no_metric_comes_from_an_event_that_never_ran(self):
        self.running = dict.fromkeys(COUNTS, 0)
        done = self.stat("Backend_Bound")
        [row] = json.loads(done.stdout)
        self.assertEqual((row["value"], row["flagged"], row["counted_percent"]), (None, None, 0))
        self.assertEqual(row["note"], "not counted: it needs PERF_METRICS.BACKEND_BOUND")
        self.assertIn("nmi_watchdog", done.stderr)

    def test_a_refused_member_is_named_and_spoils_only_its_metrics(self):
        self.kernel.open = lambda event: event.config == STALLS and refuse(errno.EINVAL)
        done = self.stat("TopdownL2")
        self.assertEqual([row["value"] for row in json.loads(done.stdout)], [10, 5, 40, None])
        self.assertIn("CYCLE_ACTIVITY.STALLS_TOTAL", done.stderr)

    def test_division_by_zero_is_no_value(self):
        self.counts[0xC0] = 0
        rows = self.table("cpi")
        self.assertEqual(pick(rows, "value", "note"), [(None, "not counted: it divides by zero")])

    def test_an_ordinary_user_gets_what_is_allowed(self):
        self.kernel.paranoia = 2
        self.define(*METRICS, metric("kernel", "a", {"a": f"{CYCLES}:SUP"}))
        done = self.stat("Summary,kernel")
        rows = json.loads(done.stdout)
        self.assertEqual([row["value"] for row in rows], [2.5, None, None])
        self.assertEqual(rows[0]["note"], "user mode only")
        self.assertIn("perf_event_paranoid", done.stderr)

    def test_without_a_pmu_there_is_one_message_and_no_run(self):
        (self.machine.sysfs / "bus/event_source/devices/cpu").unlink()
        done = self.stat("TopdownL2,cpi", command=["touch", "ran"], status=125)
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        self.assertIn("no hardware counters", done.stderr)
        self.assertFalse((self.folder / "ran").exists())
        self.assertIsNotNone(self.values("Summary")["memory_reads"])

    def test_a_sum_over_siblings_is_not_invented(self):
        self.define(*METRICS, metric("m", "a", {"a": "TOPDOWN.SLOTS:percore"}))
        self.assertEqual(self.values("m,cpi"), {"cpi": 2.5, "m": None})

    def test_an_unknown_event_spoils_no_group(self):
        self.define(*METRICS, metric("m", "a", {"a": "INST_RETIRED.ANI"}, MetricGroup="Pipeline"))
        self.assertEqual(self.values("Pipeline"), {"cpi": 2.5, "m": None})
        message = self.stat("m", status=125).stderr
        self.assertRegex(message, r"made_metrics.json: line \d+: metric m: .*INST_RETIRED.ANY")

    def test_rows_by_socket_are_refused(self):
        self.assertIn("--metrics", self.stat("cpi", "--by", "socket", status=125).stderr)


class Hybrid(Mocked):
    make_machine = staticmethod(made_machine.hybrid)

    def test_a_file_for_one_type_of_core_counts_there_alone(self):
        self.machine.mapfile.pop()
        self.machine.add_file("made_metrics.json", document(METRICS), "metrics", "Core")
        self.assertEqual(pick(self.table("cpi"), "value", "note"), [(2.5, "on cpu_core only")])
        self.assertEqual({event.type for event in self.kernel.events} - {SOFTWARE}, {4})
        self.kernel.count = lambda event: (0, 1000, 0)
        self.assertEqual(self.table("cpi")[0]["note"], "not counted: nothing ran on cpu_core")

    def test_one_type_is_never_divided_by_both(self):
        self.define(
            metric("both", "i", {"i": INSTRUCTIONS}),
            metric("big", "s / i", {"i": INSTRUCTIONS, "s": "TOPDOWN.SLOTS"}),
        )
        rows = self.table("*")
        self.assertEqual(pick(rows, "value", "note"), [(800, ""), (12.5, "on cpu_core only")])


class Choosing(Machine, Case):
    def names(self, *args):
        return [row["metric"] for row in self.rows("pmu", "metrics", *args, *self.machine.flags)]

    def test_words(self):
        for words, names in {
            "CPI": ["cpi"],
            "tma_stalled": ["Stalled"],
            " summary , cpi,": ["cpi", "memory_reads"],
            "topdownl1": ["Frontend_Bound", "Backend_Bound"],
            "TopdownL9": ["Frontend_Bound", "Calling", "Backend_Bound", "Stalled"],
            "tma_backend_bound_group": ["Backend_Bound", "Stalled"],
            "*_bound": ["Frontend_Bound", "Backend_Bound"],
        }.items():
            with self.subTest(words):
                self.assertEqual(self.names("-M", words), names)

    def test_searching(self):
        self.assertEqual(len(self.names()), len(METRICS))
        self.assertEqual(self.names("summary", "READS"), ["memory_reads"])
        self.assertEqual(self.names("c*"), ["cpi", "Calling"])
        self.assertEqual(
            self.pmu("metrics", "-M", "cpi,Calling").stdout,
            "cpi  [Summary;Pipeline]\n    The cpi\n  Calling\n      The calling\n",
        )

    def test_an_unknown_word_gets_a_suggestion(self):
        for word, meant in ("Backend_Bund", "Backend_Bound"), ("Sumary", "Summary"):
            self.assertIn(f"'{meant}'", self.pmu("metrics", "-M", word, status=1).stderr)
        self.assertIn("pmu metrics", self.pmu("metrics", "-M", ",", status=1).stderr)

    def test_the_groups_can_be_seen(self):
        rows = self.rows("pmu", "resolve", "-M", "Summary", *self.machine.flags)
        self.assertEqual(
            pick(rows, "group", "pmu", "config"),
            [
                (1, "cpu", "0x3c"),
                (1, "cpu", "0xc0"),
                (2, "uncore_imc_0", "0xcf05"),
                (3, "uncore_imc_1", "0xcf05"),
            ],
        )

    def test_no_group_at_all_is_a_failure(self):
        (self.machine.sysfs / "bus/event_source/devices/cpu").unlink()
        done = self.run_program("pmu", "resolve", "-M", "TopdownL1", *self.machine.flags, status=1)
        self.assertIn("none of these metrics can be counted here", done.stderr)

    def test_a_file_of_ones_own_however_it_was_saved(self):
        text = document([metric("own", "1")])
        for name, data in {
            "windows.json": ("\ufeff" + text.replace("\n", "\r\n")).encode(),
            "wide.json": text.encode("utf-16"),
            "packed.json.gz": gzip.compress(text.encode()),
        }.items():
            with self.subTest(name):
                (self.folder / name).write_bytes(data)
                self.assertEqual(self.names("--catalog", name), ["own"])

    def test_faults_have_a_line_and_a_cause(self):
        for faulty, marker, cause in [
            (metric("m", "1 + * 2"), "1 + * 2", "formula: character 5"),
            (metric("m", "1 + x"), "1 + x", "x, which is no Alias"),
            (metric("m", "1", threshold=("a >", {})), "a >", "threshold: character 4"),
            (metric("m", "1", ParentCategory="Gone"), "Gone", "Gone is not in the file"),
            (metric("m", "1", Level="one"), '"one"', "Level is"),
            (metric("m", "1", ParentCategory="m"), None, "form a loop"),
            (metric("m", "k", constants={"k": "PI"}), None, "PI: no constant"),
            (metric("m", "1", threshold=("a", {"a": "gone"})), None, "cites gone"),
            (metric("CPI", "1"), None, "the name CPI is taken on line"),
        ]:
            with self.subTest(cause):
                self.define(*METRICS, faulty)
                text = self.file.read_text()
                line = text[: text.rindex(marker)].count("\n") + 1 if marker else r"\d+"
                message = self.pmu("resolve", "-M", "m", status=1).stderr
                self.assertRegex(message, f"made_metrics.json: line {line}: ")
                self.assertIn(cause, message)

    def test_a_file_without_metrics(self):
        self.define()
        self.assertIn("it has no Metrics", self.pmu("metrics", status=1).stderr)

    def test_a_bad_formula_spoils_no_other(self):
        self.define(*METRICS, metric("m", "("))
        self.assertIn(CYCLES, self.pmu("resolve", "-M", "cpi").stdout)


@needs_perf_events
class Real(Machine, Case):
    make_machine = staticmethod(made_machine.soft)

    def test_a_formula_over_real_counts(self):
        events = {"a": "SOFT.PAGE_FAULTS:USER", "t": "SOFT.TASK_CLOCK:USER"}
        self.define(metric("twice", "2 * a if t > 0 else 0", events))
        values = self.values("twice", "-e", "page-faults:u", command=[sys.executable, "-c", ""])
        self.assertGreater(values["page-faults:u"], 100)
        self.assertEqual(values["twice"], 2 * values["page-faults:u"])
