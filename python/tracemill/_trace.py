"""An open trace or profile."""

import ctypes
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self, Unpack

from ._handle import Handle, interruptibly, read_interruptibly
from ._native import EventInfo, Value, check, decode, library
from ._options import (
    OpenOptions,
    Path,
    QueryOptions,
    Time,
    encode,
    open_opts,
    query_opts,
    some,
    strings,
)
from ._result import Result

_NO_TIME = -(1 << 63)


class Event(NamedTuple):
    time_ns: int | None
    cpu: int | None
    tid: int | None
    name: str
    fields: dict[str, Value]
    """An array or a structure is JSON text."""


def library_version() -> str:
    return decode(library().tml_version())


def _event(info: EventInfo) -> Event:
    return Event(
        None if info.time_ns == _NO_TIME else info.time_ns,
        None if info.cpu == -1 else info.cpu,
        None if info.tid == -1 else info.tid,
        decode(info.name),
        {decode(info.field_names[i]): info.fields[i].value() for i in range(info.field_count)},
    )


def _read_events(events: Handle) -> Iterator[Event]:
    info = ctypes.POINTER(EventInfo)()
    while True:
        check(library().tml_event_iter_next(events, ctypes.byref(info)))
        if not info:
            return
        yield _event(info.contents)


class Trace:
    """A file, an archive, a trace folder or a folder above one. Use it from one thread."""

    def __init__(self, path: Path, **options: Unpack[OpenOptions]) -> None:
        lib, opts = library(), open_opts(options)
        self.path = path
        self._handle: Handle | None = interruptibly(
            lambda: Handle(lib.tml_trace_close, lib.tml_trace_open, encode(path), opts), None
        )

    def close(self) -> None:
        """Its results stay usable, and its files are closed when the last of those has gone."""
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"tracemill.Trace({self.path!r})"

    def _open_handle(self) -> Handle:
        if self._handle is None:
            raise ValueError(f"{self.path} is closed")
        return self._handle

    def _ask(self, function: Any, *args: object) -> Result:
        trace = self._open_handle()
        return Result(trace, lambda: Handle(library().tml_result_close, function, trace, *args))

    def tables(self) -> list[str]:
        """The names of the tables that it has."""
        trace = self._open_handle()
        names: list[str] = []
        name = ctypes.c_char_p()
        while True:
            check(library().tml_trace_table_name(trace, len(names), ctypes.byref(name)))
            if name.value is None:
                return names
            names.append(decode(name.value))

    def table(self, name: str, **options: Unpack[QueryOptions]) -> Result:
        return self._ask(library().tml_trace_table, encode(name), query_opts(options))

    def sql(self, query: str, **options: Unpack[QueryOptions]) -> Result:
        """The options narrow every table."""
        return self._ask(library().tml_trace_sql, encode(query), query_opts(options))

    def state(
        self,
        glob: str | None = None,
        at: Time | Iterable[Time] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Result:
        """The values of the attributes that match GLOB: AT those times, or else as intervals."""
        pattern = None if glob is None else encode(glob)
        times = None if at is None else strings(some("at", at))
        return self._ask(library().tml_trace_state, pattern, times, query_opts(options))

    def events(self, **options: Unpack[QueryOptions]) -> Iterator[Event]:
        """The events one by one, in time order. For many, the table "events" is far quicker."""
        lib, trace, opts = library(), self._open_handle(), query_opts(options)
        events = interruptibly(
            lambda: Handle(lib.tml_event_iter_close, lib.tml_trace_events, trace, opts), trace
        )
        return read_interruptibly(_read_events(events), trace)
