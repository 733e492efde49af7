"""Arrow's C stream, as a capsule for any consumer or as a table of pyarrow."""

import ctypes
import errno
import sys
from ctypes import CFUNCTYPE, PYFUNCTYPE, c_char_p, c_int, c_uint64, c_void_p, py_object
from typing import TYPE_CHECKING

from ._errors import Error, ErrorCode
from ._handle import Handle
from ._native import check, decode, library

if TYPE_CHECKING:
    import pyarrow

_CODES = {
    errno.ENOMEM: ErrorCode.NOMEM,
    errno.EIO: ErrorCode.OS,
    errno.ENOTSUP: ErrorCode.FORMAT,
    errno.EBADMSG: ErrorCode.DAMAGED,
    errno.ENODATA: ErrorCode.MISSING,
    errno.EDOM: ErrorCode.QUERY,
    errno.EINVAL: ErrorCode.USAGE,
    errno.ECANCELED: ErrorCode.CANCELLED,
}

# Room for an ArrowSchema or an ArrowArray, which only pyarrow looks into. An array's length is
# its first member.
_Room = c_uint64 * 10


class Stream(ctypes.Structure):
    """An ArrowArrayStream. It is released with this object, unless a consumer has moved it out."""

    _fields_ = [
        ("get_schema", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_next", CFUNCTYPE(c_int, c_void_p, c_void_p)),
        ("get_last_error", CFUNCTYPE(c_char_p, c_void_p)),
        ("release", CFUNCTYPE(None, c_void_p)),
        ("private_data", c_void_p),
    ]

    def __init__(self, result: Handle) -> None:
        super().__init__()
        check(library().tml_result_to_arrow(result.take(), ctypes.byref(self)))

    def __del__(self) -> None:
        if self.release:
            self.release(ctypes.byref(self))

    def _check(self, number: int) -> None:
        if number:
            raise Error(_CODES[number], decode(self.get_last_error(ctypes.byref(self))))

    def read_all(self) -> "pyarrow.Table":
        """Unlike pyarrow's own reader, it keeps an error's code."""
        import pyarrow

        room = _Room()
        self._check(self.get_schema(ctypes.byref(self), room))
        schema = pyarrow.Schema._import_from_c(ctypes.addressof(room))
        batches: list[pyarrow.RecordBatch] = []
        while True:
            self._check(self.get_next(ctypes.byref(self), room))
            if not room[0]:
                return pyarrow.Table.from_batches(batches, schema)
            batches.append(pyarrow.RecordBatch._import_from_c(ctypes.addressof(room), schema))


_new_capsule = PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_CAPSULE_NAME = b"arrow_array_stream"


class _Loan:
    """Keeps a stream's memory for as long as anybody else has its capsule.

    The capsule has no destructor. One made with ctypes would run while the consumer's exception
    is being raised, and destroy that.
    """

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.capsule: object = _new_capsule(ctypes.addressof(stream), _CAPSULE_NAME, None)
        self._own_references = sys.getrefcount(self.capsule)

    def is_over(self) -> bool:
        return sys.getrefcount(self.capsule) <= self._own_references


_loans: set[_Loan] = set()


def capsule_of(stream: Stream) -> object:
    """If no consumer takes the stream, it is released when a later capsule is made."""
    _loans.difference_update([loan for loan in _loans.copy() if loan.is_over()])
    loan = _Loan(stream)
    capsule = loan.capsule
    _loans.add(loan)
    return capsule
