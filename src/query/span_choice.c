#include "query/span_choice.h"

#include "base/suggest.h"
#include "kernel/spans/rules.h"
#include "kernel/tables.h"
#include "model/cell.h"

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
	tml_vec_each(rule, &rules.rules) {
		const char *colon = strrchr(rule->name, ':');
		if (tml_name_answers_to(rule->name, name)) {
			ret->op = TML_OP_GLOB;
			ret->text = tml_arena_printf(arena, "*:%s", name);
			return ret->text ? NULL : tml_error_nomem();
		}
		tml_suggestion_offer(&suggestion,
				     colon && !strchr(name, ':') ? colon + 1 : rule->name);
	}
	struct tml_error *err =
		tml_error_new(TML_ERROR_QUERY, "%s: no span is called '%s'", source->path, name);
	return tml_suggestion_add(&suggestion, err, "'report span-latency' lists their names");
}

struct pick {
	struct tml_chosen_span span;
	const char *name;
	uint64_t count; // of the candidates
};

static struct tml_error *keep(const struct tml_cell *row, struct tml_arena *arena, struct pick *ret)
{
	struct tml_text name = tml_cell_as_text(&row[NAME]), key = tml_cell_as_text(&row[KEY]);
	ret->name = tml_arena_copy(arena, name.data, name.size);
	if (!ret->name)
		return tml_error_nomem();
	ret->span = (struct tml_chosen_span){ (int32_t)row[TID].i, row[START].i, row[END].i,
					      tml_arena_printf(arena, "%s%s%.*s", ret->name,
							       key.size ? " " : "", (int)key.size,
							       key.data) };
	return ret->span.label ? NULL : tml_error_nomem();
}

static struct tml_condition against_zero(const char *column, enum tml_operator op)
{
	return (struct tml_condition){ column, op, "0", .is_number = true, .is_integer = true };
}

/** Picks the span that has @p rank slower ones before it, if there is one. */
static struct tml_error *pick(struct tml_source *source, struct tml_query query,
			      struct tml_condition name, uint64_t rank, struct tml_arena *arena,
			      struct pick *ret)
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
	query.sort = "duration_ns:desc,start_ns";
	query.limit = rank + 1;
	query.omitted_rows = &omitted;

	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, &tml_spans_table, source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	*ret = (struct pick){ 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		if (rank - ret->count < rows.count)
			TML_TRY(keep(tml_rows_at(&rows, rank - ret->count), arena, ret));
		ret->count += rows.count;
	} while (rows.count);
	ret->count += omitted;
	return NULL;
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
	struct pick slowest = { 0 };
	TML_TRY(pick(source, *query, named, 0, &ret->arena, &slowest));
	if (!slowest.count)
		return tml_error_new(TML_ERROR_QUERY,
				     "%s: no span called '%s'%s begins and ends on one known "
				     "thread; 'report spans' lists them",
				     source->path, name,
				     is_narrowed(query) ? " that the filters allow" : "");

	struct pick typical = slowest;
	bool has_counted_all = !is_narrowed(query) && named.op == TML_OP_EQUAL;
	named = (struct tml_condition){ "name", TML_OP_EQUAL, .text = slowest.name };
	if (!has_counted_all)
		TML_TRY(pick(source, TML_WHOLE_TABLE, named, 0, &ret->arena, &typical));
	TML_TRY(pick(source, TML_WHOLE_TABLE, named, typical.count / 2, &ret->arena, &typical));
	ret->slowest = slowest.span;
	ret->typical = typical.span;
	ret->allowed_count = slowest.count;
	ret->count = typical.count;
	return NULL;
}

void tml_span_choice_deinit(struct tml_span_choice *choice)
{
	tml_arena_deinit(&choice->arena);
}
