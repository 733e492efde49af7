/**
 * The values that a table has given ids, any of which a later element may refer to.
 *
 * Each row brings a new time, and often a new weight and new counts, that nothing will refer to.
 * So values whose ids come in rising order are logged to a spool, at under a byte of memory each.
 * Only the others, and those that have been referred to, are kept in memory.
 */
#pragma once

#include "base/map.h"
#include "base/spool.h"

struct tml_xctrace_value {
	uint32_t kind; /**< Not 0. */
	uint32_t count;
	const uint64_t *numbers;
};

enum {
	TML_XCTRACE_MAX_LOGGED_NUMBERS = 32
};

/** Some hundred bytes of the log, which are one record of the spool. */
struct tml_xctrace_page {
	uint64_t first_id, offset;
};

/** A zeroed one is empty. */
struct tml_xctrace_ids {
	uint64_t next_id; /**< It is above all so far. */

	struct tml_map kept;	 /**< From an id to where its numbers start in `words`. */
	TML_VEC(uint64_t) words; /**< For each value its kind and count in one, then its numbers. */

	/** For each value, as LEB128: id less the page's, kind, count, numbers. */
	struct tml_spool log;
	TML_VEC(struct tml_xctrace_page) pages;
	bool has_open_page;
	uint64_t found[TML_XCTRACE_MAX_LOGGED_NUMBERS];
};

/**
 * @param id At most INT64_MAX.
 * @param[out] ret_is_new False if @p id has a value already, which stays.
 */
struct tml_error *tml_xctrace_ids_add(struct tml_xctrace_ids *ids, uint64_t id,
				      struct tml_xctrace_value value, bool *ret_is_new);

/** @param[out] ret Its `kind` is 0 if @p id has no value. It lives until the next call. */
struct tml_error *tml_xctrace_ids_find(struct tml_xctrace_ids *ids, uint64_t id,
				       struct tml_xctrace_value *ret);

/** Leaves it empty. */
void tml_xctrace_ids_deinit(struct tml_xctrace_ids *ids);
