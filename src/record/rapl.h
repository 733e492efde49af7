/**
 * Energy from RAPL, through the `power` PMU or else powercap. A zone meters a part of the machine,
 * whatever runs there.
 */
#pragma once

#include "base/units.h"
#include "pmu/platform.h"

/** Poll at least this often: two wrap-arounds of a counter look like one. */
#define TML_RAPL_POLL_NS TML_NS_PER_S

enum tml_rapl_domain {
	TML_RAPL_PACKAGE,
	TML_RAPL_CORES,	   /**< A part of the package. */
	TML_RAPL_GPU,	   /**< Another. */
	TML_RAPL_RAM,	   /**< Not in the package. */
	TML_RAPL_PLATFORM, /**< All of those and more. It is of no package. */
	TML_RAPL_DOMAINS,
};

/** As powercap has them: "package", "core", "uncore", "dram", "psys". */
extern const char *const tml_rapl_domain_names[TML_RAPL_DOMAINS];

/** As the `power` PMU has them: "energy-pkg" and so on. */
extern const char *const tml_rapl_event_names[TML_RAPL_DOMAINS];

/** There is one for each domain of each package. The dies of a package are added up. */
struct tml_rapl_zone {
	enum tml_rapl_domain domain;
	uint32_t package;
	unsigned __int128 picojoules; /**< From the opening to the last poll. */
};

struct tml_rapl {
	TML_VEC(struct tml_rapl_zone) zones; /**< At least one; by domain, then package. */
};

/**
 * @param[out] ret Release it with tml_rapl_close(), before @p platform.
 * @return TML_ERROR_MISSING, with the cause and the remedy, if no energy can be read.
 */
struct tml_error *tml_rapl_open(struct tml_platform *platform, struct tml_rapl **ret);

/** Brings every zone up to now. After an error, no later figure is to be trusted. */
struct tml_error *tml_rapl_poll(struct tml_rapl *rapl);

/** Accepts NULL. */
void tml_rapl_close(struct tml_rapl *rapl);

static inline void tml_rapl_drop(struct tml_rapl **rapl)
{
	tml_rapl_close(*rapl);
}
