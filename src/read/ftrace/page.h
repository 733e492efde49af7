/** The pages of a ring buffer, as kernel/trace/ring_buffer.c fills them. */
#pragma once

#include "read/ftrace/header.h"

struct tml_dat_record {
	int64_t time_ns;
	const struct tml_tracepoint *tracepoint;
	struct tml_text bytes; /**< They fit the tracepoint. */
};

/** A zeroed one is ready, and can be used again. Release `records`. */
struct tml_dat_page {
	TML_VEC(struct tml_dat_record) records;
	bool follows_loss;
	uint64_t lost_count; /**< 0 if the page had no room to say. */
};

/**
 * @param bytes A page; or, if @p is_cut, what is left of one, whose whole records count.
 * @return TML_ERROR_DAMAGED has only the cause. No record of such a page can be trusted.
 */
struct tml_error *tml_dat_page_read(const struct tml_dat_header *header, struct tml_text bytes,
				    bool is_cut, struct tml_dat_page *page);
