"""One table from those of several traces, whose columns may differ."""

import contextlib
from collections.abc import Sequence

import pyarrow

from ._errors import Error, ErrorCode


def _cast_exactly(parts: list[pyarrow.ChunkedArray]) -> list[pyarrow.ChunkedArray]:
    """Gives PARTS one type by the library's rule: that which holds every value, or else text."""
    types = {part.type for part in parts if part.null_count < len(part)} or {parts[0].type}
    if len(types) == 1:
        choices = list(types)
    elif pyarrow.large_string() in types:
        choices = []
    elif pyarrow.float64() in types:
        choices = [pyarrow.float64()]
    else:
        choices = [pyarrow.int64(), pyarrow.uint64()]
    for choice in choices:
        with contextlib.suppress(pyarrow.ArrowInvalid):
            return [part.cast(choice) for part in parts]
    return [part.cast(pyarrow.large_string()) for part in parts]


def _unit(name: str, metadata: dict[bytes, bytes]) -> str:
    """Empty if it is unknown. SQL types what it computes by the values, which differ by trace."""
    if b"unit" in metadata:
        return metadata[b"unit"].decode()
    return "" if "_ns" in name or metadata.get(b"type") in (b"id", b"mixed") else "no unit"


def _metadata(name: str, tables: Sequence[pyarrow.Table]) -> dict[bytes, bytes]:
    """What holds for the column NAME in all of TABLES that have a value in it."""
    having = [table for table in tables if name in table.column_names]
    filled = [table for table in having if table[name].null_count < len(table)]
    first, *rest = (table.field(name).metadata or {} for table in filled or having)
    units = {_unit(name, each) for each in (first, *rest)} - {""}
    if len(units) > 1:
        raise Error(
            ErrorCode.QUERY,
            f"{name} is in {' and in '.join(sorted(units))}, depending on the trace; "
            "name one measure, or take the traces one by one",
        )
    return {key: text for key, text in first.items() if all(m.get(key) == text for m in rest)}


def stack(tables: Sequence[pyarrow.Table]) -> pyarrow.Table:
    """A column that a table lacks is null in its rows."""
    fields, columns = [], []
    for name in dict.fromkeys(name for table in tables for name in table.column_names):
        known = next(table[name].type for table in tables if name in table.column_names)
        parts = _cast_exactly(
            [
                table[name]
                if name in table.column_names
                else pyarrow.chunked_array([pyarrow.nulls(len(table), known)])
                for table in tables
            ]
        )
        chunks = [chunk for part in parts for chunk in part.chunks]
        columns.append(pyarrow.chunked_array(chunks, parts[0].type))
        fields.append(pyarrow.field(name, parts[0].type, metadata=_metadata(name, tables)))
    return pyarrow.Table.from_arrays(columns, schema=pyarrow.schema(fields))
