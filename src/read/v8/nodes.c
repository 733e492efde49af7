#include "read/v8/nodes.h"

/** A node that is being read. Texts are ids in the names of the stacks. */
struct draft {
	uint32_t number;
	uint32_t name, url, line, column;
	uint32_t script; // its id, unless that is 0
	bool has_frame, has_id, has_script_0;
};

/** One more than the position on which @p json stands, so that V8's -1 for "unknown" is 0. */
static uint32_t read_position(struct tml_v8_tree *tree, struct tml_json_stream *json)
{
	int64_t position = tml_json_int(json);
	tree->has_negative_line |= position < 0;
	return position >= 0 && position < UINT32_MAX ? (uint32_t)position + 1 : 0;
}

/** Adds a name, without hashing it if it is the same as @p last. */
static uint32_t add_likely_name(struct tml_stacks *stacks, struct tml_text text, uint32_t *last)
{
	if (!tml_text_equal(text, tml_stacks_name(stacks, *last)))
		*last = tml_stacks_add_name(stacks, text);
	return *last;
}

static void read_script_id(struct tml_v8_tree *tree, struct tml_json_stream *json,
			   struct tml_stacks *stacks, struct draft *draft)
{
	struct tml_text id;
	if (tml_json_is(json, TML_JSON_STRING)) {
		id = json->value->text;
	} else {
		tree->script.size = 0;
		tml_buf_put_int(&tree->script, tml_json_int(json));
		id = tml_buf_text(&tree->script);
	}
	draft->has_script_0 = tml_text_is(id, "0");
	draft->script = draft->has_script_0 ? 0 : add_likely_name(stacks, id, &tree->last_script);
}

static void read_frame_member(struct tml_v8_tree *tree, struct tml_json_stream *json,
			      struct tml_stacks *stacks, struct draft *draft)
{
	if (tml_json_is(json, TML_JSON_NULL))
		return;
	if (tml_json_key_is(json, "functionName")) {
		draft->name = tml_stacks_add_name(stacks, tml_json_string(json));
		draft->has_frame = true;
	} else if (tml_json_key_is(json, "scriptId")) {
		read_script_id(tree, json, stacks, draft);
	} else if (tml_json_key_is(json, "url")) {
		draft->url = add_likely_name(stacks, tml_json_string(json), &tree->last_url);
	} else if (tml_json_key_is(json, "lineNumber")) {
		draft->line = read_position(tree, json);
	} else if (tml_json_key_is(json, "columnNumber")) {
		draft->column = read_position(tree, json);
	}
}

static struct tml_v8_node *node_of(const struct tml_v8_tree *tree, const struct draft *draft)
{
	return &tree->nodes.data[draft->number - 1];
}

/** Reads a member that both forms have, or a call frame's, which the old form has in the node. */
static void read_node_member(struct tml_v8_tree *tree, struct tml_json_stream *json,
			     struct tml_stacks *stacks, struct draft *draft)
{
	if (tml_json_key_is(json, "id")) {
		node_of(tree, draft)->id = tml_json_int(json);
		draft->has_id = !json->error;
	} else if (tml_json_key_is(json, "callFrame")) {
		tml_json_each(json, TML_JSON_OBJECT)
			read_frame_member(tree, json, stacks, draft);
		draft->has_frame = true;
	} else if (tml_json_key_is(json, "hitCount")) {
		int64_t hits = tml_json_int(json);
		if (hits < 0 || hits > UINT32_MAX)
			tml_json_reject(json, "a count");
		else
			node_of(tree, draft)->hits = (uint32_t)hits;
		tree->has_hits |= node_of(tree, draft)->hits > 0;
	} else {
		read_frame_member(tree, json, stacks, draft);
	}
}

static bool begin_node(struct tml_v8_tree *tree, struct tml_json_stream *json, uint32_t parent,
		       struct draft *ret)
{
	struct tml_v8_node node = { .offset = json->value->offset, .parent = parent };
	if (!tml_json_expect(json, TML_JSON_OBJECT))
		return false;
	if (tree->nodes.count == INT32_MAX || !tml_vec_push(&tree->nodes, node)) {
		tml_json_stop(json, tml_error_nomem());
		return false;
	}
	*ret = (struct draft){ .number = (uint32_t)tree->nodes.count };
	return true;
}

static struct tml_function function_of(struct tml_v8_tree *tree, struct tml_stacks *stacks,
				       const struct draft *draft)
{
	struct tml_function function = { .name = draft->name,
					 .file = draft->url,
					 .line = draft->line,
					 .column = draft->column,
					 .kind = TML_CODE_SCRIPT };
	if (!draft->name)
		function.name = tml_stacks_add_name(stacks, tml_text_of("(anonymous)"));
	if (draft->has_script_0 || (!draft->script && !draft->url) ||
	    tml_after_prefix(tml_stacks_name(stacks, draft->url).data, "node:")) {
		function.kind = TML_CODE_RUNTIME;
	} else if (!draft->url) {
		tree->script.size = 0;
		tml_buf_puts(&tree->script, "<unknown-scripts>/");
		tml_buf_puts(&tree->script, tml_stacks_name(stacks, draft->script).data);
		function.file = tml_stacks_add_name(stacks, tml_buf_text(&tree->script));
	}
	return function;
}

static void end_node(struct tml_v8_tree *tree, struct tml_json_stream *json,
		     struct tml_stacks *stacks, const struct draft *draft)
{
	struct tml_v8_node *node = node_of(tree, draft);
	node->has_id = draft->has_id;
	if (!draft->has_frame)
		return;
	struct tml_function function = function_of(tree, stacks, draft);
	if (function.kind == TML_CODE_RUNTIME && draft->line == 1)
		tree->has_root_on_line_0 |=
			strcmp(tml_stacks_name(stacks, draft->name).data, "(root)") == 0;
	node->function = tml_intern_add(&tree->functions, TML_BYTES_OF(function));
	if (!node->function || tree->script.failed)
		tml_json_stop(json, tml_error_nomem());
}

static void add_link(struct tml_v8_tree *tree, struct tml_json_stream *json, uint32_t node,
		     bool is_to_parent)
{
	struct tml_v8_link link = { tml_json_int(json), node, is_to_parent };
	if (!json->error && !tml_vec_push(&tree->links, link))
		tml_json_stop(json, tml_error_nomem());
}

static void read_flat_node(struct tml_v8_tree *tree, struct tml_json_stream *json,
			   struct tml_stacks *stacks)
{
	struct draft draft;
	if (!begin_node(tree, json, 0, &draft))
		return;
	size_t link_count = tree->links.count;
	tml_json_each(json, TML_JSON_OBJECT) {
		if (tml_json_is(json, TML_JSON_NULL))
			continue;
		if (tml_json_key_is(json, "children")) {
			tml_json_each(json, TML_JSON_ARRAY)
				add_link(tree, json, draft.number, false);
		} else if (tml_json_key_is(json, "parent")) {
			add_link(tree, json, draft.number, true);
		} else {
			read_node_member(tree, json, stacks, &draft);
		}
	}
	if (!draft.has_id)
		tml_json_fail(json, TML_ERROR_DAMAGED, "a node has no 'id'" TML_JSON_REMEDY);
	if (!json->error) {
		end_node(tree, json, stacks, &draft);
		return;
	}
	tree->nodes.count--;
	tree->links.count = link_count;
}

void tml_v8_read_nodes(struct tml_v8_tree *tree, struct tml_json_stream *json,
		       struct tml_stacks *stacks)
{
	tml_json_each(json, TML_JSON_ARRAY)
		read_flat_node(tree, json, stacks);
}

void tml_v8_read_head(struct tml_v8_tree *tree, struct tml_json_stream *json,
		      struct tml_stacks *stacks)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(struct draft) callers = { 0 };
	uint32_t head_depth = json->value->depth;
	struct draft draft;
	if (!begin_node(tree, json, 0, &draft))
		return;
	for (bool in_children = false; !json->error;) {
		uint32_t depth = head_depth + 2 * (uint32_t)callers.count + 1 + in_children;
		bool has_value = tml_json_next(json, depth);
		if (has_value && in_children) {
			if (!tml_vec_push(&callers, draft))
				tml_json_stop(json, tml_error_nomem());
			in_children = !begin_node(tree, json, draft.number, &draft);
		} else if (has_value && tml_json_key_is(json, "children")) {
			in_children = !tml_json_is(json, TML_JSON_NULL) &&
				      tml_json_expect(json, TML_JSON_ARRAY);
		} else if (has_value && tml_json_key_is(json, "selfSize")) {
			tml_json_stop(json, tml_error_new(TML_ERROR_FORMAT,
							  "%s: this is a V8 heap profile, which "
							  "has no CPU samples" TML_V8_HOW_TO_RECORD,
							  json->content->path));
		} else if (has_value) {
			read_node_member(tree, json, stacks, &draft);
		} else if (in_children) {
			in_children = false;
		} else if (!json->error) {
			end_node(tree, json, stacks, &draft);
			if (!callers.count)
				return;
			draft = callers.data[--callers.count];
			in_children = true;
		}
	}
	// For salvage: the callers of the damaged node have usually said what they are.
	tml_vec_each(caller, &callers)
		end_node(tree, json, stacks, caller);
}

void tml_v8_tree_deinit(struct tml_v8_tree *tree)
{
	tml_vec_deinit(&tree->nodes);
	tml_vec_deinit(&tree->links);
	tml_vec_deinit(&tree->numbers);
	tml_map_deinit(&tree->stray_numbers);
	tml_intern_deinit(&tree->functions);
	tml_buf_deinit(&tree->script);
	*tree = (struct tml_v8_tree){ 0 };
}
