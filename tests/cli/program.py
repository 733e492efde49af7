"""Runs the built program as a user would. $TRACEMILL names it."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TRACEMILL", ROOT / "build" / "tracemill")).resolve()
EXAMPLE = ROOT / "examples" / "small.tar.xz"
NOBODY = 65534
NO_JAVASCRIPT = "this build has no JavaScript grammar"


class Case(unittest.TestCase):
    """Each test has a folder of its own, which is its working folder and holds its cache."""

    maxDiff = None
    program = PROGRAM

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        self.env = {**os.environ, "XDG_CACHE_HOME": str(self.folder / ".cache"), "TZ": "UTC"}
        self.env.pop("DEBUGINFOD_URLS", None)

    def spawn(self, *words, **options):
        """Starts a process that has pipes, and ends with the test at the latest."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        options = {**pipes, "cwd": self.folder, "env": self.env, "text": True, **options}
        process = self.enterContext(subprocess.Popen([*map(str, words)], **options))
        self.addCleanup(process.kill)
        return process

    def spawn_unprivileged(self, *args):
        """Starts the program as ourselves or, if we are root, as nobody."""
        if os.getuid():
            return self.spawn(self.program, *args)
        copy = shutil.copy(self.program, self.folder)
        try:
            os.chown(self.folder, NOBODY, NOBODY)
            return self.spawn(copy, *args, user=NOBODY, group=NOBODY, extra_groups=[])
        except OSError as error:
            return self.skipTest(f"cannot run as nobody: {error}")

    def run_program(self, *args, status=0, stdin=None):
        """Runs it, and checks its exit status. STDIN is bytes or text."""
        done = subprocess.run(
            [self.program, *map(str, args)],
            input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
            capture_output=True,
            cwd=self.folder,
            env=self.env,
            timeout=120,
            check=False,
        )
        done.stdout = done.stdout.decode(errors="surrogateescape")
        done.stderr = done.stderr.decode(errors="surrogateescape")
        self.assertEqual(done.returncode, status, f"{args}: {done.stderr}")
        return done

    def rows(self, *args, stdin=None):
        """The table that it prints, as a dictionary for each row."""
        return json.loads(self.run_program(*args, "--format", "json", stdin=stdin).stdout)

    def info(self, *args, stdin=None):
        """What `info` says, by key."""
        return {row["key"]: row["value"] for row in self.rows("info", *args, stdin=stdin)}

    def error_of(self, *args):
        """The message with which it fails, having printed no result."""
        done = self.run_program(*args, status=1)
        self.assertEqual(done.stdout, "")
        return done.stderr
