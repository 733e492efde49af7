/** TOML's tables and arrays, and its rules on what may be defined where. */
#include <stdio.h>

#include "base/intern.h"
#include "codec/toml_syntax.h"

/** How a value came to be, which decides who may add to it. */
enum origin {
	LITERAL, /**< It followed an equals sign, and is complete. */
	IMPLIED, /**< A header named it on the way to another table. */
	HEADED,	 /**< It has a header of its own; or, if it is an array, its tables have. */
	DOTTED,	 /**< A dotted key made it. */
};

struct node {
	struct tml_toml value;
	struct node *last; /**< Of its members. */
	enum origin origin;
	uint32_t id, depth;
};

struct parser {
	struct tml_toml_scanner scanner;
	struct tml_intern keys;
	struct tml_map members; /**< From the ids of a table and a key, to the node. */
	uint32_t node_count;
	struct node *root;
};

static void parser_deinit(struct parser *parser)
{
	tml_buf_deinit(&parser->scanner.scratch);
	tml_intern_deinit(&parser->keys);
	tml_map_deinit(&parser->members);
}

/** Appends an empty table to @p parent. The caller may make it any other value. */
static struct tml_error *append(struct parser *parser, struct node *parent, struct node **ret)
{
	struct tml_toml_scanner *scanner = &parser->scanner;
	if (parent->depth == TML_TOML_MAX_DEPTH)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: line %zu: values nest deeper than the limit of %d",
				     scanner->path, scanner->line, TML_TOML_MAX_DEPTH);
	struct node *node = tml_arena_alloc(scanner->arena, sizeof(*node));
	if (!node)
		return tml_error_nomem();
	node->value = (struct tml_toml){ .kind = TML_TOML_TABLE, .line = scanner->line };
	node->id = ++parser->node_count;
	node->depth = parent->depth + 1;
	*(parent->last ? &parent->last->value.next : &parent->value.first) = &node->value;
	parent->value.count++;
	*ret = parent->last = node;
	return NULL;
}

/** Where one part of a key leads. */
struct step {
	struct node *node;
	bool is_new, is_last;
};

/** Reads one part of a key, with its dot, and finds or adds that member of @p table. */
static struct tml_error *take_step(struct parser *parser, struct node *table, struct step *ret)
{
	struct tml_toml_scanner *scanner = &parser->scanner;
	struct tml_text key = { 0 };
	tml_toml_skip_blanks(scanner);
	TML_TRY(tml_toml_read_key(scanner, &key));
	uint32_t key_id = tml_intern_add(&parser->keys, key);
	if (!key_id)
		return tml_error_nomem();
	tml_toml_skip_blanks(scanner);
	ret->is_last = !tml_toml_skip(scanner, ".");

	uint64_t slot = (uint64_t)table->id << 32 | key_id;
	struct node *member = tml_map_get_pointer(&parser->members, slot);
	ret->is_new = !member;
	if (member) {
		ret->node = member;
		return NULL;
	}
	TML_TRY(append(parser, table, &ret->node));
	key.data = tml_arena_copy(scanner->arena, key.data, key.size);
	ret->node->value.key = key;
	ret->node->origin = IMPLIED;
	return key.data && tml_map_set_pointer(&parser->members, slot, ret->node)
		       ? NULL
		       : tml_error_nomem();
}

static struct tml_error *defined_before(const struct parser *parser, const struct node *node)
{
	const struct tml_toml *value = &node->value;
	bool is_headed_array = value->kind == TML_TOML_ARRAY && node->origin == HEADED;
	return tml_toml_fail(&parser->scanner,
			     "'%s' is defined already, as %s on line %zu; define it in one place",
			     value->key.data,
			     is_headed_array ? "an array of tables"
					     : tml_toml_kind_name(value->kind),
			     value->line);
}

/** Moves past blanks, comments and line breaks. */
static struct tml_error *skip_space(struct tml_toml_scanner *scanner)
{
	do {
		TML_TRY(tml_toml_skip_comment(scanner));
	} while (tml_toml_skip_break(scanner));
	return NULL;
}

static struct tml_error *parse_value(struct parser *parser, struct node *node);

/** Reads `KEY = VALUE` into @p table. */
static struct tml_error *parse_pair(struct parser *parser, struct node *table)
{
	struct step step = { .node = table };
	for (;;) {
		TML_TRY(take_step(parser, step.node, &step));
		if (step.is_last)
			break;
		if (step.node->origin != IMPLIED && step.node->origin != DOTTED)
			return defined_before(parser, step.node);
		step.node->origin = DOTTED;
	}
	if (!tml_toml_skip(&parser->scanner, "="))
		return tml_toml_unexpected(&parser->scanner,
					   "write KEY = VALUE, and start a comment with #");
	if (!step.is_new)
		return defined_before(parser, step.node);
	tml_toml_skip_blanks(&parser->scanner);
	return parse_value(parser, step.node);
}

static struct tml_error *parse_element(struct parser *parser, struct node *array)
{
	struct node *element = array;
	TML_TRY(append(parser, array, &element));
	return parse_value(parser, element);
}

/** Reads the rest of an array or of an inline table. */
static struct tml_error *parse_members(struct parser *parser, struct node *node)
{
	struct tml_toml_scanner *scanner = &parser->scanner;
	bool is_array = node->value.kind == TML_TOML_ARRAY;
	const char *close = is_array ? "]" : "}";
	for (bool may_go_on = true;; may_go_on = tml_toml_skip(scanner, ",")) {
		TML_TRY(skip_space(scanner));
		if (tml_toml_skip(scanner, close))
			return NULL;
		if (!may_go_on || scanner->pos == scanner->end) {
			char remedy[80];
			snprintf(remedy, sizeof(remedy),
				 "write a comma, or %s to close the %s of line %zu", close,
				 is_array ? "array" : "table", node->value.line);
			return tml_toml_unexpected(scanner, remedy);
		}
		TML_TRY(is_array ? parse_element(parser, node) : parse_pair(parser, node));
		TML_TRY(skip_space(scanner));
	}
}

static struct tml_error *parse_value(struct parser *parser, struct node *node)
{
	node->origin = LITERAL;
	if (tml_toml_skip(&parser->scanner, "["))
		node->value.kind = TML_TOML_ARRAY;
	else if (!tml_toml_skip(&parser->scanner, "{"))
		return tml_toml_read_scalar(&parser->scanner, &node->value);
	return parse_members(parser, node);
}

/** Reads the key of a header. Of an array of tables on the way, it enters the latest. */
static struct tml_error *follow_header(struct parser *parser, struct step *ret)
{
	for (struct node *table = parser->root;;) {
		TML_TRY(take_step(parser, table, ret));
		if (ret->is_last)
			return NULL;
		if (ret->node->origin == LITERAL)
			return defined_before(parser, ret->node);
		table = ret->node->value.kind == TML_TOML_ARRAY ? ret->node->last : ret->node;
	}
}

/** Reads what follows `[`, and returns the table that the next pairs go to. */
static struct tml_error *parse_header(struct parser *parser, struct node **ret)
{
	struct tml_toml_scanner *scanner = &parser->scanner;
	bool is_array = tml_toml_skip(scanner, "[");
	struct step step = { .node = parser->root };
	TML_TRY(follow_header(parser, &step));
	if (!tml_toml_skip(scanner, is_array ? "]]" : "]"))
		return tml_toml_unexpected(scanner, is_array ? "close the header with ]]"
							     : "close the header with ]");
	struct node *node = step.node;
	bool is_headed_array = node->value.kind == TML_TOML_ARRAY && node->origin == HEADED;
	if (is_array ? !step.is_new && !is_headed_array : node->origin != IMPLIED)
		return defined_before(parser, node);
	node->origin = HEADED;
	if (is_array) {
		node->value.kind = TML_TOML_ARRAY;
		return append(parser, node, ret);
	}
	node->value.line = scanner->line;
	*ret = node;
	return NULL;
}

static struct tml_error *parse_lines(struct parser *parser)
{
	struct tml_toml_scanner *scanner = &parser->scanner;
	for (struct node *table = parser->root;;) {
		TML_TRY(skip_space(scanner));
		if (scanner->pos == scanner->end)
			return NULL;
		TML_TRY(tml_toml_skip(scanner, "[") ? parse_header(parser, &table)
						    : parse_pair(parser, table));
		TML_TRY(tml_toml_skip_comment(scanner));
		if (scanner->pos < scanner->end && !tml_toml_skip_break(scanner))
			return tml_toml_unexpected(scanner, "end the line here");
	}
}

struct tml_error *tml_toml_parse(const struct tml_document *document, char *const *environment,
				 struct tml_arena *arena, const struct tml_toml **ret)
{
	TML_AUTO(tml_toml_expansion_deinit) struct tml_toml_expansion expansion = { 0 };
	if (environment)
		TML_TRY(tml_toml_expand(document, environment, &expansion));
	struct tml_text text = environment ? tml_buf_text(&expansion.text) : document->text;
	const char *begin = text.size ? text.data : "";
	TML_AUTO(parser_deinit) struct parser parser = {
		.scanner = {
			.path = document->path,
			.begin = begin,
			.pos = begin,
			.end = begin + text.size,
			.added_breaks = expansion.added_breaks.data,
			.added_break_count = expansion.added_breaks.count,
			.line = 1,
			.arena = arena,
		},
		.root = tml_arena_alloc(arena, sizeof(struct node)),
	};
	if (!parser.root)
		return tml_error_nomem();
	parser.root->value = (struct tml_toml){ .kind = TML_TOML_TABLE, .line = 1 };
	TML_TRY(parse_lines(&parser));
	*ret = &parser.root->value;
	return NULL;
}

const char *tml_toml_kind_name(enum tml_toml_kind kind)
{
	static const char *const names[] = {
		[TML_TOML_STRING] = "a string", [TML_TOML_INTEGER] = "an integer",
		[TML_TOML_FLOAT] = "a float",	[TML_TOML_BOOL] = "a boolean",
		[TML_TOML_DATE] = "a date",	[TML_TOML_ARRAY] = "an array",
		[TML_TOML_TABLE] = "a table",
	};
	return names[kind];
}

const struct tml_toml *tml_toml_get(const struct tml_toml *table, const char *key)
{
	if (!table || table->kind != TML_TOML_TABLE)
		return NULL;
	const struct tml_toml *member = table->first;
	while (member && !tml_text_is(member->key, key))
		member = member->next;
	return member;
}

struct tml_error *tml_toml_error(const char *path, size_t line, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_error_vnew(TML_ERROR_DAMAGED, format, args);
	va_end(args);
	return tml_error_prefix(err, "%s: line %zu: ", path, line);
}
