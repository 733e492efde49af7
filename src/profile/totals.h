/** The total of every measure, over the samples that a request selects. */
#pragma once

#include "profile/weigher.h"

struct tml_total {
	__int128 weight;
	uint64_t sample_count;
};

/** @param[out] ret One for each measure. The caller frees it, whatever the result. */
struct tml_error *tml_totals_take(const struct tml_source *source,
				  const struct tml_request *request, struct tml_total **ret);
