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
 * Moves a new stream to where a record very likely starts, soon after @p offset, or else to the end
 * of the data. Only a walk from the start can be sure.
 */
struct tml_error *tml_perf_stream_seek(struct tml_perf_stream *stream, uint64_t offset);

/** The general case of the next function. */
struct tml_error *tml_perf_stream_next_any(struct tml_perf_stream *stream,
					   struct tml_perf_record *ret);

/**
 * Yields a record, which lives until the next call. After an error, it goes on from the next
 * records that it can find, if any.
 */
static inline struct tml_error *tml_perf_stream_next(struct tml_perf_stream *stream,
						     struct tml_perf_record *ret)
{
	// Most are samples that lie whole in the window.
	struct tml_window *window = &stream->window;
	uint64_t offset = window->offset, at = offset - window->buf_offset;
	uint64_t left =
		at < window->buf.size ? TML_MIN(window->buf.size - at, stream->end - offset) : 0;
	if (left < TML_PERF_RECORD_HEADER_SIZE || stream->zstd || stream->has_ended)
		return tml_perf_stream_next_any(stream, ret);
	const char *bytes = window->buf.data + at;
	// Each record says where the next is, so without this the cache misses come one by one.
	__builtin_prefetch(bytes + TML_MIN(left, 1024));
	size_t size = tml_le16(bytes + 6);
	if (tml_le32(bytes) != PERF_RECORD_SAMPLE || size < TML_PERF_RECORD_HEADER_SIZE ||
	    size > left)
		return tml_perf_stream_next_any(stream, ret);
	*ret = tml_perf_record_at(bytes, offset);
	window->offset += size;
	stream->aligned_offset = offset;
	return NULL;
}

void tml_perf_stream_deinit(struct tml_perf_stream *stream);
