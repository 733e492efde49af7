#include "kernel/dump/dumper.h"

#include "kernel/dump/filtered.h"
#include "kernel/power.h"
#include "kernel/tap.h"

#define IDENTITY_OPS                                                                       \
	(TML_OPS(FORK) | TML_OPS(EXEC) | TML_OPS(FREE) | TML_OPS(DUMP) | TML_OPS(RENAME) | \
	 TML_OPS(RECORD))
#define SWITCH_OPS (TML_OPS(SWITCH) | TML_OPS(ARRIVE) | TML_OPS(LEAVE))

/** What the last events of each kind said. */
struct tml_cpu_power {
	uint32_t values[TML_POWER_KIND_COUNT];
	bool is_sure[TML_POWER_KIND_COUNT]; // no hole may hide a later one
	bool has_frequency;
};

static void on_power(void *context, const struct tml_tapped *tapped)
{
	struct tml_dumper *self = context;
	enum tml_power_kind kind = (enum tml_power_kind)(uintptr_t)tapped->meaning;
	if (!tapped->fields[0] || !tapped->fields[1])
		return;
	uint32_t cpu = (uint32_t)tapped->fields[1]->u;
	if (cpu >= TML_MAX_CPUS ||
	    !tml_machine_ensure(self->machine, tml_vec_cover(&self->power, cpu)))
		return;
	struct tml_cpu_power *power = &self->power.data[cpu];
	power->values[kind] = (uint32_t)tapped->fields[0]->u;
	power->is_sure[kind] = true;
	power->has_frequency |= kind == TML_POWER_FREQUENCY;
}

/** As tml_power_on_hole(). */
static void on_hole(void *context, int32_t cpu)
{
	struct tml_dumper *self = context;
	for (size_t i = 0; i < self->power.count; i++) {
		self->power.data[i].is_sure[TML_POWER_FREQUENCY] = false;
		self->power.data[i].is_sure[TML_POWER_IDLE] &=
			cpu != TML_NO_CPU && (size_t)cpu != i;
	}
}

static struct tml_error *tap_power(struct tml_dumper *self, const struct tml_source *source,
				   const struct tml_glob_list *names)
{
	for (size_t i = 0; i < source->class_count; i++) {
		enum tml_power_kind kind = tml_power_kind_of(&source->classes[i]);
		if (kind == TML_POWER_KIND_COUNT ||
		    !tml_glob_list_allows(names, source->classes[i].name))
			continue;
		const struct tml_tap tap = { on_power, self, (const void *)(uintptr_t)kind,
					     .fields = { { .name = "state" },
							 { .name = "cpu_id" } } };
		TML_TRY(tml_machine_tap(self->machine, source, i, &tap));
		self->has_power = true;
	}
	return NULL;
}

static void on_wake(void *context, const struct tml_tapped *tapped)
{
	struct tml_dumper *self = context;
	struct tml_machine *m = self->machine;
	const struct tml_thread *thread =
		tml_machine_thread(m, tml_event_tid(tapped->event, TML_TASK_TID));
	if (!thread || thread->name || !tapped->fields[0] ||
	    tml_map_get(&self->woken_names, thread->serial))
		return;
	uint32_t name = tml_machine_intern(m, tml_value_text(tapped->fields[0]));
	tml_machine_ensure(m, !name || tml_map_set(&self->woken_names, thread->serial, name));
}

static void on_thread(void *context, const struct tml_thread *thread)
{
	tml_map_remove(&((struct tml_dumper *)context)->woken_names, thread->serial);
}

/** Only some tables take names from wake-ups, so these are kept apart from the machine's. */
static struct tml_error *tap_wakes(struct tml_dumper *self, const struct tml_source *source)
{
	const struct tml_tap tap = { on_wake, self, .fields = { { "comm", TML_TAP_TEXT } } };
	for (size_t i = 0; i < source->class_count; i++) {
		if (TML_WAKE_OPS >> tml_machine_binding(self->machine, i)->op & 1)
			TML_TRY(tml_machine_tap(self->machine, source, i, &tap));
	}
	return NULL;
}

static void unbind_omitted(struct tml_dumper *self, const struct tml_source *source,
			   const struct tml_glob_list *names)
{
	struct tml_dialect *dialect = &self->machine->dialect;
	uint32_t kept_ops = 0, omitted_ops = 0;
	for (size_t i = 0; i < source->class_count; i++) {
		uint32_t op = UINT32_C(1) << dialect->bindings[i].op & dialect->ops;
		bool is_allowed = tml_glob_list_allows(names, source->classes[i].name);
		omitted_ops |= is_allowed ? 0 : op;
		if (self->filters_calls && op & TML_CALL_OPS)
			is_allowed = false;
		if (is_allowed || op & IDENTITY_OPS) {
			kept_ops |= op;
		} else {
			dialect->bindings[i] = (struct tml_binding){ 0 };
			dialect->selections[i] = (struct tml_selection){ 0 };
		}
	}
	dialect->ops = kept_ops;
	self->omits_events = omitted_ops;
	self->omits_switches = omitted_ops & SWITCH_OPS;
}

struct tml_error *tml_dumper_init(struct tml_dumper *self, struct tml_source *source,
				  const struct tml_request *request)
{
	const struct tml_machine_spec spec = {
		.wants = { TML_ALL_OPS, .returns = true },
		.range = TML_ALL_TIME,
		.observer = { self, .on_thread = on_thread, .on_hole = on_hole },
	};
	TML_TRY(tml_machine_create(source, &spec, &self->machine));
	if (!self->machine->dialect.recording)
		return NULL;
	bool is_filtered = tml_request_filters_threads(request) || request->field_condition_count ||
			   tml_call_filters(source);
	self->filters_calls = is_filtered && self->machine->dialect.ops & TML_CALL_OPS;
	unbind_omitted(self, source, &request->names);
	TML_TRY(tap_power(self, source, &request->names));
	TML_TRY(tap_wakes(self, source));
	TML_TRY(tml_clues_attach(&self->clues, self->machine, source));
	return is_filtered ? NULL : tml_objects_create(self->machine, source, &self->objects);
}

void tml_dumper_deinit(struct tml_dumper *self)
{
	tml_vec_deinit(&self->power);
	tml_map_deinit(&self->woken_names);
	tml_clues_deinit(&self->clues);
	tml_objects_destroy(self->objects);
	tml_machine_destroy(self->machine);
	*self = (struct tml_dumper){ 0 };
}

bool tml_dumper_has(const struct tml_dumper *self, enum tml_record_kind kind)
{
	return self->has_power || (kind != TML_RECORD_FREQUENCY && kind != TML_RECORD_IDLE_STATE);
}

bool tml_dumper_rules_out(const struct tml_dumper *self, size_t class_id)
{
	enum tml_kernel_op op = tml_machine_binding(self->machine, class_id)->op;
	return op && !(self->machine->dialect.ops >> op & 1);
}

bool tml_dumper_needs_all(const struct tml_dumper *self, size_t class_id)
{
	const struct tml_dialect *dialect = &self->machine->dialect;
	const char *name = tml_tracepoint_name(&dialect->source->classes[class_id]);
	return dialect->selections[class_id].wanted || tml_after_prefix(name, "block_");
}

static void dump_machine(const struct tml_machine *m, struct tml_record_sink sink)
{
	const struct tml_machine_record record = {
		.hole_edges = (int64_t)m->hole_edges,
		.contradictions = (int64_t)m->contradiction_count,
		.first_contradiction_ns = m->first_contradiction_ns,
		.has_both_widths = m->has_both_widths,
		.preempted_bits = m->encoding.preempted,
		.parked_bits = m->encoding.parked,
		.idle_bits = m->encoding.idle,
		.dead_bits = m->encoding.dead,
		.zombie_bits = m->encoding.zombie,
		.bits_are_guess = m->encoding.is_guess,
	};
	tml_record_put(sink, TML_RECORD_MACHINE, &record);
}

static void dump_thread(const struct tml_dumper *self, const struct tml_thread *thread,
			int32_t idle_cpu, struct tml_record_sink sink)
{
	const struct tml_machine *m = self->machine;
	const struct tml_line *line = thread->waker.line;
	const struct tml_thread_record record = {
		.tid = thread->tid,
		.handle = thread->handle,
		.idle_cpu = idle_cpu,
		.pid = thread->pid,
		.shows_pid = thread->shows_pid,
		.ppid = thread->ppid,
		.name = tml_machine_name(m, thread->name),
		.woken_name = tml_machine_name(
			m, (uint32_t)tml_map_get(&self->woken_names, thread->serial)),
		.prio = thread->prio,
		.run_queue = thread->run_queue,
		.status = thread->status,
		.is_certain = thread->is_certain,
		.departure = thread->departure,
		.left_cpu = thread->left_cpu,
		.foretold = thread->foretold,
		.call = tml_machine_name(m, thread->call),
		.call_start_ns = thread->call_start_ns,
		.call_cpu = thread->call_cpu,
		.is_call_dropped = thread->is_call_dropped,
		.is_other_width = thread->is_other_width,
		.born_ns = thread->born_ns,
		.died_ns = thread->died_ns,
		.process_born_ns = thread->process_born_ns,
		.frees_owed = thread->frees_owed,
		.edges_at_death = (int64_t)thread->edges_at_death,
		.wait = thread->wait,
		.wait_start_ns = thread->wait_start_ns,
		.waker = thread->waker.tid,
		.waker_name = tml_machine_name(m, thread->waker.name),
		.waker_line_kind = line ? (int64_t)line->kind : -1,
		.waker_line_number = line ? line->number : -1,
		.waker_line_name = tml_machine_name(m, line ? line->name : 0),
	};
	tml_record_put(sink, TML_RECORD_THREAD, &record);
}

/** For other tools, with the numbers of lttng-statedump-impl.c. */
static void dump_process(const struct tml_dumper *self, const struct tml_thread *thread,
			 struct tml_record_sink sink)
{
	enum {
		WAIT_FORK = 1,
		WAIT_CPU = 2,
		WAIT = 5,
		RUN = 6,
		MODE_UNKNOWN = 5,
	};
	static const uint8_t statuses[TML_THREAD_STATUS_COUNT] = {
		[TML_THREAD_BLOCKED] = WAIT,	 [TML_THREAD_WAITING] = WAIT,
		[TML_THREAD_USER] = RUN,	 [TML_THREAD_SYSCALL] = RUN,
		[TML_THREAD_INTERRUPTED] = RUN,	 [TML_THREAD_RUNNABLE] = WAIT_CPU,
		[TML_THREAD_FORKED] = WAIT_FORK,
	};
	const struct tml_process_record record = {
		.tid = thread->tid,
		.pid = thread->pid == TML_UNKNOWN_ID ? thread->tid : thread->pid,
		.ppid = TML_MAX(thread->ppid, 0),
		.name = tml_machine_name(self->machine, thread->name),
		.mode = MODE_UNKNOWN,
		.status = statuses[thread->status],
		.cpu = TML_MAX(thread->run_queue >= 0 ? thread->run_queue : thread->left_cpu, 0),
		.file_table_address =
			self->objects ? tml_objects_table_address(self->objects, thread) : 0,
	};
	if (thread->died_ns == TML_NO_TIME && thread->handle == thread->tid)
		tml_record_put(sink, TML_RECORD_PROCESS, &record);
}

static void dump_handler(const struct tml_machine *m, const struct tml_cpu *cpu,
			 const struct tml_handler *handler, struct tml_record_sink sink)
{
	const struct tml_line *line = handler->line;
	const struct tml_interrupt *open =
		cpu->open[line->kind] == handler ? &cpu->interrupts[line->kind] : NULL;
	const struct tml_handler_record record = {
		.cpu = cpu->id,
		.kind = line->kind,
		.number = line->number,
		.name = tml_machine_name(m, line->name),
		.is_latest = tml_is_latest_line(m, line),
		.status = handler->status,
		.raised_ns = handler->raised_ns,
		.start_ns = open ? open->start_ns : TML_NO_TIME,
		.served_raise_ns = open ? open->raised_ns : TML_NO_TIME,
		.nested_ns = open ? (int64_t)open->nested_ns : 0,
	};
	tml_record_put(sink, TML_RECORD_HANDLER, &record);
}

static void dump_cpu(const struct tml_dumper *self, const struct tml_cpu *cpu,
		     struct tml_record_sink sink)
{
	const struct tml_cpu_power *power =
		(size_t)cpu->id < self->power.count ? &self->power.data[cpu->id] : NULL;
	const struct tml_cpu_record record = {
		.cpu = cpu->id,
		.status = cpu->status,
		.current = cpu->current ? cpu->current->handle : TML_UNKNOWN_ID,
		.is_lost = cpu->is_lost,
		.slice_start_ns = cpu->slice.start_ns,
		.follows_switch = cpu->slice.follows_switch,
		.inner_irqs = (int64_t)cpu->inner_irqs,
		.khz = power && power->has_frequency ? (int64_t)power->values[TML_POWER_FREQUENCY]
						     : -1,
	};
	if (cpu->idle)
		dump_thread(self, cpu->idle, cpu->id, sink);
	tml_record_put(sink, TML_RECORD_CPU, &record);
	for (const struct tml_handler *each = SLIST_FIRST(&cpu->handlers); each;
	     each = SLIST_NEXT(each, link))
		dump_handler(self->machine, cpu, each, sink);
}

static void dump_power(const struct tml_dumper *self, struct tml_record_sink sink)
{
	for (size_t cpu = 0; cpu < self->power.count; cpu++) {
		const struct tml_cpu_power *power = &self->power.data[cpu];
		for (size_t kind = 0; kind < TML_POWER_KIND_COUNT; kind++) {
			if (power->is_sure[kind])
				tml_record_put(sink,
					       kind == TML_POWER_IDLE ? TML_RECORD_IDLE_STATE
								      : TML_RECORD_FREQUENCY,
					       &(struct tml_power_record){ power->values[kind],
									   (int64_t)cpu });
		}
	}
}

struct tml_error *tml_dumper_dump(struct tml_dumper *self, struct tml_record_sink sink)
{
	struct tml_machine *m = self->machine;
	// What the cut will not follow must not seem to stay as it is.
	for (struct tml_thread *thread = TAILQ_FIRST(&m->all_threads);
	     thread && self->omits_switches; thread = TAILQ_NEXT(thread, all_link))
		tml_lose_thread(m, thread);
	tml_record_put(sink, TML_RECORD_START, NULL);
	dump_machine(m, sink);
	for (const struct tml_thread *thread = TAILQ_FIRST(&m->all_threads); thread;
	     thread = TAILQ_NEXT(thread, all_link)) {
		if (thread->is_idle)
			continue;
		dump_process(self, thread, sink);
		dump_thread(self, thread, TML_NO_CPU, sink);
	}
	tml_vec_each(cpu, &m->cpus) {
		if (*cpu)
			dump_cpu(self, *cpu, sink);
	}
	dump_power(self, sink);
	if (self->objects)
		tml_objects_dump(self->objects, sink);
	tml_clues_dump(&self->clues, sink);
	tml_record_put(sink, TML_RECORD_END, NULL);
	return TML_TAKE(m->error);
}
