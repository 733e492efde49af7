// From nodes to stacks. A spoilt node becomes "[unknown]", with its callees still below it.
#include <assert.h>
#include <inttypes.h>

#include "read/v8/nodes.h"

/** As a node's `parent`: the file names one that is not there. */
#define LOST_PARENT UINT32_MAX
/** As its `stack`: it waits for its parent's. */
#define WAITING UINT32_MAX

static uint32_t number_of(const struct tml_v8_tree *tree, const struct tml_v8_node *node)
{
	return (uint32_t)(node - tree->nodes.data) + 1;
}

static struct tml_error *index_nodes(struct tml_v8_tree *tree, const struct tml_json_job *job)
{
	if (!tml_vec_cover(&tree->numbers, tree->nodes.count))
		return tml_error_nomem();
	tml_vec_each(node, &tree->nodes) {
		if (!node->function)
			TML_TRY(tml_json_damage(job, node->offset, "a node names no function"));
		if (!node->has_id)
			continue;
		struct tml_v8_node *first = tml_v8_find(tree, node->id);
		if (first) {
			TML_TRY(tml_json_damage(job, node->offset, "two nodes have the id %" PRId64,
						node->id));
			first->function = node->function = 0;
		} else if ((uint64_t)node->id < tree->numbers.count) {
			tree->numbers.data[node->id] = number_of(tree, node);
		} else if (!tml_map_set(&tree->stray_numbers, (uint64_t)node->id,
					number_of(tree, node))) {
			return tml_error_nomem();
		}
	}
	return NULL;
}

static struct tml_error *follow(struct tml_v8_tree *tree, const struct tml_json_job *job,
				const struct tml_v8_link *link)
{
	assert(tree->nodes.data);
	struct tml_v8_node *node = &tree->nodes.data[link->node - 1];
	struct tml_v8_node *other = tml_v8_find(tree, link->id);
	if (!other && !link->is_to_parent && tree->is_cut)
		return NULL; // it lay beyond damage that is known already
	if (!other) {
		if (link->is_to_parent && !node->parent)
			node->parent = LOST_PARENT;
		return tml_json_damage(job, node->offset,
				       "node %" PRId64 " has the %s %" PRId64
				       ", but no node has that id",
				       node->id, link->is_to_parent ? "parent" : "child", link->id);
	}
	struct tml_v8_node *child = link->is_to_parent ? node : other;
	const struct tml_v8_node *parent = link->is_to_parent ? other : node;
	if (!child->parent || child->parent == LOST_PARENT)
		child->parent = number_of(tree, parent);
	if (child->parent == number_of(tree, parent))
		return NULL;
	child->function = 0;
	return tml_json_damage(job, node->offset,
			       "node %" PRId64 " is a child of both %" PRId64 " and %" PRId64
			       ", so the call tree has a cycle or a shared branch",
			       child->id, tree->nodes.data[child->parent - 1].id, parent->id);
}

/** Returns the frame of each of the tree's functions, by id; or NULL. */
static uint32_t *add_frames(const struct tml_v8_tree *tree, struct tml_stacks *stacks)
{
	// V8 counts from 0, and puts "(root)" at -1. Tools that count from 1 move that too.
	uint32_t excess = tree->has_root_on_line_0 && !tree->has_negative_line;
	uint32_t *frames = calloc(tree->functions.texts.count + 1, sizeof(*frames));
	for (uint32_t id = 1; frames && id <= tree->functions.texts.count; id++) {
		struct tml_function function =
			*(const struct tml_function *)tml_intern_record(&tree->functions, id);
		function.line -= function.line ? excess : 0;
		function.column -= function.column ? excess : 0;
		struct tml_frame frame = { .function = tml_stacks_add_function(stacks, function) };
		frames[id] = tml_stacks_add_frame(stacks, frame);
	}
	return frames;
}

struct stacker {
	struct tml_v8_tree *tree;
	const struct tml_json_job *job;
	uint32_t *frames;
	TML_VEC(struct tml_v8_node *) waiting; // each is called by the next
};

static void stacker_deinit(struct stacker *stacker)
{
	free(stacker->frames);
	tml_vec_deinit(&stacker->waiting);
}

/** Spoils the waiting nodes from @p first on, which call one another. */
static struct tml_error *break_cycle(struct stacker *stacker, const struct tml_v8_node *first)
{
	assert(stacker->waiting.data);
	size_t i = stacker->waiting.count;
	do
		stacker->waiting.data[--i]->function = 0;
	while (stacker->waiting.data[i] != first);
	return tml_json_damage(stacker->job, first->offset,
			       "node %" PRId64 " is its own ancestor, so the call tree has a cycle",
			       first->id);
}

/** Gives a stack to @p node, and to those above it that have none. */
static struct tml_error *add_stack(struct stacker *stacker, struct tml_v8_node *node)
{
	struct tml_stacks *stacks = &stacker->job->profile->stacks;
	uint32_t stack = 0;
	while (node && !node->stack) {
		node->stack = WAITING;
		if (!tml_vec_push(&stacker->waiting, node))
			return tml_error_nomem();
		if (node->parent == LOST_PARENT)
			stack = tml_json_unknown_stack(stacker->job, 0);
		bool is_top = !node->parent || node->parent == LOST_PARENT;
		node = is_top ? NULL : &stacker->tree->nodes.data[node->parent - 1];
	}
	if (node && node->stack == WAITING)
		TML_TRY(break_cycle(stacker, node));
	else if (node)
		stack = node->stack;
	while (stacker->waiting.count) {
		node = stacker->waiting.data[--stacker->waiting.count];
		stack = node->function
				? tml_stacks_push(stacks, stack, stacker->frames[node->function])
				: tml_json_unknown_stack(stacker->job, 0);
		node->stack = stack;
	}
	return stacks->failed ? tml_error_nomem() : NULL;
}

struct tml_error *tml_v8_link(struct tml_v8_tree *tree, const struct tml_json_job *job)
{
	TML_TRY(index_nodes(tree, job));
	tml_vec_each(link, &tree->links)
		TML_TRY(follow(tree, job, link));
	tml_vec_deinit(&tree->links);
	TML_AUTO(stacker_deinit)
	struct stacker stacker = { tree, job, .frames = add_frames(tree, &job->profile->stacks) };
	if (!stacker.frames)
		return tml_error_nomem();
	tml_vec_each(node, &tree->nodes)
		TML_TRY(add_stack(&stacker, node));
	return NULL;
}
