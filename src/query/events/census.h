/** Counting the events that a request allows. */
#pragma once

#include "base/map.h"
#include "model/loss.h"
#include "model/request.h"
#include "model/source.h"

enum tml_census_split {
	TML_CENSUS_WHOLE,
	TML_CENSUS_BY_CPU,
	TML_CENSUS_BY_THREAD,
};

/** How many events of one name there are, on one CPU or by one thread if they are split. */
struct tml_census_count {
	const char *name;
	int32_t part; /**< TML_UNKNOWN_ID if it is not known, or the events are not split. */
	uint64_t count;
};

/** A zeroed one is empty. */
struct tml_census {
	TML_VEC(struct tml_census_count) counts; /**< By name, then part. */
	uint64_t event_count, cpu_count;
	struct tml_bounds bounds;
	struct tml_loss_totals losses; /**< On the request's CPUs. */
};

/** Walks and validates every record in the request's range. Release @p ret whatever the result. */
struct tml_error *tml_census_take(struct tml_source *source, const struct tml_request *request,
				  enum tml_census_split split, struct tml_census *ret);

void tml_census_deinit(struct tml_census *census);
