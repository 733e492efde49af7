/**
 * The part of the index from which waits are explained: when each thread ran, queued or slept, and
 * what ended each sleep. Threads are numbered from 1 as they appear, since TIDs change hands.
 */
#pragma once

#include "kernel/index.h"

extern const struct tml_index_part tml_timeline_part;

/** What some time on a critical path went to. */
enum tml_path_state {
	TML_PATH_UNKNOWN,
	TML_PATH_RUNNING,
	TML_PATH_RUNNABLE,
	TML_PATH_TIMER,
	TML_PATH_DISK,
	TML_PATH_NETWORK,
	TML_PATH_INTERRUPT,
	TML_PATH_STATE_COUNT,
};

/**
 * A history is written in time order, and the cause of a sleep is known only at its end. So that is
 * when CAUSE and TRANSIT are set, and when they are to be read.
 */
enum tml_timeline {
	TML_TIMELINE_PHASE,    /**< ABSENT before the thread is first seen, and once it is dead. */
	TML_TIMELINE_IDENTITY, /**< A pair: the TID and the name. Null while it is absent. */
	TML_TIMELINE_PID,      /**< A pair, of which the name is 0. */
	TML_TIMELINE_SITE,     /**< A pair: the call in which it left its CPU, and the object. */
	TML_TIMELINE_CAUSE,
	TML_TIMELINE_TRANSIT, /**< The nanoseconds from the waker's deed to the sleep's end. */
	TML_THREAD_TIMELINE_COUNT,
	TML_TIMELINE_HOLDER = TML_THREAD_TIMELINE_COUNT, /**< Of a CPU: a pair, as for IDENTITY. */
};

static inline uint64_t tml_timeline_key(uint32_t subject, enum tml_timeline timeline)
{
	return (uint64_t)subject << 3 | timeline;
}

static inline uint32_t tml_timeline_subject(uint64_t key)
{
	return (uint32_t)(key >> 3);
}

static inline enum tml_timeline tml_timeline_of(uint64_t key)
{
	return key & 7;
}

static inline uint64_t tml_pair_pack(uint32_t number, uint32_t name)
{
	return (uint64_t)number << 24 | name;
}

static inline uint32_t tml_pair_number(uint64_t pair)
{
	return (uint32_t)(pair >> 24);
}

static inline uint32_t tml_pair_name(uint64_t pair)
{
	return pair & 0xffffff;
}

enum tml_phase_kind {
	TML_PHASE_ABSENT,
	TML_PHASE_UNKNOWN,
	TML_PHASE_RUNNING,
	TML_PHASE_RUNNABLE,
	TML_PHASE_ASLEEP,
	TML_PHASE_UNINTERRUPTIBLE,
	TML_PHASE_LOCKED_OUT, /**< Asleep on a futex that is used as a mutex. */
};

enum tml_phase_flag {
	/** It alternates, which keeps two like phases apart if no time passed between them. */
	TML_PHASE_PARITY = 1 << 3,
	TML_PHASE_VOIDS_LAST = 1 << 4, /**< The phase before proved wrong. */
	TML_PHASE_VOIDS_LAST_CPU = 1
				   << 5, /**< It left that run queue at a time that is not known. */
};

/** @p cpu may be TML_NO_CPU. Any flags are added to the result. */
static inline uint64_t tml_phase_pack(enum tml_phase_kind kind, int32_t cpu)
{
	return (uint64_t)(cpu + 1) << 6 | kind;
}

static inline enum tml_phase_kind tml_phase_kind(uint64_t phase)
{
	return phase & 7;
}

static inline int32_t tml_phase_cpu(uint64_t phase)
{
	return (int32_t)(phase >> 6 & 0x1ffff) - 1;
}

/** What ended a sleep. A zeroed one is unknown. */
struct tml_cause {
	uint32_t thread;	   /**< On whose path the sleep lies, but for the transit; or 0. */
	enum tml_path_state state; /**< Of the transit, or with no thread, of the whole sleep. */
	uint32_t name;		   /**< Of the interrupt, or the reason why it is unknown; or 0. */
	bool is_birth;		   /**< The thread did not sleep: it was yet to be forked. */
};

static inline uint64_t tml_cause_pack(struct tml_cause cause)
{
	return (uint64_t)cause.name << 36 | (uint64_t)cause.thread << 4 | cause.is_birth << 3 |
	       cause.state;
}

static inline struct tml_cause tml_cause_unpack(uint64_t value)
{
	return (struct tml_cause){ (uint32_t)(value >> 4), (value & 7) % TML_PATH_STATE_COUNT,
				   tml_pair_name(value >> 36), value >> 3 & 1 };
}

/** Reads timelines. It points into itself, so it stays in place. A zeroed one may be closed. */
struct tml_timelines {
	struct tml_state_index index;
	struct tml_range range;	     /**< The part of the wanted range that the trace covers. */
	struct tml_follower *recent; /**< Private. */
};

/** Close @p timelines whatever the result. */
struct tml_error *tml_timelines_open(struct tml_timelines *timelines, struct tml_source *source,
				     struct tml_range range);

void tml_timelines_close(struct tml_timelines *timelines);

/** A value, which may be null; when it ends; and the value that it then gives way to. */
struct tml_stretch {
	uint64_t value, next_value;
	int64_t end_ns; /**< INT64_MAX: it never ends. */
};

/**
 * What holds at the begin of @p times. If it lasts through them all, any later time may be given
 * for its end. It is quickest if each timeline is asked about in time order.
 */
struct tml_error *tml_timelines_follow(struct tml_timelines *timelines, uint32_t subject,
				       enum tml_timeline timeline, struct tml_range times,
				       struct tml_stretch *ret);

/** Only the value. */
struct tml_error *tml_timelines_at(struct tml_timelines *timelines, uint32_t subject,
				   enum tml_timeline timeline, int64_t time_ns, uint64_t *ret);

/** Starts a query for one timeline of all threads, over the range. */
struct tml_error *tml_timelines_query(struct tml_timelines *timelines, enum tml_timeline timeline,
				      struct tml_history_cursor **ret);

/** NULL for 0. It lives as long as @p timelines. */
const char *tml_timelines_name(const struct tml_timelines *timelines, uint32_t name);
