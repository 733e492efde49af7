/** Where the boxes of a flame graph go. */
#pragma once

#include "profile/tree.h"

enum {
	TML_FLAME_MAX_BOXES = 10000,
	TML_FLAME_MAX_DEPTH = 1000,
	TML_FLAME_MAX_PARTS = 1000000, /**< No box is narrower than one such part of the whole. */
};

struct tml_box {
	__int128 left, width; /**< A width sums weights without their signs. */
	__int128 self, total;
	uint32_t function; /**< 0 for the first box, which spans all. */
	uint32_t depth;
};

/** A zeroed one may be released. */
struct tml_flame {
	struct tml_tree tree;
	TML_VEC(struct tml_box) boxes; /**< Each is followed by its callees, in order of name. */
	uint32_t depth;		       /**< The greatest. */
	uint64_t too_deep, too_narrow; /**< How many frames have no box. */
};

struct tml_error *tml_flame_init(struct tml_flame *flame, const struct tml_source *source,
				 const struct tml_request *request);

void tml_flame_deinit(struct tml_flame *flame);
