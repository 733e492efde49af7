"""Tables from traces and profiles, as Arrow, pandas or Polars frames.

`tracemill.fleet` maps a table or a query over many traces.
"""

from ._errors import Error, ErrorCode, TraceWarning
from ._options import OpenOptions, QueryOptions
from ._result import Column, Result
from ._trace import Event, Trace, library_version

__all__ = [
    "Column",
    "Error",
    "ErrorCode",
    "Event",
    "OpenOptions",
    "QueryOptions",
    "Result",
    "Trace",
    "TraceWarning",
    "library_version",
]
