#include "cli/command.h"
#include "kernel/tables.h"
#include "query/asking.h"

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	TML_TRY(tml_session_open(session, operands[0]));
	session->query.request.path_glob = count > 1 ? operands[1] : NULL;
	struct tml_strings at = tml_args_all(session->args, TML_FLAG_AT);
	TML_TRY(tml_request_read_instants(&session->query.request, session->source, at,
					  &session->arena));
	return tml_session_print(session, &tml_state_table);
}

static const struct tml_example examples[] = {
	{ "my-trace 'CPUs/*/Current_thread' --at +1.5s", "what ran on each CPU, 1.5 s in" },
	{ "my-trace Threads/1234/Status --begin +1s --end +2s",
	  "when a thread ran, waited or was blocked" },
	{ 0 },
};

const struct tml_command tml_state_command = {
	.name = "state",
	.operands = "PATH [GLOB]",
	.min_operands = 1,
	.max_operands = 2,
	.flag_groups = TML_FLAGS_SHARED | TML_FLAGS_STATE,
	.summary = "the kernel's state at an instant, or over time",
	.details =
		"Prints the attributes of CPUs, threads and interrupts whose paths match GLOB, "
		"in which * stays within one part of a path. With --at it gives their values "
		"then; without, the intervals in which they kept a value. The first run builds an "
		"index, and later ones answer from it.",
	.examples = examples,
	.run = run,
};
