/** The input is a metric file, or a formula. */
#include <math.h>

#include "fuzz/fuzz.h"
#include "pmu/metrics/rule.h"

/** What is said not to be needed must not matter, and an early result must stand. */
static void try_formula(struct tml_formula *formula)
{
	size_t count = formula->variables.count;
	TML_AUTO_FREE struct tml_figure *inputs = calloc(count + 1, sizeof(*inputs));
	TML_AUTO_FREE bool *needs = calloc(count + 1, sizeof(*needs));
	if (!inputs || !needs)
		return;
	for (size_t i = 0; i < count; i++)
		inputs[i] = (struct tml_figure){ (double)(i % 5), i % 2 ? TML_GAP_PENDING : 0, 0 };
	struct tml_figure early = tml_formula_find_needs(formula, inputs, needs);
	for (size_t i = 0; i < count; i++)
		inputs[i].gap = needs[i] ? TML_GAP_NONE : TML_GAP_INPUT;
	struct tml_figure sparse = tml_formula_evaluate(formula, inputs);
	for (size_t i = 0; i < count; i++)
		inputs[i].gap = TML_GAP_NONE;
	struct tml_figure full = tml_formula_evaluate(formula, inputs);
	if (sparse.gap != full.gap || sparse.number != full.number || !isfinite(full.number))
		abort();
	if (early.gap != TML_GAP_PENDING &&
	    (!early.gap != !full.gap || early.number != full.number))
		abort();
}

static void try_metric(const struct tml_metric *metric)
{
	const struct tml_metric *parent = metric->parent;
	if (tml_metric_file_find(metric->file, metric->name) != metric ||
	    metric->rank >= metric->file->count ||
	    (parent && (parent->rank >= metric->rank || parent->level + 1 != metric->level)))
		abort();
	for (int is_threshold = 0; is_threshold < 2; is_threshold++) {
		TML_AUTO(tml_rule_deinit) struct tml_rule rule = { 0 };
		TML_AUTO(tml_error_drop)
		struct tml_error *err = is_threshold ? tml_rule_of_threshold(metric, &rule)
						     : tml_rule_of_value(metric, &rule);
		if (!err && !tml_rule_is_empty(&rule))
			try_formula(&rule.formula);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tml_document document = { "metrics", { (const char *)data, size } };
	TML_AUTO(tml_formula_deinit) struct tml_formula formula = { 0 };
	TML_AUTO(tml_error_drop)
	struct tml_error *fault = tml_formula_parse(document.text, &formula);
	if (!fault)
		try_formula(&formula);

	TML_AUTO(tml_metric_file_deinit) struct tml_metric_file file = { 0 };
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_metric_file_parse(document, &file);
	for (size_t i = 0; !err && i < file.count; i++)
		try_metric(&file.metrics[i]);
	return 0;
}
