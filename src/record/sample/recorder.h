/** Records a target's stacks, scheduling, counters and energy. See docs/formats/recording.md. */
#pragma once

#include "pmu/resolve.h"
#include "record/target.h"

enum {
	TML_MAX_STACK_COPY = 65528, /**< A record's size has 16 bits. */
};

struct tml_record_spec {
	const char *path; /**< A new or empty folder. */
	struct tml_platform *platform;
	struct tml_pmu_events counters; /**< None is uncore. */
	uint64_t rate_hz;
	uint32_t copy_size; /**< Of the stack, as a multiple of 8. 0: walk frame pointers. */
	bool wants_wait_stacks;
	const struct tml_monitor *monitor;
};

struct tml_record_summary {
	const char *trigger; /**< The event that took the samples. */
	uint64_t sample_count;
};

/**
 * Prepares and releases @p target, and records it until it has ended. It warns of whatever it could
 * not record. A failure before the release leaves nothing; a later one leaves what was recorded.
 */
struct tml_error *tml_record(const struct tml_record_spec *spec, struct tml_target *target,
			     struct tml_record_summary *ret);
