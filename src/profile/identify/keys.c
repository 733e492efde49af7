#include "profile/identify/keys.h"

#include <sha1.h>

struct tml_text tml_node_text(const struct tml_parsed *parsed, TSNode node)
{
	if (ts_node_is_null(node))
		return tml_text_of("");
	uint32_t begin = tml_node_begin(parsed, node);
	return (struct tml_text){ parsed->source.data + begin, tml_node_end(parsed, node) - begin };
}

bool tml_node_is(TSNode node, const char *type)
{
	return !ts_node_is_null(node) && strcmp(ts_node_type(node), type) == 0;
}

TSNode tml_node_field(TSNode node, const char *field)
{
	return ts_node_is_null(node) ? node
				     : ts_node_child_by_field_name(node, field, strlen(field));
}

TSNode tml_node_content(TSNode node)
{
	if (ts_node_is_null(node))
		return node;
	TSTreeCursor cursor = ts_tree_cursor_new(node);
	bool found = ts_tree_cursor_goto_first_child(&cursor);
	for (; found; found = ts_tree_cursor_goto_next_sibling(&cursor)) {
		node = ts_tree_cursor_current_node(&cursor);
		if (ts_node_is_named(node) && !ts_node_is_extra(node))
			break;
	}
	ts_tree_cursor_delete(&cursor);
	return found ? node : (TSNode){ 0 };
}

void tml_put_name(struct tml_buf *out, struct tml_text name)
{
	bool at_start = true;
	for (size_t i = 0; i < name.size; i++) {
		char c = name.data[i];
		if ((unsigned char)c <= ' ')
			continue;
		if (at_start && c == '_' && i + 1 < name.size && name.data[i + 1] == '_')
			tml_buf_putc(out, '_');
		tml_buf_putc(out, c);
		at_start = c == '.';
	}
}

/** Appends @p token with the spaces that TypeScript's printer gives it. */
static void print_token(struct tml_buf *out, struct tml_text text, TSNode token, TSNode parent)
{
	bool is_word = text.size && text.data[0] >= 'a' && text.data[0] <= 'z';
	bool before = false, after = false;
	if (!ts_node_is_named(token) || tml_node_is(token, "ternary_qmark")) {
		static const char *const infixes[] = {
			"binary_expression",	 "ternary_expression",
			"assignment_expression", "augmented_assignment_expression",
			"as_expression",	 "satisfies_expression",
		};
		for (size_t i = 0; i < TML_COUNT(infixes); i++)
			before |= tml_node_is(parent, infixes[i]);
		after = before || tml_node_is(token, ",") ||
			(is_word && (tml_node_is(parent, "unary_expression") ||
				     tml_node_is(parent, "new_expression") ||
				     tml_node_is(parent, "await_expression")));
	}
	if (before)
		tml_buf_putc(out, ' ');
	bool is_number = tml_node_is(token, "number");
	for (size_t i = 0; i < text.size; i++) {
		if (!is_number || text.data[i] != '_')
			tml_buf_putc(out, text.data[i]);
	}
	if (after)
		tml_buf_putc(out, ' ');
}

/** False if it has braces: those may have been emptied, and the printer has many rules for them. */
static bool print_tokens(struct tml_buf *out, const struct tml_parsed *parsed, TSTreeCursor *cursor)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(TSNode) parents = { 0 };
	for (;;) {
		TSNode node = ts_tree_cursor_current_node(cursor);
		if (tml_node_is(node, "{"))
			return false;
		if (!ts_node_is_extra(node) && ts_tree_cursor_goto_first_child(cursor)) {
			out->failed |= !tml_vec_push(&parents, node);
			if (out->failed)
				return false;
			continue;
		}
		if (!ts_node_is_extra(node))
			print_token(out, tml_node_text(parsed, node), node,
				    parents.count ? parents.data[parents.count - 1]
						  : (TSNode){ 0 });
		for (; parents.count && !ts_tree_cursor_goto_next_sibling(cursor); parents.count--)
			ts_tree_cursor_goto_parent(cursor);
		if (!parents.count)
			return true;
	}
}

void tml_put_hash(struct tml_buf *out, const struct tml_parsed *parsed, TSNode expression)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf printed = { 0 };
	struct tml_text text = tml_node_text(parsed, expression);
	if (text.size) {
		TSTreeCursor cursor = ts_tree_cursor_new(expression);
		if (print_tokens(&printed, parsed, &cursor))
			text = tml_buf_text(&printed);
		ts_tree_cursor_delete(&cursor);
	}
	char digits[SHA1_DIGEST_STRING_LENGTH];
	tml_buf_put(out, SHA1Data((const uint8_t *)text.data, text.size, digits), 8);
	out->failed |= printed.failed;
}

bool tml_put_key(struct tml_buf *out, const struct tml_parsed *parsed, TSNode key)
{
	if (ts_node_is_null(key) || tml_has_suffix(ts_node_type(key), "_pattern"))
		return false;
	bool is_computed = tml_node_is(key, "computed_property_name");
	if (is_computed || tml_node_is(key, "string") || tml_node_is(key, "number")) {
		tml_buf_puts(out, is_computed ? "(expression:" : "(literal:");
		tml_put_hash(out, parsed, is_computed ? tml_node_content(key) : key);
		tml_buf_putc(out, ')');
	} else {
		tml_put_name(out, tml_node_text(parsed, key));
	}
	return true;
}
