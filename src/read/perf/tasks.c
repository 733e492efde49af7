#include "read/perf/tasks.h"

#include <stdio.h>

enum {
	// The kernel's names have 15 bytes, but /proc, from which perf takes the first, has longer.
	NAME_SIZE = 64,
	KSYMBOL_UNREGISTER = 1,
};

struct thread {
	uint32_t pid;
	uint32_t id;	      // in the profile, or 0 before it is sampled under this name
	uint64_t exit_number; // from 1, or 0 while it lives
	char name[NAME_SIZE];
};

static void forget(struct tml_perf_tasks *tasks, uint32_t tid)
{
	TML_AUTO_FREE struct thread *thread = tml_map_get_pointer(&tasks->threads, tid);
	if (!thread)
		return;
	tml_map_remove(&tasks->threads, tid);
	if (tml_map_get(&tasks->thread_counts, thread->pid) > 1) {
		tml_map_probe(&tasks->thread_counts, thread->pid)->value--;
	} else {
		tml_map_remove(&tasks->thread_counts, thread->pid);
		tml_symbols_clear(tasks->symbols, thread->pid);
	}
}

/** Replaces any thread that had @p tid. NULL if memory is short. */
static struct thread *start_thread(struct tml_perf_tasks *tasks, uint32_t pid, uint32_t tid)
{
	// Counted first, so that the process does not lose its mappings with its only thread.
	bool is_counted = tml_map_add(&tasks->thread_counts, pid, 1);
	forget(tasks, tid);
	TML_AUTO_FREE struct thread *thread = malloc(sizeof(*thread));
	if (!is_counted || !thread || !tml_map_set_pointer(&tasks->threads, tid, thread)) {
		tasks->profile->stacks.failed = true;
		return NULL;
	}
	*thread = tid ? (struct thread){ .pid = pid } : (struct thread){ pid, .name = "swapper" };
	return TML_TAKE(thread);
}

static struct thread *thread_of(struct tml_perf_tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = tml_map_get_pointer(&tasks->threads, tid);
	return thread && thread->pid == pid ? thread : start_thread(tasks, pid, tid);
}

uint32_t tml_perf_tasks_thread(struct tml_perf_tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = thread_of(tasks, pid, tid);
	if (thread && !thread->id) // one that has been reaped has the ids -1, which are TML_NO_ID
		thread->id = tml_profile_add_thread(tasks->profile, (int32_t)pid, (int32_t)tid,
						    tml_text_of(thread->name));
	return thread ? thread->id : 0;
}

static void apply_comm(struct tml_perf_tasks *tasks, uint16_t misc, struct tml_perf_cursor *cursor)
{
	uint32_t pid = tml_perf_u32(cursor), tid = tml_perf_u32(cursor);
	const char *name = tml_perf_string(cursor);
	struct thread *thread = cursor->is_short ? NULL : thread_of(tasks, pid, tid);
	if (!thread)
		return;
	// If another thread calls exec, the leader exits and that one takes its id.
	*thread = (struct thread){ .pid = pid };
	snprintf(thread->name, sizeof(thread->name), "%s", name);
	if (misc & PERF_RECORD_MISC_COMM_EXEC)
		tml_symbols_clear(tasks->symbols, pid);
}

static void apply_fork(struct tml_perf_tasks *tasks, uint16_t misc, struct tml_perf_cursor *cursor)
{
	uint32_t pid = tml_perf_u32(cursor), parent_pid = tml_perf_u32(cursor);
	uint32_t tid = tml_perf_u32(cursor), parent_tid = tml_perf_u32(cursor);
	struct thread *thread = cursor->is_short ? NULL : start_thread(tasks, pid, tid);
	if (!thread)
		return;
	const struct thread *parent = tml_map_get_pointer(&tasks->threads, parent_tid);
	if (parent)
		memmove(thread->name, parent->name, sizeof(thread->name));
	// The flag marks a fork that perf made up for a running process, whose mappings it lists.
	if (pid == tid && pid != parent_pid && !(misc & PERF_RECORD_MISC_FORK_EXEC))
		tml_symbols_fork(tasks->symbols, pid, parent_pid);
}

static void apply_exit(struct tml_perf_tasks *tasks, struct tml_perf_cursor *cursor)
{
	tml_perf_take(cursor, 2, sizeof(uint32_t));
	uint32_t tid = tml_perf_u32(cursor);
	struct thread *thread = tml_map_get_pointer(&tasks->threads, tid);
	if (cursor->is_short || !thread)
		return;
	thread->exit_number = ++tasks->exit_count;
	uint32_t *slot = &tasks->exited_tids[tasks->exit_count % TML_PERF_REMEMBERED_EXITS];
	const struct thread *oldest = tml_map_get_pointer(&tasks->threads, *slot);
	if (oldest && oldest->exit_number &&
	    oldest->exit_number + TML_PERF_REMEMBERED_EXITS == tasks->exit_count)
		forget(tasks, *slot);
	*slot = tid;
}

void tml_perf_tasks_describe_kernel(struct tml_perf_tasks *tasks)
{
	tasks->kernel.release = tasks->header->release;
	tasks->kernel.host = tasks->header->host;
	if (!tasks->kernel.id.size)
		tasks->kernel.id = tml_perf_header_build_id(tasks->header, TML_KERNEL_MODULE);
	tml_symbols_set_kernel(tasks->symbols, &tasks->kernel);
}

static void map_kernel(struct tml_perf_tasks *tasks, const struct tml_mapping *mapping)
{
	// The kernel proper has a symbol after its name, and that symbol's address as its offset.
	const char *anchor = tml_after_prefix(mapping->path, TML_KERNEL_MODULE);
	if (anchor) {
		snprintf(tasks->anchor, sizeof(tasks->anchor), "%s", anchor);
		tasks->kernel = (struct tml_kernel_facts){ mapping->id, .anchor = tasks->anchor,
							   .anchor_address = mapping->offset };
	} else if (mapping->path[0] == '/' || mapping->path[0] == '[') {
		tml_symbols_map_kernel_module(tasks->symbols, mapping);
	}
}

static void apply_mmap(struct tml_perf_tasks *tasks, const struct tml_perf_record *record,
		       struct tml_perf_cursor *cursor)
{
	uint32_t pid = tml_perf_u32(cursor);
	tml_perf_u32(cursor); // the thread
	struct tml_mapping mapping = { .start = tml_perf_u64(cursor) };
	mapping.size = tml_perf_u64(cursor);
	mapping.offset = tml_perf_u64(cursor);
	if (record->type == PERF_RECORD_MMAP2) {
		// A build ID after its size, or a device and an inode; then protection and flags.
		struct tml_text identity = tml_perf_take(cursor, 4 + TML_BUILD_ID_SIZE + 8, 1);
		if (identity.size && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			mapping.id = tml_build_id_of(identity.data + 4, (uint8_t)identity.data[0]);
	}
	mapping.path = tml_perf_string(cursor);
	if (cursor->is_short || record->misc & PERF_RECORD_MISC_MMAP_DATA)
		return;
	if (!mapping.id.size)
		mapping.id = tml_perf_header_build_id(tasks->header, mapping.path);
	unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (mode == PERF_RECORD_MISC_KERNEL)
		map_kernel(tasks, &mapping);
	else if (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN)
		tml_symbols_map(tasks->symbols, pid, &mapping);
}

static void apply_ksymbol(struct tml_perf_tasks *tasks, struct tml_perf_cursor *cursor)
{
	struct tml_mapping mapping = { .start = tml_perf_u64(cursor) };
	mapping.size = tml_perf_u32(cursor);
	uint32_t flags = tml_perf_u32(cursor) >> 16;
	mapping.path = tml_perf_string(cursor);
	if (!cursor->is_short && !(flags & KSYMBOL_UNREGISTER))
		tml_symbols_map_kernel_function(tasks->symbols, &mapping);
}

struct tml_error *tml_perf_tasks_apply(struct tml_perf_tasks *tasks,
				       const struct tml_perf_record *record)
{
	struct tml_perf_cursor cursor = { .rest = record->body };
	switch (record->type) {
	case PERF_RECORD_COMM:
		apply_comm(tasks, record->misc, &cursor);
		break;
	case PERF_RECORD_FORK:
		apply_fork(tasks, record->misc, &cursor);
		break;
	case PERF_RECORD_EXIT:
		apply_exit(tasks, &cursor);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		apply_mmap(tasks, record, &cursor);
		break;
	case PERF_RECORD_KSYMBOL:
		apply_ksymbol(tasks, &cursor);
		break;
	default:
		break;
	}
	return cursor.is_short ? tml_perf_short_record(tasks->header->content->path, record) : NULL;
}

void tml_perf_tasks_deinit(struct tml_perf_tasks *tasks)
{
	for (size_t i = 0; i < tasks->threads.capacity; i++)
		free((void *)(uintptr_t)tasks->threads.entries[i].value);
	tml_map_deinit(&tasks->threads);
	tml_map_deinit(&tasks->thread_counts);
}
