#include "query/query.h"

#include "base/suggest.h"
#include "query/pack.h"
#include "query/plan.h"
#include "query/profiles.h"
#include "query/sorter.h"

enum {
	SORTED_BATCH_BYTES = 1 << 15
};

struct query_cursor {
	struct tml_cursor cursor;
	struct tml_query query;
	const struct tml_source *source; /**< Or NULL. */
	struct tml_plan plan;
	struct tml_cursor *input;
	struct tml_rows batch; /**< From `input`. */
	uint64_t match_count;  /**< Of the rows that passed the filters so far. */
	struct tml_column *columns;
	struct tml_cell *row; /**< Room for one of the result. */

	struct tml_sorter sorter;
	struct tml_buf record;
	bool has_read_all;
};

/** Some filters are valid, but were probably meant otherwise if nothing passes them. */
static void explain_no_match(const struct tml_query *query, const struct tml_monitor *monitor)
{
	for (size_t i = 0; i < query->condition_count; i++) {
		const char *name = query->conditions[i].name, *text = query->conditions[i].text;
		if (strcasestr(text, " and "))
			tml_warn(monitor,
				 "all of '%s' is taken as one value; for several "
				 "conditions, repeat --where",
				 text);
		else if (query->conditions[i].op == TML_OP_EQUAL && strchr(text, '*'))
			tml_warn(monitor, "= takes '%s' literally; for a glob write '%s~%s'", text,
				 name, text);
	}
	for (size_t i = 0; i < query->request.comms.count; i++) {
		const char *glob = query->request.comms.globs[i];
		if (strchr(glob, ','))
			tml_warn(monitor,
				 "all of '%s' is taken as one name; for several, repeat "
				 "--comm",
				 glob);
	}
}

static void finish(struct query_cursor *self)
{
	const struct tml_query *query = &self->query;
	self->cursor.done = true;
	if (!self->match_count && query->limit && self->source)
		explain_no_match(query, &self->source->options.monitor);
	if (query->omitted_rows)
		*query->omitted_rows = self->match_count - TML_MIN(self->match_count, query->limit);
}

static bool is_satisfied(const struct query_cursor *self)
{
	return self->match_count >= self->query.limit && !self->query.omitted_rows;
}

static struct tml_error *fill_in_order(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct query_cursor *self = (struct query_cursor *)cursor;
	if (!is_satisfied(self))
		TML_TRY(tml_cursor_next(self->input, &self->batch));
	for (size_t i = 0; i < self->batch.count; i++) {
		const struct tml_cell *row = tml_rows_at(&self->batch, i);
		if (!tml_plan_allows(&self->plan, self->input->columns, row) ||
		    self->match_count++ >= self->query.limit)
			continue;
		for (size_t j = 0; j < cursor->column_count; j++)
			self->row[j] = row[self->plan.shown.data[j]];
		tml_rows_add(rows, self->row);
	}
	if (!self->batch.count || is_satisfied(self))
		finish(self);
	return NULL;
}

/** A record is the row's keys, then its ordinal to keep ties in order, then the cells to show. */
static struct tml_error *add_to_sorter(struct query_cursor *self, const struct tml_cell *row)
{
	const struct tml_column *columns = self->input->columns;
	struct tml_buf *record = &self->record;
	record->size = 0;
	tml_vec_each(key, &self->plan.keys)
		tml_pack_key(record, &columns[key->column], &row[key->column], key->is_descending);
	tml_pack_ordinal(record, self->match_count++);
	TML_TRY(tml_buf_check(record));
	if (!tml_sorter_wants(&self->sorter, tml_buf_text(record)))
		return NULL;
	tml_vec_each(shown, &self->plan.shown)
		tml_pack_cell(record, &columns[*shown], &row[*shown]);
	TML_TRY(tml_buf_check(record));
	return tml_sorter_add(&self->sorter, tml_buf_text(record));
}

static struct tml_error *read_all(struct query_cursor *self)
{
	do {
		TML_TRY(tml_cursor_next(self->input, &self->batch));
		for (size_t i = 0; i < self->batch.count; i++) {
			const struct tml_cell *row = tml_rows_at(&self->batch, i);
			if (tml_plan_allows(&self->plan, self->input->columns, row))
				TML_TRY(add_to_sorter(self, row));
		}
	} while (self->batch.count);
	self->has_read_all = true;
	return NULL;
}

static struct tml_error *fill_sorted(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct query_cursor *self = (struct query_cursor *)cursor;
	if (!self->has_read_all)
		TML_TRY(read_all(self));
	for (size_t bytes = 0; bytes < SORTED_BATCH_BYTES;) {
		struct tml_text record;
		TML_TRY(tml_sorter_take(&self->sorter, &record));
		if (!record.size) {
			finish(self);
			break;
		}
		bytes += record.size;
		for (size_t i = cursor->column_count; i > 0; i--)
			self->row[i - 1] = tml_unpack_cell(&record, rows);
		tml_rows_add(rows, self->row);
	}
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	struct query_cursor *self = (struct query_cursor *)cursor;
	tml_cursor_close(self->input);
	tml_rows_deinit(&self->batch);
	tml_plan_deinit(&self->plan);
	tml_sorter_deinit(&self->sorter);
	tml_buf_deinit(&self->record);
	free(self->columns);
	free(self->row);
	free(self);
}

static struct tml_error *check_grouping(const struct tml_table *table, const char *by)
{
	if (!table->groupings)
		return tml_error_new(TML_ERROR_USAGE, "%s has no groupings; leave out --by",
				     table->name);
	struct tml_suggestion suggestion = { .typed = by };
	TML_AUTO(tml_buf_deinit) struct tml_buf known = { 0 };
	for (const char *const *name = table->groupings; *name; name++) {
		if (strcmp(*name, by) == 0)
			return NULL;
		tml_suggestion_offer(&suggestion, *name);
		tml_buf_printf(&known, "%s%s", known.size ? "|" : "use --by ", *name);
	}
	struct tml_error *err =
		tml_error_new(TML_ERROR_USAGE, "%s cannot be grouped by '%s'", table->name, by);
	return tml_suggestion_add(&suggestion, err, tml_buf_string(&known));
}

/** Only an open cursor knows its columns, so a request that depends on them opens a second. */
static struct tml_error *open_input(struct query_cursor *self, const struct tml_table *table,
				    struct tml_source *source)
{
	struct tml_request *request = &self->query.request;
	TML_TRY(tml_table_open(table, source, request, &self->input));
	TML_TRY(tml_plan_init(&self->plan, &self->query, table, self->input, source));
	uint64_t unused = tml_plan_unused_columns(&self->plan, self->input->column_count);
	if (!unused && !self->plan.field_conditions.count)
		return NULL;
	tml_cursor_close(TML_TAKE(self->input));
	request->unused_columns = unused;
	request->field_conditions = self->plan.field_conditions.data;
	request->field_condition_count = self->plan.field_conditions.count;
	return tml_table_open(table, source, request, &self->input);
}

static struct tml_error *shape_result(struct query_cursor *self)
{
	size_t count = self->plan.shown.count;
	self->columns = calloc(count, sizeof(*self->columns));
	self->row = calloc(count, sizeof(*self->row));
	if (!self->columns || !self->row)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++)
		self->columns[i] = self->input->columns[self->plan.shown.data[i]];
	self->cursor.columns = self->columns;
	self->cursor.column_count = count;
	self->cursor.is_live = self->input->is_live && !self->plan.keys.count;
	self->cursor.fill =
		self->plan.keys.count && self->query.limit ? fill_sorted : fill_in_order;
	return NULL;
}

static struct tml_error *check_content(const struct tml_table *table,
				       const struct tml_source *source)
{
	if (table->flags & TML_TABLE_OF_ANYTHING)
		return NULL;
	bool wants_samples = table->flags & TML_TABLE_OF_SAMPLES;
	if (wants_samples ? !tml_source_has_samples(source) : !tml_source_has_events(source))
		return tml_error_new(TML_ERROR_MISSING, "%s: it %s; try 'tracemill report' on it",
				     source->path,
				     wants_samples ? "is a trace of events, with no sampled stacks"
						   : "is a profile, with no events");
	return wants_samples && source->sample_ops ? source->sample_ops->check(source) : NULL;
}

struct tml_error *tml_table_check(const struct tml_table *table, const struct tml_source *source)
{
	TML_TRY(check_content(table, source));
	return table->check ? table->check(source) : NULL;
}

struct tml_error *tml_query_run(const struct tml_query *query, const struct tml_table *table,
				struct tml_source *source, struct tml_cursor **ret)
{
	if (query->request.by)
		TML_TRY(check_grouping(table, query->request.by));
	if (source)
		TML_TRY(tml_table_check(table, source));
	if (source && table->flags & TML_TABLE_OF_SAMPLES)
		TML_TRY(tml_source_load_samples(source));
	if (source && table->flags & TML_TABLE_READS_ENERGY)
		TML_TRY(tml_source_load_energy(source));
	struct query_cursor *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct query_cursor){
		.cursor.destroy = destroy,
		.query = *query,
		.source = source,
		.sorter = { .limit = query->limit, .memory = query->sort_memory },
	};
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = &self->cursor;
	TML_TRY(open_input(self, table, source));
	TML_TRY(shape_result(self));
	*ret = TML_TAKE(cursor);
	return NULL;
}
