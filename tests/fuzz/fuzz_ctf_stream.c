/**
 * The decoder. An input is metadata, a NUL, and a data stream. Every way of reading it must end,
 * and the fast path must agree with the general one.
 */
#include "fuzz/files.h"
#include "read/ctf/reading.h"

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
	if (!split)
		return 0;
	put_file("metadata", input_text(data, (size_t)(split - data)));
	put_file("stream", input_text(split + 1, size - (size_t)(split + 1 - data)));

	struct reading reading = { .salvage = size & 1, .picks_only = size & 2 };
	if (size & 4)
		reading.range = (struct tml_range){ 20, 1000 };
	compare(own_folder(), reading, read_events);
	compare(own_folder(), reading, read_survey);
	return 0;
}
