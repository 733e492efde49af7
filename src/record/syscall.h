/**
 * All that we ask of the kernel's perf events, but for mapping and closing them. The tests link
 * a second program with another definition of these, which plays a machine that has a PMU.
 * Each returns a negated errno on failure.
 */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/types.h>

/** Returns a descriptor that closes on exec. Use tml_counter_open(), which explains a refusal. */
int tml_sys_perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int leader_fd);

/** Returns the count of bytes, which is 0 for a pinned event that lost its counter. */
ssize_t tml_sys_perf_read(int fd, void *data, size_t size);

/** @p request is a PERF_EVENT_IOC_*. */
int tml_sys_perf_control(int fd, unsigned long request, unsigned long argument);

/** Reads kernel.perf_event_paranoid. */
int tml_sys_perf_paranoia(int *ret);
