"""The ownership of the library's handles, and calls that Ctrl-C can stop."""

import concurrent.futures
import ctypes
import functools
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ._errors import Error, collect_warnings, warn
from ._native import check, library

T = TypeVar("T")
CANCEL_PERIOD_S = 0.01
MOST_READ_AHEAD = 1024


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
    """Does WORK, and issues its warnings afterwards, when they may raise.

    Ctrl-C cancels it through TRACE. With none, it is left to end unheeded.
    """
    heard: list[str] = []

    def listen_and_work() -> T:
        with collect_warnings(heard):
            return work()

    try:
        if threading.current_thread() is not threading.main_thread():
            return listen_and_work()
        return _wait_for(listen_and_work, trace)
    finally:
        for message in heard:
            warn(message)


def _wait_for(work: Callable[[], T], trace: Handle | None) -> T:
    # Python handles a signal only in the main thread, and not while that is in the library.
    future: concurrent.futures.Future[T] = concurrent.futures.Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return future.result()
    finally:
        while trace and not future.done():
            library().tml_trace_cancel(trace)
            concurrent.futures.wait([future], CANCEL_PERIOD_S)


def read_interruptibly(items: Iterator[T], trace: Handle) -> Iterator[T]:
    """Yields ITEMS, which are read in growing batches, since each costs a thread."""
    size = 1
    while True:
        batch: list[T] = []
        try:
            interruptibly(functools.partial(batch.extend, itertools.islice(items, size)), trace)
        except Error:
            yield from batch
            raise
        yield from batch
        if len(batch) < size:
            return
        size = min(2 * size, MOST_READ_AHEAD)
