#include "cli/command.h"
#include "query/registry.h"
#include "query/times.h"

static struct tml_error *read_instants(struct tml_session *session)
{
	const struct tml_args *args = session->args;
	size_t count = args->values[TML_FLAG_AT].count;
	if (!count)
		return NULL;
	struct tml_request *request = &session->query.request;
	if (!tml_range_is_all(request->range))
		return tml_error_new(TML_ERROR_USAGE, "give either --at or a time range, not both");
	int64_t *instants_ns = tml_arena_array(&session->arena, count, sizeof(*instants_ns));
	if (!instants_ns)
		return tml_error_nomem();
	struct tml_bounds bounds;
	TML_TRY(tml_source_bounds(session->source, &bounds));
	for (size_t i = 0; i < count; i++)
		TML_TRY(tml_instant_parse(args->values[TML_FLAG_AT].data[i], bounds,
					  &instants_ns[i]));
	request->instants_ns = instants_ns;
	request->instant_count = count;
	return NULL;
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	const struct tml_table *table;
	TML_TRY(tml_table_find("state", &table));
	TML_TRY(tml_session_open(session, operands[0]));
	session->query.request.path_glob = count > 1 ? operands[1] : NULL;
	TML_TRY(read_instants(session));
	return tml_session_print(session, table);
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
