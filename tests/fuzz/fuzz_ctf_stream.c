/**
 * The decoder. An input is metadata, a NUL, and a data stream. Every way of reading it must end,
 * and the fast path must agree with the general one.
 */
#include <stdio.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "read/ctf/reading.h"

static void put_file(const char *folder, const char *name, const uint8_t *data, size_t size)
{
	char path[64];
	snprintf(path, sizeof(path), "%s/%s", folder, name);
	FILE *file = data ? fopen(path, "wb") : NULL;
	if (data ? !file || fwrite(data, 1, size, file) != size || fclose(file) : unlink(path))
		abort();
}

static void compare(const char *folder, struct reading reading,
		    const char *(*read)(const char *, struct reading, struct tml_buf *))
{
	TML_AUTO(tml_buf_deinit) struct tml_buf fast = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf general = { 0 };
	read(folder, reading, &fast);
	reading.without_fast_path = true;
	read(folder, reading, &general);
	if (!tml_text_equal(tml_buf_text(&fast), tml_buf_text(&general)))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *split = size ? memchr(data, '\0', size) : NULL;
	char folder[] = "/tmp/tracemill-fuzz-XXXXXX";
	if (!split || !mkdtemp(folder))
		return 0;
	put_file(folder, "metadata", data, (size_t)(split - data));
	put_file(folder, "stream", split + 1, size - (size_t)(split + 1 - data));

	struct reading reading = { .salvage = size & 1, .picks_only = size & 2 };
	if (size & 4)
		reading.range = (struct tml_range){ 20, 1000 };
	compare(folder, reading, read_events);
	compare(folder, reading, read_survey);

	put_file(folder, "metadata", NULL, 0);
	put_file(folder, "stream", NULL, 0);
	return rmdir(folder);
}
