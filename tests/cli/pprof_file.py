"""Writes and reads pprof's profile.proto, with none of the program's code."""

import gzip
import struct
from collections import defaultdict

TYPE, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING = range(1, 7)
DURATION, DEFAULT_TYPE = 10, 14


def varint(value):
    value %= 2**64
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number, value):
    """VALUE is a number, bytes, a list to pack, or a message as a dictionary."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, list):
        value = b"".join(map(varint, value))
    elif isinstance(value, dict):
        value = b"".join(field(*pair) for pair in value.items())
    return varint(number << 3 | 2) + varint(len(value)) + value


class Profile:
    """Gathers the fields of a file. Each method that adds a record returns its id."""

    def __init__(self, *types):
        self.strings = {"": 0}
        self.fields = []
        self.places = {}
        for name, unit in (text.split("/") for text in types or ["samples/count"]):
            self.add(TYPE, {1: self.string(name), 2: self.string(unit)})

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def add(self, number, value):
        self.fields.append(field(number, value))
        return self.next_id() - 1

    def next_id(self):
        return len(self.fields) + 1

    def mapping(self, path, start=0, offset=0):
        return self.add(MAPPING, {1: self.next_id(), 2: start, 4: offset, 5: self.string(path)})

    def function(self, name, file="", line=0, system_name=""):
        texts = {2: self.string(name), 3: self.string(system_name), 4: self.string(file)}
        return self.add(FUNCTION, {1: self.next_id(), **texts, 5: line})

    def location(self, *lines, mapping=0, address=0):
        """Each of LINES is a function and a line in it, the innermost first."""
        head = field(1, self.next_id()) + field(2, mapping) + field(3, address)
        return self.add(LOCATION, head + b"".join(field(4, {1: f, 2: n}) for f, n in lines))

    def place(self, name):
        if name not in self.places:
            self.places[name] = self.location((self.function(name), 0))
        return self.places[name]

    def sample(self, stack, *values, labels=None):
        """STACK has names or ids of locations, from the root on."""
        ids = [self.place(at) if isinstance(at, str) else at for at in reversed(stack)]
        body = field(1, ids) + field(2, list(values))
        for key, value in (labels or {}).items():
            content = {2: self.string(value)} if isinstance(value, str) else {3: value}
            body += field(3, {1: self.string(key), **content})
        self.add(SAMPLE, body)
        return self

    def table(self):
        return b"".join(field(STRING, s.encode(errors="surrogateescape")) for s in self.strings)

    def __bytes__(self):
        return b"".join(self.fields) + self.table()


def take_varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value - (value >> 63 << 64), at


def unpack(data):
    values, at = [], 0
    while at < len(data):
        value, at = take_varint(data, at)
        values.append(value)
    return values


def split(data):
    """The values of a message, as a list for each field number."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        tag, at = take_varint(data, at)
        if tag & 7 == 1:
            fields[tag >> 3] += struct.unpack_from("<d", data, at)
            at += 8
            continue
        value, at = take_varint(data, at)
        if tag & 7:
            assert tag & 7 == 2 and at + value <= len(data)
            value, at = data[at : at + value], at + value
        fields[tag >> 3].append(value)
    return fields


def record(data):
    return defaultdict(int, {number: value for number, (value,) in split(data).items()})


class Decoded:
    """A gzipped file. Making one checks that every reference leads somewhere."""

    def __init__(self, data):
        fields = split(gzip.decompress(data))
        self.strings = strings = [text.decode() for text in fields[STRING]]
        assert strings[0] == ""
        self.types = [f"{strings[t[1]]}/{strings[t[2]]}" for t in map(record, fields[TYPE])]
        self.default_type = strings[sum(fields[DEFAULT_TYPE])]
        self.duration = sum(fields[DURATION])
        tables = {}
        for kind in [MAPPING, LOCATION, FUNCTION]:
            tables[kind] = {entry[1]: entry for entry in map(record, fields[kind])}
            assert len(tables[kind]) == len(fields[kind]) and 0 not in tables[kind]
        self.frames = {}
        for id, location in tables[LOCATION].items():
            line = record(location[4])
            function = tables[FUNCTION][line[1]]
            module = strings[tables[MAPPING][location[2]][5]] if location[2] else ""
            self.frames[id] = (strings[function[2]], module, strings[function[4]], line[2])
        self.samples = [self.sample(split(data)) for data in fields[SAMPLE]]

    def sample(self, fields):
        """Its names from the root on, its values and its labels."""
        stack = ";".join(self.frames[id][0] for id in reversed(unpack(*fields[1])))
        values = unpack(*fields[2])
        assert len(values) == len(self.types)
        labels = {self.strings[e[1]]: self.strings[e[2]] or e[3] for e in map(record, fields[3])}
        return stack, values, labels
