/** Integers as decimal text, several times faster than printf(). */
#pragma once

#include "base/bytes.h"

/** The room that these functions need. They may scribble on all of it, and add no NUL. */
enum {
	TML_DECIMAL_ROOM = 32
};

/** The eight digits of @p value < 10^8, one in each byte, the first in the lowest. */
static inline uint64_t tml_decimal_spread(uint32_t value)
{
	// Divide every lane at once, by multiplying: two of 4 digits, four of 2, eight of 1.
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
	uint64_t twos = high | (fours - high * 100) << 16;
	high = (twos * 103 >> 10) & 0x000f000f000f000f;
	return high | (twos - high * 10) << 8;
}

static inline void tml_decimal_store(char *out, uint64_t digits)
{
	tml_put_le64(out, digits | 0x3030303030303030);
}

/** Writes @p value < 10^8 without leading zeros. */
static inline char *tml_decimal_short(char *out, uint32_t value)
{
	uint64_t digits = tml_decimal_spread(value);
	unsigned zeros = (unsigned)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
	tml_decimal_store(out, digits >> 8 * zeros);
	return out + 8 - zeros;
}

/** Writes @p value < 10^9 as exactly nine digits. Returns the end. */
static inline char *tml_decimal_nanoseconds(char *out, uint32_t value)
{
	*out = (char)('0' + value / 100000000);
	tml_decimal_store(out + 1, tml_decimal_spread(value % 100000000));
	return out + 9;
}

/** Returns the end. */
static TML_INLINE char *tml_decimal_uint(char *out, uint64_t value)
{
	const uint64_t e8 = 100000000;
	if (value < 10) {
		*out = (char)('0' + value);
		return out + 1;
	}
	if (value < e8)
		return tml_decimal_short(out, (uint32_t)value);
	uint64_t high = value / e8;
	if (high < e8) {
		out = tml_decimal_short(out, (uint32_t)high);
	} else {
		out = tml_decimal_short(out, (uint32_t)(high / e8));
		tml_decimal_store(out, tml_decimal_spread((uint32_t)(high % e8)));
		out += 8;
	}
	tml_decimal_store(out, tml_decimal_spread((uint32_t)(value % e8)));
	return out + 8;
}

static TML_INLINE char *tml_decimal_int(char *out, int64_t value)
{
	*out = '-';
	return tml_decimal_uint(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}
