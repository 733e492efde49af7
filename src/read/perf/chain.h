/** From a sample to its addresses, whichever way its callers were recorded. */
#pragma once

#include "read/perf/sample.h"
#include "symbols/symbols.h"

/** Set the first group and zero the rest. */
struct tml_perf_chainer {
	const struct tml_perf_header *header;
	struct tml_symbols *symbols;

	struct tml_chain chain; /**< Of the last sample. */
	// How many samples lack callers, and why.
	uint64_t beyond_copy_count, foreign_arch_count, deferred_count;
};

/** Sets `chain` for a sample of @p event. False if memory is short. */
bool tml_perf_chainer_run(struct tml_perf_chainer *self, const struct tml_perf_event *event,
			  const struct tml_perf_sample *sample);

/** Warns of the samples that lack callers. */
void tml_perf_chainer_warn(const struct tml_perf_chainer *self, const struct tml_monitor *monitor);

void tml_perf_chainer_deinit(struct tml_perf_chainer *self);
