#include <strings.h>

#include "base/shell.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/platform.h"
#include "cli/target.h"
#include "record/sample/recorder.h"

enum {
	DEFAULT_RATE_HZ = 999, // out of step with whatever runs each millisecond
	MAX_RATE_HZ = 100000,  // the kernel's timer goes no faster
	DEFAULT_COPY_SIZE = 8192,
};

static struct tml_error *read_call_graph(const char *text, uint32_t *ret_copy_size)
{
	if (!text || strcasecmp(text, "fp") == 0)
		return NULL;
	unsigned long size = strcasecmp(text, "dwarf") == 0 ? DEFAULT_COPY_SIZE : 0;
	char *end = NULL;
	if (strncasecmp(text, "dwarf,", strlen("dwarf,")) == 0)
		size = strtoul(strchr(text, ',') + 1, &end, 10);
	if (!size || size > TML_MAX_STACK_COPY || (end && *end))
		return tml_error_new(TML_ERROR_USAGE,
				     "--call-graph takes fp, dwarf, or dwarf,BYTES with at most %d "
				     "bytes; not '%s'",
				     TML_MAX_STACK_COPY, text);
	*ret_copy_size = (uint32_t)(size + 7) / 8 * 8;
	return NULL;
}

/** Has every Node below @p command list the code that it compiles, unless the user has chosen. */
static struct tml_error *prepare_node(char *const *command)
{
	// Plain --perf-basic-prof would also leave a log in each process's working folder.
	static const char flags[] =
		"--perf-basic-prof-only-functions --interpreted-frames-native-stack";
	const char *own = getenv("NODE_OPTIONS");
	bool has_chosen = own && strstr(own, "-perf-basic-prof");
	for (; *command; command++)
		has_chosen |= strstr(*command, "-perf-basic-prof") != NULL;
	if (has_chosen)
		return NULL;
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	tml_buf_printf(&buf, "%s%s%s", flags, own ? " " : "", own ? own : "");
	const char *value = tml_buf_string(&buf);
	return buf.failed || setenv("NODE_OPTIONS", value, 1) < 0 ? tml_error_nomem() : NULL;
}

static struct tml_error *resolve_counters(const struct tml_session *session,
					  struct tml_record_spec *spec)
{
	struct tml_resolve_opts opts;
	TML_TRY(tml_session_resolve_opts(session, &opts));
	opts.scope = TML_PMU_SCOPE_CORE;
	struct tml_platform_opts platform = tml_session_platform_opts(session);
	TML_TRY(tml_platform_open(&platform, &spec->platform));
	tml_vec_each(list, &session->args->values[TML_FLAG_EVENT])
		TML_TRY(tml_pmu_resolve_list(spec->platform, *list, &opts, &spec->counters));
	return NULL;
}

static struct tml_error *sum_up(struct tml_console *console, const char *path,
				struct tml_record_summary summary)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	tml_buf_printf(&line, "recorded %s sample%s by %s; next: tracemill %s",
		       tml_count_label(summary.sample_count).text, tml_plural(summary.sample_count),
		       summary.trigger, summary.sample_count ? "top" : "report");
	tml_shell_put_path(&line, path);
	tml_console_note(console, tml_buf_string(&line));
	return tml_buf_check(&line);
}

static void spec_deinit(struct tml_record_spec *spec)
{
	tml_vec_deinit(&spec->counters.list);
	tml_platform_close(spec->platform);
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	(void)operands, (void)count;
	const struct tml_args *args = session->args;
	TML_AUTO(spec_deinit)
	struct tml_record_spec spec = {
		.path = tml_args_get(args, TML_FLAG_OUTPUT),
		.rate_hz = DEFAULT_RATE_HZ,
		.wants_wait_stacks = !tml_args_get(args, TML_FLAG_NO_OFF_CPU),
		.monitor = &session->options.monitor,
	};
	if (!spec.path || strcmp(spec.path, "-") == 0)
		return tml_error_new(TML_ERROR_USAGE,
				     "a recording is a folder; name a new one with -o OUT");
	TML_TRY(tml_read_count(args, TML_FLAG_RATE, MAX_RATE_HZ, &spec.rate_hz));
	TML_TRY(read_call_graph(tml_args_get(args, TML_FLAG_CALL_GRAPH), &spec.copy_size));
	TML_TRY(tml_session_open_target(session));
	TML_TRY(resolve_counters(session, &spec));
	if (args->command)
		TML_TRY(prepare_node(args->command));
	struct tml_record_summary summary;
	TML_TRY(tml_record(&spec, session->target, &summary));
	return sum_up(session->console, spec.path, summary);
}

static const struct tml_example examples[] = {
	{ "-o run -- ./app input.txt", "record a command, for 'tracemill top run'" },
	{ "-o run --pid 1234 --duration 10s", "record a process that is running" },
	{ "-o run -e instructions,cache-misses -- node app.js", "also count these, by function" },
	{ "-o run --call-graph dwarf -- ./app", "for code that was built without frame pointers" },
	{ 0 },
};

const struct tml_command tml_record_command = {
	.name = "record",
	.operands = "-o OUT -- COMMAND",
	.flag_groups = TML_FLAGS_RECORD | TML_FLAGS_TARGET | TML_FLAGS_DIALECT | TML_FLAGS_PLATFORM,
	.summary = "record stacks, scheduling, counters and energy",
	.details = "Samples the stacks of a command and all that it starts, and records their "
		   "scheduling, their counters and the machine's energy on the same clock. OUT is "
		   "a new or empty folder. It becomes a CTF trace, which top, report, events and "
		   "export read, even if the recorder is killed.",
	.examples = examples,
	.run = run,
};
