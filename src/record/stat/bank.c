#include "record/stat/bank.h"

#include <errno.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/units.h"
#include "record/descriptors.h"
#include "record/refusal.h"
#include "record/socket.h"

enum {
	ATTACH_ATTEMPTS = 5,
};

/** A range of counters. */
struct tml_bank_group {
	size_t first, count;
	const struct tml_pmu *box; /**< NULL: it counts threads. */
};

/** A counter that is open at one site. */
struct tml_bank_member {
	size_t counter;
	int fd;
	struct tml_count total; /**< At the last reading. */
};

/** A group on one thread or CPU: a range of members, of which the first leads. */
struct tml_bank_site {
	const struct tml_bank_group *group;
	pid_t tid;
	int cpu;
	size_t part;
	size_t first, count;
};

static struct tml_error *make_parts(struct tml_bank *bank, const struct tml_pmu *box,
				    struct tml_bank_counter *counter)
{
	counter->part_count = box ? box->cpus.count : 1;
	if (!counter->part_count)
		return tml_error_new(TML_ERROR_DAMAGED, "%s has no CPU to count on; check --sysfs",
				     box->name);
	counter->parts =
		tml_arena_array(&bank->arena, counter->part_count, sizeof(*counter->parts));
	if (!counter->parts)
		return tml_error_nomem();
	counter->parts[0].socket = -1;
	for (size_t i = 0; box && i < counter->part_count; i++) {
		const struct tml_topology *topology = NULL;
		uint32_t socket = 0;
		TML_TRY(tml_platform_topology(bank->platform, &topology));
		TML_TRY(tml_socket_of(topology, box, box->cpus.ids[i], &socket));
		counter->parts[i].socket = (int32_t)socket;
	}
	return NULL;
}

static struct tml_error *watch_if_hybrid(struct tml_bank *bank, const struct tml_pmu *pmu)
{
	struct tml_pmus cores = { 0 };
	if (pmu->kind == TML_PMU_CORE)
		TML_TRY(tml_platform_core_pmus(bank->platform, &cores));
	return cores.count > 1 ? tml_residency_watch(&bank->residency, pmu) : NULL;
}

struct tml_error *tml_bank_add_group(struct tml_bank *bank, const struct tml_bank_event *events,
				     size_t count)
{
	const struct tml_pmu *pmu = events[0].instance->pmu;
	struct tml_bank_group group = { bank->counters.count, count,
					pmu->kind == TML_PMU_UNCORE ? pmu : NULL };
	for (size_t i = 0; i < count; i++) {
		struct tml_bank_counter counter = { .event = events[i] };
		TML_TRY(make_parts(bank, group.box, &counter));
		TML_TRY(watch_if_hybrid(bank, events[i].instance->pmu));
		if (!tml_vec_push(&bank->counters, counter))
			return tml_error_nomem();
	}
	return tml_vec_push(&bank->groups, group) ? NULL : tml_error_nomem();
}

/** Without kernel mode, these would count 0 whatever happens. */
static bool happens_in_kernel(const struct perf_event_attr *attr)
{
	if (attr->type != PERF_TYPE_SOFTWARE)
		return attr->type == PERF_TYPE_TRACEPOINT;
	return attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
	       attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
	       attr->config == PERF_COUNT_SW_CGROUP_SWITCHES;
}

static struct tml_counter_spec spec_of(const struct tml_bank *bank,
				       const struct tml_bank_site *site,
				       const struct tml_bank_event *event)
{
	struct perf_event_attr attr = event->instance->attr;
	bool leads = !site->count, is_on_thread = !site->group->box;
	attr.read_format = TML_COUNTER_FORMAT | (site->group->count > 1 ? PERF_FORMAT_GROUP : 0);
	attr.disabled = leads;
	attr.pinned &= leads;
	attr.exclusive &= leads;
	attr.inherit = is_on_thread;
	attr.enable_on_exec = leads && is_on_thread && bank->is_on_command;
	if (event->wants_max_precise) // a count gains nothing from it
		attr.precise_ip = 0;
	tml_counter_fill_period(&attr, event->instance->period);
	return (struct tml_counter_spec){
		.name = event->name,
		.attr = attr,
		.tid = site->tid,
		.cpu = site->cpu,
		.leader_fd = leads ? -1 : bank->members.data[site->first].fd,
		.may_exclude_kernel =
			is_on_thread && !event->has_privilege && !happens_in_kernel(&attr),
	};
}

static struct tml_error *note_refusal(struct tml_bank *bank, const struct tml_counter_spec *spec,
				      struct tml_bank_counter *counter)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf cause = { 0 };
	tml_refusal_describe(spec, &cause);
	tml_stat_gaps_add(bank->gaps, spec->name, tml_buf_string(&cause));
	counter->gap = spec->refusal == EACCES || spec->refusal == EPERM ? "not permitted"
									 : "not supported";
	return tml_buf_check(&cause);
}

static struct tml_error *open_member(struct tml_bank *bank, struct tml_bank_site *site,
				     size_t index)
{
	struct tml_bank_counter *counter = &bank->counters.data[index];
	if (counter->gap)
		return NULL;
	if (!tml_vec_reserve(&bank->members, bank->members.count + 1))
		return tml_error_nomem();
	struct tml_counter_spec spec = spec_of(bank, site, &counter->event);
	int fd = -1;
	TML_TRY(tml_unless_missing(tml_counter_open(&spec, &fd)));
	if (fd < 0)
		return spec.refusal ? note_refusal(bank, &spec, counter) : NULL;
	// A clock goes on in kernel mode, whatever it excludes.
	counter->lacks_kernel |= spec.attr.exclude_kernel && !tml_counter_is_clock(&spec.attr) &&
				 !counter->event.instance->attr.exclude_kernel;
	bank->members.data[bank->members.count++] =
		(struct tml_bank_member){ .counter = index, .fd = fd };
	site->count++;
	return NULL;
}

static size_t site_count(const struct tml_bank_group *group, const struct tml_target *target)
{
	return group->box ? group->box->cpus.count : target->threads.count;
}

static struct tml_error *open_group(struct tml_bank *bank, const struct tml_bank_group *group,
				    const struct tml_target *target)
{
	for (size_t i = 0; i < site_count(group, target); i++) {
		struct tml_bank_site site = {
			.group = group,
			.tid = group->box ? -1 : target->threads.data[i].tid,
			.cpu = group->box ? (int)group->box->cpus.ids[i] : -1,
			.part = group->box ? i : 0,
			.first = bank->members.count,
		};
		for (size_t j = 0; j < group->count; j++)
			TML_TRY(open_member(bank, &site, group->first + j));
		if (site.count && !tml_vec_push(&bank->sites, site))
			return tml_error_nomem();
	}
	return NULL;
}

static void close_all(struct tml_bank *bank)
{
	tml_vec_each(member, &bank->members)
		close(member->fd);
	bank->members.count = bank->sites.count = 0;
	tml_residency_close(&bank->residency);
	tml_witness_close(&bank->witness);
}

static struct tml_error *open_all(struct tml_bank *bank, struct tml_target *target)
{
	close_all(bank);
	TML_TRY(tml_target_prepare(target));
	uint64_t needed = target->threads.count * tml_residency_fds_per_thread(&bank->residency);
	tml_vec_each(group, &bank->groups)
		needed += group->count * site_count(group, target);
	TML_TRY(tml_descriptors_reserve(needed));
	tml_vec_each(counter, &bank->counters)
		counter->gap = NULL;
	tml_vec_each(group, &bank->groups)
		TML_TRY(open_group(bank, group, target));
	if (bank->is_on_command && bank->sites.count)
		TML_TRY(tml_witness_open(&bank->witness, target));
	return tml_residency_open(&bank->residency, target);
}

struct tml_error *tml_bank_open(struct tml_bank *bank, struct tml_target *target,
				const struct tml_monitor *monitor)
{
	bank->is_on_command = target->spec.command != NULL;
	bool has_grown = true;
	for (int attempt = 0; has_grown && attempt < ATTACH_ATTEMPTS; attempt++) {
		TML_TRY(open_all(bank, target));
		TML_TRY(tml_target_has_grown(target, &has_grown));
	}
	if (has_grown)
		tml_warn(monitor, "the process keeps starting threads, so some may not be counted; "
				  "run it as a command to count them all");
	tml_vec_each(counter, &bank->counters) {
		if (!counter->lacks_kernel)
			continue;
		tml_warn(
			monitor,
			"only user mode may be counted; for the kernel's too, " TML_KERNEL_MODE_REMEDY);
		break;
	}
	return NULL;
}

static const struct tml_bank_member *leader_of(const struct tml_bank *bank,
					       const struct tml_bank_site *site)
{
	return &bank->members.data[site->first];
}

static const char *name_of(const struct tml_bank *bank, const struct tml_bank_site *site)
{
	return bank->counters.data[leader_of(bank, site)->counter].event.name;
}

struct tml_error *tml_bank_start(struct tml_bank *bank)
{
	tml_vec_each(site, &bank->sites) {
		if (site->group->box || !bank->is_on_command)
			TML_TRY(tml_counter_enable(leader_of(bank, site)->fd, name_of(bank, site)));
	}
	return bank->is_on_command ? NULL : tml_residency_start(&bank->residency);
}

static void give_up(struct tml_bank *bank, const struct tml_bank_site *site, const char *gap,
		    const char *cause)
{
	for (size_t i = 0; i < site->count; i++) {
		struct tml_bank_counter *counter =
			&bank->counters.data[leader_of(bank, site)[i].counter];
		counter->gap = gap;
		tml_stat_gaps_add(bank->gaps, counter->event.name, cause);
	}
}

struct tml_error *tml_bank_check(struct tml_bank *bank, const struct tml_target *target,
				 const struct tml_monitor *monitor)
{
	struct tml_testimony testimony;
	TML_TRY(tml_witness_ask(&bank->witness, target, &testimony));
	if (testimony.missed_ns)
		tml_warn(
			monitor,
			"the counts lack at least %s of CPU time: a child of the command " TML_HIDDEN_CAUSE,
			tml_duration_label(testimony.missed_ns).text);
	tml_vec_each(site, &bank->sites) {
		if (testimony.is_hidden && !site->group->box)
			give_up(bank, site, "not permitted", "the command " TML_HIDDEN_CAUSE);
	}
	return NULL;
}

static struct tml_error *read_site(struct tml_bank *bank, const struct tml_bank_site *site)
{
	if (!tml_vec_reserve(&bank->totals, site->count))
		return tml_error_nomem();
	struct tml_count *totals = bank->totals.data;
	int fd = leader_of(bank, site)->fd;
	struct tml_error *err =
		site->group->count > 1
			? tml_counter_read_group(fd, name_of(bank, site), site->count, totals)
			: tml_counter_read(fd, name_of(bank, site), totals);
	if (err) {
		TML_TRY(tml_unless_missing(err));
		give_up(bank, site, "it lost its counter",
			"pinned, it lost its counter to another; pin fewer events");
		return NULL;
	}
	for (size_t i = 0; i < site->count; i++) {
		struct tml_bank_member *member = &bank->members.data[site->first + i];
		struct tml_bank_counter *counter = &bank->counters.data[member->counter];
		if (!tml_count_add(&counter->parts[site->part].count,
				   tml_count_since(totals[i], member->total)))
			counter->gap = TML_BANK_OVERFLOW;
		member->total = totals[i];
	}
	return NULL;
}

struct tml_error *tml_bank_read(struct tml_bank *bank)
{
	tml_vec_each(counter, &bank->counters) {
		for (size_t i = 0; i < counter->part_count; i++)
			counter->parts[i].count = (struct tml_count){ 0 };
	}
	tml_vec_each(site, &bank->sites)
		TML_TRY(read_site(bank, site));
	TML_TRY(tml_residency_read(&bank->residency));
	tml_vec_each(counter, &bank->counters)
		tml_residency_apply(&bank->residency, counter->event.instance->pmu,
				    &counter->parts->count);
	return NULL;
}

void tml_bank_deinit(struct tml_bank *bank)
{
	close_all(bank);
	tml_residency_deinit(&bank->residency);
	tml_vec_deinit(&bank->counters);
	tml_vec_deinit(&bank->groups);
	tml_vec_deinit(&bank->sites);
	tml_vec_deinit(&bank->members);
	tml_vec_deinit(&bank->totals);
	tml_arena_deinit(&bank->arena);
}
