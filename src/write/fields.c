#include "write/fields.h"

#include <float.h>
#include <math.h>

#include "write/escape.h"
#include "write/value.h"

struct notation {
	const char *separator;
	void (*put_name)(struct tml_buf *buf, const char *prefix, const char *name);
	const union tml_value *(*put_value)(struct tml_buf *buf, const struct tml_type *type,
					    const union tml_value *value);
};

static void put_fields(struct tml_buf *buf, const struct tml_event_class *class,
		       const union tml_value *values, const struct notation *notation)
{
	const union tml_value *payload =
		tml_field_locate(class, (struct tml_field){ .scope = TML_SCOPE_PAYLOAD }, values);
	const char *separator = "";
	for (size_t turn = 0; turn < TML_SCOPE_COUNT; turn++) {
		enum tml_scope scope = turn ? turn - 1 : TML_SCOPE_PAYLOAD;
		const struct tml_type *fields = class->scopes[scope];
		const union tml_value **value = turn ? &values : &payload;
		for (size_t i = 0; fields && i < fields->member_count; i++) {
			const struct tml_member *member = &fields->members[i];
			if (scope == TML_SCOPE_PACKET && strcmp(member->name, "cpu_id") == 0) {
				*value = tml_value_skip(member->type, *value);
				continue;
			}
			tml_buf_puts(buf, separator);
			separator = notation->separator;
			notation->put_name(buf, turn ? TML_CONTEXT_PREFIX : "", member->name);
			*value = notation->put_value(buf, member->type, *value);
		}
	}
}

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

void tml_put_fields(struct tml_buf *buf, const struct tml_event_class *class,
		    const union tml_value *values)
{
	put_fields(buf, class, values,
		   &(const struct notation){ " ", put_plain_name, put_plain_value });
}

static void put_json_name(struct tml_buf *buf, const char *prefix, const char *name)
{
	tml_buf_putc(buf, '"');
	tml_buf_puts(buf, prefix);
	tml_escape_json_content(buf, tml_text_of(name));
	tml_buf_puts(buf, "\":");
}

static void put_json_integer(struct tml_buf *buf, const struct tml_type *type, uint64_t value)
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

void tml_put_fields_json(struct tml_buf *buf, const struct tml_event_class *class,
			 const union tml_value *values)
{
	tml_buf_putc(buf, '{');
	put_fields(buf, class, values,
		   &(const struct notation){ ",", put_json_name, put_json_value });
	tml_buf_putc(buf, '}');
}
