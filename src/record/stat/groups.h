/** From the groups that a user writes to those that the kernel takes. */
#pragma once

#include "record/stat/bank.h"

/** An event that was asked for, and the counters that it got. */
struct tml_stat_event {
	struct tml_pmu_event event; /**< Its `group` is unique among all lists. */
	size_t *counters;	    /**< For each instance, its index in the bank. */
};

struct tml_stat_events {
	TML_VEC(struct tml_stat_event *) list;
};

/**
 * Adds @p events to @p bank, and fills their `counters`. A group is split by box and by type of
 * core. Top-down events get a leader, and those that stood alone share one.
 */
struct tml_error *tml_stat_form_groups(struct tml_bank *bank, const struct tml_stat_events *events,
				       struct tml_arena *arena);
