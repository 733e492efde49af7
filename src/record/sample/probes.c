#include "record/sample/probes.h"

#include <time.h>

#include "base/file.h"
#include "record/counter.h"
#include "record/descriptors.h"
#include "record/syscall.h"

#define NO_COUNTER SIZE_MAX

enum {
	/** To open events on all threads of a process, between two of its forks. */
	ATTEMPTS = 10,
};

struct opening {
	struct tml_probes *probes;
	const struct tml_sample_plan *plan;
	const struct tml_target *target;
	const struct tml_rings *rings;

	pid_t tid;
	size_t ring;
	size_t counter; // that was being opened, if one was
};

static struct perf_event_attr software(uint64_t config)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE, .config = config };
}

static void ask_for_samples(const struct opening *at, struct perf_event_attr *attr)
{
	const struct tml_sample_plan *plan = at->plan;
	attr->disabled = 1;
	attr->enable_on_exec = at->target->spec.command != NULL;
	attr->sample_id_all = 1;
	attr->sample_type |= TML_SAMPLE_TYPE;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING |
			    (plan->counts_losses ? TML_FORMAT_LOST : 0) |
			    (attr->sample_type & PERF_SAMPLE_READ ? PERF_FORMAT_GROUP : 0);
	if (!attr->sample_period) {
		attr->freq = 1;
		attr->sample_freq = plan->rate_hz;
	}
	attr->exclude_callchain_kernel = !plan->has_kernel_mode;
	if (plan->registers) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = plan->registers->kernel_mask;
	}
	if (plan->copy_size) {
		attr->sample_type |= PERF_SAMPLE_STACK_USER;
		attr->sample_stack_user = plan->copy_size;
		attr->exclude_callchain_user = 1;
	}
}

static struct tml_error *connect_to_ring(const struct opening *at, int fd, const char *name)
{
	uint64_t id = 0;
	int result = tml_sys_perf_control(fd, PERF_EVENT_IOC_SET_OUTPUT,
					  (unsigned long)at->rings->list[at->ring].fd);
	if (!result)
		result = tml_sys_perf_control(fd, PERF_EVENT_IOC_ID, (uintptr_t)&id);
	if (result)
		return tml_error_os(-result, "cannot receive the samples of %s", name);
	return tml_map_set(&at->probes->by_id, id, at->probes->list.count) ? NULL
									   : tml_error_nomem();
}

/** Adds no probe if the thread has ended. @p leader is a member's. */
static struct tml_error *open_probe(const struct opening *at, enum tml_probe_role role,
				    const char *name, struct perf_event_attr attr,
				    struct tml_probe *leader)
{
	if (role != TML_PROBE_MEMBER)
		ask_for_samples(at, &attr);
	attr.inherit = attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	if (!at->plan->has_kernel_mode && !attr.exclude_user)
		attr.exclude_kernel = attr.exclude_hv = 1;
	struct tml_counter_spec spec = { name, attr, at->tid, (int)at->plan->cpus.ids[at->ring],
					 .leader_fd = leader ? leader->fd : -1 };
	struct tml_probe probe = { .role = role, .ring = at->ring };
	TML_TRY(tml_counter_open(&spec, &probe.fd));
	if (probe.fd < 0)
		return NULL;
	probe.counters = at->counter == NO_COUNTER ? 0 : UINT32_C(1) << at->counter;
	at->probes->list.data[at->probes->list.count++] = probe;
	if (!leader)
		return connect_to_ring(at, probe.fd, name);
	leader->counters |= probe.counters;
	return NULL;
}

/** NULL if the counter is not for this CPU's type of core. */
static const struct tml_pmu_instance *instance_at(const struct opening *at)
{
	const struct tml_pmu_event *event = &at->plan->counters.data[at->counter];
	for (size_t i = 0; i < event->instance_count; i++) {
		if (tml_pmu_runs_on(&event->instances[i], at->plan->cpus.ids[at->ring]))
			return &event->instances[i];
	}
	return NULL;
}

static struct tml_error *open_trigger(struct opening *at)
{
	const struct tml_sample_plan *plan = at->plan;
	struct perf_event_attr attr = software(PERF_COUNT_SW_CPU_CLOCK);
	at->counter = plan->is_by_cycles ? 0 : NO_COUNTER;
	if (plan->is_by_cycles) {
		const struct tml_pmu_instance *cycles = instance_at(at);
		if (!cycles)
			return tml_error_new(TML_ERROR_MISSING, "not every CPU counts cycles");
		attr = cycles->attr;
		attr.exclude_guest = 1; // which Apple's PMU insists on
	}
	attr.sample_type = tml_sample_plan_has_group(plan) ? PERF_SAMPLE_READ : 0;
	attr.context_switch = attr.task = attr.comm = attr.comm_exec = attr.mmap = attr.mmap2 = 1;
	attr.build_id = plan->gives_build_ids;
	return open_probe(at, TML_PROBE_TRIGGER, tml_sample_plan_trigger(plan), attr, NULL);
}

static struct tml_error *open_counter(const struct opening *at, struct tml_probe *trigger)
{
	const struct tml_pmu_instance *instance = instance_at(at);
	if (!instance)
		return NULL;
	const char *name = at->plan->counters.data[at->counter].text;
	struct perf_event_attr attr = instance->attr;
	if (!at->plan->reads_groups)
		return open_probe(at, TML_PROBE_SOLO, name, attr, NULL);
	// A member only counts, whatever its qualifiers say of sampling.
	attr.sample_period = attr.freq = attr.precise_ip = 0;
	return open_probe(at, TML_PROBE_MEMBER, name, attr, trigger);
}

static struct tml_error *open_place(struct opening *at)
{
	const struct tml_sample_plan *plan = at->plan;
	size_t first = at->probes->list.count;
	TML_TRY(open_trigger(at));
	if (at->probes->list.count == first)
		return NULL;
	for (at->counter = plan->is_by_cycles; at->counter < plan->counters.count; at->counter++)
		TML_TRY(open_counter(at, &at->probes->list.data[first]));
	at->counter = NO_COUNTER;
	if (!plan->has_wait_stacks)
		return NULL;
	struct perf_event_attr attr = software(PERF_COUNT_SW_CONTEXT_SWITCHES);
	attr.sample_period = 1;
	return open_probe(at, TML_PROBE_WAIT, "context-switches", attr, NULL);
}

static struct tml_error *open_all(struct opening *at)
{
	const struct tml_sample_plan *plan = at->plan;
	tml_probes_close(at->probes);
	size_t each = !plan->is_by_cycles + plan->counters.count + plan->has_wait_stacks;
	size_t total = each * plan->cpus.count * at->target->threads.count;
	at->counter = NO_COUNTER;
	TML_TRY(tml_descriptors_reserve(total + plan->cpus.count)); // and a file for each CPU
	if (!tml_vec_reserve(&at->probes->list, total))
		return tml_error_nomem();
	tml_vec_each(thread, &at->target->threads) {
		at->tid = thread->tid;
		for (at->ring = 0; at->ring < plan->cpus.count; at->ring++)
			TML_TRY(open_place(at));
	}
	return NULL;
}

static struct tml_error *open_what_is_allowed(struct opening *at, struct tml_sample_plan *plan,
					      const struct tml_record_spec *spec)
{
	for (;;) {
		TML_AUTO(tml_error_drop) struct tml_error *err = open_all(at);
		if (!err || tml_error_code(err) != TML_ERROR_MISSING || at->counter == NO_COUNTER)
			return TML_TAKE(err);
		if (at->counter || !plan->is_by_cycles || !plan->may_drop_cycles)
			tml_warn(spec->monitor, "%s; recording without it", tml_error_message(err));
		tml_sample_plan_drop(plan, at->counter);
	}
}

struct tml_error *tml_probes_open(struct tml_probes *probes, struct tml_sample_plan *plan,
				  const struct tml_record_spec *spec, struct tml_target *target,
				  const struct tml_rings *rings)
{
	struct opening at = { probes, plan, target, .rings = rings };
	bool has_grown = true;
	for (int attempt = 0; has_grown && attempt < ATTEMPTS; attempt++) {
		if (attempt)
			TML_TRY(tml_target_prepare(target));
		TML_TRY(open_what_is_allowed(&at, plan, spec));
		TML_TRY(tml_target_has_grown(target, &has_grown));
	}
	if (has_grown)
		tml_warn(spec->monitor, "threads kept starting while their events were opened, so "
					"some may be missing; record the command from its start");
	return NULL;
}

struct tml_error *tml_probes_control(const struct tml_probes *probes, unsigned long request)
{
	tml_vec_each(probe, &probes->list) {
		int result = probe->role == TML_PROBE_MEMBER
				     ? 0
				     : tml_sys_perf_control(probe->fd, request, 0);
		if (result)
			return tml_error_os(-result, "cannot start or stop sampling");
	}
	return NULL;
}

struct tml_error *tml_probe_read(const struct tml_probe *probe, const struct tml_sample_plan *plan,
				 struct tml_probe_totals *ret)
{
	// Alone: the count, the time and the losses. A group: its size, the time, and then the
	// count and the losses of each member.
	uint64_t words[2 + 2 * (1 + TML_MAX_SAMPLE_COUNTERS)];
	size_t count = 2 + plan->counts_losses, lost_index = 2;
	if (tml_probe_has_group(probe, plan)) {
		size_t members = !plan->is_by_cycles + (size_t)__builtin_popcount(probe->counters);
		count = 2 + (1 + plan->counts_losses) * members;
		lost_index = 3;
	}
	TML_TRY(tml_counter_read_words(probe->fd, "a sampled event", words, count));
	*ret = (struct tml_probe_totals){ words[1], plan->counts_losses ? words[lost_index] : 0 };
	return NULL;
}

void tml_probes_close(struct tml_probes *probes)
{
	tml_vec_each(probe, &probes->list)
		tml_close(&probe->fd);
	tml_vec_deinit(&probes->list);
	tml_map_deinit(&probes->by_id);
}
