#include "model/number.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

#define E18 INT64_C(1000000000000000000)
#define E36 ((__int128)E18 * E18)

enum {
	MAX_EXPONENT = 9999
};

/** Appends the digits at @p pos to @p value. Returns their count, or -1 if it grows too large. */
static int read_digits(const char **pos, int base, __int128 *value)
{
	int count = 0;
	for (;; (*pos)++, count++) {
		int digit = (int)tml_digit_value(**pos);
		if (digit >= base)
			return count;
		*value = *value * base + digit;
		if (*value >= E36 || count == MAX_EXPONENT)
			return -1;
	}
}

static int read_sign(const char **pos)
{
	if (**pos != '+' && **pos != '-')
		return 1;
	return *(*pos)++ == '-' ? -1 : 1;
}

static bool read_exponent(const char **pos, struct tml_number *number)
{
	if (**pos != 'e' && **pos != 'E')
		return true;
	(*pos)++;
	int sign = read_sign(pos);
	__int128 exponent = 0;
	if (read_digits(pos, 10, &exponent) <= 0 || exponent > MAX_EXPONENT)
		return false;
	number->exponent += sign * (int)exponent;
	return true;
}

static bool read_unit(const char *rest, struct tml_number *number)
{
	static const struct {
		const char *name;
		int exponent;
	} units[] = { { "ns", 0 }, { "us", 3 }, { "µs", 3 }, { "ms", 6 }, { "s", 9 } };
	if (!*rest)
		return true;
	rest += *rest == ' '; // as tables print it
	for (size_t i = 0; i < TML_COUNT(units); i++) {
		if (strcmp(rest, units[i].name) == 0) {
			number->exponent += units[i].exponent;
			number->has_unit = true;
		}
	}
	return number->has_unit;
}

static bool read_decimal(const char *pos, struct tml_number *number)
{
	int whole = read_digits(&pos, 10, &number->digits), fraction = 0;
	number->has_point = *pos == '.';
	if (number->has_point) {
		pos++;
		fraction = read_digits(&pos, 10, &number->digits);
	}
	number->exponent = -fraction;
	return whole >= 0 && fraction >= 0 && whole + fraction && read_exponent(&pos, number) &&
	       read_unit(pos, number);
}

bool tml_number_parse(const char *text, struct tml_number *ret)
{
	*ret = (struct tml_number){ 0 };
	int sign = read_sign(&text);
	if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) {
		text += 2;
		if (read_digits(&text, 16, &ret->digits) <= 0 || *text)
			return false;
	} else if (!read_decimal(text, ret)) {
		return false;
	}
	ret->digits *= sign;
	return true;
}

bool tml_number_to_integer(struct tml_number number, __int128 *ret)
{
	__int128 value = number.digits;
	for (int i = number.exponent; i < 0 && value; i++) {
		if (value % 10)
			return false;
		value /= 10;
	}
	for (int i = 0; i < number.exponent && value; i++) {
		value *= 10;
		if (value >= E36 || value <= -E36)
			return false;
	}
	*ret = value;
	return true;
}

bool tml_number_round(struct tml_number number, int exponent, __int128 *ret)
{
	number.exponent += exponent;
	if (number.exponent >= 0)
		return tml_number_to_integer(number, ret);
	__int128 divisor = 1;
	for (int i = number.exponent; i < 0 && divisor <= E36; i++)
		divisor *= 10;
	*ret = (number.digits + (number.digits < 0 ? -divisor : divisor) / 2) / divisor;
	return true;
}

double tml_number_to_real(struct tml_number number)
{
	// With no decimal point, the text reads the same in every locale.
	__int128 magnitude = number.digits < 0 ? -number.digits : number.digits;
	char text[64];
	snprintf(text, sizeof(text), "%s%" PRId64 "%018" PRId64 "e%d", number.digits < 0 ? "-" : "",
		 (int64_t)(magnitude / E18), (int64_t)(magnitude % E18), number.exponent);
	return strtod(text, NULL);
}
