#include "record/stat/stat.h"

#include "base/draft.h"
#include "cli/command.h"
#include "cli/paths.h"
#include "cli/platform.h"
#include "cli/target.h"
#include "record/stat/metrics.h"

static struct tml_error *read_opts(struct tml_session *session, struct tml_stat_opts *opts)
{
	opts->grouping = tml_request_grouping(&session->query.request, tml_stat_table.groupings);
	TML_TRY(tml_session_length(session, TML_FLAG_INTERVAL, &opts->interval_ns));
	TML_TRY(tml_read_count(session->args, TML_FLAG_REPEAT, TML_STAT_MAX_RUNS, &opts->runs));
	if (opts->grouping != TML_STAT_BY_EVENT)
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_METRICS,
					"rows by socket or by PMU"));
	if (opts->interval_ns)
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_REPEAT, "counting at an interval"));
	if (session->query.request.pids.count)
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_REPEAT,
					"a process that already runs"));
	TML_TRY(tml_session_open_target(session));
	opts->target = session->target;
	opts->indents_levels = tml_session_is_free_form(session) &&
			       !tml_args_get(session->args, TML_FLAG_WHERE) &&
			       !tml_args_get(session->args, TML_FLAG_SORT);
	return NULL;
}

static struct tml_error *add_sources(const struct tml_session *session, struct tml_stat *stat,
				     struct tml_stat_metrics *metrics)
{
	struct tml_resolve_opts opts;
	TML_TRY(tml_session_resolve_opts(session, &opts));
	const struct tml_args *args = session->args;
	size_t event_count = args->values[TML_FLAG_EVENT].count;
	size_t metric_count = args->values[TML_FLAG_METRICS].count;
	if (event_count || !metric_count)
		TML_TRY(tml_stat_add_events(stat, args->values[TML_FLAG_EVENT].data, event_count,
					    &opts));
	if (!metric_count)
		return NULL;
	return tml_stat_add_metrics(stat, args->values[TML_FLAG_METRICS].data, metric_count,
				    metrics);
}

static struct tml_error *print(struct tml_session *session, struct tml_stat *stat)
{
	session->query.request.subject = stat;
	TML_TRY(tml_session_print(session, &tml_stat_table));
	// --limit cuts the table short, but not the command.
	while (session->target->spec.command && !stat->is_done)
		TML_TRY(tml_stat_next(stat));
	return NULL;
}

static struct tml_error *protect_inputs(const struct tml_args *args, const char *output)
{
	struct stat status;
	if (stat(output, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	bool is_input = false;
	tml_vec_each(word, &args->operands)
		is_input |= word > args->operands.data && tml_is_same_file(*word, &status);
	tml_vec_each(path, &args->values[TML_FLAG_CATALOG])
		is_input |= tml_is_same_file(*path, &status);
	if (!is_input)
		return NULL;
	return tml_error_new(TML_ERROR_USAGE,
			     "%s is a catalogue, or a file of the command; give -o another path",
			     output);
}

static struct tml_error *print_to_file(struct tml_session *session, struct tml_stat *stat,
				       const char *path)
{
	TML_TRY(protect_inputs(session->args, path));
	TML_AUTO(tml_draft_close) struct tml_draft draft = TML_NO_DRAFT;
	TML_TRY(tml_draft_open(&draft, path));
	tml_console_redirect(session->console, draft.fd, path);
	TML_AUTO(tml_error_drop) struct tml_error *err = print(session, stat);
	TML_TRY(tml_console_flush(session->console));
	return err ? TML_TAKE(err) : tml_draft_publish(&draft);
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	(void)operands;
	(void)count;
	struct tml_stat_opts opts = { .monitor = &session->options.monitor };
	TML_TRY(read_opts(session, &opts));
	struct tml_platform_opts platform_opts = tml_session_platform_opts(session);
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = NULL;
	TML_TRY(tml_platform_open(&platform_opts, &platform));
	opts.platform = platform;

	TML_AUTO(tml_stat_metrics_deinit) struct tml_stat_metrics metrics = { 0 };
	TML_AUTO(tml_stat_deinit) struct tml_stat stat;
	tml_stat_init(&stat, &opts);
	TML_TRY(add_sources(session, &stat, &metrics));
	const char *output = tml_args_get(session->args, TML_FLAG_OUTPUT);
	return tml_is_standard_output(output) ? print(session, &stat)
					      : print_to_file(session, &stat, output);
}

static const struct tml_example examples[] = {
	{ "-- make", "time, faults, cycles, instructions and energy of a command" },
	{ "-e '{cycles,instructions}:u' -r 10 -- ./app", "two events as a group, in ten runs" },
	{ "-e L2_RQSTS.MISS,energy --pid 4242 -I 1s", "a running process, second by second" },
	{ "-M TopdownL2 -- ./app", "what holds the core up, by Intel's top-down metrics" },
	{ "-e UNC_M_CAS_COUNT.RD --by socket -- sleep 1", "reads of each socket's memory" },
	{ 0 },
};

const struct tml_command tml_stat_command = {
	.name = "stat",
	.operands = "-- COMMAND",
	.flag_groups = TML_FLAGS_TARGET | TML_FLAGS_STAT | TML_FLAGS_OUTPUT | TML_FLAGS_PLATFORM |
		       TML_FLAGS_DIALECT,
	.summary = "count events and energy while a command runs",
	.details =
		"Counts events in a command or a process, and in the threads and children that "
		"it starts. 'tracemill pmu list' names them. A value is scaled up if its event had to share a counter. One "
		"that was not counted is left empty, with the cause beside it.",
	.examples = examples,
	.run = run,
};
