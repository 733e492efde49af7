/**
 * Durations in numbered groups, with exact percentiles in bounded memory. The durations go to a
 * log, which spills to a scratch file; a few looks through it narrow each percentile down to one
 * value.
 */
#pragma once

#include "base/intern.h"
#include "base/spool.h"
#include "model/table.h"
#include "model/time.h"

enum {
	TML_PERCENTILE_COUNT = 3
};

struct tml_latency {
	uint64_t count, incomplete;
	uint64_t total_ns, min_ns, max_ns;
	int64_t max_start_ns;
	uint64_t percentiles_ns[TML_PERCENTILE_COUNT]; /**< By nearest rank. */
	size_t first_bucket;
};

/** A zeroed one is empty. Like a tml_buf, it remembers failure. */
struct tml_latencies {
	TML_VEC(struct tml_latency) groups;

	struct tml_spool log;
	uint64_t *buckets; /**< The histograms, one after another. */
	struct tml_intern pool_names;
	TML_VEC(uint32_t) pool_leaders; /**< By the id of a name: 1 more than its first group. */
	TML_VEC(uint32_t) leaders;	/**< By group: 1 more than its leader, or 0 if it leads. */
};

/** Adds a pair. If either time is TML_NO_TIME, it is only counted as incomplete. */
void tml_latencies_add(struct tml_latencies *set, size_t group, int64_t start_ns, int64_t end_ns);

/**
 * For a request that `is_by_name`: makes the groups of one @p name share their percentiles, which
 * only the first of them shows. Call it after the last pair, at most once for a group.
 */
void tml_latencies_pool(struct tml_latencies *set, size_t group, struct tml_text name);

/** Works out the percentiles and histograms, after the last pair. */
struct tml_error *tml_latencies_resolve(struct tml_latencies *set);

void tml_latencies_deinit(struct tml_latencies *set);

/** The columns that every table of latencies has, in a row. */
// clang-format off
#define TML_LATENCY_COLUMNS \
	{ "count", TML_COLUMN_COUNT, 0, "how many have both their start and their end in the trace" }, \
	{ "total_ns", TML_COLUMN_DURATION, 0, "their sum" }, \
	{ "min_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL, "the shortest" }, \
	{ "mean_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL, "their mean, rounded down" }, \
	{ "p50_ns", TML_COLUMN_DURATION, 0, "their median, by nearest rank" }, \
	{ "p90_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL, "their 90th percentile" }, \
	{ "p99_ns", TML_COLUMN_DURATION, 0, "their 99th percentile" }, \
	{ "max_ns", TML_COLUMN_DURATION, 0, "the longest" }, \
	{ "max_start_ns", TML_COLUMN_TIME, TML_COLUMN_DETAIL, "when the longest began" }, \
	{ "incomplete", TML_COLUMN_COUNT, 0, "how many lack an end or span a loss, and are left out" }, \
	{ "histogram", TML_COLUMN_HISTOGRAM, 0, "how many fall between each power of two and the next" }
// clang-format on

enum {
	TML_LATENCY_COLUMN_COUNT = 11
};

/** Fills the @p cells of those columns. A group that never had a pair counts as empty. */
void tml_latencies_cells(const struct tml_latencies *set, size_t group, struct tml_rows *rows,
			 struct tml_cell *cells);
