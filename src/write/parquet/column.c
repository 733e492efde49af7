#include "write/parquet/column.h"

#include <assert.h>

#include "model/cell.h"
#include "write/escape.h"
#include "write/records.h"

enum {
	INT64 = 2,
	DOUBLE = 5,
	BYTE_ARRAY = 6,
};

enum tml_parquet_type tml_parquet_type_of(const struct tml_column *column)
{
	if (column->kind == TML_COLUMN_ID || column->kind == TML_COLUMN_TIME)
		return TML_PARQUET_SIGNED;
	if (column->kind == TML_COLUMN_COUNT || column->kind == TML_COLUMN_DURATION)
		return TML_PARQUET_UNSIGNED;
	if (tml_kind_is_real(column->kind))
		return TML_PARQUET_REAL;
	return column->flags & TML_COLUMN_NESTED ? TML_PARQUET_JSON : TML_PARQUET_STRING;
}

unsigned tml_parquet_physical_type(enum tml_parquet_type type)
{
	if (type == TML_PARQUET_SIGNED || type == TML_PARQUET_UNSIGNED)
		return INT64;
	return type == TML_PARQUET_REAL ? DOUBLE : BYTE_ARRAY;
}

/** Returns where it starts. */
static size_t add_text(struct tml_parquet_column *column, const struct tml_column *source,
		       const struct tml_cell *cell)
{
	struct tml_buf *text = column->text;
	size_t start = text->size;
	uint32_t size = 0;
	tml_buf_put(text, &size, sizeof(size));
	enum tml_column_kind kind = tml_cell_kind(source, cell);
	if (tml_kind_is_number(kind))
		tml_put_number(text, kind, cell);
	else if (column->type == TML_PARQUET_JSON)
		tml_buf_put(text, cell->text, cell->size);
	else
		tml_escape_utf8(text, tml_cell_as_text(cell));
	// A value that is cut here is still too long for a page, and is refused there.
	size = (uint32_t)TML_MIN(text->size - start - sizeof(size), UINT32_MAX);
	if (!text->failed)
		memcpy(text->data + start, &size, sizeof(size));
	return start;
}

bool tml_parquet_column_reserve(struct tml_parquet_column *column, size_t row_count)
{
	return tml_vec_reserve(&column->is_present, row_count) &&
	       tml_vec_reserve(&column->values, row_count);
}

void tml_parquet_column_add(struct tml_parquet_column *column, const struct tml_column *source,
			    const struct tml_cell *cells, size_t count, size_t stride)
{
	assert(column->is_present.count + count <= column->is_present.capacity);
	bool is_text = tml_parquet_is_text(column);
	bool *is_present = column->is_present.data + column->is_present.count;
	uint64_t *value = column->values.data + column->values.count;
	for (size_t i = 0; i < count; i++) {
		const struct tml_cell *cell = &cells[i * stride];
		is_present[i] = cell->present;
		if (cell->present)
			*value++ = is_text ? add_text(column, source, cell) : cell->u;
	}
	column->is_present.count += count;
	column->values.count = (size_t)(value - column->values.data);
}

void tml_parquet_column_deinit(struct tml_parquet_column *column)
{
	tml_vec_deinit(&column->is_present);
	tml_vec_deinit(&column->values);
}
