/** Decoding a tracepoint's records. */
#include "codec/tracepoint.h"

/** Where the bytes of a field lie. They need checking if a location in the record gave them. */
struct extent {
	size_t offset, size;
};

static struct extent extent_of(const struct tml_tracepoint *tracepoint,
			       const struct tml_tracepoint_field *field, struct tml_text record)
{
	struct tml_kernel_abi abi = tracepoint->abi;
	size_t rest = record.size - field->offset;
	if (field->place == TML_TRACEPOINT_FIXED)
		return (struct extent){ field->offset, field->size };
	if (field->place == TML_TRACEPOINT_TAIL)
		return (struct extent){ field->offset, rest };
	if (field->place == TML_TRACEPOINT_COUNTED) {
		size_t count = tml_kernel_load(abi, record.data + field[-1].offset, 4);
		size_t size = count * field->type->element->bits / 8;
		return (struct extent){ field->offset, TML_MIN(size, rest) };
	}
	size_t word = tml_kernel_load(abi, record.data + field->offset, 4);
	size_t base = field->place == TML_TRACEPOINT_REL_LOC ? field->offset + 4 : 0;
	return (struct extent){ base + (word & 0xffff), word >> 16 };
}

bool tml_tracepoint_fits(const struct tml_tracepoint *tracepoint, struct tml_text record)
{
	if (record.size < tracepoint->min_size)
		return false;
	for (size_t i = 0; tracepoint->has_locations && i < tracepoint->field_count; i++) {
		struct extent extent = extent_of(tracepoint, &tracepoint->fields[i], record);
		if (extent.offset + extent.size > record.size)
			return false;
	}
	return true;
}

static inline uint64_t load_integer(struct tml_kernel_abi abi, const struct tml_type *type,
				    const char *bytes)
{
	uint64_t sign = (uint64_t)(type->kind == TML_TYPE_SINT) << (type->bits - 1);
	return (tml_kernel_load(abi, bytes, type->bits / 8) ^ sign) - sign;
}

static union tml_value *read_sequence(const struct tml_tracepoint *tracepoint,
				      const struct tml_tracepoint_field *field,
				      struct tml_text record, struct tml_arena *arena,
				      union tml_value *value)
{
	struct extent extent = extent_of(tracepoint, field, record);
	const char *bytes = record.data + extent.offset;
	if (field->type->kind == TML_TYPE_TEXT) {
		size_t size = strnlen(bytes, extent.size);
		const char *copy = tml_arena_copy(arena, bytes, size);
		return copy ? tml_value_set_text(value, (struct tml_text){ copy, size }) : NULL;
	}
	const struct tml_type *element = field->type->element;
	size_t step = element->bits / 8, count = extent.size / step;
	value++->u = count;
	for (size_t i = 0; i < count; i++)
		value++->u = load_integer(tracepoint->abi, element, bytes + i * step);
	return value;
}

union tml_value *tml_tracepoint_read(const struct tml_tracepoint *tracepoint, size_t index,
				     struct tml_text record, struct tml_arena *arena,
				     union tml_value *value)
{
	const struct tml_tracepoint_field *field = &tracepoint->fields[index];
	if (!tml_type_is_integer(field->type))
		return read_sequence(tracepoint, field, record, arena, value);
	value->u = load_integer(tracepoint->abi, field->type, record.data + field->offset);
	return value + 1;
}

size_t tml_tracepoint_room(const struct tml_tracepoint *tracepoint, struct tml_text record)
{
	size_t room = 2 * (size_t)tracepoint->field_count;
	for (size_t i = 0; i < tracepoint->field_count; i++) {
		const struct tml_tracepoint_field *field = &tracepoint->fields[i];
		if (field->type->element)
			room += extent_of(tracepoint, field, record).size;
	}
	return room;
}
