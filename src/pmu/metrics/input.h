/** What an event or a constant of a formula is on one machine. */
#pragma once

#include "pmu/metrics/rule.h"
#include "pmu/resolve.h"

/** What metrics read besides events. */
enum tml_gauge {
	TML_GAUGE_SECONDS,
	TML_GAUGE_TSC_HERTZ,
	TML_GAUGE_TSC_TICKS,	  /**< Of one CPU, in those seconds. */
	TML_GAUGE_PACKAGE_JOULES, /**< Of all packages. */
	TML_GAUGE_RAM_JOULES,
};

enum tml_input_kind {
	TML_INPUT_NUMBER,   /**< It is `factor`. */
	TML_INPUT_GAUGE,    /**< `factor` times the `gauge`. */
	TML_INPUT_EVENT,    /**< `factor` times the sum of the `instances`. */
	TML_INPUT_OPTIONAL, /**< It is not to be had, and a formula may probe for that. */
	TML_INPUT_ABSENT,   /**< It is not to be had. */
	TML_INPUT_UNKNOWN,  /**< Its name means nothing, so the file may be at fault. */
};

struct tml_metric_input {
	enum tml_input_kind kind;
	double factor;
	enum tml_gauge gauge;
	const struct tml_pmu_instance *instances;
	size_t instance_count;
	bool is_typical; /**< The number is Intel's mean for the model, in place of a measurement.
			  */
	const char *problem; /**< For the last three kinds: cause and remedy. */
};

/** Start from a platform and its topology. */
struct tml_input_binder {
	struct tml_platform *platform;
	const struct tml_topology *topology;
	bool has_read_latencies;
	const struct tml_json *latencies;
	const char *latencies_path; /**< NULL if the model has no such file. */
	struct tml_arena arena;
};

/**
 * @p ret lives as long as @p binder. An error is about one of the machine's files.
 * @param core_pmu As in struct tml_resolve_opts.
 */
struct tml_error *tml_input_bind(struct tml_input_binder *binder, const struct tml_metric *metric,
				 const char *core_pmu, const struct tml_operand *operand,
				 struct tml_metric_input *ret);

void tml_input_binder_deinit(struct tml_input_binder *binder);
