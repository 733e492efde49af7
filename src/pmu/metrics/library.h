/** The metrics of a machine, and the words that choose among them. */
#pragma once

#include "pmu/metrics/file.h"
#include "pmu/platform.h"

/** A zeroed one is empty. */
struct tml_metric_library {
	struct tml_metric_file *files;
	size_t count;
};

/**
 * @p platform must outlive @p ret. Release that, whatever the result.
 * @return TML_ERROR_MISSING, with the remedy, if the machine has no metric file.
 */
struct tml_error *tml_metric_library_open(struct tml_platform *platform,
					  struct tml_metric_library *ret);

void tml_metric_library_deinit(struct tml_metric_library *library);

struct tml_metric_choice {
	const struct tml_metric *metric;
	bool is_named; /**< It was asked for by its own name. */
};

/** A zeroed one is empty. Release it with tml_vec_deinit(). */
struct tml_metric_choices {
	TML_VEC(struct tml_metric_choice) list; /**< Each once, by file and by rank. */
};

/**
 * Adds what @p words stand for: metrics, groups, top-down levels and globs, with commas between.
 * @return TML_ERROR_QUERY, with a suggestion, if one matches nothing.
 */
struct tml_error *tml_metrics_choose(const struct tml_metric_library *library, const char *words,
				     struct tml_metric_choices *choices);
