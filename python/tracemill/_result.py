"""The rows of a table or a query."""

import ctypes
import importlib.util
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ._arrow import Stream, capsule_of
from ._frames import pandas_frame, polars_frame
from ._handle import Handle, interruptibly, read_interruptibly
from ._native import ColumnInfo, Datum, Value, check, decode, library

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Column(NamedTuple):
    name: str
    kind: str
    """As `tracemill tables` has it, such as "duration"."""
    unit: str | None
    description: str | None
    is_key: bool


def _column(info: ColumnInfo) -> Column:
    unit, description = (text and decode(text) for text in (info.unit, info.description))
    return Column(decode(info.name), decode(info.kind), unit, description, info.is_key)


class Result:
    """Rows that are read when they are wanted. Each further reading asks the trace again."""

    def __init__(self, trace: Handle, ask: Callable[[], Handle]) -> None:
        self._trace = trace
        self._ask = ask
        first = interruptibly(ask, trace)
        self._unread = [first]
        infos = (library().tml_result_column(first, index) for index in itertools.count())
        self.columns = [_column(info.contents) for info in itertools.takewhile(bool, infos)]

    def _take(self) -> Handle:
        try:
            return self._unread.pop()
        except IndexError:
            return self._ask()

    def __repr__(self) -> str:
        return f"<tracemill.Result: {', '.join(column.name for column in self.columns)}>"

    def __iter__(self) -> Iterator[tuple[Value, ...]]:
        """Yields a tuple for each row. It needs no other package, and is slow."""
        return read_interruptibly(self._read_rows(), self._trace)

    def _read_rows(self) -> Iterator[tuple[Value, ...]]:
        result, row = self._take(), ctypes.POINTER(Datum)()
        while True:
            check(library().tml_result_next(result, ctypes.byref(row)))
            if not row:
                return
            yield tuple(row[index].value() for index in range(len(self.columns)))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's PyCapsule interface, which lets a producer keep to its own schema."""
        return capsule_of(interruptibly(lambda: Stream(self._take()), self._trace))

    def to_arrow(self) -> "pyarrow.Table":
        def read() -> "pyarrow.Table":
            return Stream(self._take()).read_all()

        return interruptibly(read, self._trace)

    def to_pandas(self) -> "pandas.DataFrame":
        return pandas_frame(self.to_arrow())

    def to_polars(self) -> "polars.DataFrame":
        # Through pyarrow an error keeps its code, and Ctrl-C is heard.
        return polars_frame(self.to_arrow() if importlib.util.find_spec("pyarrow") else self)
