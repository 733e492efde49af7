/** The energy of all recordings. It waits for the last, since two may have read the same joules. */
#pragma once

#include "model/profile.h"
#include "model/source.h"

/** The readings of one kind of energy, summed over the sockets. */
struct tml_recorded_meter {
	TML_VEC(struct tml_reading) readings;
	size_t first;	/**< Of the recording at hand. */
	bool has_moved; /**< In that. */
};

/** Start from a zeroed one. */
struct tml_recorded_energy {
	struct tml_recorded_meter cpu, ram;
};

/**
 * Passes over a domain that is a part or a sum of others. @p range is not empty.
 * @return False if memory is short.
 */
bool tml_recorded_energy_add(struct tml_recorded_energy *self, struct tml_text domain,
			     struct tml_range range, uint64_t energy_uj);

void tml_recorded_energy_end_run(struct tml_recorded_energy *self);

/** Adds the energies to @p profile. One that would count twice is left out, with a warning. */
struct tml_error *tml_recorded_energy_finish(struct tml_recorded_energy *self,
					     const struct tml_source *source,
					     struct tml_profile *profile);

void tml_recorded_energy_deinit(struct tml_recorded_energy *self);
