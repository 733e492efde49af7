/**
 * Occurrences in a history: records of a few bytes that each took some time, and that may overlap.
 * They are added as they end, and found by the time that they touch. The history holds nothing
 * else.
 */
#pragma once

#include "base/map.h"
#include "history/history.h"

struct tml_occurrence {
	int64_t start_ns, end_ns;
	struct tml_text record; /**< Of its words of 8 bytes, at most 16 may be all zeros. */
};

enum {
	/** An occurrence's scale is the number of bits in its duration. */
	TML_SCALE_COUNT = 65
};

/** Start from `{ .writer = writer }`. */
struct tml_occurrence_writer {
	struct tml_history_writer *writer;
	struct tml_map tracks;		      /**< By key. */
	int64_t end_ns;			      /**< Of the last occurrence. */
	uint64_t tie_counts[TML_SCALE_COUNT]; /**< How many of each scale ended then. */
};

/** None may end before the last one did. */
struct tml_error *tml_occurrence_add(struct tml_occurrence_writer *self,
				     struct tml_occurrence occurrence);

void tml_occurrence_writer_deinit(struct tml_occurrence_writer *self);

struct tml_occurrence_visitor {
	/** The record lives until it returns. An error ends the query. */
	struct tml_error *(*visit)(void *context, struct tml_occurrence occurrence);
	void *context;
};

/**
 * Visits those that start before the end of @p range and end after its begin, in no useful order.
 * It reads little more than those, however long the history or its longest occurrence.
 */
struct tml_error *tml_occurrences_query(struct tml_history *history, struct tml_range range,
					struct tml_occurrence_visitor visitor);
