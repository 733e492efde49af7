/** Whether a PMU can count some events all at once. */
#pragma once

#include "pmu/metrics/schedule.h"

enum {
	TML_MAX_GROUP_SIZE = 32
};

/** Different events on one PMU. */
struct tml_event_set {
	const struct tml_want *items[TML_MAX_GROUP_SIZE];
	size_t count;
};

/** One event always fits. */
bool tml_events_fit(const struct tml_event_set *set, struct tml_schedule_opts opts);

/** The leader of the `topdown-*` events, in the same modes as @p follower. NULL if memory is short.
 */
const struct tml_pmu_instance *tml_slots_for(const struct tml_pmu_instance *follower,
					     struct tml_arena *arena);
