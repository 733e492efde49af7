/** The metrics that were asked for, and the groups of events that they need on one machine. */
#pragma once

#include "pmu/metrics/input.h"
#include "pmu/metrics/library.h"
#include "pmu/metrics/schedule.h"

/** A variable of a metric's formula. */
struct tml_metric_term {
	const char *name;
	struct tml_metric_input input;
	bool is_needed;
	size_t first_want; /**< A needed event has one of the plan's wants for each instance. */
};

struct tml_planned_metric {
	const struct tml_metric *metric;
	const char *core_pmu; /**< On a hybrid CPU, the one type of core that it covers; or NULL. */
	struct tml_rule rule, threshold;
	/** One for each variable of `rule`. Events and gauges are pending until they are set. */
	struct tml_figure *inputs;
	struct tml_metric_term *terms;
	size_t term_count;
	/** What is known before measuring. Unless it is pending, no term is needed. */
	struct tml_figure forecast;
};

/** A zeroed one is empty. It must not be moved once it is filled. */
struct tml_metric_plan {
	/** Those chosen. Then those that their thresholds cite, if they take no further group. */
	TML_VEC(struct tml_planned_metric) metrics;
	size_t chosen_count;
	TML_VEC(struct tml_want) wants;
	struct tml_schedule_opts opts;
	struct tml_schedule schedule;

	// The rest is private.
	struct tml_metric_library library;
	struct tml_input_binder binder;
};

/**
 * A metric that lacks an input on this machine stays in the plan, with that gap as its forecast.
 * @param lists Each as tml_metrics_choose() takes it.
 * @param[out] ret @p platform must outlive it. Release it, whatever the result.
 */
struct tml_error *tml_metric_plan_make(struct tml_platform *platform, const char *const *lists,
				       size_t count, struct tml_metric_plan *ret);

/** NULL if @p metric is not in the plan. */
struct tml_planned_metric *tml_metric_plan_find(const struct tml_metric_plan *plan,
						const struct tml_metric *metric);

/** The term for lack of which @p figure, a result of @p planned, has no number; or NULL. */
static inline const struct tml_metric_term *
tml_metric_lacking_term(const struct tml_planned_metric *planned, struct tml_figure figure)
{
	bool lacks_input = figure.gap == TML_GAP_INPUT || figure.gap == TML_GAP_OPTIONAL_INPUT;
	return lacks_input ? &planned->terms[figure.input] : NULL;
}

void tml_metric_plan_deinit(struct tml_metric_plan *plan);
