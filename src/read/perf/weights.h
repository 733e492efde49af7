/** The measure of each event, and what a sample weighs in them. */
#pragma once

#include "model/profile.h"
#include "read/perf/sample.h"

struct tml_perf_measure {
	bool exists; /**< A dummy event has none. */
	bool is_sampled;
	uint32_t index; /**< In the profile. */
};

/** Set the first group and zero the rest. */
struct tml_perf_weights {
	const struct tml_perf_header *header;
	struct tml_profile *profile;

	TML_VEC(struct tml_perf_measure) measures; /**< By event. */
	struct tml_intern names;		   /**< That this run has used. */
	struct tml_map last_values;		   /**< Of counters. */
	TML_VEC(struct tml_amount) amounts;
	bool lacks_periods;
};

/**
 * Sets the amounts of @p ret, which live until the next call, and the time that it stands for.
 * @param index Of its event.
 */
struct tml_error *tml_perf_weigh(struct tml_perf_weights *self,
				 const struct tml_perf_record *record, uint32_t index,
				 const struct tml_perf_sample *sample, struct tml_sample *ret);

/** Adds the measures that no sample needed, and picks the default: the first that has samples. */
struct tml_error *tml_perf_weights_finish(struct tml_perf_weights *self,
					  const struct tml_monitor *monitor);

void tml_perf_weights_deinit(struct tml_perf_weights *self);
