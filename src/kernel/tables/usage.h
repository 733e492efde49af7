/** Where a thread's time went: the columns that `threads` and `processes` share. */
#pragma once

#include "kernel/pass.h"

// clang-format off
#define TML_USAGE_COLUMNS \
	{ "cpu_ns", TML_COLUMN_DURATION, 0, "time on a CPU, interrupts included" }, \
	{ "cpu_percent", TML_COLUMN_PERCENT, 0, "the same, as a share of one CPU over the range" }, \
	{ "user_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL, "on a CPU, outside calls and interrupts" }, \
	{ "syscall_ns", TML_COLUMN_DURATION, 0, "on a CPU, in system calls" }, \
	{ "interrupted_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL, "on a CPU, under interrupts" }, \
	{ "runnable_ns", TML_COLUMN_DURATION, 0, "waiting for a CPU" }, \
	{ "blocked_ns", TML_COLUMN_DURATION, 0, "asleep or stopped" }, \
	{ "unknown_ns", TML_COLUMN_DURATION, 0, "before the trace first tells of it, or after a loss" }, \
	{ "switches_in", TML_COLUMN_COUNT, 0, "how often it got a CPU" }, \
	{ "preemptions", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "how often it left one while runnable" }
// clang-format on

enum {
	TML_USAGE_COLUMN_COUNT = 10
};

static inline uint64_t tml_usage_cpu_ns(const struct tml_thread_totals *totals)
{
	return totals->user_ns + totals->syscall_ns + totals->interrupted_ns;
}

/** Whether the request allows @p thread, and it has any part in the range and on the CPUs. */
bool tml_usage_applies(const struct tml_pass *pass, const struct tml_thread *thread);

void tml_usage_add(struct tml_thread_totals *sum, const struct tml_thread_totals *part);

void tml_usage_cells(const struct tml_pass *pass, const struct tml_thread_totals *totals,
		     struct tml_cell *cells);
