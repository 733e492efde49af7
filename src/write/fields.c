#include "write/fields.h"

#include <float.h>
#include <math.h>

#include "write/escape.h"
#include "write/value.h"

static void put_plain_name(struct tml_buf *buf, const char *prefix, const char *name)
{
	tml_buf_puts(buf, prefix);
	tml_buf_puts(buf, name);
	tml_buf_putc(buf, '=');
}

/** An enumeration is its number, and then its labels: 1(TASK_INTERRUPTIBLE). */
static const union tml_value *put_plain_value(struct tml_buf *buf, const struct tml_type *type,
					      const union tml_value *value)
{
	if (!tml_type_is_integer(type))
		return tml_put_exact_value(buf, type, value);
	tml_put_integer(buf, type, value->u);
	char before = '(';
	for (size_t i = 0; i < type->label_count; i++) {
		if (tml_type_label_holds(type, &type->labels[i], value->u)) {
			tml_buf_putc(buf, before);
			tml_buf_puts(buf, type->labels[i].name);
			before = '|';
		}
	}
	if (before != '(')
		tml_buf_putc(buf, ')');
	return value + 1;
}

static void put_json_name(struct tml_buf *buf, const char *prefix, const char *name)
{
	tml_buf_putc(buf, '"');
	tml_buf_puts(buf, prefix);
	tml_escape_json_content(buf, tml_text_of(name));
	tml_buf_puts(buf, "\":");
}

static inline void put_json_integer(struct tml_buf *buf, const struct tml_type *type,
				    uint64_t value)
{
	// As a number, jq and JavaScript would round an address.
	if (type->base == 16 && type->bits > DBL_MANT_DIG) {
		tml_buf_putc(buf, '"');
		tml_put_integer(buf, type, value);
		tml_buf_putc(buf, '"');
	} else if (type->kind == TML_TYPE_SINT) {
		tml_buf_put_int(buf, (int64_t)value);
	} else {
		tml_buf_put_uint(buf, value);
	}
}

static void put_json_blob(struct tml_buf *buf, struct tml_text bytes)
{
	tml_buf_putc(buf, '"');
	for (size_t i = 0; i < bytes.size; i++)
		tml_buf_printf(buf, "%02x", (uint8_t)bytes.data[i]);
	tml_buf_putc(buf, '"');
}

static const union tml_value *put_json_value(struct tml_buf *buf, const struct tml_type *type,
					     const union tml_value *value);

static const union tml_value *put_json_group(struct tml_buf *buf, const struct tml_type *type,
					     const union tml_value *value)
{
	bool is_array = type->kind == TML_TYPE_ARRAY;
	tml_buf_putc(buf, is_array ? '[' : '{');
	for (uint64_t i = 0, count = is_array ? (value++)->u : type->member_count; i < count; i++) {
		if (i)
			tml_buf_putc(buf, ',');
		if (!is_array)
			put_json_name(buf, "", type->members[i].name);
		value = put_json_value(buf, is_array ? type->element : type->members[i].type,
				       value);
	}
	tml_buf_putc(buf, is_array ? ']' : '}');
	return value;
}

static const union tml_value *put_json_value(struct tml_buf *buf, const struct tml_type *type,
					     const union tml_value *value)
{
	switch (type->kind) {
	case TML_TYPE_UINT:
	case TML_TYPE_SINT:
	case TML_TYPE_BITS:
		put_json_integer(buf, type, value->u);
		break;
	case TML_TYPE_BOOL:
		return tml_put_value(buf, type, value);
	case TML_TYPE_REAL:
		if (isfinite(value->real))
			tml_buf_put_real(buf, value->real);
		else
			tml_buf_printf(buf, "\"%g\"", value->real);
		break;
	case TML_TYPE_TEXT:
		tml_escape_json(buf, tml_value_text(value));
		return value + 2;
	case TML_TYPE_BLOB:
		put_json_blob(buf, tml_value_text(value));
		return value + 2;
	case TML_TYPE_STRUCT:
	case TML_TYPE_ARRAY:
		return put_json_group(buf, type, value);
	case TML_TYPE_VARIANT:
		return put_json_value(buf, type->members[value->u].type, value + 1);
	case TML_TYPE_OPTIONAL:
		if (value->u)
			return put_json_value(buf, type->element, value + 1);
		tml_buf_puts(buf, "null");
		break;
	}
	return value + 1;
}

/** One member of one scope. */
struct step {
	const struct tml_type *type; // NULL after a class's last
	bool is_payload, is_shown;
	struct tml_text lead; // all that comes between the last value and this one
};

enum {
	LEAD_WORD = 16
};

/** A lead is padded to whole words, as copies of a known size need no call. */
static inline void put_lead(struct tml_buf *buf, struct tml_text lead)
{
	char *out = tml_buf_reserve(buf, lead.size + LEAD_WORD);
	if (!out)
		return;
	for (size_t i = 0; i < lead.size; i += LEAD_WORD)
		memcpy(out + i, lead.data + i, LEAD_WORD);
	buf->size += lead.size;
}

/** False if memory is short. */
static bool plan_step(struct tml_field_printer *self, enum tml_scope scope,
		      const struct tml_member *member, bool *has_shown, struct step *ret)
{
	*ret = (struct step){
		.type = member->type,
		.is_payload = scope == TML_SCOPE_PAYLOAD,
		.is_shown = scope != TML_SCOPE_PACKET || strcmp(member->name, "cpu_id") != 0,
	};
	TML_AUTO(tml_buf_deinit) struct tml_buf lead = { 0 };
	if (*has_shown)
		tml_buf_putc(&lead, self->as_json ? ',' : ' ');
	*has_shown |= ret->is_shown;
	(self->as_json ? put_json_name : put_plain_name)(
		&lead, ret->is_payload ? "" : TML_CONTEXT_PREFIX, member->name);
	ret->lead.size = lead.size;
	tml_buf_put(&lead, (const char[LEAD_WORD]){ 0 }, LEAD_WORD);
	ret->lead.data = tml_arena_copy(&self->arena, lead.data, lead.size);
	return ret->lead.data && !lead.failed;
}

/** NULL if memory is short. */
TML_COLD static const struct step *plan_class(struct tml_field_printer *self,
					      const struct tml_event_class *class)
{
	size_t count = 0;
	for (enum tml_scope scope = 0; scope < TML_SCOPE_COUNT; scope++)
		count += class->scopes[scope] ? class->scopes[scope]->member_count : 0;
	struct step *steps = tml_arena_array(&self->arena, count + 1, sizeof(*steps));
	if (!steps)
		return NULL;
	struct step *step = steps;
	bool has_shown = false;
	for (size_t turn = 0; turn < TML_SCOPE_COUNT; turn++) {
		enum tml_scope scope = turn ? turn - 1 : TML_SCOPE_PAYLOAD;
		const struct tml_type *fields = class->scopes[scope];
		for (size_t i = 0; fields && i < fields->member_count; i++) {
			if (!plan_step(self, scope, &fields->members[i], &has_shown, step++))
				return NULL;
		}
	}
	step->type = NULL;
	return tml_map_set_pointer(&self->plans, (uintptr_t) class, steps) ? steps : NULL;
}

void tml_put_fields(struct tml_field_printer *self, struct tml_buf *buf,
		    const struct tml_event_class *class, const union tml_value *values)
{
	const struct step *step = tml_map_get_pointer(&self->plans, (uintptr_t) class);
	if (!step && !(step = plan_class(self, class))) {
		buf->failed = true;
		return;
	}
	const union tml_value *payload =
		tml_field_locate(class, (struct tml_field){ .scope = TML_SCOPE_PAYLOAD }, values);
	if (self->as_json)
		tml_buf_putc(buf, '{');
	for (; step->type; step++) {
		const union tml_value **value = step->is_payload ? &payload : &values;
		if (!step->is_shown) {
			*value = tml_value_skip(step->type, *value);
			continue;
		}
		put_lead(buf, step->lead);
		if (!self->as_json)
			*value = put_plain_value(buf, step->type, *value);
		else if (tml_type_is_integer(step->type))
			put_json_integer(buf, step->type, (*value)++->u);
		else
			*value = put_json_value(buf, step->type, *value);
	}
	if (self->as_json)
		tml_buf_putc(buf, '}');
}

void tml_field_printer_deinit(struct tml_field_printer *self)
{
	tml_map_deinit(&self->plans);
	tml_arena_deinit(&self->arena);
}

void tml_put_field_json(struct tml_buf *buf, const struct tml_type *type,
			const union tml_value *value)
{
	put_json_value(buf, type, value);
}
