#include "cli/command.h"
#include "query/tables.h"

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	(void)count;
	TML_TRY(tml_session_open(session, operands[0]));
	return tml_session_print(session, &tml_info_table);
}

static const struct tml_example examples[] = {
	{ "my-trace", "whether the trace is whole, how long it is, and what it lost" },
	{ "my-trace.tar.xz --salvage", "how much of a damaged trace can be read" },
	{ 0 },
};

const struct tml_command tml_info_command = {
	.name = "info",
	.operands = "PATH",
	.min_operands = 1,
	.max_operands = 1,
	.flag_groups = TML_FLAGS_SHARED | TML_FLAGS_PROFILE,
	.summary = "what an input holds; it checks every record",
	.details = "Prints the input's format, its count of events or samples, its first and last "
		   "times and its losses. It reads every record, so it fails if any is damaged.",
	.examples = examples,
	.run = run,
};
