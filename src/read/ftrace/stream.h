/** One CPU's ring buffer as a list of blocks, which can be read in any order. */
#pragma once

#include "read/ftrace/page.h"

/** Some pages. */
struct tml_dat_block {
	uint64_t offset, size;
	uint32_t unpacked_size; /**< 0 if it is not compressed. */
	const char *fault;	/**< Why it cannot be read at all, or NULL. */

	int64_t before_ns; /**< Of the stream's last event before it, or TML_NO_TIME. */
	/** From the event before it to the one after, so that it holds its losses too. */
	struct tml_bounds reach;
};

struct tml_dat_stream {
	struct tml_dat_ring ring;
	TML_VEC(struct tml_dat_block) blocks;
	struct tml_map seen; /**< Has the ids of the tracepoints that occur. */
	struct tml_bounds bounds;
	uint64_t backward_offset; /**< Of the first block where time goes back, or 0. */
};

/** What to do with each page of a block. An error from either function ends the walk. */
struct tml_dat_visitor {
	struct tml_error *(*page)(struct tml_dat_visitor *self, const struct tml_dat_page *page);
	/** @p size bytes cannot be read. Consumes @p cause, which has the file and place. */
	struct tml_error *(*damage)(struct tml_dat_visitor *self, uint64_t size,
				    struct tml_error *cause);
};

struct tml_error *tml_dat_block_walk(const struct tml_dat_header *header,
				     const struct tml_dat_stream *stream,
				     const struct tml_dat_block *block, struct tml_buf *scratch,
				     struct tml_dat_visitor *visitor);

/**
 * Fills in @p stream, of which only `ring` is set, from a walk through all its pages. That is the
 * only way to learn which events were enabled: the header describes the others too.
 * Damage is left for a scan to meet. Any thread may call it.
 */
struct tml_error *tml_dat_stream_index(const struct tml_dat_header *header,
				       const struct tml_monitor *monitor,
				       struct tml_dat_stream *stream);

void tml_dat_stream_deinit(struct tml_dat_stream *stream);
