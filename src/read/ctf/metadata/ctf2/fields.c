/* Field classes. Each is a kind of type, and a list of the groups of properties that it has. */
#include "read/ctf/metadata/ctf2/parser.h"

static struct tml_error *take_alignment(const struct tml_ctf2 *parser, struct tml_json *object,
					const char *key, struct tml_ctf_node *node)
{
	uint64_t alignment = 1;
	TML_TRY(tml_ctf2_take_unsigned(parser, object, key, TML_CTF2_OPTIONAL, &alignment));
	return tml_ctf_align(parser->draft, node, object->offset, alignment);
}

static struct tml_error *add_step(const struct tml_ctf2 *parser, const struct tml_json *step,
				  struct tml_ctf_location *location)
{
	if (step->kind == TML_JSON_STRING)
		return tml_ctf_intern(parser->draft, tml_text_of(step->text.data),
				      &location->path[location->length++]);
	if (step->kind != TML_JSON_NULL || !step->next)
		return tml_ctf2_bad_value(parser, step, "the name of a member");
	if (location->length)
		location->length--;
	else if (location->anchor == TML_CTF_FROM_ENCLOSING)
		location->steps_up++;
	else
		return tml_ctf_invalid(parser->draft, step->offset, "a path leaves its origin");
	return NULL;
}

static struct tml_error *take_location(const struct tml_ctf2 *parser, struct tml_json *object,
				       const char *key, struct tml_ctf_node *node)
{
	static const char *const origins[TML_CTF_SCOPE_COUNT + 1] = {
		"packet-header",
		"packet-context",
		"event-record-header",
		"event-record-common-context",
		"event-record-specific-context",
		"event-record-payload",
	};
	struct tml_json *given, *path;
	unsigned origin = TML_CTF_SCOPE_COUNT;
	TML_TRY(tml_ctf2_take(parser, object, key, TML_CTF2_REQUIRED, TML_JSON_OBJECT, &given));
	TML_TRY(tml_ctf2_take_choice(parser, given, "origin", TML_CTF2_OPTIONAL, origins, &origin));
	TML_TRY(tml_ctf2_take(parser, given, "path", TML_CTF2_REQUIRED, TML_JSON_ARRAY, &path));
	if (!path->count)
		return tml_ctf2_bad_value(parser, path, "an array of one or more names");
	struct tml_ctf_location *location;
	TML_TRY(tml_ctf_location_create(parser->draft, given->offset, path->count, &location));
	location->anchor = origins[origin] ? TML_CTF_FROM_SCOPE : TML_CTF_FROM_ENCLOSING;
	location->scope = origin;
	for (const struct tml_json *step = path->first; step; step = step->next)
		TML_TRY(add_step(parser, step, location));
	tml_ctf_set_location(node, location);
	return tml_ctf2_finish(parser, given);
}

static struct tml_error *fixed_length(const struct tml_ctf2 *parser, struct tml_json *object,
				      struct tml_ctf_node *node)
{
	static const char *const byte_orders[] = { "little-endian", "big-endian", NULL };
	static const char *const usual_bit_orders[] = { "first-to-last", "last-to-first", NULL };
	uint64_t bits;
	unsigned byte_order;
	TML_TRY(tml_ctf2_take_unsigned(parser, object, "length", TML_CTF2_REQUIRED, &bits));
	TML_TRY(tml_ctf_set_bits(parser->draft, node, bits));
	TML_TRY(tml_ctf2_take_choice(parser, object, "byte-order", TML_CTF2_REQUIRED, byte_orders,
				     &byte_order));
	unsigned bit_order = byte_order;
	TML_TRY(tml_ctf2_take_choice(parser, object, "bit-order", TML_CTF2_OPTIONAL,
				     usual_bit_orders, &bit_order));
	node->ctf.big_endian = byte_order;
	node->ctf.mirrored = bit_order != byte_order;
	if (node->ctf.type.kind == TML_TYPE_BITS)
		node->ctf.type.base = 16;
	return take_alignment(parser, object, "alignment", node);
}

static struct tml_error *terminated(const struct tml_ctf2 *parser, struct tml_json *object,
				    struct tml_ctf_node *node)
{
	node->ctf.sizing = TML_CTF_TERMINATED;
	if (tml_type_is_integer(&node->ctf.type))
		node->ctf.type.bits = 64;
	return tml_ctf_align(parser->draft, node, object->offset, 8);
}

static struct tml_error *static_length(const struct tml_ctf2 *parser, struct tml_json *object,
				       struct tml_ctf_node *node)
{
	return tml_ctf2_take_unsigned(parser, object, "length", TML_CTF2_REQUIRED,
				      &node->ctf.type.length);
}

static struct tml_error *dynamic_length(const struct tml_ctf2 *parser, struct tml_json *object,
					struct tml_ctf_node *node)
{
	node->ctf.sizing = TML_CTF_DYNAMIC;
	return take_location(parser, object, "length-field-location", node);
}

static struct tml_error *selector(const struct tml_ctf2 *parser, struct tml_json *object,
				  struct tml_ctf_node *node)
{
	return take_location(parser, object, "selector-field-location", node);
}

static struct tml_error *take_roles(const struct tml_ctf2 *parser, struct tml_json *object,
				    struct tml_ctf_node *node)
{
	static const char *const names[TML_CTF_ROLE_COUNT + 1] = {
		[TML_CTF_ROLE_MAGIC] = "packet-magic-number",
		[TML_CTF_ROLE_UUID] = "metadata-stream-uuid",
		[TML_CTF_ROLE_STREAM_CLASS] = "data-stream-class-id",
		[TML_CTF_ROLE_STREAM_ID] = "data-stream-id",
		[TML_CTF_ROLE_PACKET_BITS] = "packet-total-length",
		[TML_CTF_ROLE_CONTENT_BITS] = "packet-content-length",
		[TML_CTF_ROLE_CLOCK] = "default-clock-timestamp",
		[TML_CTF_ROLE_END_CLOCK] = "packet-end-default-clock-timestamp",
		[TML_CTF_ROLE_DISCARDED] = "discarded-event-record-counter-snapshot",
		[TML_CTF_ROLE_SEQUENCE] = "packet-sequence-number",
		[TML_CTF_ROLE_EVENT_CLASS] = "event-record-class-id",
	};
	struct tml_json *roles = NULL;
	TML_TRY(tml_ctf2_take(parser, object, "roles", TML_CTF2_OPTIONAL, TML_JSON_ARRAY, &roles));
	bool holds_uuid = node->ctf.type.length == sizeof(parser->draft->schema->uuid);
	for (const struct tml_json *name = roles ? roles->first : NULL; name; name = name->next) {
		unsigned role;
		TML_TRY(tml_ctf2_choose(parser, name, names, &role));
		if (role == TML_CTF_ROLE_UUID ? !holds_uuid : node->ctf.type.kind != TML_TYPE_UINT)
			return tml_ctf_invalid(parser->draft, name->offset,
					       "the role '%s' does not suit its field",
					       names[role]);
		node->ctf.roles |= 1U << role;
	}
	node->all_roles = node->ctf.roles;
	return NULL;
}

static struct tml_error *integer(const struct tml_ctf2 *parser, struct tml_json *object,
				 struct tml_ctf_node *node)
{
	uint64_t base = 10;
	TML_TRY(tml_ctf2_take_unsigned(parser, object, "preferred-display-base", TML_CTF2_OPTIONAL,
				       &base));
	if (base != 2 && base != 8 && base != 10 && base != 16)
		return tml_ctf_invalid(parser->draft, object->offset,
				       "'preferred-display-base' must be 2, 8, 10 or 16");
	node->ctf.type.base = (uint8_t)base;
	TML_TRY(take_roles(parser, object, node));
	return tml_ctf2_take_labels(parser, object, node);
}

static struct tml_error *string(const struct tml_ctf2 *parser, struct tml_json *object,
				struct tml_ctf_node *node)
{
	static const char *const names[] = {
		[TML_CTF_UTF8] = "utf-8",	[TML_CTF_UTF16LE] = "utf-16le",
		[TML_CTF_UTF16BE] = "utf-16be", [TML_CTF_UTF32LE] = "utf-32le",
		[TML_CTF_UTF32BE] = "utf-32be", NULL,
	};
	static const uint8_t unit_sizes[] = { 1, 2, 2, 4, 4 };
	unsigned encoding = TML_CTF_UTF8;
	TML_TRY(tml_ctf2_take_choice(parser, object, "encoding", TML_CTF2_OPTIONAL, names,
				     &encoding));
	if (node->ctf.type.length % unit_sizes[encoding])
		return tml_ctf_invalid(parser->draft, object->offset,
				       "the length of a string is not whole code units of %s",
				       names[encoding]);
	node->ctf.encoding = encoding;
	node->ctf.alignment = 8;
	return NULL;
}

static struct tml_error *blob(const struct tml_ctf2 *parser, struct tml_json *object,
			      struct tml_ctf_node *node)
{
	struct tml_json *ignored;
	TML_TRY(tml_ctf2_take(parser, object, "media-type", TML_CTF2_OPTIONAL, TML_JSON_STRING,
			      &ignored));
	node->ctf.alignment = 8;
	return take_roles(parser, object, node);
}

static struct tml_error *array(const struct tml_ctf2 *parser, struct tml_json *object,
			       struct tml_ctf_node *node)
{
	struct tml_ctf_node *element;
	TML_TRY(tml_ctf2_take_class(parser, object, "element-field-class", TML_CTF2_REQUIRED,
				    &element));
	TML_TRY(tml_ctf_set_element(parser->draft, node, element));
	return take_alignment(parser, object, "minimum-alignment", node);
}

static struct tml_error *optional(const struct tml_ctf2 *parser, struct tml_json *object,
				  struct tml_ctf_node *node)
{
	struct tml_ctf_node *element;
	TML_TRY(tml_ctf2_take_class(parser, object, "field-class", TML_CTF2_REQUIRED, &element));
	TML_TRY(tml_ctf_set_element(parser->draft, node, element));
	TML_AUTO(tml_vec_deinit) struct tml_ctf2_choices choices = { 0 };
	TML_TRY(tml_ctf2_take_choices(parser, object, TML_CTF2_OPTIONAL, 0, &choices));
	return tml_ctf2_set_choices(parser, node, &choices);
}

/** @param choices Where the ranges of options go. NULL for the members of a structure. */
static struct tml_error *read_members(const struct tml_ctf2 *parser, const struct tml_json *list,
				      struct tml_ctf2_choices *choices, struct tml_ctf_node *node)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_ctf_draft_member) members = { 0 };
	for (struct tml_json *item = list->first; item; item = item->next) {
		struct tml_ctf_draft_member member = { 0 };
		TML_TRY(tml_ctf2_check(parser, item, TML_JSON_OBJECT));
		TML_TRY(tml_ctf2_take_name(parser, item, "name",
					   choices ? TML_CTF2_OPTIONAL : TML_CTF2_REQUIRED,
					   &member.key));
		TML_TRY(tml_ctf2_take_class(parser, item, "field-class", TML_CTF2_REQUIRED,
					    &member.node));
		if (choices)
			TML_TRY(tml_ctf2_take_choices(parser, item, TML_CTF2_REQUIRED,
						      (uint32_t)members.count, choices));
		TML_TRY(tml_ctf2_finish(parser, item));
		member.name = member.key ? tml_ctf_name(parser->draft, member.key) : NULL;
		if (!tml_vec_push(&members, member))
			return tml_error_nomem();
	}
	TML_TRY(tml_ctf_set_members(parser->draft, node, members.data, members.count));
	return tml_ctf_index_members(parser->draft, node);
}

static struct tml_error *structure(const struct tml_ctf2 *parser, struct tml_json *object,
				   struct tml_ctf_node *node)
{
	struct tml_json *list = NULL;
	TML_TRY(tml_ctf2_take(parser, object, "member-classes", TML_CTF2_OPTIONAL, TML_JSON_ARRAY,
			      &list));
	if (list)
		TML_TRY(read_members(parser, list, NULL, node));
	return take_alignment(parser, object, "minimum-alignment", node);
}

static struct tml_error *variant(const struct tml_ctf2 *parser, struct tml_json *object,
				 struct tml_ctf_node *node)
{
	struct tml_json *list;
	TML_TRY(tml_ctf2_take(parser, object, "options", TML_CTF2_REQUIRED, TML_JSON_ARRAY, &list));
	TML_AUTO(tml_vec_deinit) struct tml_ctf2_choices choices = { 0 };
	TML_TRY(read_members(parser, list, &choices, node));
	return tml_ctf2_set_choices(parser, node, &choices);
}

static const struct field_class {
	const char *name;
	enum tml_type_kind kind;
	struct tml_error *(*groups[2])(const struct tml_ctf2 *parser, struct tml_json *object,
				       struct tml_ctf_node *node);
} classes[] = {
	{ "fixed-length-unsigned-integer", TML_TYPE_UINT, { fixed_length, integer } },
	{ "fixed-length-signed-integer", TML_TYPE_SINT, { fixed_length, integer } },
	{ "structure", TML_TYPE_STRUCT, { structure } },
	{ "fixed-length-bit-array", TML_TYPE_BITS, { fixed_length } },
	{ "fixed-length-bit-map", TML_TYPE_BITS, { fixed_length, tml_ctf2_take_labels } },
	{ "fixed-length-boolean", TML_TYPE_BOOL, { fixed_length } },
	{ "fixed-length-floating-point-number", TML_TYPE_REAL, { fixed_length } },
	{ "variable-length-unsigned-integer", TML_TYPE_UINT, { terminated, integer } },
	{ "variable-length-signed-integer", TML_TYPE_SINT, { terminated, integer } },
	{ "null-terminated-string", TML_TYPE_TEXT, { terminated, string } },
	{ "static-length-string", TML_TYPE_TEXT, { static_length, string } },
	{ "dynamic-length-string", TML_TYPE_TEXT, { dynamic_length, string } },
	{ "static-length-blob", TML_TYPE_BLOB, { static_length, blob } },
	{ "dynamic-length-blob", TML_TYPE_BLOB, { dynamic_length, blob } },
	{ "static-length-array", TML_TYPE_ARRAY, { static_length, array } },
	{ "dynamic-length-array", TML_TYPE_ARRAY, { dynamic_length, array } },
	{ "optional", TML_TYPE_OPTIONAL, { selector, optional } },
	{ "variant", TML_TYPE_VARIANT, { selector, variant } },
};

static struct tml_error *read_class(const struct tml_ctf2 *parser, struct tml_json *object,
				    struct tml_ctf_node **ret)
{
	struct tml_json *type;
	TML_TRY(tml_ctf2_take(parser, object, "type", TML_CTF2_REQUIRED, TML_JSON_STRING, &type));
	const struct field_class *class = classes;
	while (strcmp(class->name, type->text.data) != 0) {
		if (++class == classes + TML_COUNT(classes))
			return tml_ctf2_unknown(parser, type);
	}
	TML_TRY(tml_ctf_node_create(parser->draft, class->kind, object->offset, ret));
	for (size_t i = 0; i < TML_COUNT(class->groups) && class->groups[i]; i++)
		TML_TRY(class->groups[i](parser, object, *ret));
	return tml_ctf2_finish(parser, object);
}

struct tml_error *tml_ctf2_take_class(const struct tml_ctf2 *parser, struct tml_json *object,
				      const char *key, enum tml_ctf2_need need,
				      struct tml_ctf_node **ret)
{
	struct tml_json *value = NULL;
	TML_TRY(tml_ctf2_take_any(parser, object, key, need, &value));
	if (!value)
		return NULL;
	if (value->kind == TML_JSON_OBJECT)
		return read_class(parser, value, ret);
	if (value->kind != TML_JSON_STRING)
		return tml_ctf2_bad_value(parser, value, "a field class, or the name of an alias");
	uint32_t name = tml_intern_find(&parser->draft->names, tml_text_of(value->text.data));
	*ret = tml_map_get_pointer(&parser->aliases, name);
	if (!*ret)
		return tml_ctf_invalid(parser->draft, value->offset,
				       "the alias '%s' is not declared before its use",
				       value->text.data);
	return NULL;
}
