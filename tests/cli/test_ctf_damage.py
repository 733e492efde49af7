"""Truncated and corrupt traces, with and without --salvage; and what the tracer lost."""

import struct
import tarfile
import unittest

from ctf_case import TraceCase
from ctf_trace import (
    BARE,
    HEAD_SIZE,
    ORIGIN,
    RECORD_SIZE,
    TICK,
    metadata,
    packet,
    spoil,
    stream,
    tick,
)
from program import EXAMPLE

WHOLE = stream([10, 20], [30, 40], [50, 60])
PACKET_SIZE = HEAD_SIZE + 2 * RECORD_SIZE


def offset_of(packet_index, record_index):
    return packet_index * PACKET_SIZE + HEAD_SIZE + record_index * RECORD_SIZE


class Streams(TraceCase):
    def check(self, data, *, at, cause, before, kept, skipped):
        """The fault is AT a byte. BEFORE and KEPT are the events without and with --salvage."""
        path = self.trace(s=data)
        message = [f"trace/s: byte {at}: ", cause]
        for command in (["info"], ["report"], ["report", "event-counts"], ["report", "losses"]):
            self.assert_fails([*command, path], *message, "--salvage")

        done = self.run_program("events", path, "--format=tsv", "--columns=fields", status=1)
        self.assertEqual(done.stdout.split()[1:], [f"n={time}" for time in before])
        self.assert_says(done.stderr, *message)

        self.assertEqual(self.times(path, "--salvage"), kept)
        for command in ("info", "events", "report"):
            done = self.run_program(command, path, "--salvage")
            self.assert_says(done.stderr, *message, f"skipped {skipped} bytes")
        info = self.info(path, "--salvage")
        self.assertEqual((info["events"], info["damaged_bytes"]), (len(kept), skipped))
        losses = self.rows("report", "losses", path, "--salvage")
        self.assertEqual([(row["kind"], row["count"]) for row in losses], [("damage", skipped)])

    def test_a_cut_in_a_record(self):
        at, times = offset_of(2, 1), [10, 20, 30, 40, 50]
        cause = f"truncated {RECORD_SIZE - 5} bytes before the end of a packet"
        self.check(WHOLE[: at + 5], at=at, cause=cause, before=times, kept=times, skipped=5)

    def test_a_cut_in_a_head(self):
        at, times = 2 * PACKET_SIZE, [10, 20, 30, 40]
        self.check(WHOLE[: at + 9], at=at, cause="truncated", before=times, kept=times, skipped=9)

    def test_zeros_after_the_last_packet(self):
        times, cause = [10, 20, 30, 40, 50, 60], "the last 64 bytes are all zero"
        data = WHOLE + bytes(64)
        self.check(data, at=len(WHOLE), cause=cause, before=times, kept=times, skipped=64)

    def test_an_undeclared_event(self):
        self.check(
            spoil(WHOLE, offset_of(1, 1), b"\x20"),
            at=offset_of(1, 1),
            cause="event id 32, after an event 'tick'",
            before=[10, 20, 30],
            kept=[10, 20, 50, 60],
            skipped=PACKET_SIZE,
        )

    def test_a_spoilt_magic_number(self):
        self.check(
            spoil(WHOLE, PACKET_SIZE, b"\x00"),
            at=PACKET_SIZE,
            cause="magic number",
            before=[10, 20],
            kept=[10, 20, 50, 60],
            skipped=PACKET_SIZE,
        )

    def test_a_spoilt_timestamp(self):
        self.check(
            spoil(WHOLE, offset_of(1, 0) + 1, struct.pack("<Q", 2**40)),
            at=offset_of(1, 0),
            cause="after the end of its packet",
            before=[10, 20],
            kept=[10, 20, 50, 60],
            skipped=PACKET_SIZE,
        )

    def test_every_cut_is_noticed_unless_it_is_between_packets(self):
        for size in range(PACKET_SIZE, 2 * PACKET_SIZE + 1):
            with self.subTest(size):
                path = self.trace(s=WHOLE[:size])
                self.run_program("info", path, status=1 if size % PACKET_SIZE else 0)
                whole_records = max(size - offset_of(1, 0), 0) // RECORD_SIZE
                self.assertEqual(self.info(path, "--salvage")["events"], 2 + whole_records)

    def test_console_output_in_a_capture_is_pointed_out(self):
        text = BARE + "stream { event.header := struct { u8 id; }; };\n" + TICK
        path = self.trace(text, uart=struct.pack("<BI", 0, 7) + b"*** Booting ***\r\n")
        self.assert_fails(["info", path], "uart: byte 5: event id 42", "look like text")
        self.assertEqual(self.fields(path, "--salvage"), [{"n": 7}])

    def test_json_stays_whole_when_damage_ends_it(self):
        path = self.trace(s=WHOLE[:-1])
        done = self.run_program("events", path, "--format=json", "--columns=cpu", status=1)
        self.assertEqual("".join(done.stdout.split()), "[" + ",".join(['{"cpu":0}'] * 5) + "]")


class NothingLeft(TraceCase):
    """The damage is the cause to tell, and not the lack of times or events that follows from it."""

    def test_a_time_is_not_blamed(self):
        path = self.trace(s=spoil(stream([10, 20]), HEAD_SIZE, b"\x20"))
        cause = f"trace/s: byte {HEAD_SIZE}: event id 32"
        for args in (["info", path, "--begin=+1ns"], ["events", path, "--where=time_ns>+1ns"]):
            self.assert_fails(args, cause, "use --salvage")
            self.assert_fails([*args, "--salvage"], cause, "no event is left")

    def test_the_recording_is_not_blamed(self):
        with tarfile.open(EXAMPLE) as archive:
            member = next(member for member in archive if member.name.endswith("/metadata"))
            path = self.trace(channel0_0=b"X" * 4096)
            (self.folder / path / "metadata").write_bytes(archive.extractfile(member).read())
        for args in (["report", "threads", path], ["state", path, "--at=+1s"]):
            done = self.run_program(*args, "--salvage", status=1)
            self.assert_says(done.stderr, "channel0_0: byte 0", "no event is left")
        for command in ("info", "events", "report"):
            done = self.run_program(command, path, "--salvage")
            self.assertIn("skipped 4,096 bytes", done.stderr)
            self.assertNotIn("enable-event", done.stdout)


class Metadata(TraceCase):
    def test_unfinished_metadata_gets_one_line(self):
        text = metadata()
        cut = text[: text.rindex("fields")]
        line = cut.count("\n") + 1
        self.assert_fails(["info", self.trace("", s=WHOLE)], "trace/metadata: ", "empty", "flush")
        self.assert_fails(["info", self.trace(cut)], f"trace/metadata: line {line}: ", "flush")

    def test_other_traces_can_be_salvaged(self):
        self.trace("", at="top/bad", s=WHOLE)
        self.trace(at="top/good", s=stream([1, 2]))
        self.assert_fails(["info", "top"], "top/bad/metadata", "--salvage")
        done = self.run_program("info", "top", "--salvage")
        self.assert_says(done.stderr, "top/bad/metadata", "skipped this trace")
        self.assertEqual(self.times("top", "--salvage"), [1, 2])

    def test_two_events_with_one_id_are_refused(self):
        path = self.trace(metadata(TICK + TICK.replace("tick", "tock")), s=WHOLE)
        first = metadata().count("\n")
        for flags in ([], ["--salvage"]):
            parts = ["'tick'", "'tock'", f"line {first}", f"line {first + 1}"]
            self.assert_fails(["info", path, *flags], *parts)


class Losses(TraceCase):
    def setUp(self):
        super().setUp()
        discards = [
            packet([tick(100 * i), tick(100 * i + 50)], i, total)
            for i, total in enumerate([0, 7, 7, 10])
        ]
        gap = [packet([tick(10)], 0, cpu=1), packet([tick(320)], 3, cpu=1)]
        self.path = self.trace(a=b"".join(discards), b=b"".join(gap))

    def losses(self, *flags):
        return [
            (r["cpu"], r["kind"], r["count"], int(r["start_ns"]) - ORIGIN, r["duration_ns"])
            for r in self.rows("report", "losses", self.path, *flags)
        ]

    def test_each_has_its_stream_and_window(self):
        gap, first, second = (
            (1, "packets", 2, 10, 310),
            (0, "events", 7, 50, 100),
            (0, "events", 3, 250, 100),
        )
        self.assertEqual(self.losses(), [gap, first, second])
        self.assertEqual(self.losses("--cpu=0"), [first, second])
        self.assertEqual(self.losses("--begin=+200ns"), [gap, second])

    def test_info_adds_them_up(self):
        info = self.info(self.path)
        self.assertEqual((info["discarded_events"], info["discarded_packets"]), (10, 2))

    def test_every_command_warns_once(self):
        for args in (
            ["info"],
            ["report"],
            ["report", "event-counts", "--by=thread"],
            ["events"],
            ["events", "--format=babeltrace"],
        ):
            with self.subTest(args):
                warnings = self.run_program(*args, self.path).stderr
                self.assertEqual(warnings.count("10 events discarded"), 1)
                self.assertEqual(warnings.count("2 whole packets lost"), 1)


if __name__ == "__main__":
    unittest.main()
