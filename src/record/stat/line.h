/** A row of stat's table, before it becomes cells. */
#pragma once

#include "base/vec.h"
#include "record/counter.h"

/** What a value is, as far as its rate depends on that. */
enum tml_stat_role {
	TML_ROLE_NONE, /**< It has no rate. */
	TML_ROLE_AMOUNT,
	TML_ROLE_CLOCK,
	TML_ROLE_ENERGY,
	TML_ROLE_CYCLES,
	TML_ROLE_INSTRUCTIONS,
	TML_ROLE_BRANCHES,
	TML_ROLE_BRANCH_MISSES,
	TML_ROLE_CACHE_REFERENCES,
	TML_ROLE_CACHE_MISSES,
};

/** Its strings last as long as the stat does. Any but the name may be NULL. */
struct tml_stat_line {
	const char *name, *pmu, *unit;
	bool has_socket;
	uint32_t socket;

	long double value;
	const char *gap; /**< Why there is no value, in a few words. */
	const char *note;
	struct tml_count count;
	bool has_count;
	bool is_whole; /**< The value is a count, and so is rounded. */

	bool is_metric; /**< Its `count` is then that of its least counted event. */
	bool has_verdict, is_flagged;
	unsigned level;

	enum tml_stat_role role;
	uint64_t scope; /**< Lines that have the same are of the same modes and cores. */
};

/** Like a tml_buf, it remembers failure. */
struct tml_stat_lines {
	TML_VEC(struct tml_stat_line) list;
	bool failed;
};

static inline void tml_stat_lines_add(struct tml_stat_lines *lines, struct tml_stat_line line)
{
	lines->failed |= !tml_vec_push(&lines->list, line);
}

struct tml_stat_rate {
	double value;
	const char *unit; /**< NULL: there is no rate. */
};

/** What puts @p line, one of @p lines, in proportion: so many a second, a cycle or a branch. */
struct tml_stat_rate tml_stat_rate_of(const struct tml_stat_line *line,
				      const struct tml_stat_lines *lines, uint64_t duration_ns);

enum tml_stat_role tml_stat_role_of(const struct perf_event_attr *attr);
