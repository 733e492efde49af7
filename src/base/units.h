/** Numbers as people read them. Each result is a value, so it can stand in a printf() call. */
#pragma once

#include "base/compiler.h"

#define TML_NS_PER_S INT64_C(1000000000)

struct tml_label {
	char text[40];
};

/** "1,234,567" */
struct tml_label tml_count_label(uint64_t count);

/** Three significant digits: "512 ns", "1.25 ms", "286 s". */
struct tml_label tml_duration_label(uint64_t ns);

/** Three significant digits: "512 uJ", "1.25 J", "286 kJ". */
struct tml_label tml_energy_label(double joules);

/** Six significant digits, or all that come before the point: "0.125", "274.321", "1234568". */
struct tml_label tml_real_label(double value);

/** Exact seconds, as --begin takes them: "1798201028.261251503". */
struct tml_label tml_time_label(int64_t ns);

/** "" for a @p count of one, else "s". */
static inline const char *tml_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
