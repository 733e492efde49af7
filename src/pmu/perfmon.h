/** Finds Intel's files for a model, and loads those of events as they are needed. */
#pragma once

#include "pmu/catalog.h"
#include "pmu/mapfile.h"

struct tml_perfmon_source {
	struct tml_perfmon_file file;
	bool is_uncore, is_loaded;
};

/** Start from `{ .opts = opts, .arena = arena }`, and set `is_hybrid`. */
struct tml_perfmon {
	const struct tml_platform_opts *opts;
	struct tml_arena *arena;
	bool is_hybrid;
	struct tml_catalog catalog;

	// Each is filled once, on first need, and never moves afterwards.
	TML_VEC(struct tml_perfmon_source) given, mapped;
	const char *mapfile_path;
};

/** See tml_platform_files(). */
struct tml_error *tml_perfmon_files(struct tml_perfmon *perfmon, enum tml_perfmon_sort sort,
				    struct tml_perfmon_files *ret);

/**
 * Fills `catalog`. Uncore events are most of the bytes, and may be left for later.
 * @return TML_ERROR_MISSING as tml_platform_files() does.
 */
struct tml_error *tml_perfmon_load(struct tml_perfmon *perfmon, bool needs_uncore);

/** Refuses options that are wrong on their face. */
struct tml_error *tml_perfmon_check(const struct tml_platform_opts *opts);

void tml_perfmon_deinit(struct tml_perfmon *perfmon);
