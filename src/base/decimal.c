#include "base/decimal.h"

// clang-format off
#define ONE(a, b, c) { '0' + (a), '0' + (b), '0' + (c), !(a) + (!(a) && !(b)) }
#define TEN(a, b) \
	ONE(a, b, 0), ONE(a, b, 1), ONE(a, b, 2), ONE(a, b, 3), ONE(a, b, 4), \
	ONE(a, b, 5), ONE(a, b, 6), ONE(a, b, 7), ONE(a, b, 8), ONE(a, b, 9)
#define HUNDRED(a) \
	TEN(a, 0), TEN(a, 1), TEN(a, 2), TEN(a, 3), TEN(a, 4), \
	TEN(a, 5), TEN(a, 6), TEN(a, 7), TEN(a, 8), TEN(a, 9)
// clang-format on

const uint8_t tml_decimal_triples[1000][4] = {
	HUNDRED(0), HUNDRED(1), HUNDRED(2), HUNDRED(3), HUNDRED(4),
	HUNDRED(5), HUNDRED(6), HUNDRED(7), HUNDRED(8), HUNDRED(9),
};

char *tml_decimal_long(char *out, uint64_t value)
{
	const uint32_t billion = 1000000000;
	uint32_t low = (uint32_t)(value % billion);
	if (value >= billion)
		return tml_decimal_nine(tml_decimal_uint(out, value / billion), low);
	out = tml_decimal_head(out, low / 1000000);
	out = tml_decimal_triple(out, low / 1000 % 1000);
	return tml_decimal_triple(out, low % 1000);
}
