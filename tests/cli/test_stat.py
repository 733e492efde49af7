"""`stat` on a command, with the real kernel's software events."""

import csv
import json
import os
import resource
import shutil
from pathlib import Path

import made_machine
from mock_kernel import needs_perf_events
from program import Case
from stat_case import Stat, column, python

PAGES = 5000
SLACK = 200


@needs_perf_events
class Counting(Stat, Case):
    def faults(self, code, event="page-faults:u"):
        return self.stat("-e", event, command=python(code))[0]["value"]

    def test_counts_what_the_command_does(self):
        more = self.faults(f"touch({PAGES + 1})") - self.faults("touch(1)")
        self.assertAlmostEqual(more, PAGES, delta=SLACK)

    def test_counts_threads_and_children(self):
        code = (
            "import os, threading\n"
            "if not os.fork(): touch({0}); os._exit(0)\n"
            "os.wait(); threading.Thread(target=touch, args=[{0}]).start()"
        )
        more = self.faults(code.format(PAGES + 1)) - self.faults(code.format(1))
        self.assertAlmostEqual(more, 2 * PAGES, delta=SLACK)

    def test_a_catalogue_name_counts_what_the_kernel_name_does(self):
        self.flags = made_machine.soft(self.folder).flags
        rows = self.stat("-e", "soft.page_faults:u,page-faults:u")
        self.assertEqual(column(rows, "event"), ["soft.page_faults:u", "page-faults:u"])
        self.assertEqual(rows[0]["value"], rows[1]["value"])
        self.assertGreater(rows[0]["value"], 0)

    def test_a_group_shares_its_times(self):
        rows = self.stat("-e", "{task-clock, page-faults}:u", "-e", "duration_time")
        self.assertEqual(rows[0]["enabled_ns"], rows[1]["enabled_ns"])
        self.assertEqual(column(rows, "unit"), ["ns", "", "ns"])
        self.assertEqual(column(rows, "rate_unit"), ["CPUs", "per second", ""])
        self.assertEqual(rows[2]["value"], rows[0]["duration_ns"])

    def test_user_and_system_time_are_those_of_each_run(self):
        code = (
            "import resource\n"
            "while (used := resource.getrusage(0)).ru_utime < 0.05: sum(range(10000))\n"
            "print(used.ru_utime, used.ru_stime, file=open('log', 'a'))"
        )
        user, system = self.stat("-e", "user_time,system_time", "-r", 2, command=python(code))
        seen = [line.split() for line in (self.folder / "log").read_text().splitlines()]
        for row, seconds in zip((user, system), zip(*seen, strict=True), strict=True):
            self.assertEqual(row["unit"], "ns")
            self.assertGreaterEqual(row["min"], min(map(float, seconds)) * 1e9 - 1000)
        # One thread cannot use more than the wall clock shows, as it would with the runs summed.
        self.assertLess(user["value"], user["duration_ns"] * 1.2)

    def test_a_refused_member_is_named_and_the_rest_count(self):
        self.flags = made_machine.soft(self.folder).flags
        for members in ("SOFT.PAGE_FAULTS,SOFT.UNSUPPORTED", "SOFT.UNSUPPORTED,SOFT.PAGE_FAULTS"):
            rows = {row["event"]: row for row in self.stat("-e", f"{{{members}}}:u")}
            self.assertGreater(rows["SOFT.PAGE_FAULTS:u"]["value"], 0)
            refused = rows["SOFT.UNSUPPORTED:u"]
            self.assertEqual((refused["value"], refused["raw"]), (None, None))
            self.assertEqual(refused["note"], "not counted: not supported")
            self.assertIn("cannot count SOFT.UNSUPPORTED:u: ", self.said)

    def test_intervals_tile_the_run_and_come_at_once(self):
        code = f"touch({PAGES}); input(); touch({PAGES})"
        flags = ["-e", "page-faults:u", "-I", "10ms", "--format", "csv"]
        stat = self.start(*flags, "--", *python(code))
        reader = csv.DictReader(stat.stdout)
        rows = [next(reader) for _ in range(3)]  # The command cannot have ended.
        print(file=stat.stdin, flush=True)
        rows += reader
        self.assertEqual(stat.wait(), 0)
        self.assertEqual(column(rows, "start_ns"), ["0", *column(rows, "end_ns")[:-1]])
        whole = self.faults(f"touch({PAGES}); touch({PAGES})")
        self.assertAlmostEqual(sum(map(int, column(rows))), whole, delta=SLACK)

    def test_text_comes_at_once_too(self):
        flags = ["-e", "task-clock", "-I", "5ms", "--where", "end_ns>=20ms"]
        stat = self.start(*flags, "--", "cat")
        self.assertEqual(stat.stdout.readline().split()[:3], ["end_ns", "event", "value"])
        self.assertGreaterEqual(float(stat.stdout.readline().split()[0]), 0.02)
        stat.communicate()

    def test_repeats_run_the_command_again(self):
        rows = self.stat("-e", "task-clock", "-r", 3, command=["sh", "-c", "echo >>log"])
        self.assertEqual((self.folder / "log").read_text(), "\n" * 3)
        self.assertEqual(rows[0]["runs"], 3)
        self.assertTrue(rows[0]["min"] <= rows[0]["value"] <= rows[0]["max"])

    def test_a_failed_run_ends_the_repeats_and_stays_out(self):
        command = ["sh", "-c", 'echo >>log; [ "$(wc -l <log)" -lt 3 ] || exit 9']
        rows = self.stat("-e", "task-clock", "-r", 5, command=command, status=9)
        self.assertEqual(rows[0]["runs"], 2)
        self.assertIn("run 3 of 5 failed", self.said)


@needs_perf_events
class Hidden(Stat, Case):
    """The kernel treats a program that its user cannot read like one that is set-user-ID."""

    flags = ("-e", "task-clock,faults", "--format", "json")

    def run_secret(self, program, *args):
        if Path("/proc/sys/fs/suid_dumpable").read_text() == "1\n":
            self.skipTest("this kernel hides nothing")
        os.chmod(shutil.copy(program, self.folder / "secret"), 0o111)
        printed, said = self.start_unprivileged(*args).communicate()
        if "cannot count task-clock, faults: kernel.perf_event_paranoid" in said:
            self.skipTest(said)
        return column(json.loads(printed)), said

    def test_a_command_does_not_pass_for_idle(self):
        values, said = self.run_secret("/bin/sleep", "-I", "10ms", "--", "./secret", "0.05")
        self.assertEqual(set(values), {None})
        self.assertIn("the command gains privileges", said)

    def test_what_a_child_did_is_said_to_be_missing(self):
        burn = "./secret -c 'i=0; while [ $i -lt 300000 ]; do i=$((i + 1)); done'; true"
        values, said = self.run_secret("/bin/sh", "--", "/bin/sh", "-c", burn)
        self.assertNotIn(None, values)
        self.assertIn("the counts lack at least", said)


@needs_perf_events
class Command(Stat, Case):
    flags = ("-e", "task-clock")

    def test_its_status_is_passed_on(self):
        for code, status in [("exit 3", 3), ("kill -KILL $$", 137)]:
            self.assertGreater(self.stat(command=["sh", "-c", code], status=status)[0]["value"], 0)

    def test_one_that_cannot_start(self):
        (self.folder / "plain").touch()
        for name, status in [("./absent", 127), ("./plain", 126)]:
            done = self.run_program("stat", *self.flags, "-o", "out", "--", name, status=status)
            self.assertIn(f"cannot run {name}", done.stderr)
            self.assertFalse((self.folder / "out").exists())

    def test_it_has_our_streams_and_its_own_flags(self):
        command = ["sh", "-c", 'cat; echo "$@"', "sh", "--help", "--", "-e"]
        done = self.run_program("stat", *self.flags, "-o", "out", "--", *command, stdin="in\n")
        self.assertEqual(done.stdout, "in\n--help -- -e\n")
        self.assertIn("task-clock", (self.folder / "out").read_text())

    def test_it_inherits_nothing_of_ours(self):
        command = ["sh", "-c", "ls /proc/$$/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status"]
        alone = self.spawn(*command).communicate()[0]
        self.assertEqual(self.start("-o", "out", "--", *command).communicate()[0], alone)

    def test_a_short_table_does_not_cut_it_short(self):
        command = ["sh", "-c", "sleep 0.05; exit 4"]
        for limit in (0, 1):
            rows = self.stat("-I", "1ms", "--limit", limit, command=command, status=4)
            self.assertEqual(len(rows), limit)

    def test_nor_does_a_reader_that_leaves(self):
        stat = self.start("-I", "1ms", "--", "sh", "-c", "read line; sleep 0.05; exit 4")
        stat.stdout.close()
        stat.stdin.close()
        self.assertEqual(stat.wait(), 4)

    def test_a_log_that_takes_a_stream_is_added_to(self):
        for stream in ("stdout", "stderr"):
            log = self.folder / stream
            log.write_text("before\n")
            with log.open("a") as file:
                self.start("-o", f"/dev/{stream}", "--", "true", **{stream: file}).wait()
            self.assertRegex(log.read_text(), "^before\nevent .*\ntask-clock ")

    def test_a_full_disk_is_our_failure(self):
        done = self.run_program("stat", *self.flags, "-o", "/dev/full", "--", "true", status=125)
        self.assertEqual(done.stderr.count("No space left"), 1)

    def start_limited(self, soft, hard):
        return self.start(
            *["-e", "page-faults:u"] * 99,
            "-o",
            "out",
            "--",
            "sh",
            "-c",
            "ulimit -n",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard)),
        )

    def test_the_soft_limit_on_descriptors_is_raised_for_us_alone(self):
        self.assertEqual(self.start_limited(64, 200).communicate()[0], "64\n")
        self.assertNotIn("not counted", (self.folder / "out").read_text())

    def test_the_hard_limit_is_checked_first(self):
        stat = self.start_limited(64, 64)
        printed, said = stat.communicate()
        self.assertEqual((printed, stat.returncode), ("", 125))
        self.assertIn("need 100 descriptors, but the hard limit on open files is 64", said)


class Usage(Stat, Case):
    def test_mistakes_are_found_before_the_command_runs(self):
        self.flags = [*made_machine.soft(self.folder).flags, "-e", "task-clock"]
        for cause, *args in [
            ("page-faults", "-e", "page-fault"),
            ("comma", "-e", "page-faults,"),
            ("brace", "-e", "{page-faults"),
            ("cannot be in a group", "-e", "{page-faults,energy}"),
            ("takes no qualifier", "-e", "duration_time:u"),
            ("only when a command has ended", "-e", "user_time", "-I", "1s"),
            ("inside a group", "-e", "{cs,{faults,cs},cs}"),
            ("no column 'vlaue'", "--columns", "vlaue"),
            ("holds numbers", "--where", "value>many"),
            ("cannot be grouped by 'cpu'", "--by", "cpu"),
            ("only 'tracemill events'", "--format", "babeltrace"),
            ("cannot write no/such", "-o", "no/such"),
            ("with its unit", "-I", "1000"),
            ("from 1 to", "-r", "0"),
            ("does not apply", "-r", "2", "-I", "1s"),
            ("not both", "--pid", os.getpid()),
            ("timeout", "--duration", "1s"),
            ("there is no flag", "--nothing"),
        ]:
            with self.subTest(args=args):
                self.refuses(cause, *args)

    def test_the_command_follows_two_dashes(self):
        for words, cause in [(["ls", "-l"], "-- ls"), ([], "nothing to"), (["--"], "nothing to")]:
            self.assertIn(cause, self.run_program("stat", *words, status=125).stderr)

    def test_the_output_replaces_no_input(self):
        machine = made_machine.soft(self.folder)
        self.refuses("another path", "-e", "cs", "--catalog", machine.core, "-o", machine.core)
        words = ["stat", "-e", "cs", "-o", machine.core, "--", "cat", machine.core]
        self.assertIn("another path", self.run_program(*words, status=125).stderr)
