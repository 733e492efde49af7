#include "record/stat/counts.h"

struct source {
	struct tml_stat_source source;
	struct tml_stat_event wanted;
	const char *note; /**< NULL, or the one type of core on which it counts. */
};

/** Which parts make one line. */
struct cut {
	size_t first, count; /**< Of the instances. */
	int32_t socket;	     /**< -1: any. */
};

static const struct tml_bank_counter *counter_of(const struct source *self,
						 const struct tml_stat *stat, size_t instance)
{
	return &stat->bank.counters.data[self->wanted.counters[instance]];
}

static struct tml_bank_sum sum_of(const struct source *self, const struct tml_stat *stat,
				  struct cut cut)
{
	struct tml_bank_sum sum = { 0 };
	for (size_t i = cut.first; i < cut.first + cut.count; i++) {
		const struct tml_bank_counter *counter = counter_of(self, stat, i);
		for (size_t j = 0; j < counter->part_count; j++) {
			if (cut.socket < 0 || counter->parts[j].socket == cut.socket)
				tml_bank_sum_add(&sum, counter, &counter->parts[j]);
		}
	}
	return sum;
}

static uint64_t scope_of(const struct tml_pmu_instance *first, size_t count, bool lacks_kernel)
{
	const struct perf_event_attr *attr = &first->attr;
	unsigned modes = attr->exclude_user | (attr->exclude_kernel || lacks_kernel) << 1 |
			 attr->exclude_host << 2;
	return (uint64_t)first->pmu->type << 32 | count << 3 | modes;
}

static struct tml_stat_line line_of(const struct source *self, const struct tml_stat *stat,
				    struct cut cut)
{
	const struct tml_pmu_instance *first = &self->wanted.event.instances[cut.first];
	struct tml_bank_sum sum = sum_of(self, stat, cut);
	bool is_energy = strcmp(first->unit, "Joules") == 0;
	struct tml_stat_line line = {
		.name = self->wanted.event.text,
		.pmu = first->pmu->name,
		.unit = is_energy ? "J" : first->unit,
		.has_socket = cut.socket >= 0,
		.socket = (uint32_t)cut.socket,
		.is_whole = first->scale == 1,
		.note = sum.lacks_kernel ? "user mode only" : self->note,
		.has_count = !sum.lacks_part,
		.count = sum.count,
		.role = is_energy ? TML_ROLE_ENERGY : tml_stat_role_of(&first->attr),
		.scope = scope_of(first, cut.count, sum.lacks_kernel),
	};
	if (tml_bank_sum_value(&sum, &line.value))
		line.value *= first->scale;
	line.gap = sum.gap;
	return line;
}

/** The least socket of the cut's parts that is above the cut's own, or -1. */
static int32_t next_socket(const struct source *self, const struct tml_stat *stat, struct cut cut)
{
	int32_t next = -1;
	for (size_t i = cut.first; i < cut.first + cut.count; i++) {
		const struct tml_bank_counter *counter = counter_of(self, stat, i);
		for (size_t j = 0; j < counter->part_count; j++) {
			int32_t socket = counter->parts[j].socket;
			if (socket > cut.socket && (next < 0 || socket < next))
				next = socket;
		}
	}
	return next;
}

static struct tml_error *add_lines(struct tml_stat_source *source, struct tml_stat *stat,
				   struct tml_stat_lines *lines)
{
	const struct source *self = TML_CONTAINER(source, struct source, source);
	size_t total = self->wanted.event.instance_count;
	struct cut cut = { 0, stat->opts.grouping == TML_STAT_BY_PMU ? 1 : total, -1 };
	for (; cut.first < total; cut.first += cut.count) {
		if (stat->opts.grouping == TML_STAT_BY_EVENT || next_socket(self, stat, cut) < 0) {
			tml_stat_lines_add(lines, line_of(self, stat, cut));
			continue;
		}
		while ((cut.socket = next_socket(self, stat, cut)) >= 0)
			tml_stat_lines_add(lines, line_of(self, stat, cut));
	}
	return NULL;
}

/** Says what a count covers, where that is not just the target. */
static struct tml_error *make_note(struct tml_stat *stat, struct source *self)
{
	const struct tml_pmu_event *event = &self->wanted.event;
	const struct tml_pmu *pmu = event->instances->pmu;
	struct tml_pmus cores = { 0 };
	if (pmu->kind == TML_PMU_UNCORE)
		self->note = "all processes";
	else if (pmu->kind == TML_PMU_CORE)
		TML_TRY(tml_platform_core_pmus(stat->opts.platform, &cores));
	if (cores.count <= event->instance_count)
		return NULL;
	self->note = event->instance_count > 1
			     ? "on some types of core only"
			     : tml_arena_printf(&stat->arena, "on %s only", pmu->name);
	return self->note ? NULL : tml_error_nomem();
}

struct tml_error *tml_stat_add_counts(struct tml_stat *stat, const struct tml_pmu_event *event,
				      struct tml_stat_event **ret)
{
	struct source *self = tml_arena_alloc(&stat->arena, sizeof(*self));
	size_t *counters = tml_arena_array(&stat->arena, event->instance_count, sizeof(*counters));
	if (!self || !counters)
		return tml_error_nomem();
	*self = (struct source){ .source = { add_lines }, .wanted = { *event, counters } };
	*ret = &self->wanted;
	TML_TRY(make_note(stat, self));
	return tml_stat_add_source(stat, &self->source);
}
