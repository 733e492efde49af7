/**
 * What is made of a recording's events. An input's parts are metadata, three streams and a span
 * rule. Every table must end, with rows or with an error.
 */
#include "fuzz/ask.h"
#include "fuzz/files.h"
#include "query/open.h"

static struct tml_error *ask_all(const char *folder, const char *rule, size_t size)
{
	// Recorded paths must lead to no file of this machine.
	const struct tml_options options = { 1, size & 1, .no_cache = true,
					     .span_rules = { &rule, *rule != 0 }, .symfs = folder };
	TML_AUTO(tml_source_drop) struct tml_source *source = NULL;
	TML_TRY(tml_source_open(&folder, 1, &options, &source));
	static const char *const tables[] = { "overview", "processes", "state", "events" };
	for (size_t i = 0; i < TML_COUNT(tables); i++)
		tml_error_destroy(ask(source, tables[i], NULL, TML_ALL_TIME));
	tml_error_destroy(*rule ? ask(source, "spans", NULL, TML_ALL_TIME) : NULL);
	tml_error_destroy(ask_one(source, size / 2));
	struct tml_bounds bounds;
	TML_TRY(tml_source_bounds(source, &bounds));
	struct tml_range most = { bounds.first_ns + 1, bounds.last_ns };
	return most.begin_ns < most.end_ns ? ask(source, "top", "off_cpu", most) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tml_text rest = input_text(data, size);
	const char *folder = put_trace(&rest);
	TML_AUTO_FREE char *rule = strndup(rest.data, rest.size);
	require(rule);
	tml_error_destroy(ask_all(folder, rule, size));
	return 0;
}
