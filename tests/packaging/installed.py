"""Runs `make` in the checkout, and what it installs elsewhere. $BUILD names the build folder."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")


class Case(unittest.TestCase):
    """The tests of a class share a folder, which is their home and their working folder."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.env = {"PATH": os.environ["PATH"], "HOME": str(cls.folder), "LC_ALL": "C.UTF-8"}

    @classmethod
    def make(cls, *words):
        command = ["make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", *words]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    @classmethod
    def output(cls, *words, **env):
        """What a command prints, if it succeeds and has no warning."""
        done = subprocess.run(
            words, cwd=cls.folder, env=cls.env | env, capture_output=True, text=True, check=False
        )
        if done.returncode or done.stderr:
            raise AssertionError(f"{words}: exit {done.returncode}: {done.stderr}")
        return done.stdout
