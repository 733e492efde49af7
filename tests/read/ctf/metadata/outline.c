#include "read/ctf/metadata/outline.h"

#include <inttypes.h>

#include "base/map.h"
#include "read/ctf/metadata/promises.h"
#include "support/unit.h"

struct outline {
	struct tml_buf text;
	struct tml_map letters;
};

static char letter(struct outline *out, uint32_t number)
{
	if (!tml_map_get(&out->letters, number))
		assert_true(tml_map_set(&out->letters, number, 'a' + out->letters.count));
	return (char)tml_map_get(&out->letters, number);
}

static void put_range(struct tml_buf *text, struct tml_int_range range)
{
	tml_buf_put_int(text, (int64_t)range.low);
	if (range.high != range.low)
		tml_buf_printf(text, "-%" PRId64, (int64_t)range.high);
}

static void put_layout(struct outline *out, const struct tml_ctf_type *field)
{
	static const char *const kinds[] = {
		"u", "s", "b", "bool", "f", "text", "blob", "", "array", "variant", "optional",
	};
	static const char *const encodings[] = { "", "16le", "16be", "32le", "32be" };
	const struct tml_type *type = &field->type;
	tml_buf_printf(&out->text, "%s%s", kinds[type->kind], encodings[field->encoding]);
	if (type->bits)
		tml_buf_printf(&out->text, "%u%s%s", type->bits, field->big_endian ? "be" : "",
			       field->mirrored ? "~" : "");
	if (type->base != 10)
		tml_buf_printf(&out->text, "/%u", type->base);
	if (field->sizing == TML_CTF_TERMINATED)
		tml_buf_puts(&out->text, "[0...]");
	else if (field->sizing == TML_CTF_DYNAMIC)
		tml_buf_printf(&out->text, "[<%c]", letter(out, field->type.source));
	else if (field->type.length)
		tml_buf_printf(&out->text, "[%" PRIu64 "]", field->type.length);
	if (field->alignment != 1)
		tml_buf_printf(&out->text, "@%" PRIu64, field->alignment);
}

static void put_meaning(struct outline *out, const struct tml_ctf_type *field)
{
	static const char *const roles[] = { "magic",	  "uuid",     "class", "stream",
					     "packet",	  "content",  "clock", "end",
					     "discarded", "sequence", "event" };
	if (field->type.target)
		tml_buf_printf(&out->text, ">%c", letter(out, field->type.target));
	for (unsigned role = 0; role < TML_CTF_ROLE_COUNT; role++) {
		if (tml_ctf_has_role(field, role))
			tml_buf_printf(&out->text, "!%s", roles[role]);
	}
	for (size_t i = 0; i < field->type.label_count; i++) {
		const struct tml_type_label *label = &field->type.labels[i];
		tml_buf_printf(&out->text, "(%s=", label->name);
		for (size_t j = 0; j < label->range_count; j++) {
			put_range(&out->text, label->ranges[j]);
			tml_buf_putc(&out->text, j + 1 < label->range_count ? ',' : ')');
		}
	}
	if (field->type.choice_count)
		tml_buf_printf(&out->text, "<%c ", letter(out, field->type.source));
	for (size_t i = 0; i < field->type.choice_count; i++) {
		put_range(&out->text, field->type.choices[i].range);
		tml_buf_printf(&out->text, ":%u%c", field->type.choices[i].option,
			       i + 1 < field->type.choice_count ? ' ' : '>');
	}
}

static void put_field(struct outline *out, const char *name, const struct tml_ctf_type *field)
{
	if (!field)
		return;
	const struct tml_type *type = &field->type;
	tml_buf_printf(&out->text, " %s:", name ? name : "?");
	put_layout(out, field);
	put_meaning(out, field);
	if (type->element)
		put_field(out, "of", tml_ctf_type_of(type->element));
	if (type->kind != TML_TYPE_STRUCT && type->kind != TML_TYPE_VARIANT)
		return;
	tml_buf_putc(&out->text, '{');
	for (size_t i = 0; i < type->member_count; i++)
		put_field(out, type->members[i].name, tml_ctf_type_of(type->members[i].type));
	tml_buf_puts(&out->text, " }");
}

static void put_stream(struct outline *out, const struct tml_ctf_stream_class *stream)
{
	const struct tml_ctf_clock *clock = stream->clock;
	tml_buf_printf(&out->text, " stream %" PRIu64, stream->id);
	if (clock)
		tml_buf_printf(
			&out->text, " clock %s %" PRIu64 "Hz %" PRId64 "s+%" PRIu64 " from %s",
			clock->name, clock->frequency, clock->offset_seconds, clock->offset_cycles,
			clock->from_epoch ? "epoch"
			: clock->identity ? clock->identity
					  : "?");
	put_field(out, "packet", stream->packet_context);
	put_field(out, "header", stream->event_header);
	put_field(out, "common", stream->common_context);
	for (size_t i = 0; i < stream->event_class_count; i++) {
		const struct tml_ctf_event_class *event = &stream->event_classes[i];
		tml_buf_printf(&out->text, " event %" PRIu64 " %s", event->id,
			       event->name ? event->name : "?");
		put_field(out, "specific", event->specific_context);
		put_field(out, "payload", event->payload);
	}
}

static void put_schema(struct outline *out, const struct tml_ctf_schema *schema)
{
	tml_buf_printf(&out->text, "CTF %u", schema->major);
	if (schema->has_uuid)
		tml_buf_printf(&out->text, " uuid %02x..%02x", schema->uuid[0], schema->uuid[15]);
	if (schema->identity)
		tml_buf_printf(&out->text, " is %s", schema->identity);
	for (size_t i = 0; i < schema->environment_count; i++)
		tml_buf_printf(&out->text, " %s=%s", schema->environment[i].name,
			       schema->environment[i].value);
	put_field(out, "header", schema->packet_header);
	for (size_t i = 0; i < schema->stream_class_count; i++)
		put_stream(out, &schema->stream_classes[i]);
}

static struct tml_error *parse(const char *before, const char *middle, const char *after,
			       struct tml_ctf_schema **ret)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_buf_printf(&text, "%s%s%s", before, middle, after);
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == '\'')
			text.data[i] = '"';
	}
	return tml_ctf_schema_parse("metadata", text.data, text.size, ret);
}

void assert_outlines(const char *before, const char *after, const struct metadata_case *cases,
		     size_t count)
{
	for (const struct metadata_case *row = cases; row < cases + count; row++) {
		struct tml_ctf_schema *schema;
		struct tml_error *err = parse(before, row->text, after, &schema);
		assert_ok(err ? tml_error_prefix(err, "%s: ", row->name) : NULL);
		check_promises(schema);
		struct outline out = { 0 };
		put_schema(&out, schema);
		if (!strstr(tml_buf_string(&out.text), row->expected))
			fail_msg("%s:\n%s\nlacks\n%s", row->name, out.text.data, row->expected);
		tml_buf_deinit(&out.text);
		tml_map_deinit(&out.letters);
		tml_ctf_schema_destroy(schema);
	}
}

void assert_refusals(const char *before, const char *after, enum tml_error_code code,
		     const struct metadata_case *cases, size_t count)
{
	for (const struct metadata_case *row = cases; row < cases + count; row++) {
		struct tml_ctf_schema *schema;
		struct tml_error *err = parse(before, row->text, after, &schema);
		if (!err)
			fail_msg("%s: accepted", row->name);
		assert_error(err, code, row->expected);
	}
}
