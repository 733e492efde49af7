// Perfetto makes its tracks of CPUs and thread states from sched_switch and sched_waking. These are
// made up from what the machine concludes, so they agree with the tables whatever the tracer was.
#include "export/perfetto/timeline.h"

/**
 * Perfetto reads the bits of Linux 4.4 unless it is told a version. It has no unknown state, so
 * that is TASK_NOLOAD alone, which no kernel reports.
 */
static const uint16_t states[] = {
	[TML_DEPARTURE_UNKNOWN] = 0x400,       [TML_DEPARTURE_RUNNABLE] = 0,
	[TML_DEPARTURE_PREEMPTED] = 0x800,     [TML_DEPARTURE_SLEEPING] = 0x1,
	[TML_DEPARTURE_UNINTERRUPTIBLE] = 0x2, [TML_DEPARTURE_IDLE] = 0x402,
	[TML_DEPARTURE_PARKED] = 0x200,	       [TML_DEPARTURE_STOPPED] = 0x4,
	[TML_DEPARTURE_TRACED] = 0x8,	       [TML_DEPARTURE_OTHER] = 0x1,
	[TML_DEPARTURE_DEAD] = 0x10,	       [TML_DEPARTURE_ZOMBIE] = 0x20,
};

enum {
	DEFAULT_PRIO = 120 // Perfetto takes a missing one for 0, which is real-time
};

static struct tml_pf_task task_of(const struct tml_machine *machine,
				  const struct tml_thread *thread)
{
	uint32_t prio = (uint32_t)thread->prio + (uint32_t)machine->dialect.prio_offset;
	return (struct tml_pf_task){ thread->tid,
				     thread->prio == TML_UNKNOWN_ID ? DEFAULT_PRIO : (int32_t)prio,
				     thread->name };
}

/** @p offset is added to the numbers of its fields. */
static void put_task(const struct tml_pf_timeline *self, struct tml_buf *buf,
		     struct tml_pf_task task, uint32_t offset)
{
	tml_pf_put_text(buf, TML_PF_TASK_COMM + offset,
			task.tid ? tml_machine_name(self->spans.pass.machine, task.name)
				 : tml_text_of("swapper"));
	tml_pb_put_varint(buf, TML_PF_TASK_TID + offset, (uint64_t)task.tid);
	tml_pb_put_varint(buf, TML_PF_TASK_PRIO + offset,
			  task.tid ? (uint64_t)task.prio : DEFAULT_PRIO);
}

static void put_switch(struct tml_pf_timeline *self, uint32_t cpu, int64_t time_ns,
		       struct tml_pf_task next)
{
	const struct tml_pf_stay *last = &self->stays.data[cpu];
	if (!last->task.tid && !next.tid)
		return;
	struct tml_pf_message event = tml_pf_begin_ftrace(self->writer, time_ns, cpu,
							  last->task.tid, TML_PF_FTRACE_SWITCH);
	put_task(self, event.buf, last->task, 0);
	tml_pb_put_varint(event.buf, TML_PF_SWITCH_STATE, last->end_state);
	put_task(self, event.buf, next, TML_PF_SWITCH_NEXT);
	tml_pf_end(event);
}

void tml_pf_on_slice(void *context, const struct tml_slice *slice)
{
	struct tml_pf_timeline *self = context;
	const struct tml_pass *pass = &self->spans.pass;
	const struct tml_thread *thread = slice->thread;
	uint32_t cpu = (uint32_t)slice->cpu;
	if (!self->spans.knows_scheduler || !tml_pf_shows(self, slice->start_ns, slice->end_ns) ||
	    !tml_pf_ensure(self->writer, tml_vec_cover(&self->stays, cpu)))
		return;
	struct tml_pf_stay stay = { .end_ns = slice->end_ns };
	if (thread && !thread->is_idle && tml_pass_allows_place(pass, thread, slice->cpu)) {
		tml_pf_mention(self, thread)->has_state = true;
		stay.task = task_of(pass->machine, thread);
		stay.end_state =
			states[pass->has_finished ? TML_DEPARTURE_RUNNABLE : slice->departure];
	}
	put_switch(self, cpu, tml_pf_clip(self->writer, slice->start_ns), stay.task);
	self->stays.data[cpu] = stay;
	self->latest_cpu = cpu;
}

/**
 * Only a switch can tell Perfetto that a thread's state is unknown. A stay has just ended, on the
 * CPU of the hole or on the thread's own, so one of no length fits in after it.
 */
void tml_pf_on_change(void *context, const struct tml_thread *thread)
{
	struct tml_pf_timeline *self = context;
	const struct tml_machine *machine = self->spans.pass.machine;
	if (tml_likely(thread->status != TML_THREAD_UNKNOWN) || !self->stays.count ||
	    self->spans.pass.has_finished)
		return;
	int64_t now_ns = machine->now_ns;
	struct tml_pf_stay *stay = &self->stays.data[self->latest_cpu];
	struct tml_pf_thread *record =
		tml_map_get_pointer(&self->threads->by_tid, (uint32_t)thread->tid);
	if (!record || record->serial != thread->serial || !record->has_state ||
	    stay->end_ns != now_ns || !tml_pf_shows(self, now_ns, now_ns))
		return;
	if (stay->task.tid != thread->tid) {
		struct tml_pf_task task = task_of(machine, thread);
		put_switch(self, self->latest_cpu, now_ns, task);
		stay->task = task;
	}
	stay->end_state = states[TML_DEPARTURE_UNKNOWN];
	record->has_state = false;
	record->last_ns = now_ns;
}

void tml_pf_end_stays(struct tml_pf_timeline *self)
{
	for (uint32_t cpu = 0; cpu < self->stays.count; cpu++)
		put_switch(self, cpu, self->stays.data[cpu].end_ns, (struct tml_pf_task){ 0 });
}

/** Returns 0 for an interrupt, or if it is not known. */
static int32_t waker_of(struct tml_pf_timeline *self, struct tml_waker waker)
{
	const struct tml_machine *machine = self->spans.pass.machine;
	const struct tml_thread *thread = tml_machine_thread(machine, waker.tid);
	if (thread && thread->serial == waker.serial)
		tml_pf_thread_of(self->threads, machine, thread); // to name it, under any filter
	return waker.tid == TML_UNKNOWN_ID ? 0 : waker.tid;
}

void tml_pf_on_wait(void *context, const struct tml_wait *wait)
{
	struct tml_pf_timeline *self = context;
	const struct tml_pass *pass = &self->spans.pass;
	const struct tml_machine *machine = pass->machine;
	// A switch tells of a preemption, unless that came before the range.
	bool is_cut = wait->start_ns < self->writer->range.begin_ns;
	bool is_in_hole = machine->open_holes.count && wait->start_ns == machine->now_ns;
	if (!self->spans.knows_scheduler || (wait->kind != TML_WAIT_WOKEN && !is_cut) ||
	    is_in_hole || !tml_pf_shows(self, wait->start_ns, machine->now_ns) ||
	    !tml_pass_allows_place(pass, wait->thread, wait->cpu))
		return;
	// Perfetto ignores a wake-up unless it comes after the switch that put the thread to sleep.
	struct tml_pf_thread *record = tml_pf_thread_of(self->threads, machine, wait->thread);
	int64_t time_ns = tml_pf_clip(self->writer, wait->start_ns);
	if (time_ns == record->last_ns && time_ns < machine->now_ns)
		time_ns++;
	record->last_ns = time_ns;
	record->has_state = true;

	uint32_t cpu = (uint32_t)wait->cpu < TML_MAX_CPUS ? (uint32_t)wait->cpu : 0;
	struct tml_pf_message event =
		tml_pf_begin_ftrace(self->writer, time_ns, cpu,
				    is_cut ? 0 : waker_of(self, wait->waker), TML_PF_FTRACE_WAKING);
	put_task(self, event.buf, task_of(machine, wait->thread), 0);
	tml_pb_put_varint(event.buf, TML_PF_WAKING_CPU, cpu);
	tml_pf_end(event);
}
