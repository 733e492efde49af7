/** Ranges of addresses, which may nest or overlap, and the search for those that hold one. */
#pragma once

#include "base/vec.h"

struct tml_area {
	uint64_t start, end;
	uint32_t value;
	bool is_open; /**< Its size is unknown: it ends where the next starts, or else at `end`. */

	// Set by tml_areas_seal().
	uint32_t outer; /**< The index plus one of the nearest area that reaches its start. */
	uint64_t reach; /**< The greatest end among it and the areas before it. */
};

/** A zeroed set is empty. Push areas, seal it, then search. */
struct tml_areas {
	TML_VEC(struct tml_area) list;
};

/** False if memory is short. */
bool tml_areas_seal(struct tml_areas *areas);

/** The last to start of the areas that hold @p address, or NULL. */
const struct tml_area *tml_areas_first(const struct tml_areas *areas, uint64_t address);

/** The one before @p area in that order, or NULL. */
const struct tml_area *tml_areas_next(const struct tml_areas *areas, const struct tml_area *area,
				      uint64_t address);

/** The area with the greatest value of those that hold @p address, or NULL. */
const struct tml_area *tml_areas_greatest(const struct tml_areas *areas, uint64_t address);

static inline void tml_areas_deinit(struct tml_areas *areas)
{
	tml_vec_deinit(&areas->list);
}
