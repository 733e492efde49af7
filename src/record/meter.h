/** The two ways to read a RAPL counter, for rapl.c. */
#pragma once

#include "record/rapl.h"

/** One domain of one die. */
struct tml_rapl_meter {
	enum tml_rapl_domain domain;
	uint32_t package;
	const char *name; /**< Of its event, or its folder. */

	int fd;		      /**< Of the `power` PMU; else -1. */
	double joules_a_tick; /**< Likewise. */

	int64_t range_uj, last_uj; /**< Of powercap. */
	uint64_t total_uj;
};

/** A zeroed one is empty. */
struct tml_rapl_meters {
	TML_VEC(struct tml_rapl_meter) list;
	struct tml_arena arena;
};

// Each finds no meter, with no error, on a machine that lacks its interface.

struct tml_error *tml_power_pmu_open(struct tml_platform *platform, struct tml_rapl_meters *meters);
struct tml_error *tml_powercap_open(const char *sysfs, struct tml_rapl_meters *meters);

// Each gives the picojoules since the opening.

struct tml_error *tml_power_pmu_read(struct tml_rapl_meter *meter, unsigned __int128 *ret);
struct tml_error *tml_powercap_read(struct tml_rapl_meter *meter, unsigned __int128 *ret);

/** The time since boot. */
struct tml_uptime {
	int64_t awake_ns, asleep_ns;
};

/** Fails if powercap's counters may have wrapped unseen, or been reset, between two readings. */
struct tml_error *tml_powercap_check_pause(struct tml_uptime before, struct tml_uptime now);
