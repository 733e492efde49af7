"""Reads Parquet with pyarrow and with DuckDB, and pickles what they saw to standard output.

It runs under a Python that has them. Each line of input is a path and a condition for DuckDB.
"""

import pickle
import sys

import duckdb
import pyarrow.parquet


def describe(chunk):
    bounds = chunk.statistics
    return {
        "encodings": set(chunk.encodings) - {"RLE"},
        "codec": chunk.compression,
        "nulls": bounds.null_count,
        "bounds": (bounds.min, bounds.max) if bounds.has_min_max else None,
    }


def read(path, condition):
    file = pyarrow.parquet.ParquetFile(path, page_checksum_verification=True)
    table = file.read()
    table.validate(full=True)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    duck = duckdb.read_parquet(path).filter(condition)
    return {
        "columns": table.to_pydict(),
        "meanings": file.metadata.metadata[b"tracemill.columns"],
        "groups": [
            (group.num_rows, [describe(group.column(i)) for i in range(group.num_columns)])
            for group in groups
        ],
        "duck_types": [str(kind) for kind in duck.types],
        "duck_rows": duck.fetchall(),
    }


for line in sys.stdin:
    pickle.dump(read(*line.rstrip().split("\t")), sys.stdout.buffer)
    sys.stdout.flush()
