/** The lines of Intel's metrics: one for each that was chosen. */
#pragma once

#include "pmu/metrics/plan.h"
#include "record/stat/stat.h"

/** A zeroed one is empty. It is private. */
struct tml_stat_metrics {
	struct tml_stat_source source;
	struct tml_metric_plan plan;
	size_t first_counter; /**< In the bank, that of the schedule's first member. */
	double tsc_hertz;
	TML_VEC(struct tml_spread) results; /**< For each metric of the plan, in the runs so far. */
	struct tml_intern notes;
};

/**
 * @param lists As tml_metric_plan_make() takes them.
 * @param[out] ret It must outlive the use of @p stat. Release it, whatever the result.
 */
struct tml_error *tml_stat_add_metrics(struct tml_stat *stat, const char *const *lists,
				       size_t count, struct tml_stat_metrics *ret);

void tml_stat_metrics_deinit(struct tml_stat_metrics *metrics);
