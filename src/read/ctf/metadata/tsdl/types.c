/* Declarations, as in C: of structures, variants, enumerations, aliases and fields. */
#include <assert.h>

#include "read/ctf/metadata/tsdl/parser.h"

static struct tml_error *read_specifier(struct tml_tsdl *parser, bool before_name,
					struct tml_ctf_node **ret);

bool tml_tsdl_is_type_keyword(struct tml_text word)
{
	static const char *const keywords[] = {
		"enum",	  "floating_point", "integer", "string",
		"struct", "typealias",	    "typedef", "variant",
	};
	for (size_t i = 0; i < TML_COUNT(keywords); i++) {
		if (tml_text_is(word, keywords[i]))
			return true;
	}
	return false;
}

static bool at_tagged_type(const struct tml_tsdl *parser)
{
	return tml_tsdl_at_word(parser, "struct") || tml_tsdl_at_word(parser, "enum") ||
	       tml_tsdl_at_word(parser, "variant");
}

static bool at_alias(const struct tml_tsdl *parser)
{
	return tml_tsdl_at_word(parser, "typealias") || tml_tsdl_at_word(parser, "typedef");
}

bool tml_tsdl_at_declaration(const struct tml_tsdl *parser)
{
	return at_alias(parser) || at_tagged_type(parser);
}

static bool is_part_of_name(int token)
{
	return token == TML_TSDL_WORD || token == '*';
}

/**
 * Reads the name of an alias, such as `unsigned long` or `struct page *`.
 * @param before_name Leave the last word, which is what is being declared.
 */
static struct tml_error *read_alias_name(struct tml_tsdl *parser, bool before_name, uint32_t *ret)
{
	struct tml_buf *name = &parser->scratch;
	name->size = 0;
	for (; is_part_of_name(parser->lexer.token); tml_tsdl_advance(&parser->lexer)) {
		if (before_name && name->size && !is_part_of_name(tml_tsdl_peek(parser)))
			break;
		if (tml_tsdl_at_word(parser, "const"))
			continue;
		if (name->size)
			tml_buf_putc(name, ' ');
		tml_buf_put(name, parser->lexer.text.data, parser->lexer.text.size);
	}
	TML_TRY(tml_buf_check(name));
	if (!name->size)
		return tml_tsdl_unexpected(parser, "a type");
	return tml_ctf_intern(parser->draft, tml_buf_text(name), ret);
}

static struct tml_error *declare_alias(struct tml_tsdl *parser, uint32_t name,
				       struct tml_ctf_node *type)
{
	struct tml_text text = tml_intern_text(&parser->draft->names, name);
	if (tml_tsdl_is_type_keyword(text) || tml_tsdl_is_block_keyword(text))
		return tml_ctf_invalid(parser->draft, tml_tsdl_offset(parser),
				       "the keyword '%s' cannot name a type", text.data);
	return tml_tsdl_declare(parser, TML_TSDL_ALIASES, name, type);
}

static struct tml_error *add_member(struct tml_tsdl *parser, enum tml_tsdl_space space,
				    uint32_t key, struct tml_ctf_node *type)
{
	const struct tml_ctf_node *core = type;
	while (core->ctf.type.element)
		core = tml_ctf_child(core, 0);
	if (core->ctf.type.kind == TML_TYPE_VARIANT && !core->location)
		return tml_ctf_invalid(parser->draft, tml_tsdl_offset(parser),
				       "the variant '%s' has no tag",
				       tml_ctf_name(parser->draft, key));
	struct tml_ctf_draft_member member = { key, tml_ctf_name(parser->draft, key), type };
	TML_TRY(tml_tsdl_declare(parser, space, key, NULL));
	return tml_vec_push(&parser->members, member) ? NULL : tml_error_nomem();
}

/** Reads `a, b[2]`, and declares each as an alias, a field or an option. */
static struct tml_error *read_declarators(struct tml_tsdl *parser, enum tml_tsdl_space space,
					  struct tml_ctf_node *base)
{
	assert(base);
	for (;; base->shared = true) {
		struct tml_ctf_node *type = base;
		uint32_t name;
		TML_TRY(tml_tsdl_read_word(parser, &name));
		TML_TRY(tml_tsdl_read_dimensions(parser, &type));
		TML_TRY(space == TML_TSDL_ALIASES ? declare_alias(parser, name, type)
						  : add_member(parser, space, name, type));
		if (!tml_tsdl_accept(parser, ','))
			return NULL;
	}
}

static struct tml_error *read_alias(struct tml_tsdl *parser)
{
	struct tml_ctf_node *type = NULL;
	if (tml_tsdl_accept_word(parser, "typedef")) {
		TML_TRY(read_specifier(parser, true, &type));
		return read_declarators(parser, TML_TSDL_ALIASES, type);
	}
	tml_tsdl_advance(&parser->lexer);
	TML_TRY(tml_tsdl_read_type(parser, &type));
	TML_TRY(tml_tsdl_expect(parser, TML_TSDL_BIND));
	uint32_t name = 0;
	TML_TRY(read_alias_name(parser, false, &name));
	TML_TRY(tml_tsdl_read_dimensions(parser, &type));
	return declare_alias(parser, name, type);
}

struct tml_error *tml_tsdl_read_declaration(struct tml_tsdl *parser)
{
	if (at_alias(parser))
		return read_alias(parser);
	// The grammar lets several types share one semicolon.
	while (at_tagged_type(parser)) {
		struct tml_ctf_node *type;
		TML_TRY(read_specifier(parser, false, &type));
	}
	return NULL;
}

static struct tml_error *read_members(struct tml_tsdl *parser, enum tml_tsdl_space space)
{
	if (at_alias(parser))
		return read_alias(parser);
	bool may_stand_alone = at_tagged_type(parser);
	struct tml_ctf_node *type = NULL;
	TML_TRY(read_specifier(parser, true, &type));
	if (may_stand_alone && parser->lexer.token == ';')
		return NULL;
	return read_declarators(parser, space, type);
}

/** A name is shown without its first underscore, unless a neighbour would then be shown alike. */
static const char *shown_name(const struct tml_tsdl *parser, enum tml_tsdl_space space,
			      const char *name)
{
	for (const char *rest = name; *rest == '_';) {
		uint32_t neighbour = tml_intern_find(&parser->draft->names, tml_text_of(++rest));
		if (!tml_tsdl_is_local(&parser->symbols, space, neighbour))
			return name + 1;
	}
	return name;
}

static struct tml_error *finish_body(struct tml_tsdl *parser, enum tml_tsdl_space space,
				     size_t first, struct tml_ctf_node *node)
{
	size_t count = parser->members.count - first;
	struct tml_ctf_draft_member *members = count ? &parser->members.data[first] : NULL;
	bool may_clash = false;
	for (size_t i = 0; i < count; i++)
		may_clash |= members[i].name[0] != '_';
	for (size_t i = 0; i < count; i++)
		members[i].name = may_clash ? shown_name(parser, space, members[i].name)
					    : members[i].name + 1;
	parser->members.count = first;
	return tml_ctf_set_members(parser->draft, node, members, count);
}

/** Reads the braces of a structure or variant. */
static struct tml_error *read_body(struct tml_tsdl *parser, enum tml_type_kind kind,
				   struct tml_ctf_node **ret)
{
	enum tml_tsdl_space space = kind == TML_TYPE_STRUCT ? TML_TSDL_FIELDS : TML_TSDL_OPTIONS;
	size_t offset = tml_tsdl_offset(parser), first = parser->members.count;
	TML_TRY(tml_tsdl_expect(parser, '{'));
	uint32_t outer = tml_tsdl_enter(&parser->symbols, offset);
	while (!tml_tsdl_accept(parser, '}')) {
		if (parser->lexer.token != ';')
			TML_TRY(read_members(parser, space));
		TML_TRY(tml_tsdl_expect(parser, ';'));
	}
	TML_TRY(tml_ctf_node_create(parser->draft, kind, offset, ret));
	TML_TRY(finish_body(parser, space, first, *ret));
	tml_tsdl_leave(&parser->symbols, outer);
	return NULL;
}

/** Passes `struct`, `variant` or `enum`, and reads the name after it. With none it gives 0. */
static struct tml_error *read_tag_name(struct tml_tsdl *parser, uint32_t *ret)
{
	*ret = 0;
	tml_tsdl_advance(&parser->lexer);
	return parser->lexer.token == TML_TSDL_WORD ? tml_tsdl_read_word(parser, ret) : NULL;
}

static struct tml_error *read_alignment(struct tml_tsdl *parser, struct tml_ctf_node *node)
{
	if (!tml_tsdl_at_word(parser, "align") || tml_tsdl_peek(parser) != '(')
		return NULL;
	tml_tsdl_advance(&parser->lexer);
	tml_tsdl_advance(&parser->lexer);
	uint64_t alignment = parser->lexer.number;
	if (!tml_tsdl_accept(parser, TML_TSDL_NUMBER))
		return tml_tsdl_unexpected(parser, "an alignment in bits");
	TML_TRY(tml_ctf_align(parser->draft, node, tml_tsdl_offset(parser), alignment));
	return tml_tsdl_expect(parser, ')');
}

static struct tml_error *read_struct(struct tml_tsdl *parser, struct tml_ctf_node **ret)
{
	uint32_t name;
	TML_TRY(read_tag_name(parser, &name));
	if (name && parser->lexer.token != '{')
		return tml_tsdl_look_up(parser, TML_TSDL_STRUCTS, name, ret);
	TML_TRY(read_body(parser, TML_TYPE_STRUCT, ret));
	TML_TRY(read_alignment(parser, *ret));
	return name ? tml_tsdl_declare(parser, TML_TSDL_STRUCTS, name, *ret) : NULL;
}

static struct tml_error *read_variant(struct tml_tsdl *parser, struct tml_ctf_node **ret)
{
	uint32_t name;
	TML_TRY(read_tag_name(parser, &name));
	const struct tml_ctf_location *tag = NULL;
	if (tml_tsdl_accept(parser, '<')) {
		TML_TRY(tml_tsdl_read_location(parser, &tag));
		TML_TRY(tml_tsdl_expect(parser, '>'));
	}
	bool is_new = !name || parser->lexer.token == '{';
	TML_TRY(is_new ? read_body(parser, TML_TYPE_VARIANT, ret)
		       : tml_tsdl_look_up(parser, TML_TSDL_VARIANTS, name, ret));
	if (tag) {
		if (!is_new)
			TML_TRY(tml_ctf_spend(parser->draft, tag->offset,
					      tml_ctf_child_count(*ret)));
		TML_TRY(tml_ctf_own(parser->draft, ret));
		tml_ctf_set_location(*ret, tag);
	}
	return name && is_new ? tml_tsdl_declare(parser, TML_TSDL_VARIANTS, name, *ret) : NULL;
}

static struct tml_error *read_enum(struct tml_tsdl *parser, struct tml_ctf_node **ret)
{
	uint32_t name;
	TML_TRY(read_tag_name(parser, &name));
	struct tml_ctf_node *container = NULL;
	if (tml_tsdl_accept(parser, ':')) {
		TML_TRY(read_specifier(parser, false, &container));
	} else if (name && parser->lexer.token != '{') {
		return tml_tsdl_look_up(parser, TML_TSDL_ENUMS, name, ret);
	} else {
		uint32_t usual;
		TML_TRY(tml_ctf_intern(parser->draft, tml_text_of("int"), &usual));
		TML_TRY(tml_tsdl_look_up(parser, TML_TSDL_ALIASES, usual, &container));
	}
	TML_TRY(tml_tsdl_read_labels(parser, container, ret));
	return name ? tml_tsdl_declare(parser, TML_TSDL_ENUMS, name, *ret) : NULL;
}

/** Whether the keyword in view only starts the name of an alias, as in `struct page *`. */
static bool at_pointer(const struct tml_tsdl *parser)
{
	struct tml_tsdl_lexer ahead = parser->lexer;
	tml_tsdl_advance(&ahead);
	return ahead.token == TML_TSDL_WORD && (tml_tsdl_advance(&ahead), ahead.token == '*');
}

static struct tml_error *read_by_keyword(struct tml_tsdl *parser, bool before_name,
					 struct tml_ctf_node **ret)
{
	if (tml_tsdl_at_word(parser, "integer"))
		return tml_tsdl_read_scalar(parser, TML_TYPE_UINT, ret);
	if (tml_tsdl_at_word(parser, "floating_point"))
		return tml_tsdl_read_scalar(parser, TML_TYPE_REAL, ret);
	if (tml_tsdl_at_word(parser, "string"))
		return tml_tsdl_read_scalar(parser, TML_TYPE_TEXT, ret);
	if (at_tagged_type(parser) && !at_pointer(parser)) {
		if (tml_tsdl_at_word(parser, "struct"))
			return read_struct(parser, ret);
		return tml_tsdl_at_word(parser, "enum") ? read_enum(parser, ret)
							: read_variant(parser, ret);
	}
	uint32_t name = 0;
	TML_TRY(read_alias_name(parser, before_name, &name));
	return tml_tsdl_look_up(parser, TML_TSDL_ALIASES, name, ret);
}

static struct tml_error *read_specifier(struct tml_tsdl *parser, bool before_name,
					struct tml_ctf_node **ret)
{
	// An enumeration's container takes one level more here than in the finished type.
	if (parser->depth++ > TML_MAX_TYPE_DEPTH)
		return tml_ctf_too_deep(parser->draft, tml_tsdl_offset(parser));
	tml_tsdl_accept_word(parser, "const");
	TML_TRY(read_by_keyword(parser, before_name, ret));
	parser->depth--;
	return NULL;
}

struct tml_error *tml_tsdl_read_type(struct tml_tsdl *parser, struct tml_ctf_node **ret)
{
	TML_TRY(read_specifier(parser, false, ret));
	return tml_tsdl_read_dimensions(parser, ret);
}
