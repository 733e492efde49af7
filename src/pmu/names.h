/** The names that a platform knows, to search and to suggest. */
#pragma once

#include "pmu/platform.h"

/** Its strings live as long as the platform. */
struct tml_pmu_name {
	const char *name;
	/** "hardware", "cache", "software", "sysfs", "tracepoint", "core" or "uncore". */
	const char *kind;
	const char *pmu;	     /**< Boxes go by their family: "uncore_cha". */
	const char *brief, *details; /**< Either may be "". */
	bool is_deprecated;
};

/** A zeroed list is empty. Release it with tml_vec_deinit(). */
struct tml_pmu_names {
	TML_VEC(struct tml_pmu_name) list;
};

/** Appends them all. If the catalogue or tracefs is not at hand, a warning says how to get it. */
struct tml_error *tml_pmu_list_names(struct tml_platform *platform, struct tml_pmu_names *names);

/**
 * Keeps those with @p word in their name or descriptions, in any letter case. A word with `*` or
 * `?` is a glob for the whole name.
 */
void tml_pmu_names_narrow(struct tml_pmu_names *names, const char *word);

/** Consumes @p err, and adds "; did you mean ...?" if any name that is loaded comes close. */
struct tml_error *tml_pmu_suggest(struct tml_platform *platform, const char *typed,
				  struct tml_error *err, bool *ret_has_suggested);
