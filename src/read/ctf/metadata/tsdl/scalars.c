/* Integers, reals, strings and enumerations. */
#include "read/ctf/metadata/tsdl/attributes.h"

static const struct tml_tsdl_spelling encodings[] = {
	{ "none", false }, { "UTF8", true },  { "utf8", true },	 { "UTF-8", true },
	{ "utf-8", true }, { "ASCII", true }, { "ascii", true }, { 0 },
};

static const struct tml_tsdl_spelling bases[] = {
	{ "10", 10 },  { "decimal", 10 }, { "dec", 10 }, { "d", 10 },
	{ "i", 10 },   { "u", 10 },	  { "16", 16 },	 { "hexadecimal", 16 },
	{ "hex", 16 }, { "x", 16 },	  { "X", 16 },	 { "p", 16 },
	{ "8", 8 },    { "octal", 8 },	  { "oct", 8 },	 { "o", 8 },
	{ "2", 2 },    { "binary", 2 },	  { "bin", 2 },	 { "b", 2 },
	{ 0 },
};

static struct tml_error *remember_number(struct tml_tsdl *parser, struct tml_ctf_node *node)
{
	return tml_vec_push(&parser->numbers, node) ? NULL : tml_error_nomem();
}

static struct tml_error *lay_out(struct tml_tsdl *parser, struct tml_ctf_node *node, uint64_t bits,
				 const struct tml_tsdl_attribute *align,
				 const struct tml_tsdl_attribute *byte_order)
{
	TML_TRY(tml_ctf_set_bits(parser->draft, node, bits));
	if (align->forms)
		TML_TRY(tml_ctf_align(parser->draft, node, align->offset, align->integer.bits));
	else
		node->ctf.alignment = bits % 8 ? 1 : 8;
	int order;
	TML_TRY(tml_tsdl_choose(parser, byte_order, tml_tsdl_byte_orders, &order));
	node->native = order == TML_TSDL_NATIVE;
	node->ctf.big_endian = order == TML_TSDL_BIG;
	return remember_number(parser, node);
}

static struct tml_error *map_to_clock(struct tml_tsdl *parser, const struct tml_tsdl_attribute *map,
				      struct tml_ctf_node *node)
{
	static const char prefix[] = "clock.", suffix[] = ".value";
	size_t frame = strlen(prefix) + strlen(suffix);
	if (map->text.size <= frame || !tml_text_starts_with(map->text, prefix) ||
	    !tml_text_ends_with(map->text, suffix))
		return tml_tsdl_bad_value(parser, map, "clock.NAME.value");
	struct tml_text name = { map->text.data + strlen(prefix), map->text.size - frame };
	return tml_ctf_intern(parser->draft, name, &node->clock);
}

static struct tml_error *read_integer(struct tml_tsdl *parser, struct tml_ctf_node *node)
{
	enum {
		SIZE,
		ALIGN,
		SIGNED,
		ORDER,
		BASE,
		ENCODING,
		MAP,
		COUNT
	};
	static const struct tml_tsdl_rule rules[COUNT] = {
		[SIZE] = { "size", TML_TSDL_UNSIGNED | TML_TSDL_REQUIRED },
		[ALIGN] = { "align", TML_TSDL_UNSIGNED },
		[SIGNED] = { "signed", TML_TSDL_CHOICE },
		[ORDER] = { "byte_order", TML_TSDL_CHOICE },
		[BASE] = { "base", TML_TSDL_CHOICE },
		[ENCODING] = { "encoding", TML_TSDL_CHOICE },
		[MAP] = { "map", TML_TSDL_TEXT },
	};
	struct tml_tsdl_attribute given[COUNT];
	TML_TRY(tml_tsdl_read_attributes(parser, rules, COUNT, given));
	int is_signed, base, character;
	TML_TRY(tml_tsdl_choose(parser, &given[SIGNED], tml_tsdl_booleans, &is_signed));
	TML_TRY(tml_tsdl_choose(parser, &given[BASE], bases, &base));
	TML_TRY(tml_tsdl_choose(parser, &given[ENCODING], encodings, &character));
	node->ctf.type.kind = is_signed ? TML_TYPE_SINT : TML_TYPE_UINT;
	node->ctf.type.base = (uint8_t)base;
	node->character = character;
	if (given[MAP].forms)
		TML_TRY(map_to_clock(parser, &given[MAP], node));
	return lay_out(parser, node, given[SIZE].integer.bits, &given[ALIGN], &given[ORDER]);
}

static struct tml_error *read_real(struct tml_tsdl *parser, struct tml_ctf_node *node)
{
	enum {
		EXPONENT,
		MANTISSA,
		ALIGN,
		ORDER,
		COUNT
	};
	static const struct tml_tsdl_rule rules[COUNT] = {
		[EXPONENT] = { "exp_dig", TML_TSDL_UNSIGNED | TML_TSDL_REQUIRED },
		[MANTISSA] = { "mant_dig", TML_TSDL_UNSIGNED | TML_TSDL_REQUIRED },
		[ALIGN] = { "align", TML_TSDL_UNSIGNED },
		[ORDER] = { "byte_order", TML_TSDL_CHOICE },
	};
	struct tml_tsdl_attribute given[COUNT];
	TML_TRY(tml_tsdl_read_attributes(parser, rules, COUNT, given));
	uint64_t exponent = given[EXPONENT].integer.bits, mantissa = given[MANTISSA].integer.bits;
	if (!(exponent == 8 && mantissa == 24) && !(exponent == 11 && mantissa == 53))
		return tml_ctf_unsupported(
			parser->draft, node->offset,
			"a real number is neither a float nor a double of IEEE 754");
	return lay_out(parser, node, exponent + mantissa, &given[ALIGN], &given[ORDER]);
}

static struct tml_error *read_string(struct tml_tsdl *parser, struct tml_ctf_node *node)
{
	static const struct tml_tsdl_rule rule = { "encoding", TML_TSDL_CHOICE };
	node->ctf.sizing = TML_CTF_TERMINATED;
	node->ctf.alignment = 8;
	if (parser->lexer.token != '{')
		return NULL;
	struct tml_tsdl_attribute encoding;
	TML_TRY(tml_tsdl_read_attributes(parser, &rule, 1, &encoding));
	int ignored; // ASCII is UTF-8 too
	return tml_tsdl_choose(parser, &encoding, encodings, &ignored);
}

static struct tml_error *read_new_scalar(struct tml_tsdl *parser, enum tml_type_kind kind,
					 size_t offset, struct tml_ctf_node **ret)
{
	TML_TRY(tml_ctf_node_create(parser->draft, kind, offset, ret));
	(*ret)->shared = true;
	if (kind == TML_TYPE_TEXT)
		return read_string(parser, *ret);
	return kind == TML_TYPE_REAL ? read_real(parser, *ret) : read_integer(parser, *ret);
}

/** The text from @p keyword to the next closing brace, or the keyword alone if no body follows. */
static struct tml_text spelling_of(struct tml_text keyword, const struct tml_tsdl_lexer *after)
{
	if (after->token != '{')
		return keyword;
	const char *close = memchr(after->text.data, '}', (size_t)(after->end - after->text.data));
	return (struct tml_text){ keyword.data, close ? (size_t)(close + 1 - keyword.data) : 0 };
}

/** False if the closing brace may be that of a comment, a string or an inner type. */
static bool is_whole(struct tml_text spelling)
{
	size_t openers = 0;
	for (size_t i = 0; i < spelling.size; i++)
		openers += spelling.data[i] == '{' || spelling.data[i] == '/' ||
			   spelling.data[i] == '"';
	return openers <= 1;
}

// Most of a kernel trace's metadata repeats a few dozen scalars, so each spelling is parsed once.
struct tml_error *tml_tsdl_read_scalar(struct tml_tsdl *parser, enum tml_type_kind kind,
				       struct tml_ctf_node **ret)
{
	struct tml_tsdl_lexer *lexer = &parser->lexer;
	size_t offset = tml_tsdl_offset(parser);
	struct tml_text keyword = lexer->text;
	tml_tsdl_advance(lexer);
	if (kind != TML_TYPE_TEXT && lexer->token != '{')
		return tml_tsdl_unexpected(parser, "'{'");
	struct tml_text spelling = spelling_of(keyword, lexer);
	uint32_t name = tml_intern_find(&parser->draft->names, spelling);
	*ret = tml_map_get_pointer(&parser->scalars, name);
	if (*ret) {
		if (lexer->token == '{') {
			lexer->text = spelling;
			tml_tsdl_advance(lexer);
		}
		return NULL;
	}
	TML_TRY(read_new_scalar(parser, kind, offset, ret));
	if (!is_whole(spelling))
		return NULL;
	TML_TRY(tml_ctf_intern(parser->draft, spelling, &name));
	return tml_map_set_pointer(&parser->scalars, name, *ret) ? NULL : tml_error_nomem();
}

/** @param last The highest value of the label before, and then of this one. */
static struct tml_error *read_label(struct tml_tsdl *parser, struct tml_integer *last,
				    struct tml_ctf_draft_label *ret)
{
	size_t offset = tml_tsdl_offset(parser);
	uint32_t name;
	if (parser->lexer.token == TML_TSDL_STRING) {
		struct tml_text text;
		TML_TRY(tml_tsdl_read_string(parser, &text));
		TML_TRY(tml_ctf_intern(parser->draft, text, &name));
	} else {
		TML_TRY(tml_tsdl_read_word(parser, &name));
	}
	ret->name = tml_ctf_name(parser->draft, name);

	struct tml_integer low = { last->bits + 1, last->negative && last->bits + 1 };
	if (tml_tsdl_accept(parser, '='))
		TML_TRY(tml_tsdl_read_integer(parser, &low));
	else if (tml_integer_compare(low, *last) < 0)
		return tml_ctf_invalid(parser->draft, offset, "the value of '%s' exceeds 64 bits",
				       ret->name);
	*last = low;
	if (tml_tsdl_accept(parser, TML_TSDL_ELLIPSIS))
		TML_TRY(tml_tsdl_read_integer(parser, last));
	if (tml_integer_compare(low, *last) > 0)
		return tml_ctf_invalid(parser->draft, offset,
				       "the range of '%s' ends before it starts", ret->name);
	ret->range = (struct tml_int_range){ low.bits, last->bits };
	return NULL;
}

struct tml_error *tml_tsdl_read_labels(struct tml_tsdl *parser, struct tml_ctf_node *container,
				       struct tml_ctf_node **ret)
{
	if (!tml_type_is_integer(&container->ctf.type) || container->ctf.type.label_count)
		return tml_ctf_invalid(parser->draft, tml_tsdl_offset(parser),
				       "the container of an enum is not an integer");
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_ctf_draft_label) labels = { 0 };
	struct tml_integer last = { UINT64_MAX, .negative = true };
	TML_TRY(tml_tsdl_expect(parser, '{'));
	do {
		struct tml_ctf_draft_label label;
		TML_TRY(read_label(parser, &last, &label));
		if (!tml_vec_push(&labels, label))
			return tml_error_nomem();
	} while (tml_tsdl_accept(parser, ',') && parser->lexer.token != '}');
	TML_TRY(tml_tsdl_expect(parser, '}'));
	TML_TRY(tml_ctf_own(parser->draft, &container));
	container->character = false;
	TML_TRY(tml_ctf_set_labels(parser->draft, container, labels.data, labels.count));
	*ret = container;
	return remember_number(parser, container);
}
