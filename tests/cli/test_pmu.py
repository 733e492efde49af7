"""`pmu list` and `pmu resolve`: the kinds of names, and the PMUs that count them."""

import random
import shlex
import shutil
import unittest

from made_machine import SERVER_CORE, SERVER_UNCORE
from pmu_case import PmuCase


class KernelEvents(PmuCase):
    def test_they_load_no_catalogue(self):
        self.machine.write("kernel/tracing/events/sched/sched_switch/id", 321)
        (self.machine.perfmon / "mapfile.csv").write_text("spoilt")
        expected = {
            "cycles": ("cpu", 0, 0),
            "Branch-Misses": ("cpu", 0, 5),
            "ref-cycles": ("cpu", 0, 9),
            "faults": ("software", 1, 2),
            "cgroup-switches": ("software", 1, 11),
            "sched:sched_switch": ("tracepoint", 2, 321),
            "L1-dcache-load-misses": ("cpu", 3, 0x10000),
            "LLC-stores": ("cpu", 3, 0x102),
            "L1-icache-misses": ("cpu", 3, 0x10001),
            "l1d-write-miss": ("cpu", 3, 0x10100),
            "Data-TLB-speculative-read": ("cpu", 3, 0x203),
            "bpu-access": ("cpu", 3, 5),
            "node-prefetch-misses": ("cpu", 3, 0x10206),
            "r1ae": ("cpu", 4, 0x1AE),
            "cpu/r0x1ae/": ("cpu", 4, 0x1AE),
            "cpu/event=0xae,umask=1,inv/": ("cpu", 4, 0x8001AE),
            "mem-loads": ("cpu", 4, 0x1CD),
            "PERF_METRICS.FRONTEND_BOUND": ("cpu", 4, 0x8200),
            "TSC": ("msr", 101, 0),
            "power/energy-pkg/": ("power", 102, 2),
        }
        rows = self.resolve(*expected)
        got = {row["event"]: (row["pmu"], row["type"], int(row["config"], 16)) for row in rows}
        self.assertEqual(got, expected)

    def test_what_only_looks_like_a_cache_event(self):
        for name in ("iTLB-store", "l1d-", "l1d-load-", "l1d-loadx", "l1d-miss-miss", "L2-loads"):
            self.assert_refused([name], "there is no such event")

    def test_those_of_stat_are_listed_and_suggested_but_have_no_encoding(self):
        rows = self.rows("pmu", "list", "--where=kind=tool", *self.machine.flags)
        names = [row["event"] for row in rows]
        self.assertEqual(names, ["duration_time", "user_time", "system_time", "energy"])
        for name in names:
            self.assert_refused([name], "it is no perf event")
        self.assert_refused(["enrgy"], "did you mean 'energy'")

    def test_an_alias_has_its_scale_and_unit(self):
        rows = self.resolve("energy-pkg,imc/cas_count_read/,task-clock")
        self.assertEqual(
            [(row["scale"], row["unit"]) for row in rows],
            [(2**-32, "Joules"), (2**-14, "MiB"), (2**-14, "MiB"), (1, "ns")],
        )

    def test_tracepoints(self):
        self.assert_refused(["sched:a_b"], "has no kernel/tracing")
        for number, name in enumerate(["sched/sched_switch", "sched/sched_waking", "irq/entry"]):
            self.machine.write(f"kernel/tracing/events/{name}/id", number)
        self.machine.write("kernel/tracing/events/sched/enable", 0)
        events = [row["event"] for row in self.resolve("sched:*:k")]
        self.assertEqual(events, ["sched:sched_switch:k", "sched:sched_waking:k"])
        self.assert_refused(["sched:sched_swich"], "did you mean 'sched:sched_switch'")
        self.assert_refused(["block:*"], "no tracepoint matches")

    def test_a_machine_with_no_counters(self):
        shutil.rmtree(self.machine.sysfs / "bus")
        for name in ("INST_RETIRED.ANY", "UNC_CHA_CLOCKTICKS", "cpu/event=1/"):
            self.assert_refused([name], "this machine exposes no hardware counters")
        self.assert_refused(["--all"], "no event of the catalogue can be counted here")
        self.assertEqual(self.configs("page-faults"), {"software": 2})

    def test_a_value_fills_its_ranges_from_the_lowest_bit(self):
        chance = random.Random(4)
        formats, expected = {}, {}
        for number in range(40):
            edges = sorted(chance.sample(range(65), 2 * chance.randint(1, 4)))
            ranges = [range(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True)]
            chance.shuffle(ranges)
            formats[f"f{number}"] = "config2:" + ",".join(f"{r[0]}-{r[-1]}" for r in ranges)
            bits = [bit for one in ranges for bit in one]
            value = chance.getrandbits(len(bits))
            placed = sum((value >> i & 1) << bit for i, bit in enumerate(bits))
            expected[f"odd/f{number}={value}/"] = hex(placed)
        self.machine.add_pmu("odd", formats)
        got = {row["event"]: row["config2"] for row in self.resolve(*expected)}
        self.assertEqual(got, expected)

    def test_a_spoilt_tree_is_named(self):
        for path, text, event in [
            ("cpu/format/event", "config:0-64", "cpu/event=1/"),
            ("msr/events/tsc", "event=zz", "msr/tsc/"),
            ("power/events/energy-pkg.scale", "1,5", "power/energy-pkg/"),
            ("uncore_imc_1/cpumask", "2-1", "imc/event=1/"),
            ("uncore_cha_2/type", "-1", "cha/event=1/"),
        ]:
            with self.subTest(path):
                self.machine.write(f"devices/{path}", text)
                self.assert_refused([event], f"{path}: ")


class Boxes(PmuCase):
    def test_each_box_has_a_row_with_a_cpu_of_each_socket(self):
        self.machine.add_boxes("cha_free_running", [0])
        rows = self.resolve("unc_cha_clockticks")
        self.assertEqual(
            [(row["pmu"], row["type"], row["cpus"]) for row in rows],
            [(f"uncore_cha_{box}", 103 + i, "0,2") for i, box in enumerate([0, 2, 10])],
        )

    def test_perfs_glob_names_every_box(self):
        boxes = self.configs("uncore_imc_*/event=5/")
        self.assertEqual(boxes, {"uncore_imc_0": 5, "uncore_imc_1": 5})

    def test_one_box_can_be_chosen(self):
        self.assertEqual(self.configs("uncore_cha_2/UNC_CHA_CLOCKTICKS/"), {"uncore_cha_2": 1})
        first = self.configs("UNC_CHA_CLOCKTICKS:one_unit", "--dialect=perfmon")
        self.assertEqual(first, {"uncore_cha_0": 1})

    def test_the_wrong_pmu_is_told(self):
        for text, message in {
            "cpu/UNC_CHA_CLOCKTICKS/": "it is an uncore event",
            "uncore_cha/INST_RETIRED.ANY/": "it is a core event",
            "uncore_imc/UNC_CHA_CLOCKTICKS/": "it is an event of uncore_cha",
            "UNC_U_EVENT_MSG.DOORBELL": "there is no PMU 'uncore_ubox'",
            "powr/event=1/": "did you mean 'power'?",
        }.items():
            with self.subTest(text):
                self.assert_refused([text], message)

    def test_all_warns_of_what_it_leaves_out(self):
        names = [entry["EventName"] for entry in SERVER_CORE + SERVER_UNCORE]
        got = list(dict.fromkeys(row["event"] for row in self.resolve("--all")))
        self.assertEqual(got, names[:-1])
        self.assertIn(f"{names[-1]} is left out", self.pmu("resolve", "--all").stderr)
        known = {row["event"] for row in self.resolve("--all", "--dialect=telegraf")}
        self.assertEqual(set(got) - known, {"ARITH.OLD"})


class Hybrid(PmuCase):
    def setUp(self):
        super().setUp()
        self.use_hybrid()

    def test_each_type_of_core_has_its_own_code_and_cpus(self):
        rows = self.resolve("BR_INST_RETIRED.NEAR_CALL")
        self.assertEqual(
            [(row["pmu"], row["type"], row["config"], row["cpus"]) for row in rows],
            [("cpu_core", 4, "0x2c4", "0-1"), ("cpu_atom", 100, "0xf9c4", "2-3")],
        )

    def test_a_generic_event_names_its_pmu_in_the_upper_half(self):
        expected = {"cpu_core": 4 << 32 | 1, "cpu_atom": 100 << 32 | 1}
        self.assertEqual(self.configs("instructions"), expected)

    def test_an_event_of_one_type(self):
        self.assertEqual(self.configs("UOPS_ISSUED.ANY"), {"cpu_core": 0x1AE})
        self.assertEqual(self.configs("PERF_METRICS.RETIRING"), {"cpu_core": 0x8000})
        self.assertEqual(self.configs("cpu_atom/topdown-retiring/"), {"cpu_atom": 0xC2})
        self.assert_refused(["cpu_atom/UOPS_ISSUED.ANY/"], "it is an event of cpu_core")
        self.assert_refused(["cpu/event=1/"], "its cores have cpu_core and cpu_atom")

    def test_a_type_that_is_offline_is_left_out(self):
        self.machine.write("devices/cpu_atom/cpus", "")
        self.assertEqual(self.configs("INST_RETIRED.ANY"), {"cpu_core": 0xC0})
        self.assertEqual(self.configs("cycles"), {"cpu_core": 4 << 32})

    def test_a_type_that_is_unknown_is_left_out_with_a_warning(self):
        mapfile = self.machine.perfmon / "mapfile.csv"
        mapfile.write_text(mapfile.read_text().replace("Atom", "Tiny"))
        self.assertEqual(self.configs("INST_RETIRED.ANY"), {"cpu_core": 0xC0})
        self.assertIn("'Tiny' is unknown", self.pmu("resolve", "INST_RETIRED.ANY").stderr)

    def test_the_type_of_a_named_file_is_never_guessed(self):
        name, expected = "BR_INST_RETIRED.NEAR_CALL", {"cpu_atom": 0xF9C4}
        self.assertEqual(self.configs(name, "--catalog", self.machine.atom), expected)
        shutil.copy(self.machine.atom, self.folder / "renamed.json")
        self.assert_refused([name, "--catalog", "renamed.json"], "write cpu_core= or cpu_atom=")
        self.assertEqual(self.configs(name, "--catalog", "cpu_atom=renamed.json"), expected)


class Names(PmuCase):
    def names(self, *args):
        return [row["event"] for row in self.rows("pmu", "list", *args, *self.machine.flags)]

    def test_every_word_must_be_in_the_name_or_the_description(self):
        self.assertEqual(self.names("ocr", "l3 MISS"), ["OCR.READS.L3_MISS"])
        self.assertEqual(self.names("unc_m_*"), ["UNC_M_CAS_COUNT.RD"])
        self.assertEqual(self.names("also called cs"), ["context-switches"])
        self.assertEqual(self.pmu("list", "no such words").stdout, "(no rows)\n")

    def test_every_name_that_is_listed_resolves(self):
        self.machine.write("kernel/tracing/events/sched/sched_switch/id", 321)
        rows = self.rows(
            "pmu", "list", "--where=pmu!=uncore_ubox", "--where=kind!=tool", *self.machine.flags
        )
        kinds = {"hardware", "cache", "software", "sysfs", "tracepoint", "core", "uncore"}
        self.assertEqual({row["kind"] for row in rows}, kinds)
        pmus = {row["event"]: row["pmu"] for row in self.resolve(*(row["event"] for row in rows))}
        for row in rows:
            self.assertRegex(pmus[row["event"]], rf"^{row['pmu']}(_\d+)?$")

    def test_text(self):
        expected = "ARITH.OLD  [cpu, deprecated]\n    Counts arith.old\n"
        self.assertEqual(self.pmu("list", "arith").stdout, expected)
        own = self.catalog({"EventName": "A\x1b[1m", "EventCode": "1", "BriefDescription": "\x1b"})
        self.assertNotIn("\x1b", self.pmu("list", *own).stdout)

    def test_an_unknown_name_gets_the_nearest(self):
        for typed, meant in {
            "inst_retird.any:u": "INST_RETIRED.ANY",
            "UNC_M_CAS_COUNT": "UNC_M_CAS_COUNT.RD",
            "cpu/mem-laods/": "mem-loads",
            "page_faults": "page-faults",
        }.items():
            with self.subTest(typed):
                self.assert_refused([typed], f"did you mean '{meant}'")

    def test_with_no_catalogue_the_message_gives_the_command(self):
        self.machine.flags = ["--sysfs", self.machine.sysfs]
        done = self.pmu("list", "page-faults")
        if "not installed" not in done.stderr:
            self.skipTest("the system has a catalogue")
        self.assertIn("page-faults  [software]", done.stdout)
        message = self.pmu("resolve", "UOPS_ISSUED.ANY", status=1).stderr
        command = shlex.split(message.split("get it with: ")[1])
        self.assertEqual(command[:2], ["git", "clone"])
        shutil.copytree(self.machine.perfmon, command[-1])
        found = self.configs("UOPS_ISSUED.ANY", "--cpuid", self.machine.cpuid)
        self.assertEqual(found, {"cpu": 0x1AE})

    def test_wrong_usage(self):
        self.machine.flags = []
        for line, message in {
            "": "pmu needs 'list', 'metrics' or 'resolve'",
            "reslove a": "did you mean 'resolve'?",
            "resolve": "EVENT is missing",
            "resolve a --all": "--all does not apply",
            "list --dialect perf": "--dialect does not apply",
            "resolve a --dialect telegraph": "did you mean 'telegraf'?",
            "resolve a --cpuid 6-143": "--cpuid takes",
        }.items():
            with self.subTest(line):
                self.assertIn(message, self.pmu(*line.split(), status=2).stderr)


if __name__ == "__main__":
    unittest.main()
