/* Arrays and sequences, and the paths by which sequences and variants name other fields. */
#include "read/ctf/metadata/tsdl/parser.h"

/** Removes @p prefix from @p text, if it is there. */
static bool strip(struct tml_text *text, const char *prefix)
{
	size_t size = strlen(prefix);
	if (!tml_text_starts_with(*text, prefix))
		return false;
	*text = (struct tml_text){ text->data + size, text->size - size };
	return true;
}

static void choose_anchor(struct tml_text *path, struct tml_ctf_location *location)
{
	static const char *const prefixes[TML_CTF_SCOPE_COUNT] = {
		"trace.packet.header.",	 "stream.packet.context.", "stream.event.header.",
		"stream.event.context.", "event.context.",	   "event.fields.",
	};
	location->anchor = TML_CTF_FROM_NEAREST;
	for (enum tml_ctf_scope scope = 0; scope < TML_CTF_SCOPE_COUNT; scope++) {
		if (strip(path, prefixes[scope])) {
			location->anchor = TML_CTF_FROM_SCOPE;
			location->scope = scope;
			return;
		}
	}
}

struct tml_error *tml_tsdl_read_location(struct tml_tsdl *parser,
					 const struct tml_ctf_location **ret)
{
	size_t offset = tml_tsdl_offset(parser), count = 1;
	struct tml_text path;
	TML_TRY(tml_tsdl_read_dotted(parser, &path));
	if (tml_tsdl_is_type_keyword(path))
		return tml_ctf_invalid(parser->draft, offset, "the keyword '%.*s' names no field",
				       (int)path.size, path.data);
	for (size_t i = 0; i < path.size; i++)
		count += path.data[i] == '.';
	struct tml_ctf_location *location;
	TML_TRY(tml_ctf_location_create(parser->draft, offset, count, &location));
	choose_anchor(&path, location);
	for (size_t start = 0, end = 0; end <= path.size; end++) {
		if (end < path.size && path.data[end] != '.')
			continue;
		struct tml_text name = { path.data + start, end - start };
		TML_TRY(tml_ctf_intern(parser->draft, name, &location->path[location->length++]));
		start = end + 1;
	}
	// A field that is in sight here wins over one near a later use of the type.
	const struct tml_tsdl_symbol *field =
		tml_tsdl_find(&parser->symbols, TML_TSDL_FIELDS, location->path[0]);
	location->owner = field ? field->scope : 0;
	*ret = location;
	return NULL;
}

static struct tml_error *read_length(struct tml_tsdl *parser, struct tml_ctf_node *array)
{
	if (parser->lexer.token != TML_TSDL_WORD) {
		struct tml_integer length;
		TML_TRY(tml_tsdl_read_integer(parser, &length));
		array->ctf.type.length = length.bits;
		return length.negative ? tml_ctf_invalid(parser->draft, array->offset,
							 "a length is negative")
				       : NULL;
	}
	if (tml_tsdl_accept_word(parser, "env")) {
		struct tml_tsdl_env_length later = { .array = array };
		TML_TRY(tml_tsdl_expect(parser, '.'));
		TML_TRY(tml_tsdl_read_word(parser, &later.name));
		return tml_vec_push(&parser->env_lengths, later) ? NULL : tml_error_nomem();
	}
	const struct tml_ctf_location *location = NULL;
	TML_TRY(tml_tsdl_read_location(parser, &location));
	tml_ctf_set_location(array, location);
	array->ctf.sizing = TML_CTF_DYNAMIC;
	return NULL;
}

static struct tml_error *fill(const struct tml_tsdl *parser, struct tml_ctf_node *array,
			      struct tml_ctf_node *element)
{
	if (!element->character || element->ctf.type.bits != 8 || element->ctf.alignment != 8)
		return tml_ctf_set_element(parser->draft, array, element);
	array->ctf.type.kind = TML_TYPE_TEXT;
	array->ctf.alignment = 8;
	return NULL;
}

struct tml_error *tml_tsdl_read_dimensions(struct tml_tsdl *parser, struct tml_ctf_node **type)
{
	struct tml_ctf_node *arrays[TML_MAX_TYPE_DEPTH];
	size_t count = 0;
	for (; tml_tsdl_accept(parser, '['); count++) {
		size_t offset = tml_tsdl_offset(parser);
		if (count == TML_COUNT(arrays))
			return tml_ctf_too_deep(parser->draft, offset);
		TML_TRY(tml_ctf_node_create(parser->draft, TML_TYPE_ARRAY, offset, &arrays[count]));
		TML_TRY(read_length(parser, arrays[count]));
		TML_TRY(tml_tsdl_expect(parser, ']'));
	}
	while (count--) {
		TML_TRY(fill(parser, arrays[count], *type));
		*type = arrays[count];
	}
	return NULL;
}
