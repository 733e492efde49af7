/** The reader of events called FORMAT. Every table must end, with rows or with an error. */
#include "fuzz/ask.h"
#include "fuzz/fuzz.h"
#include "model/format.h"

extern const struct tml_profile_format FORMAT;

static struct tml_error *ask_all(struct tml_content content)
{
	// Recorded paths must lead to no file of this machine.
	const struct tml_options options = { 1, content.size & 1, .no_cache = true,
					     .symfs = "/nonexistent" };
	TML_AUTO(tml_source_drop) struct tml_source *source = NULL;
	TML_TRY(FORMAT.open_events(&content, &options, &source));
	if (!source)
		return NULL;
	source->format = FORMAT.name;
	source->path = "input";
	source->options = options;
	TML_TRY(tml_input_open(NULL, 0, &options.monitor, &source->input));
	static const char *const tables[] = { "overview", "losses", "state", "events" };
	for (size_t i = 0; i < TML_COUNT(tables); i++)
		tml_error_destroy(ask(source, tables[i], NULL, TML_ALL_TIME));
	tml_error_destroy(ask_one(source, content.size / 2));
	struct tml_bounds bounds;
	TML_TRY(tml_source_bounds(source, &bounds));
	struct tml_range most = { bounds.first_ns + 1, bounds.last_ns };
	return most.begin_ns < most.end_ns ? ask(source, "events", NULL, most) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct tml_content content = { "input", size, size ? (const char *)data : "",
					     .fd = -1 };
	TML_AUTO(tml_buf_deinit) struct tml_buf head = { 0 };
	if (tml_content_append(&content, 0, TML_SNIFF_SIZE, &head))
		abort();
	FORMAT.sniff(tml_buf_text(&head));
	tml_error_destroy(ask_all(content));
	return 0;
}
