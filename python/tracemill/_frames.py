"""Arrow's data as frames on which everyday arithmetic is right.

An unsigned column becomes signed wherever that holds its values. Otherwise a difference below zero
would wrap, and a time plus a duration would be rounded to a real.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_MOST_SIGNED = (1 << 63) - 1


def pandas_frame(table: "pyarrow.Table") -> "pandas.DataFrame":
    """NumPy's types would round integers beside a null, and Arrow's refuse a time's mean."""
    import pandas

    types = {"int64": "Int64", "uint64": "UInt64", "double": "Float64"}
    dtypes = {name: pandas.api.types.pandas_dtype(dtype) for name, dtype in types.items()}
    frame = table.to_pandas(types_mapper=lambda kind: dtypes.get(str(kind)))
    unsigned = [name for name, dtype in frame.dtypes.items() if dtype == "UInt64"]
    return frame.astype({n: "Int64" for n in unsigned if (frame[n] <= _MOST_SIGNED).all()})


def polars_frame(data: object) -> "polars.DataFrame":
    import polars

    frame = polars.DataFrame(data)
    return frame.with_columns(
        column.cast(polars.Int64)
        for column in frame
        if column.dtype == polars.UInt64 and (column.max() or 0) <= _MOST_SIGNED
    )
