#pragma once

#include "query/query.h"
#include "query/registry.h"

/** Goes through all rows of the table called @p name. */
static inline struct tml_error *ask(struct tml_source *source, const char *name,
				    const char *measure, struct tml_range range)
{
	const struct tml_table *table;
	TML_TRY(tml_table_find(name, &table));
	struct tml_query query = TML_WHOLE_TABLE;
	query.request.measure = measure;
	query.request.range = range;
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, table, source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
	} while (rows.count);
	return NULL;
}
