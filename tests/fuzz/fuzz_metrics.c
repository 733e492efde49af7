/** The input is a metric file, or a formula. A second part is a file of retire latencies. */
#include <math.h>

#include "fuzz/files.h"
#include "pmu/metrics/input.h"

#include "machines.h"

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

static struct tml_platform *open_platform(void)
{
	put_file("mapfile.csv", tml_text_of("Family-model,Version,Filename,EventType\n"
					    "GenuineIntel-6-8F,V1,/core.json,core\n"
					    "GenuineIntel-6-8F,V1,/latency.json,retire latency\n"));
	put_file("core.json", tml_text_of("[{\"EventName\": \"A.B\", \"EventCode\": \"1\"}]"));
	const struct tml_platform_opts opts = { machines[SERVER].sysfs, "GenuineIntel-6-8F-8",
						.perfmon = own_folder() };
	struct tml_platform *platform;
	require(!tml_platform_open(&opts, &platform));
	return platform;
}

static void try_latencies(struct tml_text text)
{
	put_file("latency.json", text);
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = open_platform();
	TML_AUTO(tml_input_binder_deinit) struct tml_input_binder binder = { .platform = platform };
	const struct tml_operand operand = { TML_OPERAND_EVENT, "A.B:retire_latency",
					     .box = TML_ALL_BOXES };
	struct tml_metric_input input;
	TML_AUTO(tml_error_drop)
	struct tml_error *err =
		tml_input_bind(&binder, &(struct tml_metric){ 0 }, NULL, &operand, &input);
	if (err)
		require(strstr(tml_error_message(err), "latency.json"));
	else
		require(input.kind == TML_INPUT_OPTIONAL ||
			(input.is_typical && isfinite(input.factor) && input.factor >= 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tml_text rest = input_text(data, size);
	struct tml_document document = { "metrics", take_part(&rest) };
	if (rest.size)
		try_latencies(rest);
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
