/** What will be recorded: what the user asked for, as far as this kernel and machine allow it. */
#pragma once

#include <sys/utsname.h>

#include "pmu/resolve.h"
#include "record/sample/recorder.h"
#include "record/sample/registers.h"

/** A set of the plan's counters has a bit for each. */
enum {
	TML_MAX_SAMPLE_COUNTERS = 32
};

struct tml_sample_plan {
	struct utsname system;
	struct tml_cpus cpus;
	uint64_t rate_hz;
	uint32_t copy_size; /**< Of the stack. 0: by frame pointers. */
	uint32_t max_depth; /**< At which the kernel cuts a chain. 0: unknown. */
	const struct tml_register_set *registers; /**< NULL: none. */

	/** The first counter is `cycles`, and takes the samples. Otherwise the clock does. */
	bool is_by_cycles;
	bool may_drop_cycles; /**< Without a word, since the user did not ask for them. */
	TML_VEC(struct tml_pmu_event) counters;
	bool has_wait_stacks;

	// What the kernel does for us.
	bool has_kernel_mode;
	bool reads_groups;    /**< With a sample of an inherited event. Since Linux 6.12. */
	bool counts_losses;   /**< When an event is read. Since 6.0. */
	bool gives_build_ids; /**< With a mapping. Since 5.12. */

	struct tml_arena arena;
};

/** Start from a zeroed @p plan, and release it whatever the result. */
struct tml_error *tml_sample_plan_make(struct tml_sample_plan *plan,
				       const struct tml_record_spec *spec);

/** Goes without a counter. Without `cycles`, the clock takes the samples. */
void tml_sample_plan_drop(struct tml_sample_plan *plan, size_t counter);

static inline const char *tml_sample_plan_trigger(const struct tml_sample_plan *plan)
{
	return plan->is_by_cycles ? "cycles" : "cpu-clock";
}

/** Whether the samples of the trigger carry the other counters. */
static inline bool tml_sample_plan_has_group(const struct tml_sample_plan *plan)
{
	return plan->reads_groups && plan->counters.count > plan->is_by_cycles;
}

void tml_sample_plan_deinit(struct tml_sample_plan *plan);

/** PERF_FORMAT_LOST, which older headers lack. */
#define TML_FORMAT_LOST (1U << 4)
