#include "write/ctf/metadata.h"

#include <inttypes.h>

#include "base/intern.h"
#include "base/units.h"

/** The members of one structure, or the options of one variant. */
struct scope {
	struct tml_buf *out;
	unsigned depth;
	struct tml_intern names;
};

static void scope_deinit(struct scope *scope)
{
	tml_intern_deinit(&scope->names);
}

static struct scope scope_within(const struct scope *outer)
{
	return (struct scope){ outer->out, .depth = outer->depth + 1 };
}

static void indent(const struct scope *scope)
{
	for (unsigned i = 0; i < scope->depth; i++)
		tml_buf_putc(scope->out, '\t');
}

static void put_literal(struct tml_buf *out, const char *text)
{
	tml_buf_putc(out, '"');
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			tml_buf_printf(out, "\\%c", *text);
		else if ((unsigned char)*text < ' ')
			tml_buf_printf(out, "\\%03o", *text);
		else
			tml_buf_putc(out, *text);
	}
	tml_buf_putc(out, '"');
}

static bool is_word_character(char c)
{
	return (c >= '0' && c <= '9') || (unsigned)(c | 0x20) - 'a' < 26;
}

/** Returns a new identifier. Its leading underscore, which readers drop, makes it no keyword. */
static const char *declare(struct scope *scope, const char *name, const char *suffix)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf word = { 0 };
	tml_buf_putc(&word, '_');
	for (const char *c = name && *name ? name : "value"; *c; c++)
		tml_buf_putc(&word, (char)(is_word_character(*c) ? *c : '_'));
	tml_buf_puts(&word, suffix);
	while (!word.failed && tml_intern_find(&scope->names, tml_buf_text(&word)))
		tml_buf_putc(&word, '_');
	uint32_t id = word.failed ? 0 : tml_intern_add(&scope->names, tml_buf_text(&word));
	scope->out->failed |= !id;
	return tml_intern_text(&scope->names, id).data;
}

static void put_integer(struct tml_buf *out, size_t size, bool is_signed, unsigned base)
{
	tml_buf_printf(out, "integer { size = %zu; align = 8;%s", 8 * size,
		       is_signed ? " signed = true;" : "");
	if (base && base != 10)
		tml_buf_printf(out, " base = %u;", base);
	tml_buf_puts(out, " }");
}

static void put_bound(struct tml_buf *out, const struct tml_type *type, uint64_t bound)
{
	if (type->kind == TML_TYPE_SINT)
		tml_buf_put_int(out, (int64_t)bound);
	else
		tml_buf_put_uint(out, bound);
}

static void put_enumeration(struct tml_buf *out, const struct tml_type *type)
{
	tml_buf_puts(out, "enum : ");
	put_integer(out, tml_ctf_number_size(type), type->kind == TML_TYPE_SINT, type->base);
	const char *separator = " { ";
	for (size_t i = 0; i < type->label_count; i++) {
		const struct tml_type_label *label = &type->labels[i];
		for (size_t j = 0; j < label->range_count; j++, separator = ", ") {
			tml_buf_puts(out, separator);
			put_literal(out, label->name);
			tml_buf_puts(out, " = ");
			put_bound(out, type, label->ranges[j].low);
			tml_buf_puts(out, " ... ");
			put_bound(out, type, label->ranges[j].high);
		}
	}
	tml_buf_puts(out, " }");
}

static void put_member(struct scope *scope, struct tml_member member);

static void put_structure(const struct scope *outer, const struct tml_member *members, size_t count)
{
	TML_AUTO(scope_deinit) struct scope scope = scope_within(outer);
	tml_buf_puts(scope.out, "struct {\n");
	for (size_t i = 0; i < count; i++)
		put_member(&scope, members[i]);
	indent(outer);
	tml_buf_putc(scope.out, '}');
}

static void put_type(const struct scope *scope, const struct tml_type *type)
{
	struct tml_buf *out = scope->out;
	switch (type->kind) {
	case TML_TYPE_UINT:
	case TML_TYPE_SINT:
		if (type->label_count)
			put_enumeration(out, type);
		else
			put_integer(out, tml_ctf_number_size(type), type->kind == TML_TYPE_SINT,
				    type->base);
		break;
	case TML_TYPE_BITS:
	case TML_TYPE_BOOL:
		put_integer(out, tml_ctf_number_size(type), false,
			    type->kind == TML_TYPE_BITS ? 16 : 10);
		break;
	case TML_TYPE_REAL:
		tml_buf_printf(out, "floating_point { %s; align = 8; }",
			       type->bits == 32 ? "exp_dig = 8; mant_dig = 24"
						: "exp_dig = 11; mant_dig = 53");
		break;
	case TML_TYPE_TEXT:
		tml_buf_puts(out, "string");
		break;
	case TML_TYPE_STRUCT:
		put_structure(scope, type->members, type->member_count);
		break;
	case TML_TYPE_BLOB:
	case TML_TYPE_ARRAY:
	case TML_TYPE_OPTIONAL:
	case TML_TYPE_VARIANT:
		put_structure(scope, &(struct tml_member){ "value", type }, 1);
		break;
	}
}

static void put_sequence(struct scope *scope, const char *name, const struct tml_type *element)
{
	const char *own = declare(scope, name, ""), *length = declare(scope, name, "_length");
	put_integer(scope->out, TML_CTF_COUNT_SIZE, false, 10);
	tml_buf_printf(scope->out, " %s;\n", length);
	indent(scope);
	put_type(scope, element);
	tml_buf_printf(scope->out, " %s[%s];\n", own, length);
}

static void put_variant(struct scope *scope, const char *name, const struct tml_type *type)
{
	struct tml_buf *out = scope->out;
	const char *own = declare(scope, name, ""), *tag = declare(scope, name, "_tag");
	TML_AUTO(scope_deinit) struct scope options = scope_within(scope);
	tml_buf_puts(out, "enum : ");
	put_integer(out, TML_CTF_COUNT_SIZE, false, 10);
	for (size_t i = 0; i < type->member_count; i++)
		tml_buf_printf(out, "%s\"%s\" = %zu", i ? ", " : " { ",
			       declare(&options, type->members[i].name, ""), i);
	tml_buf_printf(out, " } %s;\n", tag);
	indent(scope);
	tml_buf_printf(out, "variant <%s> {\n", tag);
	for (size_t i = 0; i < options.names.texts.count; i++) {
		indent(&options);
		put_type(&options, type->members[i].type);
		tml_buf_printf(out, " %s;\n", options.names.texts.data[i].data);
	}
	indent(scope);
	tml_buf_printf(out, "} %s;\n", own);
}

static void put_member(struct scope *scope, struct tml_member member)
{
	static const struct tml_type byte = { TML_TYPE_UINT, 8, .base = 16 };
	indent(scope);
	switch (member.type->kind) {
	case TML_TYPE_BLOB:
		put_sequence(scope, member.name, &byte);
		break;
	case TML_TYPE_ARRAY:
	case TML_TYPE_OPTIONAL:
		put_sequence(scope, member.name, member.type->element);
		break;
	case TML_TYPE_VARIANT:
		put_variant(scope, member.name, member.type);
		break;
	default:
		put_type(scope, member.type);
		tml_buf_printf(scope->out, " %s;\n", declare(scope, member.name, ""));
	}
}

/** @p type is a structure, or NULL. */
static void put_scope(struct tml_buf *out, const char *name, const struct tml_type *type)
{
	if (!type)
		return;
	tml_buf_printf(out, "\t%s := ", name);
	put_type(&(struct scope){ out, .depth = 1 }, type);
	tml_buf_puts(out, ";\n");
}

/** This header, and the context in put_channel(), are packet.c's `struct head`. */
static void put_trace(struct tml_buf *out, const uint8_t uuid[static TML_CTF_UUID_SIZE])
{
	tml_buf_puts(out, "/* CTF 1.8 */\n\n"
			  "typealias integer { size = 8; align = 8; } := uint8_t;\n"
			  "typealias integer { size = 32; align = 8; } := uint32_t;\n"
			  "typealias integer { size = 64; align = 8; } := uint64_t;\n\n"
			  "trace {\n"
			  "\tmajor = 1;\n"
			  "\tminor = 8;\n"
			  "\tuuid = \"");
	for (size_t i = 0; i < TML_CTF_UUID_SIZE; i++)
		tml_buf_printf(out, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", uuid[i]);
	tml_buf_puts(out, "\";\n"
			  "\tbyte_order = le;\n"
			  "\tpacket.header := struct {\n"
			  "\t\tuint32_t magic;\n"
			  "\t\tuint8_t uuid[16];\n"
			  "\t\tuint32_t stream_id;\n"
			  "\t\tuint64_t stream_instance_id;\n"
			  "\t};\n"
			  "};\n");
}

static void put_environment(struct tml_buf *out, const struct tml_ctf_spec *spec)
{
	tml_buf_puts(out, "\nenv {\n");
	for (size_t i = 0; i < spec->setting_count; i++) {
		const struct tml_ctf_setting *setting = &spec->environment[i];
		tml_buf_printf(out, "\t%s = ", setting->name);
		if (setting->text)
			put_literal(out, setting->text);
		else
			tml_buf_put_int(out, setting->number);
		tml_buf_puts(out, ";\n");
	}
	tml_buf_puts(out, "};\n");
}

static void put_clock(struct tml_buf *out, const struct tml_ctf_spec *spec)
{
	// The part in cycles may not be negative.
	int64_t seconds = spec->clock_offset_ns / TML_NS_PER_S;
	int64_t rest = spec->clock_offset_ns % TML_NS_PER_S;
	tml_buf_printf(
		out,
		"\nclock {\n"
		"\tname = \"%s\";\n"
		"\tfreq = 1000000000;\n"
		"\toffset_s = %" PRId64 ";\n"
		"\toffset = %" PRId64 ";\n"
		"\tabsolute = true;\n"
		"};\n\n"
		"typealias integer { size = 64; align = 8; map = clock.%s.value; } := time_t;\n",
		spec->clock_name, seconds - (rest < 0), rest < 0 ? rest + TML_NS_PER_S : rest,
		spec->clock_name);
}

static void put_channel(struct tml_buf *out, const struct tml_ctf_spec *spec, size_t channel)
{
	tml_buf_printf(out,
		       "\nstream {\n"
		       "\tid = %zu;\n"
		       "\tpacket.context := struct {\n"
		       "\t\ttime_t timestamp_begin;\n"
		       "\t\ttime_t timestamp_end;\n"
		       "\t\tuint64_t content_size;\n"
		       "\t\tuint64_t packet_size;\n"
		       "\t\tuint64_t packet_seq_num;\n"
		       "\t\tuint64_t events_discarded;\n"
		       "%s"
		       "\t};\n"
		       "\tevent.header := struct {\n"
		       "\t\tinteger { size = %zu; align = 8; } id;\n"
		       "\t\ttime_t timestamp;\n"
		       "\t};\n",
		       channel, spec->channel_has_cpu[channel] ? "\t\tuint32_t cpu_id;\n" : "",
		       8 * tml_ctf_id_size(spec));
	size_t first = 0;
	while (first < spec->class_count && spec->classes[first].channel != channel)
		first++;
	if (first < spec->class_count)
		put_scope(out, "event.context",
			  spec->classes[first].scopes[TML_SCOPE_COMMON_CONTEXT]);
	tml_buf_puts(out, "};\n");
}

static void put_class(struct tml_buf *out, const struct tml_event_class *class, size_t id)
{
	tml_buf_puts(out, "\nevent {\n\tname = ");
	put_literal(out, class->name);
	tml_buf_printf(out, ";\n\tid = %zu;\n\tstream_id = %" PRIu32 ";\n", id, class->channel);
	put_scope(out, "context", class->scopes[TML_SCOPE_SPECIFIC_CONTEXT]);
	put_scope(out, "fields", class->scopes[TML_SCOPE_PAYLOAD]);
	tml_buf_puts(out, "};\n");
}

void tml_ctf_put_metadata(struct tml_buf *out, const struct tml_ctf_spec *spec,
			  const uint8_t uuid[static TML_CTF_UUID_SIZE])
{
	put_trace(out, uuid);
	put_environment(out, spec);
	put_clock(out, spec);
	for (size_t i = 0; i < spec->channel_count; i++)
		put_channel(out, spec, i);
	for (size_t i = 0; i < spec->class_count; i++)
		put_class(out, &spec->classes[i], i);
}
