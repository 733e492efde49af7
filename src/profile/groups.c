#include "profile/groups.h"

/** What has been worked out about a frame, by its id. */
struct frame_facts {
	uint32_t group; // its id, or 0 before it is needed
	bool is_focus;	// of `callers_of` or `callees_of`
};

struct grouper {
	const struct tml_stacks *stacks;
	const struct tml_request *request;
	enum tml_grouping by;
	struct frame_facts *frames;
	struct tml_intern keys;
};

static void grouper_deinit(struct grouper *grouper)
{
	free(grouper->frames);
	tml_intern_deinit(&grouper->keys);
}

static struct tml_function key_of(const struct grouper *grouper, uint32_t id)
{
	if (!id)
		return (struct tml_function){ 0 };
	const struct tml_frame *frame = tml_stacks_frame(grouper->stacks, id);
	struct tml_function key = *tml_stacks_function(grouper->stacks, frame->function);
	switch (grouper->by) {
	case TML_BY_LINE:
		if (frame->line)
			return (struct tml_function){ key.name, key.module,
						      frame->file ? frame->file : key.file,
						      .line = frame->line };
		return key;
	case TML_BY_FILE:
		return (struct tml_function){ .file = key.file ? key.file : frame->file };
	case TML_BY_MODULE:
		return (struct tml_function){ .module = key.module };
	default:
		return key;
	}
}

/** Finds the frame for whose group @p stack counts, which is 0 for a root's caller. */
static bool find_counted_frame(const struct grouper *grouper, uint32_t stack, uint32_t *ret)
{
	struct tml_stack node = tml_stacks_node(grouper->stacks, stack);
	uint32_t calling_frame =
		node.caller ? tml_stacks_node(grouper->stacks, node.caller).frame : 0;
	if (grouper->request->callers_of) {
		*ret = calling_frame;
		return grouper->frames[node.frame].is_focus;
	}
	*ret = node.frame;
	return !grouper->request->callees_of || grouper->frames[calling_frame].is_focus;
}

static struct tml_group *group_of(struct grouper *grouper, uint32_t frame,
				  struct tml_groups *groups)
{
	uint32_t *id = &grouper->frames[frame].group;
	if (!*id) {
		struct tml_function key = key_of(grouper, frame);
		*id = tml_intern_add(&grouper->keys, TML_BYTES_OF(key));
		if (!*id || !tml_vec_cover(&groups->list, *id - 1))
			return NULL;
		groups->list.data[*id - 1].key = key;
	}
	return &groups->list.data[*id - 1];
}

struct tml_error *tml_tree_group(const struct tml_tree *tree, enum tml_grouping by,
				 const struct tml_request *request, struct tml_groups *ret)
{
	const struct tml_stacks *stacks = tree->stacks;
	TML_AUTO(grouper_deinit)
	struct grouper grouper = { stacks, request, by,
				   .frames = calloc(stacks->frames.texts.count + 1,
						    sizeof(struct frame_facts)) };
	if (!grouper.frames)
		return tml_error_nomem();
	const char *focus = request->callers_of ? request->callers_of : request->callees_of;
	for (uint32_t id = 1; focus && id <= stacks->frames.texts.count; id++)
		grouper.frames[id].is_focus =
			tml_function_matches(stacks, tml_stacks_frame(stacks, id)->function, focus);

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
