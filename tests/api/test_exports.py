"""The library's symbols are frozen: a line of exports.txt is never changed or removed."""

import collections
import os
import re
import subprocess
import tomllib
import unittest
from pathlib import Path

import tracemill
from program import ROOT

LISTED = Path(__file__).with_name("exports.txt").read_text().split()
NAMES = [name.split("@")[0] for name in LISTED]
SHARED = Path(os.environ["TRACEMILL_LIBRARY"])
STATIC = SHARED.parent / "packaging/libtracemill.a"


def defined(file, *flags):
    """The symbols of each object in FILE."""
    words = ["nm", "--defined-only", "--print-file-name", "--quiet", *flags, file]
    objects = collections.defaultdict(set)
    for line in subprocess.check_output(words, text=True).splitlines():
        place, kind, name = line.rsplit(maxsplit=2)
        if kind != "A":
            objects[place.split(":")[-2]].add(name)
    return objects


def all_defined(file, *flags):
    return set().union(*defined(file, *flags).values())


class Exports(unittest.TestCase):
    def test_the_libraries_export_the_list(self):
        self.assertCountEqual(all_defined(SHARED, "--dynamic"), LISTED)
        self.assertCountEqual(all_defined(STATIC, "--extern-only"), NAMES)

    def test_of_libiberty_only_the_demanglers_are_linked(self):
        """Its other objects have no linking exception in their licence."""
        archive = subprocess.check_output(["cc", "-print-file-name=libiberty.a"], text=True)
        members = defined(archive.strip(), "--extern-only")
        for file in os.environ["TRACEMILL"], SHARED, STATIC:
            names = all_defined(file)
            linked = [member for member, its_names in members.items() if its_names <= names]
            self.assertCountEqual(linked, ["cp-demangle.o", "rust-demangle.o"], file)

    def test_the_headers_declare_the_list(self):
        text = "".join(path.read_text() for path in ROOT.glob("include/tracemill/*.h"))
        declared = re.findall(r"^TML_API [^(]*\b(\w+)\(", text, re.MULTILINE)
        self.assertCountEqual(declared, NAMES)

    def test_the_package_has_the_version_of_the_library(self):
        project = tomllib.loads((ROOT / "python" / "pyproject.toml").read_text())["project"]
        self.assertEqual(project["version"], tracemill.library_version())
