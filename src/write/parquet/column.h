/** The values of one column in one row group, before they are encoded. */
#pragma once

#include "base/buf.h"
#include "model/table.h"

/** How a column is stored, and how its values compare. */
enum tml_parquet_type {
	TML_PARQUET_SIGNED,
	TML_PARQUET_UNSIGNED,
	TML_PARQUET_REAL,
	TML_PARQUET_STRING,
	TML_PARQUET_JSON,
};

/** Start from `{ .name = name, .type = type }`. */
struct tml_parquet_column {
	const char *name;
	enum tml_parquet_type type;
	TML_VEC(bool) is_present; /**< For each row. */
	/** For each value that is present: its bits, or where it ends in `text`. */
	TML_VEC(uint64_t) values;
	struct tml_buf text;
};

enum tml_parquet_type tml_parquet_type_of(const struct tml_column *column);

/** As parquet.thrift's Type. */
unsigned tml_parquet_physical_type(enum tml_parquet_type type);

static inline bool tml_parquet_is_text(const struct tml_parquet_column *column)
{
	return column->type == TML_PARQUET_STRING || column->type == TML_PARQUET_JSON;
}

/** The value at @p index of a column of text. */
static inline struct tml_text tml_parquet_text(const struct tml_parquet_column *column,
					       size_t index)
{
	size_t start = index ? column->values.data[index - 1] : 0;
	return (struct tml_text){ column->text.data + start, column->values.data[index] - start };
}

/** Appends @p count cells of @p source, which lie @p stride apart. False if memory is short. */
bool tml_parquet_column_add(struct tml_parquet_column *column, const struct tml_column *source,
			    const struct tml_cell *cells, size_t count, size_t stride);

/** Drops the values, and keeps the memory if they made good use of it. */
void tml_parquet_column_clear(struct tml_parquet_column *column);
void tml_parquet_column_deinit(struct tml_parquet_column *column);
