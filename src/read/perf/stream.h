/** The records of a perf.data in the order of the file, with those that are compressed unpacked. */
#pragma once

#include <zstd.h>

#include "base/window.h"
#include "read/perf/header.h"

struct tml_perf_stream {
	struct tml_window window;
	uint64_t end;
	uint64_t aligned_offset; /**< The kernel's records lie at multiples of 8 bytes from it. */
	bool has_ended;
	bool can_go_on; /**< After the damage that is being reported. */

	// All compressed records are pieces of one zstd stream, and a record in it may span two.
	ZSTD_DStream *zstd;
	ZSTD_inBuffer packed; /**< It lies in the window. */
	bool may_have_output;
	uint64_t packed_offset, unpacked_total;
	struct tml_buf unpacked;
	size_t unpacked_taken;
};

void tml_perf_stream_init(struct tml_perf_stream *stream, const struct tml_perf_header *header,
			  const struct tml_monitor *monitor);

/**
 * Yields a record, which lives until the next call. After an error, it goes on from the next
 * records that it can find, if any.
 */
struct tml_error *tml_perf_stream_next(struct tml_perf_stream *stream, struct tml_perf_record *ret);

void tml_perf_stream_deinit(struct tml_perf_stream *stream);
