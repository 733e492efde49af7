/** The open counters of one plugin, and the lines that they give. */
#pragma once

#include "record/collect/roster.h"
#include "record/counter.h"
#include "write/output.h"

/** Start from `{ .part, .is_unsigned, .monitor }`. */
struct tml_gatherer {
	const struct tml_roster_part *part;
	bool is_unsigned;
	const struct tml_monitor *monitor;
	uint64_t lost_lines; /**< So far. A warning gave the cause of each. */

	// The rest is private. There is an element for each counter.
	TML_VEC(int) fds; /**< -1: it was optional, and refused. */
	struct tml_count *counts;
	bool *is_read;
	bool told_of_idle;
};

/**
 * Opens the counters, stopped. The refusal of an optional one is a warning, unless none opens.
 * Release @p gatherer, whatever the result.
 */
struct tml_error *tml_gatherer_open(struct tml_gatherer *gatherer);

struct tml_error *tml_gatherer_start(struct tml_gatherer *gatherer);

/** Reads the totals since the start. A counter that fails costs its own lines, and no others. */
void tml_gatherer_read(struct tml_gatherer *gatherer);

/** Writes the lines of the last reading. Each write to the descriptor ends with a line. */
struct tml_error *tml_gatherer_write(struct tml_gatherer *gatherer, int64_t time_ns,
				     struct tml_output *out);

/** Closes all that is open. */
void tml_gatherer_deinit(struct tml_gatherer *gatherer);
