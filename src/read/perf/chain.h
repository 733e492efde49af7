/** From a sample to its addresses, whichever way its callers were recorded. */
#pragma once

#include "read/perf/sample.h"
#include "symbols/symbols.h"

/** Set the first group and zero the rest. */
struct tml_perf_chainer {
	const struct tml_perf_header *header;
	struct tml_symbols *symbols;

	struct tml_chain chain; /**< Of the last sample. */
	struct tml_missing_callers missing;
};

/** Sets `chain` for a sample of @p event. False if memory is short. */
bool tml_perf_chainer_run(struct tml_perf_chainer *self, const struct tml_perf_event *event,
			  const struct tml_perf_sample *sample);

void tml_perf_chainer_deinit(struct tml_perf_chainer *self);
