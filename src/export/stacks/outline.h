/** A weighed call tree in which sibling frames that would be drawn or written alike are one. */
#pragma once

#include "profile/tree.h"

struct tml_branch {
	__int128 self;
	uint32_t caller; /**< A lesser index. */
	uint32_t label;
	uint32_t origin; /**< Once inverted: the branch that had this `self` before, or 0. */
};

/** Branch 0 is above all. */
struct tml_outline {
	TML_VEC(struct tml_branch) branches;
};

/**
 * Warns if no selected sample has any weight.
 * @param labels By the id of a function: a number that tells it from others. NULL: that id.
 * @param[out] ret Starts empty. Release it, whatever the result.
 */
struct tml_error *tml_outline_init(const struct tml_source *source, const struct tml_tree *tree,
				   const uint32_t *labels, struct tml_outline *ret);

void tml_outline_deinit(struct tml_outline *outline);

/** Says that there is nothing to show. */
void tml_warn_of_no_weight(const struct tml_source *source);
