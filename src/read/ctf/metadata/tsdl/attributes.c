#include "read/ctf/metadata/tsdl/attributes.h"

const struct tml_tsdl_spelling tml_tsdl_booleans[] = {
	{ "false", false },
	{ "true", true },
	{ "FALSE", false },
	{ "TRUE", true },
	{ "0", false },
	{ "1", true },
	{ 0 },
};

const struct tml_tsdl_spelling tml_tsdl_byte_orders[] = {
	{ "native", TML_TSDL_NATIVE },
	{ "le", TML_TSDL_LITTLE },
	{ "be", TML_TSDL_BIG },
	{ "network", TML_TSDL_BIG },
	{ 0 },
};

struct tml_error *tml_tsdl_bad_value(const struct tml_tsdl *parser,
				     const struct tml_tsdl_attribute *attribute, const char *wanted)
{
	return tml_ctf_invalid(parser->draft, attribute->offset, "'%.*s' must be %s",
			       (int)attribute->name.size, attribute->name.data, wanted);
}

struct tml_error *tml_tsdl_choose(const struct tml_tsdl *parser,
				  const struct tml_tsdl_attribute *attribute,
				  const struct tml_tsdl_spelling *spellings, int *ret)
{
	for (const struct tml_tsdl_spelling *spelling = spellings; spelling->text; spelling++) {
		if (!attribute->forms || tml_text_is(attribute->text, spelling->text)) {
			*ret = spelling->value;
			return NULL;
		}
	}
	TML_AUTO(tml_buf_deinit) struct tml_buf wanted = { 0 };
	for (const struct tml_tsdl_spelling *spelling = spellings; spelling->text; spelling++)
		tml_buf_printf(&wanted, "%s%s", wanted.size ? ", " : "one of ", spelling->text);
	return tml_tsdl_bad_value(parser, attribute, tml_buf_string(&wanted));
}

static struct tml_error *read_value(struct tml_tsdl *parser, struct tml_tsdl_attribute *ret)
{
	if (parser->lexer.token == TML_TSDL_WORD) {
		ret->forms = TML_TSDL_NAME;
		return tml_tsdl_read_dotted(parser, &ret->text);
	}
	if (parser->lexer.token == TML_TSDL_STRING) {
		ret->forms = TML_TSDL_QUOTED;
		return tml_tsdl_read_string(parser, &ret->text);
	}
	ret->text = parser->lexer.text;
	TML_TRY(tml_tsdl_read_integer(parser, &ret->integer));
	ret->forms = (ret->integer.negative ? 0 : TML_TSDL_UNSIGNED) |
		     (tml_integer_fits_signed(ret->integer) ? TML_TSDL_SIGNED : 0);
	return NULL;
}

struct tml_error *tml_tsdl_read_attribute(struct tml_tsdl *parser, struct tml_tsdl_attribute *ret)
{
	*ret = (struct tml_tsdl_attribute){ .offset = (uint32_t)tml_tsdl_offset(parser) };
	TML_TRY(tml_tsdl_read_dotted(parser, &ret->name));
	if (tml_tsdl_accept(parser, TML_TSDL_BIND)) {
		ret->forms = TML_TSDL_TYPE;
		TML_TRY(tml_tsdl_read_type(parser, &ret->type));
	} else {
		TML_TRY(tml_tsdl_expect(parser, '='));
		TML_TRY(read_value(parser, ret));
	}
	return tml_tsdl_expect(parser, ';');
}

static const char *describe(unsigned forms)
{
	switch (forms & ~TML_TSDL_REQUIRED) {
	case TML_TSDL_UNSIGNED:
		return "an integer that is not negative";
	case TML_TSDL_SIGNED:
		return "a signed 64-bit integer";
	case TML_TSDL_TYPE:
		return "a type, after ':='";
	default:
		return "a name or a string";
	}
}

static struct tml_error *read_by_rule(struct tml_tsdl *parser, const struct tml_tsdl_rule *rules,
				      size_t count, struct tml_tsdl_attribute *ret)
{
	struct tml_tsdl_attribute attribute;
	TML_TRY(tml_tsdl_read_attribute(parser, &attribute));
	size_t i = 0;
	while (i < count && (rules[i].name[0] != attribute.name.data[0] ||
			     !tml_text_is(attribute.name, rules[i].name)))
		i++;
	if (i == count)
		return NULL;
	if (ret[i].forms)
		return tml_tsdl_bad_value(parser, &attribute, "given only once");
	if (!(attribute.forms & rules[i].forms))
		return tml_tsdl_bad_value(parser, &attribute, describe(rules[i].forms));
	ret[i] = attribute;
	return NULL;
}

struct tml_error *tml_tsdl_read_attributes(struct tml_tsdl *parser,
					   const struct tml_tsdl_rule *rules, size_t count,
					   struct tml_tsdl_attribute *ret)
{
	for (size_t i = 0; i < count; i++)
		ret[i] = (struct tml_tsdl_attribute){ 0 };
	size_t offset = tml_tsdl_offset(parser);
	TML_TRY(tml_tsdl_expect(parser, '{'));
	uint32_t outer = tml_tsdl_enter(&parser->symbols, offset);
	while (!tml_tsdl_accept(parser, '}')) {
		if (tml_tsdl_at_declaration(parser)) {
			TML_TRY(tml_tsdl_read_declaration(parser));
			TML_TRY(tml_tsdl_expect(parser, ';'));
		} else if (!tml_tsdl_accept(parser, ';')) {
			TML_TRY(read_by_rule(parser, rules, count, ret));
		}
	}
	tml_tsdl_leave(&parser->symbols, outer);
	for (size_t i = 0; i < count; i++) {
		if (rules[i].forms & TML_TSDL_REQUIRED && !ret[i].forms)
			return tml_ctf_invalid(parser->draft, offset,
					       "the attribute '%s' is missing", rules[i].name);
	}
	return NULL;
}
