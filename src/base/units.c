#include "base/units.h"

#include <stdio.h>

#include "base/decimal.h"

struct tml_label tml_count_label(uint64_t count)
{
	char digits[TML_DECIMAL_ROOM];
	size_t size = (size_t)(tml_decimal_uint(digits, count) - digits);
	struct tml_label label = { "" };
	char *out = label.text;
	for (size_t i = 0; i < size; i++) {
		if (i && (size - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return label;
}

struct tml_label tml_duration_label(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	size_t unit = 0;
	for (; value >= 999.5 && unit + 1 < TML_COUNT(units); unit++)
		value /= 1000;
	int decimals = unit ? (value < 99.95) + (value < 9.995) : 0;
	struct tml_label label;
	snprintf(label.text, sizeof(label.text), "%.*f %s", decimals, value, units[unit]);
	return label;
}

struct tml_label tml_time_label(int64_t ns)
{
	uint64_t magnitude = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
	struct tml_label label = { "-" };
	char *out = tml_decimal_uint(label.text + (ns < 0), magnitude / TML_NS_PER_S);
	*out++ = '.';
	*tml_decimal_nanoseconds(out, (uint32_t)(magnitude % TML_NS_PER_S)) = '\0';
	return label;
}
