"""Whatever befalls the index or its cache, `state` gives the same answer."""

import fcntl
import os
import resource
import shutil
import subprocess
import unittest

from kernel_schedule import Schedule
from kernel_trace import KernelCase, write_trace
from program import EXAMPLE, PROGRAM

SCRIPT = Schedule(3, 3000).script(0, 5000, 5100)


class Index(KernelCase):
    def setUp(self):
        super().setUp()
        self.given(SCRIPT)
        self.query = self.trace, "--format", "tsv"
        self.cache = self.folder / ".cache" / "tracemill"
        self.expected = self.run_program("state", *self.query, "--no-cache")

    def ask(self, *flags):
        """Checks the answer, and returns the warnings."""
        done = self.run_program("state", *self.query, *flags)
        self.assertTrue(done.stdout == self.expected.stdout, "the answer differs")
        return done.stderr

    def start(self, **options):
        command = [PROGRAM, "state", *self.query]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        child = self.enterContext(subprocess.Popen(command, env=self.env, **pipes, **options))
        self.addCleanup(child.kill)
        return child

    def finish(self, child):
        output, warnings = child.communicate(timeout=120)
        self.assertEqual(child.returncode, 0, warnings)
        self.assertTrue(output == self.expected.stdout, "the answer differs")

    def only_file(self):
        (index,) = self.cache.iterdir()
        self.assertEqual(index.suffix, ".tmlh")
        return index

    def test_it_is_built_once_and_repeats_the_warnings_of_its_build(self):
        self.assertFalse(self.cache.exists())
        self.assertIn("discarded", self.expected.stderr)
        self.assertEqual(self.ask(), self.expected.stderr)
        with self.only_file().open("rb") as built:
            self.assertEqual(self.ask(), self.expected.stderr)
            self.assertTrue(os.path.samestat(os.fstat(built.fileno()), self.only_file().stat()))
        self.assertEqual(self.only_file().stat().st_mode & 0o077, 0)

    def test_its_bytes_do_not_depend_on_the_jobs(self):
        built = set()
        for jobs in 1, 2, 7:
            self.ask("--jobs", jobs)
            built.add(self.only_file().read_bytes())
            self.only_file().unlink()
        self.assertEqual(len(built), 1)

    def test_a_damaged_one_is_built_again(self):
        self.ask()
        index = self.only_file()
        sound = index.read_bytes()
        for place in 0, 8, 16, 24, len(sound) // 2, len(sound) - 64, len(sound) - 1:
            flipped = sound[:place] + bytes([sound[place] ^ 4]) + sound[place + 1 :]
            for kind, damaged in ("flipped", flipped), ("cut", sound[:place]):
                with self.subTest(kind, place=place):
                    index.write_bytes(damaged)
                    self.ask()
                    self.assertTrue(self.only_file().read_bytes() == sound)

    def test_a_stale_one_is_built_again(self):
        self.given("0 cpu0 switch 0 7;  9 cpu0 tick")
        self.assertEqual(self.history("CPUs/0/Current_thread"), [(0, 9, 7)])
        stream = self.trace / "channel0_0"
        written_ns = stream.stat().st_mtime_ns
        write_trace(self.trace, "0 cpu0 switch 0 8;  9 cpu0 tick")  # of the same size
        os.utime(stream, ns=(written_ns, written_ns + 10**9))
        self.assertEqual(self.history("CPUs/0/Current_thread"), [(0, 9, 8)])
        (self.trace / "channel0_1").write_bytes(
            (write_trace(self.folder / "more", "2 cpu1 switch 0 5") / "channel0_1").read_bytes()
        )
        self.assertEqual(self.history("CPUs/1/Current_thread"), [(2, 9, 5)])
        self.only_file()

    def test_what_was_salvaged_does_not_pass_for_a_sound_trace(self):
        stream = self.trace / "channel0_1"
        stream.write_bytes(stream.read_bytes()[:-5])
        for _ in range(2):
            done = self.run_program("state", self.trace, "CPUs/0", "--salvage")
            self.assertIn("channel0_1", done.stderr)
            self.assertEqual(self.run_program("state", self.trace, "CPUs/0", status=1).stdout, "")

    def test_a_cache_that_cannot_be_made(self):
        (self.folder / "file").touch()
        self.assertIn("will not be kept", self.ask("--cache-dir", self.folder / "file" / "cache"))

    @unittest.skipIf(os.geteuid() == 0, "root can write anywhere")
    def test_a_read_only_cache(self):
        self.ask()
        self.only_file().write_bytes(b"damaged")
        self.cache.chmod(0o500)
        self.addCleanup(self.cache.chmod, 0o700)
        self.assertIn("will not be kept", self.ask())

    def test_several_runs_at_once(self):
        for child in [self.start() for _ in range(6)]:
            self.finish(child)
        self.only_file()

    def test_a_run_waits_for_the_one_that_builds(self):
        self.ask()
        index = self.only_file()
        aside = index.rename(self.folder / "aside")
        with open(f"{index}-lock", "w") as lock, aside.open("rb") as built:
            fcntl.flock(lock, fcntl.LOCK_EX)
            child = self.start()
            with self.assertRaises(subprocess.TimeoutExpired):
                child.wait(timeout=0.2)
            aside.rename(index)
            fcntl.flock(lock, fcntl.LOCK_UN)
            self.finish(child)
            self.assertTrue(os.path.samestat(os.fstat(built.fileno()), index.stat()))

    def kill_in_mid_build(self):
        """Returns whether it was caught with its draft unpublished."""
        shutil.rmtree(self.cache, ignore_errors=True)
        self.cache.mkdir(parents=True)
        child = self.start()
        while child.poll() is None and not any(
            path.suffix in (".tmlh-draft", ".tmlh") for path in self.cache.iterdir()
        ):
            pass
        child.kill()
        child.wait()
        return any(self.cache.glob("*-draft"))

    def test_a_run_that_is_killed_while_it_builds(self):
        self.query = EXAMPLE, "CPUs/0/Current_thread", "--format", "tsv"
        self.expected = self.run_program("state", *self.query, "--no-cache")
        self.assertTrue(any(self.kill_in_mid_build() for _ in range(200)))
        self.assertEqual(self.ask(), self.expected.stderr)
        self.only_file()

    def test_with_no_room_anywhere_it_fails_and_leaves_nothing(self):
        child = self.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
        output, message = child.communicate(timeout=120)
        self.assertEqual((child.returncode, output), (1, ""))
        self.assertIn("File too large", message)
        self.assertEqual(list(self.cache.iterdir()), [])
