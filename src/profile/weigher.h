/** Goes through the samples that a request selects, with the weight of each by one measure. */
#pragma once

#include "model/request.h"
#include "model/source.h"
#include "profile/meter.h"

/** A zeroed one may be released. */
struct tml_weigher {
	const struct tml_profile *profile;
	const struct tml_measure *measure;

	// The rest is private.
	const struct tml_request *request;
	const struct tml_monitor *monitor;
	uint32_t sampled_measure;
	struct tml_sample_reader samples;
	bool *allows_thread, *allows_stack; /**< By id. The second is NULL if all pass. */
	struct tml_meter meter;
	struct tml_sample remainder;
	struct tml_sample part; /**< Of a sample that the range cuts. */
	struct tml_amount part_amount;
};

/**
 * A filter on what one of the runs did not record is TML_ERROR_MISSING.
 * @param measure Its name, or NULL for the profile's default.
 */
struct tml_error *tml_weigher_init(struct tml_weigher *weigher, const struct tml_source *source,
				   const struct tml_request *request, const char *measure);

/**
 * Yields the next sample, or NULL at the end. Of a metered measure, what no sample covers comes
 * last, with no hits and the profile's `unattributed_stack`; unless only some threads, CPUs or
 * functions are wanted.
 */
struct tml_error *tml_weigher_next(struct tml_weigher *weigher, const struct tml_sample **ret,
				   __int128 *ret_weight);

/** Instead of that: yields the next selected sample, whatever measures it has, or NULL. */
struct tml_error *tml_weigher_next_unweighed(struct tml_weigher *weigher,
					     const struct tml_sample **ret);

void tml_weigher_deinit(struct tml_weigher *weigher);
