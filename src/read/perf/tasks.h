/** The threads and address spaces of a recording, as its records change them. */
#pragma once

#include "read/perf/header.h"
#include "symbols/symbols.h"

/** A thread is still sampled as it ends, so it is kept until so many others have ended. */
enum {
	TML_PERF_REMEMBERED_EXITS = 4096
};

/** Set the first group and zero the rest. Lack of memory is noted in the profile. */
struct tml_perf_tasks {
	const struct tml_perf_header *header;
	struct tml_profile *profile;
	struct tml_symbols *symbols;

	struct tml_map threads;	      /**< By tid. */
	struct tml_map thread_counts; /**< By pid. */
	uint64_t exit_count;
	uint32_t exited_tids[TML_PERF_REMEMBERED_EXITS];
	struct tml_kernel_facts kernel;
	char anchor[32];
};

/** Applies a record of a name, a fork, an exit or a mapping, and ignores any other. */
struct tml_error *tml_perf_tasks_apply(struct tml_perf_tasks *tasks,
				       const struct tml_perf_record *record);

/** Tells the symbols what is known of the kernel by now. */
void tml_perf_tasks_describe_kernel(struct tml_perf_tasks *tasks);

/** The profile's id for a thread, under the name that it has now. */
uint32_t tml_perf_tasks_thread(struct tml_perf_tasks *tasks, uint32_t pid, uint32_t tid);

void tml_perf_tasks_deinit(struct tml_perf_tasks *tasks);
