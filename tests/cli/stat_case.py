"""What the tests of `stat` share."""

import json
import sys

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

    def start(self, *args, **options):
        return self.spawn(self.program, "stat", *self.flags, *args, **options)

    def start_unprivileged(self, *args):
        return self.spawn_unprivileged("stat", *self.flags, *args)
