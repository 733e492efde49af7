"""Maps over a real cluster: two worker processes on loopback."""

import concurrent.futures
import contextlib
import logging
import os
import signal
import tempfile
import time
from pathlib import Path
from unittest import mock

import distributed
import pyarrow
from api_case import ApiCase
from tracemill import Error, ErrorCode, TraceWarning, fleet
from tracemill._stack import stack

LOOPBACK = "127.0.0.1"


def has_open(pid, path):
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            if link.readlink() == path:
                return True
    return False


class Fleet(ApiCase):
    @classmethod
    def setUpClass(cls):
        cluster = distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host=LOOPBACK,
            dashboard_address=f"{LOOPBACK}:0",
            worker_dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=cls.enterClassContext(tempfile.TemporaryDirectory()),
            silence_logs=logging.CRITICAL,
        )
        cls.scheduler = cluster.scheduler
        cls.client = cls.enterClassContext(distributed.Client(cls.enterClassContext(cluster)))

    def test_a_damaged_trace_is_reported_and_stops_nothing(self):
        good, cut = self.ticks("good", 5), self.ticks("cut", 5, cut=3)
        lossy, absent = self.ticks("lossy", 7, discarded=4), self.folder / "absent"
        run = fleet.map_table(self.client, [good, cut, absent, lossy], "event-counts")
        with self.assertWarnsRegex(TraceWarning, "2 of 4 traces are left out"):
            gathered = run.gather()
        rows = gathered.to_polars().select("trace", "name", "count").rows()
        self.assertEqual(rows, [(str(good), "tick", 10), (str(lossy), "tick", 14)])
        codes = {path: error.code for path, error in gathered.failures.items()}
        self.assertEqual(codes, {str(cut): ErrorCode.DAMAGED, str(absent): ErrorCode.OS})
        self.assertEqual(list(gathered.warnings), [str(lossy)])

    def test_if_all_fail_the_table_is_empty(self):
        run = fleet.map_sql(self.client, [self.ticks("t", 1)], "select 1 as trace")
        with self.assertWarnsRegex(TraceWarning, "trace_column"):
            self.assertEqual(run.gather().table.to_pydict(), {"trace": []})

    def test_an_iterator_among_the_options_serves_every_trace(self):
        paths = [self.ticks("a", 5), self.ticks("b", 5)]
        run = fleet.map_table(self.client, paths, "events", where=iter(["n<3"]))
        self.assertEqual(len(run.gather().table), 4)

    def test_units_that_sql_infers_may_differ(self):
        paths = [self.ticks("below", 1), self.ticks("above", 9)]
        gathered = fleet.map_sql(self.client, paths, "select max(n) - 5 as d_ns from tick").gather()
        self.assertEqual(gathered.table["d_ns"].to_pylist(), [-3, 13])

    def test_when_a_worker_is_killed_dask_runs_its_tasks_again(self):
        self.check_that_each_trace_counts_once_despite_a_kill()

    def test_when_dask_gives_up_on_a_worker_s_tasks_each_is_tried_alone(self):
        self.enterContext(mock.patch.object(self.scheduler, "allowed_failures", 0))
        self.check_that_each_trace_counts_once_despite_a_kill()

    def check_that_each_trace_counts_once_despite_a_kill(self):
        self.client.wait_for_workers(2)
        paths = [self.folder / f"{i}.folded" for i in range(24)]
        for i, path in enumerate(paths):
            path.write_text(f"main {i + 1}\n")
        # A pipe holds one task inside the library, until its worker has been killed.
        pipe = paths[12]
        spare = pipe.rename(self.folder / "spare")
        os.mkfifo(pipe)
        pids = self.client.run(os.getpid).values()
        run = fleet.map_sql(self.client, paths, "select sum(self) as n from top")
        with concurrent.futures.ThreadPoolExecutor(1) as pool, open(pipe, "r+b", buffering=0):
            gathering = pool.submit(run.gather)
            while not (readers := [pid for pid in pids if has_open(pid, pipe)]):
                self.assertFalse(gathering.done())
                time.sleep(0.01)
            spare.replace(pipe)
            os.kill(readers[0], signal.SIGKILL)
            gathered = gathering.result()
        expected = {"trace": list(map(str, paths)), "n": list(range(1, 25))}
        self.assertEqual((gathered.table.to_pydict(), gathered.failures), (expected, {}))


class Stack(ApiCase):
    def test_differing_columns_keep_every_value(self):
        def part(value, kind):
            return pyarrow.table({"x": pyarrow.array([value], kind)})

        text = pyarrow.large_string()
        for first, second, expected in [
            (part(None, text), part(1, "int64"), [None, 1]),
            (part(-1, "int64"), part(1, "uint64"), [-1, 1]),
            (part(1, "int64"), part(2**64 - 1, "uint64"), [1, 2**64 - 1]),
            (part(-1, "int64"), part(2**64 - 1, "uint64"), ["-1", str(2**64 - 1)]),
            (part(1, "int64"), part(0.5, "double"), [1.0, 0.5]),
            (part(2**60 + 1, "int64"), part(0.5, "double"), [str(2**60 + 1), "0.5"]),
            (part(1, "int64"), part("2", text), ["1", "2"]),
            (pyarrow.table({"y": [0]}), part(1, "int64"), [None, 1]),
        ]:
            self.assertEqual(stack([first, second])["x"].to_pylist(), expected)

    def test_units_are_not_mixed(self):
        def part(**metadata):
            field = pyarrow.field("self", "double", metadata=metadata)
            return pyarrow.table([[1.0]], schema=pyarrow.schema([field]))

        for other, words in (part(unit="J"), "in J and in ns"), (part(type="count"), "in no unit"):
            self.assertRaisesRegex(Error, words, stack, [part(unit="ns"), other])
