/** Opening one perf event, to count or to sample, and reading what it counted. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/error.h"

/** The `read_format` that tml_counter_read() needs. */
#define TML_COUNTER_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct tml_counter_spec {
	const char *name;	     /**< For messages. */
	struct perf_event_attr attr; /**< Its `size` is filled in. */
	pid_t tid;		     /**< -1: whatever runs on `cpu`. */
	int cpu;		     /**< -1: wherever `tid` runs. */
	int leader_fd;		     /**< -1: it leads a group, or stands alone. */
	/** Where the kernel allows user mode alone, settle for that. `attr` then shows it. */
	bool may_exclude_kernel;
	int refusal; /**< Out: 0, or the errno that the error explains. */
};

/**
 * A refusal names the event, the cause and the remedy. It is TML_ERROR_MISSING if this machine or
 * user cannot have the event, so that others may still be worth measuring; else TML_ERROR_OS.
 * @param[out] ret The descriptor, or -1 with no error if the thread has ended.
 */
struct tml_error *tml_counter_open(struct tml_counter_spec *spec, int *ret);

/** Whether it is cpu-clock or task-clock, which count nanoseconds. */
static inline bool tml_counter_is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/** x86 refuses `precise_ip` without a period, even for a count. @p suggested may be 0. */
static inline void tml_counter_fill_period(struct perf_event_attr *attr, uint64_t suggested)
{
	if (attr->precise_ip && !attr->sample_period)
		attr->sample_period = suggested ? suggested : INT32_MAX;
}

/** Starts an event that was opened disabled, and with it the group that it leads. */
struct tml_error *tml_counter_enable(int fd, const char *name);

/** An event runs for only a part of the time that it is enabled, if it must share a counter. */
struct tml_count {
	uint64_t raw, enabled_ns, running_ns;
};

/** Reads the totals so far. A pinned event that lost its counter is TML_ERROR_MISSING. */
struct tml_error *tml_counter_read(int fd, const char *name, struct tml_count *ret);

/** The same for all @p count members at one instant, from a leader with PERF_FORMAT_GROUP. */
struct tml_error *tml_counter_read_group(int fd, const char *name, size_t count,
					 struct tml_count *ret);

/** The same for any other `read_format`, which must give exactly @p count words. */
struct tml_error *tml_counter_read_words(int fd, const char *name, uint64_t *words, size_t count);

/** Scale this, and not the totals: the difference of two estimates can be negative. */
static inline struct tml_count tml_count_since(struct tml_count now, struct tml_count before)
{
	return (struct tml_count){ now.raw - before.raw, now.enabled_ns - before.enabled_ns,
				   now.running_ns - before.running_ns };
}

/** False if a sum exceeds 64 bits. */
static inline bool tml_count_add(struct tml_count *sum, struct tml_count part)
{
	return !__builtin_add_overflow(sum->raw, part.raw, &sum->raw) &&
	       !__builtin_add_overflow(sum->enabled_ns, part.enabled_ns, &sum->enabled_ns) &&
	       !__builtin_add_overflow(sum->running_ns, part.running_ns, &sum->running_ns);
}

/** What it would have counted in all its enabled time, rounded down. If it never ran, `raw`. */
static inline unsigned __int128 tml_count_scaled(struct tml_count count)
{
	return count.running_ns ? (unsigned __int128)count.raw * count.enabled_ns / count.running_ns
				: count.raw;
}
