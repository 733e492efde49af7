#include "record/sample/scribe.h"

#include <stdio.h>

#include "symbols/jit.h"

/** A record, and where it was written. */
struct entry {
	struct tml_record record;
	struct tml_moment at;
	struct tml_recorded_thread *thread; // that was running
};

static struct tml_error *malformed(void)
{
	return tml_error_new(TML_ERROR_DAMAGED,
			     "the kernel wrote a record that is not as it was asked for; please "
			     "report this, with the output of 'uname -a'");
}

struct tml_error *tml_scribe_begin(struct tml_scribe *self)
{
	self->jit_maps = (struct tml_jit_maps){ self->journal, .monitor = self->monitor };
	self->lead_ns = (uint64_t)tml_procfs_clock_lead_ns();
	self->cpus = calloc(self->plan->cpus.count, sizeof(*self->cpus));
	return self->cpus ? NULL : tml_error_nomem();
}

/** Makes sure that the code of @p mapping can be named. */
static struct tml_error *prepare_mapping(struct tml_scribe *self,
					 const struct tml_recorded_process *process,
					 struct tml_mapping_record *mapping)
{
	if (tml_jit_is_anonymous(mapping->path))
		return tml_jit_maps_follow(&self->jit_maps, mapping->pid, process->born_unix_ns);
	tml_procfs_find_build_id(mapping);
	return NULL;
}

struct meeting {
	struct tml_scribe *scribe;
	const struct tml_recorded_process *process;
};

static struct tml_error *on_present_mapping(void *context, struct tml_mapping_record *mapping)
{
	const struct meeting *meeting = context;
	TML_TRY(prepare_mapping(meeting->scribe, meeting->process, mapping));
	tml_journal_present_mapping(meeting->scribe->journal, mapping);
	return NULL;
}

struct tml_error *tml_scribe_meet(struct tml_scribe *self, struct tml_task task, uint64_t begin_ns,
				  bool *has_mappings)
{
	struct tml_thread_facts facts = tml_procfs_thread(task);
	struct tml_recorded_thread *thread = tml_tasks_add(&self->tasks, task);
	if (!thread)
		return tml_error_nomem();
	memcpy(thread->name, facts.name, sizeof(facts.name));
	thread->born_ns = begin_ns;
	if (task.tid == task.pid)
		thread->process->born_unix_ns = facts.born_unix_ns;
	tml_journal_present_thread(self->journal, task, facts.parent_pid, facts.name);
	if (*has_mappings)
		return NULL;
	return tml_procfs_mappings(task, on_present_mapping,
				   &(struct meeting){ self, thread->process }, has_mappings);
}

/** It is not known to run anywhere. */
static void unseat(struct tml_scribe *self, const struct tml_recorded_thread *thread)
{
	if (self->cpus[thread->cpu].current == thread)
		self->cpus[thread->cpu].current = NULL;
}

static struct tml_error *forget(struct tml_scribe *self, struct tml_recorded_thread *thread)
{
	int32_t pid = thread->task.pid;
	unseat(self, thread);
	return tml_tasks_remove(&self->tasks, thread) ? tml_jit_maps_end(&self->jit_maps, pid)
						      : NULL;
}

/** Frees @p tid for a new thread. If one has it, its exit must have been lost. */
static struct tml_error *vacate(struct tml_scribe *self, int32_t tid)
{
	struct tml_recorded_thread *old = tml_tasks_find(&self->tasks, tid);
	return old ? forget(self, old) : NULL;
}

static struct tml_recorded_thread *find_thread(const struct tml_scribe *self, struct tml_task task)
{
	struct tml_recorded_thread *thread = tml_tasks_find(&self->tasks, task.tid);
	if (!thread && task.tid == task.pid)
		return tml_tasks_heir(&self->tasks, task.pid);
	return thread && thread->task.pid == task.pid ? thread : NULL;
}

/** Any record shows that its thread runs on its CPU. Brings the thread's time up to it. */
static void sight(struct tml_scribe *self, const struct entry *entry)
{
	struct tml_recorded_thread *thread = entry->thread;
	struct tml_moment at = entry->at;
	bool is_arrival = entry->record.type == PERF_RECORD_SWITCH &&
			  !(entry->record.misc & PERF_RECORD_MISC_SWITCH_OUT);
	if (is_arrival || self->cpus[at.cpu].current != thread) {
		unseat(self, thread);
		self->cpus[at.cpu].current = thread;
		thread->cpu = at.cpu;
		thread->counted_ns = at.time_ns;
		tml_journal_thread_event(self->journal, at,
					 is_arrival ? TML_SCHED_IN : TML_SCHED_RUNNING,
					 thread->task);
	} else if (at.time_ns > thread->counted_ns) { // a sample can overtake another record
		thread->unsampled_ns += at.time_ns - thread->counted_ns;
		self->running_ns += at.time_ns - thread->counted_ns;
		thread->counted_ns = at.time_ns;
	}
}

/** Sets @p counts to what the group's counters have gained since the thread's last sample here. */
static struct tml_error *count_group(struct tml_scribe *self, const struct entry *entry,
				     uint32_t counters, struct tml_group_reading group,
				     uint64_t *counts)
{
	const struct tml_sample_plan *plan = self->plan;
	struct tml_recorded_thread *thread = entry->thread;
	size_t row_size = 1 + plan->counters.count, member = !plan->is_by_cycles;
	if (group.count != member + (size_t)__builtin_popcount(counters))
		return malformed();
	if (!thread->readings)
		thread->readings = calloc(plan->cpus.count * row_size, sizeof(uint64_t));
	if (!thread->readings)
		return tml_error_nomem();
	uint64_t *last_ns = thread->readings + entry->at.cpu * row_size, *totals = last_ns + 1;
	// After a loss, a part of the gain belongs to stacks that we never saw.
	bool is_sound = TML_MAX(*last_ns, thread->born_ns) >= self->cpus[entry->at.cpu].loss_end_ns;
	*last_ns = entry->at.time_ns;
	for (; counters; counters &= counters - 1, member++) {
		int index = __builtin_ctz(counters);
		uint64_t total = group.values[member * group.stride];
		counts[index] = is_sound && total >= totals[index] ? total - totals[index] : 0;
		totals[index] = total;
	}
	return NULL;
}

static struct tml_error *weigh(struct tml_scribe *self, const struct entry *entry,
			       const struct tml_probe *probe,
			       const struct tml_sample_record *sample)
{
	const struct tml_sample_plan *plan = self->plan;
	uint64_t cpu_ns = 0, counts[TML_MAX_SAMPLE_COUNTERS] = { 0 };
	if (probe->role == TML_PROBE_TRIGGER) {
		cpu_ns = plan->is_by_cycles ? entry->thread->unsampled_ns : sample->period;
		entry->thread->unsampled_ns = 0;
	}
	if (sample->group.values)
		TML_TRY(count_group(self, entry, probe->counters, sample->group, counts));
	else if (probe->counters)
		counts[__builtin_ctz(probe->counters)] = sample->period;
	tml_journal_sample(self->journal, entry->at, entry->thread->task, cpu_ns, counts, sample);
	self->sample_count++;
	self->sampled_ns += cpu_ns;
	self->cut_count += plan->max_depth &&
			   sample->kernel_stack.count + sample->user_stack.count >= plan->max_depth;
	return NULL;
}

static struct tml_error *on_sample(struct tml_scribe *self, const struct entry *entry)
{
	const struct tml_probe *probe = tml_probes_find(self->probes, entry->record.event_id);
	if (!probe)
		return malformed();
	bool has_group = tml_probe_has_group(probe, self->plan);
	struct tml_sample_record sample;
	if (!tml_record_sample(self->plan, &entry->record, has_group, &sample))
		return malformed();
	if (!tml_kernel_names_note(self->kernel_names, sample.kernel_stack, self->journal))
		return tml_error_nomem();
	if (probe->role != TML_PROBE_WAIT)
		return weigh(self, entry, probe, &sample);
	tml_journal_hold_stack(self->journal, entry->at.cpu, entry->thread->task, &sample);
	return NULL;
}

static struct tml_error *on_switch(struct tml_scribe *self, const struct entry *entry)
{
	if (!(entry->record.misc & PERF_RECORD_MISC_SWITCH_OUT))
		return NULL;
	tml_journal_sched_out(self->journal, entry->at, entry->thread->task,
			      entry->record.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	unseat(self, entry->thread);
	return NULL;
}

static struct tml_error *on_fork(struct tml_scribe *self, const struct entry *entry)
{
	const struct tml_recorded_thread *parent = entry->thread;
	struct tml_task task;
	if (!tml_record_child(&entry->record, &task) || task.tid == parent->task.tid)
		return malformed();
	TML_TRY(vacate(self, task.tid));
	struct tml_recorded_thread *child = tml_tasks_add(&self->tasks, task);
	if (!child)
		return tml_error_nomem();
	memcpy(child->name, parent->name, sizeof(child->name));
	child->born_ns = entry->at.time_ns;
	tml_journal_fork(self->journal, entry->at, parent->task, task, child->name);
	if (task.pid == parent->task.pid)
		return NULL;
	child->process->born_unix_ns = (int64_t)(child->born_ns + (uint64_t)self->clock_offset_ns);
	// It may go on compiling into the memory that it inherits.
	if (!tml_jit_maps_follows(&self->jit_maps, parent->task.pid))
		return NULL;
	return tml_jit_maps_follow(&self->jit_maps, task.pid, child->process->born_unix_ns);
}

/**
 * The kernel takes the events off a program that gains privileges, or whose file is not readable.
 * That reads like an exit, but comes between the exec and the first mapping.
 */
static bool is_hidden(const struct tml_scribe *self, const struct tml_recorded_thread *thread)
{
	bool is_unmapped = thread->exec_ns;
	for (size_t i = 0; is_unmapped && i < self->plan->cpus.count; i++)
		is_unmapped = self->cpus[i].loss_end_ns < thread->exec_ns;
	return is_unmapped;
}

static struct tml_error *on_exit_record(struct tml_scribe *self, const struct entry *entry)
{
	const struct tml_recorded_thread *thread = entry->thread;
	if (is_hidden(self, thread)) {
		self->hidden_count++;
		memcpy(self->hidden_name, thread->name, sizeof(thread->name));
		tml_journal_hidden(self->journal, entry->at, thread->task, thread->name);
	}
	tml_journal_thread_event(self->journal, entry->at, TML_SCHED_EXIT, entry->thread->task);
	return forget(self, entry->thread);
}

static struct tml_error *on_exec(struct tml_scribe *self, const struct entry *entry,
				 const char *name)
{
	struct tml_recorded_thread *thread = entry->thread;
	snprintf(thread->name, sizeof(thread->name), "%s", name);
	thread->exec_ns = entry->at.time_ns;
	tml_journal_exec(self->journal, entry->at, entry->record.task, thread->task.tid, name);
	if (!tml_tasks_make_leader(&self->tasks, thread))
		return tml_error_nomem();
	return tml_jit_maps_end(&self->jit_maps, thread->task.pid);
}

static struct tml_error *on_name(struct tml_scribe *self, const struct entry *entry)
{
	struct tml_task task;
	const char *name;
	if (!tml_record_name(&entry->record, &task, &name))
		return malformed();
	if (entry->record.misc & PERF_RECORD_MISC_COMM_EXEC)
		return task.tid == task.pid ? on_exec(self, entry, name) : malformed();
	struct tml_recorded_thread *thread = tml_tasks_find(&self->tasks, task.tid);
	if (thread)
		snprintf(thread->name, sizeof(thread->name), "%s", name);
	tml_journal_rename(self->journal, entry->at, task, name);
	return NULL;
}

static struct tml_error *on_mapping(struct tml_scribe *self, const struct entry *entry)
{
	struct tml_mapping_record mapping;
	if (!tml_record_mapping(&entry->record, &mapping))
		return malformed();
	entry->thread->exec_ns = 0;
	TML_TRY(prepare_mapping(self, entry->thread->process, &mapping));
	tml_journal_mapping(self->journal, entry->at, &mapping);
	return NULL;
}

static struct tml_error *on_throttle(struct tml_scribe *self, const struct entry *entry)
{
	self->throttle_count++;
	tml_journal_thread_event(self->journal, entry->at, TML_THROTTLE, entry->thread->task);
	return NULL;
}

struct tml_error *tml_scribe_lose(struct tml_scribe *self, struct tml_moment end, uint64_t count)
{
	struct tml_scribe_cpu *cpu = &self->cpus[end.cpu];
	*cpu = (struct tml_scribe_cpu){ .lost = cpu->lost + count, .loss_end_ns = end.time_ns };
	return tml_journal_lose(self->journal, end, count);
}

struct tml_error *tml_scribe_take(void *context, size_t cpu, struct tml_words words)
{
	static struct tml_error *(*const handlers[])(struct tml_scribe *, const struct entry *) = {
		[PERF_RECORD_SAMPLE] = on_sample,     [PERF_RECORD_SWITCH] = on_switch,
		[PERF_RECORD_FORK] = on_fork,	      [PERF_RECORD_EXIT] = on_exit_record,
		[PERF_RECORD_COMM] = on_name,	      [PERF_RECORD_MMAP2] = on_mapping,
		[PERF_RECORD_THROTTLE] = on_throttle,
	};
	struct tml_scribe *self = context;
	struct entry entry = { .at.cpu = cpu };
	if (!tml_record_parse(words, &entry.record))
		return malformed();
	entry.at.time_ns = entry.record.time_ns + self->lead_ns;
	uint32_t type = entry.record.type;
	if (type == PERF_RECORD_LOST) {
		uint64_t count;
		return tml_record_loss(&entry.record, &count)
			       ? tml_scribe_lose(self, entry.at, count)
			       : malformed();
	}
	if (type >= TML_COUNT(handlers) || !handlers[type])
		return NULL;
	entry.thread = find_thread(self, entry.record.task);
	if (!entry.thread) { // its fork was lost
		TML_TRY(vacate(self, entry.record.task.tid));
		entry.thread = tml_tasks_add(&self->tasks, entry.record.task);
	}
	if (!entry.thread)
		return tml_error_nomem();
	sight(self, &entry);
	return handlers[type](self, &entry);
}

void tml_scribe_deinit(struct tml_scribe *self)
{
	free(self->cpus);
	tml_tasks_deinit(&self->tasks);
	tml_jit_maps_deinit(&self->jit_maps);
}
