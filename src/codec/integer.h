/** An integer from a text, exact over both int64_t and uint64_t. */
#pragma once

#include "base/compiler.h"

struct tml_integer {
	uint64_t bits; /**< An int64_t in disguise, if negative. */
	bool negative;
};

/** Appends a digit to @p magnitude. False if it overflows. */
static inline bool tml_integer_push_digit(uint64_t *magnitude, unsigned base, unsigned digit)
{
	return !__builtin_mul_overflow(*magnitude, base, magnitude) &&
	       !__builtin_add_overflow(*magnitude, digit, magnitude);
}

/** False if the result would lie below INT64_MIN. */
static inline bool tml_integer_make(bool minus, uint64_t magnitude, struct tml_integer *ret)
{
	*ret = (struct tml_integer){ minus ? -magnitude : magnitude, minus && magnitude };
	return !minus || magnitude <= (uint64_t)INT64_MAX + 1;
}

static inline bool tml_integer_fits_signed(struct tml_integer integer)
{
	return integer.negative || integer.bits <= INT64_MAX;
}

static inline int tml_integer_compare(struct tml_integer a, struct tml_integer b)
{
	return a.negative != b.negative ? b.negative - a.negative : TML_COMPARE(a.bits, b.bits);
}
