/** The threads and address spaces of a recording, as its records change them. */
#pragma once

#include "read/perf/header.h"
#include "symbols/lineage.h"

/** Set the first group and zero the rest. Lack of memory is noted in the profile. */
struct tml_perf_tasks {
	const struct tml_perf_header *header;
	struct tml_symbols *symbols;
	struct tml_lineage threads;

	struct tml_kernel_facts kernel;
	char anchor[32];
};

/** Applies a record of a name, a fork, an exit or a mapping, and ignores any other. */
struct tml_error *tml_perf_tasks_apply(struct tml_perf_tasks *tasks,
				       const struct tml_perf_record *record);

/** Tells the symbols what is known of the kernel by now. */
void tml_perf_tasks_describe_kernel(struct tml_perf_tasks *tasks);
