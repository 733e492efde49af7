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

struct tml_parquet_column {
	const char *name;
	enum tml_parquet_type type;
	/** Shared with the group's other columns. Each value follows its size, a uint32_t. */
	struct tml_buf *text;
	TML_VEC(bool) is_present; /**< For each row. */
	/** For each value that is present: its bits, or where it starts in `text`. */
	TML_VEC(uint64_t) values;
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
	const char *start = column->text->data + column->values.data[index];
	uint32_t size;
	memcpy(&size, start, sizeof(size));
	return (struct tml_text){ start + sizeof(size), size };
}

/** Makes room for @p row_count rows, once and for all. False if memory is short. */
bool tml_parquet_column_reserve(struct tml_parquet_column *column, size_t row_count);

/** Appends @p count cells of @p source, which lie @p stride apart. Check `text` afterwards. */
void tml_parquet_column_add(struct tml_parquet_column *column, const struct tml_column *source,
			    const struct tml_cell *cells, size_t count, size_t stride);

void tml_parquet_column_deinit(struct tml_parquet_column *column);
