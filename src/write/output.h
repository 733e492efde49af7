/** Buffered output to a descriptor. Writers append to `buf`, and drain it now and then. */
#pragma once

#include "base/buf.h"

/** Start from `{ .fd = fd, .name = name }`. The descriptor stays the caller's. */
struct tml_output {
	int fd;
	const char *name; /**< For messages. */
	struct tml_buf buf;
	/** May be NULL. It lets the owner clear the screen of whatever else it drew there. */
	void (*before_write)(struct tml_output *out);
	struct tml_error *failure; /**< Of a write. Nothing may follow the gap that it left. */
};

enum {
	TML_OUTPUT_CHUNK = 1 << 16
};

/** Writes what waits, and empties the buffer even if it fails. See tml_write_all(). */
struct tml_error *tml_output_flush(struct tml_output *out);

/** Flushes only when a large write is possible. Either reports a failure of the buffer. */
static inline struct tml_error *tml_output_drain(struct tml_output *out)
{
	return out->buf.size >= TML_OUTPUT_CHUNK || out->buf.failed ? tml_output_flush(out) : NULL;
}

/** Discards what was not flushed. */
void tml_output_deinit(struct tml_output *out);
