#include "record/collect/collect.h"

#include <signal.h>
#include <strings.h>

#include "cli/command.h"
#include "cli/platform.h"
#include "cli/target.h"

/** Reads the value of --execd, which is that of `signal` in Telegraf's [[inputs.execd]]. */
static struct tml_error *read_execd(const char *name, struct tml_collect_opts *opts)
{
	static const struct {
		const char *name;
		enum tml_collect_cue cue;
		int signal;
	} modes[] = {
		{ "none", TML_CUE_CLOCK, 0 },		{ "STDIN", TML_CUE_LINE, 0 },
		{ "SIGHUP", TML_CUE_SIGNAL, SIGHUP },	{ "SIGUSR1", TML_CUE_SIGNAL, SIGUSR1 },
		{ "SIGUSR2", TML_CUE_SIGNAL, SIGUSR2 },
	};
	for (size_t i = 0; i < TML_COUNT(modes); i++) {
		if (strcasecmp(modes[i].name, name) == 0) {
			opts->is_under_execd = true;
			opts->cue = modes[i].cue;
			opts->signal = modes[i].signal;
			return NULL;
		}
	}
	return tml_error_new(TML_ERROR_USAGE,
			     "--execd takes Telegraf's signal: none, STDIN, SIGHUP, SIGUSR1 or "
			     "SIGUSR2; not '%s'",
			     name);
}

static struct tml_error *read_cue(const struct tml_session *session, struct tml_collect_opts *opts)
{
	const struct tml_args *args = session->args;
	const char *execd = tml_args_get(args, TML_FLAG_EXECD);
	TML_TRY(tml_session_length(session, TML_FLAG_INTERVAL, &opts->interval_ns));
	if (!execd) {
		opts->cue = tml_args_get(args, TML_FLAG_ONCE) ? TML_CUE_ONCE : TML_CUE_CLOCK;
		return NULL;
	}
	TML_TRY(read_execd(execd, opts));
	TML_TRY(tml_args_forbid(args, TML_FLAG_ONCE, "--execd"));
	if (opts->cue != TML_CUE_CLOCK)
		TML_TRY(tml_args_forbid(args, TML_FLAG_INTERVAL, "--execd with a signal"));
	tml_vec_each(path, &args->values[TML_FLAG_CONFIG]) {
		if (strcmp(*path, "-") == 0)
			return tml_error_new(
				TML_ERROR_USAGE,
				"with --execd, standard input is Telegraf's; give --config a file");
	}
	return NULL;
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	const struct tml_args *args = session->args;
	struct tml_collect_opts opts = {
		.configs = args->values[TML_FLAG_CONFIG].data,
		.config_count = args->values[TML_FLAG_CONFIG].count,
		.platform = tml_session_platform_opts(session),
	};
	(void)operands, (void)count;
	if (!opts.config_count)
		return tml_error_new(TML_ERROR_USAGE,
				     "--config is missing; give it the file that has "
				     "[[inputs.intel_pmu]], such as /etc/telegraf/telegraf.conf");
	TML_TRY(read_cue(session, &opts));
	// Telegraf logs as an error each line that does not start with another level.
	if (opts.is_under_execd)
		session->console->warning_prefix = "W! ";
	return tml_collect(&opts, &session->console->out);
}

static const struct tml_example examples[] = {
	{ "--config telegraf.conf", "count as its intel_pmu input does, and print line protocol" },
	{ "--config telegraf.conf --once --interval 1s", "try it: one reading, after a second" },
	{ "--config pmu.toml --execd STDIN", "as the command of Telegraf's execd input" },
	{ 0 },
};

const struct tml_command tml_collect_command = {
	.name = "collect",
	.operands = "--config FILE",
	.flag_groups = TML_FLAGS_COLLECT | TML_FLAGS_PLATFORM,
	.summary = "stand in for Telegraf's intel_pmu input",
	.details =
		"Reads each [[inputs.intel_pmu]] of a Telegraf configuration, counts its core and "
		"uncore events for all processes, and prints their totals at each interval, in "
		"InfluxDB's line protocol. It runs until it is interrupted. Counting whole CPUs "
		"takes root, CAP_PERFMON, or a kernel.perf_event_paranoid of 0.",
	.examples = examples,
	.run = run,
};
