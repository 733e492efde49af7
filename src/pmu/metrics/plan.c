#include "pmu/metrics/plan.h"

#include "base/mishap.h"
#include "pmu/metrics/fit.h"

enum {
	MAX_TRIALS = 100 /**< Of cited metrics, since each takes a whole schedule. */
};

static struct tml_error *find_watchdog(struct tml_platform *platform, struct tml_arena *arena,
				       bool *ret)
{
	// By way of sysfs, so that a copy of another machine's tree does not get this one's
	// setting.
	struct tml_sysfs_file file = { tml_platform_sysfs(platform),
				       "../proc/sys/kernel/nmi_watchdog", arena };
	int64_t setting = 0;
	struct tml_error *err = tml_sysfs_integer(file, 0, 1, &setting);
	*ret = err ? tml_error_code(err) != TML_ERROR_MISSING : setting != 0;
	return tml_only_mishap(err);
}

static struct tml_figure forecast_of(const struct tml_metric_input *input, uint32_t index)
{
	switch (input->kind) {
	case TML_INPUT_NUMBER:
		return (struct tml_figure){ .number = input->factor };
	case TML_INPUT_GAUGE:
	case TML_INPUT_EVENT:
		return (struct tml_figure){ .gap = TML_GAP_PENDING };
	case TML_INPUT_OPTIONAL:
		return (struct tml_figure){ .gap = TML_GAP_OPTIONAL_INPUT, .input = index };
	default:
		return (struct tml_figure){ .gap = TML_GAP_INPUT, .input = index };
	}
}

static struct tml_error *bind_terms(struct tml_metric_plan *plan,
				    struct tml_planned_metric *planned)
{
	TML_AUTO_FREE bool *needs = calloc(planned->term_count + 1, sizeof(*needs));
	if (!needs)
		return tml_error_nomem();
	for (uint32_t i = 0; i < planned->term_count; i++) {
		const struct tml_operand *operand = &planned->rule.operands.data[i];
		struct tml_metric_term *term = &planned->terms[i];
		term->name = operand->name;
		TML_TRY(tml_input_bind(&plan->binder, planned->metric, planned->core_pmu, operand,
				       &term->input));
		planned->inputs[i] = forecast_of(&term->input, i);
	}
	planned->forecast = tml_formula_find_needs(&planned->rule.formula, planned->inputs, needs);
	for (size_t i = 0; i < planned->term_count; i++)
		planned->terms[i].is_needed = needs[i] && planned->forecast.gap == TML_GAP_PENDING;
	return NULL;
}

/** Counts of one type of core must not be divided by those of all. */
static struct tml_error *keep_to_one_core_type(struct tml_metric_plan *plan,
					       struct tml_planned_metric *planned)
{
	struct tml_pmus cores = { 0 };
	TML_TRY(tml_platform_core_pmus(plan->binder.platform, &cores));
	for (size_t i = 0; i < planned->term_count && !planned->core_pmu; i++) {
		const struct tml_metric_input *input = &planned->terms[i].input;
		if (input->kind != TML_INPUT_EVENT || input->instances->pmu->kind != TML_PMU_CORE ||
		    input->instance_count >= cores.count)
			continue;
		planned->core_pmu = input->instances->pmu->name;
		return bind_terms(plan, planned);
	}
	return NULL;
}

static bool add_want(struct tml_metric_plan *plan, const struct tml_pmu_instance *instance,
		     const char *text)
{
	struct tml_want want = { instance, text, .bundle = (uint32_t)plan->metrics.count };
	return instance && tml_vec_push(&plan->wants, want);
}

static struct tml_error *add_wants(struct tml_metric_plan *plan, struct tml_metric_term *term)
{
	const struct tml_pmu_instance *instances = term->input.instances;
	term->first_want = plan->wants.count;
	for (size_t i = 0; i < term->input.instance_count; i++) {
		if (!add_want(plan, &instances[i], term->name))
			return tml_error_nomem();
	}
	for (size_t i = 0; i < term->input.instance_count; i++) {
		if (instances[i].constraint.needs_slots &&
		    !add_want(plan, tml_slots_for(&instances[i], &plan->binder.arena),
			      "TOPDOWN.SLOTS"))
			return tml_error_nomem();
	}
	return NULL;
}

static struct tml_error *add_metric(struct tml_metric_plan *plan, const struct tml_metric *metric)
{
	struct tml_planned_metric empty = { metric, .core_pmu = metric->file->core_pmu };
	if (!tml_vec_push(&plan->metrics, empty))
		return tml_error_nomem();
	struct tml_planned_metric *planned = &plan->metrics.data[plan->metrics.count - 1];
	TML_TRY(tml_rule_of_value(metric, &planned->rule));
	size_t count = planned->term_count = planned->rule.operands.count;
	planned->terms = tml_arena_array(&plan->binder.arena, count + 1, sizeof(*planned->terms));
	planned->inputs = tml_arena_array(&plan->binder.arena, count + 1, sizeof(*planned->inputs));
	if (!planned->terms || !planned->inputs)
		return tml_error_nomem();
	TML_TRY(bind_terms(plan, planned));
	TML_TRY(keep_to_one_core_type(plan, planned));
	for (size_t i = 0; i < count; i++) {
		if (planned->terms[i].is_needed)
			TML_TRY(add_wants(plan, &planned->terms[i]));
	}
	return NULL;
}

/** A catalogue may lack an event that a metric file cites, which must not spoil a whole group. */
static struct tml_error *add_chosen(struct tml_metric_plan *plan, struct tml_metric_choice choice)
{
	TML_TRY(add_metric(plan, choice.metric));
	struct tml_planned_metric *planned = &plan->metrics.data[plan->chosen_count++];
	const struct tml_metric_term *term = tml_metric_lacking_term(planned, planned->forecast);
	if (choice.is_named && term && term->input.kind == TML_INPUT_UNKNOWN)
		return tml_metric_error(choice.metric,
					planned->rule.operands.data[planned->forecast.input].place,
					"%s: %s", term->name, term->input.problem);
	return tml_rule_of_threshold(choice.metric, &planned->threshold);
}

static struct tml_error *reschedule(struct tml_metric_plan *plan)
{
	plan->schedule.members.count = 0;
	return tml_schedule_make(plan->wants.data, plan->wants.count, plan->opts, &plan->schedule);
}

static uint32_t group_count(const struct tml_metric_plan *plan)
{
	size_t count = plan->schedule.members.count;
	return count ? plan->schedule.members.data[count - 1].group : 0;
}

/** Leaves the schedule out of date. */
static struct tml_error *add_within(struct tml_metric_plan *plan, const struct tml_metric *metric,
				    uint32_t max_groups)
{
	size_t want_count = plan->wants.count;
	TML_TRY(add_metric(plan, metric));
	TML_TRY(reschedule(plan));
	if (group_count(plan) > max_groups) {
		tml_rule_deinit(&plan->metrics.data[--plan->metrics.count].rule);
		plan->wants.count = want_count;
	}
	return NULL;
}

/** A further group would cost every value some accuracy, which a verdict is not worth. */
static struct tml_error *add_cited(struct tml_metric_plan *plan)
{
	uint32_t max_groups = group_count(plan), trials = 0;
	for (size_t i = 0; i < plan->chosen_count; i++) {
		const struct tml_rule threshold =
			plan->metrics.data[i].threshold; // adding moves it
		tml_vec_each(operand, &threshold.operands) {
			if (!tml_metric_plan_find(plan, operand->metric) && trials++ < MAX_TRIALS)
				TML_TRY(add_within(plan, operand->metric, max_groups));
		}
	}
	return trials ? reschedule(plan) : NULL;
}

struct tml_error *tml_metric_plan_make(struct tml_platform *platform, const char *const *lists,
				       size_t count, struct tml_metric_plan *ret)
{
	ret->binder.platform = platform;
	TML_TRY(tml_metric_library_open(platform, &ret->library));
	TML_TRY(tml_platform_topology(platform, &ret->binder.topology));
	ret->opts.has_smt = ret->binder.topology->threads_per_core > 1;
	TML_TRY(find_watchdog(platform, &ret->binder.arena, &ret->opts.has_watchdog));
	TML_AUTO(tml_vec_deinit) struct tml_metric_choices choices = { 0 };
	for (size_t i = 0; i < count; i++)
		TML_TRY(tml_metrics_choose(&ret->library, lists[i], &choices));
	tml_vec_each(choice, &choices.list)
		TML_TRY(add_chosen(ret, *choice));
	TML_TRY(reschedule(ret));
	return add_cited(ret);
}

struct tml_planned_metric *tml_metric_plan_find(const struct tml_metric_plan *plan,
						const struct tml_metric *metric)
{
	tml_vec_each(planned, &plan->metrics) {
		if (planned->metric == metric)
			return planned;
	}
	return NULL;
}

void tml_metric_plan_deinit(struct tml_metric_plan *plan)
{
	tml_vec_each(planned, &plan->metrics) {
		tml_rule_deinit(&planned->rule);
		tml_rule_deinit(&planned->threshold);
	}
	tml_vec_deinit(&plan->metrics);
	tml_vec_deinit(&plan->wants);
	tml_vec_deinit(&plan->schedule);
	tml_input_binder_deinit(&plan->binder);
	tml_metric_library_deinit(&plan->library);
}
