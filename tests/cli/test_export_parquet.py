"""Parquet, as pyarrow and DuckDB read it."""

import json
import math
import pickle
import random
import struct
import subprocess
import sys
import unittest
from pathlib import Path
from types import SimpleNamespace

from ctf_trace import ORIGIN, metadata, packet, record, write_trace
from program import EXAMPLE, ROOT
from stacks_case import StacksCase

PYTHON = ROOT / "build-readers" / "bin" / "python"
JOBS = """
typealias integer { size = 64; align = 8; signed = true; } := i64;
event { name = "job_begin"; id = 0; fields := struct { u64 u; i64 i; f64 r; string s; }; };
event { name = "job_end"; id = 1; };
event { name = "bare_begin"; id = 2; };
event { name = "bare_end"; id = 3; };
"""


class Readers(StacksCase):
    @classmethod
    def setUpClass(cls):
        python = PYTHON if PYTHON.exists() else sys.executable
        probe = subprocess.run([python, "-c", "import duckdb, pyarrow.parquet"], check=False)
        if probe.returncode:
            raise unittest.SkipTest("pyarrow or DuckDB is missing")
        script = Path(__file__).with_name("parquet_reader.py")
        cls.reader = cls.enterClassContext(
            subprocess.Popen([python, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )

    def parquet(self, *args, condition="true"):
        self.run_program("export", *args, "--to", "parquet", "-o", "out")
        self.reader.stdin.write(f"{self.folder / 'out'}\t{condition}\n".encode())
        self.reader.stdin.flush()
        file = SimpleNamespace(**pickle.load(self.reader.stdout))
        file.rows = list(zip(*file.columns.values(), strict=True))
        file.types = dict(zip(file.columns, file.duck_types, strict=True))
        file.meanings = {column.pop("column"): column for column in json.loads(file.meanings)}
        if condition == "true":
            self.assert_same(file.duck_rows, file.rows)
        return file

    def assert_same(self, rows, expected):
        """Quick for long lists, and exact for NaN and the sign of zero."""
        self.assertEqual(len(rows), len(expected))
        for row, wanted in zip(rows, expected, strict=True):
            self.assertEqual(repr(row), repr(wanted))

    def jobs(self, rows):
        """Exports a span for each (u, i, r, s) of ROWS, or one with no fields for None."""
        thread, records = struct.pack("<i", 7), []
        for n, row in enumerate(rows):
            fields = struct.pack("<Qqd", *row[:3]) + row[3] + b"\0" if row else b""
            first = 0 if row else 2
            records += [record(2 * n, thread + fields, first), record(2 * n + 1, thread, first + 1)]
        write_trace(self.folder / "t", metadata(JOBS, "i32 vtid;"), s=packet(records))
        return ["spans", "t", "--columns", "u,i,r,s"]


class Values(Readers):
    def test_extremes(self):
        rows = [(2**64 - 1, -(2**63), math.inf, b""), None, (0, 2**63 - 1, -0.0, "é\n".encode())]
        file = self.parquet(*self.jobs(rows))
        self.assertEqual(file.duck_types, ["UBIGINT", "BIGINT", "DOUBLE", "VARCHAR"])
        expected = [(*row[:3], row[3].decode()) if row else (None,) * 4 for row in rows]
        self.assert_same(file.rows, expected)
        bounds = [(0, 2**64 - 1), (-(2**63), 2**63 - 1), (-0.0, math.inf), ("", "é\n")]
        self.assert_same([chunk["bounds"] for chunk in file.groups[0][1]], bounds)

    def test_bytes_that_are_not_utf8_are_escaped(self):
        args = self.jobs([(0, 0, 0, b"a\xff\xc3"), (0, 0, 0, b"\xed\xa0\x80")])
        self.assertEqual(self.parquet(*args).columns["s"], [r"a\xff\xc3", r"\xed\xa0\x80"])
        fields = self.parquet("t", "--limit", "1").columns["fields"]
        self.assertEqual(json.loads(fields[0])["s"], "a\ufffd\ufffd")

    def test_nan_and_long_text_have_no_bounds(self):
        file = self.parquet(*self.jobs([(0, 0, 1, b"a"), (0, 0, math.nan, b"b" * 700_000)]))
        self.assertEqual([chunk["bounds"] for chunk in file.groups[0][1][2:]], [None, None])
        self.assert_same(file.rows, [(0, 0, 1.0, "a"), (0, 0, math.nan, "b" * 700_000)])

    def test_random_values_at_the_edges_of_blocks_and_pages(self):
        dice = random.Random(6)
        for count in [1, 2, 8, 9, 33, 34, 128, 129, 130, 257, 1000, 32769]:
            for bits in [1, 9, 33, 55, 64] if count < 2000 else [9, 40]:
                rows = []
                while len(rows) < count:
                    u, i = dice.getrandbits(bits), dice.getrandbits(bits) - 2 ** (bits - 1)
                    row = (2**64 - 1 - u, i, i / 3, b"%x" % u)
                    is_null = rows and dice.random() < 0.1
                    rows += [None if is_null else row] * dice.choice([1] * 40 + [7, 16, 25])
                del rows[count:]
                with self.subTest(count=count, bits=bits):
                    file = self.parquet(*self.jobs(rows))
                    self.assert_same(
                        file.rows, [(*r[:3], r[3].decode()) if r else (None,) * 4 for r in rows]
                    )


class Groups(Readers):
    def test_many_with_their_statistics(self):
        rows = [(2**63 - 600 + n, n % 3, n / 2, b"%04d" % n * 5000) for n in range(1200)]
        args = self.jobs([*rows, None])
        file = self.parquet(*args, condition=f"u >= {2**63 + 598}")
        self.assertEqual([row[0] for row in file.duck_rows], [2**63 + 598, 2**63 + 599])
        self.assertEqual(len(file.groups), 3)
        start = 0
        for count, chunks in file.groups:
            cells = file.columns["u"][start : start + count]
            values = [cell for cell in cells if cell]
            self.assertEqual(chunks[0]["bounds"], (min(values), max(values)))
            self.assertEqual((chunks[0]["nulls"], chunks[0]["codec"]), (cells.count(None), "ZSTD"))
            self.assertEqual(
                [chunk["encodings"] for chunk in chunks],
                [{"DELTA_BINARY_PACKED"}, {"PLAIN", "RLE_DICTIONARY"}, {"PLAIN"}, {"PLAIN"}],
            )
            start += count
        self.assertEqual(start, 1201)
        outputs = {self.export("parquet", *args, "--jobs", jobs) for jobs in [1, 2, 5]}
        self.assertEqual(len(outputs), 1)

    def test_no_rows(self):
        file = self.parquet("threads", EXAMPLE, "--limit", "0", "--columns", "tid,name")
        self.assertEqual((file.rows, file.types), ([], {"tid": "BIGINT", "name": "VARCHAR"}))


class Tables(Readers):
    def test_events_are_the_default(self):
        self.jobs([(2**64 - 1, -1, 0.5, b"x")])
        file = self.parquet("t")
        self.assertEqual(file.duck_types, ["BIGINT", "BIGINT", "BIGINT", "VARCHAR", "JSON"])
        self.assertEqual(file.rows[1], (ORIGIN + 1, 0, 7, "job_end", '{"ctx_vtid":7}'))
        fields = {"u": 2**64 - 1, "i": -1, "r": 0.5, "s": "x", "ctx_vtid": 7}
        self.assertEqual(json.loads(file.rows[0][4]), fields)
        self.assertEqual(len(self.parquet("t", "--name", "*_end").rows), 1)
        self.assertEqual(len(self.parquet("t", "--where", "i<0").rows), 1)

    def test_every_table_holds_what_report_prints(self):
        for path in [EXAMPLE, self.recording()[0]]:
            listed = self.rows("tables", path)
            for table in {row["table"] for row in listed if row["available"] == "yes"}:
                if table in {"critical-path", "ratios"}:  # they need a thread, or counters
                    continue
                with self.subTest(table=table):
                    args = [table, path, "--limit", "500"]
                    file, expected = self.parquet(*args), self.rows("report", *args)
                    self.assertEqual(len(file.rows), len(expected))
                    for name, cells in file.columns.items():
                        for cell, row in zip(cells, expected, strict=True):
                            value = json.loads(cell) if file.types[name] == "JSON" else cell
                            self.assertIn(row[name], [value, str(value), *parsed(value)])

    def test_units_and_descriptions(self):
        file = self.parquet("syscalls", EXAMPLE)
        for column in self.rows("tables"):
            if column["table"] == "syscalls" and column["column"] in file.meanings:
                expected = {name: column[name] for name in ["type", "unit", "description"]}
                expected["key"] = column["key"] == "yes"
                self.assertEqual(file.meanings[column["column"]], expected)
        self.assertEqual(file.meanings["total_ns"]["unit"], "ns")

    def test_a_mixed_column_is_text_only_if_it_must_be(self):
        self.jobs([None])
        file = self.parquet("info", "t")
        self.assertEqual([dict(file.rows)[key] for key in ["format", "events"]], ["ctf", "2"])
        self.assertEqual(self.parquet("info", "t", "--where", "key=events").rows, [("events", 2)])


class Queries(Readers):
    def test_the_fields_of_a_class_are_typed(self):
        self.jobs([(2**64 - 1, -(2**63), 0.5, b"x"), (1, 2, 3, b"y")])
        file = self.parquet("t", "--sql", "select u, i, r, s from job_begin")
        self.assertEqual(file.duck_types, ["UBIGINT", "BIGINT", "DOUBLE", "VARCHAR"])
        self.assertEqual(file.rows, [(2**64 - 1, -(2**63), 0.5, "x"), (1, 2, 3, "y")])

    def test_expressions_get_the_type_of_their_values(self):
        query = """select -1 as a, 1 as a, 1 as b, null as c, 'x' || char(0) as "d.e"
            union all select 2, 0.5, 'one', null, ''"""
        self.assertEqual(
            self.parquet(EXAMPLE, "--sql", query).columns,
            {"a": [-1, 2], "a_2": [1, 0.5], "b": ["1", "one"], "c": [None] * 2, "d.e": ["x\0", ""]},
        )

    def test_only_json_is_called_json(self):
        self.jobs([None])
        query = "select fields from events union all select cast(x'ff' as text)"
        file = self.parquet("t", "--sql", query)
        self.assertEqual((file.duck_types, file.rows[-1]), (["VARCHAR"], (r"\xff",)))

    def test_a_wide_result(self):
        query = "select " + ", ".join(f"{n} as c{n}" for n in range(200))
        self.assertEqual(self.parquet(EXAMPLE, "--sql", query).rows, [tuple(range(200))])


def parsed(value):
    """The number that a mixed column spells as VALUE, if any."""
    try:
        return [json.loads(value)]
    except (TypeError, ValueError):
        return []


class Usage(StacksCase):
    def test_what_does_not_apply_is_refused(self):
        self.write("a;b 1\n")
        for *args, words in [
            ("p", "--to", "parquet", "name a table"),
            (EXAMPLE, "threads", "--to", "parquet", "the table comes first"),
            ("thread", EXAMPLE, "--to", "parquet", "did you mean 'threads'"),
            ("threads", EXAMPLE, "--to", "parquet", "--name", "a", "--name does not apply"),
            (EXAMPLE, "--to", "parquet", "--measure", "time", "--measure does not apply"),
            ("top", "p", "--to", "parquet", "--sql", "select 1", "not both"),
            ("p", "--to", "parquet", "--sql", "select 1", "--limit", "1", "--limit does not apply"),
            ("p", "--to", "svg", "--sql", "select 1", "--sql does not apply"),
            ("top", "p", "--to", "svg", "no table"),
            ("p", "--to", "svg", "--limit", "1", "--limit does not apply"),
        ]:
            done = self.run_program("export", *args, status=2)
            self.assertIn(words, done.stderr)
            self.assertEqual(done.stdout, "")
