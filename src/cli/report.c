#include <unistd.h>

#include "cli/command.h"
#include "cli/overview.h"
#include "query/tables.h"

static struct tml_error *report_overview(struct tml_session *session, const char *path)
{
	if (access(path, F_OK) != 0 && tml_is_table_name(path))
		return tml_error_new(TML_ERROR_USAGE,
				     "PATH is missing; write 'tracemill report %s PATH'", path);
	TML_TRY(tml_session_open(session, path));
	if (tml_session_is_free_form(session))
		return tml_print_overview(session, path);
	return tml_session_print(session, &tml_overview_table);
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	if (count == 1)
		return report_overview(session, operands[0]);
	const struct tml_table *table;
	TML_TRY(tml_read_table_operand("report", operands, &table));
	TML_TRY(tml_session_open(session, operands[1]));
	return tml_session_print(session, table);
}

static const struct tml_example examples[] = {
	{ "my-trace", "what matters in this trace, and what to run next" },
	{ "threads my-trace --begin +1s --end +2s", "which threads used the CPUs in that second" },
	{ "syscalls my-trace --where name=read", "how long reads took, with a histogram" },
	{ "sched-latency my-trace --sort max_ns --limit 5",
	  "the threads that waited longest for a CPU" },
	{ "event-counts my-trace --by cpu --format csv", "a table for a spreadsheet" },
	{ "attribution app.cpuprofile --project .", "what each source function cost" },
	{ 0 },
};

const struct tml_command tml_report_command = {
	.name = "report",
	.operands = "[TABLE] PATH",
	.min_operands = 1,
	.max_operands = 2,
	.flag_groups = TML_FLAGS_SHARED | TML_FLAGS_REPORT | TML_FLAGS_PROFILE,
	.summary = "a one-screen overview, or one table",
	.details = "Prints a table; 'tracemill tables' lists them. Without TABLE, it prints one "
		   "screen that says what matters in this input and which command to run next.",
	.examples = examples,
	.run = run,
};
