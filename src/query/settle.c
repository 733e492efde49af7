#include "query/settle.h"

#include "base/spool.h"
#include "model/cell.h"
#include "query/pack.h"

enum {
	BATCH_CELLS = 1 << 12
};

/** What the cells of a column have shown so far. */
struct evidence {
	unsigned kinds; // a bit for each
	bool has_text, has_real, has_number;
	bool needs_sign, needs_top_bit, needs_more_than_real;
};

struct settled_cursor {
	struct tml_cursor cursor;
	struct tml_cursor *input; // which owns the names of the columns
	const struct tml_monitor *monitor;
	TML_VEC(struct tml_column) columns;
	TML_VEC(struct evidence) evidence;
	TML_VEC(struct tml_cell) row;
	struct tml_spool spool; // each row as its size and then its packed cells
	struct tml_spool_reader reader;
	struct tml_text rest;
	bool has_read_all, has_emptied_spool;
};

static bool is_unsettled(const struct tml_column *column)
{
	return column->kind == TML_COLUMN_MIXED || column->kind == TML_COLUMN_NUMBER;
}

static void note(struct evidence *evidence, const struct tml_cell *cell)
{
	evidence->kinds |= 1U << cell->kind;
	evidence->has_number |= tml_kind_is_number(cell->kind);
	if (!tml_kind_is_number(cell->kind)) {
		evidence->has_text = true;
	} else if (tml_kind_is_real(cell->kind)) {
		evidence->has_real = true;
	} else {
		__int128 value = tml_cell_as_integer(cell->kind, cell);
		evidence->needs_sign |= value < 0;
		evidence->needs_top_bit |= value > INT64_MAX;
		evidence->needs_more_than_real |= (__int128)(double)value != value;
	}
}

static enum tml_column_kind choose_kind(const struct tml_column *column, struct evidence evidence)
{
	if (!evidence.kinds)
		return column->kind == TML_COLUMN_NUMBER ? TML_COLUMN_REAL : TML_COLUMN_MIXED;
	if (__builtin_popcount(evidence.kinds) == 1)
		return (enum tml_column_kind)__builtin_ctz(evidence.kinds);
	if (evidence.has_text)
		return evidence.has_number ? TML_COLUMN_MIXED : TML_COLUMN_TEXT;
	if (evidence.has_real)
		return evidence.needs_more_than_real ? TML_COLUMN_MIXED : TML_COLUMN_REAL;
	if (evidence.needs_top_bit)
		return evidence.needs_sign ? TML_COLUMN_MIXED : TML_COLUMN_COUNT;
	return TML_COLUMN_ID;
}

static struct tml_error *keep_row(struct settled_cursor *self, const struct tml_cell *row,
				  struct tml_buf *packed)
{
	packed->size = 0;
	for (size_t i = 0; i < self->input->column_count; i++) {
		const struct tml_column *column = &self->input->columns[i];
		if (row[i].present && is_unsettled(column))
			note(&self->evidence.data[i], &row[i]);
		tml_pack_cell(packed, column, &row[i]);
	}
	tml_buf_put_varint(&self->spool.tail, packed->size);
	tml_buf_put(&self->spool.tail, packed->data, packed->size);
	tml_spool_end_record(&self->spool);
	return tml_buf_check(packed);
}

static struct tml_error *read_ahead(struct settled_cursor *self, uint64_t most_rows)
{
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf packed = { 0 };
	for (uint64_t count = 0; count < most_rows && !self->has_read_all; count += rows.count) {
		TML_TRY(tml_cursor_next(self->input, &rows));
		for (size_t i = 0; i < rows.count; i++)
			TML_TRY(keep_row(self, tml_rows_at(&rows, i), &packed));
		TML_TRY(tml_spool_check(&self->spool));
		self->has_read_all = !rows.count;
	}
	return NULL;
}

static void take_row(struct settled_cursor *self, struct tml_rows *rows)
{
	const uint8_t *pos = (const uint8_t *)self->rest.data, *end = pos + self->rest.size;
	uint64_t size = 0;
	tml_varint_get(&pos, end, &size);
	struct tml_text packed = { (const char *)pos, size };
	self->rest = (struct tml_text){ packed.data + size, (size_t)(end - pos) - size };
	for (size_t i = rows->width; i--;) {
		struct tml_cell cell = tml_unpack_cell(&packed, rows);
		if (cell.present && tml_kind_is_real(self->columns.data[i].kind) &&
		    !tml_kind_is_real(cell.kind))
			cell = tml_cell_real((double)tml_cell_as_integer(cell.kind, &cell));
		self->row.data[i] = cell;
	}
	tml_rows_add(rows, self->row.data);
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct settled_cursor *self = (struct settled_cursor *)cursor;
	TML_TRY(tml_check_cancel(self->monitor));
	if (!self->rest.size && !self->has_emptied_spool)
		TML_TRY(tml_spool_next(&self->reader, &self->rest));
	self->has_emptied_spool = !self->rest.size;
	if (self->has_emptied_spool) {
		TML_TRY(tml_cursor_next(self->input, rows));
		cursor->done = !rows->count;
	}
	while (self->rest.size && rows->cells.count < BATCH_CELLS)
		take_row(self, rows);
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	struct settled_cursor *self = (struct settled_cursor *)cursor;
	tml_cursor_close(self->input);
	tml_vec_deinit(&self->columns);
	tml_vec_deinit(&self->evidence);
	tml_vec_deinit(&self->row);
	tml_spool_reader_deinit(&self->reader);
	tml_spool_deinit(&self->spool);
	free(self);
}

struct tml_error *tml_cursor_settle(struct tml_cursor **cursor, uint64_t most_rows,
				    const struct tml_monitor *monitor)
{
	struct tml_cursor *input = *cursor;
	size_t width = input->column_count, first = 0;
	while (first < width && !is_unsettled(&input->columns[first]))
		first++;
	if (first == width)
		return NULL;

	struct settled_cursor *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct settled_cursor){
		.cursor = { .column_count = width, .fill = fill, .destroy = destroy },
		.input = input,
		.monitor = monitor,
		.reader.spool = &self->spool,
	};
	*cursor = &self->cursor;
	if (!tml_vec_cover(&self->columns, width - 1) || !tml_vec_cover(&self->row, width - 1) ||
	    !tml_vec_cover(&self->evidence, width - 1))
		return tml_error_nomem();
	TML_TRY(read_ahead(self, most_rows));
	for (size_t i = 0; i < width; i++) {
		struct tml_column *column = &self->columns.data[i];
		*column = input->columns[i];
		if (self->has_read_all && is_unsettled(column))
			column->kind = choose_kind(column, self->evidence.data[i]);
	}
	self->cursor.columns = self->columns.data;
	return NULL;
}
