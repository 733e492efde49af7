/**
 * Prefix varints. They take as many bytes as LEB128, but the length comes first, as a
 * count of low zero bits. So no branch depends on it, which halves the cost of recording a change.
 */
#pragma once

#include "base/bytes.h"

/** The most that a number takes. Both functions may touch that many bytes for any number. */
enum {
	TML_PVARINT_ROOM = 9
};

/** Returns the end. */
static inline uint8_t *tml_pvarint_put(uint8_t *out, uint64_t value)
{
	if (tml_unlikely(value >> 56)) {
		*out = 0;
		tml_put_le64(out + 1, value);
		return out + TML_PVARINT_ROOM;
	}
	size_t top_bit = 63 ^ (unsigned)__builtin_clzll(value | 1);
	size_t extra_bytes = top_bit * 37 >> 8; // top_bit / 7
	tml_put_le64(out, (2 * value + 1) << extra_bytes);
	return out + extra_bytes + 1;
}

/** Advances @p pos. The caller checks afterwards that it has not passed the end. */
static inline uint64_t tml_pvarint_get(const uint8_t **pos)
{
	const uint8_t *in = *pos;
	if (tml_unlikely(!*in)) {
		*pos += TML_PVARINT_ROOM;
		return tml_le64(in + 1);
	}
	unsigned size = (unsigned)__builtin_ctz(*in) + 1;
	*pos += size;
	return (tml_le64(in) & tml_low_bits(8 * size)) >> size;
}
