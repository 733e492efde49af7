#include "base/suggest.h"
#include "cli/command.h"
#include "cli/platform.h"
#include "model/cell.h"
#include "pmu/metrics/listing.h"
#include "pmu/metrics/plan.h"
#include "pmu/names.h"
#include "pmu/tables.h"
#include "write/escape.h"
#include "write/layout.h"
#include "write/text.h"

#define NOT_HERE " can be counted here; for another machine, name a copy of its /sys with --sysfs"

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

/** @p row holds the metric, its level, its groups and its description. */
static void put_metric(struct tml_console *console, const struct tml_cell *row)
{
	struct tml_buf *buf = &console->out.buf;
	size_t left = row[1].present ? 2 * (size_t)(row[1].i - 1) : 0;
	tml_layout_pad(buf, buf->size, left);
	tml_layout_bold(buf, tml_cell_as_text(&row[0]), console->has_color);
	if (row[2].present) {
		tml_buf_puts(buf, "  [");
		tml_escape_terminal(buf, tml_cell_as_text(&row[2]));
		tml_buf_putc(buf, ']');
	}
	tml_buf_putc(buf, '\n');
	if (row[3].present) {
		tml_layout_pad(buf, buf->size, left + INDENT);
		tml_layout_paragraph(buf, tml_cell_as_text(&row[3]), left + INDENT, console->width);
	}
}

/** Names and descriptions are both too long to stand side by side. */
static struct tml_error *print_names(struct tml_session *session, const struct tml_table *table,
				     const char *columns,
				     void (*put)(struct tml_console *, const struct tml_cell *))
{
	if (!tml_session_is_free_form(session))
		return tml_session_print(session, table);
	struct tml_query query = session->query;
	query.columns = columns;
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, table, NULL, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	TML_TRY(tml_cursor_next(cursor, &rows));
	if (!rows.count)
		tml_buf_puts(&session->console->out.buf, TML_NO_ROWS_LINE);
	while (rows.count) {
		for (size_t i = 0; i < rows.count; i++)
			put(session->console, tml_rows_at(&rows, i));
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
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_METRICS, "pmu list"));
	TML_AUTO(tml_vec_deinit) struct tml_pmu_names names = { 0 };
	TML_TRY(tml_pmu_list_names(platform, &names));
	for (size_t i = 0; i < count; i++)
		tml_pmu_names_narrow(&names, words[i]);
	session->query.request.subject = &names;
	return print_names(session, &tml_pmu_names_table, "event,pmu,deprecated,description",
			   put_name);
}

static struct tml_error *list_metrics(struct tml_session *session, struct tml_platform *platform,
				      const char *const *words, size_t count)
{
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_ALL, "pmu metrics"));
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_DIALECT, "pmu metrics"));
	TML_AUTO(tml_metric_library_deinit) struct tml_metric_library library = { 0 };
	TML_TRY(tml_metric_library_open(platform, &library));
	TML_AUTO(tml_vec_deinit) struct tml_metric_choices choices = { 0 };
	tml_vec_each(text, &session->args->values[TML_FLAG_METRICS])
		TML_TRY(tml_metrics_choose(&library, *text, &choices));
	if (!choices.list.count)
		TML_TRY(tml_metrics_choose(&library, "*", &choices));
	for (size_t i = 0; i < count; i++)
		tml_metric_choices_narrow(&choices, words[i]);
	session->query.request.subject = &choices;
	return print_names(session, &tml_metrics_table, "metric,level,groups,description",
			   put_metric);
}

/** Prints the groups that `stat` would open. */
static struct tml_error *resolve_metrics(struct tml_session *session, struct tml_platform *platform)
{
	const struct tml_args *args = session->args;
	TML_TRY(tml_args_forbid(args, TML_FLAG_ALL, "metrics"));
	TML_TRY(tml_args_forbid(args, TML_FLAG_DIALECT, "metrics"));
	TML_AUTO(tml_metric_plan_deinit) struct tml_metric_plan plan = { 0 };
	TML_TRY(tml_metric_plan_make(platform, args->values[TML_FLAG_METRICS].data,
				     args->values[TML_FLAG_METRICS].count, &plan));
	size_t lacking_count = 0;
	for (size_t i = 0; i < plan.chosen_count; i++) {
		const struct tml_planned_metric *planned = &plan.metrics.data[i];
		const struct tml_metric_term *term =
			tml_metric_lacking_term(planned, planned->forecast);
		if (term)
			tml_warn(&session->options.monitor, "%s needs %s: %s",
				 planned->metric->name, term->name, term->input.problem);
		lacking_count += term != NULL;
	}
	if (lacking_count == plan.chosen_count)
		return tml_error_new(TML_ERROR_MISSING, "none of these metrics" NOT_HERE);
	TML_AUTO(tml_vec_deinit) struct tml_pmu_events events = { 0 };
	tml_vec_each(member, &plan.schedule.members) {
		struct tml_pmu_event event = { member->text, .instances = member->instance,
					       .instance_count = 1, .group = member->group };
		if (!tml_vec_push(&events.list, event))
			return tml_error_nomem();
	}
	session->query.request.subject = &events;
	if (tml_session_is_free_form(session))
		session->query.columns = "group,event,pmu,type,config,config1,flags";
	return tml_session_print(session, &tml_pmu_encodings_table);
}

static struct tml_error *resolve(struct tml_session *session, struct tml_platform *platform,
				 const char *const *lists, size_t count)
{
	if (!count && tml_args_get(session->args, TML_FLAG_METRICS))
		return resolve_metrics(session, platform);
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_METRICS, "events that are named"));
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
		return tml_error_new(TML_ERROR_MISSING, "no event of the catalogue" NOT_HERE);
	session->query.request.subject = &events;
	return tml_session_print(session, &tml_pmu_encodings_table);
}

static const struct action {
	const char *name;
	struct tml_error *(*run)(struct tml_session *, struct tml_platform *, const char *const *,
				 size_t);
} actions[] = { { "list", list }, { "metrics", list_metrics }, { "resolve", resolve } };

const char *tml_pmu_action_name(size_t index)
{
	return index < TML_COUNT(actions) ? actions[index].name : NULL;
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	struct tml_suggestion suggestion = { .typed = count ? operands[0] : "" };
	for (const struct action *action = actions; action < actions + TML_COUNT(actions);
	     action++) {
		tml_suggestion_offer(&suggestion, action->name);
		if (!count || strcmp(action->name, operands[0]) != 0)
			continue;
		struct tml_platform_opts opts = tml_session_platform_opts(session);
		TML_AUTO(tml_platform_drop) struct tml_platform *platform = NULL;
		TML_TRY(tml_platform_open(&opts, &platform));
		return action->run(session, platform, operands + 1, count - 1);
	}
	struct tml_error *err =
		tml_error_new(TML_ERROR_USAGE, "pmu needs 'list', 'metrics' or 'resolve'");
	return tml_suggestion_add(&suggestion, err, "see 'tracemill help pmu'");
}

static const struct tml_example examples[] = {
	{ "list l3 miss", "the events with both words in their name or description" },
	{ "list 'UNC_M_CAS*' --cpuid GenuineIntel-6-8F-8", "some events of another model" },
	{ "metrics bandwidth", "Intel's metrics that have to do with that" },
	{ "resolve -M TopdownL2", "the groups of events that these metrics need" },
	{ "resolve cycles:u page-faults", "what perf_event_open is given for these" },
	{ "resolve UOPS_ISSUED.ANY:c1:i1 --dialect perfmon", "as Intel's metrics write events" },
	{ "resolve --all --format tsv", "every event of Intel's catalogue for this CPU" },
	{ 0 },
};

const struct tml_command tml_pmu_command = {
	.name = "pmu",
	.operands = "ACTION [WORD]...",
	.max_operands = SIZE_MAX,
	.flag_groups = TML_FLAGS_PMU | TML_FLAGS_DIALECT | TML_FLAGS_PLATFORM | TML_FLAGS_OUTPUT,
	.summary = "list the events and metrics, or resolve their encodings",
	.details =
		"ACTION is list, metrics or resolve. list prints the events of the kernel and of Intel's catalogue that have every "
		"WORD in their name or description; a WORD with * or ? is a glob for the name. "
		"metrics does the same for Intel's metrics. "
		"resolve takes events, and prints the attributes of each for every PMU that "
		"counts it. None opens an event.",
	.examples = examples,
	.run = run,
};
