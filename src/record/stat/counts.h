/** The lines of an event: one, or one for each socket or PMU. */
#pragma once

#include "record/stat/groups.h"
#include "record/stat/stat.h"

/** Adds a source for @p event. Give @p ret to tml_stat_form_groups() before the stat starts. */
struct tml_error *tml_stat_add_counts(struct tml_stat *stat, const struct tml_pmu_event *event,
				      struct tml_stat_event **ret);
