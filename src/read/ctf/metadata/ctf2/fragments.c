/* CTF 2 metadata is a sequence of JSON objects, each of which declares one thing. */
#include <inttypes.h>

#include "read/ctf/metadata/ctf2/parser.h"

struct names {
	uint32_t space, name, uid;
};

static struct tml_error *take_names(const struct tml_ctf2 *parser, struct tml_json *object,
				    struct names *ret)
{
	*ret = (struct names){ 0 };
	TML_TRY(tml_ctf2_take_name(parser, object, "namespace", TML_CTF2_OPTIONAL, &ret->space));
	TML_TRY(tml_ctf2_take_name(parser, object, "name", TML_CTF2_OPTIONAL, &ret->name));
	return tml_ctf2_take_name(parser, object, "uid", TML_CTF2_OPTIONAL, &ret->uid);
}

/** Without a uid there is no identity, and @p ret stays as it was. */
static struct tml_error *take_identity(const struct tml_ctf2 *parser, struct tml_json *object,
				       const char **ret)
{
	struct tml_ctf_draft *draft = parser->draft;
	struct names names;
	TML_TRY(take_names(parser, object, &names));
	if (!names.uid)
		return NULL;
	*ret = tml_arena_printf(tml_ctf_arena(draft), "%s\n%s\n%s",
				tml_ctf_name(draft, names.space), tml_ctf_name(draft, names.name),
				tml_ctf_name(draft, names.uid));
	return *ret ? NULL : tml_error_nomem();
}

static struct tml_error *read_uuid(const struct tml_ctf2 *parser, const struct tml_json *uuid)
{
	struct tml_ctf_schema *schema = parser->draft->schema;
	if (uuid->count != sizeof(schema->uuid))
		return tml_ctf2_bad_value(parser, uuid, "an array of 16 bytes");
	uint8_t *out = schema->uuid;
	for (const struct tml_json *byte = uuid->first; byte; byte = byte->next) {
		if (byte->kind != TML_JSON_INTEGER || byte->integer.bits > UINT8_MAX)
			return tml_ctf2_bad_value(parser, uuid, "an array of 16 bytes");
		*out++ = (uint8_t)byte->integer.bits;
	}
	schema->has_uuid = true;
	return NULL;
}

static struct tml_error *read_preamble(struct tml_ctf2 *parser, struct tml_json *object)
{
	uint64_t version;
	TML_TRY(tml_ctf2_take_unsigned(parser, object, "version", TML_CTF2_REQUIRED, &version));
	if (version != 2)
		return tml_document_error(
			&parser->draft->document, object->offset, TML_ERROR_FORMAT,
			"the metadata is JSON of CTF %" PRIu64 TML_CTF_REMEDY_VERSION, version);
	parser->has_preamble = true;
	struct tml_json *uuid = NULL;
	TML_TRY(tml_ctf2_take(parser, object, "uuid", TML_CTF2_OPTIONAL, TML_JSON_ARRAY, &uuid));
	return uuid ? read_uuid(parser, uuid) : NULL;
}

static struct tml_error *read_alias(struct tml_ctf2 *parser, struct tml_json *object)
{
	uint32_t name;
	struct tml_ctf_node *class;
	TML_TRY(tml_ctf2_take_name(parser, object, "name", TML_CTF2_REQUIRED, &name));
	TML_TRY(tml_ctf2_take_class(parser, object, "field-class", TML_CTF2_REQUIRED, &class));
	if (tml_map_get(&parser->aliases, name))
		return tml_ctf_invalid(parser->draft, object->offset,
				       "the alias '%s' is declared twice",
				       tml_ctf_name(parser->draft, name));
	class->shared = true;
	return tml_map_set_pointer(&parser->aliases, name, class) ? NULL : tml_error_nomem();
}

static struct tml_error *read_entry(const struct tml_ctf2 *parser, const struct tml_json *entry)
{
	struct tml_ctf_draft *draft = parser->draft;
	if (entry->kind != TML_JSON_INTEGER && entry->kind != TML_JSON_STRING)
		return tml_ctf2_bad_value(parser, entry, "an integer or a string");
	const char *value =
		entry->kind == TML_JSON_INTEGER
			? tml_ctf_decimal(draft, entry->integer)
			: tml_arena_copy(tml_ctf_arena(draft), entry->text.data, entry->text.size);
	if (!value)
		return tml_error_nomem();
	uint32_t name;
	TML_TRY(tml_ctf_intern(draft, tml_text_of(entry->key), &name));
	return tml_ctf_set_property(draft, name, value);
}

static struct tml_error *read_trace(struct tml_ctf2 *parser, struct tml_json *object)
{
	struct tml_ctf_draft *draft = parser->draft;
	if (parser->has_trace)
		return tml_ctf_invalid(draft, object->offset, "there is a second trace class");
	parser->has_trace = true;
	struct tml_json *entries = NULL;
	TML_TRY(tml_ctf2_take(parser, object, "environment", TML_CTF2_OPTIONAL, TML_JSON_OBJECT,
			      &entries));
	for (const struct tml_json *entry = entries ? entries->first : NULL; entry;
	     entry = entry->next)
		TML_TRY(read_entry(parser, entry));
	TML_TRY(take_identity(parser, object, &draft->schema->identity));
	return tml_ctf2_take_class(parser, object, "packet-header-field-class", TML_CTF2_OPTIONAL,
				   &draft->packet_header);
}

static struct tml_error *take_origin(const struct tml_ctf2 *parser, struct tml_json *object,
				     struct tml_ctf_clock *clock)
{
	struct tml_json *origin = NULL;
	TML_TRY(tml_ctf2_take_any(parser, object, "origin", TML_CTF2_OPTIONAL, &origin));
	if (!origin)
		return NULL;
	if (origin->kind == TML_JSON_OBJECT) {
		clock->identity = NULL;
		TML_TRY(take_identity(parser, origin, &clock->identity));
		TML_TRY(tml_ctf2_finish(parser, origin));
	} else {
		clock->from_epoch = origin->kind == TML_JSON_STRING &&
				    strcmp(origin->text.data, "unix-epoch") == 0;
	}
	if (origin->kind == TML_JSON_OBJECT ? !clock->identity : !clock->from_epoch)
		return tml_ctf2_bad_value(parser, origin,
					  "\"unix-epoch\", or an object with a uid");
	return NULL;
}

static struct tml_error *take_offset(const struct tml_ctf2 *parser, struct tml_json *object,
				     struct tml_ctf_clock *clock)
{
	struct tml_json *offset = NULL, *seconds = NULL;
	TML_TRY(tml_ctf2_take(parser, object, "offset-from-origin", TML_CTF2_OPTIONAL,
			      TML_JSON_OBJECT, &offset));
	if (!offset)
		return NULL;
	TML_TRY(tml_ctf2_take(parser, offset, "seconds", TML_CTF2_OPTIONAL, TML_JSON_INTEGER,
			      &seconds));
	if (seconds && !tml_integer_fits_signed(seconds->integer))
		return tml_ctf2_bad_value(parser, seconds, "a signed 64-bit integer");
	clock->offset_seconds = seconds ? (int64_t)seconds->integer.bits : 0;
	TML_TRY(tml_ctf2_take_unsigned(parser, offset, "cycles", TML_CTF2_OPTIONAL,
				       &clock->offset_cycles));
	if (clock->offset_cycles && clock->offset_cycles >= clock->frequency)
		return tml_ctf_invalid(parser->draft, offset->offset,
				       "'cycles' must be below the clock's frequency");
	return tml_ctf2_finish(parser, offset);
}

static struct tml_error *read_clock(struct tml_ctf2 *parser, struct tml_json *object)
{
	struct tml_ctf_clock clock = { 0 };
	uint32_t id;
	TML_TRY(tml_ctf2_take_name(parser, object, "id", TML_CTF2_REQUIRED, &id));
	TML_TRY(tml_ctf2_take_unsigned(parser, object, "frequency", TML_CTF2_REQUIRED,
				       &clock.frequency));
	TML_TRY(take_identity(parser, object, &clock.identity));
	TML_TRY(take_origin(parser, object, &clock));
	TML_TRY(take_offset(parser, object, &clock));

	uint64_t unused_number;
	struct tml_json *unused_text;
	TML_TRY(tml_ctf2_take_unsigned(parser, object, "precision", TML_CTF2_OPTIONAL,
				       &unused_number));
	TML_TRY(tml_ctf2_take_unsigned(parser, object, "accuracy", TML_CTF2_OPTIONAL,
				       &unused_number));
	TML_TRY(tml_ctf2_take(parser, object, "description", TML_CTF2_OPTIONAL, TML_JSON_STRING,
			      &unused_text));
	return tml_ctf_add_clock(parser->draft, object->offset, id, &clock);
}

static struct tml_error *read_stream(struct tml_ctf2 *parser, struct tml_json *object)
{
	struct tml_ctf_draft *draft = parser->draft;
	struct tml_ctf_draft_stream stream = { .offset = (uint32_t)object->offset };
	struct names unused;
	uint32_t clock = 0;
	TML_TRY(take_names(parser, object, &unused));
	TML_TRY(tml_ctf2_take_unsigned(parser, object, "id", TML_CTF2_OPTIONAL, &stream.id));
	TML_TRY(tml_ctf2_take_name(parser, object, "default-clock-class-id", TML_CTF2_OPTIONAL,
				   &clock));
	stream.clock = tml_map_get_pointer(&draft->clocks, clock);
	if (clock && !stream.clock)
		return tml_ctf_invalid(draft, object->offset,
				       "the clock '%s' is not declared before its use",
				       tml_ctf_name(draft, clock));
	TML_TRY(tml_ctf2_take_class(parser, object, "packet-context-field-class", TML_CTF2_OPTIONAL,
				    &stream.packet_context));
	TML_TRY(tml_ctf2_take_class(parser, object, "event-record-header-field-class",
				    TML_CTF2_OPTIONAL, &stream.event_header));
	TML_TRY(tml_ctf2_take_class(parser, object, "event-record-common-context-field-class",
				    TML_CTF2_OPTIONAL, &stream.common_context));
	return tml_vec_push(&draft->streams, stream) ? NULL : tml_error_nomem();
}

static struct tml_error *read_event(struct tml_ctf2 *parser, struct tml_json *object)
{
	struct tml_ctf_draft_event event = { .offset = (uint32_t)object->offset,
					     .has_stream_id = true };
	struct names names;
	TML_TRY(take_names(parser, object, &names));
	event.name = names.name ? tml_ctf_name(parser->draft, names.name) : NULL;
	TML_TRY(tml_ctf2_take_unsigned(parser, object, "id", TML_CTF2_OPTIONAL, &event.id));
	TML_TRY(tml_ctf2_take_unsigned(parser, object, "data-stream-class-id", TML_CTF2_OPTIONAL,
				       &event.stream_id));
	TML_TRY(tml_ctf2_take_class(parser, object, "specific-context-field-class",
				    TML_CTF2_OPTIONAL, &event.specific_context));
	TML_TRY(tml_ctf2_take_class(parser, object, "payload-field-class", TML_CTF2_OPTIONAL,
				    &event.payload));
	return tml_vec_push(&parser->draft->events, event) ? NULL : tml_error_nomem();
}

static struct tml_error *read_fragment(struct tml_ctf2 *parser, struct tml_json *object)
{
	static const struct fragment {
		const char *type;
		struct tml_error *(*read)(struct tml_ctf2 *parser, struct tml_json *object);
	} fragments[] = {
		{ "event-record-class", read_event }, { "field-class-alias", read_alias },
		{ "data-stream-class", read_stream }, { "clock-class", read_clock },
		{ "trace-class", read_trace },	      { "preamble", read_preamble },
	};
	struct tml_json *type;
	TML_TRY(tml_ctf2_check(parser, object, TML_JSON_OBJECT));
	TML_TRY(tml_ctf2_take(parser, object, "type", TML_CTF2_REQUIRED, TML_JSON_STRING, &type));
	const struct fragment *fragment = fragments;
	while (strcmp(fragment->type, type->text.data) != 0) {
		if (++fragment == fragments + TML_COUNT(fragments))
			return tml_ctf2_unknown(parser, type);
	}
	if (parser->has_preamble == (fragment->read == read_preamble))
		return tml_ctf_invalid(parser->draft, object->offset,
				       "a preamble must come first, and only there");
	TML_TRY(fragment->read(parser, object));
	return tml_ctf2_finish(parser, object);
}

static bool is_blank(const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (!text[i] || !strchr(" \t\r\n", text[i]))
			return false;
	}
	return true;
}

static struct tml_error *parse_fragment(struct tml_ctf2 *parser, size_t begin, size_t end)
{
	const struct tml_document *document = &parser->draft->document;
	if (is_blank(document->text.data + begin, end - begin))
		return NULL;
	tml_arena_reset(&parser->trees);
	struct tml_json *object;
	struct tml_error *err = tml_json_parse(document, begin, end, &parser->trees, &object);
	if (!err)
		return read_fragment(parser, object);
	bool cut_off = end == document->text.size &&
		       tml_has_suffix(tml_error_message(err), TML_JSON_ENDS_EARLY);
	return tml_error_suffix(err, "%s",
				cut_off ? TML_CTF_REMEDY_UNFLUSHED : TML_CTF_REMEDY_INVALID);
}

static void parser_deinit(struct tml_ctf2 *parser)
{
	tml_map_deinit(&parser->aliases);
	tml_arena_deinit(&parser->trees);
}

struct tml_error *tml_ctf2_parse(struct tml_ctf_draft *draft)
{
	TML_AUTO(parser_deinit) struct tml_ctf2 parser = { .draft = draft };
	struct tml_text text = draft->document.text;
	for (size_t begin = 0, end; begin < text.size; begin = end + 1) {
		const char *next =
			memchr(text.data + begin, TML_CTF_RECORD_SEPARATOR, text.size - begin);
		end = next ? (size_t)(next - text.data) : text.size;
		TML_TRY(parse_fragment(&parser, begin, end));
	}
	if (!parser.has_preamble)
		return tml_document_error(
			&draft->document, text.size, TML_ERROR_DAMAGED,
			"the metadata ends early, with no preamble" TML_CTF_REMEDY_UNFLUSHED);
	return NULL;
}
