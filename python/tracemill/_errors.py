"""Errors and warnings."""

import contextlib
import enum
import inspect
import threading
import warnings
from collections.abc import Iterator


class ErrorCode(enum.IntEnum):
    """As `enum tml_error_code`."""

    NOMEM = 1
    OS = 2
    FORMAT = 3
    DAMAGED = 4
    MISSING = 5
    QUERY = 6
    USAGE = 7
    CANCELLED = 8


class Error(Exception):
    """Its message gives the file, the place, the cause and the remedy."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class TraceWarning(UserWarning):
    """Something that bears on the figures, such as events that the tracer lost."""


class _Listener(threading.local):
    heard: list[str] | None = None


_listener = _Listener()


def _callers_level() -> int:
    """Python shows a warning once for each line, so that must be the user's line and not ours."""
    level, frame = 0, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level


def warn(message: str) -> None:
    if _listener.heard is None:
        warnings.warn(message, TraceWarning, stacklevel=_callers_level())
    elif message not in _listener.heard:
        _listener.heard.append(message)


@contextlib.contextmanager
def collect_warnings(heard: list[str]) -> Iterator[None]:
    """Meanwhile this thread's warnings go to HEARD, each once."""
    outer, _listener.heard = _listener.heard, heard
    try:
        yield
    finally:
        _listener.heard = outer
