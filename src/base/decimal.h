/** Integers as decimal text, several times faster than printf(). */
#pragma once

#include "base/bytes.h"

/** The room that these functions need. They may scribble on all of it, and add no NUL. */
enum {
	TML_DECIMAL_ROOM = 32
};

/** The three digits of each number below 1000, and then how many of them are needless zeros. */
extern const uint8_t tml_decimal_triples[1000][4];

/** Writes @p value < 1000 as exactly three digits. */
static inline char *tml_decimal_triple(char *out, uint32_t value)
{
	memcpy(out, tml_decimal_triples[value], 4);
	return out + 3;
}

/** Writes @p value < 1000 without leading zeros. */
static inline char *tml_decimal_head(char *out, uint32_t value)
{
	uint32_t entry = tml_le32(tml_decimal_triples[value]), zeros = entry >> 24;
	tml_put_le64(out, entry >> 8 * zeros);
	return out + 3 - zeros;
}

/** Writes @p value < 10^9 as exactly nine digits. Returns the end. */
static inline char *tml_decimal_nine(char *out, uint32_t value)
{
	out = tml_decimal_triple(out, value / 1000000);
	out = tml_decimal_triple(out, value / 1000 % 1000);
	return tml_decimal_triple(out, value % 1000);
}

/** For @p value of 10^6 or more. */
char *tml_decimal_long(char *out, uint64_t value);

/** Returns the end. */
static TML_INLINE char *tml_decimal_uint(char *out, uint64_t value)
{
	uint32_t low = (uint32_t)value;
	if (value < 1000)
		return tml_decimal_head(out, low);
	if (value < 1000000)
		return tml_decimal_triple(tml_decimal_head(out, low / 1000), low % 1000);
	return tml_decimal_long(out, value);
}

static TML_INLINE char *tml_decimal_int(char *out, int64_t value)
{
	*out = '-';
	return tml_decimal_uint(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}
