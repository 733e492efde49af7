/** Decimal text as a fixed-point number and back, with no rounding through binary fractions. */
#pragma once

#include "base/buf.h"

/** A result has at most so many digits, which leaves room to add up a great many. */
enum {
	TML_FIXED_MAX_DIGITS = 28
};

/**
 * Reads all of @p text, such as "-1.5" or "2,5E-7", as a count of 10^-@p places. Halves round away
 * from zero. False if it is no number, or too great.
 */
bool tml_fixed_parse(struct tml_text text, int places, __int128 *ret);

/** Appends @p count times 10^-@p places, with no zeros at the end of its fraction. */
void tml_fixed_put(struct tml_buf *buf, __int128 count, int places);
