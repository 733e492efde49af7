"""A table or a query over many traces, on a Dask cluster, with one task for each trace."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

import distributed
import pyarrow

from ._errors import Error, ErrorCode, collect_warnings, warn
from ._frames import pandas_frame, polars_frame
from ._native import decode
from ._options import OpenOptions, Path, QueryOptions, lasting, listed, open_opts, query_opts
from ._result import Result
from ._stack import stack
from ._trace import Trace

if TYPE_CHECKING:
    import pandas
    import polars

__all__ = ["Gathered", "Part", "Run", "map_sql", "map_table"]

_KILLS_WORKERS = "each worker that took it died; see their logs, or give them more memory"


@dataclass(frozen=True)
class Part:
    """What came of one trace: all its rows, or an error."""

    path: str
    table: pyarrow.Table | None
    error: Error | None
    warnings: list[str]


@dataclass(frozen=True)
class Gathered:
    table: pyarrow.Table
    """The rows of the traces that could be read, in the order of their paths."""
    failures: dict[str, Error]
    """By path, as is `warnings`."""
    warnings: dict[str, list[str]]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__(requested_schema)

    def to_pandas(self) -> "pandas.DataFrame":
        return pandas_frame(self.table)

    def to_polars(self) -> "polars.DataFrame":
        return polars_frame(self.table)


@dataclass(frozen=True)
class _Task:
    method: Callable[..., Result]
    text: str
    options: QueryOptions
    open_options: OpenOptions
    column: str

    def read(self, path: str) -> Part:
        heard: list[str] = []
        try:
            with collect_warnings(heard), Trace(path, **self.open_options) as trace:
                table = self.method(trace, self.text, **self.options).to_arrow()
            return Part(path, self._name_rows(table, path), None, heard)
        except Error as error:
            return Part(path, None, Error(error.code, error.message), heard)  # less its frames

    def _name_rows(self, table: pyarrow.Table, path: str) -> pyarrow.Table:
        if self.column in table.column_names:
            remedy = "name another with trace_column"
            raise Error(ErrorCode.USAGE, f"the result has a column {self.column!r}; {remedy}")
        name = pyarrow.scalar(decode(os.fsencode(path)), pyarrow.large_string())
        return table.add_column(0, self.column, pyarrow.repeat(name, len(table)))


class Run:
    """Nothing runs until it is iterated or gathered, and each of those runs it anew."""

    def __init__(self, client: distributed.Client, paths: Path | Iterable[Path], task: _Task):
        task = replace(task, options=lasting(task.options), open_options=lasting(task.open_options))
        # A wrong option is raised here, and not once for each trace.
        open_opts(task.open_options)
        query_opts(task.options)
        self._client = client
        self._paths: list[str] = list(dict.fromkeys(map(os.fspath, listed(paths))))
        self._task = task

    def __iter__(self) -> Iterator[Part]:
        """Yields each trace's part when it is done, and keeps none."""
        suspects = []
        for path, part in self._read(self._paths):
            if part:
                yield part
            else:
                suspects.append(path)
        # Dask blames a worker's death on every task that it held, so each is tried alone.
        for suspect in suspects:
            ((path, part),) = self._read([suspect])
            yield part or Part(path, None, Error(ErrorCode.OS, f"{path}: {_KILLS_WORKERS}"), [])

    def _read(self, paths: list[str]) -> Iterator[tuple[str, Part | None]]:
        """There is no part if Dask gave up, since workers died."""
        pending: dict[distributed.Future, str] = {}
        completed = distributed.as_completed(loop=self._client.loop)
        waiting = paths[::-1]
        try:
            while waiting or pending:
                # With no bound, the workers' memory would fill while the caller is slower than
                # they are. It is taken afresh, since a cluster may grow.
                most_pending = 4 * max(1, sum(self._client.nthreads().values()))
                while waiting and len(pending) < most_pending:
                    future = self._client.submit(self._task.read, waiting[-1], pure=False)
                    pending[future] = waiting.pop()
                    completed.add(future)
                future = next(completed)
                yield pending.pop(future), _part_of(future)
        finally:
            if pending:
                self._client.cancel(list(pending))

    def gather(self) -> Gathered:
        """All rows in one table. Failures and warnings are also issued as TraceWarning."""
        by_path = {part.path: part for part in self}
        parts = [by_path[path] for path in self._paths]
        failures = {part.path: part.error for part in parts if part.error}
        heard = {part.path: part.warnings for part in parts if part.warnings}
        if failures:
            warn(_summary(failures, len(parts), "are left out; see .failures"))
        if heard:
            firsts = {path: messages[0] for path, messages in heard.items()}
            warn(_summary(firsts, len(parts), "have warnings; see .warnings"))
        no_rows = pyarrow.table({self._task.column: pyarrow.array([], pyarrow.large_string())})
        tables = [part.table for part in parts if part.table is not None]
        return Gathered(stack(tables or [no_rows]), failures, heard)


def _part_of(future: distributed.Future) -> Part | None:
    try:
        part: Part = future.result()
    except distributed.KilledWorker:
        return None
    return part


def _summary(by_path: dict[str, Any], total: int, what: str) -> str:
    path, first = next(iter(by_path.items()))
    named = first if str(first).startswith(path) else f"{path}: {first}"
    return f"{len(by_path)} of {total} traces {what}. The first: {named}"


def map_table(
    client: distributed.Client,
    paths: Iterable[Path],
    name: str,
    *,
    open_options: OpenOptions | None = None,
    trace_column: str = "trace",
    **options: Unpack[QueryOptions],
) -> Run:
    """The table NAME of each of PATHS, which every worker must be able to open."""
    return Run(client, paths, _Task(Trace.table, name, options, open_options or {}, trace_column))


def map_sql(
    client: distributed.Client,
    paths: Iterable[Path],
    query: str,
    *,
    open_options: OpenOptions | None = None,
    trace_column: str = "trace",
    **options: Unpack[QueryOptions],
) -> Run:
    """The same for the result of QUERY, which sees one trace at a time."""
    return Run(client, paths, _Task(Trace.sql, query, options, open_options or {}, trace_column))
