#include "write/ctf/encode.h"

#include "base/bytes.h"

static inline void put_numbers(struct tml_ctf_bits *out, const union tml_value *values,
			       size_t count, unsigned bits)
{
	// Each store is of eight bytes, and the next covers those that were too many.
	size_t size = (bits + 7) / 8;
	char *next = tml_buf_reserve(&out->bytes, count * size + sizeof(uint64_t));
	if (!next)
		return;
	for (size_t i = 0; i < count; i++, next += size)
		tml_put_le64(next, values[i].u);
	tml_buf_commit(&out->bytes, next);
	out->slack = count ? -bits % 8 : 0;
}

void tml_ctf_put_number(struct tml_ctf_bits *out, uint64_t value, size_t size)
{
	put_numbers(out, &(union tml_value){ value }, 1, 8 * (unsigned)size);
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

/** A variant or an optional leaves it to its content, and so does an array of them. */
static bool aligns(const struct tml_ctf_field *field)
{
	while (field->type->kind == TML_TYPE_ARRAY)
		field = field->children;
	return field->type->kind != TML_TYPE_VARIANT && field->type->kind != TML_TYPE_OPTIONAL;
}

static const union tml_value *put_array(struct tml_ctf_bits *out, const struct tml_ctf_field *array,
					const union tml_value *value)
{
	const struct tml_ctf_field *element = array->children;
	size_t count = (size_t)value++->u;
	if (tml_type_is_integer(element->type)) {
		put_numbers(out, value, count, element->type->bits);
		return value + count;
	}
	if (aligns(array))
		out->slack = 0;
	while (count--)
		value = tml_ctf_put_field(out, element, value);
	return value;
}

static const union tml_value *put_members(struct tml_ctf_bits *out,
					  const struct tml_ctf_field *structure,
					  const union tml_value *value)
{
	out->slack = 0;
	for (size_t i = 0; i < structure->child_count; i++) {
		const struct tml_ctf_field *member = &structure->children[i];
		if (member->is_added)
			put_numbers(out, value + (member[1].type->kind == TML_TYPE_BLOB), 1,
				    member->type->bits);
		else if (tml_type_is_integer(member->type))
			put_numbers(out, value++, 1, member->type->bits);
		else
			value = tml_ctf_put_field(out, member, value);
	}
	return value;
}

const union tml_value *tml_ctf_put_field(struct tml_ctf_bits *out,
					 const struct tml_ctf_field *field,
					 const union tml_value *value)
{
	if (!field)
		return value;
	const struct tml_type *type = field->type;
	switch (type->kind) {
	case TML_TYPE_UINT:
	case TML_TYPE_SINT:
	case TML_TYPE_BITS:
	case TML_TYPE_BOOL:
		put_numbers(out, value, 1, type->bits);
		return value + 1;
	case TML_TYPE_REAL:
		tml_ctf_put_number(out, real_bits(type, *value), type->bits == 32 ? 4 : 8);
		return value + 1;
	case TML_TYPE_TEXT:
	case TML_TYPE_BLOB:
		tml_buf_put(&out->bytes, value[0].bytes, (size_t)value[1].u);
		if (type->kind == TML_TYPE_TEXT)
			tml_buf_putc(&out->bytes, '\0');
		out->slack = 0;
		return value + 2;
	case TML_TYPE_ARRAY:
		return put_array(out, field, value);
	case TML_TYPE_OPTIONAL:
		return value->u ? tml_ctf_put_field(out, field->children, value + 1) : value + 1;
	case TML_TYPE_VARIANT:
		return tml_ctf_put_field(out, &field->children[value->u], value + 1);
	case TML_TYPE_STRUCT:
		break;
	}
	return put_members(out, field, value);
}
