"""Energy logs: Oaklean's collections, and how any log meets a profile."""

import gzip
import json
import random
from collections import Counter
from fractions import Fraction

from energy_logs import MS, START_MS, EnergyCase, collection, cpuprofile
from oak_report import SMALL, as_json

READINGS = (100, 1000, 100), (100, 3000, 500)
SHARED = {"a": 2.5, "b": 1.5}
DATE, DATE_NS = "Sun, 15 Jun 2025 15:06:40 GMT", 1_750_000_000 * 10**9


def powermetrics(*readings):
    """Each reading is 100 ms long, and is the CPU's milliwatts and {pid: impact}."""
    items = [
        {
            "data": {
                "elapsed_ns": 100 * MS,
                "timestamp": DATE,
                "processor": {"cpu_power": power},
                "tasks": [{"pid": pid, "energy_impact": impacts[pid]} for pid in impacts],
            },
            "timeDelta": str(DATE_NS - START_MS * MS),
        }
        for power, impacts in readings
    ]
    return {"pid": 7, "type": "PowerMetricsPerProcess", "items": items}


class Collections(EnergyCase):
    def test_a_reading_ends_at_its_timestamp_and_is_shared_by_overlap(self):
        for kind in ("PerfTotalSystem", "WindowsSensorInterfaceTotalSystem"):
            log = collection(*READINGS, kind=kind)
            self.assertEqual(self.joules(log), SHARED)
            self.assertEqual(self.joules(log, measure="ram_energy"), {"a": 0.35, "b": 0.25})
            self.assertEqual(self.said_of(log), "")

    def test_powermetrics_gives_the_process_its_share(self):
        log = powermetrics((8000, {7: 30, 1: 10}), (4000.5, {-1: 2, 7: 2}))
        self.assertEqual(self.joules(log), {"a": 0.7000125, "b": 0.1000125})
        self.assertEqual(self.joules(powermetrics((8000, {7: 1}), (8000, {1: 1}))), {"a": 0.8})

    def test_a_collection_that_counts_from_zero_starts_with_the_profile(self):
        log = collection(*READINGS, start_ms=0)
        self.assertEqual(self.joules(log), SHARED)
        self.assertIn("count from its own start", self.said_of(log))

    def test_what_a_sensor_left_at_zero_was_not_measured(self):
        log = collection((200, 1000, 0))
        self.assertIn("no ram_energy was measured", self.refusal_of(log, "--measure", "ram_energy"))
        for log in (collection((200, 0, 0)), collection(), powermetrics((8000, {1: 1}))):
            self.assertIn("log: no energy of the CPU or the RAM was measured", self.refusal_of(log))

    def test_as_people_save_it(self):
        text = json.dumps(collection(*READINGS), indent=1).replace("\n", "\r\n")
        for data in (text.encode("utf-8-sig"), text.encode("utf-16"), gzip.compress(text.encode())):
            self.assertEqual(self.joules(data), SHARED)
        info = self.info("p", "--energy", "-", "--measure", "cpu_energy", stdin=text)
        self.assertEqual(info["total_weight"], 4)

    def test_a_bad_reading_is_an_error_or_is_skipped(self):
        cases = [
            ("elapsed_ns", "soon"),
            ("elapsed_ns", "-5"),
            ("elapsed_ns", "0"),
            ("timestamp", None),
            ("cpu_energy", None),
            ("cpu_energy", -1),
            ("ram_energy", 1e30),
        ]
        for key, value in cases:
            with self.subTest(key=key, value=value):
                log = collection(*READINGS)
                log["items"][0]["data"][key] = value
                self.assertRegex(self.refusal_of(log), rf"log: byte \d+: .*'{key}'.*--salvage")
                self.assertEqual(self.joules(log, "--salvage"), {"a": 1.5, "b": 1.5})

    def test_an_energy_is_absent_from_all_readings_or_none(self):
        log = collection(*READINGS)
        del log["items"][1]["data"]["ram_energy"]
        self.assertIn("no valid 'ram_energy'", self.refusal_of(log))
        del log["items"][0]["data"]["ram_energy"]
        self.assertEqual(self.joules(log), SHARED)

    def test_a_bad_reading_of_powermetrics(self):
        good = json.dumps(powermetrics((8000, {7: 30})))
        for key in ("timestamp", "timeDelta", "cpu_power", "tasks"):
            self.assertIn(f"no valid '{key}'", self.refusal_of(good.replace(key, "x")))
        self.assertIn("lacks the 'pid'", self.refusal_of(good.replace("pid", "x", 1)))

    def test_what_is_no_whole_collection(self):
        good = collection(*READINGS)
        cases = [
            (json.dumps(good, indent=1)[:-30], r"line \d+: .*ends early"),
            (good | {"type": "Solar"}, "the type 'Solar' is unknown"),
            (good | {"items": {}}, "lacks its 'type' or 'items'"),
            ("", "no energy log"),
            (cpuprofile(("a", 1)), "no energy log"),
        ]
        for log, cause in cases:
            self.assertRegex(self.refusal_of(log), f"log: .*{cause}.*; ")


class Sharing(EnergyCase):
    def test_energy_that_no_sample_covers_is_unattributed(self):
        log = collection((100, 1000, 0), (100, 2000, 0), (100, 4000, 0), start_ms=START_MS - 25)
        self.assertEqual(self.joules(log), {"a": 2.25, "b": 1.5, "[unattributed]": 3.25})
        costs = self.own_costs("p", "--energy", "log", "--measure", "cpu_energy")
        self.assertEqual((costs["unattributed"], sum(costs.values())), (3.25, 7))

    def test_samples_that_no_reading_covers_have_a_warning(self):
        log = collection((100, 1000, 0))
        self.assertEqual(self.joules(log), {"a": 1})
        self.assertIn("p: the readings of cpu_energy cover 66%", self.said_of(log))

    def test_readings_that_miss_the_profile(self):
        for start_ms in (START_MS - 200, START_MS + 200):
            self.assertRegex(
                self.refusal_of(collection(*READINGS, start_ms=start_ms)),
                r"log: its readings, from .* to .*, do not overlap the profile, from 5\.0.*; ",
            )

    def test_inputs_with_no_times(self):
        for path in (self.write("a;b 1\n", "folded"), self.save(as_json(SMALL))):
            message = self.refusal(path, "--energy", self.log(collection(*READINGS)))
            self.assertIn("samples have no times", message)

    def test_each_run_has_its_log(self):
        self.write(cpuprofile(("b", 100), ("c", 100), start_ms=9000), "q")
        more = "--with", "q", "--energy", self.log(collection(*READINGS, start_ms=9000), "other")
        self.assertEqual(self.joules(collection(*READINGS), *more), {"a": 2.5, "b": 2.5, "c": 3})
        self.assertEqual(self.said_of(collection(*READINGS), *more), "")
        self.assertIn(
            "q: the readings of cpu_energy cover 0%",
            self.said_of(collection(*READINGS), "--with", "q"),
        )

    def test_a_log_that_counts_from_zero_fits_only_one_run(self):
        log = self.log(collection(*READINGS, start_ms=0))
        other = self.write(cpuprofile(("a", 1)), "q")
        done = self.run_program("info", "p", "--with", other, "--energy", log, status=2)
        self.assertIn("cannot be matched with one of 2 runs", done.stderr)

    def test_two_logs_of_one_time_never_count_twice(self):
        cpu, ram = collection((200, 4000, 0)), self.log(collection((200, 0, 800)), "ram")
        self.assertIn("would count twice", self.refusal_of(cpu, "--energy", "log"))
        self.assertEqual(self.joules(cpu, "--energy", ram), {"a": 3, "b": 1})

    def test_random_logs_against_a_count_by_milliseconds(self):
        for seed in range(20):
            rng = random.Random(seed)
            spans = [(rng.choice("abc"), rng.randrange(10, 40)) for _ in range(rng.randrange(2, 9))]
            readings = [(rng.randrange(5, 50), rng.randrange(1, 9999), 0) for _ in range(6)]
            shift = rng.randrange(-20, 10)
            running = dict(enumerate(name for name, ms in spans for _ in range(ms)))
            powers = [Fraction(cpu, 1000 * ms) for ms, cpu, _ in readings for _ in range(ms)]
            expected = Counter()
            for ms, joules in enumerate(powers, shift):
                expected[running.get(ms, "[unattributed]")] += joules
            self.write(cpuprofile(*spans))
            shared = self.joules(collection(*readings, start_ms=START_MS + shift))
            self.assertEqual(shared.keys(), expected.keys(), seed)
            for name, joules in shared.items():
                self.assertAlmostEqual(joules, float(expected[name]), delta=1e-10, msg=seed)
