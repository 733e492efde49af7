/**
 * Counts events and energy on a target: once, at an interval, or over several runs.
 *
 * A *source* makes some lines of the table. It adds the groups that it needs to `bank`, and asks
 * for energy if it wants that. After each *period*, which is a run or an interval, it turns what
 * was counted into lines. Means, rates and the table are the same for all sources.
 */
#pragma once

#include "model/table.h"
#include "record/rapl.h"
#include "record/stat/bank.h"
#include "record/stat/spread.h"

enum {
	TML_STAT_MAX_RUNS = 1000000
};

enum tml_stat_grouping {
	TML_STAT_BY_EVENT,
	TML_STAT_BY_SOCKET,
	TML_STAT_BY_PMU, /**< And by socket. */
};

/** What its members point to outlives the stat. */
struct tml_stat_opts {
	struct tml_platform *platform;
	struct tml_target *target;
	const struct tml_monitor *monitor;
	enum tml_stat_grouping grouping;
	int64_t interval_ns; /**< 0: a period is a run. */
	uint64_t runs;	     /**< 0: one, with no spread. It excludes an interval. */
	bool indents_levels; /**< For people: the top-down tree shows in the names of its metrics.
			      */
};

struct tml_stat;

/** An implementation embeds it. It outlives the stat. */
struct tml_stat_source {
	/** Adds the same lines, in the same order, for every period. */
	struct tml_error *(*add_lines)(struct tml_stat_source *source, struct tml_stat *stat,
				       struct tml_stat_lines *lines);
};

struct tml_stat_energy {
	TML_VEC(struct tml_rapl_zone) zones; /**< What each used in the period. */
	const char *gap; /**< Why the zones mean nothing, in a few words; or NULL. */

	// The rest is private.
	bool is_wanted;
	struct tml_rapl *rapl;
	TML_VEC(unsigned __int128) before;
};

/** Make it with tml_stat_init(), and do not move it. */
struct tml_stat {
	struct tml_stat_opts opts;
	struct tml_bank bank;
	struct tml_stat_energy energy;
	struct tml_stat_gaps gaps;
	struct tml_arena arena; /**< For sources. */
	bool needs_no_counter;	/**< A source has a value to give even if no counter opens. */
	bool has_metrics;

	struct tml_range period; /**< The last, from the start of its run. */
	/** What tml_stat_next() gave: lines, and for each its spread. */
	struct tml_stat_lines lines;
	TML_VEC(struct tml_spread) spreads;
	uint64_t duration_ns; /**< Of the period; with several runs, their mean. */
	bool is_done;

	// The rest is private.
	TML_VEC(struct tml_stat_source *) sources;
	bool has_started;
};

void tml_stat_init(struct tml_stat *stat, const struct tml_stat_opts *opts);
void tml_stat_deinit(struct tml_stat *stat);

struct tml_error *tml_stat_add_source(struct tml_stat *stat, struct tml_stat_source *source);

/** Adds sources for lists such as "a,{b,c}:u,energy"; with no list, for the usual events. */
struct tml_error *tml_stat_add_events(struct tml_stat *stat, const char *const *lists, size_t count,
				      const struct tml_resolve_opts *opts);

/** Warns if @p gap, which may be NULL, says that an event got no counter. Lines need no call. */
void tml_stat_explain_gap(struct tml_stat *stat, const char *name, const char *gap);

/** Opens the meters, if there are any, which fills `energy.zones`; or else sets `energy.gap`. */
struct tml_error *tml_stat_want_energy(struct tml_stat *stat);

/**
 * Waits for the next interval or for the last run to end. Call it until `is_done`.
 *
 * The first call opens the counters, warns of what cannot be counted, and releases the target. If
 * nothing can be counted it fails, and a command does not run.
 */
struct tml_error *tml_stat_next(struct tml_stat *stat);

/** It has no source. The request's `subject` is the stat, which outlives the cursor. */
extern const struct tml_table tml_stat_table;
