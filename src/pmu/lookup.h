/** Finds the instances that a name stands for, before any qualifier. */
#pragma once

#include "pmu/private.h"

/** Start from `{ .platform = platform, .opts = opts }`, and release `instances`. */
struct tml_lookup {
	struct tml_platform *platform;
	const struct tml_resolve_opts *opts;
	struct tml_pmus only; /**< The PMUs that were named. None: any. */

	// What was found. With no instances and no error, the name is not of that kind.
	TML_VEC(struct tml_pmu_instance) instances;
	const char *name, *unit_type;
};

/** Generic, cache, software and raw events. */
struct tml_error *tml_lookup_builtin(struct tml_lookup *lookup, const char *name);

/** The `events` folders of sysfs. */
struct tml_error *tml_lookup_alias(struct tml_lookup *lookup, const char *name);

/** @p name is "SYSTEM:NAME". See tracepoints.h for errors. */
struct tml_error *tml_lookup_tracepoint(struct tml_lookup *lookup, const char *name);

/** @p entry is the first of its name. Either it is found, or this fails. */
struct tml_error *tml_lookup_entry(struct tml_lookup *lookup,
				   const struct tml_catalog_entry *entry);

/** An event with no bits yet, on each of `only`. */
struct tml_error *tml_lookup_blank(struct tml_lookup *lookup);

/** Refuses an event that is, or is not, uncore if the other was asked for. */
struct tml_error *tml_lookup_check_scope(const struct tml_lookup *lookup, bool is_uncore);

/** Fills in @p event from what was found, with copies in the platform. */
struct tml_error *tml_lookup_finish(const struct tml_lookup *lookup, struct tml_pmu_event *event);
