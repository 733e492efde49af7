"""Writes small CTF traces, byte by byte, so that a test knows every time and offset."""

import json
import struct

MAGIC = 0xC1FC1FC1
HEAD_SIZE = 56  # of a packet
RECORD_SIZE = 13  # of a `tick`
SECOND = 10**9
ORIGIN_S = 1_700_000_000  # 2023-11-14T22:13:20Z
ORIGIN = ORIGIN_S * SECOND

TYPES = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; } := u8;
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 64; align = 8; } := u64;
typealias integer { size = 32; align = 8; signed = true; } := i32;
typealias floating_point { exp_dig = 8; mant_dig = 24; align = 8; } := f32;
typealias floating_point { exp_dig = 11; mant_dig = 53; align = 8; } := f64;
"""
BARE = TYPES + "trace { major = 1; minor = 8; byte_order = le; };\n"
TICK = 'event { name = "tick"; id = 0; fields := struct { u32 n; }; };\n'


def metadata(events=TICK, context="", offset_ns=0, env=""):
    """TSDL for the packets of packet(). CONTEXT declares the fields that every event has."""
    return f"""{TYPES}
trace {{ major = 1; minor = 8; byte_order = le; packet.header := struct {{ u32 magic; }}; }};
env {{ {env} }};
clock {{
    name = c; freq = {SECOND}; absolute = true; offset_s = {ORIGIN_S}; offset = {offset_ns};
}};
typealias integer {{ size = 64; align = 8; map = clock.c.value; }} := time;
stream {{
    packet.context := struct {{
        time timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size;
        u64 packet_seq_num; u64 events_discarded; u32 cpu_id;
    }};
    event.header := struct {{ u8 id; time timestamp; }};
    {f"event.context := struct {{ {context} }};" if context else ""}
}};
{events}"""


def record(time, body, event_id=0):
    return struct.pack("<BQ", event_id, time) + body


def tick(time):
    """Its field `n` is its time, so that a listing shows which records were read."""
    return record(time, struct.pack("<I", time % 2**32))


def packet(records, sequence=0, discarded=0, cpu=0):
    """It begins at its first record and ends at its last."""
    begin, end = (struct.unpack_from("<Q", records[i], 1)[0] for i in (0, -1))
    body = b"".join(records)
    bits = 8 * (HEAD_SIZE + len(body))
    return struct.pack("<I6QI", MAGIC, begin, end, bits, bits, sequence, discarded, cpu) + body


def stream(*packets, cpu=0):
    """Packets of ticks, each given as a list of times."""
    return b"".join(packet([*map(tick, times)], i, cpu=cpu) for i, times in enumerate(packets))


def ctf2(*fragments):
    preamble = {"type": "preamble", "version": 2}
    return "".join(f"\x1e{json.dumps(fragment)}\n" for fragment in (preamble, *fragments))


def write_trace(folder, text=None, /, **streams):
    """Makes FOLDER, with TEXT as its metadata and a file for each of STREAMS."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metadata").write_bytes((metadata() if text is None else text).encode())
    for name, data in streams.items():
        (folder / name).write_bytes(data)
    return folder


def spoil(data, offset, replacement):
    return data[:offset] + replacement + data[offset + len(replacement) :]
