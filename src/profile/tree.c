#include "profile/tree.h"

struct tml_error *tml_tree_init(struct tml_tree *tree, const struct tml_source *source,
				const struct tml_request *request, const char *measure)
{
	TML_AUTO(tml_weigher_deinit) struct tml_weigher weigher = { 0 };
	TML_TRY(tml_weigher_init(&weigher, source, request, measure));
	const struct tml_stacks *stacks = &source->profile->stacks;
	struct tml_tree_node *nodes = calloc(stacks->nodes.count + 1, sizeof(*nodes));
	*tree = (struct tml_tree){ stacks, weigher.measure, nodes, .bounds = TML_NO_BOUNDS };
	if (!nodes)
		return tml_error_nomem();
	for (;;) {
		const struct tml_sample *sample;
		__int128 weight;
		TML_TRY(tml_weigher_next(&weigher, &sample, &weight));
		if (!sample)
			break;
		nodes[sample->stack].self += weight;
		nodes[sample->stack].hits += sample->hits;
		tree->sample_count += sample->hits;
		tml_bounds_widen(&tree->bounds, sample->time_ns);
	}
	for (uint32_t id = (uint32_t)stacks->nodes.count; id; id--) {
		struct tml_tree_node *node = &nodes[id];
		if (!node->self && !node->hits && !node->first_callee)
			continue;
		struct tml_tree_node *caller = &nodes[tml_stacks_node(stacks, id).caller];
		node->total += node->self;
		caller->total += node->total;
		node->next_sibling = caller->first_callee;
		caller->first_callee = id;
	}
	return NULL;
}

void tml_tree_deinit(struct tml_tree *tree)
{
	free(TML_TAKE(tree->nodes));
}
