/** What a recording's samples are weighed by: time on and off a CPU, and its counters. */
#pragma once

#include "model/profile.h"

/** Set the first group and zero the rest. */
struct tml_recorded_measures {
	const struct tml_recording *recording;
	struct tml_profile *profile;

	uint32_t time, off_cpu;
	TML_VEC(uint32_t) counters;
	TML_VEC(struct tml_amount) amounts;
};

/** Adds the measures that the recording's properties declare to the profile. */
struct tml_error *tml_recorded_measures_declare(struct tml_recorded_measures *self);

/** Gives @p sample those amounts that are not 0. They live until the next call. */
void tml_recorded_measures_weigh(struct tml_recorded_measures *self, uint64_t cpu_ns,
				 const union tml_value *const *counts, struct tml_sample *sample);

void tml_recorded_measures_deinit(struct tml_recorded_measures *self);
