#include "model/table.h"
#include "base/mishap.h"
#include "model/whole.h"

const struct tml_kind_label tml_column_kinds[] = {
	[TML_COLUMN_ID] = { "id", NULL },	   [TML_COLUMN_TIME] = { "time", "ns" },
	[TML_COLUMN_COUNT] = { "count", NULL },	   [TML_COLUMN_DURATION] = { "duration", "ns" },
	[TML_COLUMN_PERCENT] = { "percent", "%" }, [TML_COLUMN_REAL] = { "real", NULL },
	[TML_COLUMN_ENERGY] = { "energy", "J" },   [TML_COLUMN_AMOUNT] = { "amount", NULL },
	[TML_COLUMN_TEXT] = { "text", NULL },	   [TML_COLUMN_HISTOGRAM] = { "histogram", "ns" },
	[TML_COLUMN_MIXED] = { "mixed", NULL },	   [TML_COLUMN_NUMBER] = { "number", NULL },
};

void tml_rows_add(struct tml_rows *rows, const struct tml_cell *row)
{
	size_t total = (rows->count + 1) * rows->width;
	if (!tml_vec_reserve(&rows->cells, total)) {
		rows->failed = true;
		return;
	}
	memcpy(tml_rows_at(rows, rows->count++), row, rows->width * sizeof(*row));
	rows->cells.count = total;
}

struct tml_cell tml_rows_copy(struct tml_rows *rows, struct tml_text text)
{
	text.data = tml_arena_copy(&rows->arena, text.data, text.size);
	rows->failed |= !text.data || text.size > UINT32_MAX;
	return tml_cell_if(text.data, tml_cell_text(text));
}

void tml_rows_clear(struct tml_rows *rows)
{
	rows->count = rows->cells.count = 0;
	tml_arena_reset(&rows->arena);
}

void tml_rows_deinit(struct tml_rows *rows)
{
	tml_vec_deinit(&rows->cells);
	tml_arena_deinit(&rows->arena);
	rows->count = 0;
}

struct tml_error *tml_cursor_next(struct tml_cursor *cursor, struct tml_rows *rows)
{
	tml_rows_clear(rows);
	rows->width = cursor->column_count;
	while (!rows->count && !cursor->done && !cursor->pending && !rows->failed)
		cursor->pending = cursor->fill(cursor, rows);
	if (rows->failed)
		return tml_error_nomem();
	if (tml_is_mishap(cursor->pending)) // the rows may have been made from a state with gaps
		tml_rows_clear(rows);
	return rows->count ? NULL : TML_TAKE(cursor->pending);
}

void tml_cursor_close(struct tml_cursor *cursor)
{
	if (!cursor)
		return;
	tml_error_destroy(cursor->pending);
	cursor->destroy(cursor);
}

struct rows_cursor {
	struct tml_cursor cursor;
	struct tml_rows rows;
};

static struct tml_error *hand_over_rows(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct rows_cursor *self = (struct rows_cursor *)cursor;
	struct tml_rows empty = *rows;
	*rows = self->rows;
	self->rows = empty;
	cursor->done = true;
	return NULL;
}

static void destroy_rows_cursor(struct tml_cursor *cursor)
{
	struct rows_cursor *self = (struct rows_cursor *)cursor;
	tml_rows_deinit(&self->rows);
	free(self);
}

struct tml_error *tml_cursor_of_rows(const struct tml_column *columns, struct tml_rows *rows,
				     struct tml_cursor **ret)
{
	struct rows_cursor *self = malloc(sizeof(*self));
	if (!self) {
		tml_rows_deinit(rows);
		return tml_error_nomem();
	}
	self->cursor = (struct tml_cursor){ .columns = columns,
					    .column_count = rows->width,
					    .fill = hand_over_rows,
					    .destroy = destroy_rows_cursor };
	self->rows = *rows;
	*rows = (struct tml_rows){ 0 };
	*ret = &self->cursor;
	return NULL;
}

struct tml_error *tml_table_open(const struct tml_table *table, struct tml_source *source,
				 const struct tml_request *request, struct tml_cursor **ret)
{
	if (table->open)
		return table->open(source, request, ret);
	const struct tml_whole_table whole = { table->columns, table->column_count,
					       .make = table->make };
	return tml_whole_table_open(whole, source, request, ret);
}

int tml_column_find(const struct tml_column *columns, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++) {
		if (strcmp(columns[i].name, name) == 0)
			return (int)i;
	}
	return -1;
}
