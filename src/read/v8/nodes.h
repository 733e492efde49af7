/** V8's call tree. Nodes may come in any order, so they become stacks only when all are there. */
#pragma once

#include "codec/json_job.h"

enum {
	TML_V8_MAX_NESTED_FRAMES = 1000000,
	/** A nested frame takes an object and an array. */
	TML_V8_MAX_JSON_DEPTH = 2 * TML_V8_MAX_NESTED_FRAMES + 16,
};

/** How a message about another kind of file ends. */
#define TML_V8_HOW_TO_RECORD \
	"; record a CPU profile with 'node --cpu-prof', or in DevTools' Performance panel"

/** Nodes are numbered from 1 in order of arrival; the file's own numbers are ids. */
struct tml_v8_node {
	int64_t id;
	uint64_t offset : 63;
	uint64_t has_id : 1; /**< In the old form it may have none. */
	uint32_t hits;
	uint32_t function; /**< In `functions`, or 0 if the node is spoilt. */
	uint32_t parent;   /**< A number, or 0. */
	uint32_t stack;
};

/** A node's mention of another. */
struct tml_v8_link {
	int64_t id;
	uint32_t node;
	bool is_to_parent;
};

/** A zeroed tree is empty. */
struct tml_v8_tree {
	TML_VEC(struct tml_v8_node) nodes;
	TML_VEC(struct tml_v8_link) links;
	/** By id. V8 counts from 1 without gaps, so the map is for others' ids alone. */
	TML_VEC(uint32_t) numbers;
	struct tml_map stray_numbers;
	/** Of tml_function, with each line and column one more than was written. */
	struct tml_intern functions;
	bool is_cut; /**< Reading stopped at damage. */
	bool has_hits, has_root_on_line_0, has_negative_line;
	uint32_t last_url, last_script; /**< The next node usually has the same. */
	struct tml_buf script;		/**< Scratch. */
};

/** Adds the array of nodes on which @p json stands. */
void tml_v8_read_nodes(struct tml_v8_tree *tree, struct tml_json_stream *json,
		       struct tml_stacks *stacks);

/** Adds the node of the old form on which @p json stands, and those nested in it. */
void tml_v8_read_head(struct tml_v8_tree *tree, struct tml_json_stream *json,
		      struct tml_stacks *stacks);

/** Gives each node its stack. */
struct tml_error *tml_v8_link(struct tml_v8_tree *tree, const struct tml_json_job *job);

/** NULL if there is none. */
static inline struct tml_v8_node *tml_v8_find(const struct tml_v8_tree *tree, int64_t id)
{
	uint64_t number = (uint64_t)id < tree->numbers.count
				  ? tree->numbers.data[id]
				  : tml_map_get(&tree->stray_numbers, (uint64_t)id);
	return number ? &tree->nodes.data[number - 1] : NULL;
}

void tml_v8_tree_deinit(struct tml_v8_tree *tree);
