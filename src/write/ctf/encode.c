#include "write/ctf/encode.h"

#include "base/bytes.h"

static void put_numbers(struct tml_buf *out, const union tml_value *values, size_t count,
			size_t size)
{
	// Each store is of eight bytes, and the next covers those that were too many.
	char *next = tml_buf_reserve(out, count * size + sizeof(uint64_t));
	if (!next)
		return;
	for (size_t i = 0; i < count; i++, next += size)
		tml_put_le64(next, values[i].u);
	tml_buf_commit(out, next);
}

static void put_number(struct tml_buf *out, uint64_t value, size_t size)
{
	put_numbers(out, &(union tml_value){ value }, 1, size);
}

static uint64_t real_bits(const struct tml_type *type, union tml_value value)
{
	if (type->bits != 32)
		return value.u;
	union {
		float real;
		uint32_t bits;
	} narrow = { (float)value.real };
	return narrow.bits;
}

static const union tml_value *put_field(struct tml_buf *out, const struct tml_type *type,
					const union tml_value *value);

static const union tml_value *put_sequence(struct tml_buf *out, const struct tml_type *element,
					   const union tml_value *value)
{
	size_t count = (size_t)value++->u;
	put_number(out, count, TML_CTF_COUNT_SIZE);
	if (tml_type_is_integer(element)) {
		put_numbers(out, value, count, tml_ctf_number_size(element));
		return value + count;
	}
	while (count--)
		value = put_field(out, element, value);
	return value;
}

/** Returns what follows the field. */
static const union tml_value *put_field(struct tml_buf *out, const struct tml_type *type,
					const union tml_value *value)
{
	switch (type->kind) {
	case TML_TYPE_UINT:
	case TML_TYPE_SINT:
	case TML_TYPE_BITS:
	case TML_TYPE_BOOL:
		put_number(out, value->u, tml_ctf_number_size(type));
		return value + 1;
	case TML_TYPE_REAL:
		put_number(out, real_bits(type, *value), tml_ctf_number_size(type));
		return value + 1;
	case TML_TYPE_TEXT:
		tml_buf_put(out, value[0].bytes, (size_t)value[1].u);
		tml_buf_putc(out, '\0');
		return value + 2;
	case TML_TYPE_BLOB:
		put_number(out, value[1].u, TML_CTF_COUNT_SIZE);
		tml_buf_put(out, value[0].bytes, (size_t)value[1].u);
		return value + 2;
	case TML_TYPE_ARRAY:
	case TML_TYPE_OPTIONAL:
		return put_sequence(out, type->element, value);
	case TML_TYPE_VARIANT:
		put_number(out, value->u, TML_CTF_COUNT_SIZE);
		return put_field(out, type->members[value->u].type, value + 1);
	case TML_TYPE_STRUCT:
		break;
	}
	for (size_t i = 0; i < type->member_count; i++)
		value = put_field(out, type->members[i].type, value);
	return value;
}

void tml_ctf_put_event(struct tml_buf *out, const struct tml_ctf_spec *spec, size_t class_id,
		       uint64_t time_ns, const union tml_value *values)
{
	put_number(out, class_id, tml_ctf_id_size(spec));
	put_number(out, time_ns, sizeof(time_ns));
	const struct tml_type *const *scopes = spec->classes[class_id].scopes;
	for (enum tml_scope scope = TML_SCOPE_COMMON_CONTEXT; scope < TML_SCOPE_COUNT; scope++) {
		if (scopes[scope])
			values = put_field(out, scopes[scope], values);
	}
}
