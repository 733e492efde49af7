/** What was sampled: the parts of a perf_event_attr that a reader needs. */
#pragma once

#include "base/buf.h"
#include "read/perf/record.h"

/** The bits of the word that has the attribute's one-bit fields. */
enum tml_perf_flag {
	TML_PERF_INHERIT = 1 << 1,
	TML_PERF_EXCLUDE_USER = 1 << 4,
	TML_PERF_EXCLUDE_KERNEL = 1 << 5,
	TML_PERF_FREQUENCY = 1 << 10,
	TML_PERF_ENABLE_ON_EXEC = 1 << 12,
	TML_PERF_SAMPLE_ID_ALL = 1 << 18,
	TML_PERF_CONTEXT_SWITCH = 1 << 26,
};

/** The bits that older kernel headers lack. */
enum {
	TML_PERF_FORMAT_LOST = 1 << 4,
	TML_PERF_BRANCH_COUNTERS = 1 << 19,
};

struct tml_perf_event {
	uint32_t type;
	uint64_t config;
	uint64_t period; /**< Or a frequency. */
	uint64_t sample_type, read_format, flags, branch_sample_type;
	uint64_t user_registers, interrupt_registers;
	size_t id_count; /**< It has one for each CPU and thread that it was opened on. */
};

/** @p attr may be of any version: what it lacks is zero. */
struct tml_perf_event tml_perf_event_parse(struct tml_text attr);

/** Appends a name for an event to which the file gives none. */
void tml_perf_event_put_name(const struct tml_perf_event *event, struct tml_buf *buf);

/** Whether it counts nanoseconds. */
static inline bool tml_perf_event_is_clock(const struct tml_perf_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CPU_CLOCK ||
						     event->config == PERF_COUNT_SW_TASK_CLOCK);
}

/** Whether it counts nothing, and only brings the records of mappings and threads. */
static inline bool tml_perf_event_is_dummy(const struct tml_perf_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_DUMMY;
}
