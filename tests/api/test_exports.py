"""The library's symbols are frozen: a line of exports.txt is never changed or removed."""

import os
import re
import subprocess
import tomllib
import unittest
from pathlib import Path

import tracemill
from program import ROOT

LISTED = Path(__file__).with_name("exports.txt").read_text().split()


class Exports(unittest.TestCase):
    def test_the_library_exports_the_list(self):
        words = ["nm", "--dynamic", "--defined-only", os.environ["TRACEMILL_LIBRARY"]]
        symbols = [line.split() for line in subprocess.check_output(words, text=True).splitlines()]
        self.assertCountEqual([name for _, kind, name in symbols if kind != "A"], LISTED)

    def test_the_headers_declare_the_list(self):
        text = "".join(path.read_text() for path in ROOT.glob("include/tracemill/*.h"))
        declared = re.findall(r"^TML_API [^(]*\b(\w+)\(", text, re.MULTILINE)
        self.assertCountEqual(declared, [name.split("@")[0] for name in LISTED])

    def test_the_package_has_the_version_of_the_library(self):
        project = tomllib.loads((ROOT / "python" / "pyproject.toml").read_text())["project"]
        self.assertEqual(project["version"], tracemill.library_version())
