/**
 * Shares out a meter's readings among the samples of a profile's default measure, to the last unit.
 *
 * A sample that stands for a stretch of time claims its overlap with each reading. Samples that are
 * only instants claim by their weight, and cover the time of their run. Only the covered part of a
 * reading is shared. Threads may cover the same time, so that part is at most the span from the
 * first time that is covered to the last.
 */
#pragma once

#include "model/profile.h"

/** A zeroed one may be released. */
struct tml_meter {
	const struct tml_measure *measure;
	struct tml_portion *portions; /**< One for each reading. */
	bool goes_by_time;
};

struct tml_error *tml_meter_init(struct tml_meter *meter, const struct tml_profile *profile,
				 const struct tml_measure *measure);

/** The share of the next sample, whose weight is @p weight. Give each sample once. */
__int128 tml_meter_take(struct tml_meter *meter, const struct tml_sample *sample, __int128 weight);

/** What no sample gets in @p range. The gaps within a span are taken to be spread evenly. */
__int128 tml_meter_remainder(const struct tml_meter *meter, struct tml_range range);

void tml_meter_deinit(struct tml_meter *meter);
