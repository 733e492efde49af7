#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "kernel/call_names.h"
#include "kernel/calls.h"
#include "kernel/tap.h"

uint32_t tml_machine_intern(struct tml_machine *m, struct tml_text text)
{
	if (!text.size || m->error)
		return 0;
	uint32_t id = tml_intern_add(&m->names, text);
	if (id <= TML_MAX_DETAIL)
		return tml_machine_ensure(m, id) ? id : 0;
	m->error = tml_error_new(TML_ERROR_FORMAT,
				 "%s: it exceeds the limit of %s different names of threads and "
				 "interrupts; record a shorter trace",
				 m->dialect.recording->path, tml_count_label(TML_MAX_DETAIL).text);
	return 0;
}

static uint32_t name_call(struct tml_machine *m, const struct tml_thread *thread, int64_t number)
{
	bool is_other_width = thread && thread->is_other_width;
	const struct tml_call_names *names = tml_call_names_of(&m->dialect);
	m->lacks_call_names = !names;
	struct tml_text name = tml_call_name(names ? names->lists[is_other_width] : NULL, number);
	if (names && !name.size && thread && !m->misread_tid &&
	    tml_call_name(names->lists[!is_other_width], number).size)
		m->misread_tid = thread->tid;
	char text[32];
	snprintf(text, sizeof(text), "syscall_%" PRId64, number);
	uint32_t id = tml_machine_intern(m, name.size ? name : tml_text_of(text));
	tml_machine_ensure(m,
			   id && tml_map_set(&m->call_names[is_other_width], (uint64_t)number, id));
	return id;
}

uint32_t tml_machine_call_name(struct tml_machine *m, const struct tml_thread *thread,
			       int64_t number)
{
	bool is_other_width = thread && thread->is_other_width;
	uint32_t id = (uint32_t)tml_map_get(&m->call_names[is_other_width], (uint64_t)number);
	return tml_likely(id) ? id : name_call(m, thread, number);
}

// On x86, an exec returns as the new program's execve: see set_personality_ia32().
bool tml_machine_changes_width(struct tml_machine *m, struct tml_thread *thread, int64_t number)
{
	const char *call = tml_machine_name(m, thread->call).data;
	const struct tml_call_names *names = tml_call_names_of(&m->dialect);
	if (!tml_after_prefix(call, "execve") || !names ||
	    !tml_text_is(tml_call_name(names->lists[!thread->is_other_width], number), "execve"))
		return false;
	thread->is_other_width = !thread->is_other_width;
	return m->has_both_widths = true;
}

void tml_machine_contradict(struct tml_machine *m)
{
	if (!m->contradiction_count++)
		m->first_contradiction_ns = m->now_ns;
}

static struct tml_track *cpu_track(struct tml_machine *m, int32_t id, enum tml_attribute attribute)
{
	return tml_machine_track(m, (struct tml_key){ TML_OWNER_CPU, (uint32_t)id, attribute, 0 });
}

struct tml_cpu *tml_machine_cpu(struct tml_machine *m, int32_t id)
{
	if ((uint32_t)id >= TML_MAX_CPUS ||
	    !tml_machine_ensure(m, tml_vec_cover(&m->cpus, (size_t)id)))
		return NULL;
	if (m->cpus.data[id])
		return m->cpus.data[id];
	struct tml_cpu *cpu = tml_arena_alloc(&m->arena, sizeof(*cpu));
	if (!tml_machine_ensure(m, cpu))
		return NULL;
	*cpu = (struct tml_cpu){
		.id = id,
		.is_counted = tml_id_list_allows(&m->spec.cpus, id),
		.counted_ns = m->counted.begin_ns,
		.status_track = cpu_track(m, id, TML_ATTR_CPU_STATUS),
		.current_track = cpu_track(m, id, TML_ATTR_CURRENT),
		.frequency_track = cpu_track(m, id, TML_ATTR_FREQUENCY),
		.slice = { .cpu = id, .start_ns = m->bounds.first_ns },
	};
	return m->cpus.data[id] = cpu;
}

/**
 * A trace may declare an event that was never enabled. How wake-ups are read depends on which
 * events there are, so look for the first of each. In a real trace they come at once.
 */
static struct tml_error *confirm_ops(struct tml_source *source, struct tml_dialect *dialect)
{
	uint32_t unseen = dialect->ops & (TML_OPS(SWITCH) | TML_OPS(WAKING) | TML_OPS(WAKEUP));
	if (dialect->tracer == TML_TRACER_ZEPHYR) // its one metadata file declares all there is
		unseen = dialect->ops;
	for (size_t i = 0; i < source->class_count; i++)
		unseen &= ~((uint32_t)source->classes[i].surely_occurs << dialect->bindings[i].op);
	// A cut declares only what was found in its original.
	if (!unseen || tml_recording_is_cut(dialect->recording))
		return NULL;
	TML_AUTO_FREE struct tml_selection *selections =
		calloc(source->class_count + 1, sizeof(*selections));
	if (!selections)
		return tml_error_nomem();
	for (size_t i = 0; i < source->class_count; i++)
		selections[i].wanted = unseen >> dialect->bindings[i].op & 1;

	TML_AUTO(tml_scan_drop) struct tml_scan *scan = NULL;
	TML_TRY(tml_scan_open(source, &(struct tml_lanes_spec){ selections, .range = TML_ALL_TIME },
			      NULL, &scan));
	for (struct tml_event_run run = { .count = 1 }; unseen && run.count;) {
		TML_TRY(tml_scan_next(scan, &run));
		for (size_t i = 0; i < run.count; i++) {
			if (run.events[i]->class_id >= 0)
				unseen &= ~(1U << dialect->bindings[run.events[i]->class_id].op);
		}
	}
	dialect->ops &= ~unseen;
	return NULL;
}

static int64_t clamp(int64_t time_ns, int64_t low_ns, int64_t high_ns)
{
	return TML_MIN(TML_MAX(time_ns, low_ns), high_ns);
}

struct tml_error *tml_machine_create(struct tml_source *source, const struct tml_machine_spec *spec,
				     struct tml_machine **ret)
{
	TML_AUTO(tml_machine_drop) struct tml_machine *m = calloc(1, sizeof(*m));
	if (!m)
		return tml_error_nomem();
	m->spec = *spec;
	TAILQ_INIT(&m->all_threads);
	m->thread_size = sizeof(struct tml_thread);
	if (spec->keeps_totals)
		m->totals_annex = tml_machine_add_annex(m, sizeof(struct tml_thread_totals));
	TML_TRY(tml_dialect_bind(source, spec->wants, &m->names, &m->dialect));
	if (spec->wants.ops & TML_OPS(WAKING))
		TML_TRY(confirm_ops(source, &m->dialect));
	if (!tml_state_encoding_from_letters(m->dialect.prev_state, &m->encoding))
		m->encoding = tml_state_encoding_of(m->dialect.recording);

	TML_TRY(tml_source_bounds(source, &m->bounds));
	m->counted.begin_ns = clamp(spec->range.begin_ns, m->bounds.first_ns, m->bounds.last_ns);
	m->counted.end_ns = clamp(spec->range.end_ns, m->counted.begin_ns, m->bounds.last_ns);
	m->now_ns = m->bounds.first_ns;
	m->clock_ns = m->counted.begin_ns;
	*ret = TML_TAKE(m);
	return NULL;
}

struct tml_error *tml_machine_rebind(struct tml_machine *machine, const struct tml_source *source)
{
	tml_dialect_deinit(&machine->dialect);
	return tml_dialect_bind(source, machine->spec.wants, &machine->names, &machine->dialect);
}

size_t tml_machine_add_annex(struct tml_machine *machine, size_t size)
{
	assert(!machine->last_serial);
	const size_t alignment = _Alignof(struct tml_thread), annex = machine->thread_size;
	machine->thread_size += (size + alignment - 1) / alignment * alignment;
	return annex;
}

void tml_machine_destroy(struct tml_machine *machine)
{
	if (!machine)
		return;
	for (struct tml_thread *thread, *next = TAILQ_FIRST(&machine->all_threads);
	     (thread = next);) {
		next = TAILQ_NEXT(thread, all_link);
		free(thread);
	}
	tml_vec_deinit(&machine->cpus);
	tml_dialect_deinit(&machine->dialect);
	tml_intern_deinit(&machine->names);
	for (size_t i = 0; i < TML_COUNT(machine->call_names); i++)
		tml_map_deinit(&machine->call_names[i]);
	tml_map_deinit(&machine->threads);
	tml_map_deinit(&machine->lines);
	tml_map_deinit(&machine->latest_lines);
	tml_map_deinit(&machine->handlers);
	tml_map_deinit(&machine->open_holes);
	tml_arena_deinit(&machine->arena);
	tml_error_destroy(machine->error);
	free(machine);
}

static TML_INLINE void set_time(struct tml_machine *m, int64_t time_ns)
{
	m->now_ns = TML_MAX(m->now_ns, time_ns);
	m->clock_ns = clamp(m->now_ns, m->counted.begin_ns, m->counted.end_ns);
}

static void on_set_prio(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_thread *thread = tml_machine_thread(m, tml_event_tid(event, TML_TASK_TID));
	if (thread)
		tml_set_prio(m, thread, tml_event_id(event, TML_TASK_PRIO));
}

static void on_frequency(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_cpu *cpu = tml_machine_cpu(m, tml_event_id(event, TML_FREQUENCY_CPU));
	int64_t khz = (uint32_t)event.values[TML_FREQUENCY_KHZ].u;
	if (cpu)
		tml_record(m, cpu->frequency_track, tml_number_value(khz * 1000));
}

static void on_tapped(struct tml_machine *m, struct tml_kernel_event event);

static TML_INLINE void dispatch(struct tml_machine *m, struct tml_kernel_event event)
{
	switch ((enum tml_kernel_op)event.binding->op) {
	case TML_KOP_CALL_ENTRY:
		tml_on_call_entry(m, event);
		break;
	case TML_KOP_CALL_EXIT:
		tml_on_call_exit(m, event);
		break;
	case TML_KOP_SWITCH:
		tml_on_switch(m, event);
		break;
	case TML_KOP_WAKING:
	case TML_KOP_WAKEUP:
	case TML_KOP_WAKEUP_NEW:
		tml_on_wake(m, event);
		break;
	case TML_KOP_MIGRATE:
		tml_on_migrate(m, event);
		break;
	case TML_KOP_SET_PRIO:
		on_set_prio(m, event);
		break;
	case TML_KOP_FORK:
		tml_on_fork(m, event);
		break;
	case TML_KOP_EXEC:
		tml_on_exec(m, event);
		break;
	case TML_KOP_FREE:
		tml_on_free(m, event);
		break;
	case TML_KOP_DUMP:
		tml_on_dump(m, event);
		break;
	case TML_KOP_IRQ_ENTRY:
		tml_on_interrupt_entry(m, event, TML_LINE_IRQ);
		break;
	case TML_KOP_IRQ_EXIT:
		tml_on_interrupt_exit(m, event, TML_LINE_IRQ);
		break;
	case TML_KOP_VECTOR_ENTRY:
		tml_on_interrupt_entry(m, event, TML_LINE_VECTOR);
		break;
	case TML_KOP_VECTOR_EXIT:
		tml_on_interrupt_exit(m, event, TML_LINE_VECTOR);
		break;
	case TML_KOP_SOFTIRQ_RAISE:
		tml_on_softirq_raise(m, event);
		break;
	case TML_KOP_SOFTIRQ_ENTRY:
		tml_on_interrupt_entry(m, event, TML_LINE_SOFTIRQ);
		break;
	case TML_KOP_SOFTIRQ_EXIT:
		tml_on_interrupt_exit(m, event, TML_LINE_SOFTIRQ);
		break;
	case TML_KOP_FREQUENCY:
		on_frequency(m, event);
		break;
	case TML_KOP_ARRIVE:
	case TML_KOP_FOUND_RUNNING:
		tml_on_arrive(m, event);
		break;
	case TML_KOP_LEAVE:
	case TML_KOP_EXIT:
		tml_on_leave(m, event);
		break;
	case TML_KOP_RENAME:
		tml_on_rename(m, event);
		break;
	case TML_KOP_PEND:
	case TML_KOP_ABORT:
		tml_on_foretelling(m, event);
		break;
	case TML_KOP_RECORD:
		tml_on_record(m, event);
		break;
	case TML_KOP_TAP:
		on_tapped(m, event);
		break;
	case TML_KOP_NONE:
	case TML_KOP_COUNT:
		break;
	}
}

static void on_tapped(struct tml_machine *m, struct tml_kernel_event event)
{
	size_t class_id = (size_t)(event.binding - m->dialect.bindings);
	event.binding = tml_machine_binding(m, class_id);
	dispatch(m, event);
	tml_tell_taps(m, class_id, event);
}

/** Returns the CPU of an event that is the first there, or NULL if no more is to be done with it.
 */
static TML_COLD struct tml_cpu *meet_cpu(struct tml_machine *m, const struct tml_event *event)
{
	const struct tml_binding *binding = tml_machine_binding(m, (size_t)event->class_id);
	if (!m->dialect.bindings[event->class_id].op)
		return NULL;
	int32_t cpu = tml_machine_place(m, event->cpu);
	if (cpu != TML_NO_CPU && event->time_ns != TML_NO_TIME)
		return tml_machine_cpu(m, cpu);
	if (binding->op == TML_KOP_DUMP && event->time_ns != TML_NO_TIME) // it needs no CPU
		tml_on_dump(m, (struct tml_kernel_event){ binding, .values = event->values });
	else if (!m->error)
		m->error = tml_error_new(
			TML_ERROR_MISSING,
			"%s: its kernel events have no %s; the tracer must write one",
			m->dialect.recording->path,
			cpu == TML_NO_CPU ? "cpu_id in their packet context" : "timestamp");
	return NULL;
}

struct tml_error *tml_machine_apply(struct tml_machine *machine, struct tml_event_run run)
{
	struct tml_machine *m = machine;
	if (m->spec.history && run.count && run.events[0]->time_ns > m->now_ns)
		TML_TRY(tml_history_writer_advance(m->spec.history, run.events[0]->time_ns));
	const struct tml_binding *bindings = m->dialect.bindings;
	for (size_t i = 0; i < run.count; i++) {
		const struct tml_event *event = run.events[i];
		set_time(m, event->time_ns);
		if (tml_unlikely(event->class_id < 0)) {
			tml_on_hole(m, event);
			continue;
		}
		struct tml_cpu *cpu =
			(size_t)event->cpu < m->cpus.count ? m->cpus.data[event->cpu] : NULL;
		if (tml_likely(cpu) || (cpu = meet_cpu(m, event)))
			dispatch(m, (struct tml_kernel_event){ &bindings[event->class_id],
							       event->values, cpu });
	}
	return TML_TAKE(m->error);
}

struct tml_error *tml_machine_run(struct tml_machine *machine, struct tml_source *source,
				  struct tml_range range, const char *task)
{
	TML_AUTO(tml_scan_drop) struct tml_scan *scan = NULL;
	const struct tml_lanes_spec spec = { machine->dialect.selections, .range = range };
	TML_TRY(tml_scan_open(source, &spec, task, &scan));
	for (struct tml_event_run run = { .count = 1 }; run.count;) {
		TML_TRY(tml_scan_next(scan, &run));
		TML_TRY(tml_machine_apply(machine, run));
	}
	return NULL;
}

void tml_machine_warn(const struct tml_machine *machine, const struct tml_monitor *monitor)
{
	if (machine->lacks_call_names &&
	    (machine->spec.observer.on_call || machine->spec.wants.returns))
		tml_warn(monitor,
			 "%s: its system calls keep their numbers, as it names no architecture "
			 "whose calls are known; " TML_CALL_NAMES_REMEDY,
			 machine->dialect.recording->path);
	if (machine->has_both_widths && !(machine->dialect.ops & TML_OPS(FORK)))
		tml_warn(monitor,
			 "%s: programs of both 32 and 64 bits ran, and the calls of threads that "
			 "they started may have the wrong names; record sched:sched_process_fork "
			 "too, of the whole system",
			 machine->dialect.recording->path);
	if (machine->misread_tid)
		tml_warn(monitor,
			 "%s: thread %" PRId32 " made a call that only programs of "
			 "another width have, so the calls of its program, and perhaps of others, "
			 "have the wrong names; ask about those apart, with --tid and --arch",
			 machine->dialect.recording->path, machine->misread_tid);
	const struct tml_recording *recording = machine->dialect.recording;
	const char *filters = recording ? tml_recording_cut_filters(recording) : NULL;
	if (filters)
		tml_warn(monitor, "%s: it was cut with %s, so %s", recording->path, filters,
			 machine->spec.wants.ops & TML_OPS(CALL_ENTRY)
				 ? "it has only the system calls that matched"
				 : "this is as if no system call had been traced");
	uint64_t count = machine->contradiction_count;
	if (count)
		tml_warn(
			monitor,
			"%s event%s contradicted those before, first at %s, so some were lost without "
			"notice or filtered out; what they put in doubt counts as unknown or incomplete",
			tml_count_label(count).text, tml_plural(count),
			tml_time_label(machine->first_contradiction_ns).text);
}

void tml_machine_stop(struct tml_machine *machine)
{
	struct tml_machine *m = machine;
	set_time(m, m->counted.end_ns);
	tml_vec_each(cpu, &m->cpus) {
		if (*cpu) {
			tml_drop_interrupts(m, *cpu);
			tml_end_slice(m, *cpu, TML_DEPARTURE_UNKNOWN, true);
		}
	}
}

struct tml_error *tml_machine_retire(struct tml_machine *machine, size_t count)
{
	for (; count && !TAILQ_EMPTY(&machine->all_threads); count--)
		tml_retire_thread(machine, TAILQ_FIRST(&machine->all_threads));
	return TML_TAKE(machine->error);
}

bool tml_machine_has_open_pairs(const struct tml_machine *machine)
{
	const struct tml_observer *observer = &machine->spec.observer;
	struct tml_range range = machine->spec.range;
	for (const struct tml_thread *thread = TAILQ_FIRST(&machine->all_threads); thread;
	     thread = TAILQ_NEXT(thread, all_link)) {
		if ((observer->on_call && thread->call_start_ns != TML_NO_TIME &&
		     tml_range_holds(range, thread->call_start_ns)) ||
		    (observer->on_wait && thread->wait &&
		     tml_range_holds(range, thread->wait_start_ns)) ||
		    (observer->on_slice && thread->cpu && !thread->is_idle &&
		     tml_range_holds(range, thread->cpu->slice.start_ns)))
			return true;
	}
	tml_vec_each(cpu, &machine->cpus) {
		for (size_t kind = 0; *cpu && observer->on_interrupt && kind < TML_LINE_KIND_COUNT;
		     kind++) {
			if ((*cpu)->open[kind] &&
			    tml_range_holds(range, (*cpu)->interrupts[kind].start_ns))
				return true;
		}
	}
	return false;
}
