"""What `events` prints: exact in each format, safe with any text, and the same at any --jobs."""

import csv
import io
import os
import pty
import random
import shutil
import struct
import subprocess
import tty
import unittest

from ctf_case import TraceCase
from ctf_trace import ORIGIN, ORIGIN_S, metadata, packet, record, spoil, stream
from program import EXAMPLE, PROGRAM

FORMATS = ("text", "tsv", "csv", "json", "babeltrace")


class Values(TraceCase):
    def setUp(self):
        super().setUp()
        event = """event { name = "all"; id = 0; fields := struct {
            i32 small; u64 large; integer { size = 64; base = 16; } address;
            enum : u8 { OFF, ON } mode; string word; f64 real; f64 pair[2];
        }; };"""
        body = struct.pack(
            "<iQQB3s3d", -5, 2**64 - 1, 2**63 + 1, 1, b"hi", 1234567.25, 0.5, 1e6 + 1
        )
        text = metadata(event, "i32 _vtid;", env='hostname = "box";')
        self.path = self.trace(text, s=packet([record(7, struct.pack("<i", 42) + body)], cpu=3))

    def test_json(self):
        fields = {
            "small": -5,
            "large": 2**64 - 1,
            "address": "0x8000000000000001",
            "mode": 1,
            "word": "hi",
            "real": 1234567.25,
            "pair": [0.5, 1000001],
            "ctx_vtid": 42,
        }
        row = {"time_ns": str(ORIGIN + 7), "cpu": 3, "tid": 42, "name": "all", "fields": fields}
        self.assertEqual(self.rows("events", self.path), [row])

    def test_tsv_rounds_nothing(self):
        self.assertEqual(
            self.run_program("events", self.path, "--format=tsv").stdout,
            "time_ns\tcpu\ttid\tname\tfields\n"
            f"{ORIGIN + 7}\t3\t42\tall\tsmall=-5 large={2**64 - 1} address=0x8000000000000001 "
            'mode=1(ON) word="hi" real=1234567.25 pair=[ [0] = 0.5, [1] = 1000001 ] ctx_vtid=42\n',
        )

    @unittest.skipUnless(shutil.which("babeltrace2"), "babeltrace2 is not installed")
    def test_babeltrace_prints_the_same(self):
        command = ["babeltrace2", "--clock-seconds", "--no-delta", "--color=never", self.path]
        theirs = subprocess.check_output(command, cwd=self.folder, text=True)
        self.assertIn(f"[{ORIGIN_S}.000000007] box all:", theirs)
        ours = self.run_program("events", self.path, "--format=babeltrace")
        self.assertEqual(ours.stdout, theirs)


class HostileText(TraceCase):
    NAME = '=1+1,"x"\t\x1b[2J\nforged'
    VALUE = 'a\tb\r\nc"\\,\x1b]0;title\x07\u009b2J'

    def setUp(self):
        super().setUp()
        literal = "".join(f"\\{ord(letter):03o}" for letter in self.NAME)
        event = f'event {{ name = "{literal}"; id = 0; fields := struct {{ string s; }}; }};'
        self.data = packet([record(1, self.VALUE.encode() + b"\xff\0")])
        self.path = self.trace(metadata(event, env=f'hostname = "{literal}";'), s=self.data)

    def printed(self, form):
        return self.run_program("events", self.path, "--format", form).stdout

    def assert_harmless(self, text):
        self.assertIn("forged", text)
        self.assertNotIn("\nforged", text)
        self.assertNotRegex(text, "[\x00-\x08\x0b-\x1f\x7f-\x9f]")

    def on_terminal(self, *args):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        tty.setraw(theirs)
        env = {**self.env, "NO_COLOR": "1"}
        subprocess.run([PROGRAM, *args], stdout=theirs, cwd=self.folder, env=env, check=True)
        os.write(theirs, b"<end>")
        shown = b""
        while not shown.endswith(b"<end>"):
            shown += os.read(ours, 4096)
        return shown.decode(errors="replace")

    def test_json_gives_it_back(self):
        (row,) = self.rows("events", self.path)
        self.assertEqual((row["name"], row["fields"]), (self.NAME, {"s": self.VALUE + "\ufffd"}))
        self.assertEqual(self.info(self.path)["hostname"], self.NAME)

    def test_tsv_keeps_its_rows_and_cells(self):
        _, row, end = self.printed("tsv").split("\n")
        self.assertEqual((row.count("\t"), end), (4, ""))
        self.assertEqual(row.split("\t")[3], self.NAME.replace("\t", r"\t").replace("\n", r"\n"))

    def test_csv_keeps_its_cells_and_makes_no_formula(self):
        _, row = csv.reader(io.StringIO(self.printed("csv"), newline=""))
        self.assertEqual((len(row), row[3]), (5, "'" + self.NAME))

    def test_text_has_no_control_characters(self):
        for command in (["events"], ["info"], ["report"], ["report", "event-counts"]):
            with self.subTest(command):
                self.assert_harmless(self.run_program(*command, self.path).stdout)

    def test_no_format_controls_a_terminal(self):
        for form in FORMATS:
            with self.subTest(form):
                self.assert_harmless(self.on_terminal("events", self.path, "--format", form))

    def test_a_message_does_not_either(self):
        path = self.trace(at=self.NAME, s=b"no packet")
        self.assert_harmless(self.run_program("info", path, status=1).stderr)


class Jobs(TraceCase):
    def assert_same_at_any_jobs(self, *args, status=0):
        runs = [self.run_program(*args, f"--jobs={jobs}", status=status) for jobs in (1, 2, 7)]
        self.assertTrue(runs[0].stdout or runs[0].stderr)
        for run in runs[1:]:
            self.assertTrue(run.stdout == runs[0].stdout, args)  # too long for a diff
            self.assertEqual(run.stderr, runs[0].stderr)

    def test_a_kernel_trace(self):
        self.assert_same_at_any_jobs("events", EXAMPLE, "--format=babeltrace")
        self.assert_same_at_any_jobs("events", EXAMPLE, "--format=tsv", "--comm=chain*")

    def test_ties_and_damage(self):
        chance = random.Random(1)
        streams = {}
        for cpu in range(5):
            times = sorted(chance.choices(range(5000), k=12000))
            data = stream(*(times[i : i + 300] for i in range(0, len(times), 300)), cpu=cpu)
            streams[f"s{cpu}"] = spoil(data, chance.randrange(len(data) - 20), b"\xee" * 20)
        path = self.trace(**streams)
        for command in (["info"], ["events"], ["report", "losses"]):
            self.assert_same_at_any_jobs(*command, path, "--format=tsv", status=1)
            self.assert_same_at_any_jobs(*command, path, "--format=tsv", "--salvage")


class Outlets(TraceCase):
    def each_run_into(self, outlet):
        path = self.trace(s=stream(range(20000)))
        commands = [["events", path, "--format", form] for form in FORMATS]
        for args in [*commands, ["info", path], ["report", path], ["tables"], ["help"]]:
            yield subprocess.run(
                [PROGRAM, *args],
                stdout=outlet,
                stderr=subprocess.PIPE,
                cwd=self.folder,
                env=self.env,
                text=True,
                check=False,
            )

    def test_a_reader_that_has_gone_is_no_failure(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for done in self.each_run_into(writer):
            self.assertEqual((done.returncode, done.stderr), (0, ""), done.args)

    @unittest.skipUnless(os.path.exists("/dev/full"), "there is no /dev/full")
    def test_a_full_disk_is(self):
        with open("/dev/full", "wb") as full:
            for done in self.each_run_into(full):
                self.assertEqual(done.returncode, 1, done.args)
                self.assertRegex(done.stderr, r"\A.*standard output.*No space left.*\n\Z")


if __name__ == "__main__":
    unittest.main()
