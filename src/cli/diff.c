#include "query/diff/diff.h"
#include "base/draft.h"
#include "cli/command.h"
#include "cli/paths.h"
#include "cli/runs.h"
#include "export/stacks/diff_svg.h"
#include "query/diff/rules.h"
#include "query/registry.h"

enum {
	EXIT_THRESHOLD = 3
};

static struct tml_error *check_flags(const struct tml_session *session)
{
	const struct tml_args *args = session->args;
	if (tml_args_get(args, TML_FLAG_WITH))
		return tml_error_new(TML_ERROR_USAGE,
				     "--with names no side; add runs with --old and --new, or give "
				     "the folder above the traces of one run");
	const char *format = tml_args_get(args, TML_FLAG_TO);
	const char *output = tml_args_get(args, TML_FLAG_OUTPUT);
	if (format ? strcmp(format, "svg") != 0 : output != NULL)
		return tml_error_new(TML_ERROR_USAGE,
				     "diff writes only a flame graph to a file, with --to svg -o "
				     "FILE; for its table, use --format");
	if (format && tml_is_standard_output(output) && session->console->is_terminal)
		return tml_error_new(TML_ERROR_USAGE,
				     "a flame graph is not for a terminal; add -o FILE");
	return NULL;
}

/** Takes TABLE from the operands if it is among them. @p ret is NULL if not. */
static struct tml_error *find_table(const struct tml_session *session, const char *const *operands,
				    size_t count, const struct tml_table **ret)
{
	*ret = NULL;
	const struct tml_args *args = session->args;
	bool has_sides = tml_args_get(args, TML_FLAG_OLD) && tml_args_get(args, TML_FLAG_NEW);
	if (!count)
		return NULL;
	bool is_table = tml_is_table_name(operands[0]), is_path = access(operands[0], F_OK) == 0;
	if (count == 2 ? is_table && !is_path : count == 1 && !is_table && !has_sides)
		return tml_error_new(TML_ERROR_USAGE,
				     "NEW is missing; write 'tracemill diff [TABLE] OLD NEW'");
	if (count == 2)
		return NULL;
	if (!is_table && is_path)
		return tml_error_new(TML_ERROR_USAGE,
				     "'%s' is no table, and a table comes first; give each further "
				     "run its own --old or --new, or put a glob in quotes",
				     operands[0]);
	TML_TRY(tml_table_find(operands[0], ret));
	const struct tml_diff_rule *rule;
	return tml_diff_rule_find(*ret, session->query.request.by, &rule);
}

static struct tml_error *draw(struct tml_session *session, const struct tml_run_list *list)
{
	const char *path = tml_args_get(session->args, TML_FLAG_OUTPUT);
	for (size_t i = 0; i < list->runs.count; i++)
		TML_TRY(tml_protect_inputs(session->args, list->sessions[i].path,
					   list->runs.list[i].source->input, path));
	if (tml_is_standard_output(path))
		return tml_diff_svg_write(list->runs, &session->console->out);
	TML_AUTO(tml_draft_close) struct tml_draft draft = TML_NO_DRAFT;
	TML_TRY(tml_draft_open(&draft, path));
	TML_AUTO(tml_output_deinit) struct tml_output out = { .fd = draft.fd, .name = path };
	TML_TRY(tml_diff_svg_write(list->runs, &out));
	return tml_draft_publish(&draft);
}

/** Says what was compared, since globs and defaults leave that unseen. */
static void put_heading(struct tml_buf *buf, const struct tml_table *table,
			struct tml_diff_runs runs)
{
	size_t new_count = runs.count - runs.old_count;
	if (tml_diff_runs_are_repeated(runs))
		tml_buf_printf(buf, "%s: the means of %zu old run%s and %zu new\n", table->name,
			       runs.old_count, tml_plural(runs.old_count), new_count);
	else
		tml_buf_printf(buf, "%s: one run a side, so a change may be noise\n", table->name);
}

static struct tml_error *show(struct tml_session *session, const struct tml_run_list *list,
			      const struct tml_diff *diff)
{
	if (tml_args_get(session->args, TML_FLAG_TO)) {
		TML_TRY(draw(session, list));
		if (tml_is_standard_output(tml_args_get(session->args, TML_FLAG_OUTPUT)))
			return NULL;
	}
	const struct tml_table *table = tml_diff_table(diff, &session->query);
	if (session->format == TML_FORMAT_TEXT)
		put_heading(&session->console->out.buf, table, list->runs);
	TML_TRY(tml_session_print(session, table));
	return tml_console_flush(session->console);
}

static void on_passed(void *context, const char *message)
{
	struct tml_console *console = context;
	tml_console_note(console, message);
	console->status = EXIT_THRESHOLD;
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	TML_TRY(check_flags(session));
	const struct tml_table *table;
	TML_TRY(find_table(session, operands, count, &table));
	TML_AUTO(tml_run_list_deinit) struct tml_run_list list = { 0 };
	TML_TRY(tml_run_list_open(&list, session, count < 2 ? NULL : operands + count - 2));
	if (!table)
		TML_TRY(tml_diff_choose_table(list.runs, &table));
	for (size_t i = 0; i < list.runs.count; i++)
		TML_TRY(tml_session_check_flags(&list.sessions[i].session, table));
	if (tml_table_is_of_events(table))
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_OLD_PROJECT, table->name));
	if (strcmp(table->name, "top") != 0) {
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_CALLERS, table->name));
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_CALLEES, table->name));
	}
	struct tml_query *query = &session->query;
	if (!query->sort && (query->request.callers_of || query->request.callees_of))
		query->sort = "total";

	const struct tml_strings thresholds = tml_args_all(session->args, TML_FLAG_FAIL_OVER);
	TML_AUTO(tml_diff_drop) struct tml_diff *diff = NULL;
	TML_TRY(tml_diff_create(list.runs, table, query, thresholds, &diff));
	// A reader that has left, as `head` does, must not open the gate.
	TML_AUTO(tml_error_drop) struct tml_error *err = show(session, &list, diff);
	if (err && tml_error_code(err) != TML_ERROR_CANCELLED)
		return TML_TAKE(err);
	return tml_diff_judge(diff, &session->options.monitor, on_passed, session->console);
}

static const struct tml_example examples[] = {
	{ "old-trace new-trace", "what changed most between two runs" },
	{ "syscalls old-trace new-trace --fail-over 'count>50%,100'",
	  "fail if a call is made half as often again, and over 100 times more" },
	{ "old.data new.data --to svg -o diff.svg", "a flame graph of what grew and what shrank" },
	{ "--old 'main-*.data' --new 'branch-*.data'",
	  "with several runs, tell changes from noise" },
	{ 0 },
};

const struct tml_command tml_diff_command = {
	.name = "diff",
	.operands = "[TABLE] OLD NEW",
	.max_operands = 3,
	.flag_groups = TML_FLAGS_SHARED | TML_FLAGS_REPORT | TML_FLAGS_TOP | TML_FLAGS_DIFF |
		       TML_FLAGS_PROFILE,
	.summary = "what changed between runs; a gate for CI",
	.details =
		"Joins a table of two runs, with what changed most first. Threads, processes and "
		"functions match by name. Without TABLE it compares the functions of profiles, "
		"and the spans or else the threads of traces. Each figure, such as count, gives "
		"the columns old_count, new_count, delta_count and change_count; --sort count "
		"shows those, by the size of the change. With several runs on a side it "
		"compares means, and a change within their spread is noise.",
	.examples = examples,
	.run = run,
};
