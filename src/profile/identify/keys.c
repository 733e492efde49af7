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

/** The first named child that is no comment, or a null node. */
static TSNode node_content(TSNode node)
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

/** Appends @p name, which may be dotted, as TypeScript keeps it: "__a" becomes "___a". */
static void put_name(struct tml_buf *out, struct tml_text name)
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

void tml_put_hash(struct tml_buf *out, const struct tml_parsed *parsed, TSNode expression)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf printed = { 0 };
	struct tml_text text = tml_node_text(parsed, expression);
	if (text.size && tml_print_expression(&printed, parsed, expression))
		text = tml_buf_text(&printed);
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
		tml_put_hash(out, parsed, is_computed ? node_content(key) : key);
		tml_buf_putc(out, ')');
	} else {
		put_name(out, tml_node_text(parsed, key));
	}
	return true;
}
