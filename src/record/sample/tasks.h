/** The recorded threads that live, and their processes. */
#pragma once

#include "base/map.h"
#include "record/sample/procfs.h"

struct tml_recorded_process {
	size_t thread_count;
	int64_t born_unix_ns; /**< 0: unknown. */
	bool has_lost_leader;
};

struct tml_recorded_thread {
	struct tml_task task;
	struct tml_recorded_process *process;
	char name[TML_THREAD_NAME_SIZE];
	uint64_t born_ns; /**< Or when the recording began. 0: unknown. */

	/** Of its exec, until it maps the new program. Else 0. */
	uint64_t exec_ns;

	size_t cpu;	       /**< Where it was seen last. */
	uint64_t counted_ns;   /**< While it runs: how far the next has been brought. */
	uint64_t unsampled_ns; /**< Its time on CPUs since its last sample. */
	/** For each CPU: the time of its last sample there, and then each counter's total. */
	uint64_t *readings;
};

/** A zeroed one is empty. */
struct tml_tasks {
	struct tml_map threads, processes;
};

static inline struct tml_recorded_thread *tml_tasks_find(const struct tml_tasks *tasks, int32_t tid)
{
	return tml_map_get_pointer(&tasks->threads, (uint32_t)tid);
}

/** No thread may have its id. NULL if memory is short. */
struct tml_recorded_thread *tml_tasks_add(struct tml_tasks *tasks, struct tml_task task);

/** Frees @p thread. Returns whether its process ends with it. */
bool tml_tasks_remove(struct tml_tasks *tasks, struct tml_recorded_thread *thread);

/**
 * A thread that calls exec ends the others, and takes the leader's id a while before the kernel
 * tells of that. Returns the thread that has done so in process @p pid, or NULL.
 */
struct tml_recorded_thread *tml_tasks_heir(const struct tml_tasks *tasks, int32_t pid);

/** Gives such a thread the leader's id. False if memory is short. */
bool tml_tasks_make_leader(struct tml_tasks *tasks, struct tml_recorded_thread *thread);

void tml_tasks_deinit(struct tml_tasks *tasks);
