"""The declarations of include/tracemill/, for ctypes."""

import ctypes
import functools
import os
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

from ._errors import Error, ErrorCode, warn

SONAME = "libtracemill.so.0"

Value = int | float | str | None
Strings = POINTER(c_char_p)
Ids = POINTER(c_int64)
Warn = CFUNCTYPE(None, c_void_p, c_char_p)


def decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


# One for all traces, since a stream may outlive every Python object that it came from.
on_warning = Warn(lambda _, message: warn(decode(message)))


class OpenOpts(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("flags", c_uint32),
        ("jobs", c_uint32),
        ("warn", Warn),
        ("progress", c_void_p),
        ("context", c_void_p),
        ("with_paths", Strings),
        ("cache_dir", c_char_p),
        ("metadata", c_char_p),
        ("arch", c_char_p),
        ("span_rules", Strings),
        ("energy", Strings),
        ("project", c_char_p),
        ("toc", c_char_p),
        ("path_maps", Strings),
        ("symfs", c_char_p),
        ("kallsyms", c_char_p),
    ]


class QueryOpts(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("begin", c_char_p),
        ("end", c_char_p),
        ("duration", c_char_p),
        ("cpus", Ids),
        ("cpu_count", c_size_t),
        ("pids", Ids),
        ("pid_count", c_size_t),
        ("tids", Ids),
        ("tid_count", c_size_t),
        ("comms", Strings),
        ("names", Strings),
        ("where", Strings),
        ("by", c_char_p),
        ("columns", c_char_p),
        ("sort", c_char_p),
        ("limit", c_uint64),
        ("measure", c_char_p),
        ("functions", Strings),
        ("callers", c_char_p),
        ("callees", c_char_p),
        ("operations", c_uint64),
    ]


class _Content(ctypes.Union):
    _fields_ = [("i", c_int64), ("u", c_uint64), ("real", c_double), ("text", c_void_p)]


class Datum(ctypes.Structure):
    _fields_ = [("type", c_int), ("size", c_uint32), ("content", _Content)]

    def value(self) -> Value:
        member = (None, "i", "u", "real", "text")[self.type]
        if member == "text":
            return decode(ctypes.string_at(self.content.text, self.size))
        return getattr(self.content, member) if member else None


class ColumnInfo(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("kind", c_char_p),
        ("unit", c_char_p),
        ("description", c_char_p),
        ("type", c_int),
        ("is_key", c_bool),
    ]


class EventInfo(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("time_ns", c_int64),
        ("cpu", c_int64),
        ("tid", c_int64),
        ("field_count", c_size_t),
        ("field_names", Strings),
        ("fields", POINTER(Datum)),
    ]


_HANDLE = _OUT = _ERROR = c_void_p
_QUERY = POINTER(QueryOpts)
# The result, and then the parameters.
_FUNCTIONS: dict[str, list[Any]] = {
    "tml_version": [c_char_p],
    "tml_error_code": [c_int, _ERROR],
    "tml_error_message": [c_char_p, _ERROR],
    "tml_error_destroy": [None, _ERROR],
    "tml_trace_open": [_ERROR, c_char_p, POINTER(OpenOpts), _OUT],
    "tml_trace_close": [None, _HANDLE],
    "tml_trace_cancel": [None, _HANDLE],
    "tml_trace_table_name": [_ERROR, _HANDLE, c_size_t, _OUT],
    "tml_trace_table": [_ERROR, _HANDLE, c_char_p, _QUERY, _OUT],
    "tml_trace_state": [_ERROR, _HANDLE, c_char_p, Strings, _QUERY, _OUT],
    "tml_trace_sql": [_ERROR, _HANDLE, c_char_p, _QUERY, _OUT],
    "tml_trace_events": [_ERROR, _HANDLE, _QUERY, _OUT],
    "tml_event_iter_next": [_ERROR, _HANDLE, _OUT],
    "tml_event_iter_close": [None, _HANDLE],
    "tml_result_column": [POINTER(ColumnInfo), _HANDLE, c_size_t],
    "tml_result_next": [_ERROR, _HANDLE, _OUT],
    "tml_result_to_arrow": [_ERROR, _HANDLE, _OUT],
    "tml_result_close": [None, _HANDLE],
}


@functools.cache
def library() -> ctypes.CDLL:
    """Loaded on first use, so that the client of a cluster needs none."""
    try:
        loaded = ctypes.CDLL(os.environ.get("TRACEMILL_LIBRARY") or SONAME)
    except OSError as error:
        remedy = "install libtracemill, or set TRACEMILL_LIBRARY to its path"
        raise Error(ErrorCode.OS, f"{error}; {remedy}") from None
    for name, (result, *parameters) in _FUNCTIONS.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    return loaded


def check(error: int | None) -> None:
    """Raises the error that a function returned, if any."""
    if error:
        code, message = library().tml_error_code(error), library().tml_error_message(error)
        library().tml_error_destroy(error)
        raise Error(ErrorCode(code), decode(message))
