#include "model/whole.h"

struct whole_cursor {
	struct tml_cursor cursor;
	struct tml_whole_table table;
	struct tml_source *source;
	const struct tml_request *request;
	struct tml_column columns[];
};

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	const struct whole_cursor *self = (struct whole_cursor *)cursor;
	cursor->done = true;
	struct tml_error *err = self->table.make(self->source, self->request, rows);
	if (err)
		tml_rows_clear(rows);
	return err;
}

static void destroy(struct tml_cursor *cursor)
{
	free(cursor);
}

struct tml_error *tml_whole_table_open(struct tml_whole_table table, struct tml_source *source,
				       const struct tml_request *request, struct tml_cursor **ret)
{
	struct whole_cursor *self =
		malloc(sizeof(*self) + table.column_count * sizeof(*table.columns));
	if (!self)
		return tml_error_nomem();
	*self = (struct whole_cursor){ { self->columns, table.column_count, fill,
					 .destroy = destroy },
				       table,
				       source,
				       request };
	for (size_t i = 0; i < table.column_count; i++) {
		self->columns[i] = table.columns[i];
		if (table.columns[i].kind == TML_COLUMN_AMOUNT)
			self->columns[i].kind = table.amount_kind;
	}
	*ret = &self->cursor;
	return NULL;
}
