#include "export/stacks/outline.h"

struct tml_error *tml_outline_init(const struct tml_source *source, const struct tml_tree *tree,
				   const uint32_t *labels, struct tml_outline *ret)
{
	TML_AUTO(tml_map_deinit) struct tml_map callees = { 0 };
	if (!tml_vec_cover(&ret->branches, 0))
		return tml_error_nomem();
	bool has_weight = false;
	uint32_t at = 0;
	for (struct tml_walk walk = { 0 }; tml_tree_walk(tree, &walk);) {
		if (walk.is_leaving) {
			at = ret->branches.data[at].caller;
			continue;
		}
		uint32_t function = tml_stacks_leaf(tree->stacks, walk.stack);
		struct tml_branch branch = { .caller = at,
					     .label = labels ? labels[function] : function };
		uint64_t key = (uint64_t)branch.caller << 32 | branch.label;
		at = (uint32_t)tml_map_get(&callees, key);
		if (!at) {
			at = (uint32_t)ret->branches.count;
			if (!tml_vec_push(&ret->branches, branch) ||
			    !tml_map_set(&callees, key, at))
				return tml_error_nomem();
		}
		ret->branches.data[at].self += tree->nodes[walk.stack].self;
		has_weight |= tree->nodes[walk.stack].self != 0;
	}
	if (!has_weight)
		tml_warn_of_no_weight(source);
	return NULL;
}

void tml_outline_deinit(struct tml_outline *outline)
{
	tml_vec_deinit(&outline->branches);
}

void tml_warn_of_no_weight(const struct tml_source *source)
{
	tml_warn(
		&source->options.monitor,
		"%s: no sample with any weight is selected, so there is nothing to show; check the "
		"filters and --measure",
		source->path);
}
