/** A metric's formula or threshold, compiled, with what each of its variables stands for. */
#pragma once

#include "pmu/metrics/file.h"
#include "pmu/metrics/formula.h"

/** Formulas use it without declaring it. */
#define TML_CONSTANT_SECONDS "DURATIONTIMEINSECONDS"

enum tml_operand_kind {
	TML_OPERAND_EVENT,
	TML_OPERAND_CONSTANT,
	TML_OPERAND_METRIC,
};

struct tml_operand {
	enum tml_operand_kind kind;
	const char *name;		 /**< As the file has it. */
	int box;			 /**< Of an event: the one to read, or TML_ALL_BOXES. */
	const struct tml_metric *metric; /**< Of a metric. */
	const struct tml_json *place;	 /**< For tml_metric_error(). */
};

/** A zeroed one is empty. It points into its metric's file. */
struct tml_rule {
	struct tml_formula formula;
	TML_VEC(struct tml_operand) operands; /**< One for each variable. */
};

// These give file, line and cause on failure. Release @p ret, whatever the result.

/** Its operands are events and constants. */
struct tml_error *tml_rule_of_value(const struct tml_metric *metric, struct tml_rule *ret);

/** Its operands are metrics. @p ret stays empty if the metric has no threshold. */
struct tml_error *tml_rule_of_threshold(const struct tml_metric *metric, struct tml_rule *ret);

static inline bool tml_rule_is_empty(const struct tml_rule *rule)
{
	return !rule->formula.steps.count;
}

void tml_rule_deinit(struct tml_rule *rule);
