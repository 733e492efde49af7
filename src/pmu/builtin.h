/** The events that need neither sysfs nor a catalogue, under the names that perf gives them. */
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

/** Ignores letter case. It also knows raw events, such as "r1ae", and spellings like "l1d-miss". */
bool tml_builtin_find(const char *name, struct tml_builtin *ret);

/** What `stat` measures by other means than a perf event. These are listed, but do not resolve. */
enum tml_stat_event_kind {
	TML_STAT_DURATION,
	TML_STAT_USER_TIME,
	TML_STAT_SYSTEM_TIME,
	TML_STAT_ENERGY,
	TML_STAT_EVENT_KINDS,
};

extern const struct tml_stat_event_name {
	const char *name, *doc;
} tml_stat_event_names[TML_STAT_EVENT_KINDS];

/** Ignores letter case. TML_STAT_EVENT_KINDS if it is none of them. */
enum tml_stat_event_kind tml_stat_event_kind_of(const char *name);

/** The kernel's alias for a @p name of Intel's such as "PERF_METRICS.RETIRING", or NULL. */
const char *tml_topdown_alias(const char *name);

/** The reverse. */
const char *tml_topdown_name(const char *alias);
