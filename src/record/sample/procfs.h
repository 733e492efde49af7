/** What /proc says of a process. One that has ended, or is hidden from us, says nothing. */
#pragma once

#include <time.h>

#include "record/sample/proc_text.h"

struct tml_thread_facts {
	char name[TML_THREAD_NAME_SIZE];
	int32_t parent_pid;
	int64_t born_unix_ns;
};

/** What to add to a time on @p clock to get Unix time. */
int64_t tml_unix_offset_ns(clockid_t clock);

/** How far our time namespace puts CLOCK_MONOTONIC ahead of the kernel's own. Usually 0. */
int64_t tml_procfs_clock_lead_ns(void);

/** They are zero if they cannot be read. */
struct tml_thread_facts tml_procfs_thread(struct tml_task task);

/** The number that the process has for itself, which differs in a container. */
int32_t tml_procfs_own_pid(int32_t pid);

/** The mapping lives until it returns. */
typedef struct tml_error *tml_mapping_handler(void *context, struct tml_mapping_record *mapping);

/** Hands over each mapping of code. Sets @p ret_has_any if there was one. */
struct tml_error *tml_procfs_mappings(struct tml_task task, tml_mapping_handler *handle,
				      void *context, bool *ret_has_any);

/** Reads the build ID from the mapping's file, unless another file has taken its place. */
void tml_procfs_find_build_id(struct tml_mapping_record *mapping);
