/** An address space: what is mapped where. */
#pragma once

#include "base/vec.h"

struct tml_region {
	uint64_t start, end;
	uint64_t offset; /**< Of `start`, in the module. */
	struct tml_module *module;
};

/** A zeroed space is empty. A copy shares its regions with the original until either changes. */
struct tml_space {
	struct tml_layout *layout;
};

/** Maps @p region, which is not empty, over whatever was there. False if memory is short. */
bool tml_space_map(struct tml_space *space, struct tml_region region);

/** The region that holds @p address, or NULL. It lives until the space changes. */
const struct tml_region *tml_space_find(const struct tml_space *space, uint64_t address);

struct tml_space tml_space_copy(const struct tml_space *space);

/** Leaves it empty. */
void tml_space_deinit(struct tml_space *space);
