/**
 * What is made of a recording's events. An input is metadata and then streams, each after a line
 * of dashes. Every table must end, with rows or with an error.
 */
#include <stdio.h>
#include <unistd.h>

#include "fuzz/ask.h"
#include "fuzz/fuzz.h"
#include "query/open.h"

static const char separator[] = "\n----\n";
static const char *const names[] = { "metadata", "session", "cpu_0", "cpu_1" };

/** Removes the file if @p content has no data. */
static void put_file(const char *folder, const char *name, struct tml_text content)
{
	char path[64];
	snprintf(path, sizeof(path), "%s/%s", folder, name);
	FILE *file = content.data ? fopen(path, "wb") : NULL;
	if (content.data ? !file || fwrite(content.data, 1, content.size, file) != content.size ||
				   fclose(file)
			 : unlink(path))
		abort();
}

static struct tml_error *ask_all(const char *folder, bool salvage)
{
	// Recorded paths must lead to no file of this machine.
	const struct tml_options options = { 1, salvage, .no_cache = true, .symfs = folder };
	TML_AUTO(tml_source_drop) struct tml_source *source = NULL;
	TML_TRY(tml_source_open(&folder, 1, &options, &source));
	static const char *const tables[] = { "overview", "processes", "state", "events" };
	for (size_t i = 0; i < TML_COUNT(tables); i++)
		tml_error_destroy(ask(source, tables[i], NULL, TML_ALL_TIME));
	struct tml_bounds bounds;
	TML_TRY(tml_source_bounds(source, &bounds));
	struct tml_range most = { bounds.first_ns + 1, bounds.last_ns };
	return most.begin_ns < most.end_ns ? ask(source, "top", "off_cpu", most) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char folder[] = "/tmp/tracemill-fuzz-XXXXXX";
	if (!size || !mkdtemp(folder))
		return 0;
	const char *start = (const char *)data, *end = start + size;
	for (size_t i = 0; i < TML_COUNT(names); i++) {
		const char *stop =
			memmem(start, (size_t)(end - start), separator, strlen(separator));
		put_file(folder, names[i],
			 (struct tml_text){ start, (size_t)((stop ? stop : end) - start) });
		start = stop ? stop + strlen(separator) : end;
	}
	tml_error_destroy(ask_all(folder, size & 1));
	for (size_t i = 0; i < TML_COUNT(names); i++)
		put_file(folder, names[i], (struct tml_text){ 0 });
	return rmdir(folder);
}
