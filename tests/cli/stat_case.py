"""What the tests of `stat` share."""

import json
import os
import shutil
import subprocess
import sys

NOBODY = 65534
TOUCH = """
import mmap
def touch(pages):
    area = mmap.mmap(-1, pages * mmap.PAGESIZE)
    area.madvise(mmap.MADV_NOHUGEPAGE)
    for page in range(pages):
        area[page * mmap.PAGESIZE] = 1
"""


def python(code):
    """A command, in which `touch(N)` causes N page faults."""
    return [sys.executable, "-I", "-S", "-c", TOUCH + code]


def column(rows, name="value"):
    return [row[name] for row in rows]


class Stat:
    """To mix into a `Case`. `flags` go to every run."""

    flags = ()

    def stat(self, *args, command=("true",), status=0):
        """The rows. What it wrote to standard error is left in `self.said`."""
        words = ["stat", *self.flags, *args, "--format", "json", "--", *command]
        done = self.run_program(*words, status=status)
        self.said = done.stderr
        return json.loads(done.stdout)

    def refuses(self, cause, *args):
        """It fails with CAUSE, and the command does not run."""
        done = self.run_program("stat", *self.flags, *args, "--", "touch", "ran", status=125)
        self.assertIn(cause, done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertFalse((self.folder / "ran").exists())

    def spawn(self, *words, **options):
        """Starts a process that has pipes, and ends with the test at the latest."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        options = {**pipes, "cwd": self.folder, "env": self.env, "text": True, **options}
        process = self.enterContext(subprocess.Popen([*map(str, words)], **options))
        self.addCleanup(process.kill)
        return process

    def start(self, *args, **options):
        return self.spawn(self.program, "stat", *self.flags, *args, **options)

    def start_unprivileged(self, *args):
        """As ourselves or, if we are root, as nobody."""
        if os.getuid():
            return self.start(*args)
        self.folder.chmod(0o755)
        self.program = shutil.copy(self.program, self.folder)
        try:
            return self.start(*args, user=NOBODY, group=NOBODY, extra_groups=[])
        except OSError as error:
            return self.skipTest(f"cannot run as nobody: {error}")
