#include "base/units.h"
#include "record/stat/line.h"

enum tml_stat_role tml_stat_role_of(const struct perf_event_attr *attr)
{
	static const enum tml_stat_role generic[] = {
		[PERF_COUNT_HW_CPU_CYCLES] = TML_ROLE_CYCLES,
		[PERF_COUNT_HW_INSTRUCTIONS] = TML_ROLE_INSTRUCTIONS,
		[PERF_COUNT_HW_CACHE_REFERENCES] = TML_ROLE_CACHE_REFERENCES,
		[PERF_COUNT_HW_CACHE_MISSES] = TML_ROLE_CACHE_MISSES,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = TML_ROLE_BRANCHES,
		[PERF_COUNT_HW_BRANCH_MISSES] = TML_ROLE_BRANCH_MISSES,
	};
	uint32_t event = (uint32_t)attr->config; // above it, a hybrid CPU has the PMU
	if (attr->type == PERF_TYPE_HARDWARE && event < TML_COUNT(generic))
		return generic[event];
	return tml_counter_is_clock(attr) ? TML_ROLE_CLOCK : TML_ROLE_AMOUNT;
}

static struct tml_stat_rate quotient(long double dividend, long double divisor, const char *unit)
{
	return divisor > 0 ? (struct tml_stat_rate){ (double)(dividend / divisor), unit }
			   : (struct tml_stat_rate){ 0 };
}

static const struct tml_stat_line *find(const struct tml_stat_lines *lines, enum tml_stat_role role,
					uint64_t scope)
{
	tml_vec_each(line, &lines->list) {
		if (line->role == role && line->scope == scope && !line->gap)
			return line;
	}
	return NULL;
}

struct tml_stat_rate tml_stat_rate_of(const struct tml_stat_line *line,
				      const struct tml_stat_lines *lines, uint64_t duration_ns)
{
	static const struct {
		enum tml_stat_role role, per;
		int factor;
		const char *unit;
	} ratios[] = {
		{ TML_ROLE_INSTRUCTIONS, TML_ROLE_CYCLES, 1, "per cycle" },
		{ TML_ROLE_BRANCH_MISSES, TML_ROLE_BRANCHES, 100, "% of branches" },
		{ TML_ROLE_CACHE_MISSES, TML_ROLE_CACHE_REFERENCES, 100, "% of references" },
	};
	if (line->gap || line->role == TML_ROLE_NONE)
		return (struct tml_stat_rate){ 0 };
	for (size_t i = 0; i < TML_COUNT(ratios); i++) {
		const struct tml_stat_line *base = line->role == ratios[i].role
							   ? find(lines, ratios[i].per, line->scope)
							   : NULL;
		if (base)
			return quotient(line->value * ratios[i].factor, base->value,
					ratios[i].unit);
	}
	if (line->role == TML_ROLE_CLOCK)
		return quotient(line->value, duration_ns, "CPUs");
	if (line->role == TML_ROLE_CYCLES)
		return quotient(line->value, line->count.enabled_ns, "GHz");
	return quotient(line->value * TML_NS_PER_S, duration_ns,
			line->role == TML_ROLE_ENERGY ? "W" : "per second");
}
