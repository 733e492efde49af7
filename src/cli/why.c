#include "cli/command.h"
#include "cli/explanation.h"
#include "kernel/tables.h"

/** @param span The one whose path the request names, or NULL. */
static struct tml_error *print_path(struct tml_session *session, const struct tml_span_choice *span)
{
	const struct tml_query *query = &session->query;
	bool asks_for_rows = query->condition_count || query->sort ||
			     tml_args_get(session->args, TML_FLAG_LIMIT);
	if (tml_session_is_free_form(session) && !asks_for_rows)
		return tml_print_explanation(session, span);
	return tml_session_print(session, &tml_critical_path_table);
}

static struct tml_error *print_span(struct tml_session *session, const char *name)
{
	struct tml_query *query = &session->query;
	TML_AUTO(tml_span_choice_deinit) struct tml_span_choice span = { 0 };
	TML_TRY(tml_span_choose(session->source, query, name, &span));
	// The filters have chosen the span, and say nothing of its path.
	query->condition_count = 0;
	query->request = (struct tml_request){ { span.slowest.start_ns, span.slowest.end_ns },
					       .tids = { &(int64_t){ span.slowest.tid }, 1 } };
	return print_path(session, &span);
}

/** With no span to choose, a condition is on the rows of @p table. */
static struct tml_error *check_conditions(const struct tml_query *query,
					  const struct tml_table *table)
{
	for (size_t i = 0; i < query->condition_count; i++) {
		const char *name = query->conditions[i].name;
		if (tml_column_find(table->columns, table->column_count, name) < 0)
			return tml_error_new(
				TML_ERROR_USAGE,
				"%s has no column '%s'; to choose a span by it, add "
				"--span NAME; else see 'tracemill tables --where table=%s'",
				table->name, name, table->name);
	}
	return NULL;
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	(void)count;
	TML_TRY(tml_session_open(session, operands[0]));
	TML_TRY(tml_table_check(&tml_critical_path_table, session->source));
	const char *span = tml_args_get(session->args, TML_FLAG_SPAN);
	if (span)
		return print_span(session, span);
	bool has_thread = session->query.request.tids.count;
	TML_TRY(check_conditions(&session->query,
				 has_thread ? &tml_critical_path_table : &tml_stalls_table));
	if (has_thread)
		return print_path(session, NULL);
	if (tml_session_is_free_form(session))
		return tml_print_stalls(session, operands[0]);
	return tml_session_print(session, &tml_stalls_table);
}

static const struct tml_example examples[] = {
	{ "my-trace --span request", "why the slowest request was slow, beside a typical one" },
	{ "my-trace --span request --where id=57", "the same for one request" },
	{ "my-trace --tid 1234 --begin +1s --end +2s", "what held a thread up in that second" },
	{ "my-trace --tid 1234 --format csv", "every segment of its critical path" },
	{ "my-trace", "the longest waits that look unwanted, and the command for each" },
	{ 0 },
};

const struct tml_command tml_why_command = {
	.name = "why",
	.operands = "PATH",
	.min_operands = 1,
	.max_operands = 1,
	.flag_groups = TML_FLAGS_SHARED | TML_FLAGS_WHY,
	.summary = "why a thread or a request was slow",
	.details =
		"Follows the thread of --tid, or the slowest span that --span and --where allow, "
		"through the threads that woke it, down to timers, disks, the network and waits "
		"for a CPU. Text is an explanation; the other formats, and --columns, give the "
		"table critical-path. With neither flag, it lists the table stalls. The first "
		"run builds an index, and later ones answer from it.",
	.examples = examples,
	.run = run,
};
