#include "write/parquet/statistics.h"

#include <math.h>

enum {
	MAX_BOUND_SIZE = 256 // as every reader loads the bounds of every row group
};

static double real_at(const struct tml_parquet_column *column, size_t index)
{
	return (struct tml_cell){ .u = column->values.data[index] }.real;
}

static inline bool is_less(const struct tml_parquet_column *column, size_t a, size_t b)
{
	const uint64_t *values = column->values.data;
	switch (column->type) {
	case TML_PARQUET_SIGNED:
		return (int64_t)values[a] < (int64_t)values[b];
	case TML_PARQUET_UNSIGNED:
		return values[a] < values[b];
	case TML_PARQUET_REAL:
		return real_at(column, a) < real_at(column, b);
	default:
		return tml_text_compare(tml_parquet_text(column, a), tml_parquet_text(column, b)) <
		       0;
	}
}

struct tml_parquet_bounds tml_parquet_find_bounds(const struct tml_parquet_column *column,
						  const uint64_t *indexes, size_t count)
{
	struct tml_parquet_bounds bounds = { .are_known =
						     count && column->type != TML_PARQUET_JSON };
	for (size_t i = 0; i < count && bounds.are_known; i++) {
		size_t index = indexes ? indexes[i] : i;
		// Readers do not agree on where NaN sorts.
		bounds.are_known =
			column->type != TML_PARQUET_REAL || !isnan(real_at(column, index));
		if (is_less(column, index, bounds.least))
			bounds.least = index;
		else if (is_less(column, bounds.most, index))
			bounds.most = index;
	}
	if (bounds.are_known && tml_parquet_is_text(column))
		bounds.are_known = tml_parquet_text(column, bounds.least).size <= MAX_BOUND_SIZE &&
				   tml_parquet_text(column, bounds.most).size <= MAX_BOUND_SIZE;
	return bounds;
}

/** @param zero The one of the two zeros that the format wants for this bound. */
static void put_bound(struct tml_thrift *statistics, unsigned id,
		      const struct tml_parquet_column *column, size_t index, double zero)
{
	bool is_zero = column->type == TML_PARQUET_REAL && real_at(column, index) == 0;
	char bytes[sizeof(uint64_t)];
	tml_put_le64(bytes, is_zero ? tml_cell_real(zero).u : column->values.data[index]);
	tml_thrift_binary(statistics, id,
			  tml_parquet_is_text(column) ? tml_parquet_text(column, index)
						      : (struct tml_text){ bytes, sizeof(bytes) });
}

void tml_parquet_put_statistics(struct tml_thrift *statistics,
				const struct tml_parquet_column *column,
				struct tml_parquet_bounds bounds)
{
	enum {
		NULL_COUNT = 3,
		MAX_VALUE = 5,
		MIN_VALUE = 6,
	};
	tml_thrift_i64(statistics, NULL_COUNT, column->is_present.count - column->values.count);
	if (bounds.are_known) {
		put_bound(statistics, MAX_VALUE, column, bounds.most, 0.0);
		put_bound(statistics, MIN_VALUE, column, bounds.least, -0.0);
	}
	tml_thrift_end(statistics);
}
