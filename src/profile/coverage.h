/** Whether every run of a profile has every measure. A table by one that it lacks leaves it out. */
#pragma once

#include "model/profile.h"

/** Refuses the log at @p path if the profile's `logged` misses every run. */
struct tml_error *tml_check_log_overlaps(const struct tml_profile *profile, const char *path);

/**
 * Warns of each run that lacks a measure which others have, or that readings cover only in part.
 * A measure that has both samples and readings is an error.
 */
struct tml_error *tml_check_coverage(const struct tml_profile *profile,
				     const struct tml_monitor *monitor);
