#include "read/perf/tasks.h"

#include <stdio.h>

enum {
	KSYMBOL_UNREGISTER = 1
};

static void apply_comm(struct tml_perf_tasks *tasks, uint16_t misc, struct tml_perf_cursor *cursor)
{
	uint32_t pid = tml_perf_u32(cursor), tid = tml_perf_u32(cursor);
	const char *name = tml_perf_string(cursor);
	if (cursor->is_short)
		return;
	tml_lineage_rename(&tasks->threads, pid, tid, tml_text_of(name));
	if (misc & PERF_RECORD_MISC_COMM_EXEC)
		tml_symbols_clear(tasks->symbols, pid);
}

static void apply_fork(struct tml_perf_tasks *tasks, uint16_t misc, struct tml_perf_cursor *cursor)
{
	uint32_t pid = tml_perf_u32(cursor), parent_pid = tml_perf_u32(cursor);
	uint32_t tid = tml_perf_u32(cursor), parent_tid = tml_perf_u32(cursor);
	if (cursor->is_short)
		return;
	tml_lineage_start(&tasks->threads, pid, tid, parent_tid);
	// The flag marks a fork that perf made up for a running process, whose mappings it lists.
	if (pid == tid && pid != parent_pid && !(misc & PERF_RECORD_MISC_FORK_EXEC))
		tml_symbols_fork(tasks->symbols, pid, parent_pid);
}

static void apply_exit(struct tml_perf_tasks *tasks, struct tml_perf_cursor *cursor)
{
	tml_perf_take(cursor, 2, sizeof(uint32_t));
	uint32_t tid = tml_perf_u32(cursor);
	if (!cursor->is_short)
		tml_lineage_end(&tasks->threads, tid);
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
		tml_symbols_map_kernel_function(tasks->symbols, &mapping, TML_KERNEL_MODULE);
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
