#include "api/result.h"

#include "kernel/tables.h"
#include "model/cell.h"
#include "profile/tables.h"
#include "query/asking.h"
#include "query/registry.h"
#include "query/settle.h"
#include "query/tables.h"
#include "sql/sql.h"

static struct tml_error *describe(struct tml_result *self)
{
	struct tml_arena *arena = &self->question.copies.arena;
	size_t count = self->cursor->column_count;
	self->columns = tml_arena_array(arena, count, sizeof(*self->columns));
	self->row = tml_arena_array(arena, count, sizeof(*self->row));
	if (!self->columns || !self->row)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++) {
		const struct tml_column *column = &self->cursor->columns[i];
		self->columns[i] = (struct tml_column_info){
			.name = column->name,
			.kind = tml_column_kinds[column->kind].name,
			.unit = tml_column_kinds[column->kind].unit,
			.description = column->doc,
			.type = tml_datum_type_of(column->kind),
			.is_key = column->flags & TML_COLUMN_KEY,
		};
	}
	return NULL;
}

static unsigned parts_of(const struct tml_table *table)
{
	return TML_TAKES_FILTER | TML_TAKES_SHAPE | TML_TAKES_GROUPING |
	       (table == &tml_events_table ? TML_TAKES_NAMES : 0) |
	       (tml_table_is_of_events(table) ? 0 : TML_TAKES_SAMPLES) |
	       (table == &tml_top_table ? TML_TAKES_CALLS : 0);
}

static struct tml_error *open_table(struct tml_trace *trace, const struct tml_table *table,
				    const char *glob, const char *const *at,
				    const struct tml_query_opts *opts, struct tml_result **ret)
{
	TML_TURN(trace);
	TML_TRY(tml_table_check(table, trace->source));
	TML_AUTO(tml_result_drop) struct tml_result *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	struct tml_question *question = &self->question;
	TML_TRY(tml_question_init(question, trace, opts, parts_of(table), table->name));
	struct tml_query *query = &question->query;
	query->request.path_glob = tml_copy_string(&question->copies, glob);
	TML_TRY(tml_copies_check(&question->copies));
	TML_TRY(tml_request_read_instants(&query->request, trace->source,
					  (struct tml_strings){ at, tml_list_count(at) },
					  &question->copies.arena));
	if (!query->sort)
		query->sort = tml_request_order(&query->request);
	TML_TRY(tml_query_run(query, table, trace->source, &self->cursor));
	TML_TRY(describe(self));
	*ret = TML_TAKE(self);
	return NULL;
}

struct tml_error *tml_trace_table(struct tml_trace *trace, const char *name,
				  const struct tml_query_opts *opts, struct tml_result **ret)
{
	const struct tml_table *table;
	TML_TRY(tml_table_find(name, &table));
	return open_table(trace, table, NULL, NULL, opts, ret);
}

struct tml_error *tml_trace_state(struct tml_trace *trace, const char *glob, const char *const *at,
				  const struct tml_query_opts *opts, struct tml_result **ret)
{
	return open_table(trace, &tml_state_table, glob, at, opts, ret);
}

struct tml_error *tml_trace_sql(struct tml_trace *trace, const char *sql,
				const struct tml_query_opts *opts, struct tml_result **ret)
{
	TML_TURN(trace);
	TML_AUTO(tml_result_drop) struct tml_result *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	TML_TRY(tml_question_init(&self->question, trace, opts, TML_TAKES_SAMPLES, "SQL"));
	TML_TRY(tml_sql_run(trace->source, &self->question.query.request, sql, &self->cursor));
	TML_TRY(describe(self));
	*ret = TML_TAKE(self);
	return NULL;
}

const struct tml_column_info *tml_result_column(const struct tml_result *result, size_t index)
{
	return index < result->cursor->column_count ? &result->columns[index] : NULL;
}

struct tml_error *tml_result_settle(struct tml_result *result)
{
	if (result->is_started)
		return tml_error_new(TML_ERROR_USAGE,
				     "some rows of the result have been read; ask for it again");
	struct tml_trace *trace = result->question.trace;
	TML_TURN(trace);
	TML_TRY(tml_cursor_settle(&result->cursor, TML_NO_LIMIT, &trace->source->options.monitor));
	return describe(result);
}

struct tml_error *tml_result_next_batch(struct tml_result *result)
{
	TML_TURN(result->question.trace);
	result->is_started = true;
	result->next_row = 0;
	return tml_cursor_next(result->cursor, &result->batch);
}

struct tml_error *tml_result_next(struct tml_result *result, const struct tml_datum **ret)
{
	*ret = NULL;
	if (result->next_row == result->batch.count)
		TML_TRY(tml_result_next_batch(result));
	if (!result->batch.count)
		return NULL;
	const struct tml_cell *cells = tml_rows_at(&result->batch, result->next_row++);
	for (size_t i = 0; i < result->batch.width; i++)
		result->row[i] = tml_datum_of(tml_cell_kind(&result->cursor->columns[i], &cells[i]),
					      &cells[i]);
	*ret = result->row;
	return NULL;
}

void tml_result_close(struct tml_result *result)
{
	if (!result)
		return;
	if (result->cursor) {
		TML_TURN(result->question.trace);
		tml_cursor_close(result->cursor);
	}
	tml_rows_deinit(&result->batch);
	tml_question_deinit(&result->question);
	free(result);
}
