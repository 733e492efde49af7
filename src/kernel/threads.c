// Who is who: threads are born, change their names and even their TIDs, die, and are freed.
#include "kernel/calls.h"

enum {
	MAX_COMM_SIZE = 15
};

static void open_tracks(struct tml_machine *m, struct tml_thread *thread, enum tml_owner owner,
			int32_t subject)
{
	if (!m->spec.history || m->spec.coverage == TML_COVERS_NOTHING)
		return;
	bool is_brief = m->spec.coverage == TML_COVERS_ACTIVITY;
	const struct tml_key first = { owner,
				       .subject = is_brief ? thread->serial : (uint32_t)subject };
	const struct tml_key step = { .attribute = is_brief ? TML_ATTR_ACTIVITY : TML_ATTR_NAME };
	size_t count = is_brief ? 2 : TML_THREAD_TRACK_COUNT;
	struct tml_track *tracks = tml_tracks_open(m->spec.history, tml_key_pack(first),
						   (uint32_t)tml_key_pack(step), count);
	thread->activity_track = &tracks[count - 1];
}

/** From now on, the thread's path no longer stands for it. */
static void release_tracks(struct tml_machine *m, struct tml_thread *thread)
{
	struct tml_track *first = tml_thread_track(m, thread, TML_ATTR_RUN_QUEUE);
	if (first)
		tml_tracks_release(m->spec.history, first, m->now_ns);
	thread->activity_track = NULL;
}

static struct tml_thread *allocate_thread(struct tml_machine *m, int32_t tid)
{
	struct tml_thread *thread = calloc(1, m->thread_size);
	if (!tml_machine_ensure(m, thread))
		return NULL;
	*thread = (struct tml_thread){
		.tid = tid,
		.handle = tid,
		.serial = ++m->last_serial,
		.pid = TML_UNKNOWN_ID,
		.ppid = TML_UNKNOWN_ID,
		.prio = TML_UNKNOWN_ID,
		.run_queue = TML_UNKNOWN_ID,
		.left_cpu = TML_NO_CPU,
		.call_start_ns = TML_NO_TIME,
		.born_ns = TML_NO_TIME,
		.died_ns = TML_NO_TIME,
		.process_born_ns = TML_NO_TIME,
		.counted_ns = m->counted.begin_ns, // for all we know, it has been there all along
	};
	TAILQ_INSERT_TAIL(&m->all_threads, thread, all_link);
	return thread;
}

void tml_retire_thread(struct tml_machine *m, struct tml_thread *thread)
{
	tml_lose_thread(m, thread);
	const struct tml_observer *observer = &m->spec.observer;
	if (observer->on_thread && !thread->is_idle)
		observer->on_thread(observer->context, thread);
	release_tracks(m, thread);
	if (tml_machine_thread(m, thread->handle) == thread)
		tml_map_remove(&m->threads, (uint32_t)thread->handle);
	TAILQ_REMOVE(&m->all_threads, thread, all_link);
	free(thread);
}

/** Starts a new incarnation of @p tid, which ends any other. */
static struct tml_thread *new_thread(struct tml_machine *m, int32_t tid)
{
	struct tml_thread *thread = allocate_thread(m, tid), *old = tml_machine_thread(m, tid);
	if (!thread)
		return NULL;
	if (old) {
		thread->frees_owed = old->frees_owed + 1;
		thread->counted_ns = m->clock_ns;
		tml_retire_thread(m, old);
	}
	open_tracks(m, thread, TML_OWNER_THREAD, tid);
	return tml_machine_ensure(m, tml_map_set_pointer(&m->threads, (uint32_t)tid, thread))
		       ? thread
		       : NULL;
}

struct tml_thread *tml_living_thread(struct tml_machine *m, int32_t tid)
{
	struct tml_thread *thread = tml_machine_thread(m, tid);
	if (tml_likely(thread && thread->died_ns == TML_NO_TIME))
		return thread;
	// An exiting thread that sleeps is reported as dead, and then runs again. Had the TID been
	// reused, we would have seen the fork.
	if (!thread || !(m->dialect.ops & TML_OPS(FORK)) ||
	    thread->edges_at_death != m->hole_edges || m->open_holes.count)
		return new_thread(m, tid);
	thread->died_ns = TML_NO_TIME;
	return thread;
}

struct tml_thread *tml_restored_thread(struct tml_machine *m, int32_t tid, int32_t handle)
{
	struct tml_thread *thread = new_thread(m, handle);
	if (thread && tid != handle) { // see swap_tids()
		release_tracks(m, thread);
		thread->tid = tid;
	}
	return thread;
}

struct tml_thread *tml_idle_thread(struct tml_machine *m, struct tml_cpu *cpu)
{
	if (!cpu->idle && (cpu->idle = allocate_thread(m, 0))) {
		cpu->idle->is_idle = true;
		open_tracks(m, cpu->idle, TML_OWNER_IDLE_THREAD, cpu->id);
	}
	return cpu->idle;
}

static void rename_thread(struct tml_machine *m, struct tml_thread *thread, struct tml_text name)
{
	if (tml_likely(tml_text_equal(name, tml_machine_name(m, thread->name))))
		return;
	thread->name = tml_machine_intern(m, name);
	tml_record(m, tml_thread_track(m, thread, TML_ATTR_NAME), tml_name_value(thread->name));
	tml_tell_change(m, thread);
}

void tml_set_name(struct tml_machine *m, struct tml_thread *thread, struct tml_kernel_event event,
		  unsigned slot)
{
	if (tml_event_has(event, slot))
		rename_thread(m, thread, tml_value_text(&event.values[slot]));
}

static void set_id(struct tml_machine *m, int32_t *field, struct tml_track *track, int32_t id)
{
	if (id == TML_UNKNOWN_ID)
		return;
	*field = id;
	tml_record_id(m, track, id);
}

void tml_set_prio(struct tml_machine *m, struct tml_thread *thread, int32_t prio)
{
	set_id(m, &thread->prio, tml_thread_track(m, thread, TML_ATTR_PRIO), prio);
}

void tml_set_run_queue(struct tml_machine *m, struct tml_thread *thread, int32_t cpu)
{
	set_id(m, &thread->run_queue, tml_thread_track(m, thread, TML_ATTR_RUN_QUEUE), cpu);
}

void tml_leave_run_queue(struct tml_machine *m, struct tml_thread *thread)
{
	thread->run_queue = TML_UNKNOWN_ID;
	tml_record(m, tml_thread_track(m, thread, TML_ATTR_RUN_QUEUE), 0);
}

static void set_ppid(struct tml_machine *m, struct tml_thread *thread, int32_t ppid)
{
	set_id(m, &thread->ppid, tml_thread_track(m, thread, TML_ATTR_PPID), ppid);
}

/** The attribute is null for a process's first thread. */
void tml_set_pid(struct tml_machine *m, struct tml_thread *thread, int32_t pid)
{
	thread->shows_pid |= pid != thread->tid && pid != TML_UNKNOWN_ID;
	set_id(m, &thread->pid,
	       pid == thread->tid ? NULL : tml_thread_track(m, thread, TML_ATTR_PID), pid);
}

void tml_on_fork(struct tml_machine *m, struct tml_kernel_event event)
{
	int32_t parent_tid = tml_event_id(event, TML_FORK_PARENT_TID);
	struct tml_thread *child = new_thread(m, tml_event_id(event, TML_FORK_TID));
	if (!child)
		return;
	child->born_ns = child->process_born_ns = m->now_ns;
	child->counted_ns = m->clock_ns;
	set_ppid(m, child, parent_tid);
	tml_set_pid(m, child, tml_event_id(event, TML_FORK_PID));
	tml_set_name(m, child, event, TML_FORK_COMM);

	struct tml_thread *parent = tml_machine_thread(m, parent_tid);
	if (child->pid != child->tid && child->pid != TML_UNKNOWN_ID)
		child->process_born_ns = parent ? parent->process_born_ns : TML_NO_TIME;
	if (parent) {
		if (parent->pid == TML_UNKNOWN_ID)
			parent->pid = tml_event_id(event, TML_FORK_PARENT_PID);
		child->call = parent->call;
		child->is_other_width = parent->is_other_width;
		tml_set_run_queue(m, child, parent->run_queue);
	}
	tml_set_off_cpu_status(m, child, TML_THREAD_RUNNABLE);
}

/**
 * When a thread other than the leader execs, the kernel kills the others and swaps its TID with the
 * leader's, and no event says so until later.
 */
static void swap_tids(struct tml_machine *m, struct tml_thread *caller, int32_t leader_tid)
{
	struct tml_thread *leader = tml_machine_thread(m, leader_tid);
	int32_t old_tid = caller->handle, ppid = leader ? leader->ppid : TML_UNKNOWN_ID;
	tml_map_remove(&m->threads, (uint32_t)old_tid);
	if (leader) {
		release_tracks(m, leader);
		leader->handle = old_tid;
		tml_machine_ensure(m, tml_map_set_pointer(&m->threads, (uint32_t)old_tid, leader));
		if (leader->cpu)
			tml_record_id(m, leader->cpu->current_track, old_tid);
	}
	release_tracks(m, caller);
	caller->tid = caller->handle = caller->pid = leader_tid;
	caller->ppid = TML_UNKNOWN_ID;
	tml_machine_ensure(m, tml_map_set_pointer(&m->threads, (uint32_t)leader_tid, caller));

	open_tracks(m, caller, TML_OWNER_THREAD, leader_tid);
	set_ppid(m, caller, ppid);
	tml_set_prio(m, caller, caller->prio);
	tml_set_run_queue(m, caller, caller->run_queue);
	tml_record(m, tml_thread_track(m, caller, TML_ATTR_NAME), tml_name_value(caller->name));
	tml_record_activity(m, caller);
	if (caller->cpu)
		tml_record_id(m, caller->cpu->current_track, leader_tid);
	tml_tell_change(m, caller);
}

/** Whether @p thread may be in an exec that has given it @p leader_tid. */
static bool may_have_replaced(const struct tml_machine *m, const struct tml_thread *thread,
			      int32_t leader_tid)
{
	if (!thread || thread->is_idle || !leader_tid || thread->handle != thread->tid)
		return false;
	if (tml_after_prefix(tml_machine_name(m, thread->call).data, "execve"))
		return thread->pid == leader_tid || thread->pid == TML_UNKNOWN_ID;
	// With no call to go by, the leader must at least be dying.
	const struct tml_thread *leader = tml_machine_thread(m, leader_tid);
	return !thread->call && thread->pid == leader_tid && leader &&
	       leader->died_ns != TML_NO_TIME;
}

bool tml_explain_by_exec(struct tml_machine *m, struct tml_cpu *cpu, int32_t tid)
{
	struct tml_thread *current = cpu->current, *holder = tml_machine_thread(m, tid);
	if (may_have_replaced(m, current, tid))
		swap_tids(m, current, tid);
	else if (holder && holder->pid != TML_UNKNOWN_ID &&
		 may_have_replaced(m, holder, current->handle))
		swap_tids(m, holder, current->handle); // it is the leader that leaves its CPU
	else
		return false;
	return true;
}

void tml_on_exec(struct tml_machine *m, struct tml_kernel_event event)
{
	int32_t tid = tml_event_id(event, TML_EXEC_TID);
	int32_t old_tid = tml_event_id(event, TML_EXEC_OLD_TID);
	struct tml_thread *caller = old_tid == tid ? NULL : tml_machine_thread(m, old_tid);
	const struct tml_thread *current = event.cpu->current;
	// A switch may have shown the swap already.
	if (caller && caller->handle == caller->tid && !(current && current->handle == tid))
		swap_tids(m, caller, tid);

	struct tml_thread *thread = tml_living_thread(m, tid);
	if (!thread)
		return;
	thread->pid = tid;
	if (!tml_event_has(event, TML_EXEC_FILE))
		return;
	struct tml_text file = tml_value_text(&event.values[TML_EXEC_FILE]);
	const char *slash = memrchr(file.data, '/', file.size),
		   *base = slash ? slash + 1 : file.data;
	size_t size = file.size - (size_t)(base - file.data);
	rename_thread(m, thread, (struct tml_text){ base, TML_MIN(size, MAX_COMM_SIZE) });
}

void tml_on_rename(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_thread *thread = tml_machine_thread(m, tml_followed_tid(m, event));
	if (thread)
		tml_set_name(m, thread, event, TML_FOLLOWED_COMM);
}

void tml_on_free(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_thread *thread = tml_machine_thread(m, tml_event_id(event, TML_TASK_TID));
	if (!thread)
		return;
	// The event comes late, so the TID may have a new holder by now.
	bool is_alive = thread->died_ns == TML_NO_TIME && thread->status != TML_THREAD_UNKNOWN &&
			(thread->cpu || thread->born_ns != TML_NO_TIME) &&
			m->dialect.ops & TML_OPS(SWITCH);
	if (thread->frees_owed) {
		thread->frees_owed--;
	} else if (!is_alive) {
		tml_lose_thread(m, thread);
		if (thread->died_ns == TML_NO_TIME)
			thread->died_ns = m->now_ns;
		tml_retire_thread(m, thread);
	}
}

/** The dump runs while the system does, so it only fills in what no event has told. */
void tml_on_dump(struct tml_machine *m, struct tml_kernel_event event)
{
	static const enum tml_thread_status statuses[] = {
		TML_THREAD_UNKNOWN, TML_THREAD_FORKED,	TML_THREAD_RUNNABLE, TML_THREAD_UNKNOWN,
		TML_THREAD_UNKNOWN, TML_THREAD_WAITING, TML_THREAD_USER,     TML_THREAD_NONE,
	};
	int32_t tid = tml_event_id(event, TML_DUMP_TID), pid = tml_event_id(event, TML_DUMP_PID);
	struct tml_thread *thread = tml_machine_thread(m, tid);
	if (!tid || (!thread && !(thread = new_thread(m, tid))))
		return;
	if (!thread->name)
		tml_set_name(m, thread, event, TML_DUMP_COMM);
	if (thread->ppid == TML_UNKNOWN_ID)
		set_ppid(m, thread, tml_event_id(event, TML_DUMP_PPID));
	if (thread->pid == TML_UNKNOWN_ID || thread->pid == pid)
		tml_set_pid(m, thread, pid);

	uint32_t status = (uint32_t)tml_event_id(event, TML_DUMP_STATUS);
	if (thread->status || thread->died_ns != TML_NO_TIME || status >= TML_COUNT(statuses))
		return;
	if (statuses[status] == TML_THREAD_RUNNABLE)
		tml_set_run_queue(m, thread, tml_event_id(event, TML_DUMP_CPU));
	tml_set_off_cpu_status(m, thread, statuses[status]);
}
