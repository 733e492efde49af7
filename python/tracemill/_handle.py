"""The ownership of the library's handles, and calls that Ctrl-C can stop."""

import concurrent.futures
import ctypes
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from ._errors import collect_warnings, warn
from ._native import check, library

T = TypeVar("T")
CANCEL_PERIOD_S = 0.01


class Handle:
    """What `create(*args, &handle)` makes. It is closed when the last reference goes."""

    def __init__(self, close: Callable[[Any], None], create: Any, *args: object) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        self._close = close
        check(create(*args, ctypes.byref(self._as_parameter_)))

    def take(self) -> ctypes.c_void_p:
        """Gives it away."""
        taken, self._as_parameter_ = self._as_parameter_, ctypes.c_void_p()
        return taken

    def __del__(self) -> None:
        self._close(self._as_parameter_)


def interruptibly(work: Callable[[], T], trace: Handle | None) -> T:
    """Does WORK on TRACE, and issues its warnings afterwards, when they may raise."""
    heard: list[str] = []

    def listen_and_work() -> T:
        with collect_warnings(heard):
            return work()

    try:
        if trace is None or threading.current_thread() is not threading.main_thread():
            return listen_and_work()
        return _wait_for(listen_and_work, trace)
    finally:
        for message in heard:
            warn(message)


def _wait_for(work: Callable[[], T], trace: Handle) -> T:
    # Python handles a signal only in the main thread, and not while that is in the library.
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            return future.result()
        finally:
            while not future.done():
                library().tml_trace_cancel(trace)
                concurrent.futures.wait([future], CANCEL_PERIOD_S)
