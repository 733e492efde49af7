/** What a platform consists of. Only src/pmu sees this. */
#pragma once

#include "pmu/devices.h"
#include "pmu/perfmon.h"

struct tml_platform {
	struct tml_platform_opts opts; /**< With `sysfs` and `monitor` set. */
	struct tml_arena arena;
	struct tml_devices devices;
	struct tml_perfmon perfmon;
	struct tml_topology topology; /**< Zeroed until it is read. */
};

/** See tml_perfmon_load(). */
struct tml_error *tml_platform_catalog(struct tml_platform *platform, bool needs_uncore,
				       const struct tml_catalog **ret);
