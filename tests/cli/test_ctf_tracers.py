"""The habits of real tracers: odd clocks, loose metadata, and CTF 2."""

import struct
import unittest

from ctf_case import TraceCase
from ctf_trace import BARE, TICK, TYPES, ctf2, metadata, stream

BYTE = {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "little-endian"}


def structure(**members):
    classes = [{"name": name, "field-class": value} for name, value in members.items()]
    return {"type": "structure", "member-classes": classes}


def pair_of(element):
    return {"type": "static-length-array", "length": 2, "element-field-class": element}


class Clocks(TraceCase):
    def timed(self, code, *times):
        """A stream without packets, whose timestamps have the struct format CODE."""
        stamp = f"integer {{ size = {8 * struct.calcsize(code)}; map = clock.c.value; }}"
        header = f"stream {{ event.header := struct {{ {stamp} timestamp; }}; }};"
        data = b"".join(struct.pack(f"<{code}I", time, 0) for time in times)
        return self.trace(f"{BARE}clock {{ name = c; }};\n{header}\n{TICK}", s=data)

    def stamps(self, *args):
        return [int(row["time_ns"]) for row in self.rows("events", *args)]

    def test_a_step_back_keeps_the_order_of_the_file(self):
        path = self.timed("Q", 100, 200, 50, 40)
        self.assertEqual(self.stamps(path), [100, 200, 50, 40])
        for command in ("info", "events"):
            warnings = self.run_program(command, path).stderr.splitlines()
            self.assertEqual(len(warnings), 1)
            self.assertIn("trace/s: byte 24: time steps back by 150 ns", warnings[0])
        self.assertEqual(self.info(path)["duration_ns"], 200 - 40)

    def test_a_small_reordering_wraps_with_a_warning(self):
        path = self.timed("I", 1000, 1200, 1100)
        self.assertEqual(self.stamps(path), [1000, 1200, 2**32 + 1100])
        self.assert_says(self.run_program("info", path).stderr, "trace/s: byte 16", "period")

    def test_an_ordinary_wrap_is_no_news(self):
        path = self.timed("I", 2**32 - 10, 5)
        self.assertEqual(self.stamps(path), [2**32 - 10, 2**32 + 5])
        self.assertEqual(self.run_program("info", path).stderr, "")

    def test_a_trace_may_have_no_clock(self):
        path = self.trace(BARE + TICK, s=struct.pack("<2I", 1, 2))
        self.assertEqual([row["time_ns"] for row in self.rows("events", path)], [None, None])
        self.assertIsNone(self.info(path)["duration_ns"])
        self.assert_fails(["events", path, "--begin=+1s"], "has a time", status=2)


class Tsdl(TraceCase):
    def test_the_opening_comment_may_be_missing(self):
        text = metadata().removeprefix("/* CTF 1.8 */\n")
        self.assertEqual(self.times(self.trace(text, s=stream([1, 2]))), [1, 2])

    def test_one_stream_class_needs_no_id_in_its_packets(self):
        path = self.trace(BARE + "stream { id = 0; };\n" + TICK, s=struct.pack("<I", 7))
        self.assertEqual(self.fields(path), [{"n": 7}])

    def test_two_stream_classes_do(self):
        path = self.trace(BARE + "stream { id = 0; };\nstream { id = 1; };\n", s=bytes(4))
        self.assert_fails(["info", path], "trace/metadata", "stream_id")

    def test_the_byte_order_is_the_targets(self):
        text = TYPES + "trace { major = 1; minor = 8; byte_order = be; };\n" + TICK
        self.assertEqual(self.fields(self.trace(text, s=struct.pack(">I", 258))), [{"n": 258}])


class Ctf2(TraceCase):
    def described(self, payload, *aliases):
        event = {"type": "event-record-class", "name": "e", "payload-field-class": payload}
        return ctf2(*aliases, {"type": "data-stream-class"}, event)

    def test_aliases_in_plain_and_packetised_metadata(self):
        alias = {"type": "field-class-alias", "name": "byte", "field-class": BYTE}
        text = self.described(structure(x="byte"), alias)
        path = self.trace(text, s=b"\x05\x06")
        self.assertEqual(self.fields(path), [{"x": 5}, {"x": 6}])

        bits = 8 * (44 + len(text))
        head = struct.pack("<I20xII3xBB3xI", 0x75D11D57, bits, bits, 2, 0, 8 * 44)
        (self.folder / path / "metadata").write_bytes(head + text.encode())
        self.assertEqual(self.fields(path), [{"x": 5}, {"x": 6}])

    def test_a_name_belongs_to_its_structure(self):
        payload = structure(tag=BYTE, items=pair_of(structure(tag=BYTE)))
        path = self.trace(self.described(payload), s=b"\x01\x02\x03")
        self.assertEqual(self.fields(path), [{"tag": 1, "items": [{"tag": 2}, {"tag": 3}]}])

    def test_a_structure_may_be_empty(self):
        payload = structure(none=pair_of({"type": "structure"}), x=BYTE)
        path = self.trace(self.described(payload), s=b"\x09")
        self.assertEqual(self.fields(path), [{"none": [{}, {}], "x": 9}])


if __name__ == "__main__":
    unittest.main()
