#include "write/parquet/column.h"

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

/** Returns where the text ends. */
static size_t add_text(struct tml_parquet_column *column, const struct tml_column *source,
		       const struct tml_cell *cell)
{
	enum tml_column_kind kind = tml_cell_kind(source, cell);
	if (tml_kind_is_number(kind))
		tml_put_number(&column->text, kind, cell);
	else if (column->type == TML_PARQUET_JSON)
		tml_buf_put(&column->text, cell->text, cell->size);
	else
		tml_escape_utf8(&column->text, tml_cell_as_text(cell));
	return column->text.size;
}

bool tml_parquet_column_add(struct tml_parquet_column *column, const struct tml_column *source,
			    const struct tml_cell *cells, size_t count, size_t stride)
{
	if (!tml_vec_reserve(&column->is_present, column->is_present.count + count) ||
	    !tml_vec_reserve(&column->values, column->values.count + count))
		return false;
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
	if (is_text)
		tml_buf_reserve(&column->text, 0); // so that even empty text has an address
	return !column->text.failed;
}

void tml_parquet_column_clear(struct tml_parquet_column *column)
{
	// Or else every column would hold on to the most that it has ever needed.
	if (column->values.count < column->values.capacity / 3)
		tml_vec_deinit(&column->values);
	if (column->text.size < column->text.capacity / 3)
		tml_buf_deinit(&column->text);
	column->is_present.count = column->values.count = column->text.size = 0;
}

void tml_parquet_column_deinit(struct tml_parquet_column *column)
{
	tml_vec_deinit(&column->is_present);
	tml_vec_deinit(&column->values);
	tml_buf_deinit(&column->text);
}
