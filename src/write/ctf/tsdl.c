// CTF 1.8's metadata. A member's name gets a leading underscore, which readers drop, and which
// makes it no keyword.
#include <inttypes.h>

#include "write/ctf/metadata.h"

struct printer {
	struct tml_buf *out;
	unsigned depth;
	bool is_inexact;
};

static void indent(const struct printer *self)
{
	for (unsigned i = 0; i < self->depth; i++)
		tml_buf_putc(self->out, '\t');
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

static bool is_word(const char *name)
{
	const char *c = name;
	while (*c == '_' || (*c >= '0' && *c <= '9') || (unsigned)(*c | 0x20) - 'a' < 26)
		c++;
	return c > name && !*c;
}

static bool is_identifier(const char *name)
{
	static const char *const keywords[] = {
		"_Bool",   "_Complex", "_Imaginary", "align",	       "callsite", "char",
		"clock",   "const",    "double",     "enum",	       "env",	   "event",
		"float",   "int",      "integer",    "floating_point", "long",	   "short",
		"signed",  "stream",   "string",     "struct",	       "trace",	   "typealias",
		"typedef", "unsigned", "variant",    "void",
	};
	for (size_t i = 0; i < TML_COUNT(keywords); i++) {
		if (strcmp(name, keywords[i]) == 0)
			return false;
	}
	return is_word(name) && (*name < '0' || *name > '9');
}

static void put_integer(struct tml_buf *out, const struct tml_type *type)
{
	// Whole bytes are aligned to a byte by default.
	tml_buf_printf(out, "integer { size = %u;%s%s", type->bits,
		       type->bits % 8 ? " align = 8;" : "",
		       type->kind == TML_TYPE_SINT ? " signed = true;" : "");
	if (type->base && type->base != 10)
		tml_buf_printf(out, " base = %u;", type->base);
	tml_buf_puts(out, " }");
}

static void put_enumeration(struct tml_buf *out, const struct tml_type *type)
{
	tml_buf_puts(out, "enum : ");
	put_integer(out, type);
	const char *separator = " { ";
	for (size_t i = 0; i < type->label_count; i++) {
		const struct tml_type_label *label = &type->labels[i];
		for (size_t j = 0; j < label->range_count; j++, separator = ", ") {
			tml_buf_puts(out, separator);
			put_literal(out, label->name);
			tml_buf_puts(out, " = ");
			tml_ctf_put_bound(out, type, label->ranges[j].low);
			if (label->ranges[j].high == label->ranges[j].low)
				continue;
			tml_buf_puts(out, " ... ");
			tml_ctf_put_bound(out, type, label->ranges[j].high);
		}
	}
	tml_buf_puts(out, " }");
}

/** Returns the child of @p outer that is or holds @p field, or NULL. */
static const struct tml_ctf_field *step_toward(const struct tml_ctf_field *outer,
					       const struct tml_ctf_field *field)
{
	while (field && field->parent != outer)
		field = field->parent;
	return field;
}

static bool has_member(const struct tml_ctf_field *field, const char *name)
{
	for (size_t i = 0; field->type->kind == TML_TYPE_STRUCT && i < field->child_count; i++) {
		if (strcmp(field->children[i].name, name) == 0)
			return true;
	}
	return false;
}

/** The structure around @p user from which a relative path finds its link, or NULL. */
static const struct tml_ctf_field *origin_for(const struct tml_ctf_field *user)
{
	const struct tml_ctf_field *origin = user->parent, *first = NULL;
	while (origin && !(first = step_toward(origin, user->link)))
		origin = origin->parent;
	if (!origin || origin->type->kind != TML_TYPE_STRUCT)
		return NULL;
	for (const struct tml_ctf_field *each = user->parent; each != origin; each = each->parent) {
		if (has_member(each, first->name))
			return NULL;
	}
	return origin;
}

/** @p origin is NULL for a path that starts with its scope. */
static void put_path(struct printer *self, const struct tml_ctf_field *origin,
		     const struct tml_ctf_field *field)
{
	static const char *const scopes[] = { "stream.packet.context", "stream.event.context",
					      "event.context", "event.fields" };
	if (!field->parent) {
		tml_buf_puts(self->out, scopes[field->scope]);
	} else if (field->parent->type->kind != TML_TYPE_STRUCT) {
		self->is_inexact = true;
	} else if (field->parent == origin) {
		tml_buf_printf(self->out, "_%s", field->name);
	} else {
		put_path(self, origin, field->parent);
		tml_buf_printf(self->out, "._%s", field->name);
	}
}

static void put_link(struct printer *self, const struct tml_ctf_field *user)
{
	put_path(self, origin_for(user), user->link);
}

static bool label_chooses(const struct tml_type_label *label, const struct tml_ctf_field *variant,
			  size_t option)
{
	size_t count = 0;
	for (size_t i = 0; i < variant->choice_count; i++) {
		const struct tml_type_choice *choice = &variant->choices[i];
		if (choice->option == option &&
		    (count == label->range_count ||
		     memcmp(&label->ranges[count++], &choice->range, sizeof(choice->range)) != 0))
			return false;
	}
	return count == label->range_count;
}

/** An option is chosen by the label that has its name. Returns that label, or NULL. */
static const char *label_for(const struct tml_ctf_field *variant, size_t option)
{
	const struct tml_type *tag = variant->link->type;
	const char *name = variant->children[option].name;
	if (variant->link->is_added)
		return tag->labels[option].name;
	for (size_t i = 0; name && i < tag->label_count; i++) {
		const char *label = tag->labels[i].name;
		if ((strcmp(label, name) == 0 || (*label == '_' && strcmp(label + 1, name) == 0)) &&
		    label_chooses(&tag->labels[i], variant, option))
			return label;
	}
	return NULL;
}

static void put_declaration(struct printer *self, const struct tml_ctf_field *field,
			    const char *prefix, const char *name);

static void put_members(struct printer *self, const struct tml_ctf_field *structure)
{
	for (size_t i = 0; i < structure->child_count; i++)
		put_declaration(self, &structure->children[i], "_", structure->children[i].name);
}

static void put_options(struct printer *self, const struct tml_ctf_field *variant)
{
	for (size_t i = 0; i < variant->child_count && !self->is_inexact; i++) {
		const char *label = label_for(variant, i);
		if (label)
			put_declaration(self, &variant->children[i],
					is_identifier(label) ? "" : "_", label);
		else
			self->is_inexact = true;
	}
}

static void put_body(struct printer *self, const struct tml_ctf_field *field)
{
	tml_buf_puts(self->out, " {\n");
	self->depth++;
	(field->link ? put_options : put_members)(self, field);
	self->depth--;
	indent(self);
	tml_buf_putc(self->out, '}');
}

static void put_type(struct printer *self, const struct tml_ctf_field *field)
{
	const struct tml_type *type = field->type;
	switch (type->kind) {
	case TML_TYPE_UINT:
	case TML_TYPE_SINT:
		(type->label_count ? put_enumeration : put_integer)(self->out, type);
		break;
	case TML_TYPE_REAL:
		tml_buf_printf(self->out, "floating_point { %s; align = 8; }",
			       type->bits == 32 ? "exp_dig = 8; mant_dig = 24"
						: "exp_dig = 11; mant_dig = 53");
		break;
	case TML_TYPE_TEXT:
		tml_buf_puts(self->out, "string");
		break;
	case TML_TYPE_STRUCT:
		tml_buf_puts(self->out, "struct");
		put_body(self, field);
		tml_buf_puts(self->out, " align(8)");
		break;
	case TML_TYPE_VARIANT:
		tml_buf_puts(self->out, "variant <");
		put_link(self, field);
		tml_buf_putc(self->out, '>');
		put_body(self, field);
		break;
	case TML_TYPE_ARRAY:
		put_type(self, field->children);
		break;
	case TML_TYPE_BITS:
	case TML_TYPE_BOOL:
	case TML_TYPE_BLOB:
	case TML_TYPE_OPTIONAL:
		self->is_inexact = true;
		break;
	}
}

static void put_declaration(struct printer *self, const struct tml_ctf_field *field,
			    const char *prefix, const char *name)
{
	self->is_inexact |= !is_word(name);
	indent(self);
	put_type(self, field);
	tml_buf_printf(self->out, " %s%s", prefix, name);
	for (; field->type->kind == TML_TYPE_ARRAY; field = field->children) {
		tml_buf_putc(self->out, '[');
		if (field->link)
			put_link(self, field);
		else
			tml_buf_put_uint(self->out, field->type->length);
		tml_buf_putc(self->out, ']');
	}
	tml_buf_puts(self->out, ";\n");
}

/** @p root may be NULL. */
static void put_scope(struct printer *self, const char *name, const struct tml_ctf_field *root)
{
	if (!root)
		return;
	tml_buf_printf(self->out, "\t%s := ", name);
	self->depth = 1;
	put_type(self, root);
	tml_buf_puts(self->out, ";\n");
}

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

static void put_environment(struct printer *self, const struct tml_ctf_spec *spec)
{
	struct tml_buf *out = self->out;
	tml_buf_puts(out, "\nenv {\n");
	for (size_t i = 0; i < spec->setting_count; i++) {
		const struct tml_ctf_setting *setting = &spec->environment[i];
		self->is_inexact |= !is_identifier(setting->name);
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
	struct tml_ctf_offset offset = tml_ctf_offset_of(spec);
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
		spec->clock_name, offset.seconds, offset.rest_ns, spec->clock_name);
}

static void put_channel(struct printer *self, const struct tml_ctf_spec *spec, size_t id,
			const struct tml_ctf_scopes *scopes)
{
	bool has_clock = !spec->channels[id].is_timeless;
	tml_buf_printf(self->out,
		       "\nstream {\n"
		       "\tid = %zu;\n"
		       "\tpacket.context := struct {\n"
		       "%s"
		       "\t\tuint64_t content_size;\n"
		       "\t\tuint64_t packet_size;\n"
		       "\t\tuint64_t packet_seq_num;\n"
		       "\t\tuint64_t events_discarded;\n"
		       "%s",
		       id,
		       has_clock ? "\t\ttime_t timestamp_begin;\n\t\ttime_t timestamp_end;\n" : "",
		       spec->channels[id].adds_cpu ? "\t\tuint32_t cpu_id;\n" : "");
	self->depth = 2;
	if (scopes->of[TML_SCOPE_PACKET])
		put_members(self, scopes->of[TML_SCOPE_PACKET]);
	tml_buf_printf(self->out,
		       "\t};\n"
		       "\tevent.header := struct {\n"
		       "\t\tinteger { size = %zu; align = 8; } id;\n"
		       "%s"
		       "\t};\n",
		       8 * tml_ctf_id_size(spec), has_clock ? "\t\ttime_t timestamp;\n" : "");
	put_scope(self, "event.context", scopes->of[TML_SCOPE_COMMON_CONTEXT]);
	tml_buf_puts(self->out, "};\n");
}

static void put_class(struct printer *self, const struct tml_event_class *class, size_t id,
		      const struct tml_ctf_scopes *scopes)
{
	tml_buf_puts(self->out, "\nevent {\n\tname = ");
	put_literal(self->out, class->name);
	tml_buf_printf(self->out, ";\n\tid = %zu;\n\tstream_id = %" PRIu32 ";\n", id,
		       class->channel);
	put_scope(self, "context", scopes->of[TML_SCOPE_SPECIFIC_CONTEXT]);
	put_scope(self, "fields", scopes->of[TML_SCOPE_PAYLOAD]);
	tml_buf_puts(self->out, "};\n");
}

bool tml_ctf_put_tsdl(struct tml_buf *out, const struct tml_ctf_spec *spec,
		      const struct tml_ctf_layout *layout)
{
	struct printer self = { .out = out };
	put_trace(out, spec->uuid);
	put_environment(&self, spec);
	put_clock(out, spec);
	for (size_t i = 0; i < spec->channel_count; i++)
		put_channel(&self, spec, i, &layout->channels[i]);
	for (size_t i = 0; i < spec->class_count; i++)
		put_class(&self, &spec->classes[i], i, &layout->classes[i]);
	return !self.is_inexact;
}
