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
	{ "FREERUN_PKG_ENERGY_STATUS", TML_GAUGE_PACKAGE_JOULES, 1e6 / 61 },
	{ "UNC_PKG_ENERGY_STATUS", TML_GAUGE_PACKAGE_JOULES, 1e6 / 61 },
	{ "FREERUN_DRAM_ENERGY_STATUS", TML_GAUGE_RAM_JOULES, 1e6 / 15.6 },
};

static bool bind_gauge(const struct tml_metric *metric, const char *name,
		       struct tml_metric_input *ret)
{
	for (size_t i = 0; i < TML_COUNT(gauges); i++) {
		if (strcasecmp(name, gauges[i].name) != 0)
			continue;
		*ret = (struct tml_metric_input){ TML_INPUT_GAUGE, gauges[i].factor,
						  .gauge = gauges[i].gauge };
		// The top-down spreadsheet divides this "frequency" by the duration.
		if (ret->gauge == TML_GAUGE_TSC_HERTZ && metric->is_tma)
			ret->gauge = TML_GAUGE_TSC_TICKS;
		return true;
	}
	return false;
}

static struct tml_error *give_number(double number, struct tml_metric_input *ret)
{
	*ret = (struct tml_metric_input){ TML_INPUT_NUMBER, .factor = number };
	return NULL;
}

/** Consumes @p cause. */
static struct tml_error *give_up(struct tml_input_binder *binder, enum tml_input_kind kind,
				 struct tml_error *cause, struct tml_metric_input *ret)
{
	const char *problem = tml_arena_printf(&binder->arena, "%s", tml_error_message(cause));
	tml_error_destroy(cause);
	*ret = (struct tml_metric_input){ kind, .problem = problem };
	return problem ? NULL : tml_error_nomem();
}

static struct tml_error *bind_cha_count(struct tml_input_binder *binder,
					struct tml_metric_input *ret)
{
	struct tml_pmus boxes = { 0 };
	TML_TRY(tml_platform_pmus(binder->platform, "uncore_cha", &boxes));
	if (boxes.count)
		return give_number((double)boxes.count, ret);
	struct tml_error *cause = tml_error_new(
		TML_ERROR_MISSING, "CHAS_PER_SOCKET: this machine shows no uncore_cha PMU");
	return give_up(binder, TML_INPUT_ABSENT, cause, ret);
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

	const struct tml_topology *topology = NULL;
	TML_TRY(tml_platform_topology(binder->platform, &topology));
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
	struct tml_error *cause = tml_error_new(
		TML_ERROR_QUERY, "no constant is called '%s'; put its value in its place", name);
	return give_up(binder, TML_INPUT_UNKNOWN, cause, ret);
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
	return NULL;
}

static struct tml_error *bind_latency(struct tml_input_binder *binder, const char *name,
				      struct tml_metric_input *ret)
{
	if (!binder->has_read_latencies)
		TML_TRY(read_latencies(binder));
	binder->has_read_latencies = true;
	double mean = 0;
	if (read_mean(tml_json_get(binder->latencies, name), &mean))
		return give_number(mean, ret);
	struct tml_error *cause = tml_error_new(
		TML_ERROR_MISSING, "Intel gives no retire latency of %s for this model", name);
	return give_up(binder, TML_INPUT_OPTIONAL, cause, ret);
}

static struct tml_error *choose_boxes(struct tml_input_binder *binder,
				      const struct tml_operand *operand,
				      struct tml_metric_input *ret)
{
	// A box is read on every socket. "one_unit" wants one clock, and not their sum.
	const struct tml_pmu *pmu = ret->instances[0].pmu;
	if (pmu->kind == TML_PMU_UNCORE && pmu->cpus.count &&
	    strcasestr(operand->name, ":one_unit"))
		ret->factor /= (double)pmu->cpus.count;
	if (operand->box == TML_ALL_BOXES)
		return NULL;
	if ((size_t)operand->box >= ret->instance_count)
		return give_up(binder, TML_INPUT_ABSENT,
			       tml_error_new(TML_ERROR_MISSING, "%s has no box %d on this machine",
					     operand->name, operand->box),
			       ret);
	ret->instances += operand->box;
	ret->instance_count = 1;
	return NULL;
}

static struct tml_error *check_per_core(struct tml_input_binder *binder, const char *name,
					struct tml_metric_input *ret)
{
	const struct tml_topology *topology = NULL;
	TML_TRY(tml_platform_topology(binder->platform, &topology));
	if (topology->threads_per_core == 1)
		return NULL;
	struct tml_error *cause = tml_error_new(
		TML_ERROR_MISSING,
		"%s is a sum over a core's threads, and a process has no count of its sibling",
		name);
	return give_up(binder, TML_INPUT_ABSENT, cause, ret);
}

static struct tml_error *bind_event(struct tml_input_binder *binder,
				    const struct tml_metric *metric,
				    const struct tml_operand *operand, struct tml_metric_input *ret)
{
	struct tml_resolve_opts opts = { TML_DIALECT_PERFMON, .core_pmu = metric->file->core_pmu };
	struct tml_pmu_event event = { 0 };
	struct tml_error *err = tml_pmu_resolve(binder->platform, operand->name, &opts, &event);
	if (err && tml_error_code(err) == TML_ERROR_MISSING)
		return give_up(binder, TML_INPUT_ABSENT, err, ret);
	if (err && tml_error_code(err) == TML_ERROR_QUERY)
		return give_up(binder, TML_INPUT_UNKNOWN, err, ret);
	TML_TRY(err);
	if (event.is_retire_latency)
		return bind_latency(binder, event.name, ret);
	*ret = (struct tml_metric_input){ TML_INPUT_EVENT, 1, .instances = event.instances,
					  .instance_count = event.instance_count };
	TML_TRY(choose_boxes(binder, operand, ret));
	return event.is_per_core ? check_per_core(binder, operand->name, ret) : NULL;
}

struct tml_error *tml_input_bind(struct tml_input_binder *binder, const struct tml_metric *metric,
				 const struct tml_operand *operand, struct tml_metric_input *ret)
{
	if (bind_gauge(metric, operand->name, ret))
		return NULL;
	return operand->kind == TML_OPERAND_EVENT ? bind_event(binder, metric, operand, ret)
						  : bind_constant(binder, operand->name, ret);
}

void tml_input_binder_deinit(struct tml_input_binder *binder)
{
	tml_arena_deinit(&binder->arena);
}
