#include "pmu/metrics/input.h"

#include <math.h>
#include <strings.h>

#include "base/content.h"
#include "model/number.h"

// Formulas take RAPL's raw ticks, and multiply them by 61 or 15.6 microjoules.
static const struct {
	const char *name;
	enum tml_gauge gauge;
	double factor;
} gauges[] = {
	{ TML_CONSTANT_SECONDS, TML_GAUGE_SECONDS, 1 },
	{ "DURATIONTIMEINMILLISECONDS", TML_GAUGE_SECONDS, 1e3 },
	{ "SYSTEM_TSC_FREQ", TML_GAUGE_TSC_HERTZ, 1 },
	{ "TSC", TML_GAUGE_TSC_TICKS, 1 },
	{ "FREERUN_PKG_ENERGY_STATUS", TML_GAUGE_PACKAGE_JOULES, 1e6 / 61 },
	{ "UNC_PKG_ENERGY_STATUS", TML_GAUGE_PACKAGE_JOULES, 1e6 / 61 },
	{ "FREERUN_DRAM_ENERGY_STATUS", TML_GAUGE_RAM_JOULES, 1e6 / 15.6 },
};

static struct tml_error *give_number(double number, struct tml_metric_input *ret)
{
	*ret = (struct tml_metric_input){ TML_INPUT_NUMBER, .factor = number };
	return NULL;
}

/** @p problem is NULL if memory was short. */
static struct tml_error *give_up(enum tml_input_kind kind, const char *problem,
				 struct tml_metric_input *ret)
{
	*ret = (struct tml_metric_input){ kind, .problem = problem };
	return problem ? NULL : tml_error_nomem();
}

static struct tml_error *bind_cha_count(struct tml_input_binder *binder,
					struct tml_metric_input *ret)
{
	struct tml_pmus boxes = { 0 };
	TML_TRY(tml_platform_pmus(binder->platform, "uncore_cha", &boxes));
	if (!boxes.count)
		return give_up(TML_INPUT_ABSENT,
			       "this machine shows no uncore_cha PMU, as virtual ones do not", ret);
	// Each die has its own set of boxes.
	size_t total = boxes.count * boxes.items[0]->cpus.count;
	return give_number((double)total / (double)binder->topology->socket_count, ret);
}

static struct tml_error *bind_constant(struct tml_input_binder *binder, const char *name,
				       struct tml_metric_input *ret)
{
	struct tml_number number;
	if (tml_number_parse(name, &number) && !number.has_unit &&
	    isfinite(tml_number_to_real(number)))
		return give_number(tml_number_to_real(number), ret);
	if (strcasecmp(name, "CHAS_PER_SOCKET") == 0)
		return bind_cha_count(binder, ret);

	const struct tml_topology *topology = binder->topology;
	const struct {
		const char *name;
		double value;
	} counts[] = {
		{ "HYPERTHREADING_ON", topology->threads_per_core > 1 },
		{ "THREADS_PER_CORE", (double)topology->threads_per_core },
		{ "SOCKET_COUNT", (double)topology->socket_count },
		{ "CORES_PER_SOCKET",
		  (double)topology->core_count / (double)topology->socket_count },
		{ "system.sockets[0].cpus.count * system.socket_count",
		  (double)topology->cpu_count },
	};
	for (size_t i = 0; i < TML_COUNT(counts); i++) {
		if (strcasecmp(name, counts[i].name) == 0)
			return give_number(counts[i].value, ret);
	}
	return give_up(TML_INPUT_UNKNOWN, "no constant has that name; put its value in its place",
		       ret);
}

static bool read_mean(const struct tml_json *entry, double *ret)
{
	const struct tml_json *mean = tml_json_get(entry, "MEAN");
	__int128 billionths = 0;
	if (!mean || !tml_json_fixed(mean, 9, &billionths) || billionths < 0)
		return false;
	*ret = (double)billionths / 1e9;
	return true;
}

static struct tml_error *read_latencies(struct tml_input_binder *binder)
{
	const char remedy[] = "; mend the file, or fetch it again";
	struct tml_perfmon_files files = { 0 };
	TML_TRY(tml_unless_missing(
		tml_platform_files(binder->platform, TML_PERFMON_RETIRE_LATENCY, &files)));
	if (!files.count)
		return NULL;
	TML_AUTO(tml_buf_deinit) struct tml_buf content = { 0 };
	TML_TRY(tml_content_load(files.items[0].path, TML_METRIC_FILE_MAX_MIB, &content));
	struct tml_document document = { files.items[0].path, tml_buf_text(&content) };
	struct tml_json *root = NULL;
	struct tml_error *err = tml_json_parse(&document, 0, content.size, &binder->arena, &root);
	if (err)
		return tml_error_suffix(err, "%s", remedy);
	const struct tml_json *data = tml_json_get(root, "Data");
	if (!data || data->kind != TML_JSON_OBJECT)
		return tml_document_error(&document, root->offset, TML_ERROR_FORMAT,
					  "it has no object called Data%s", remedy);
	double mean;
	for (const struct tml_json *entry = data->first; entry; entry = entry->next) {
		if (!read_mean(entry, &mean))
			return tml_document_error(&document, entry->offset, TML_ERROR_FORMAT,
						  "%s has no MEAN in cycles%s", entry->key, remedy);
	}
	binder->latencies = data;
	binder->latencies_path = tml_arena_printf(&binder->arena, "%s", document.path);
	return binder->latencies_path ? NULL : tml_error_nomem();
}

static struct tml_error *bind_latency(struct tml_input_binder *binder, const char *name,
				      struct tml_metric_input *ret)
{
	if (!binder->has_read_latencies)
		TML_TRY(read_latencies(binder));
	binder->has_read_latencies = true;
	double mean = 0;
	if (!read_mean(tml_json_get(binder->latencies, name), &mean))
		return give_up(
			TML_INPUT_OPTIONAL,
			tml_arena_printf(
				&binder->arena,
				"it takes sampling, and %s gives no typical latency for this model",
				binder->latencies_path ? binder->latencies_path : "Intel"),
			ret);
	*ret = (struct tml_metric_input){ TML_INPUT_NUMBER, mean, .is_typical = true };
	return NULL;
}

static struct tml_error *choose_boxes(const struct tml_operand *operand,
				      struct tml_metric_input *ret)
{
	// A box is read on every socket. "one_unit" wants one clock, and not their sum.
	const struct tml_pmu *pmu = ret->instances[0].pmu;
	if (pmu->kind == TML_PMU_UNCORE && pmu->cpus.count &&
	    strcasestr(operand->name, ":one_unit"))
		ret->factor /= (double)pmu->cpus.count;
	if (operand->box == TML_ALL_BOXES)
		return NULL;
	if (pmu->kind != TML_PMU_UNCORE || (size_t)operand->box >= ret->instance_count)
		return give_up(TML_INPUT_ABSENT,
			       "this machine lacks the box that the formula names", ret);
	ret->instances += operand->box;
	ret->instance_count = 1;
	return NULL;
}

/** Without the name, so that events which share a cause can share a warning. */
static const char *copy_cause(struct tml_arena *arena, const char *name,
			      const struct tml_error *err)
{
	const char *message = tml_error_message(err);
	const char *prefix = tml_arena_printf(arena, "event '%s': ", name);
	if (prefix && strncmp(message, prefix, strlen(prefix)) == 0)
		message += strlen(prefix);
	return tml_arena_strdup(arena, message);
}

static struct tml_error *bind_event(struct tml_input_binder *binder, const char *core_pmu,
				    const struct tml_operand *operand, struct tml_metric_input *ret)
{
	struct tml_resolve_opts opts = { TML_DIALECT_PERFMON, .core_pmu = core_pmu };
	struct tml_pmu_event event = { 0 };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_pmu_resolve(binder->platform, operand->name, &opts, &event);
	if (err) {
		bool is_absent = tml_error_code(err) == TML_ERROR_MISSING;
		if (!is_absent && tml_error_code(err) != TML_ERROR_QUERY)
			return TML_TAKE(err);
		return give_up(is_absent ? TML_INPUT_ABSENT : TML_INPUT_UNKNOWN,
			       copy_cause(&binder->arena, operand->name, err), ret);
	}
	if (event.is_retire_latency)
		return bind_latency(binder, event.name, ret);
	if (event.is_per_core && binder->topology->threads_per_core > 1)
		return give_up(
			TML_INPUT_ABSENT,
			"it sums the threads of a core, and a process has no count of its sibling; turn SMT off",
			ret);
	*ret = (struct tml_metric_input){ TML_INPUT_EVENT, event.instances->scale,
					  .instances = event.instances,
					  .instance_count = event.instance_count };
	return choose_boxes(operand, ret);
}

static bool bind_gauge(const struct tml_input_binder *binder, const struct tml_metric *metric,
		       const char *name, struct tml_metric_input *ret)
{
	size_t i = 0;
	while (i < TML_COUNT(gauges) && strcasecmp(name, gauges[i].name) != 0)
		i++;
	if (i == TML_COUNT(gauges))
		return false;
	*ret = (struct tml_metric_input){ TML_INPUT_GAUGE, gauges[i].factor,
					  .gauge = gauges[i].gauge };
	// In the top-down spreadsheet, both names of the TSC mean the ticks of one CPU. Elsewhere
	// one is a frequency, and the other a sum over all CPUs.
	if (metric->is_tma && ret->gauge == TML_GAUGE_TSC_HERTZ)
		ret->gauge = TML_GAUGE_TSC_TICKS;
	else if (!metric->is_tma && ret->gauge == TML_GAUGE_TSC_TICKS)
		ret->factor = (double)binder->topology->cpu_count;
	return true;
}

struct tml_error *tml_input_bind(struct tml_input_binder *binder, const struct tml_metric *metric,
				 const char *core_pmu, const struct tml_operand *operand,
				 struct tml_metric_input *ret)
{
	if (bind_gauge(binder, metric, operand->name, ret))
		return NULL;
	return operand->kind == TML_OPERAND_EVENT ? bind_event(binder, core_pmu, operand, ret)
						  : bind_constant(binder, operand->name, ret);
}

void tml_input_binder_deinit(struct tml_input_binder *binder)
{
	tml_arena_deinit(&binder->arena);
}
