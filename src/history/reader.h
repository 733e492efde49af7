/** Walking the blocks of an open history, one segment at a time. */
#pragma once

#include "history/format.h"
#include "history/history.h"

/** The segment that holds @p time_ns. The first starts at INT64_MIN. */
size_t tml_segment_at(const struct tml_history *history, int64_t time_ns);

/** Where the next segment starts, or INT64_MAX after the last. */
int64_t tml_segment_end(const struct tml_history *history, size_t segment);

/** A position among a segment's blocks. It holds no page, so a query can have very many. */
struct tml_lane {
	size_t segment, page;
	size_t offset;		/**< In the page, of what follows the block's start. */
	struct tml_place start; /**< Of the block. */
	bool is_done;		/**< It has passed the last block. */
};

/** Starts in @p segment, as if it sought @p place from the first block. */
struct tml_error *tml_lane_init(struct tml_history *history, struct tml_lane *lane, size_t segment,
				struct tml_place place);

/**
 * Moves forwards to the last block of the key of @p place that starts at or before its time, or
 * else to the first block after @p place.
 */
struct tml_error *tml_lane_seek(struct tml_history *history, struct tml_lane *lane,
				struct tml_place place);

/**
 * Reads the lane's block, and moves to the next.
 * @param room For the changes: TML_MAX_BLOCK_SIZE bytes.
 */
struct tml_error *tml_lane_take(struct tml_history *history, struct tml_lane *lane, uint8_t *room,
				struct tml_block *ret);

/**
 * Replaces the content of @p into by what was given to tml_history_put_part(), with
 * TML_BLOCK_HEAD_ROOM zeros after it.
 */
struct tml_error *tml_history_read_part(struct tml_history *history, struct tml_extent extent,
					struct tml_buf *into);

/** For content that passes its checksum and yet breaks the format. */
TML_NEW_ERROR struct tml_error *tml_history_malformed(struct tml_history *history);
