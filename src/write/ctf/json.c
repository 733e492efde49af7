// CTF 2's metadata: a sequence of JSON objects, each after a record separator.
#include <inttypes.h>

#include "write/ctf/metadata.h"
#include "write/json.h"

#define ON_BYTE "\"byte-order\":\"little-endian\",\"alignment\":8"

static void put_range(struct tml_buf *out, const struct tml_type *type, struct tml_int_range range)
{
	tml_json_open_array(out, NULL);
	tml_ctf_put_bound(out, type, range.low);
	tml_buf_putc(out, ',');
	tml_ctf_put_bound(out, type, range.high);
	tml_json_close_array(out);
}

static void put_labels(struct tml_buf *out, const char *key, const struct tml_type *type)
{
	if (!type->label_count)
		return;
	tml_json_open_object(out, key);
	for (size_t i = 0; i < type->label_count; i++) {
		tml_json_open_array(out, type->labels[i].name);
		for (size_t j = 0; j < type->labels[i].range_count; j++)
			put_range(out, type, type->labels[i].ranges[j]);
		tml_json_close_array(out);
	}
	tml_json_close_object(out);
}

static void put_number(struct tml_buf *out, const char *kind, unsigned bits)
{
	tml_buf_printf(out, "\"fixed-length-%s\",\"length\":%u," ON_BYTE, kind, bits);
}

/** A path passes through options and elements without naming them. */
static void put_path(struct tml_buf *out, const struct tml_ctf_field *field)
{
	if (!field->parent)
		return;
	put_path(out, field->parent);
	if (field->parent->type->kind == TML_TYPE_STRUCT)
		tml_json_put_string(out, NULL, field->name);
}

static void put_location(struct tml_buf *out, const char *key, const struct tml_ctf_field *field)
{
	static const char *const origins[] = { "packet-context", "event-record-common-context",
					       "event-record-specific-context",
					       "event-record-payload" };
	tml_buf_printf(out, ",\"%s-field-location\":{\"origin\":\"%s\",\"path\":[", key,
		       origins[field->scope]);
	put_path(out, field);
	tml_buf_puts(out, "]}");
}

static void put_sized(struct tml_buf *out, const char *kind, const struct tml_ctf_field *field)
{
	tml_buf_printf(out, "\"%s-length-%s\"", field->link ? "dynamic" : "static", kind);
	if (field->link)
		put_location(out, "length", field->link);
	else
		tml_buf_printf(out, ",\"length\":%" PRIu64, field->type->length);
}

static void put_choices(struct tml_buf *out, const struct tml_ctf_field *field, size_t option)
{
	tml_buf_puts(out, ",\"selector-field-ranges\":[");
	for (size_t i = 0; i < field->choice_count; i++) {
		if (field->choices[i].option == option)
			put_range(out, field->link->type, field->choices[i].range);
	}
	tml_json_close_array(out);
}

static void put_field(struct tml_buf *out, const char *key, const struct tml_ctf_field *field);

static void put_children(struct tml_buf *out, const struct tml_ctf_field *field)
{
	for (size_t i = 0; i < field->child_count; i++) {
		const struct tml_ctf_field *child = &field->children[i];
		tml_json_open_object(out, NULL);
		if (child->name)
			tml_json_put_string(out, "name", child->name);
		put_field(out, "field-class", child);
		if (field->link)
			put_choices(out, field, i);
		tml_json_close_object(out);
	}
}

#define STRUCTURE "\"structure\",\"minimum-alignment\":8,\"member-classes\":["

/** Appends the value of "type", and the properties that go with it. */
static void put_type(struct tml_buf *out, const struct tml_ctf_field *field)
{
	const struct tml_type *type = field->type;
	switch (type->kind) {
	case TML_TYPE_UINT:
	case TML_TYPE_SINT:
		put_number(out, type->kind == TML_TYPE_SINT ? "signed-integer" : "unsigned-integer",
			   type->bits);
		if (type->base && type->base != 10)
			tml_buf_printf(out, ",\"preferred-display-base\":%u", type->base);
		put_labels(out, "mappings", type);
		break;
	case TML_TYPE_BITS:
		put_number(out, type->label_count ? "bit-map" : "bit-array", type->bits);
		put_labels(out, "flags", type);
		break;
	case TML_TYPE_BOOL:
		put_number(out, "boolean", type->bits);
		break;
	case TML_TYPE_REAL:
		put_number(out, "floating-point-number", type->bits == 32 ? 32 : 64);
		break;
	case TML_TYPE_TEXT:
		tml_buf_puts(out, "\"null-terminated-string\"");
		break;
	case TML_TYPE_BLOB:
		put_sized(out, "blob", field);
		break;
	case TML_TYPE_ARRAY:
		put_sized(out, "array", field);
		put_field(out, "element-field-class", field->children);
		break;
	case TML_TYPE_OPTIONAL:
		tml_buf_puts(out, "\"optional\"");
		put_location(out, "selector", field->link);
		if (field->link->type->kind != TML_TYPE_BOOL)
			put_choices(out, field, 0);
		put_field(out, "field-class", field->children);
		break;
	case TML_TYPE_VARIANT:
		tml_buf_puts(out, "\"variant\"");
		put_location(out, "selector", field->link);
		tml_buf_puts(out, ",\"options\":[");
		put_children(out, field);
		tml_json_close_array(out);
		break;
	case TML_TYPE_STRUCT:
		tml_buf_puts(out, STRUCTURE);
		put_children(out, field);
		tml_json_close_array(out);
		break;
	}
}

/** @p field may be NULL, for a scope that is absent. */
static void put_field(struct tml_buf *out, const char *key, const struct tml_ctf_field *field)
{
	if (!field)
		return;
	tml_json_put_key(out, key);
	tml_buf_puts(out, "{\"type\":");
	put_type(out, field);
	tml_json_close_object(out);
}

/** Starts a structure of the writer's own members. "]}" ends it. */
static void open_head(struct tml_buf *out, const char *key)
{
	tml_json_put_key(out, key);
	tml_buf_puts(out, "{\"type\":" STRUCTURE);
}

/** @p role may be NULL. */
static void put_head_member(struct tml_buf *out, const char *name, size_t size, const char *role)
{
	tml_json_put_key(out, NULL);
	tml_buf_printf(out, "{\"name\":\"%s\",\"field-class\":{\"type\":", name);
	if (size == TML_CTF_UUID_SIZE)
		tml_buf_printf(out, "\"static-length-blob\",\"length\":%zu", size);
	else
		put_number(out, "unsigned-integer", 8 * (unsigned)size);
	if (role)
		tml_buf_printf(out, ",\"roles\":[\"%s\"]", role);
	tml_buf_puts(out, "}}");
}

static void put_trace(struct tml_buf *out, const struct tml_ctf_spec *spec)
{
	tml_buf_puts(out, "\36{\"type\":\"preamble\",\"version\":2,\"uuid\":[");
	for (size_t i = 0; i < TML_CTF_UUID_SIZE; i++)
		tml_buf_printf(out, "%s%u", i ? "," : "", spec->uuid[i]);
	tml_buf_puts(out, "]}\n\36{\"type\":\"trace-class\",\"environment\":{");
	for (size_t i = 0; i < spec->setting_count; i++) {
		const struct tml_ctf_setting *setting = &spec->environment[i];
		if (setting->text)
			tml_json_put_string(out, setting->name, setting->text);
		else
			tml_json_put_int(out, setting->name, setting->number);
	}
	tml_json_close_object(out);
	open_head(out, "packet-header-field-class");
	put_head_member(out, "magic", 4, "packet-magic-number");
	put_head_member(out, "uuid", TML_CTF_UUID_SIZE, "metadata-stream-uuid");
	put_head_member(out, "stream_id", 4, "data-stream-class-id");
	put_head_member(out, "stream_instance_id", 8, "data-stream-id");
	tml_buf_puts(out, "]}}\n");

	struct tml_ctf_offset offset = tml_ctf_offset_of(spec);
	tml_buf_printf(out,
		       "\36{\"type\":\"clock-class\",\"id\":\"%s\",\"name\":\"%s\","
		       "\"frequency\":1000000000,\"origin\":\"unix-epoch\",\"offset-from-origin\":"
		       "{\"seconds\":%" PRId64 ",\"cycles\":%" PRId64 "}}\n",
		       spec->clock_name, spec->clock_name, offset.seconds, offset.rest_ns);
}

static void put_channel(struct tml_buf *out, const struct tml_ctf_spec *spec, size_t id,
			const struct tml_ctf_scopes *scopes)
{
	bool has_clock = !spec->channels[id].is_timeless;
	tml_buf_printf(out, "\36{\"type\":\"data-stream-class\",\"id\":%zu", id);
	if (has_clock)
		tml_buf_printf(out, ",\"default-clock-class-id\":\"%s\"", spec->clock_name);
	open_head(out, "packet-context-field-class");
	if (has_clock) {
		put_head_member(out, "timestamp_begin", 8, "default-clock-timestamp");
		put_head_member(out, "timestamp_end", 8, "packet-end-default-clock-timestamp");
	}
	put_head_member(out, "content_size", 8, "packet-content-length");
	put_head_member(out, "packet_size", 8, "packet-total-length");
	put_head_member(out, "packet_seq_num", 8, "packet-sequence-number");
	put_head_member(out, "events_discarded", 8, "discarded-event-record-counter-snapshot");
	if (spec->channels[id].adds_cpu)
		put_head_member(out, "cpu_id", 4, NULL);
	if (scopes->of[TML_SCOPE_PACKET])
		put_children(out, scopes->of[TML_SCOPE_PACKET]);
	tml_buf_puts(out, "]}");
	open_head(out, "event-record-header-field-class");
	put_head_member(out, "id", tml_ctf_id_size(spec), "event-record-class-id");
	if (has_clock)
		put_head_member(out, "timestamp", 8, "default-clock-timestamp");
	tml_buf_puts(out, "]}");
	put_field(out, "event-record-common-context-field-class",
		  scopes->of[TML_SCOPE_COMMON_CONTEXT]);
	tml_buf_puts(out, "}\n");
}

static void put_class(struct tml_buf *out, const struct tml_event_class *class, size_t id,
		      const struct tml_ctf_scopes *scopes)
{
	tml_buf_printf(out,
		       "\36{\"type\":\"event-record-class\",\"id\":%zu,"
		       "\"data-stream-class-id\":%" PRIu32,
		       id, class->channel);
	tml_json_put_string(out, "name", class->name);
	put_field(out, "specific-context-field-class", scopes->of[TML_SCOPE_SPECIFIC_CONTEXT]);
	put_field(out, "payload-field-class", scopes->of[TML_SCOPE_PAYLOAD]);
	tml_buf_puts(out, "}\n");
}

void tml_ctf_put_json(struct tml_buf *out, const struct tml_ctf_spec *spec,
		      const struct tml_ctf_layout *layout)
{
	put_trace(out, spec);
	for (size_t i = 0; i < spec->channel_count; i++)
		put_channel(out, spec, i, &layout->channels[i]);
	for (size_t i = 0; i < spec->class_count; i++)
		put_class(out, &spec->classes[i], i, &layout->classes[i]);
}
