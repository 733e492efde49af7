#include "model/type.h"

#include "base/bytes.h"

const union tml_value *tml_value_skip(const struct tml_type *type, const union tml_value *value)
{
	switch (type->kind) {
	case TML_TYPE_TEXT:
	case TML_TYPE_BLOB:
		return value + 2;
	case TML_TYPE_STRUCT:
		for (size_t i = 0; i < type->member_count; i++)
			value = tml_value_skip(type->members[i].type, value);
		return value;
	case TML_TYPE_ARRAY:
	case TML_TYPE_OPTIONAL:
		for (uint64_t left = (value++)->u; left; left--)
			value = tml_value_skip(type->element, value);
		return value;
	case TML_TYPE_VARIANT:
		return tml_value_skip(type->members[value->u].type, value + 1);
	default:
		return value + 1;
	}
}

static bool any_bit_set(struct tml_int_range positions, uint64_t value)
{
	if (positions.low >= 64)
		return false;
	unsigned high = (unsigned)TML_MIN(positions.high, 63);
	return (value & tml_low_bits(high + 1)) >> positions.low;
}

bool tml_type_label_holds(const struct tml_type *type, const struct tml_type_label *label,
			  uint64_t value)
{
	for (size_t i = 0; i < label->range_count; i++) {
		if (type->kind == TML_TYPE_BITS ? any_bit_set(label->ranges[i], value)
						: tml_int_range_holds(label->ranges[i], value))
			return true;
	}
	return false;
}
