/** From a configuration to the counters to open and the series to write. It opens no counter. */
#pragma once

#include "base/intern.h"
#include "pmu/resolve.h"
#include "record/collect/config.h"

enum {
	TML_ROSTER_MAX_COUNTERS = 1 << 20, /**< As many descriptors as Linux allows by default. */
	TML_ROSTER_MAX_NAMES_MIB = 256,
};

/** An event on one CPU or box. The members of a group follow their leader. */
struct tml_roster_counter {
	const char *event; /**< As it was written. */
	const struct tml_pmu_instance *instance;
	uint32_t cpu;
	uint32_t group_size; /**< 1 if it stands alone; 0 if it is led by another. */
	size_t line;
	bool is_optional; /**< Nobody named it, and no group needs it. */
};

/** A line of each interval, which gives the sum of neighbouring counters. */
struct tml_roster_series {
	struct tml_text name; /**< The start of the line. A NUL follows it. */
	size_t first_counter, counter_count;
};

/** What belongs to one plugin. */
struct tml_roster_part {
	const struct tml_collect_plugin *plugin;
	struct tml_platform *platform;
	TML_VEC(struct tml_roster_counter) counters;
	TML_VEC(struct tml_roster_series) series;
};

/** A zeroed roster is empty. */
struct tml_roster {
	TML_VEC(struct tml_roster_part) parts;
	size_t counter_count;
	struct tml_intern names; /**< Of the series. */
	size_t names_size;
	struct tml_arena arena;
};

struct tml_roster_opts {
	/** Its `catalogs` serve a plugin that has no `event_definitions`. */
	struct tml_platform_opts platform;
	bool has_agent_tags; /**< `host` and the global ones. */
};

/** @p config must outlive @p roster. Release @p roster, whatever the result. */
struct tml_error *tml_roster_make(struct tml_roster *roster,
				  const struct tml_collect_config *config,
				  const struct tml_roster_opts *opts);

void tml_roster_deinit(struct tml_roster *roster);
