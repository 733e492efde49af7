#include "base/units.h"

#include <math.h>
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

/** Each of the @p units is a thousand of the one before. The first has no fractions. */
static struct tml_label scaled_label(double value, const char *const *units, size_t count)
{
	size_t unit = 0;
	for (; fabs(value) >= 999.5 && unit + 1 < count; unit++)
		value /= 1000;
	int decimals = unit ? (fabs(value) < 99.95) + (fabs(value) < 9.995) : 0;
	struct tml_label label;
	snprintf(label.text, sizeof(label.text), "%.*f %s", decimals, value, units[unit]);
	return label;
}

struct tml_label tml_duration_label(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	return scaled_label((double)ns, units, TML_COUNT(units));
}

struct tml_label tml_energy_label(double joules)
{
	static const char *const units[] = { "nJ", "uJ", "mJ", "J", "kJ", "MJ" };
	return joules ? scaled_label(joules * 1e9, units, TML_COUNT(units))
		      : (struct tml_label){ "0 J" };
}

struct tml_label tml_real_label(double value)
{
	struct tml_label label;
	snprintf(label.text, sizeof(label.text),
		 fabs(value) >= 1e5 && fabs(value) < 1e30 ? "%.0f" : "%g", value);
	return label;
}

struct tml_label tml_time_label(int64_t ns)
{
	uint64_t magnitude = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
	struct tml_label label = { "-" };
	char *out = tml_decimal_uint(label.text + (ns < 0), magnitude / TML_NS_PER_S);
	*out++ = '.';
	*tml_decimal_nine(out, (uint32_t)(magnitude % TML_NS_PER_S)) = '\0';
	return label;
}
