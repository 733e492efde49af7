"""Intel's own formulas, against what Python makes of them. The data is not in this repository."""

import csv
import json
import math
import subprocess
import unittest
import zlib

from mock_kernel import MockedCase
from program import PROGRAM, ROOT

DATA = ROOT.parent / "shared" / "data" / "pmu"
CALCULATE = PROGRAM.parent / "tests" / "pmu" / "metrics" / "calculate"
MODELS = {"SKX": "skylakex", "SPR": "sapphirerapids", "GNR": "graniterapids"}


def expected(name):
    with (DATA / "expected" / "metrics" / name).open() as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def made_count(*encoding):
    return zlib.crc32(repr(encoding).encode())


@unittest.skipUnless(DATA.is_dir(), "Intel's metric files are not at hand")
class Values(MockedCase):
    def unpack(self, name):
        subprocess.run(["tar", "xf", DATA / f"{name}.tar.xz"], cwd=self.folder, check=True)

    def calculate(self, model, inputs):
        path = self.folder / "perfmon" / model / "metrics" / f"{MODELS[model]}_metrics.json"
        # Intel has a constant whose name is its value.
        words = [str(word) for pair in [*inputs, (20, 20)] for word in pair]
        text = subprocess.check_output([CALCULATE, path, *words], text=True)
        return {name: rest for name, *rest in (line.split("\t") for line in text.splitlines())}

    def test_values_and_verdicts(self):
        self.unpack("perfmon")
        for model in MODELS:
            got = self.calculate(model, expected(f"{model}.inputs.tsv"))
            for name, value, verdict in expected(f"{model}.values.tsv"):
                with self.subTest(model=model, metric=name):
                    self.assertTrue(math.isclose(float(got[name][0]), float(value), rel_tol=1e-9))
                    self.assertEqual(got[name][1], verdict)

    def sum_counts(self, model, flags):
        """What each event of the formulas comes to on two sockets, if it is resolved alone."""
        names = [
            name
            for name, _ in expected(f"{model}.inputs.tsv")
            if ("." in name or name.startswith("UNC_"))
            and name[0].isupper()
            and "percore" not in name
        ]
        sums = dict.fromkeys(names, 0)
        for row in self.rows("pmu", "resolve", "--dialect", "perfmon", *flags, *names):
            sockets = 2 if row["cpus"] and "one_unit" not in row["event"] else 1
            configs = int(row["config"], 16), int(row["config1"], 16)
            modes = ["exclude_" + mode in (row["flags"] or "") for mode in ("user", "kernel")]
            sums[row["event"]] += sockets * made_count(row["type"], *configs, *modes)
        return sums

    def test_stat_gives_every_formula_the_right_counts(self):
        self.unpack("perfmon")
        self.unpack("sysfs")
        self.kernel.count = lambda e: (
            e.reads
            * made_count(
                e.type, e.config, e.config1, "exclude_user" in e.flags, "exclude_kernel" in e.flags
            ),
            e.reads,
            e.reads,
        )
        for model, cpuid, cores in ("SKX", "6-55-4", 12), ("SPR", "6-8F-8", 16):
            flags = ["--perfmon=perfmon", f"--sysfs=sysfs/{model}", f"--cpuid=GenuineIntel-{cpuid}"]
            done = self.run_program("stat", "-M", "*", *flags, "--format=json", "--", "true")
            rows = json.loads(done.stdout)
            inputs = {
                **self.sum_counts(model, flags),
                **dict.fromkeys(["SOCKET_COUNT", "THREADS_PER_CORE"], 2),
                **dict.fromkeys(["CORES_PER_SOCKET", "CHAS_PER_SOCKET"], cores),
                "HYPERTHREADING_ON": 1,
                "DURATIONTIMEINSECONDS": rows[0]["duration_ns"] / 1e9,
                "DURATIONTIMEINMILLISECONDS": rows[0]["duration_ns"] / 1e6,
            }
            wanted = self.calculate(model, inputs.items())
            known = [row for row in rows if wanted[row["event"]][0] != "-"]
            self.assertGreater(len(known), 0.9 * len(wanted))  # The rest need the TSC, or energy.
            for row in known:
                with self.subTest(model=model, metric=row["event"]):
                    value = float(wanted[row["event"]][0])
                    self.assertTrue(math.isclose(row["value"], value, rel_tol=1e-9), row)
