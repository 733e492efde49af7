"""Arrow's stream, as pyarrow, pandas, Polars and DuckDB read it."""

import contextlib
import io
import json
import re
import weakref

import duckdb
import pandas
import polars
import pyarrow
from api_case import ApiCase
from ctf_trace import ORIGIN
from program import EXAMPLE, ROOT
from tracemill import Error, ErrorCode, Trace, TraceWarning, _arrow


class Frames(ApiCase):
    def test_every_table_equals_its_rows(self):
        trace = Trace(EXAMPLE)
        for name in trace.tables():
            with self.subTest(name):
                options = {"tids": 157} if name == "critical-path" else {}
                result = trace.table(name, limit=300, **options)
                table = pyarrow.table(result)
                table.validate(full=True)
                for index, cells in enumerate(zip(*result, strict=True)):
                    if table.field(index).type == pyarrow.large_string():
                        cells = [cell if cell is None else str(cell) for cell in cells]
                    self.assertEqual(table[index].to_pylist(), list(cells))

    def test_the_examples_in_the_manual_run(self):
        text = (ROOT / "docs/python.md").read_text().partition("## Many traces")[0]
        names = {}
        with contextlib.chdir(ROOT), contextlib.redirect_stdout(io.StringIO()):
            exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
        rows = self.rows("why", ROOT / "examples/kernel-ust.tar.xz", "--span", "request")
        self.assertEqual(list(names["path"]["state"]), [row["state"] for row in rows])

    def test_types_and_units(self):
        schema = Trace(EXAMPLE).table("threads").to_arrow().schema
        for name, kind, unit in [
            ("tid", "int64", None),
            ("fork_ns", "int64", b"ns"),
            ("cpu_ns", "uint64", b"ns"),
            ("cpu_percent", "double", b"%"),
            ("name", "large_string", None),
        ]:
            field = schema.field(name)
            self.assertEqual((str(field.type), field.metadata.get(b"unit")), (kind, unit))

    def test_values_are_exact_in_each_library(self):
        trace = Trace(self.all_types())
        result = trace.table("events")
        self.assertEqual(json.loads(result.to_arrow()["fields"][0].as_py())["large"], 2**64 - 1)
        result = trace.sql(
            'select time_ns, small, real, text from "all" union all values (null, 1, 2, 3)'
        )
        expected = {
            "time_ns": [ORIGIN + 7, None],
            "small": [-5, 1],
            "real": [0.1, 2.0],
            "text": ["café\\xff", "3"],
        }
        self.assertEqual(result.to_arrow().to_pydict(), expected)
        self.assertEqual(result.to_polars().to_dict(as_series=False), expected)
        self.assertEqual(result.to_pandas()["time_ns"].tolist(), [ORIGIN + 7, pandas.NA])
        self.assertEqual(list(pandas.DataFrame.from_arrow(result)["small"]), [-5, 1])
        self.assertEqual(duckdb.from_arrow(result).sum("small").fetchall(), [(-4,)])

    def test_arithmetic_on_frames_is_exact(self):
        result = Trace(EXAMPLE).table("sched-slices", limit=100)
        for frame in result.to_pandas(), result.to_polars():
            start, end, duration = frame["start_ns"], frame["end_ns"], frame["duration_ns"]
            self.assertEqual(list(start + duration), list(end))
            self.assertEqual(list(duration - 2 * duration), list(start - end))
        self.assertEqual(result.to_pandas().describe()["start_ns"]["count"], 100)

    def test_frames_keep_what_only_unsigned_holds(self):
        result = Trace(self.all_types()).sql('select large from "all" union all values (null)')
        self.assertEqual(list(result.to_pandas()["large"]), [2**64 - 1, pandas.NA])
        self.assertEqual(list(result.to_polars()["large"]), [2**64 - 1, None])

    def test_many_batches_outlive_all_else(self):
        table = Trace(EXAMPLE).table("events").to_arrow()
        self.assertGreater(table["name"].num_chunks, 1)
        table.validate(full=True)
        counts = {row["name"]: row["count"] for row in self.rows("report", "event-counts", EXAMPLE)}
        self.assertEqual(dict(polars.DataFrame(table)["name"].value_counts().rows()), counts)

    def test_no_rows_still_have_columns(self):
        result = Trace(self.ticks("t", 1)).table("events", where="cpu=9", columns="cpu,name")
        self.assertEqual(result.to_arrow().to_pydict(), {"cpu": [], "name": []})
        for frame in result.to_pandas(), result.to_polars():
            self.assertEqual(list(frame.columns), ["cpu", "name"])

    def test_damage_is_never_a_short_table(self):
        path = self.ticks("cut\udcff", 10, cut=5)  # so that the message is not UTF-8
        result = Trace(path).table("events")
        with self.assertRaises(Error) as caught:
            result.to_arrow()
        self.assertEqual(caught.exception.code, ErrorCode.DAMAGED)
        for read in pyarrow.table, polars.DataFrame:
            self.assertRaisesRegex(Exception, "--salvage", read, result)
        self.assertRaisesRegex(Error, "--salvage", result.to_polars)
        with self.assertWarns(TraceWarning):
            self.assertGreaterEqual(
                len(pyarrow.table(Trace(path, salvage=True).table("events"))), 10
            )

    def test_a_stream_that_nobody_takes_is_released(self):
        path = self.ticks("t", 10)
        capsule = Trace(path).table("events").__arrow_c_stream__()
        pyarrow.table(Trace(path).table("info"))
        (stream,) = [weakref.ref(loan.stream) for loan in _arrow._loans if loan.capsule is capsule]
        self.assertTrue(stream().release)
        del capsule
        pyarrow.table(Trace(path).table("info"))
        self.assertIsNone(stream())
