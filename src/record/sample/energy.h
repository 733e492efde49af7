/** Records RAPL's energy, interval by interval. */
#pragma once

#include "record/sample/journal.h"

/** A zeroed one records nothing. */
struct tml_energy_recorder {
	struct tml_rapl *rapl;
	TML_VEC(uint64_t) recorded_uj; /**< By zone. */
	int64_t polled_ns;	       /**< 0: not yet. */
	const struct tml_monitor *monitor;
};

/** Where energy cannot be read, it warns, and will record none. */
struct tml_error *tml_energy_recorder_open(struct tml_energy_recorder *self,
					   struct tml_platform *platform,
					   const struct tml_monitor *monitor);

/** When the next poll is due, or TML_NO_DEADLINE. */
int64_t tml_energy_recorder_due(const struct tml_energy_recorder *self);

/** Records the interval since the last call. After a failure it warns, and records no more. */
void tml_energy_recorder_poll(struct tml_energy_recorder *self, struct tml_journal *journal);

void tml_energy_recorder_close(struct tml_energy_recorder *self);
