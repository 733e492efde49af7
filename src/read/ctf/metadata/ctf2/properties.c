#include "read/ctf/metadata/ctf2/parser.h"

struct tml_error *tml_ctf2_bad_value(const struct tml_ctf2 *parser, const struct tml_json *value,
				     const char *wanted)
{
	if (!value->key)
		return tml_ctf_invalid(parser->draft, value->offset, "expected %s", wanted);
	return tml_ctf_invalid(parser->draft, value->offset, "'%s' must be %s", value->key, wanted);
}

struct tml_error *tml_ctf2_unknown(const struct tml_ctf2 *parser, const struct tml_json *value)
{
	return tml_ctf_invalid(parser->draft, value->offset,
			       "the %s '%s' is unknown here in CTF 2.0, whose drafts differ",
			       value->key ? value->key : "value", value->text.data);
}

struct tml_error *tml_ctf2_check(const struct tml_ctf2 *parser, const struct tml_json *value,
				 enum tml_json_kind kind)
{
	return value->kind == kind ? NULL
				   : tml_ctf2_bad_value(parser, value, tml_json_kind_name(kind));
}

struct tml_error *tml_ctf2_take_any(const struct tml_ctf2 *parser, struct tml_json *object,
				    const char *key, enum tml_ctf2_need need, struct tml_json **ret)
{
	for (struct tml_json **link = &object->first; *link; link = &(*link)->next) {
		if (strcmp((*link)->key, key) == 0) {
			*ret = *link;
			*link = (*link)->next;
			return NULL;
		}
	}
	if (need == TML_CTF2_OPTIONAL)
		return NULL;
	return tml_ctf_invalid(parser->draft, object->offset, "the property '%s' is missing", key);
}

struct tml_error *tml_ctf2_take(const struct tml_ctf2 *parser, struct tml_json *object,
				const char *key, enum tml_ctf2_need need, enum tml_json_kind kind,
				struct tml_json **ret)
{
	struct tml_json *value = NULL;
	TML_TRY(tml_ctf2_take_any(parser, object, key, need, &value));
	if (!value)
		return NULL;
	*ret = value;
	return tml_ctf2_check(parser, value, kind);
}

struct tml_error *tml_ctf2_take_unsigned(const struct tml_ctf2 *parser, struct tml_json *object,
					 const char *key, enum tml_ctf2_need need, uint64_t *ret)
{
	struct tml_json *value = NULL;
	TML_TRY(tml_ctf2_take(parser, object, key, need, TML_JSON_INTEGER, &value));
	if (!value)
		return NULL;
	*ret = value->integer.bits;
	return value->integer.negative ? tml_ctf2_bad_value(parser, value, "0 or more") : NULL;
}

struct tml_error *tml_ctf2_take_name(const struct tml_ctf2 *parser, struct tml_json *object,
				     const char *key, enum tml_ctf2_need need, uint32_t *ret)
{
	struct tml_json *value = NULL;
	TML_TRY(tml_ctf2_take(parser, object, key, need, TML_JSON_STRING, &value));
	return value ? tml_ctf_intern(parser->draft, tml_text_of(value->text.data), ret) : NULL;
}

struct tml_error *tml_ctf2_choose(const struct tml_ctf2 *parser, const struct tml_json *value,
				  const char *const *names, unsigned *ret)
{
	TML_TRY(tml_ctf2_check(parser, value, TML_JSON_STRING));
	for (unsigned i = 0; names[i]; i++) {
		if (strcmp(names[i], value->text.data) == 0) {
			*ret = i;
			return NULL;
		}
	}
	return tml_ctf2_unknown(parser, value);
}

struct tml_error *tml_ctf2_take_choice(const struct tml_ctf2 *parser, struct tml_json *object,
				       const char *key, enum tml_ctf2_need need,
				       const char *const *names, unsigned *ret)
{
	struct tml_json *value = NULL;
	TML_TRY(tml_ctf2_take_any(parser, object, key, need, &value));
	return value ? tml_ctf2_choose(parser, value, names, ret) : NULL;
}

struct tml_error *tml_ctf2_finish(const struct tml_ctf2 *parser, struct tml_json *object)
{
	struct tml_json *attributes = NULL, *extensions = NULL;
	TML_TRY(tml_ctf2_take(parser, object, "attributes", TML_CTF2_OPTIONAL, TML_JSON_OBJECT,
			      &attributes));
	TML_TRY(tml_ctf2_take(parser, object, "extensions", TML_CTF2_OPTIONAL, TML_JSON_OBJECT,
			      &extensions));
	// An extension may change how data is decoded, and we know none.
	for (struct tml_json *space = extensions ? extensions->first : NULL; space;
	     space = space->next) {
		TML_TRY(tml_ctf2_check(parser, space, TML_JSON_OBJECT));
		if (space->first)
			return tml_ctf_unsupported(parser->draft, space->offset,
						   "the trace needs the extension '%s' of '%s'",
						   space->first->key, space->key);
	}
	if (!object->first)
		return NULL;
	return tml_ctf_invalid(
		parser->draft, object->first->offset,
		"the property '%s' is repeated, or unknown here in CTF 2.0, whose drafts differ",
		object->first->key);
}
