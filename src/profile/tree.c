#include "profile/tree.h"

static struct tml_error *add_samples(struct tml_tree *tree, struct tml_weigher *weigher)
{
	for (;;) {
		const struct tml_sample *sample;
		__int128 weight;
		TML_TRY(tml_weigher_next(weigher, &sample, &weight));
		if (!sample)
			return NULL;
		tree->nodes[sample->stack].self += weight;
		tree->nodes[sample->stack].hits += sample->hits;
		if (sample->stack != weigher->profile->unattributed_stack) {
			tree->threads[sample->thread].weight += weight;
			tree->threads[sample->thread].hits += sample->hits;
		}
		tree->magnitude += tml_magnitude(weight);
		tree->sample_count += sample->hits;
		tml_bounds_widen(&tree->bounds, sample->time_ns);
	}
}

/** Adds up each `total`, and links the stacks that were reached. */
static void link_nodes(struct tml_tree *tree)
{
	for (uint32_t id = (uint32_t)tree->stacks->nodes.count; id; id--) {
		struct tml_tree_node *node = &tree->nodes[id];
		if (!node->self && !node->hits && !node->first_callee)
			continue;
		struct tml_tree_node *caller =
			&tree->nodes[tml_stacks_node(tree->stacks, id).caller];
		node->total += node->self;
		caller->total += node->total;
		node->next_sibling = caller->first_callee;
		caller->first_callee = id;
	}
}

struct tml_error *tml_tree_init(struct tml_tree *tree, const struct tml_source *source,
				const struct tml_request *request, const char *measure)
{
	const struct tml_profile *profile = source->profile;
	TML_AUTO(tml_weigher_deinit) struct tml_weigher weigher = { 0 };
	TML_TRY(tml_weigher_init(&weigher, source, request, measure));
	*tree = (struct tml_tree){
		.source = source,
		.stacks = &profile->stacks,
		.measure = weigher.measure,
		.nodes = calloc(profile->stacks.nodes.count + 1, sizeof(*tree->nodes)),
		.threads = calloc(profile->threads.texts.count + 1, sizeof(*tree->threads)),
		.bounds = TML_NO_BOUNDS,
	};
	if (!tree->nodes || !tree->threads)
		return tml_error_nomem();
	TML_TRY(add_samples(tree, &weigher));
	link_nodes(tree);
	return NULL;
}

void tml_tree_deinit(struct tml_tree *tree)
{
	free(TML_TAKE(tree->nodes));
	free(TML_TAKE(tree->threads));
}
