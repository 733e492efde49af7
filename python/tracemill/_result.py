"""The rows of a table or a query."""

import ctypes
import importlib.util
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ._arrow import Stream, capsule_of
from ._handle import Handle, interruptibly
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
        result, row = interruptibly(self._take, self._trace), ctypes.POINTER(Datum)()

        def advance() -> None:
            check(library().tml_result_next(result, ctypes.byref(row)))

        interruptibly(advance, self._trace)  # most tables do their work before the first row
        while row:
            yield tuple(row[index].value() for index in range(len(self.columns)))
            advance()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's PyCapsule interface, which lets a producer keep to its own schema."""
        return capsule_of(interruptibly(lambda: Stream(self._take()), self._trace))

    def to_arrow(self) -> "pyarrow.Table":
        def read() -> "pyarrow.Table":
            return Stream(self._take()).read_all()

        return interruptibly(read, self._trace)

    def to_pandas(self) -> "pandas.DataFrame":
        """Its columns stay Arrow's, since NumPy's would round integers beside a null."""
        import pandas

        return self.to_arrow().to_pandas(types_mapper=pandas.ArrowDtype)

    def to_polars(self) -> "polars.DataFrame":
        import polars

        # Through pyarrow an error keeps its code, and Ctrl-C is heard.
        return polars.DataFrame(self.to_arrow() if importlib.util.find_spec("pyarrow") else self)
