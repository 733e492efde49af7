/** The threads of a recording as they come and go. A process's mappings go with its last thread. */
#pragma once

#include "symbols/symbols.h"

/** A thread is still sampled as it ends, so it is kept until so many others have ended. */
enum {
	TML_REMEMBERED_EXITS = 4096
};

/** Set the first group and zero the rest. Lack of memory is noted in the profile. */
struct tml_lineage {
	struct tml_profile *profile;
	struct tml_symbols *symbols;

	struct tml_map threads;	      /**< By tid. */
	struct tml_map thread_counts; /**< By pid. */
	uint64_t exit_count;
	uint32_t exited_tids[TML_REMEMBERED_EXITS];
};

/** A thread starts, with the name of @p parent_tid. It replaces any that had @p tid. */
void tml_lineage_start(struct tml_lineage *lineage, uint32_t pid, uint32_t tid,
		       uint32_t parent_tid);

/** It also revives a thread that has ended: if another calls exec, that takes the leader's id. */
void tml_lineage_rename(struct tml_lineage *lineage, uint32_t pid, uint32_t tid,
			struct tml_text name);

void tml_lineage_end(struct tml_lineage *lineage, uint32_t tid);

/** The profile's id for a thread, under the name that it has now. */
uint32_t tml_lineage_thread(struct tml_lineage *lineage, uint32_t pid, uint32_t tid);

void tml_lineage_deinit(struct tml_lineage *lineage);
