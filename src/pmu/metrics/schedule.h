/**
 * Packs the events that metrics need into groups, each of which fits its PMU.
 *
 * Groups take turns, and a ratio of counts from different turns is only an estimate. So the events
 * of one metric on one PMU come from one group wherever they fit in one. Metrics share the events
 * of a group, and an event is repeated only for a metric that has no room in the group that has it.
 */
#pragma once

#include "pmu/resolve.h"

struct tml_want {
	const struct tml_pmu_instance *instance;
	const char *text; /**< What to call it. */
	/** Wants of the same number belong together. Lower numbers are placed first. */
	uint32_t bundle;
	uint32_t member; /**< Set to the index of the member that counts it. */
};

struct tml_schedule_opts {
	bool has_smt;
	bool has_watchdog; /**< The NMI watchdog holds a counter of each core. */
};

struct tml_group_member {
	const struct tml_pmu_instance *instance;
	const char *text;
	uint32_t group; /**< From 1. */
};

/** A zeroed one is empty. Release it with tml_vec_deinit(). */
struct tml_schedule {
	TML_VEC(struct tml_group_member)
	members; /**< Group after group, each with its leader first. */
};

/** A bundle that has an event that `needs_slots` must also have `slots`, on the same PMU. */
struct tml_error *tml_schedule_make(struct tml_want *wants, size_t count,
				    struct tml_schedule_opts opts, struct tml_schedule *ret);
