"""Writes a trace.dat, after trace-cmd.dat.v6(5) and v7(5), and the kernel's ring_buffer.c."""

import struct
import zlib

from program import Case

PAGE_SIZE = 4096
PADDING, TIME_EXTEND, TIME_STAMP = 29, 30, 31
DATE, CPUSTAT, BUFFER, TRACECLOCK, UNAME, OFFSET, TSC2NSEC = 1, 2, 3, 4, 5, 7, 14
COMMON = (
    "unsigned short common_type;unsigned char common_flags;"
    "unsigned char common_preempt_count;int common_pid"
)
EVENTS = {
    "print": "unsigned long ip;char buf[]",
    "function": "unsigned long ip;unsigned long parent_ip",
    "sched_switch": "char prev_comm[16];int prev_pid;int prev_prio;long prev_state;"
    "char next_comm[16];int next_pid;int next_prio",
    "sched_waking": "char comm[16];int pid;int prio;int target_cpu",
    "sys_enter": "long id",
    "sys_exit": "long id;long ret",
}
IDS = {name: number for number, name in enumerate(EVENTS, 10)}


def zstd(data):
    """A frame of one raw block, after RFC 8878."""
    head = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data))
    return head + (len(data) << 3 | 1).to_bytes(3, "little") + data


class Dat:
    def __init__(self, version=7, compression="none", order="<", long=8):
        self.version, self.compression, self.order, self.long = version, compression, order, long
        self.clock = "mono"
        self.options = [(UNAME, b"Linux box 6.1.0 x86_64\0")]
        self.instances = {"": {}}

    def pack(self, codes, *values):
        longs = str.maketrans("lL", "qQ" if self.long == 8 else "iI")
        return struct.pack(self.order + codes.translate(longs), *values)

    def fields(self, name):
        """Each one's declaration, and its code for pack()."""
        for declaration in f"{COMMON};{EVENTS[name]}".split(";"):
            kind = declaration.removeprefix("unsigned ").split()[0]
            code = {"char": "b", "short": "h", "int": "i", "long": "l"}[kind]
            if "[" in declaration:
                code = "16s" if "16" in declaration else "0s"
            yield declaration, code.upper() if "unsigned" in declaration else code

    def description(self, name):
        text, offset = f"name: {name}\nID: {IDS[name]}\nformat:\n", 0
        for declaration, code in self.fields(name):
            size = len(self.pack(code, b"" if "s" in code else 0))
            text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};"
            text += f"\tsigned:{int(code.islower())};\n"
            offset += size
        return self.sized("Q", f'{text}\nprint fmt: ""\n'.encode())

    def head(self, kind, delta):
        return self.pack("I", delta << 5 | kind if self.order == "<" else kind << 27 | delta)

    def time(self, kind, ticks):
        return self.head(kind, ticks % 2**27) + self.pack("I", ticks >> 27)

    def padding(self, delta, size):
        return self.head(PADDING, delta) + self.pack("I", size).ljust(size, b"\xff")

    def record(self, delta, name, tid, *values, tail=b""):
        codes = "".join(code for _, code in self.fields(name) if code != "0s")
        data = self.pack(codes, IDS[name], 0, 0, tid, *values) + tail
        data += bytes(-len(data) % 4)
        if len(data) > 112:
            return self.head(0, delta) + self.pack("I", len(data) + 4) + data
        return self.head(len(data) // 4, delta) + data

    def mark(self, delta, text, tid=7):
        return self.record(delta, "print", tid, 0, tail=text.encode() + b"\n\0")

    def switch(self, delta, before, after, state=1):
        names = [f"t{tid}".encode() for tid in (before, after)]
        values = names[0], before, 120, state, names[1], after, 120
        return self.record(delta, "sched_switch", before, *values)

    def page(self, time, *records, cpu=0, instance="", lost=None):
        """LOST is how many events were lost before it, or 0 if it does not say."""
        data = b"".join(records)
        commit = len(data) | (lost is not None) << 31 | bool(lost) << 30
        page = self.pack("QL", time, commit) + data + self.pack("L", lost or 0)
        pages = self.instances.setdefault(instance, {}).setdefault(cpu, [])
        pages.append(page.ljust(PAGE_SIZE, b"\0"))
        return self

    def sized(self, code, data):
        return self.pack(code, len(data)) + data

    def parts(self):
        """The sections 16 to 21."""
        layout = (
            "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
            f"\tfield: local_t commit;\toffset:8;\tsize:{self.long};\tsigned:1;\n"
            f"\tfield: char data;\toffset:{8 + self.long};\tsize:4080;\tsigned:1;\n"
        )
        own, others = list(map(self.description, EVENTS))[:2], list(EVENTS)[2:]
        subsystem = b"sched\0" + self.pack("I", len(others))
        return [
            b"header_page\0" + self.sized("Q", layout.encode()) + b"header_event\0" + bytes(8),
            self.pack("I", len(own)) + b"".join(own),
            self.pack("I", 1) + subsystem + b"".join(map(self.description, others)),
            self.sized("I", b"00001000 T vfs_read\n00002000 T ksys_read\n00003000 T end\n"),
            self.sized("I", b""),
            self.sized("Q", b"7 t7\n8 t8\n"),
        ]

    def option_list(self, options):
        return b"".join(self.pack("H", key) + self.sized("I", data) for key, data in options)

    def version_6(self, out):
        cpus = 1 + max(cpu for rings in self.instances.values() for cpu in rings)
        clocks = f"local [{self.clock}]\n".encode()
        out += b"".join(self.parts()) + self.pack("I", cpus) + b"options  \0"
        out += self.option_list([*self.options, (TRACECLOCK, clocks + b"\0")])
        links = {}
        for name in filter(None, self.instances):
            links[name] = len(out) + 6
            out += self.option_list([(BUFFER, bytes(8) + name.encode() + b"\0")])
        out += bytes(2)
        for name, rings in self.instances.items():
            if name:
                out[links[name] : links[name] + 8] = self.pack("Q", len(out))
            table = len(out) + 10
            out += b"flyrecord\0" + bytes(16 * cpus) + self.sized("Q", clocks)
            out += bytes(-len(out) % PAGE_SIZE)
            for cpu in range(cpus):
                data, at = b"".join(rings.get(cpu, [])), table + 16 * cpu
                out[at : at + 16] = self.pack("QQ", len(out), len(data))
                out += data

    def chunk(self, data):
        packed = zstd(data) if self.compression == "zstd" else zlib.compress(data)
        return self.pack("II", len(packed), len(data)) + packed

    def section(self, key, data, is_compressed):
        return self.pack("HHI", key, is_compressed, 0) + self.sized("Q", data)

    def version_7(self, out):
        is_compressed = self.compression != "none"
        out += self.compression.encode() + b"\0\0"
        link, options = len(out), list(self.options)
        out += bytes(8)
        for key, part in enumerate(self.parts(), 16):
            options.append((key, self.pack("Q", len(out))))
            out += self.section(key, self.chunk(part) if is_compressed else part, is_compressed)
        for name, rings in self.instances.items():
            option = self.pack("Q", len(out)) + f"{name}\0{self.clock}\0".encode()
            option += self.pack("II", PAGE_SIZE, len(rings))
            out += self.section(BUFFER, b"", is_compressed)
            for cpu, pages in rings.items():
                out += bytes(-len(out) % PAGE_SIZE)
                data = b"".join(map(self.chunk, pages) if is_compressed else pages)
                option += self.pack("IQQ", cpu, len(out), len(data))
                out += self.pack("I", len(pages)) + data if is_compressed else data
            options.append((BUFFER, option))
        out[link : link + 8] = self.pack("Q", len(out))
        out += self.section(0, self.option_list([*options, (0, bytes(8))]), False)

    def __bytes__(self):
        out = bytearray(b"\x17\x08\x44tracing%d\0" % self.version)
        out += self.pack("BBI", self.order == ">", self.long, PAGE_SIZE)
        (self.version_6 if self.version == 6 else self.version_7)(out)
        return bytes(out)


class FtraceCase(Case):
    def given(self, content):
        """Text, bytes or a Dat becomes the file "t"."""
        data = content.encode() if isinstance(content, str) else bytes(content)
        (self.folder / "t").write_bytes(data)

    def table(self, name, columns, *flags):
        rows = self.rows("report", name, "t", "--columns", columns, *flags)
        return [
            tuple(
                int(value) if key.endswith("_ns") and value else value for key, value in row.items()
            )
            for row in rows
        ]

    def fields(self, *flags):
        return [row["fields"] for row in self.rows("events", "t", *flags)]

    def marks(self, *flags):
        rows = self.rows("events", "t", "--name", "print", *flags)
        return [(int(row["time_ns"]), row["fields"]["buf"]) for row in rows]

    def losses(self, *flags):
        return self.table("losses", "cpu,kind,count,start_ns,end_ns", *flags)

    def warnings(self, *flags):
        return self.run_program("info", "t", *flags).stderr

    def refusal(self):
        return self.run_program("info", "t", status=1).stderr
