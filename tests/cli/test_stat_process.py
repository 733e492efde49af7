"""`stat --pid`, and signals, with the real kernel."""

import csv
import fcntl
import json
import os
import signal
import termios

from mock_kernel import needs_perf_events
from program import Case
from stat_case import Stat, column, python

PAGES = 3000
SLACK = 300
WAITER = "print(flush=True); input()"
# One thread is there before the counting, and one comes after.
WORKER = f"""
import threading
go = threading.Event()
threading.Thread(target=lambda: go.wait() and touch({PAGES})).start()
{WAITER}
go.set()
threading.Thread(target=touch, args=[{PAGES}]).start()
touch({PAGES})
"""
# It ends at SIGTERM, with a status that tells how often SIGINT came.
COUNTER = """
import signal, sys
wanted = [signal.SIGINT, signal.SIGTERM]
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
count = 0
while print(flush=True) or signal.sigwait(wanted) == signal.SIGINT:
    count += 1
sys.exit(10 + count)
"""


@needs_perf_events
class Process(Stat, Case):
    flags = ("-e", "page-faults:u")

    def ready(self, code):
        process = self.spawn(*python(code))
        process.stdout.readline()
        return process

    def attach(self, *processes):
        """Returns once it counts: the program, and the rows to come."""
        pids = ",".join(str(process.pid) for process in processes)
        stat = self.start("--pid", pids, "-I", "10ms", "--format", "csv")
        reader = csv.DictReader(stat.stdout)
        next(reader)
        return stat, reader

    def test_every_thread_counts_until_the_last_process_ends(self):
        first, second = self.ready(WORKER), self.ready(WORKER)
        stat, rows = self.attach(first, second, first)
        for process in (first, second):
            process.communicate("\n")
        self.assertAlmostEqual(sum(map(int, column(rows))), 6 * PAGES, delta=2 * SLACK)
        self.assertEqual(stat.wait(), 0)

    def test_a_duration_ends_the_counting_and_not_the_process(self):
        process = self.ready("import os; os.write(1, b'\\n'); os.read(0, 1)")
        (row,) = self.rows("stat", *self.flags, "--pid", process.pid, "--duration", "30ms")
        self.assertLess(row["value"], 10)
        self.assertGreaterEqual(row["duration_ns"], 30_000_000)
        self.assertIsNone(process.poll())

    def test_nor_does_a_signal(self):
        process = self.ready(WAITER)
        stat, rows = self.attach(process)
        stat.send_signal(signal.SIGINT)
        self.assertTrue(list(rows))
        self.assertEqual((stat.wait(), process.poll()), (0, None))

    def test_what_is_no_process(self):
        process = self.ready(WORKER)
        (thread,) = set(os.listdir(f"/proc/{process.pid}/task")) - {str(process.pid)}
        for args, cause in [
            ([thread], "is a thread"),
            ([2**31 - 1], "there is no process"),
            ([0], "there is no process"),
            ([process.pid, "-r", 2], "already runs"),
        ]:
            done = self.run_program("stat", *self.flags, "--pid", *args, status=125)
            self.assertIn(cause, done.stderr)


@needs_perf_events
class Signals(Stat, Case):
    flags = ("-e", "task-clock", "--format", "json", "-o", "out")

    def written(self):
        return json.loads((self.folder / "out").read_text())[0]

    def test_a_signal_goes_to_the_command_and_the_counts_still_come(self):
        for number in (signal.SIGTERM, signal.SIGHUP):
            stat = self.start(
                "--",
                *python(WAITER),
                preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
            )
            stat.stdout.readline()
            stat.send_signal(number)
            self.assertEqual(stat.wait(), 128 + number)
            self.assertGreater(self.written()["value"], 0)

    def test_ctrl_c_reaches_it_once_and_ends_the_repeats(self):
        keyboard, terminal = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        stat = self.start(
            "-r",
            3,
            "--",
            *python(COUNTER),
            stdin=terminal,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        stat.stdout.readline()
        os.write(keyboard, b"\x03")
        stat.stdout.readline()
        stat.terminate()
        self.assertIn("run 1 of 3 was interrupted", stat.communicate()[1])
        self.assertEqual((stat.returncode, self.written()["runs"]), (11, 1))

    def test_a_kill_leaves_the_old_output(self):
        (self.folder / "out").write_text("old")
        stat = self.start("-I", "1ms", "--", *python(WAITER))
        stat.stdout.readline()
        stat.kill()
        stat.communicate("\n")
        self.assertEqual((self.folder / "out").read_text(), "old")

    def test_the_status_survives_an_ignored_sigchld(self):
        stat = self.start(
            "--",
            "sh",
            "-c",
            "exit 5",
            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        )
        self.assertEqual(stat.wait(), 5)
