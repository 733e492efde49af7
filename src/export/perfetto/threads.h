/**
 * The threads that the export mentions. Perfetto knows a thread by its TID until it hears that it
 * was freed, and cannot move it to another process. So each is described last, when most is known.
 */
#pragma once

#include "export/perfetto/writer.h"
#include "kernel/machine.h"

struct tml_pf_thread {
	int32_t tid, pid;
	uint32_t serial;  /**< The machine's, or 0 if that never met it. */
	uint32_t name;	  /**< In `names`. */
	uint64_t track;	  /**< Its own. Take it with tml_pf_thread_track(). */
	bool has_tracks;  /**< That one is used, for events or as a parent. */
	bool has_state;	  /**< Perfetto takes it to be runnable or asleep until told otherwise. */
	int64_t since_ns; /**< From when the TID is this thread's. */
	int64_t last_ns;  /**< Of what was written about it, or TML_NO_TIME. */
	int64_t calls_end_ns; /**< Of the slices on its own track, likewise. */
};

/** Start from `{ .writer = writer }`. It keeps the latest holder of each TID. */
struct tml_pf_threads {
	struct tml_pf_writer *writer;
	struct tml_map by_tid;
	struct tml_intern names;
	struct tml_arena arena;
	struct tml_pf_thread spare; /**< Stands in once memory is short. */
};

/** The record of one of the machine's threads. */
struct tml_pf_thread *tml_pf_thread_of(struct tml_pf_threads *threads,
				       const struct tml_machine *machine,
				       const struct tml_thread *thread);

/** The same from ids, for what the machine does not know. @p pid may be TML_UNKNOWN_ID. */
struct tml_pf_thread *tml_pf_thread_named(struct tml_pf_threads *threads, int32_t tid, int32_t pid,
					  struct tml_text name);

static inline uint64_t tml_pf_thread_track(struct tml_pf_thread *thread)
{
	thread->has_tracks = true;
	return thread->track;
}

/** Takes the last name and PID of a thread that the machine is about to forget. */
void tml_pf_threads_retire(struct tml_pf_threads *threads, const struct tml_machine *machine,
			   const struct tml_thread *thread);

/** Describes those that are left. */
struct tml_error *tml_pf_threads_finish(struct tml_pf_threads *threads);
void tml_pf_threads_deinit(struct tml_pf_threads *threads);
