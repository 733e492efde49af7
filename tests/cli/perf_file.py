"""Makes perf.data files, after <linux/perf_event.h> and perf's description of its format."""

import shutil
import struct
import subprocess
from dataclasses import dataclass

from program import Case

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCHES = (
    1 << bit for bit in range(12)
)
REGISTERS, STACK, IDENTIFIER = 1 << 12, 1 << 13, 1 << 16
USUAL = IDENTIFIER | IP | TID | TIME | CPU | PERIOD | CALLCHAIN
INHERIT, FREQUENCY, SAMPLE_ID_ALL = 1 << 1, 1 << 10, 1 << 18
FORMAT_ID, FORMAT_GROUP, FORMAT_LOST = 4, 8, 16

KERNEL, USER, GUEST = 1, 2, 4
IN_KERNEL, IN_USER, IN_GUEST = (2**64 - n for n in (128, 512, 2176))
LOST, COMM, EXIT, THROTTLE, FORK, SAMPLE, MMAP2, LOST_SAMPLES = 2, 3, 4, 5, 7, 9, 10, 13
KSYMBOL, ROUND = 17, 68
FLAG = 1 << 13  # in `misc`: a name comes from exec, or a mapping holds data

# Each process's map lists these functions, which are named by a letter.
CODE = {letter: 0x1000 * n + 16 for n, letter in enumerate("abcdefgh", 1)}


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text):
    return text.encode(errors="surrogateescape").ljust(
        len(text.encode(errors="replace")) // 8 * 8 + 8, b"\0"
    )


def string(text):
    return struct.pack("<I", len(padded(text))) + padded(text)


def record(kind, body=b"", misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def zstd_pieces(data, size):
    """One unfinished zstd frame of stored blocks, in pieces that fall across them."""
    stream = b"\x28\xb5\x2f\xfd\x00\x58"
    for at in range(0, len(data), 100):
        block = data[at : at + 100]
        stream += (len(block) << 3).to_bytes(3, "little") + block
    return [stream[at : at + size] for at in range(0, len(stream), size)]


@dataclass
class Event:
    name: str = "cpu-clock"
    config: int = 0
    type: int = 1
    fields: int = USUAL
    period: int = 1000
    read_format: int = 0
    flags: int = SAMPLE_ID_ALL
    branches: int = 0
    registers: int = 0

    def attr(self):
        head = (self.config, self.period, self.fields, self.read_format, self.flags, 0, 0, 0)
        body = words(*head, self.branches, self.registers)
        return (struct.pack("<II", self.type, 128) + body).ljust(128, b"\0")


class Recording:
    """Each record is 10 ns later than the last, unless it is given a time. Event N has id N+1."""

    def __init__(self, *events, arch="x86_64"):
        self.events = events or (Event(),)
        self.arch = arch
        self.records = []
        self.build_ids = {}
        self.now = 1000

    def tick(self, time):
        self.now += 10
        return self.now if time is None else time

    def pack(self, event, parts):
        return b"".join(part for field, part in parts if self.events[event].fields & field)

    def add(self, kind, body, misc=USER, time=None):
        """Adds a record of the kernel's that is no sample."""
        parts = [(TID, words(0)), (TIME, words(self.tick(time))), (ID, words(1))]
        parts += [(CPU, words(0)), (IDENTIFIER, words(1))]
        trailer = self.pack(0, parts) if self.events[0].flags & SAMPLE_ID_ALL else b""
        self.records.append(record(kind, body + trailer, misc))

    def sample(self, stack, period=1, *, event=0, pid=1, tid=None, cpu=0, time=None, **more):
        """STACK is letters of CODE, the outermost first; or a chain as the kernel gives it."""
        chain = [IN_USER, *(CODE[f] for f in reversed(stack))] if isinstance(stack, str) else stack
        ip = more.get("ip", next((word for word in chain if word < 2**64 - 4096), 0))
        raw, copy, branches = (
            more.get("raw", bytes(4)),
            more.get("copy", b""),
            more.get("calls", ()),
        )
        parts = [
            (IDENTIFIER, words(event + 1)),
            (IP, words(ip)),
            (TID, struct.pack("<II", pid, pid if tid is None else tid)),
            (TIME, words(self.tick(time))),
            (ADDR, words(0)),
            (ID, words(event + 1)),
            (CPU, words(cpu)),
            (PERIOD, words(period)),
            (READ, words(*more.get("counters", ()))),
            (CALLCHAIN, words(len(chain), *chain)),
            (RAW, struct.pack("<I", len(raw)) + raw),
            (BRANCHES, words(len(branches), *(w for call in branches for w in (*call, 0)))),
            (REGISTERS, words(more.get("abi", 2), *more.get("registers", ()))),
            (STACK, words(len(copy)) + (copy + words(len(copy)) if copy else b"")),
        ]
        mode = more.get("mode", KERNEL if chain and chain[0] == IN_KERNEL else USER)
        self.records.append(record(SAMPLE, self.pack(event, parts), mode))

    def map(self, path, start, size, offset=0, *, pid=1, build_id=b"", misc=USER, time=None):
        identity = struct.pack("<B3x20s8x", len(build_id), build_id)
        body = struct.pack("<II", pid, pid) + words(start, size, offset) + identity + padded(path)
        self.add(MMAP2, body, misc | bool(build_id) << 14, time)

    def name(self, name, *, pid=1, tid=None, is_exec=False, time=None):
        body = struct.pack("<II", pid, tid or pid) + padded(name)
        self.add(COMM, body, FLAG if is_exec else 0, time)

    def fork(self, parent, pid, tid=None, kind=FORK):
        self.add(kind, struct.pack("<4IQ", pid, parent, tid or pid, parent, 0), 0)

    def end_round(self):
        self.records.append(record(ROUND))

    def compress(self, kind=81, size=70):
        pieces = zstd_pieces(b"".join(self.records), size)
        if kind == 83:
            pieces = [words(len(piece)) + piece + bytes(-len(piece) % 8) for piece in pieces]
        self.records = [record(kind, piece) for piece in pieces]

    def build_id_records(self, kind):
        return b"".join(
            record(kind, struct.pack("<i20sB3x", -1, id, len(id)) + padded(path), USER | 1 << 15)
            for path, id in self.build_ids.items()
        )

    def features(self):
        names = struct.pack("<II", len(self.events), 128)
        for id, event in enumerate(self.events, 1):
            names += event.attr() + struct.pack("<I", 1) + string(event.name) + words(id)
        return {3: string("elsewhere"), 4: string("6.1.0"), 6: string(self.arch), 12: names}

    def data_offset(self):
        return 104 + (8 + 144) * len(self.events)

    def file(self, is_finished=True, more_features=None):
        count, data = len(self.events), b"".join(self.records)
        features = {2: self.build_id_records(0), **self.features(), **(more_features or {})}
        attrs = (e.attr() + words(104 + 8 * n, 8) for n, e in enumerate(self.events))
        head = b"PERFILE2" + words(104, 144, 104 + 8 * count, 144 * count, self.data_offset())
        head += words(len(data) * is_finished, 0, 0, sum(1 << bit for bit in features), 0, 0, 0)
        body = head + words(*range(1, count + 1)) + b"".join(attrs) + data
        if not is_finished:
            return body
        features = dict(sorted(features.items()))
        at = len(body) + 16 * len(features)
        for section in features.values():
            body += words(at, len(section))
            at += len(section)
        return body + b"".join(features.values())

    def pipe(self):
        head = [record(64, event.attr() + words(id)) for id, event in enumerate(self.events, 1)]
        head += [record(80, words(bit) + body) for bit, body in self.features().items()]
        return b"PERFILE2" + words(16) + b"".join([*head, self.build_id_records(67), *self.records])


def recording_of(*stacks):
    """A sample of each stack, of the weights 1, 10, 100 and so on."""
    recording = Recording()
    for power, stack in enumerate(stacks):
        recording.sample(stack, 10**power)
    return recording


class PerfCase(Case):
    """Its folder is also its home, and the root that `self.symfs` gives."""

    def setUp(self):
        super().setUp()
        self.env["HOME"] = str(self.folder)
        self.symfs = ("--symfs", self.folder)
        for pid in (1, 2):
            lines = (f"{at - 16:x} 100 {letter}\n" for letter, at in CODE.items())
            self.put(f"tmp/perf-{pid}.map", "".join(lines))

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def save(self, content):
        """Returns the arguments that open CONTENT, which is a recording or bytes."""
        self.put("perf.data", content.file() if isinstance(content, Recording) else content)
        return ("perf.data", *self.symfs)

    def stacks(self, content, *flags):
        return self.folded(*self.save(content), *flags)

    def folded(self, *args):
        done = self.run_program("export", *args, "--to", "folded", "-o", "-")
        self.warnings = done.stderr
        pairs = (line.rpartition(" ") for line in done.stdout.splitlines())
        return {stack: int(weight) for stack, _, weight in pairs}

    def info(self, content, *flags):
        return super().info(*self.save(content), *flags)

    def refusal(self, content, *flags):
        return self.error_of("top", *self.save(content), *flags)

    def tool(self, *command):
        """Runs another program in the folder, and returns what it prints."""
        if not shutil.which(command[0]):
            self.skipTest(f"{command[0]} is not installed")
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout
