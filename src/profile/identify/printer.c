#include "profile/identify/keys.h"

#include "profile/identify/tree_memory.h"

enum {
	INDENT_WIDTH = 4,
	MAX_INDENT = 64,
};

struct level {
	TSNode node;
	bool has_child;
	uint32_t last_row; // where its latest child ended
	uint32_t indent;   // how many levels its own line breaks have added
};

struct printer {
	struct tml_buf *out;
	const struct tml_parsed *parsed;
	TSNode expression;
	bool is_printed;
	TML_VEC(struct level) levels;
	uint32_t indent;
};

static char last_char(const struct tml_buf *out)
{
	return out->size ? out->data[out->size - 1] : '\0';
}

static void unindent(struct printer *printer, struct level *level)
{
	printer->indent -= level->indent;
	level->indent = 0;
}

static bool is_infix(TSNode node)
{
	return tml_node_is(node, "binary_expression") || tml_node_is(node, "ternary_expression") ||
	       tml_node_is(node, "assignment_expression") ||
	       tml_node_is(node, "augmented_assignment_expression");
}

static bool is_prefix(TSNode node)
{
	return tml_node_is(node, "unary_expression") || tml_node_is(node, "new_expression") ||
	       tml_node_is(node, "await_expression");
}

/** Puts what stands between @p node and its elder sibling. Breaks around operators are kept. */
static void separate(struct printer *printer, struct level *parent, TSNode node)
{
	struct tml_buf *out = printer->out;
	bool has_spaces = is_infix(parent->node),
	     is_member = tml_node_is(parent->node, "member_expression");
	if (tml_node_is(node, ":"))
		unindent(printer, parent);
	if ((has_spaces || is_member) && ts_node_start_point(node).row != parent->last_row) {
		parent->indent++;
		tml_buf_printf(out, "\n%*s", (int)++printer->indent * INDENT_WIDTH, "");
		return;
	}
	if (tml_node_is(parent->node, "template_string"))
		return;
	char last = last_char(out), first = *tml_node_text(printer->parsed, node).data;
	bool would_join =
		(last >= 'a' && last <= 'z') || (last == first && (last == '+' || last == '-'));
	if (last == ',' && (first == ')' || first == ']'))
		out->size -= first == ')';
	else if (has_spaces || last == ',' || tml_node_is(parent->node, "as_expression") ||
		 tml_node_is(parent->node, "satisfies_expression") ||
		 (is_prefix(parent->node) && would_join && !tml_node_is(node, "arguments")))
		tml_buf_putc(out, ' ');
}

static void put_token(struct printer *printer, TSNode token)
{
	struct tml_text text = tml_node_text(printer->parsed, token);
	bool is_number = tml_node_is(token, "number");
	for (size_t i = 0; i < text.size; i++) {
		if (!is_number || text.data[i] != '_')
			tml_buf_putc(printer->out, text.data[i]);
	}
}

static struct level *innermost(const struct printer *printer)
{
	return &printer->levels.data[printer->levels.count - 1];
}

static void begin_child(struct printer *printer, TSNode node)
{
	struct level *parent = innermost(printer);
	if (parent->has_child && ts_node_end_byte(node) > ts_node_start_byte(node))
		separate(printer, parent, node);
	parent->has_child = true;
	parent->last_row = ts_node_end_point(node).row;
}

static bool print(struct printer *printer, TSTreeCursor *cursor)
{
	do {
		TSNode node = ts_tree_cursor_current_node(cursor);
		if (tml_node_is(node, "{") || printer->indent > MAX_INDENT || printer->out->failed)
			return false;
		if (!ts_node_is_extra(node)) {
			if (printer->levels.count)
				begin_child(printer, node);
			if (!tml_node_is(node, "string") && !tml_node_is(node, "regex") &&
			    ts_tree_cursor_goto_first_child(cursor)) {
				printer->out->failed |= !tml_vec_push(
					&printer->levels, (struct level){ .node = node });
				continue;
			}
			put_token(printer, node);
		}
		for (; printer->levels.count && !ts_tree_cursor_goto_next_sibling(cursor);
		     printer->levels.count--) {
			unindent(printer, innermost(printer));
			ts_tree_cursor_goto_parent(cursor);
		}
	} while (printer->levels.count);
	return true;
}

static void print_expression(void *context)
{
	struct printer *printer = context;
	TSTreeCursor cursor = ts_tree_cursor_new(printer->expression);
	printer->is_printed = print(printer, &cursor);
	ts_tree_cursor_delete(&cursor);
}

bool tml_print_expression(struct tml_buf *out, const struct tml_parsed *parsed, TSNode expression)
{
	struct printer printer = { .out = out, .parsed = parsed, .expression = expression };
	if (!tml_tree_memory_run(print_expression, &printer))
		out->failed = true;
	tml_vec_deinit(&printer.levels);
	return printer.is_printed;
}
