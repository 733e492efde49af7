"""Holds the TOML parser to Python's, on seeded random texts. $TOML_TO_JSON names the driver."""

import datetime
import json
import os
import random
import re
import subprocess
import tomllib
import unittest

KEYS = ["a", "b", "c-1", "_", "1", '"a"', "'b'", '""', '"a.b"', '"\\u0061"', "'é #'", "true"]
WORDS = [
    *["true", "false", "0", "+0", "-0", "1_000", "-17", "+99", str(2**63 - 1), str(-(2**63))],
    *["0xDead_beef", "0o7_55", "0b1101", "0x00", "1.5", "-0.0", "6.02e+23", "1E-0_7", "1_0.0_1"],
    *["inf", "-inf", "+nan", "1979-05-27", "2000-02-29", "07:32:00", "23:59:59.999999"],
    *["1979-05-27T07:32:00Z", "1979-05-27t00:32:00.5-07:00", "1979-05-27T07:32:00"],
    "1979-05-27 07:32:00+23:59",
]
PLAIN = ["a", " ", "\t", "#", "=", "]", "}", ",", ".", "é", "\u2028", "😀"]
CODES = ["u00e9", "u0000", "u20AC", "u007f", "U0001F600", "U0010ffff"]
ESCAPES = ["\\" + escape for escape in [*'ntrbf"\\', *CODES]]
NOISE = [*"\"'\\[]{}=,.#_-+:0189eExTZ \t\n\r\0\x7fé", '"""', "'''", "\r\n"]


class Writer:
    """Writes texts whose syntax is right. Keys are few, so that many break the rules on tables."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def some(self, make, most):
        return [make() for _ in range(self.random.randint(0, most))]

    def blank(self):
        return self.pick(["", "", " ", "\t "])

    def line_end(self):
        return self.blank() + self.pick(["", "", '# it\'s "é" #']) + self.pick(["\n", "\r\n"])

    def key(self):
        parts = [self.pick(KEYS), *self.some(lambda: self.pick(KEYS), 2)]
        return ".".join(self.blank() + part + self.blank() for part in parts)

    def string(self):
        quotes, more = self.pick(
            [
                ('"', [*ESCAPES, "'"]),
                ("'", ["\\", '"']),
                ('"""', [*ESCAPES, "\n", "\r\n", '"a', '""a', "\\ \n \n\t", "'''"]),
                ("'''", ["\\", "\n", "\r\n", "'a", "''a", '"""']),
            ]
        )
        body = "".join(self.some(lambda: self.pick(PLAIN + more), 6))
        extra = self.random.randint(0, 2) if len(quotes) == 3 else 0
        return quotes + body + quotes[0] * extra + quotes

    def array(self, depth):
        def gap():
            return self.pick([self.blank, self.line_end])()

        items = self.some(lambda: gap() + self.value(depth) + gap(), 3)
        return "[" + ",".join(items) + (self.pick(["", ","]) if items else "") + gap() + "]"

    def value(self, depth):
        kind = self.random.randrange(6 if depth < 3 else 4)
        if kind < 4:
            return self.pick(WORDS) if kind < 2 else self.string()
        if kind == 4:
            return self.array(depth + 1)
        return "{" + ",".join(self.some(lambda: self.pair(depth + 1), 3)) + self.blank() + "}"

    def pair(self, depth=0):
        return f"{self.key()}={self.blank()}{self.value(depth)}"

    def line(self):
        forms = ["", f"[{self.key()}]", f"[[{self.key()}]]", self.pair(), self.pair()]
        return self.blank() + self.pick(forms) + self.line_end()

    def text(self):
        return "".join(self.some(self.line, 8))

    def tables(self):
        """Only headers and dotted keys, of two names."""

        def line():
            key = ".".join(self.random.choices("ab", k=self.random.randint(1, 3)))
            forms = ["[%s]", "[%s]", "[[%s]]", "%s=1", "%s=1", "%s={}", "%s=[{}]", "%s={a.b=1}"]
            return self.pick(forms) % key + "\n"

        return "".join(self.some(line, 6))

    def spoilt(self):
        text = self.pick([self.text(), f"a = {self.pick(WORDS)}", f"a = {self.string()}"])
        start = self.random.randint(0, len(text))
        end = start + self.random.randint(0, 1)
        return text[:start] + self.pick(["", *NOISE]) + text[end:]


def decode(table):
    if "a float" in table:
        return float(table["a float"])
    if "a date" in table:
        text = table["a date"].upper()
        kind = datetime.time if text[2] == ":" else datetime.datetime
        return (datetime.date if len(text) == 10 and text[4] == "-" else kind).fromisoformat(text)
    return table


def parse(texts, *operands):
    """A line of JSON for each text."""
    lines = "".join(text.encode().hex() + "\n" for text in texts)
    command = [os.environ["TOML_TO_JSON"], *operands]
    done = subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, check=True)
    return done.stdout.splitlines()


def has_huge_integer(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return any(map(has_huge_integer, value))
    return isinstance(value, int) and not -(2**63) <= value < 2**63


def only_python_refuses(text, error):
    """Whether it may be an inline table as Telegraf allows it, a leap second or the year 0."""
    in_table = re.search("Unclosed inline|Invalid initial character for a key", str(error))
    return bool(in_table and "{" in text or re.search(r":\d\d:60|0000-", text))


class Tomllib(unittest.TestCase):
    def compare(self, texts):
        """Returns how many were read."""
        read = 0
        for text, line in zip(texts, parse(texts), strict=True):
            is_refused = line.startswith(b'"')
            if is_refused:
                self.assertRegex(json.loads(line), r"^a\.toml: line \d+: .*; ", repr(text))
            try:
                expected = tomllib.loads(text)
            except tomllib.TOMLDecodeError as error:
                self.assertTrue(is_refused or only_python_refuses(text, error), (text, error))
                continue
            self.assertEqual(is_refused, has_huge_integer(expected), (text, line))
            if not is_refused:
                # Unlike ==, this tells 1 from True, sees the order of keys, and lets NaN match.
                got = json.loads(line, object_hook=decode)
                self.assertEqual(repr(got), repr(expected), repr(text))
                read += 1
        return read

    def check(self, make):
        count = int(os.environ.get("ROUNDS", "3000"))
        read = self.compare([make() for _ in range(count)])
        self.assertTrue(0.2 < read / count < 0.9, f"{read} were read; both kinds must be tried")

    def test_texts(self):
        self.check(Writer(1).text)

    def test_rules_on_tables(self):
        self.check(Writer(2).tables)

    def test_spoilt_texts(self):
        self.check(Writer(3).spoilt)

    def test_dropping_comments_changes_nothing(self):
        writer = Writer(4)
        texts = [writer.text() for _ in range(2000)]
        self.assertEqual(parse(texts, "with variables"), parse(texts))
