/** An input as one string, for tests to compare. */
#pragma once

#include "base/buf.h"
#include "base/input.h"
#include "support/folder.h"

#define PATHS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const struct tml_monitor quiet;

static inline struct tml_error *
open_paths(const char *const *paths, const struct tml_monitor *monitor, struct tml_input **ret)
{
	size_t count = 0;
	while (paths[count])
		count++;
	return tml_input_open(paths, count, monitor, ret);
}

static inline void list_warning(void *listing, const char *message)
{
	tml_buf_printf(listing, "(%s) ", message);
}

/** @p expected has "(WARNING) " for each warning, then "PATH=CONTENT " for each file. */
static inline void assert_listing(const char *const *paths, const char *expected)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf listing = { 0 };
	struct tml_monitor monitor = { .warn = list_warning, .context = &listing };
	struct tml_input *input;
	assert_ok(open_paths(paths, &monitor, &input));
	for (size_t i = 0; i < input->file_count; i++) {
		const struct tml_file *file = &input->files[i];
		tml_buf_printf(&listing, "%s=", file->path);
		assert_ok(
			tml_file_read(file, 0, tml_buf_reserve(&listing, file->size), file->size));
		listing.size += file->size;
		tml_buf_putc(&listing, ' ');
	}
	tml_input_close(input);
	assert_string_equal(tml_buf_string(&listing), expected);
}

static inline void assert_refused(const char *path, enum tml_error_code code, const char *words)
{
	struct tml_input *input;
	assert_error(open_paths(PATHS(path), &quiet, &input), code, words);
}

static inline uint64_t first_stamp(const char *path)
{
	struct tml_input *input;
	assert_ok(open_paths(PATHS(path), &quiet, &input));
	uint64_t stamp = input->files[0].stamp;
	tml_input_close(input);
	return stamp;
}
