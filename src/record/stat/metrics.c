#include "record/stat/metrics.h"

#include "base/buf.h"
#include "record/stat/energy.h"
#include "record/stat/tsc.h"

/** What the inputs of a value were, as far as its reader must know. */
struct basis {
	struct tml_count least_counted;
	bool is_of_target, is_of_machine, is_of_cores;
	bool is_typical, lacks_kernel;
};

static bool is_energy(enum tml_gauge gauge)
{
	return gauge == TML_GAUGE_PACKAGE_JOULES || gauge == TML_GAUGE_RAM_JOULES;
}

static enum tml_rapl_domain domain_of(enum tml_gauge gauge)
{
	return gauge == TML_GAUGE_RAM_JOULES ? TML_RAPL_RAM : TML_RAPL_PACKAGE;
}

static bool read_gauge(const struct tml_stat_metrics *self, const struct tml_stat *stat,
		       enum tml_gauge gauge, long double *ret)
{
	if (is_energy(gauge))
		return tml_stat_energy_of(&stat->energy, domain_of(gauge), ret) &&
		       !stat->energy.gap;
	long double seconds = (long double)stat->duration_ns / TML_NS_PER_S;
	*ret = gauge == TML_GAUGE_SECONDS
		       ? seconds
		       : self->tsc_hertz * (gauge == TML_GAUGE_TSC_TICKS ? seconds : 1);
	return *ret > 0;
}

static long double share_of(struct tml_count count)
{
	return count.enabled_ns ? (long double)count.running_ns / count.enabled_ns : 1;
}

static bool read_event(const struct tml_stat_metrics *self, struct tml_stat *stat,
		       const struct tml_metric_term *term, struct basis *basis, long double *ret)
{
	struct tml_bank_sum sum = { 0 };
	for (size_t i = 0; i < term->input.instance_count; i++) {
		size_t member = self->plan.wants.data[term->first_want + i].member;
		const struct tml_bank_counter *counter =
			&stat->bank.counters.data[self->first_counter + member];
		for (size_t j = 0; j < counter->part_count; j++)
			tml_bank_sum_add(&sum, counter, &counter->parts[j]);
	}
	if (!basis->least_counted.enabled_ns ||
	    share_of(sum.count) < share_of(basis->least_counted))
		basis->least_counted = sum.count;
	enum tml_pmu_kind kind = term->input.instances->pmu->kind;
	basis->is_of_machine |= kind == TML_PMU_UNCORE;
	basis->is_of_target |= kind != TML_PMU_UNCORE;
	basis->is_of_cores |= kind == TML_PMU_CORE;
	basis->lacks_kernel |= sum.lacks_kernel;
	bool is_counted = tml_bank_sum_value(&sum, ret);
	tml_stat_explain_gap(stat, term->name, sum.gap);
	return is_counted;
}

static struct tml_figure evaluate(const struct tml_stat_metrics *self, struct tml_stat *stat,
				  struct tml_planned_metric *planned, struct basis *basis)
{
	for (uint32_t i = 0; i < planned->term_count; i++) {
		const struct tml_metric_term *term = &planned->terms[i];
		const struct tml_metric_input *input = &term->input;
		bool is_gauge = input->kind == TML_INPUT_GAUGE;
		basis->is_typical |= term->is_needed && input->is_typical;
		if (!term->is_needed || (!is_gauge && input->kind != TML_INPUT_EVENT))
			continue;
		basis->is_of_machine |= is_gauge && is_energy(input->gauge);
		long double amount = 0;
		bool is_read = is_gauge ? read_gauge(self, stat, input->gauge, &amount)
					: read_event(self, stat, term, basis, &amount);
		planned->inputs[i] =
			(struct tml_figure){ (double)(amount * input->factor),
					     is_read ? TML_GAP_NONE : TML_GAP_INPUT, i };
	}
	return tml_formula_evaluate(&planned->rule.formula, planned->inputs);
}

static void describe_gap(const struct tml_planned_metric *planned, struct tml_figure figure,
			 const struct basis *basis, struct tml_buf *note)
{
	const struct tml_metric_term *term = tml_metric_lacking_term(planned, figure);
	if (term)
		tml_buf_printf(note, "it needs %s", term->name);
	else if (planned->core_pmu && basis->is_of_cores && !basis->least_counted.enabled_ns)
		tml_buf_printf(note, "nothing ran on %s", planned->core_pmu);
	else if (figure.gap == TML_GAP_DIVISION_BY_ZERO)
		tml_buf_puts(note, "it divides by zero");
	else
		tml_buf_puts(note,
			     figure.gap == TML_GAP_OVERFLOW ? "it overflows" : "it does not apply");
}

static void describe_basis(const struct tml_stat_metrics *self,
			   const struct tml_planned_metric *planned, const struct basis *basis,
			   struct tml_buf *note)
{
	bool wants_whole_cores = self->plan.opts.has_smt && planned->metric->is_per_core;
	const struct {
		bool applies;
		const char *text;
	} remarks[] = {
		{ basis->is_of_machine && !basis->is_of_target, "all processes" },
		{ basis->is_of_machine && basis->is_of_target, "partly all processes" },
		{ basis->is_of_cores && wants_whole_cores, "meant for whole cores" },
		{ basis->is_typical, "typical latencies" },
		{ basis->lacks_kernel, "user mode only" },
	};
	if (basis->is_of_cores && planned->core_pmu)
		tml_buf_printf(note, "on %s only", planned->core_pmu);
	for (size_t i = 0; i < TML_COUNT(remarks); i++) {
		if (remarks[i].applies)
			tml_buf_printf(note, "%s%s", note->size ? "; " : "", remarks[i].text);
	}
}

static struct tml_error *measure(struct tml_stat_metrics *self, struct tml_stat *stat,
				 struct tml_planned_metric *planned, struct tml_stat_line *ret)
{
	struct basis basis = { 0 };
	struct tml_figure figure = evaluate(self, stat, planned, &basis);
	TML_AUTO(tml_buf_deinit) struct tml_buf note = { 0 };
	if (figure.gap)
		describe_gap(planned, figure, &basis, &note);
	else
		describe_basis(self, planned, &basis, &note);
	uint32_t id = tml_intern_add(&self->notes, tml_text_of(tml_buf_string(&note)));
	const char *text = tml_intern_text(&self->notes, id).data;
	*ret = (struct tml_stat_line){
		.name = planned->metric->name,
		.unit = planned->metric->unit,
		.gap = figure.gap ? text : NULL,
		.value = figure.number,
		.note = text,
		.has_count = basis.least_counted.enabled_ns != 0,
		.count = basis.least_counted,
		.is_metric = true,
		.level = planned->metric->level,
	};
	return id ? tml_buf_check(&note) : tml_error_nomem();
}

/** By the means so far, so that the verdict of the last run is that of them all. */
static struct tml_error *judge(struct tml_stat_metrics *self, struct tml_rule *threshold,
			       struct tml_stat_line *line)
{
	if (tml_rule_is_empty(threshold) || line->gap)
		return NULL;
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_figure) inputs = { 0 };
	tml_vec_each(operand, &threshold->operands) {
		const struct tml_planned_metric *cited =
			tml_metric_plan_find(&self->plan, operand->metric);
		const struct tml_spread *result =
			cited ? &self->results.data[cited - self->plan.metrics.data] : NULL;
		struct tml_figure input = { .gap = TML_GAP_INPUT };
		if (result && result->runs)
			input = (struct tml_figure){
				.number = (double)tml_spread_mean(result).value
			};
		if (!tml_vec_push(&inputs, input))
			return tml_error_nomem();
	}
	struct tml_figure verdict = tml_formula_evaluate(&threshold->formula, inputs.data);
	line->has_verdict = !verdict.gap;
	line->is_flagged = verdict.number != 0;
	return NULL;
}

static struct tml_error *add_lines(struct tml_stat_source *source, struct tml_stat *stat,
				   struct tml_stat_lines *lines)
{
	struct tml_stat_metrics *self = TML_CONTAINER(source, struct tml_stat_metrics, source);
	struct tml_metric_plan *plan = &self->plan;
	size_t first_line = lines->list.count;
	if (!stat->opts.runs)
		self->results.count = 0;
	for (size_t i = 0; i < plan->metrics.count; i++) {
		struct tml_stat_line line;
		TML_TRY(measure(self, stat, &plan->metrics.data[i], &line));
		if (!tml_vec_cover(&self->results, i))
			return tml_error_nomem();
		tml_spread_add(&self->results.data[i], &line);
		if (i < plan->chosen_count)
			tml_stat_lines_add(lines, line);
	}
	for (size_t i = 0; first_line + i < lines->list.count; i++)
		TML_TRY(judge(self, &plan->metrics.data[i].threshold,
			      &lines->list.data[first_line + i]));
	return NULL;
}

static struct tml_error *add_groups(struct tml_stat *stat, const struct tml_schedule *schedule)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_bank_event) group = { 0 };
	tml_vec_each(member, &schedule->members) {
		const struct perf_event_attr *attr = &member->instance->attr;
		struct tml_bank_event event = { member->text, member->instance,
						.has_privilege = attr->exclude_user ||
								 attr->exclude_kernel };
		if (!tml_vec_push(&group, event))
			return tml_error_nomem();
		bool is_last = member + 1 == schedule->members.data + schedule->members.count;
		if (!is_last && member[1].group == member->group)
			continue;
		TML_TRY(tml_bank_add_group(&stat->bank, group.data, group.count));
		group.count = 0;
	}
	return NULL;
}

/** Sets @p is_ready to whether the gauge can be read. If it cannot, the stat will say why. */
static struct tml_error *prepare_gauge(struct tml_stat_metrics *self, struct tml_stat *stat,
				       const struct tml_metric_term *term, bool *is_ready)
{
	enum tml_gauge gauge = term->input.gauge;
	*is_ready = true;
	if (is_energy(gauge)) {
		TML_TRY(tml_stat_want_energy(stat));
		*is_ready =
			tml_stat_energy_of(&stat->energy, domain_of(gauge), &(long double){ 0 });
		if (!*is_ready && stat->energy.zones.count)
			tml_stat_gaps_add(
				&stat->gaps, term->name,
				"this CPU has no meter for it; '-e energy' shows those that it has");
	} else if (gauge != TML_GAUGE_SECONDS) {
		self->tsc_hertz = self->tsc_hertz ? self->tsc_hertz : tml_tsc_hertz();
		*is_ready = self->tsc_hertz != 0;
		if (!*is_ready)
			tml_stat_gaps_add(&stat->gaps, term->name,
					  "only x86 has a time-stamp counter");
	}
	return NULL;
}

static struct tml_error *prepare(struct tml_stat_metrics *self, struct tml_stat *stat,
				 const struct tml_planned_metric *planned, bool is_chosen)
{
	bool needs_no_counter = is_chosen;
	for (size_t i = 0; i < planned->term_count; i++) {
		const struct tml_metric_term *term = &planned->terms[i];
		bool is_ready = !term->is_needed || term->input.kind != TML_INPUT_EVENT;
		if (term->is_needed && term->input.kind == TML_INPUT_GAUGE)
			TML_TRY(prepare_gauge(self, stat, term, &is_ready));
		needs_no_counter &= is_ready;
	}
	const struct tml_metric_term *lacking = tml_metric_lacking_term(planned, planned->forecast);
	if (lacking && is_chosen)
		tml_stat_gaps_add(&stat->gaps, lacking->name, lacking->input.problem);
	stat->needs_no_counter |= needs_no_counter && !lacking;
	return NULL;
}

struct tml_error *tml_stat_add_metrics(struct tml_stat *stat, const char *const *lists,
				       size_t count, struct tml_stat_metrics *ret)
{
	ret->source.add_lines = add_lines;
	ret->first_counter = stat->bank.counters.count;
	stat->has_metrics = true;
	TML_TRY(tml_metric_plan_make(stat->opts.platform, lists, count, &ret->plan));
	for (size_t i = 0; i < ret->plan.metrics.count; i++)
		TML_TRY(prepare(ret, stat, &ret->plan.metrics.data[i], i < ret->plan.chosen_count));
	TML_TRY(add_groups(stat, &ret->plan.schedule));
	return tml_stat_add_source(stat, &ret->source);
}

void tml_stat_metrics_deinit(struct tml_stat_metrics *metrics)
{
	tml_metric_plan_deinit(&metrics->plan);
	tml_vec_deinit(&metrics->results);
	tml_intern_deinit(&metrics->notes);
}
