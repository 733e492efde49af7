#include "record/sample/tasks.h"

static void *entry_at(const struct tml_map *map, size_t index)
{
	return (void *)(uintptr_t)map->entries[index].value;
}

static struct tml_recorded_process *process_of(struct tml_tasks *tasks, int32_t pid)
{
	struct tml_recorded_process *known = tml_map_get_pointer(&tasks->processes, (uint32_t)pid);
	if (known)
		return known;
	TML_AUTO_FREE struct tml_recorded_process *process = calloc(1, sizeof(*process));
	if (!process || !tml_map_set_pointer(&tasks->processes, (uint32_t)pid, process))
		return NULL;
	return TML_TAKE(process);
}

struct tml_recorded_thread *tml_tasks_add(struct tml_tasks *tasks, struct tml_task task)
{
	struct tml_recorded_process *process = process_of(tasks, task.pid);
	TML_AUTO_FREE struct tml_recorded_thread *thread = malloc(sizeof(*thread));
	if (!process || !thread ||
	    !tml_map_set_pointer(&tasks->threads, (uint32_t)task.tid, thread))
		return NULL;
	*thread = (struct tml_recorded_thread){ task, .process = process };
	process->thread_count++;
	return TML_TAKE(thread);
}

static void destroy_thread(struct tml_recorded_thread *thread)
{
	if (thread)
		free(thread->readings);
	free(thread);
}

bool tml_tasks_remove(struct tml_tasks *tasks, struct tml_recorded_thread *thread)
{
	struct tml_recorded_process *process = thread->process;
	struct tml_task task = thread->task;
	tml_map_remove(&tasks->threads, (uint32_t)task.tid);
	destroy_thread(thread);
	process->has_lost_leader |= task.tid == task.pid;
	if (--process->thread_count)
		return false;
	tml_map_remove(&tasks->processes, (uint32_t)task.pid);
	free(process);
	return true;
}

struct tml_recorded_thread *tml_tasks_heir(const struct tml_tasks *tasks, int32_t pid)
{
	const struct tml_recorded_process *process =
		tml_map_get_pointer(&tasks->processes, (uint32_t)pid);
	if (!process || !process->has_lost_leader || process->thread_count > 1)
		return NULL;
	for (size_t i = 0; i < tasks->threads.capacity; i++) {
		struct tml_recorded_thread *thread = entry_at(&tasks->threads, i);
		if (thread && thread->process == process)
			return thread;
	}
	return NULL;
}

bool tml_tasks_make_leader(struct tml_tasks *tasks, struct tml_recorded_thread *thread)
{
	if (thread->task.tid == thread->task.pid)
		return true;
	if (!tml_map_set_pointer(&tasks->threads, (uint32_t)thread->task.pid, thread))
		return false;
	tml_map_remove(&tasks->threads, (uint32_t)thread->task.tid);
	thread->task.tid = thread->task.pid;
	thread->process->has_lost_leader = false;
	return true;
}

void tml_tasks_deinit(struct tml_tasks *tasks)
{
	for (size_t i = 0; i < tasks->threads.capacity; i++)
		destroy_thread(entry_at(&tasks->threads, i));
	for (size_t i = 0; i < tasks->processes.capacity; i++)
		free(entry_at(&tasks->processes, i));
	tml_map_deinit(&tasks->threads);
	tml_map_deinit(&tasks->processes);
}
