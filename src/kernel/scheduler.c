// Who runs where: switches, wake-ups, and what a hole in the trace leaves of both.
#include "kernel/calls.h"

static uint64_t *off_cpu_total(struct tml_thread_totals *totals, enum tml_thread_status status)
{
	if (status == TML_THREAD_BLOCKED || status == TML_THREAD_WAITING)
		return &totals->blocked_ns;
	return status == TML_THREAD_RUNNABLE ? &totals->runnable_ns : &totals->unknown_off_cpu_ns;
}

/** Adds the time since the last call to the status that the thread had. */
static void count_off_cpu(struct tml_machine *m, struct tml_thread *thread)
{
	struct tml_thread_totals *totals = tml_thread_totals(m, thread);
	if (!totals)
		return;
	bool is_alive = thread->status || thread->died_ns == TML_NO_TIME;
	if (is_alive)
		*off_cpu_total(totals, thread->status) +=
			tml_elapsed(thread->counted_ns, m->clock_ns);
	thread->counted_ns = m->clock_ns;
}

static void count_slice(struct tml_thread_totals *totals, const struct tml_slice *slice)
{
	totals->user_ns += slice->time_in[TML_CPU_USER];
	totals->syscall_ns += slice->time_in[TML_CPU_SYSCALL];
	totals->interrupted_ns += slice->time_in[TML_CPU_SOFTIRQ] + slice->time_in[TML_CPU_IRQ];
	totals->unknown_on_cpu_ns += slice->time_in[TML_CPU_UNKNOWN];
}

static bool counts_switch(const struct tml_machine *m, const struct tml_cpu *cpu)
{
	return m->totals_annex && cpu->is_counted && tml_range_holds(m->spec.range, m->now_ns);
}

void tml_set_certain(struct tml_machine *m, struct tml_thread *thread, bool is_certain)
{
	if (tml_likely(is_certain == thread->is_certain))
		return;
	thread->is_certain = is_certain;
	if (is_certain)
		LIST_INSERT_HEAD(&m->certain_threads, thread, certain_link);
	else
		LIST_REMOVE(thread, certain_link);
}

void tml_set_off_cpu_status(struct tml_machine *m, struct tml_thread *thread,
			    enum tml_thread_status status)
{
	// It may be woken, or may run, on the CPU whose events are missing.
	if (tml_unlikely(m->open_holes.count) && status && !thread->is_idle) {
		tml_lose_thread(m, thread);
		return;
	}
	count_off_cpu(m, thread);
	thread->status = status;
	tml_set_certain(m, thread, status && !thread->is_idle);
	tml_record_activity(m, thread);
	tml_tell_change(m, thread);
}

void tml_settle(struct tml_machine *m, struct tml_cpu *cpu)
{
	struct tml_thread *thread = cpu->current;
	enum tml_cpu_status status;
	if (cpu->is_lost)
		status = TML_CPU_UNKNOWN;
	else if (cpu->open_count)
		status = tml_open_line(cpu)->kind == TML_LINE_SOFTIRQ ? TML_CPU_SOFTIRQ
								      : TML_CPU_IRQ;
	else if (!thread)
		status = TML_CPU_NONE;
	else if (thread->is_idle)
		status = TML_CPU_IDLE;
	else
		status = thread->call ? TML_CPU_SYSCALL : TML_CPU_USER;
	tml_set_cpu_status(m, cpu, status);
	if (!thread)
		return;
	thread->status = cpu->open_count ? TML_THREAD_INTERRUPTED
			 : thread->call	 ? TML_THREAD_SYSCALL
					 : TML_THREAD_USER;
	tml_record_activity(m, thread);
}

void tml_end_slice(struct tml_machine *m, struct tml_cpu *cpu, enum tml_departure departure,
		   bool is_sound)
{
	struct tml_slice *slice = &cpu->slice;
	struct tml_thread *thread = cpu->current;
	tml_set_cpu_status(m, cpu, cpu->status);
	slice->thread = is_sound ? thread : NULL;
	slice->end_ns = m->now_ns;
	slice->departure = departure;
	if (tml_unlikely(!is_sound)) {
		memset(slice->time_in, 0, sizeof(slice->time_in));
		slice->time_in[TML_CPU_UNKNOWN] =
			tml_range_overlap(m->counted, slice->start_ns, m->now_ns);
	}
	if (thread) {
		if (m->totals_annex && cpu->is_counted)
			count_slice(tml_thread_totals(m, thread), slice);
		m->known_cpu_count--;
		thread->counted_ns = m->clock_ns;
		thread->cpu = NULL;
		thread->departure = departure;
		thread->left_cpu = cpu->id;
	}
	if (m->spec.observer.on_slice)
		m->spec.observer.on_slice(m->spec.observer.context, slice);
	cpu->current = NULL;
	*slice = (struct tml_slice){ .cpu = cpu->id, .start_ns = m->now_ns };
}

/** @p end_ns is TML_NO_TIME if the wait will never be known in full. */
static void end_wait(struct tml_machine *m, struct tml_thread *thread, int32_t cpu, int64_t end_ns)
{
	const struct tml_observer *observer = &m->spec.observer;
	if (observer->on_wait && thread->wait && thread->wait != TML_WAIT_HELD)
		observer->on_wait(observer->context, &(struct tml_wait){ thread, thread->wait, cpu,
									 thread->wait_start_ns,
									 end_ns, thread->waker });
	thread->wait = TML_WAIT_NONE;
}

static void drop_wait(struct tml_machine *m, struct tml_thread *thread)
{
	end_wait(m, thread, thread->run_queue, TML_NO_TIME);
}

static void begin_wait(struct tml_machine *m, struct tml_thread *thread, enum tml_wait_kind kind)
{
	thread->wait = kind;
	thread->wait_start_ns = m->now_ns;
}

/** The CPU's thread is not known until its next switch. */
static void forget_current(struct tml_machine *m, struct tml_cpu *cpu, enum tml_departure departure,
			   bool was_sound)
{
	tml_end_slice(m, cpu, departure, was_sound);
	cpu->is_lost = true;
	tml_record(m, cpu->current_track, TML_VALUE_UNKNOWN);
	tml_settle(m, cpu);
}

static void lose_cpu(struct tml_machine *m, struct tml_cpu *cpu, bool was_sound)
{
	tml_lose_handlers(m, cpu);
	forget_current(m, cpu, TML_DEPARTURE_UNKNOWN, was_sound);
}

void tml_lose_thread(struct tml_machine *m, struct tml_thread *thread)
{
	if (thread->cpu)
		lose_cpu(m, thread->cpu, false);
	tml_drop_call(m, thread);
	drop_wait(m, thread);
	count_off_cpu(m, thread);
	tml_set_certain(m, thread, false);
	if (thread->died_ns != TML_NO_TIME)
		return;
	thread->status = TML_THREAD_UNKNOWN;
	thread->call = 0;
	tml_record_activity(m, thread);
	tml_leave_run_queue(m, thread);
	tml_tell_change(m, thread);
}

/** With no switches, a thread's CPU is only where it was seen last. It may be in the hole now. */
static void drop_current_calls(struct tml_machine *m)
{
	tml_vec_each(cpu, &m->cpus) {
		if (*cpu && (*cpu)->current)
			tml_drop_call(m, (*cpu)->current);
	}
}

void tml_on_hole(struct tml_machine *m, const struct tml_event *mark)
{
	uint64_t key = (uint64_t)tml_mark_channel(mark) << 32 | (uint32_t)mark->cpu;
	if (!m->dialect.has_kernel_events[tml_mark_channel(mark)])
		return;
	m->hole_edges++;
	if (m->spec.observer.on_hole)
		m->spec.observer.on_hole(m->spec.observer.context, mark->cpu);
	if (m->dialect.calls_name_thread)
		drop_current_calls(m);
	if (!tml_mark_opens(mark)) {
		tml_map_remove(&m->open_holes, key);
		// Another channel's switches may have told who runs there in the meantime.
		if (!tml_machine_current(m, mark->cpu))
			return;
	} else {
		tml_machine_ensure(m, tml_map_set(&m->open_holes, key, 1));
	}
	struct tml_cpu *cpu = tml_machine_cpu(m, tml_machine_place(m, mark->cpu));
	struct tml_thread *thread = cpu ? cpu->current : NULL;
	if (cpu)
		lose_cpu(m, cpu, true);
	if (thread)
		tml_lose_thread(m, thread);
	if (cpu && cpu->idle)
		tml_lose_thread(m, cpu->idle);
	for (struct tml_thread *next = LIST_FIRST(&m->certain_threads); (thread = next);) {
		next = LIST_NEXT(thread, certain_link);
		if (thread->cpu)
			tml_set_certain(m, thread, false); // until it leaves its CPU
		else
			tml_lose_thread(m, thread);
	}
}

static struct tml_thread *thread_on(struct tml_machine *m, struct tml_cpu *cpu, int32_t tid)
{
	return tid ? tml_living_thread(m, tid) : tml_idle_thread(m, cpu);
}

static void doubt(const struct tml_machine *m, const struct tml_thread *thread)
{
	if (m->spec.observer.on_doubt)
		m->spec.observer.on_doubt(m->spec.observer.context, thread);
}

/** Believes the newer event: whoever we took to be on the CPU was not, or not all the time. */
static void displace(struct tml_machine *m, struct tml_thread *thread)
{
	// perf goes to each CPU in turn to stop its events there, and so is never seen to leave.
	if (m->dialect.tracer != TML_TRACER_PERF ||
	    strcmp(tml_machine_name(m, thread->name).data, "perf") != 0)
		tml_machine_contradict(m);
	doubt(m, thread);
	tml_lose_thread(m, thread);
}

static enum tml_thread_status status_after(enum tml_departure departure)
{
	static const uint8_t statuses[] = {
		[TML_DEPARTURE_UNKNOWN] = TML_THREAD_UNKNOWN,
		[TML_DEPARTURE_RUNNABLE] = TML_THREAD_RUNNABLE,
		[TML_DEPARTURE_PREEMPTED] = TML_THREAD_RUNNABLE,
		[TML_DEPARTURE_SLEEPING] = TML_THREAD_BLOCKED,
		[TML_DEPARTURE_UNINTERRUPTIBLE] = TML_THREAD_BLOCKED,
		[TML_DEPARTURE_IDLE] = TML_THREAD_BLOCKED,
		[TML_DEPARTURE_PARKED] = TML_THREAD_BLOCKED,
		[TML_DEPARTURE_STOPPED] = TML_THREAD_WAITING,
		[TML_DEPARTURE_TRACED] = TML_THREAD_WAITING,
		[TML_DEPARTURE_OTHER] = TML_THREAD_WAITING,
		[TML_DEPARTURE_DEAD] = TML_THREAD_NONE,
		[TML_DEPARTURE_ZOMBIE] = TML_THREAD_NONE,
	};
	return statuses[departure];
}

/** Sets what a thread does after leaving @p cpu. */
static void depart(struct tml_machine *m, struct tml_cpu *cpu, struct tml_thread *thread,
		   enum tml_thread_status status)
{
	// A wake-up from before the thread's call began is not for this sleep.
	bool is_woken = thread->wait == TML_WAIT_HELD && status == TML_THREAD_BLOCKED &&
			thread->wait_start_ns >= thread->call_start_ns;
	if (!is_woken)
		thread->wait = TML_WAIT_NONE;
	if (is_woken && !(m->dialect.ops & TML_OPS(WAKEUP))) {
		status = TML_THREAD_RUNNABLE;
		begin_wait(m, thread, TML_WAIT_WOKEN);
	} else if (status == TML_THREAD_RUNNABLE && !thread->is_idle) {
		begin_wait(m, thread, TML_WAIT_PREEMPTED);
		if (counts_switch(m, cpu))
			tml_thread_totals(m, thread)->preemptions++;
	}
	if (status == TML_THREAD_RUNNABLE)
		tml_set_run_queue(m, thread, cpu->id);
	else
		tml_leave_run_queue(m, thread);
	tml_set_off_cpu_status(m, thread, status);
	if (!status) {
		tml_drop_call(m, thread);
		thread->died_ns = m->now_ns;
		thread->edges_at_death = m->hole_edges;
	}
}

/** Returns the thread that a switch says is leaving, where we had none or another. */
static struct tml_thread *find_departing(struct tml_machine *m, struct tml_cpu *cpu, int32_t tid)
{
	if (cpu->current && tml_explain_by_exec(m, cpu, tid))
		return cpu->current;
	if (cpu->current)
		displace(m, cpu->current);
	struct tml_thread *thread = thread_on(m, cpu, tid);
	if (!thread)
		return NULL;
	if (thread->cpu)
		displace(m, thread);
	// It has been running for some time, so that is no part of a wait or of a known call.
	bool was_woken =
		thread->wait == TML_WAIT_WOKEN && !m->hole_edges && !m->contradiction_count;
	if (was_woken)
		thread->wait = TML_WAIT_HELD;
	else
		drop_wait(m, thread);
	tml_drop_call(m, thread);
	thread->call = 0;
	thread->status = TML_THREAD_UNKNOWN;
	doubt(m, thread);
	return thread;
}

static void switch_out(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_cpu *cpu = event.cpu;
	int32_t tid = tml_event_id(event, TML_SWITCH_PREV_TID);
	struct tml_thread *thread = cpu->current;
	if (tml_unlikely(!thread || thread->handle != tid) &&
	    !(thread = find_departing(m, cpu, tid)))
		return;
	tml_set_name(m, thread, event, TML_SWITCH_PREV_COMM);
	tml_learn_pid(m, thread, event, TML_SWITCH_PREV_PID);
	tml_set_prio(m, thread, tml_event_id(event, TML_SWITCH_PREV_PRIO));
	enum tml_departure departure =
		tml_event_has(event, TML_SWITCH_PREV_STATE)
			? tml_departure_of(&m->encoding, event.values[TML_SWITCH_PREV_STATE].u)
			: TML_DEPARTURE_UNKNOWN;
	tml_end_slice(m, cpu, departure, true);
	depart(m, cpu, thread, status_after(departure));
}

static void take_cpu(struct tml_machine *m, struct tml_cpu *cpu, struct tml_thread *thread)
{
	if (tml_unlikely(cpu->is_lost))
		tml_regain_handlers(m, cpu);
	count_off_cpu(m, thread);
	cpu->is_lost = false;
	m->known_cpu_count += !cpu->current;
	cpu->current = thread;
	thread->cpu = cpu;
	tml_set_run_queue(m, thread, cpu->id);
	tml_record_id(m, cpu->current_track, thread->handle);
	tml_settle(m, cpu);
	tml_tell_change(m, thread);
}

static void switch_in(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_cpu *cpu = event.cpu;
	struct tml_thread *thread = thread_on(m, cpu, tml_event_id(event, TML_SWITCH_NEXT_TID));
	if (!thread)
		return;
	if (tml_unlikely(thread->cpu))
		displace(m, thread);
	tml_set_name(m, thread, event, TML_SWITCH_NEXT_COMM);
	tml_set_prio(m, thread, tml_event_id(event, TML_SWITCH_NEXT_PRIO));
	end_wait(m, thread, cpu->id, m->now_ns);
	if (counts_switch(m, cpu))
		tml_thread_totals(m, thread)->switches_in++;
	cpu->slice.follows_switch = true;
	take_cpu(m, cpu, thread);
}

void tml_on_switch(struct tml_machine *m, struct tml_kernel_event event)
{
	// Softirqs can be preempted on real-time kernels, so this is no contradiction.
	if (tml_unlikely(event.cpu->open_count))
		tml_drop_interrupts(m, event.cpu);
	switch_out(m, event);
	switch_in(m, event);
}

void tml_on_arrive(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_cpu *cpu = event.cpu;
	struct tml_thread *thread = thread_on(m, cpu, tml_followed_tid(m, event));
	if (!thread)
		return;
	if (tml_unlikely(cpu->open_count))
		tml_drop_interrupts(m, cpu);
	tml_set_name(m, thread, event, TML_FOLLOWED_COMM);
	if (tml_unlikely(cpu->current))
		displace(m, cpu->current);
	if (tml_unlikely(thread->cpu))
		displace(m, thread);
	tml_end_slice(m, cpu, TML_DEPARTURE_UNKNOWN, true);
	if (tml_unlikely(thread->pid == TML_UNKNOWN_ID))
		tml_set_pid(m, thread, tml_event_id(event, TML_FOLLOWED_PID));
	bool is_switch = event.binding->op == TML_KOP_ARRIVE;
	end_wait(m, thread, cpu->id, is_switch ? m->now_ns : TML_NO_TIME);
	if (is_switch && counts_switch(m, cpu))
		tml_thread_totals(m, thread)->switches_in++;
	thread->foretold = TML_DEPARTURE_UNKNOWN;
	cpu->slice.follows_switch = is_switch;
	take_cpu(m, cpu, thread);
}

static enum tml_departure departure_of(struct tml_kernel_event event,
				       const struct tml_thread *thread)
{
	if (event.binding->op == TML_KOP_EXIT)
		return TML_DEPARTURE_DEAD;
	if (tml_event_has(event, TML_FOLLOWED_PREEMPTED) && event.values[TML_FOLLOWED_PREEMPTED].u)
		return TML_DEPARTURE_RUNNABLE;
	return thread->is_idle	  ? TML_DEPARTURE_RUNNABLE
	       : thread->foretold ? thread->foretold
				  : TML_DEPARTURE_OTHER;
}

void tml_on_leave(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_cpu *cpu = event.cpu;
	int32_t tid = tml_followed_tid(m, event);
	struct tml_thread *thread = cpu->current;
	if (tml_unlikely(!thread || thread->handle != tid) &&
	    !(thread = find_departing(m, cpu, tid)))
		return;
	tml_set_name(m, thread, event, TML_FOLLOWED_COMM);
	tml_learn_pid(m, thread, event, TML_FOLLOWED_PID);
	enum tml_departure departure = departure_of(event, thread);
	// What runs next is not told.
	forget_current(m, cpu, departure, true);
	depart(m, cpu, thread, status_after(departure));
	if (departure == TML_DEPARTURE_DEAD && !thread->is_idle)
		tml_retire_thread(m, thread);
}

void tml_on_foretelling(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_thread *thread = tml_machine_thread(m, tml_followed_tid(m, event));
	if (!thread || thread->died_ns != TML_NO_TIME || thread->foretold == TML_DEPARTURE_DEAD)
		return;
	tml_set_name(m, thread, event, TML_FOLLOWED_COMM);
	enum tml_departure departure =
		event.binding->op == TML_KOP_ABORT ? TML_DEPARTURE_DEAD : TML_DEPARTURE_SLEEPING;
	drop_wait(m, thread);
	if (thread->cpu)
		thread->foretold = departure;
	else
		depart(m, event.cpu, thread, status_after(departure));
}

/** Takes the CPU's thread off it, at some time that no event told. It keeps its call. */
static void vacate(struct tml_machine *m, struct tml_cpu *cpu)
{
	struct tml_thread *thread = cpu->current;
	forget_current(m, cpu, TML_DEPARTURE_UNKNOWN, false);
	if (thread) {
		tml_leave_run_queue(m, thread);
		tml_set_off_cpu_status(m, thread, TML_THREAD_UNKNOWN);
	}
}

void tml_follow_context(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_thread *thread = thread_on(m, event.cpu, tml_event_id(event, TML_CALL_TID));
	if (!thread)
		return;
	tml_set_name(m, thread, event, TML_CALL_COMM);
	tml_learn_pid(m, thread, event, TML_CALL_PID);
	if (tml_unlikely(m->open_holes.count))
		tml_drop_call(m, thread);
	if (thread->cpu == event.cpu)
		return;
	if (thread->cpu)
		vacate(m, thread->cpu);
	vacate(m, event.cpu);
	take_cpu(m, event.cpu, thread);
}

/** The interrupt in which @p event came, or NULL. Its flags tell of one that was not traced. */
static const struct tml_line *line_around(struct tml_kernel_event event)
{
	const struct tml_line *line = tml_open_line(event.cpu);
	uint64_t flags = tml_event_has(event, TML_TASK_FLAGS) ? event.values[TML_TASK_FLAGS].u : 0;
	if (flags & TML_IN_HARD_IRQ && (!line || line->kind == TML_LINE_SOFTIRQ))
		return &tml_untraced_lines[TML_LINE_IRQ];
	return flags & TML_IN_SOFTIRQ && !line ? &tml_untraced_lines[TML_LINE_SOFTIRQ] : line;
}

/** Never the thread that an interrupt happened to land on. */
static struct tml_waker waker_of(struct tml_machine *m, struct tml_kernel_event event)
{
	const struct tml_line *line = line_around(event);
	const struct tml_thread *thread = event.cpu->current;
	if (!line && !thread && tml_event_id(event, TML_TASK_EMITTER) > 0)
		thread = tml_living_thread(m, tml_event_id(event, TML_TASK_EMITTER));
	if (line || !thread || thread->is_idle)
		return (struct tml_waker){ TML_UNKNOWN_ID, .line = line };
	return (struct tml_waker){ thread->tid, thread->name, NULL, thread->serial };
}

/** Whether it is on a CPU, as far as the scheduler's events or the state dump tell. */
static bool is_running(const struct tml_thread *thread)
{
	return thread->cpu || thread->status == TML_THREAD_USER;
}

/** The first event of a wake-up: sched_waking where it is traced. */
static void begin_wake(struct tml_machine *m, struct tml_kernel_event event,
		       struct tml_thread *thread)
{
	// A runnable thread cannot be woken, so an earlier wake-up came to nothing.
	end_wait(m, thread, thread->run_queue,
		 thread->wait == TML_WAIT_PREEMPTED ? m->now_ns : TML_NO_TIME);
	thread->waker = waker_of(m, event);
	// The observer hears of the name with the change that follows.
	if (!thread->name && tml_event_has(event, TML_TASK_COMM))
		thread->name = tml_machine_intern(m, tml_value_text(&event.values[TML_TASK_COMM]));
	if (!thread->cpu)
		begin_wait(m, thread, TML_WAIT_WOKEN);
	else if (event.binding->op == TML_KOP_WAKING)
		begin_wait(m, thread, TML_WAIT_HELD);
	if (m->spec.observer.on_wake)
		m->spec.observer.on_wake(m->spec.observer.context, thread, event.cpu,
					 event.binding->op == TML_KOP_WAKEUP_NEW);
}

void tml_on_wake(struct tml_machine *m, struct tml_kernel_event event)
{
	int32_t tid = tml_event_tid(event, TML_TASK_TID);
	struct tml_thread *thread = tid ? tml_living_thread(m, tid) : NULL;
	if (!thread)
		return;
	if (event.binding->op != TML_KOP_WAKEUP || !(m->dialect.ops & TML_OPS(WAKING)))
		begin_wake(m, event, thread);
	else if (thread->wait == TML_WAIT_HELD)
		begin_wait(m, thread, thread->cpu ? TML_WAIT_NONE : TML_WAIT_WOKEN);
	tml_set_prio(m, thread, tml_event_id(event, TML_TASK_PRIO));
	tml_set_run_queue(m, thread, tml_event_id(event, TML_TASK_CPU));
	if (!is_running(thread))
		tml_set_off_cpu_status(m, thread, TML_THREAD_RUNNABLE);
}

void tml_on_migrate(struct tml_machine *m, struct tml_kernel_event event)
{
	int32_t tid = tml_event_id(event, TML_TASK_TID);
	struct tml_thread *thread = tid ? tml_living_thread(m, tid) : NULL;
	if (!thread)
		return;
	tml_set_run_queue(m, thread, tml_event_id(event, TML_TASK_CPU));
	if (!thread->cpu)
		tml_set_off_cpu_status(m, thread, TML_THREAD_RUNNABLE);
}
