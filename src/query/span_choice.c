#include "query/span_choice.h"

#include <endian.h>

#include "base/suggest.h"
#include "kernel/tables.h"
#include "model/cell.h"
#include "query/sorter.h"

#define COLUMNS "tid,start_ns,end_ns,name,key"

enum {
	TID,
	START,
	END,
	NAME,
	KEY,
};

/** Makes the condition that lets through the spans that answer to @p name. */
static struct tml_error *match_name(const struct tml_source *source, const char *name,
				    struct tml_arena *arena, struct tml_condition *ret)
{
	TML_TRY(tml_table_check(&tml_spans_table, source));
	TML_AUTO(tml_span_rules_deinit) struct tml_span_rules rules = { 0 };
	TML_TRY(tml_span_rules_bind(source, &rules));
	*ret = (struct tml_condition){ "name", TML_OP_EQUAL, .text = name };
	if (tml_intern_find(&rules.names, tml_text_of(name)))
		return NULL;
	struct tml_suggestion suggestion = { .typed = name };
	size_t match_count = 0;
	tml_vec_each(rule, &rules.rules) {
		const char *colon = strrchr(rule->name, ':');
		if (tml_name_answers_to(rule->name, name)) {
			ret->op = match_count++ ? TML_OP_GLOB : TML_OP_EQUAL;
			ret->text = ret->op == TML_OP_GLOB ? tml_arena_printf(arena, "*:%s", name)
							   : tml_arena_strdup(arena, rule->name);
		}
		tml_suggestion_offer(&suggestion,
				     colon && !strchr(name, ':') ? colon + 1 : rule->name);
	}
	if (match_count)
		return ret->text ? NULL : tml_error_nomem();
	struct tml_error *err =
		tml_error_new(TML_ERROR_QUERY, "%s: no span is called '%s'", source->path, name);
	return tml_suggestion_add(&suggestion, err, "'report span-latency' lists their names");
}

static struct tml_condition against_zero(const char *column, enum tml_operator op)
{
	return (struct tml_condition){ column, op, "0", .is_number = true, .is_integer = true };
}

static struct tml_error *keep_slowest(const struct tml_cell *row, struct tml_span_choice *choice)
{
	struct tml_text name = tml_cell_as_text(&row[NAME]);
	choice->name = tml_arena_copy(&choice->arena, name.data, name.size);
	const struct tml_stored_span span = { (int32_t)row[TID].i, row[START].i, row[END].i,
					      choice->name, tml_cell_as_text(&row[KEY]) };
	return span.name ? tml_span_keep(&span, &choice->arena, &choice->slowest)
			 : tml_error_nomem();
}

/** Filters may ask for any field, which only the trace has. So this takes a pass over it. */
static struct tml_error *pick_from_table(struct tml_source *source, struct tml_query query,
					 struct tml_condition name, struct tml_span_choice *choice)
{
	TML_AUTO_FREE struct tml_condition *conditions =
		calloc(query.condition_count + 3, sizeof(*conditions));
	if (!conditions)
		return tml_error_nomem();
	for (size_t i = 0; i < query.condition_count; i++)
		conditions[i] = query.conditions[i];
	conditions[query.condition_count++] = name;
	// Null cells meet no condition.
	conditions[query.condition_count++] = against_zero("depth", TML_OP_GREATER_EQUAL);
	conditions[query.condition_count++] = against_zero("tid", TML_OP_GREATER);
	uint64_t omitted = 0;
	query.conditions = conditions;
	query.request.by = NULL;
	query.columns = COLUMNS;
	query.sort = "duration_ns:desc,start_ns,tid";
	query.limit = 1;
	query.omitted_rows = &omitted;

	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, &tml_spans_table, source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		if (rows.count)
			TML_TRY(keep_slowest(tml_rows_at(&rows, 0), choice));
		choice->allowed_count += rows.count;
	} while (rows.count);
	choice->allowed_count += omitted;
	return NULL;
}

/** What a span is sorted by, in big-endian words. Its key follows. */
struct sort_key {
	uint64_t shortness, start, tid;
};

#define SIGN_BIT (UINT64_C(1) << 63)

/** The spans of one name, slowest first. */
struct ranking {
	const char *name;
	struct tml_sorter sorter;
	struct tml_buf record;
	uint64_t count;
};

static void ranking_deinit(struct ranking *self)
{
	tml_sorter_deinit(&self->sorter);
	tml_buf_deinit(&self->record);
}

static struct tml_error *rank(void *context, const struct tml_stored_span *span)
{
	struct ranking *self = context;
	if (strcmp(span->name, self->name) != 0)
		return NULL;
	const struct sort_key key = { htobe64(~tml_elapsed(span->start_ns, span->end_ns)),
				      htobe64((uint64_t)span->start_ns ^ SIGN_BIT),
				      htobe64((uint64_t)span->tid) };
	self->record.size = 0;
	tml_buf_put(&self->record, &key, sizeof(key));
	tml_buf_put(&self->record, span->key.data, span->key.size);
	TML_TRY(tml_buf_check(&self->record));
	self->count++;
	return tml_sorter_add(&self->sorter, tml_buf_text(&self->record));
}

static struct tml_error *keep_ranked(struct tml_text record, struct tml_span_choice *choice,
				     struct tml_kept_span *ret)
{
	struct sort_key key;
	memcpy(&key, record.data, sizeof(key));
	uint64_t start = be64toh(key.start) ^ SIGN_BIT;
	const struct tml_stored_span span = { (int32_t)be64toh(key.tid),
					      (int64_t)start,
					      (int64_t)(start + ~be64toh(key.shortness)),
					      choice->name,
					      { record.data + sizeof(key),
						record.size - sizeof(key) } };
	return tml_span_keep(&span, &choice->arena, ret);
}

/** Picks the median of the spans with the choice's name, and the slowest if it has none yet. */
static struct tml_error *pick_from_index(struct tml_source *source, size_t memory,
					 struct tml_span_choice *choice)
{
	TML_AUTO(tml_span_store_close) struct tml_span_store store = { 0 };
	TML_TRY(tml_span_store_open(&store, source));
	TML_AUTO(ranking_deinit)
	struct ranking ranking = { choice->name, .sorter = { TML_NO_LIMIT, .memory = memory } };
	TML_TRY(tml_span_store_query(&store, TML_ALL_TIME,
				     (struct tml_span_visitor){ rank, &ranking }));
	choice->count = ranking.count;
	if (!ranking.count)
		return NULL;
	struct tml_text record;
	TML_TRY(tml_sorter_take(&ranking.sorter, &record));
	if (!choice->allowed_count) {
		choice->allowed_count = ranking.count;
		TML_TRY(keep_ranked(record, choice, &choice->slowest));
	}
	for (uint64_t i = 0; i < ranking.count / 2; i++)
		TML_TRY(tml_sorter_take(&ranking.sorter, &record));
	return keep_ranked(record, choice, &choice->typical);
}

static bool is_narrowed(const struct tml_query *query)
{
	const struct tml_request *request = &query->request;
	return query->condition_count || !tml_range_is_all(request->range) || request->cpus.count ||
	       tml_request_filters_threads(request);
}

struct tml_error *tml_span_choose(struct tml_source *source, const struct tml_query *query,
				  const char *name, struct tml_span_choice *ret)
{
	*ret = (struct tml_span_choice){ 0 };
	struct tml_condition named = { 0 };
	TML_TRY(match_name(source, name, &ret->arena, &named));
	if (is_narrowed(query) || named.op != TML_OP_EQUAL)
		TML_TRY(pick_from_table(source, *query, named, ret));
	else
		ret->name = named.text;
	if (ret->name)
		TML_TRY(pick_from_index(source, query->sort_memory, ret));
	if (ret->count)
		return NULL;
	return tml_error_new(TML_ERROR_QUERY,
			     "%s: no span called '%s'%s begins and ends on one known thread; "
			     "'report spans' lists them",
			     source->path, name,
			     is_narrowed(query) ? " that the filters allow" : "");
}

struct search {
	int64_t tid;
	struct tml_range range;
	struct tml_span_choice *choice;
};

static struct tml_error *keep_if_sought(void *context, const struct tml_stored_span *span)
{
	const struct search *search = context;
	struct tml_span_choice *choice = search->choice;
	if (choice->name || span->tid != search->tid || span->start_ns != search->range.begin_ns ||
	    span->end_ns != search->range.end_ns)
		return NULL;
	choice->name = tml_arena_strdup(&choice->arena, span->name);
	choice->allowed_count = 1;
	return choice->name ? tml_span_keep(span, &choice->arena, &choice->slowest)
			    : tml_error_nomem();
}

struct tml_error *tml_span_choose_at(struct tml_source *source, int64_t tid, struct tml_range range,
				     struct tml_span_choice *ret)
{
	*ret = (struct tml_span_choice){ 0 };
	TML_AUTO(tml_span_store_close) struct tml_span_store store = { 0 };
	TML_TRY(tml_span_store_open(&store, source));
	struct search search = { tid, range, ret };
	TML_TRY(tml_span_store_query(&store, range,
				     (struct tml_span_visitor){ keep_if_sought, &search }));
	return ret->name ? pick_from_index(source, TML_WHOLE_TABLE.sort_memory, ret) : NULL;
}

void tml_span_choice_deinit(struct tml_span_choice *choice)
{
	tml_arena_deinit(&choice->arena);
}
