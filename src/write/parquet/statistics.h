/** The bounds of a column chunk, by which readers skip row groups. */
#pragma once

#include "write/parquet/column.h"
#include "write/parquet/thrift.h"

struct tml_parquet_bounds {
	bool are_known;
	size_t least, most; /**< Indexes of values. */
};

/** @param indexes Of values that include every distinct one. NULL: look at all. */
struct tml_parquet_bounds tml_parquet_find_bounds(const struct tml_parquet_column *column,
						  const uint64_t *indexes, size_t count);

/** Fills parquet.thrift's Statistics, and ends it. */
void tml_parquet_put_statistics(struct tml_thrift *statistics,
				const struct tml_parquet_column *column,
				struct tml_parquet_bounds bounds);
