/** Warnings of what a recording lacks, each with its remedy. */
#pragma once

#include "record/sample/scribe.h"

/** Of what is known before it begins. */
void tml_shortfall_foresee(const struct tml_scribe *scribe, const struct tml_record_spec *spec);

/** For how long the samplers were on the PMU while a thread ran, by counter. */
struct tml_sampled_time {
	uint64_t running_ns[TML_MAX_SAMPLE_COUNTERS];
};

/** Of the rest. It also notes each counter's gap in the journal. */
void tml_shortfall_review(const struct tml_scribe *scribe, const struct tml_sampled_time *coverage,
			  uint64_t end_ns);
