#include "record/stat/residency.h"

#include <unistd.h>

#define NAME "the time on a type of core"

enum {
	/** Events are not read at one instant, so times within a hundredth are the same. */
	TOLERANCE = 100
};

static const struct tml_core_type *find(const struct tml_residency *residency,
					const struct tml_pmu *pmu)
{
	tml_vec_each(type, &residency->types) {
		if (type->pmu == pmu)
			return type;
	}
	return NULL;
}

struct tml_error *tml_residency_watch(struct tml_residency *residency, const struct tml_pmu *pmu)
{
	if (find(residency, pmu) ||
	    tml_vec_push(&residency->types, (struct tml_core_type){ .pmu = pmu }))
		return NULL;
	return tml_error_nomem();
}

uint64_t tml_residency_fds_per_thread(const struct tml_residency *residency)
{
	uint64_t count = 0;
	tml_vec_each(type, &residency->types)
		count += type->pmu->cpus.count;
	return count;
}

static struct tml_error *open_clock(struct tml_core_type *type, pid_t tid, uint32_t cpu,
				    bool is_command)
{
	struct tml_counter_spec spec = {
		.name = NAME,
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .config = PERF_COUNT_SW_DUMMY,
			  .read_format = TML_COUNTER_FORMAT,
			  .disabled = 1,
			  .inherit = 1,
			  .enable_on_exec = is_command,
			  .exclude_kernel = 1 },
		.tid = tid,
		.cpu = (int)cpu,
		.leader_fd = -1,
	};
	if (!tml_vec_reserve(&type->fds, type->fds.count + 1))
		return tml_error_nomem();
	int fd = -1;
	TML_TRY(tml_unless_missing(tml_counter_open(&spec, &fd)));
	type->is_known &= !spec.refusal;
	if (fd >= 0)
		type->fds.data[type->fds.count++] = fd;
	return NULL;
}

struct tml_error *tml_residency_open(struct tml_residency *residency,
				     const struct tml_target *target)
{
	bool is_command = target->spec.command != NULL;
	tml_vec_each(type, &residency->types) {
		type->is_known = true;
		type->total_ns = 0;
		struct tml_cpus cpus = type->pmu->cpus;
		tml_vec_each(thread, &target->threads) {
			for (size_t i = 0; i < cpus.count && type->is_known; i++)
				TML_TRY(open_clock(type, thread->tid, cpus.ids[i], is_command));
		}
	}
	return NULL;
}

struct tml_error *tml_residency_start(struct tml_residency *residency)
{
	tml_vec_each(type, &residency->types) {
		tml_vec_each(fd, &type->fds)
			TML_TRY(tml_counter_enable(*fd, NAME));
	}
	return NULL;
}

struct tml_error *tml_residency_read(struct tml_residency *residency)
{
	tml_vec_each(type, &residency->types) {
		uint64_t total_ns = 0;
		tml_vec_each(fd, &type->fds) {
			struct tml_count count = { 0 };
			TML_TRY(tml_counter_read(*fd, NAME, &count));
			total_ns += count.running_ns;
		}
		type->period_ns = total_ns - type->total_ns;
		type->total_ns = total_ns;
	}
	return NULL;
}

void tml_residency_apply(const struct tml_residency *residency, const struct tml_pmu *pmu,
			 struct tml_count *count)
{
	const struct tml_core_type *type = find(residency, pmu);
	if (!type)
		return;
	uint64_t there_ns = type->is_known ? TML_MIN(type->period_ns, count->enabled_ns) : 0;
	bool was_multiplexed = there_ns - there_ns / TOLERANCE > count->running_ns;
	count->enabled_ns = was_multiplexed ? there_ns : count->running_ns;
}

void tml_residency_close(struct tml_residency *residency)
{
	tml_vec_each(type, &residency->types) {
		tml_vec_each(fd, &type->fds)
			close(*fd);
		tml_vec_deinit(&type->fds);
	}
}

void tml_residency_deinit(struct tml_residency *residency)
{
	tml_residency_close(residency);
	tml_vec_deinit(&residency->types);
}
