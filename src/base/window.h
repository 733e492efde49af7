/** Reading through a content in order, with a small buffer. */
#pragma once

#include "base/content.h"

/** Start from `{ .content = content }`. */
struct tml_window {
	const struct tml_content *content;
	const struct tml_monitor *monitor; /**< Told of progress. May be NULL. */
	uint64_t offset;		   /**< Of the next byte. Change it freely. */
	uint64_t line;			   /**< The number of the last line that was taken. */
	uint64_t buf_offset;
	struct tml_buf buf;
};

/**
 * Yields at least @p size bytes from `offset` on, or all that remain, and does not advance.
 * They live until the next call.
 */
struct tml_error *tml_window_peek(struct tml_window *window, size_t size, struct tml_text *ret);

enum {
	TML_MAX_LINE_MIB = 64
};

/** Takes a line, less its LF, CRLF or CR. At the end, its `data` is NULL. */
struct tml_error *tml_window_line(struct tml_window *window, struct tml_text *ret);

void tml_window_deinit(struct tml_window *window);
