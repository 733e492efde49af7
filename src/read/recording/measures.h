/** What a recording is weighed by: time on and off a CPU, its counters, and energy. */
#pragma once

#include "model/profile.h"

/** The readings of one kind of energy, summed over the sockets. */
struct tml_recorded_meter {
	TML_VEC(struct tml_reading) readings;
	bool has_moved;
};

/** Set the first group and zero the rest. */
struct tml_recorded_measures {
	const struct tml_recording *recording;
	struct tml_profile *profile;

	uint32_t time, off_cpu;
	TML_VEC(uint32_t) counters;
	TML_VEC(struct tml_amount) amounts;
	struct tml_recorded_meter cpu_energy, ram_energy;
};

/** Adds the measures that the recording's properties declare to the profile. */
struct tml_error *tml_recorded_measures_declare(struct tml_recorded_measures *self);

/** Gives @p sample those amounts that are not 0. They live until the next call. */
void tml_recorded_measures_weigh(struct tml_recorded_measures *self, uint64_t cpu_ns,
				 const union tml_value *const *counts, struct tml_sample *sample);

/**
 * Passes over a domain that is a part or a sum of others. @p range is not empty.
 * @return False if memory is short.
 */
bool tml_recorded_measures_meter(struct tml_recorded_measures *self, struct tml_text domain,
				 struct tml_range range, uint64_t energy_uj);

/** Adds the energies that were measured to the profile. */
struct tml_error *tml_recorded_measures_finish(struct tml_recorded_measures *self);

void tml_recorded_measures_deinit(struct tml_recorded_measures *self);
