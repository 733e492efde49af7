#include "query/tables/whole.h"

struct whole_cursor {
	struct tml_cursor cursor;
	struct tml_whole_table table;
	struct tml_source *source;
	const struct tml_request *request;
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
	struct whole_cursor *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct whole_cursor){ { table.columns, table.column_count, fill,
					 .destroy = destroy },
				       table,
				       source,
				       request };
	*ret = &self->cursor;
	return NULL;
}
