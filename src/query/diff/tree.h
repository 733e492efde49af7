/** The call trees of old and new runs as one, with how the weight of each stack changed. */
#pragma once

#include "model/stacks.h"
#include "query/diff/change.h"

/** A zeroed one may be released. */
struct tml_diff_tree {
	/** Functions match as in a diff of `top`, and are named as in the last run that has them.
	 */
	struct tml_stacks stacks;
	const struct tml_measure *measure; /**< Of the last run. Changes are in its unit. */
	/** By the id of a stack. Stack 0 is above all, and so has the grand total. */
	struct tml_change *selves, *totals;
};

/** Loads the samples of each run. Release @p tree, whatever the result. */
struct tml_error *tml_diff_tree_init(struct tml_diff_tree *tree, struct tml_diff_runs runs);

/**
 * Likewise for one run. The new side is the range of @p request. The old is the rest of the run,
 * scaled to the same total.
 */
struct tml_error *tml_diff_tree_init_rest(struct tml_diff_tree *tree, struct tml_source *source,
					  const struct tml_request *request);

void tml_diff_tree_deinit(struct tml_diff_tree *tree);
