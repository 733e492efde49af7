#include "base/suggest.h"
#include "cli/command.h"
#include "cli/platform.h"
#include "model/cell.h"
#include "pmu/names.h"
#include "pmu/tables.h"
#include "write/escape.h"
#include "write/layout.h"
#include "write/text.h"

enum {
	INDENT = 4
};

/** @p row holds the event, its PMU, whether it is deprecated, and its description. */
static void put_name(struct tml_console *console, const struct tml_cell *row)
{
	struct tml_buf *buf = &console->out.buf;
	tml_layout_bold(buf, tml_cell_as_text(&row[0]), console->has_color);
	tml_buf_puts(buf, "  [");
	tml_escape_terminal(buf, tml_cell_as_text(&row[1]));
	tml_buf_puts(buf, *row[2].text == 'y' ? ", deprecated]\n" : "]\n");
	if (row[3].present) {
		tml_layout_pad(buf, buf->size, INDENT);
		tml_layout_paragraph(buf, tml_cell_as_text(&row[3]), INDENT, console->width);
	}
}

/** Names and descriptions are both too long to stand side by side. */
static struct tml_error *print_names(struct tml_session *session)
{
	struct tml_query query = session->query;
	query.columns = "event,pmu,deprecated,description";
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, &tml_pmu_names_table, NULL, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	TML_TRY(tml_cursor_next(cursor, &rows));
	if (!rows.count)
		tml_buf_puts(&session->console->out.buf, TML_NO_ROWS_LINE);
	while (rows.count) {
		for (size_t i = 0; i < rows.count; i++)
			put_name(session->console, tml_rows_at(&rows, i));
		TML_TRY(tml_output_drain(&session->console->out));
		TML_TRY(tml_cursor_next(cursor, &rows));
	}
	return NULL;
}

static struct tml_error *list(struct tml_session *session, struct tml_platform *platform,
			      const char *const *words, size_t count)
{
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_ALL, "pmu list"));
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_DIALECT, "pmu list"));
	TML_AUTO(tml_vec_deinit) struct tml_pmu_names names = { 0 };
	TML_TRY(tml_pmu_list_names(platform, &names));
	for (size_t i = 0; i < count; i++)
		tml_pmu_names_narrow(&names, words[i]);
	session->query.request.subject = &names;
	return tml_session_is_free_form(session) ? print_names(session)
						 : tml_session_print(session, &tml_pmu_names_table);
}

static struct tml_error *resolve(struct tml_session *session, struct tml_platform *platform,
				 const char *const *lists, size_t count)
{
	if (count)
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_ALL, "events that are named"));
	else if (!tml_args_get(session->args, TML_FLAG_ALL))
		return tml_error_new(TML_ERROR_USAGE,
				     "EVENT is missing; write 'tracemill pmu resolve EVENT...', "
				     "or add --all");
	struct tml_resolve_opts opts;
	TML_TRY(tml_session_resolve_opts(session, &opts));
	TML_AUTO(tml_vec_deinit) struct tml_pmu_events events = { 0 };
	for (size_t i = 0; i < count; i++)
		TML_TRY(tml_pmu_resolve_list(platform, lists[i], &opts, &events));
	if (!count)
		TML_TRY(tml_pmu_resolve_all(platform, &opts, &events));
	if (!events.list.count)
		return tml_error_new(TML_ERROR_MISSING,
				     "no event of the catalogue can be counted here; for another "
				     "machine, name a copy of its /sys with --sysfs");
	session->query.request.subject = &events;
	return tml_session_print(session, &tml_pmu_encodings_table);
}

static struct tml_error *unknown_action(const char *name)
{
	struct tml_suggestion suggestion = { .typed = name };
	tml_suggestion_offer(&suggestion, "list");
	tml_suggestion_offer(&suggestion, "resolve");
	return tml_suggestion_add(&suggestion,
				  tml_error_new(TML_ERROR_USAGE, "pmu needs 'list' or 'resolve'"),
				  "see 'tracemill help pmu'");
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	const char *action = count ? operands[0] : "";
	bool is_list = strcmp(action, "list") == 0;
	if (!is_list && strcmp(action, "resolve") != 0)
		return unknown_action(action);
	struct tml_platform_opts opts = tml_session_platform_opts(session);
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = NULL;
	TML_TRY(tml_platform_open(&opts, &platform));
	return (is_list ? list : resolve)(session, platform, operands + 1, count - 1);
}

static const struct tml_example examples[] = {
	{ "list l3 miss", "the events with both words in their name or description" },
	{ "list 'UNC_M_CAS*' --cpuid GenuineIntel-6-8F-8", "some events of another model" },
	{ "resolve cycles:u page-faults", "what perf_event_open is given for these" },
	{ "resolve UOPS_ISSUED.ANY:c1:i1 --dialect perfmon", "as Intel's metrics write events" },
	{ "resolve --all --format tsv", "every event of Intel's catalogue for this CPU" },
	{ 0 },
};

const struct tml_command tml_pmu_command = {
	.name = "pmu",
	.operands = "list|resolve [WORD]...",
	.max_operands = SIZE_MAX,
	.flag_groups = TML_FLAGS_PMU | TML_FLAGS_DIALECT | TML_FLAGS_PLATFORM | TML_FLAGS_OUTPUT,
	.summary = "the events that can be counted, and their encodings",
	.details = "list prints the events of the kernel and of Intel's catalogue that have every "
		   "WORD in their name or description; a WORD with * or ? is a glob for the name. "
		   "resolve takes events, and prints the attributes of each for every PMU that "
		   "counts it. Neither opens an event.",
	.examples = examples,
	.run = run,
};
