/** The call tree, weighed by one measure over the samples that a request selects. */
#pragma once

#include "profile/weigher.h"

struct tml_tree_node {
	__int128 self, total;
	uint64_t hits; /**< Of its own. */
	/** These link only the stacks that a selected sample has or passes through. */
	uint32_t first_callee, next_sibling;
};

struct tml_tree_thread {
	__int128 weight;
	uint64_t hits;
};

/** A zeroed one may be released. */
struct tml_tree {
	const struct tml_source *source;
	const struct tml_stacks *stacks;
	const struct tml_measure *measure;
	/** By the id of a stack. Node 0 is above all, and so has the grand total. */
	struct tml_tree_node *nodes;
	struct tml_tree_thread *threads; /**< By id. What is unattributed is in none. */
	/** The sum of the weights without their signs: what a percentage is of. */
	__int128 magnitude;
	uint64_t sample_count;
	struct tml_bounds bounds;
};

/** Takes the same arguments as tml_weigher_init(). */
struct tml_error *tml_tree_init(struct tml_tree *tree, const struct tml_source *source,
				const struct tml_request *request, const char *measure);

void tml_tree_deinit(struct tml_tree *tree);

/** A walk, depth first, that needs no memory however deep the tree. Start from `{ 0 }`. */
struct tml_walk {
	uint32_t stack;
	bool is_leaving; /**< Each stack is entered, and left after its callees. */
};

/** Takes the next step. False at the end. Node 0 is neither entered nor left. */
static inline bool tml_tree_walk(const struct tml_tree *tree, struct tml_walk *walk)
{
	const struct tml_tree_node *node = &tree->nodes[walk->stack];
	uint32_t next = walk->is_leaving ? node->next_sibling : node->first_callee;
	if (next)
		walk->stack = next;
	else if (walk->is_leaving)
		walk->stack = tml_stacks_node(tree->stacks, walk->stack).caller;
	walk->is_leaving = !next;
	return walk->stack != 0;
}
