/** Turns the rows of tables into samples, and names their measures. */
#pragma once

#include "read/xctrace/cells.h"
#include "read/xctrace/toc.h"

enum {
	TML_XCTRACE_MAX_COUNTERS = 64
};

/** What the cells of a row have said. Start from TML_XCTRACE_BLANK_ROW. */
struct tml_xctrace_row {
	int64_t time_ns; /**< From the start of its run. */
	uint32_t thread, process, stack;
	int32_t cpu;
	enum tml_xctrace_tag weight_tag; /**< 0 if it has no weight. */
	uint64_t weight;
	bool has_counts;
	size_t counter_count;
	uint64_t counts[TML_XCTRACE_MAX_COUNTERS];
};

#define TML_XCTRACE_BLANK_ROW \
	((struct tml_xctrace_row){ .time_ns = TML_NO_TIME, .cpu = TML_NO_CPU })

/** Start from `{ profile, toc, .path = path }`. */
struct tml_xctrace_rows {
	struct tml_profile *profile;
	const struct tml_xctrace_toc *toc; /**< Or NULL. */
	const char *path;
	uint64_t count, stackless_count, weightless_count;

	// The rest is private.
	bool has_default;
	const char *timed_schema; /**< Of the first table that is weighed in time. */
	struct {
		const char *schema;
		const struct tml_sampler *sampler; /**< Or NULL. */
		enum tml_xctrace_tag weight_tag;   /**< 0 until it is known. */
		bool knows_counters, has_rows;
		size_t counter_count;
		/** The weight, then the counters. */
		struct tml_amount amounts[1 + TML_XCTRACE_MAX_COUNTERS];
	} table;
};

/** @param schema From tml_xctrace_schema(). @param xpath May be NULL. */
struct tml_error *tml_xctrace_rows_start_table(struct tml_xctrace_rows *rows, const char *schema,
					       const char *xpath);

/** A row that is TML_ERROR_DAMAGED adds nothing. */
struct tml_error *tml_xctrace_rows_add(struct tml_xctrace_rows *rows, const struct tml_xml *xml,
				       const struct tml_xctrace_row *row);

TML_NEW_ERROR struct tml_error *tml_xctrace_too_many_counters(const char *path);
