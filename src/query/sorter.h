/** Sorts any number of byte strings, as tml_text_compare() orders them, in bounded memory. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/vec.h"
#include "query/runs.h"

struct tml_sorter_entry {
	uint64_t head; /**< The first bytes, which settle most comparisons. */
	struct tml_text record;
};

/** Start from `{ .limit = ..., .memory = ... }`. Add every record, then take them. */
struct tml_sorter {
	uint64_t limit; /**< Only so many of the least records will be taken. At least 1. */
	size_t memory;	/**< Beyond about so many bytes, records go to a scratch file. */

	TML_VEC(struct tml_sorter_entry) entries;
	struct tml_arena arena;
	size_t used_memory;
	struct tml_buf cutoff; /**< Unless empty: `limit` records are known to be no greater. */
	struct tml_runs *runs;
	bool is_sorted;
	size_t taken;
};

/** False if no record that starts with @p prefix can be within the limit. */
static inline bool tml_sorter_wants(const struct tml_sorter *sorter, struct tml_text prefix)
{
	return !sorter->cutoff.size || tml_text_compare(prefix, tml_buf_text(&sorter->cutoff)) < 0;
}

/** Copies @p record, which is not empty. */
struct tml_error *tml_sorter_add(struct tml_sorter *sorter, struct tml_text record);

/** Yields the next record, which lives until the next call; after the last, an empty one. */
struct tml_error *tml_sorter_take(struct tml_sorter *sorter, struct tml_text *ret);

void tml_sorter_deinit(struct tml_sorter *sorter);
