#include "symbols/lineage.h"

// The kernel's names have 15 bytes, but /proc, from which recorders take the first, has longer.
enum {
	NAME_SIZE = 64
};

struct thread {
	uint32_t pid;
	uint32_t id;	      // in the profile, or 0 before it is sampled under this name
	uint64_t exit_number; // from 1, or 0 while it lives
	char name[NAME_SIZE];
};

static void forget(struct tml_lineage *lineage, uint32_t tid)
{
	TML_AUTO_FREE struct thread *thread = tml_map_get_pointer(&lineage->threads, tid);
	if (!thread)
		return;
	tml_map_remove(&lineage->threads, tid);
	if (tml_map_get(&lineage->thread_counts, thread->pid) > 1) {
		tml_map_probe(&lineage->thread_counts, thread->pid)->value--;
	} else {
		tml_map_remove(&lineage->thread_counts, thread->pid);
		tml_symbols_clear(lineage->symbols, thread->pid);
	}
}

/** Replaces any thread that had @p tid. NULL if memory is short. */
static struct thread *start_thread(struct tml_lineage *lineage, uint32_t pid, uint32_t tid)
{
	// Counted first, so that the process does not lose its mappings with its only thread.
	bool is_counted = tml_map_add(&lineage->thread_counts, pid, 1);
	forget(lineage, tid);
	TML_AUTO_FREE struct thread *thread = malloc(sizeof(*thread));
	if (!is_counted || !thread || !tml_map_set_pointer(&lineage->threads, tid, thread)) {
		lineage->profile->stacks.failed = true;
		return NULL;
	}
	*thread = tid ? (struct thread){ .pid = pid } : (struct thread){ pid, .name = "swapper" };
	return TML_TAKE(thread);
}

static struct thread *thread_of(struct tml_lineage *lineage, uint32_t pid, uint32_t tid)
{
	struct thread *thread = tml_map_get_pointer(&lineage->threads, tid);
	return thread && thread->pid == pid ? thread : start_thread(lineage, pid, tid);
}

uint32_t tml_lineage_thread(struct tml_lineage *lineage, uint32_t pid, uint32_t tid)
{
	struct thread *thread = thread_of(lineage, pid, tid);
	if (thread && !thread->id) // one that has been reaped has the ids -1, which are TML_NO_ID
		thread->id = tml_profile_add_thread(lineage->profile, (int32_t)pid, (int32_t)tid,
						    tml_text_of(thread->name));
	return thread ? thread->id : 0;
}

void tml_lineage_start(struct tml_lineage *lineage, uint32_t pid, uint32_t tid, uint32_t parent_tid)
{
	struct thread *thread = start_thread(lineage, pid, tid);
	const struct thread *parent = tml_map_get_pointer(&lineage->threads, parent_tid);
	if (thread && parent)
		memmove(thread->name, parent->name, sizeof(thread->name));
}

void tml_lineage_rename(struct tml_lineage *lineage, uint32_t pid, uint32_t tid,
			struct tml_text name)
{
	struct thread *thread = thread_of(lineage, pid, tid);
	if (!thread)
		return;
	*thread = (struct thread){ .pid = pid };
	if (name.size)
		memcpy(thread->name, name.data, TML_MIN(name.size, sizeof(thread->name) - 1));
}

void tml_lineage_end(struct tml_lineage *lineage, uint32_t tid)
{
	struct thread *thread = tml_map_get_pointer(&lineage->threads, tid);
	if (!thread)
		return;
	thread->exit_number = ++lineage->exit_count;
	uint32_t *slot = &lineage->exited_tids[lineage->exit_count % TML_REMEMBERED_EXITS];
	const struct thread *oldest = tml_map_get_pointer(&lineage->threads, *slot);
	if (oldest && oldest->exit_number &&
	    oldest->exit_number + TML_REMEMBERED_EXITS == lineage->exit_count)
		forget(lineage, *slot);
	*slot = tid;
}

void tml_lineage_deinit(struct tml_lineage *lineage)
{
	for (size_t i = 0; i < lineage->threads.capacity; i++)
		free((void *)(uintptr_t)lineage->threads.entries[i].value);
	tml_map_deinit(&lineage->threads);
	tml_map_deinit(&lineage->thread_counts);
}
