#include "cli/command.h"
#include "profile/tables.h"
#include "query/asking.h"

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	(void)count;
	struct tml_query *query = &session->query;
	if (!query->sort)
		query->sort = tml_request_order(&query->request);
	TML_TRY(tml_session_open(session, operands[0]));
	return tml_session_print(session, &tml_top_table);
}

static const struct tml_example examples[] = {
	{ "perf.data", "the functions in which the most samples were taken" },
	{ "app.cpuprofile --sort total", "the functions that cost most, with all that they call" },
	{ "perf.data --callers malloc", "who calls malloc, and what that costs each" },
	{ "perf.data --measure cache-misses --by line", "the lines that miss the cache" },
	{ 0 },
};

const struct tml_command tml_top_command = {
	.name = "top",
	.operands = "PATH",
	.min_operands = 1,
	.max_operands = 1,
	.flag_groups = TML_FLAGS_SHARED | TML_FLAGS_REPORT | TML_FLAGS_TOP | TML_FLAGS_PROFILE,
	.summary = "a profile's heaviest functions",
	.details = "Prints a profile's functions, heaviest self first. self is the weight of the "
		   "samples taken in a function, and total that of the samples with it anywhere on "
		   "their stack. --by takes function, line, file, module or thread. FUNCTION is a "
		   "whole name or, if no function has that name, a glob.",
	.examples = examples,
	.run = run,
};
