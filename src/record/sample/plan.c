#include "record/sample/plan.h"

#include <inttypes.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "record/counter.h"

/** Returns 0 if it cannot be read, as in some sandboxes. */
static uint32_t read_limit(struct tml_sample_plan *plan, const char *name)
{
	int64_t value = 0;
	tml_error_destroy(
		tml_sysfs_integer((struct tml_sysfs_file){ "/proc/sys/kernel", name, &plan->arena },
				  1, UINT32_MAX, &value));
	return (uint32_t)value;
}

static void choose_rate(struct tml_sample_plan *plan, const struct tml_record_spec *spec)
{
	uint32_t most = read_limit(plan, "perf_event_max_sample_rate");
	plan->rate_hz = most ? TML_MIN(spec->rate_hz, most) : spec->rate_hz;
	if (plan->rate_hz < spec->rate_hz)
		tml_warn(spec->monitor,
			 "the rate is %" PRIu32 " Hz, which is all that the kernel allows; raise "
			 "kernel.perf_event_max_sample_rate for more",
			 most);
}

static struct tml_error *choose_stacks(struct tml_sample_plan *plan, uint32_t copy_size)
{
	const char *machine = plan->system.machine;
	plan->max_depth = read_limit(plan, "perf_event_max_stack");
	plan->copy_size = copy_size;
	plan->registers = copy_size ? tml_registers_for_unwinding(machine)
				    : tml_registers_for_frames(machine);
	if (copy_size && !plan->registers)
		return tml_error_new(TML_ERROR_USAGE,
				     "stacks of %s code cannot be unwound; use '--call-graph fp'",
				     machine);
	return NULL;
}

/** An event on our own thread that does nothing, to see what the kernel accepts. */
static struct tml_counter_spec trial(void)
{
	return (struct tml_counter_spec){
		"cpu-clock",
		{ .type = PERF_TYPE_SOFTWARE,
		  .config = PERF_COUNT_SW_DUMMY,
		  .disabled = 1,
		  .exclude_kernel = 1 },
		.cpu = -1,
		.leader_fd = -1,
	};
}

static bool is_accepted(struct tml_counter_spec spec)
{
	TML_AUTO(tml_close) int fd = -1;
	tml_error_destroy(tml_counter_open(&spec, &fd));
	return fd >= 0;
}

static void ask_kernel(struct tml_sample_plan *plan)
{
	struct tml_counter_spec spec = trial();
	spec.attr.exclude_kernel = 0;
	plan->has_kernel_mode = is_accepted(spec);

	spec = trial();
	spec.attr.inherit = 1;
	spec.attr.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID;
	plan->reads_groups = is_accepted(spec);

	spec = trial();
	spec.attr.read_format = TML_FORMAT_LOST;
	plan->counts_losses = is_accepted(spec);

	spec = trial();
	spec.attr.build_id = 1;
	plan->gives_build_ids = is_accepted(spec);
}

/** The name says so if only user mode can be counted. NULL if memory is short. */
static const char *name_counter(struct tml_sample_plan *plan, const struct tml_pmu_event *event)
{
	if (plan->has_kernel_mode || event->has_privilege)
		return event->text;
	return tml_arena_printf(&plan->arena, "%s%s", event->text,
				tml_has_suffix(event->text, "/") ? "u" : ":u");
}

static struct tml_error *add_counter(struct tml_sample_plan *plan, struct tml_pmu_event event)
{
	if (event.is_retire_latency)
		return tml_error_new(TML_ERROR_QUERY,
				     "%s is a mean, which cannot be recorded; count its event",
				     event.text);
	event.text = name_counter(plan, &event);
	if (!event.text)
		return tml_error_nomem();
	tml_vec_each(known, &plan->counters) {
		if (strcasecmp(known->text, event.text) != 0)
			continue;
		plan->may_drop_cycles &= known != plan->counters.data;
		return NULL;
	}
	if (plan->counters.count == TML_MAX_SAMPLE_COUNTERS)
		return tml_error_new(TML_ERROR_USAGE,
				     "a sample carries at most %d counters, with cycles; give -e "
				     "fewer",
				     TML_MAX_SAMPLE_COUNTERS);
	return tml_vec_push(&plan->counters, event) ? NULL : tml_error_nomem();
}

static bool asks_for_clock(const struct tml_record_spec *spec)
{
	tml_vec_each(event, &spec->counters.list) {
		if (strcmp(event->name, "cpu-clock") == 0)
			return true;
	}
	return false;
}

/** Whether the machine has cycles is only known once they are opened. */
static struct tml_error *choose_counters(struct tml_sample_plan *plan,
					 const struct tml_record_spec *spec)
{
	struct tml_pmu_event cycles = { 0 };
	if (!asks_for_clock(spec))
		TML_TRY(tml_unless_missing(tml_pmu_resolve(
			spec->platform, "cycles", &(struct tml_resolve_opts){ 0 }, &cycles)));
	plan->is_by_cycles = plan->may_drop_cycles = cycles.instance_count;
	if (plan->is_by_cycles)
		TML_TRY(add_counter(plan, cycles));
	tml_vec_each(event, &spec->counters.list)
		TML_TRY(add_counter(plan, *event));
	return NULL;
}

struct tml_error *tml_sample_plan_make(struct tml_sample_plan *plan,
				       const struct tml_record_spec *spec)
{
	uname(&plan->system);
	// Not the platform's: a thread would go unseen on any real CPU that another tree lacks.
	TML_TRY(tml_sysfs_cpus(
		(struct tml_sysfs_file){ "/sys/devices/system/cpu", "online", &plan->arena },
		&plan->cpus));
	TML_TRY(choose_stacks(plan, spec->copy_size));
	ask_kernel(plan);
	TML_TRY(choose_counters(plan, spec));
	choose_rate(plan, spec);
	// A switch happens in kernel mode.
	plan->has_wait_stacks = spec->wants_wait_stacks && plan->has_kernel_mode;
	return NULL;
}

void tml_sample_plan_drop(struct tml_sample_plan *plan, size_t counter)
{
	struct tml_pmu_event *event = &plan->counters.data[counter];
	memmove(event, event + 1, (--plan->counters.count - counter) * sizeof(*event));
	plan->is_by_cycles &= counter != 0;
}

void tml_sample_plan_deinit(struct tml_sample_plan *plan)
{
	tml_vec_deinit(&plan->counters);
	tml_arena_deinit(&plan->arena);
}
