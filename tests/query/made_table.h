/** A table of given rows, which notes how it is read. */
#pragma once

#include "query/query.h"

enum {
	MADE_ID,
	MADE_TIME,
	MADE_COUNT,
	MADE_SHARE,
	MADE_NAME,
	MADE_ANY,
	MADE_WIDTH,
};

static const struct tml_column made_columns[MADE_WIDTH] = {
	{ .name = "id", .kind = TML_COLUMN_ID },
	{ .name = "time_ns", .kind = TML_COLUMN_TIME },
	{ .name = "count", .kind = TML_COLUMN_COUNT },
	{ .name = "share", .kind = TML_COLUMN_PERCENT },
	{ .name = "name", .kind = TML_COLUMN_TEXT },
	{ .name = "any", .kind = TML_COLUMN_MIXED, .flags = TML_COLUMN_DETAIL },
};

struct made_source {
	struct tml_source source;
	struct tml_cell (*rows)[MADE_WIDTH];
	size_t row_count;
	bool fails; /**< After the last row. */

	size_t rows_read;
	struct tml_request request; /**< As it was when the latest cursor opened. */
};

struct made_cursor {
	struct tml_cursor cursor;
	struct made_source *made;
};

static inline struct tml_error *made_fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct made_source *made = ((struct made_cursor *)cursor)->made;
	while (rows->count < 2 && made->rows_read < made->row_count)
		tml_rows_add(rows, made->rows[made->rows_read++]);
	cursor->done = made->rows_read == made->row_count;
	return cursor->done && made->fails ? tml_error_new(TML_ERROR_DAMAGED, "cut short") : NULL;
}

static inline void made_destroy(struct tml_cursor *cursor)
{
	free(cursor);
}

/** With a grouping, it has only the first three columns. */
static inline struct tml_error *
made_open(struct tml_source *source, const struct tml_request *request, struct tml_cursor **ret)
{
	struct made_cursor *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	self->cursor = (struct tml_cursor){ .columns = made_columns,
					    .column_count = request->by ? MADE_SHARE : MADE_WIDTH,
					    .fill = made_fill,
					    .destroy = made_destroy };
	self->made = (struct made_source *)source;
	self->made->rows_read = 0;
	self->made->request = *request;
	*ret = &self->cursor;
	return NULL;
}

static const struct tml_table made_table = {
	.name = "made",
	.columns = made_columns,
	.column_count = MADE_WIDTH,
	.groupings = (const char *const[]){ "cpu", "thread", NULL },
	.open = made_open,
};

/** Four rows in a trace that runs from 10 s to 13 s. The last is null but for its id. */
static inline struct made_source made_sample(struct tml_cell rows[4][MADE_WIDTH])
{
	static const char *const names[] = { "read", "write", "read" };
	static const uint64_t counts[] = { 5, 9, 7 };
	memset(rows, 0, 4 * sizeof(*rows));
	for (int i = 0; i < 3; i++) {
		rows[i][MADE_TIME] = tml_cell_int((10 + i) * INT64_C(1000000000));
		rows[i][MADE_COUNT] = tml_cell_uint(counts[i]);
		rows[i][MADE_SHARE] = tml_cell_real(i * 12.5);
		rows[i][MADE_NAME] = tml_cell_string(names[i]);
		rows[i][MADE_ANY] = rows[i][MADE_COUNT + i];
		rows[i][MADE_ANY].kind = made_columns[MADE_COUNT + i].kind;
	}
	for (int i = 0; i < 4; i++)
		rows[i][MADE_ID] = tml_cell_int(i);
	return (struct made_source){
		.source = { .has_bounds = true, .bounds = { 10000000000, 13000000000 } },
		.rows = rows,
		.row_count = 4,
	};
}
