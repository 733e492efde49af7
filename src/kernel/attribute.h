/** The kernel's state as keys and values of a history, and as the paths and words that users see.
 */
#pragma once

#include "base/buf.h"
#include "base/bytes.h"
#include "base/intern.h"

/** Raise it whenever the machine would record anything else, so that indexes are rebuilt. */
enum {
	TML_STATE_VERSION = 4
};

/** What a thread is doing. */
enum tml_thread_status {
	TML_THREAD_NONE, /**< Dead, or not heard of yet. */
	TML_THREAD_UNKNOWN,
	TML_THREAD_BLOCKED,
	TML_THREAD_USER,
	TML_THREAD_SYSCALL,
	TML_THREAD_INTERRUPTED,
	TML_THREAD_RUNNABLE,
	TML_THREAD_WAITING, /**< Stopped, or asleep since before the state dump. */
	TML_THREAD_FORKED,  /**< The state dump says so of running threads too. */
	TML_THREAD_STATUS_COUNT,
};

enum tml_cpu_status {
	TML_CPU_NONE,
	TML_CPU_UNKNOWN,
	TML_CPU_IDLE,
	TML_CPU_USER,
	TML_CPU_SYSCALL,
	TML_CPU_SOFTIRQ,
	TML_CPU_IRQ,
	TML_CPU_STATUS_COUNT,
};

/** In rising order: over all CPUs, the highest stands. */
enum tml_softirq_status {
	TML_SOFTIRQ_NONE,
	TML_SOFTIRQ_UNKNOWN,
	TML_SOFTIRQ_RAISED,
	TML_SOFTIRQ_RUNNING,
	TML_SOFTIRQ_RUNNING_RAISED,
	TML_SOFTIRQ_STATUS_COUNT,
};

/** In every attribute, 0 is null and 1 is unknown. */
enum {
	TML_VALUE_UNKNOWN = 1
};

static inline uint64_t tml_number_value(int64_t number)
{
	return tml_zigzag(number) + 2;
}

static inline uint64_t tml_name_value(uint32_t name)
{
	return name ? (uint64_t)name + 1 : 0;
}

/** A thread's status and its call nearly always change together, so they are stored as one. */
static inline uint64_t tml_activity_value(enum tml_thread_status status, uint32_t call)
{
	return (uint64_t)call << 4 | status;
}

/** Whose attribute it is. The subject is a CPU, nothing, nothing, a CPU and a TID. */
enum tml_owner {
	TML_OWNER_CPU,
	TML_OWNER_IRQS,
	TML_OWNER_SOFTIRQS,
	TML_OWNER_IDLE_THREAD,
	TML_OWNER_THREAD,
};

enum tml_attribute {
	// Of threads.
	TML_ATTR_RUN_QUEUE,
	TML_ATTR_NAME,
	TML_ATTR_PID,
	TML_ATTR_PPID,
	TML_ATTR_PRIO,
	TML_ATTR_ACTIVITY, /**< Shown as the next two, which are not stored. */
	TML_ATTR_THREAD_STATUS,
	TML_ATTR_CALL,
	// Of CPUs.
	TML_ATTR_CURRENT,
	TML_ATTR_FREQUENCY,
	TML_ATTR_HANDLER, /**< The detail is the interned rest of the path. */
	TML_ATTR_SOFTIRQ, /**< The detail is the vector. */
	TML_ATTR_CPU_STATUS,

	TML_THREAD_TRACK_COUNT = TML_ATTR_ACTIVITY + 1,
};

enum {
	TML_MAX_DETAIL = (1 << 24) - 1
};

struct tml_key {
	enum tml_owner owner;
	uint32_t subject;
	enum tml_attribute attribute;
	uint32_t detail;
};

static inline uint64_t tml_key_pack(struct tml_key key)
{
	return (uint64_t)key.owner << 60 | (uint64_t)key.subject << 28 | key.attribute << 24 |
	       key.detail;
}

static inline struct tml_key tml_key_unpack(uint64_t packed)
{
	return (struct tml_key){ packed >> 60, (uint32_t)(packed >> 28), packed >> 24 & 15,
				 packed & TML_MAX_DETAIL };
}

/** The value of @p attribute, which is one of the two parts of @p activity. */
uint64_t tml_activity_part(uint64_t activity, enum tml_attribute attribute);

/** Appends a path such as "Threads/7/Status". */
void tml_key_put_path(struct tml_buf *out, struct tml_key key, const struct tml_intern *names);

/** Whether @p value, which is not null, is a number. If it is not, it is @p ret_word. */
bool tml_value_decode(enum tml_attribute attribute, uint64_t value, const struct tml_intern *names,
		      int64_t *ret_number, struct tml_text *ret_word);

/** The least and the greatest key whose path could match @p glob. */
void tml_glob_key_range(const char *glob, uint64_t *ret_first, uint64_t *ret_last);
