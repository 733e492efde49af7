/** The events whose numbers are part of the kernel's ABI, under the names that perf gives them. */
#pragma once

#include "base/compiler.h"

struct tml_builtin {
	uint32_t type; /**< PERF_TYPE_HARDWARE, _SOFTWARE, _HW_CACHE or _RAW. */
	uint64_t config;
	char name[32];
	const char *synonym, *unit, *doc; /**< The first may be NULL. */
};

/** Steps through all but the raw ones. False if there is none at @p index or after it. */
bool tml_builtin_at(size_t index, struct tml_builtin *ret);

/** Ignores letter case. It also knows raw events, such as "r1ae". */
bool tml_builtin_find(const char *name, struct tml_builtin *ret);

/** The kernel's alias for a @p name of Intel's such as "PERF_METRICS.RETIRING", or NULL. */
const char *tml_topdown_alias(const char *name);

/** The reverse. */
const char *tml_topdown_name(const char *alias);
