/**
 * Groups of counters on a target, read period by period. A group of an uncore PMU is opened on
 * each of its CPUs, and any other on each thread. What the kernel refuses is left out of its group.
 */
#pragma once

#include "pmu/resolve.h"
#include "record/stat/gaps.h"
#include "record/stat/residency.h"
#include "record/stat/witness.h"

/** What its members point to outlives the bank. */
struct tml_bank_event {
	const char *name; /**< For messages. */
	const struct tml_pmu_instance *instance;
	bool has_privilege, wants_max_precise; /**< See struct tml_pmu_event. */
};

/** What one box counted, or all threads together. */
struct tml_bank_part {
	int32_t socket; /**< Of a box; else -1. */
	/** In the last period. On a hybrid CPU it is enabled only while on its type of core. */
	struct tml_count count;
};

struct tml_bank_counter {
	struct tml_bank_event event;
	struct tml_bank_part *parts;
	size_t part_count;
	const char *gap;   /**< Why its parts mean nothing, in a few words; or NULL. */
	bool lacks_kernel; /**< It counts user mode only, since no more was allowed. */
};

/** Start from `{ .platform = platform, .gaps = gaps, .witness = TML_NO_WITNESS }`. */
struct tml_bank {
	struct tml_platform *platform;
	struct tml_stat_gaps *gaps;
	TML_VEC(struct tml_bank_counter) counters; /**< In the order in which they were added. */

	// The rest is private.
	TML_VEC(struct tml_bank_group) groups;
	TML_VEC(struct tml_bank_site) sites;
	TML_VEC(struct tml_bank_member) members;
	TML_VEC(struct tml_count) totals;
	struct tml_residency residency;
	struct tml_witness witness;
	bool is_on_command;
	struct tml_arena arena;
};

/** Appends a counter for each of @p events. The first leads. All are of one box, or none is. */
struct tml_error *tml_bank_add_group(struct tml_bank *bank, const struct tml_bank_event *events,
				     size_t count);

/** Prepares @p target for a run, and opens every group in place of those of the last run. */
struct tml_error *tml_bank_open(struct tml_bank *bank, struct tml_target *target,
				const struct tml_monitor *monitor);

/** Call it just before the target is released. */
struct tml_error *tml_bank_start(struct tml_bank *bank);

/** Tells of what the kernel hid of a command. Call it before a period ends, as it may wait. */
struct tml_error *tml_bank_check(struct tml_bank *bank, const struct tml_target *target,
				 const struct tml_monitor *monitor);

/** Ends a period, and sets every part to what was counted in it. */
struct tml_error *tml_bank_read(struct tml_bank *bank);

void tml_bank_deinit(struct tml_bank *bank);

// Two of the gaps.
#define TML_BANK_NEVER_RAN "it got no counter"
#define TML_BANK_OVERFLOW "it exceeds 64 bits"

/** Parts of counters, added up. A zeroed one is empty. */
struct tml_bank_sum {
	struct tml_count count;
	const char *gap; /**< Why there is no value, or NULL. */
	bool lacks_part; /**< So `count` means nothing either. */
	bool lacks_kernel;

	// Private.
	long double scaled;
	uint64_t unseen_ns;
};

void tml_bank_sum_add(struct tml_bank_sum *sum, const struct tml_bank_counter *counter,
		      const struct tml_bank_part *part);

/**
 * The count, with multiplexing made up for, but not times the instance's `scale`. False, with
 * `gap` set, if it was not counted.
 */
bool tml_bank_sum_value(struct tml_bank_sum *sum, long double *ret);
