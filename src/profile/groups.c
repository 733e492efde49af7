#include "profile/groups.h"

#include "profile/match.h"

struct grouper {
	const struct tml_profile *profile;
	const struct tml_request *request;
	enum tml_grouping by;
	bool *is_focus;	     // by function: whether it is one of `callers_of` or `callees_of`
	uint32_t *group_ids; // by frame; 0 before it is needed
	struct tml_intern keys;
};

static void grouper_deinit(struct grouper *grouper)
{
	free(grouper->is_focus);
	free(grouper->group_ids);
	tml_intern_deinit(&grouper->keys);
}

static struct tml_function key_of(const struct grouper *grouper, uint32_t id)
{
	if (!id)
		return (struct tml_function){ 0 };
	const struct tml_profile *profile = grouper->profile;
	const struct tml_frame *frame = tml_stacks_frame(&profile->stacks, id);
	struct tml_function key = *tml_stacks_function(&profile->stacks, frame->function);
	key.kind = 0; // no row shows it, and formats differ in it
	if (profile->unattributed_stack &&
	    id == tml_stacks_node(&profile->stacks, profile->unattributed_stack).frame)
		return key;
	switch (grouper->by) {
	case TML_BY_LINE:
		if (frame->line)
			return (struct tml_function){ key.name, key.module,
						      frame->file ? frame->file : key.file,
						      .line = frame->line };
		return key;
	case TML_BY_FILE:
		// A report's paths start at their packages, of which most have an ./index.js.
		return (struct tml_function){ .module = tml_profile_is_report(profile) ? key.module
										       : 0,
					      .file = key.file ? key.file : frame->file };
	case TML_BY_MODULE:
		return (struct tml_function){ .module = key.module };
	default:
		if (grouper->request->is_by_name)
			key.line = key.column = 0;
		return key;
	}
}

/** Finds the frame for whose group @p stack counts, which is 0 for a root's caller. */
static bool find_counted_frame(const struct grouper *grouper, uint32_t stack, uint32_t *ret)
{
	const struct tml_stacks *stacks = &grouper->profile->stacks;
	struct tml_stack node = tml_stacks_node(stacks, stack);
	if (grouper->request->callers_of) {
		*ret = node.caller ? tml_stacks_node(stacks, node.caller).frame : 0;
		return grouper->is_focus[tml_stacks_leaf(stacks, stack)];
	}
	*ret = node.frame;
	return !grouper->request->callees_of ||
	       (node.caller && grouper->is_focus[tml_stacks_leaf(stacks, node.caller)]);
}

static struct tml_group *group_of(struct grouper *grouper, uint32_t frame,
				  struct tml_groups *groups)
{
	uint32_t *id = &grouper->group_ids[frame];
	if (!*id) {
		struct tml_function key = key_of(grouper, frame);
		*id = tml_intern_add(&grouper->keys, TML_BYTES_OF(key));
		if (!*id || !tml_vec_cover(&groups->list, *id - 1))
			return NULL;
		groups->list.data[*id - 1].key = key;
	}
	return &groups->list.data[*id - 1];
}

static struct tml_error *group_by_frame(const struct tml_tree *tree, enum tml_grouping by,
					const struct tml_request *request, struct tml_groups *ret)
{
	TML_AUTO(grouper_deinit)
	struct grouper grouper = {
		tree->source->profile,
		request,
		by,
		.is_focus = calloc(tree->stacks->functions.texts.count + 1, sizeof(bool)),
		.group_ids = calloc(tree->stacks->frames.texts.count + 1, sizeof(uint32_t)),
	};
	if (!grouper.is_focus || !grouper.group_ids)
		return tml_error_nomem();
	const char *focus = request->callers_of ? request->callers_of : request->callees_of;
	if (focus)
		TML_TRY(tml_mark_functions(tree->source, focus, grouper.is_focus));

	for (struct tml_walk walk = { 0 }; tml_tree_walk(tree, &walk);) {
		uint32_t frame;
		if (!find_counted_frame(&grouper, walk.stack, &frame))
			continue;
		struct tml_group *group = group_of(&grouper, frame, ret);
		if (!group)
			return tml_error_nomem();
		if (walk.is_leaving) {
			group->open_frames--;
			continue;
		}
		const struct tml_tree_node *node = &tree->nodes[walk.stack];
		group->self += node->self;
		group->hits += node->hits;
		if (!group->open_frames++)
			group->total += node->total;
	}
	return NULL;
}

static struct tml_error *group_by_thread(const struct tml_tree *tree, struct tml_groups *ret)
{
	const struct tml_profile *profile = tree->source->profile;
	for (uint32_t id = 0; id <= profile->threads.texts.count; id++) {
		struct tml_tree_thread sum = tree->threads[id];
		struct tml_group group = { .thread = id, sum.weight, sum.weight, sum.hits };
		if ((sum.weight || sum.hits) && !tml_vec_push(&ret->list, group))
			return tml_error_nomem();
	}
	uint32_t stack = profile->unattributed_stack;
	__int128 rest = stack ? tree->nodes[stack].self : 0;
	if (!rest)
		return NULL;
	struct tml_group group = { *tml_stacks_function(tree->stacks,
							tml_stacks_leaf(tree->stacks, stack)),
				   .self = rest, .total = rest };
	return tml_vec_push(&ret->list, group) ? NULL : tml_error_nomem();
}

struct tml_error *tml_tree_group(const struct tml_tree *tree, enum tml_grouping by,
				 const struct tml_request *request, struct tml_groups *ret)
{
	return by == TML_BY_THREAD ? group_by_thread(tree, ret)
				   : group_by_frame(tree, by, request, ret);
}
