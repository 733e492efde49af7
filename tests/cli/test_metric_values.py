"""Intel's own formulas, against what Python makes of them. The data is not in this repository."""

import csv
import math
import subprocess
import unittest

from program import PROGRAM, ROOT, Case

DATA = ROOT.parent / "shared" / "data" / "pmu"
CALCULATE = PROGRAM.parent / "tests" / "pmu" / "metrics" / "calculate"
MODELS = {"SKX": "skylakex", "SPR": "sapphirerapids", "GNR": "graniterapids"}


def expected(name):
    with (DATA / "expected" / "metrics" / name).open() as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


@unittest.skipUnless(DATA.is_dir(), "Intel's metric files are not at hand")
class Values(Case):
    def calculate(self, path, inputs):
        words = [word for pair in inputs for word in pair]
        text = subprocess.check_output([CALCULATE, path, *words], text=True)
        return {name: rest for name, *rest in (line.split("\t") for line in text.splitlines())}

    def test_values_and_verdicts(self):
        subprocess.run(["tar", "xf", DATA / "perfmon.tar.xz"], cwd=self.folder, check=True)
        for model, stem in MODELS.items():
            path = self.folder / "perfmon" / model / "metrics" / f"{stem}_metrics.json"
            # Intel has a constant whose name is its value.
            got = self.calculate(path, [*expected(f"{model}.inputs.tsv"), ("20", "20")])
            for name, value, verdict in expected(f"{model}.values.tsv"):
                with self.subTest(model=model, metric=name):
                    self.assertTrue(math.isclose(float(got[name][0]), float(value), rel_tol=1e-9))
                    self.assertEqual(got[name][1], verdict)
