#include "read/ctf/lttng_header.h"

#include "base/bytes.h"

static bool is_group(const struct tml_ctf_type *type, enum tml_type_kind kind, size_t count)
{
	return type->type.kind == kind && type->type.member_count == count && type->alignment <= 64;
}

static const struct tml_ctf_type *member(const struct tml_ctf_type *type, size_t index)
{
	return tml_ctf_type_of(type->type.members[index].type);
}

static bool is_uint(const struct tml_ctf_type *type, unsigned bits, enum tml_ctf_role role,
		    bool big_endian)
{
	return type->type.kind == TML_TYPE_UINT && type->sizing == TML_CTF_STATIC &&
	       type->type.bits == bits && type->roles == 1U << role &&
	       type->big_endian == big_endian && !type->mirrored;
}

/** The option that @p variant takes for just the ids from @p low to @p high, or NULL. */
static const struct tml_ctf_type *option_for(const struct tml_ctf_type *variant, uint64_t low,
					     uint64_t high)
{
	for (size_t i = 0; i < variant->type.choice_count; i++) {
		const struct tml_type_choice *choice = &variant->type.choices[i];
		if (choice->range.low == low && choice->range.high == high)
			return member(variant, choice->option);
	}
	return NULL;
}

static uint8_t in_bytes(const struct tml_ctf_type *type)
{
	return (uint8_t)TML_MAX(type->alignment / 8, 1);
}

struct tml_lttng_header tml_lttng_header_recognise(const struct tml_ctf_type *header)
{
	const struct tml_lttng_header other = { .kind = TML_LTTNG_OTHER };
	if (!header || !is_group(header, TML_TYPE_STRUCT, 2) || header->alignment < 8)
		return other;

	const struct tml_ctf_type *id = member(header, 0), *variant = member(header, 1);
	bool is_compact = id->type.bits == 5, big_endian = id->big_endian;
	if (!is_uint(id, is_compact ? 5 : 16, TML_CTF_ROLE_EVENT_CLASS, big_endian) ||
	    !is_group(variant, TML_TYPE_VARIANT, 2) || variant->type.source != id->type.target ||
	    variant->type.choice_count != 2)
		return other;

	uint64_t escape = tml_low_bits(id->type.bits);
	const struct tml_ctf_type *brief = option_for(variant, 0, escape - 1);
	if (!brief || !is_group(brief, TML_TYPE_STRUCT, 1) ||
	    (is_compact && brief->alignment > 1) ||
	    !is_uint(member(brief, 0), is_compact ? 27 : 32, TML_CTF_ROLE_CLOCK, big_endian))
		return other;

	const struct tml_ctf_type *extended = option_for(variant, escape, escape);
	if (!extended || !is_group(extended, TML_TYPE_STRUCT, 2) ||
	    (is_compact && extended->alignment < 8) ||
	    !is_uint(member(extended, 0), 32, TML_CTF_ROLE_EVENT_CLASS, big_endian) ||
	    !is_uint(member(extended, 1), 64, TML_CTF_ROLE_CLOCK, big_endian))
		return other;

	return (struct tml_lttng_header){
		.kind = is_compact ? TML_LTTNG_COMPACT : TML_LTTNG_LARGE,
		.big_endian = big_endian,
		.is_packed =
			header->alignment <= 8 && brief->alignment <= 8 && extended->alignment <= 8,
		.alignment = in_bytes(header),
		.short_time_alignment = in_bytes(brief),
		.extended_alignment = in_bytes(extended),
		.long_time_alignment = in_bytes(member(extended, 1)),
	};
}
