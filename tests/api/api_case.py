"""Traces whose every value the tests know."""

import os
import struct
from unittest import mock

from ctf_trace import metadata, packet, record, tick
from program import Case

ENDLESS = "with recursive r(n) as (select 1 union all select n + 1 from r) select max(n) from r"
ALL_TYPES = """event { name = "all"; id = 0; fields := struct {
    i32 small; u64 large; f64 real; string text; u8 pair[2];
}; };"""


class ApiCase(Case):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, self.env))

    def write_trace(self, name, stream, **schema):
        folder = self.folder / name
        folder.mkdir()
        (folder / "metadata").write_text(metadata(**schema))
        (folder / "stream").write_bytes(stream)
        return folder

    def ticks(self, name, count, cut=0, discarded=0):
        """Two packets of COUNT ticks each, at 1, 2, 3... ns, less the last CUT bytes."""
        first = packet([tick(1 + i) for i in range(count)])
        second = packet([tick(1 + count + i) for i in range(count)], 1, discarded)
        return self.write_trace(name, (first + second)[: -cut or None])

    def all_types(self):
        body = struct.pack("<IiQd", 9, -5, 2**64 - 1, 0.1) + b"caf\xc3\xa9\xff\0\1\2"
        stream = packet([record(7, body)], cpu=3)
        return self.write_trace("types", stream, events=ALL_TYPES, context="u32 depth;")
