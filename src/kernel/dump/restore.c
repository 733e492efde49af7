// Sets the machine's state from the dump at the start of a cut. The dump is input like any other:
// a record that makes no sense counts as a contradiction, and is left out.
#include "kernel/transitions.h"

static bool is_below(int64_t value, size_t count)
{
	return (uint64_t)value < count;
}

static int64_t past(const struct tml_machine *m, int64_t time_ns)
{
	return TML_MIN(time_ns, m->now_ns);
}

static bool restore_machine(struct tml_machine *m, const union tml_value *values)
{
	struct tml_machine_record record;
	tml_record_read(&record, values);
	m->hole_edges = (uint64_t)record.hole_edges;
	m->contradiction_count = (uint64_t)record.contradictions;
	m->first_contradiction_ns = record.first_contradiction_ns;
	m->has_both_widths = record.has_both_widths;
	m->encoding = (struct tml_state_encoding){
		(uint32_t)record.preempted_bits, (uint32_t)record.parked_bits,
		(uint32_t)record.idle_bits,	 (uint32_t)record.dead_bits,
		(uint32_t)record.zombie_bits,	 record.bits_are_guess,
	};
	return true;
}

static void restore_identity(struct tml_machine *m, struct tml_thread *thread,
			     const struct tml_thread_record *record)
{
	bool is_named = record->name.size || !m->spec.wants.woken_names;
	thread->name = tml_machine_intern(m, is_named ? record->name : record->woken_name);
	tml_record(m, tml_thread_track(m, thread, TML_ATTR_NAME), tml_name_value(thread->name));
	thread->pid = (int32_t)record->pid;
	if (record->shows_pid)
		tml_set_pid(m, thread, thread->pid);
	thread->ppid = (int32_t)record->ppid;
	tml_record_id(m, tml_thread_track(m, thread, TML_ATTR_PPID), thread->ppid);
	thread->is_other_width = record->is_other_width;
	thread->born_ns = past(m, record->born_ns);
	thread->died_ns = past(m, record->died_ns);
	thread->process_born_ns = past(m, record->process_born_ns);
	thread->frees_owed = (uint32_t)record->frees_owed;
	thread->edges_at_death = (uint64_t)record->edges_at_death;
}

static void restore_activity(struct tml_machine *m, struct tml_thread *thread,
			     const struct tml_thread_record *record)
{
	tml_set_prio(m, thread, (int32_t)record->prio);
	tml_set_run_queue(m, thread, (int32_t)record->run_queue);
	thread->status = (enum tml_thread_status)record->status;
	tml_set_certain(m, thread, record->is_certain && !thread->is_idle);
	thread->departure = (enum tml_departure)record->departure;
	thread->foretold = (enum tml_departure)record->foretold;
	thread->left_cpu = (int32_t)record->left_cpu;
	// A machine that follows no calls would never see this one end.
	if (m->spec.wants.ops & TML_OPS(CALL_EXIT)) {
		thread->call = tml_machine_intern(m, record->call);
		thread->call_start_ns = past(m, record->call_start_ns);
		thread->call_cpu = (int32_t)record->call_cpu;
		thread->is_call_dropped = record->is_call_dropped;
	}
	tml_record_activity(m, thread);
}

static void restore_wait(struct tml_machine *m, struct tml_thread *thread,
			 const struct tml_thread_record *record)
{
	thread->wait = (enum tml_wait_kind)record->wait;
	thread->wait_start_ns = past(m, record->wait_start_ns);
	thread->waker = (struct tml_waker){ (int32_t)record->waker,
					    .name = tml_machine_intern(m, record->waker_name) };
	if (!is_below(record->waker_line_kind, TML_LINE_KIND_COUNT))
		return;
	enum tml_line_kind kind = (enum tml_line_kind)record->waker_line_kind;
	thread->waker.line = record->waker_line_number == -1 && !record->waker_line_name.size
				     ? &tml_untraced_lines[kind]
				     : tml_find_line(m, kind, (int32_t)record->waker_line_number,
						     record->waker_line_name);
}

static struct tml_cpu *cpu_of(struct tml_machine *m, int64_t id)
{
	return is_below(id, TML_MAX_CPUS) ? tml_machine_cpu(m, (int32_t)id) : NULL;
}

static struct tml_thread *make_thread(struct tml_machine *m, const struct tml_thread_record *record)
{
	if (record->idle_cpu == TML_NO_CPU)
		return tml_restored_thread(m, (int32_t)record->tid, (int32_t)record->handle);
	struct tml_cpu *cpu = cpu_of(m, record->idle_cpu);
	return cpu && !record->wait ? tml_idle_thread(m, cpu) : NULL;
}

static bool restore_thread(struct tml_machine *m, const union tml_value *values)
{
	struct tml_thread_record record;
	tml_record_read(&record, values);
	bool is_sound = is_below(record.status, TML_THREAD_STATUS_COUNT) &&
			is_below(record.departure, TML_DEPARTURE_ZOMBIE + 1) &&
			is_below(record.foretold, TML_DEPARTURE_ZOMBIE + 1) &&
			is_below(record.wait, TML_WAIT_HELD + 1) &&
			(record.left_cpu == TML_NO_CPU || is_below(record.left_cpu, TML_MAX_CPUS));
	struct tml_thread *thread = is_sound ? make_thread(m, &record) : NULL;
	if (!thread)
		return false;
	restore_identity(m, thread, &record);
	restore_activity(m, thread, &record);
	restore_wait(m, thread, &record);
	return true;
}

static bool restore_cpu(struct tml_machine *m, const union tml_value *values)
{
	struct tml_cpu_record record;
	tml_record_read(&record, values);
	struct tml_cpu *cpu = cpu_of(m, record.cpu);
	if (!cpu || cpu->current || !is_below(record.status, TML_CPU_STATUS_COUNT))
		return false;
	struct tml_thread *thread =
		record.current ? tml_machine_thread(m, (int32_t)record.current) : cpu->idle;
	if (thread ? thread->cpu != NULL : record.current != TML_UNKNOWN_ID)
		return false;
	cpu->current = thread;
	cpu->is_lost = record.is_lost;
	cpu->inner_irqs = (uint64_t)record.inner_irqs;
	cpu->slice.start_ns = TML_MAX(past(m, record.slice_start_ns), TML_MIN_TIME);
	cpu->slice.follows_switch = record.follows_switch;
	tml_set_cpu_status(m, cpu, (enum tml_cpu_status)record.status);
	if (thread) {
		thread->cpu = cpu;
		m->known_cpu_count++;
		tml_record_id(m, cpu->current_track, thread->handle);
	} else if (cpu->is_lost) {
		tml_record(m, cpu->current_track, TML_VALUE_UNKNOWN);
	}
	if (record.khz >= 0 && record.khz <= UINT32_MAX)
		tml_record(m, cpu->frequency_track, tml_number_value(record.khz * 1000));
	return true;
}

static bool restore_handler(struct tml_machine *m, const union tml_value *values)
{
	struct tml_handler_record record;
	tml_record_read(&record, values);
	struct tml_cpu *cpu = cpu_of(m, record.cpu);
	if (!cpu || !is_below(record.kind, TML_LINE_KIND_COUNT) ||
	    !is_below(record.status, TML_SOFTIRQ_STATUS_COUNT))
		return false;
	record.raised_ns = past(m, record.raised_ns);
	record.start_ns = past(m, record.start_ns);
	record.served_raise_ns = TML_MIN(record.served_raise_ns, record.start_ns);
	return !(m->spec.wants.ops & TML_OPS(IRQ_EXIT)) || tml_restore_handler(m, cpu, &record);
}

/** Observers hear of the threads only now, when taps have restored the rest. */
static bool announce(struct tml_machine *m, const union tml_value *values)
{
	(void)values;
	for (const struct tml_thread *thread = TAILQ_FIRST(&m->all_threads); thread;
	     thread = TAILQ_NEXT(thread, all_link))
		tml_tell_change(m, thread);
	return true;
}

void tml_on_record(struct tml_machine *m, struct tml_kernel_event event)
{
	static bool (*const steps[TML_RECORD_KIND_COUNT])(struct tml_machine *,
							  const union tml_value *) = {
		[TML_RECORD_MACHINE] = restore_machine,
		[TML_RECORD_THREAD] = restore_thread,
		[TML_RECORD_CPU] = restore_cpu,
		[TML_RECORD_HANDLER] = restore_handler,
		[TML_RECORD_END] = announce,
	};
	if (steps[event.binding->record] && !steps[event.binding->record](m, event.values))
		tml_machine_contradict(m);
}
