/** Numbers as users type them, read exactly. */
#pragma once

#include "base/compiler.h"

/** `digits` times ten to the `exponent`. With a unit, that is in nanoseconds. */
struct tml_number {
	__int128 digits;
	int exponent;
	bool has_point, has_unit;
};

/**
 * Reads all of @p text: a sign, then 0x and hexadecimal digits, or a decimal with any of a
 * fraction, an exponent and a unit (ns, us, ms or s). At most 36 digits may be significant.
 */
bool tml_number_parse(const char *text, struct tml_number *ret);

/** False if @p number has a fraction, or more than 36 digits. */
bool tml_number_to_integer(struct tml_number number, __int128 *ret);

/** The integer nearest to @p number times ten to the @p exponent. False above 36 digits. */
bool tml_number_round(struct tml_number number, int exponent, __int128 *ret);

/** The nearest double. */
double tml_number_to_real(struct tml_number number);
