#include "api/question.h"

#include "model/cell.h"
#include "query/asking.h"

static struct tml_error *check_parts(const struct tml_query_opts *opts, unsigned parts,
				     const char *what)
{
	const struct tml_option_use uses[] = {
		{ "--where", tml_list_count(opts->where), parts & TML_TAKES_FILTER },
		{ "--limit", opts->limit, parts & TML_TAKES_FILTER },
		{ "--columns", opts->columns, parts & TML_TAKES_SHAPE },
		{ "--sort", opts->sort, parts & TML_TAKES_SHAPE },
		{ "--by", opts->by, parts & TML_TAKES_GROUPING },
		{ "--name", tml_list_count(opts->names), parts & TML_TAKES_NAMES },
		{ "--measure", opts->measure, parts & TML_TAKES_SAMPLES },
		{ "--function", tml_list_count(opts->functions), parts & TML_TAKES_SAMPLES },
		{ "--operations", opts->operations, parts & TML_TAKES_SAMPLES },
		{ "--callers", opts->callers, parts & TML_TAKES_CALLS },
		{ "--callees", opts->callees, parts & TML_TAKES_CALLS },
	};
	return tml_option_uses_check(uses, TML_COUNT(uses), what);
}

static struct tml_request copy_request(struct tml_copies *copies, const struct tml_query_opts *opts)
{
	return (struct tml_request){
		.range = TML_ALL_TIME,
		.cpus = tml_copy_ids(copies, opts->cpus, opts->cpu_count),
		.pids = tml_copy_ids(copies, opts->pids, opts->pid_count),
		.tids = tml_copy_ids(copies, opts->tids, opts->tid_count),
		.comms = tml_copy_globs(copies, opts->comms),
		.names = tml_copy_globs(copies, opts->names),
		.by = tml_copy_string(copies, opts->by),
		.nests_as_json = true,
		.measure = tml_copy_string(copies, opts->measure),
		.functions = tml_copy_globs(copies, opts->functions),
		.callers_of = tml_copy_string(copies, opts->callers),
		.callees_of = tml_copy_string(copies, opts->callees),
		.operations = opts->operations,
	};
}

static struct tml_error *read_conditions(struct tml_question *self, const char *const *texts)
{
	size_t count = tml_list_count(texts);
	if (!count)
		return NULL;
	struct tml_condition *conditions =
		tml_arena_array(&self->copies.arena, count, sizeof(*conditions));
	if (!conditions)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++)
		TML_TRY(tml_condition_parse(texts[i], &self->copies.arena, &conditions[i]));
	self->query.conditions = self->conditions = conditions;
	self->query.condition_count = count;
	return NULL;
}

struct tml_error *tml_question_init(struct tml_question *ret, struct tml_trace *trace,
				    const struct tml_query_opts *opts, unsigned parts,
				    const char *what)
{
	ret->trace = tml_trace_hold(trace);
	struct tml_query_opts known;
	TML_TRY(tml_opts_read(opts, sizeof(known), &known));
	if (!tml_source_has_samples(trace->source))
		parts &= ~(unsigned)TML_TAKES_SAMPLES;
	TML_TRY(check_parts(&known, parts, what));
	if (known.operations > INT64_MAX)
		return tml_error_new(TML_ERROR_USAGE, "--operations takes a number below 2^63");

	struct tml_query *query = &ret->query;
	*query = TML_WHOLE_TABLE;
	query->request = copy_request(&ret->copies, &known);
	query->columns = tml_copy_string(&ret->copies, known.columns);
	query->sort = tml_copy_string(&ret->copies, known.sort);
	query->limit = known.limit ? known.limit : TML_NO_LIMIT;
	TML_TRY(tml_copies_check(&ret->copies));
	TML_TRY(read_conditions(ret, known.where));
	struct tml_range_text range = { known.begin, known.end, .duration = known.duration };
	return tml_request_read_range(&query->request, trace->source, range);
}

void tml_question_deinit(struct tml_question *question)
{
	tml_arena_deinit(&question->copies.arena);
	tml_trace_close(question->trace);
}

enum tml_datum_type tml_datum_type_of(enum tml_column_kind kind)
{
	if (kind == TML_COLUMN_MIXED || kind == TML_COLUMN_NUMBER)
		return TML_DATUM_NULL;
	if (!tml_kind_is_number(kind))
		return TML_DATUM_TEXT;
	if (tml_kind_is_real(kind))
		return TML_DATUM_REAL;
	return kind == TML_COLUMN_ID || kind == TML_COLUMN_TIME ? TML_DATUM_INT : TML_DATUM_UINT;
}

struct tml_datum tml_datum_of(enum tml_column_kind kind, const struct tml_cell *cell)
{
	if (!cell->present)
		return (struct tml_datum){ .type = TML_DATUM_NULL };
	if (!tml_kind_is_number(kind))
		return (struct tml_datum){ TML_DATUM_TEXT, cell->size,
					   .text = tml_cell_as_text(cell).data };
	return (struct tml_datum){ tml_datum_type_of(kind), .u = cell->u };
}
