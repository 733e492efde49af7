// The one pass through the trace that gives a chart all but its plots.
#include "kernel/spans/pass.h"

#include "chart/build/sketch.h"
#include "kernel/tap.h"
#include "kernel/why/cause.h"

/** What is kept of a thread beside its row. */
struct note {
	int32_t ppid;
	int32_t waker_cpu;
	bool was_woken_unseen; // by an interrupt that the trace does not show
};

/** The events of a class that nothing else draws. */
struct census {
	bool is_wanted;
	struct tml_track *total;
};

/** The holes of one CPU, in any channel. */
struct gap {
	uint32_t open_count;
	int64_t start_ns;
};

struct recorder {
	struct tml_span_pass spans;
	struct tml_sketch *sketch;
	struct tml_history_writer *changes;
	struct tml_clues clues;
	TML_VEC(struct note) notes;	 // by row
	TML_VEC(struct census) censuses; // by class
	TML_VEC(struct gap) gaps;	 // by CPU, from TML_NO_CPU on
	struct tml_map open_holes;	 // by channel and CPU
	struct tml_map rows;		 // by type, and a number that suits the type
};

static struct tml_machine *machine_of(const struct recorder *self)
{
	return self->spans.pass.machine;
}

static struct tml_row *row_at(const struct recorder *self, uint32_t row)
{
	return &self->sketch->legend.rows.data[row];
}

static uint32_t find_row(const struct recorder *self, enum tml_row_type type, uint32_t number)
{
	return (uint32_t)tml_map_get(&self->rows, (uint64_t)type << 32 | number);
}

static uint32_t add_row(struct recorder *self, uint32_t number, struct tml_row row)
{
	uint32_t index = tml_sketch_add_row(self->sketch, row);
	tml_sketch_ensure(
		self->sketch,
		index && tml_map_set(&self->rows, (uint64_t)row.type << 32 | number, index));
	return index;
}

static uint32_t name_of(const struct recorder *self, const char *string)
{
	return tml_machine_intern(machine_of(self), tml_text_of(string));
}

/** @p name, with a remark if either time is missing. */
static uint32_t name_of_pair(const struct recorder *self, uint32_t name, int64_t start_ns,
			     int64_t end_ns)
{
	if (tml_likely(tml_pair_is_whole(start_ns, end_ns)))
		return name;
	TML_AUTO(tml_buf_deinit) struct tml_buf label = { 0 };
	tml_buf_printf(&label, "%s (no %s)", tml_machine_name(machine_of(self), name).data,
		       start_ns == TML_NO_TIME ? "begin" : "end");
	tml_sketch_ensure(self->sketch, !label.failed);
	return name_of(self, tml_buf_string(&label));
}

static void add_state(struct recorder *self, uint32_t row, enum tml_slot slot,
		      struct tml_range times, struct tml_look look)
{
	// Spans nest, so their sum would mean nothing.
	if (slot == TML_SLOT_MAIN && look.style != TML_THREAD_UNKNOWN &&
	    row_at(self, row)->type != TML_ROW_SPANS)
		row_at(self, row)->busy_ns += tml_elapsed(times.begin_ns, times.end_ns);
	tml_sketch_add(self->sketch, (struct tml_sketch_interval){ tml_lane_key(row, slot),
								   times.begin_ns,
								   times.end_ns,
								   { tml_look_pack(look) } });
}

static uint32_t cpu_row(struct recorder *self, int32_t cpu)
{
	uint32_t row = find_row(self, TML_ROW_CPU, (uint32_t)cpu);
	return row ? row
		   : add_row(self, (uint32_t)cpu,
			     (struct tml_row){ TML_ROW_CPU, TML_CPUS_ROW, .tid = TML_UNKNOWN_ID,
					       .pid = TML_UNKNOWN_ID, .cpu = cpu });
}

/** Its name is like "irq 24 nvme0q1", or like "softirq TIMER". */
static uint32_t line_row(struct recorder *self, const struct tml_line *line)
{
	uint32_t row = find_row(self, TML_ROW_LINE, line->index);
	if (row)
		return row;
	TML_AUTO(tml_buf_deinit) struct tml_buf label = { 0 };
	tml_buf_puts(&label, tml_line_kind_name(line->kind));
	if (line->number >= 0 && (line->kind != TML_LINE_SOFTIRQ || !line->name))
		tml_buf_printf(&label, " %d", line->number);
	if (line->name)
		tml_buf_printf(&label, " %s", tml_machine_name(machine_of(self), line->name).data);
	uint32_t name = name_of(self, tml_buf_string(&label));
	tml_sketch_ensure(self->sketch, !label.failed);
	return add_row(self, line->index,
		       (struct tml_row){ TML_ROW_LINE, TML_INTERRUPTS_ROW, name, TML_BLANK_ROW });
}

/** Returns 0 if memory is short. It and its note may be written all the same. */
static uint32_t thread_row(struct recorder *self, uint32_t serial)
{
	struct tml_sketch *sketch = self->sketch;
	if (!tml_sketch_ensure(sketch, tml_vec_cover(&sketch->thread_rows, serial)))
		return 0;
	uint32_t *row = &sketch->thread_rows.data[serial];
	if (tml_unlikely(!*row) &&
	    tml_sketch_ensure(sketch, tml_vec_cover(&self->notes, sketch->legend.rows.count)))
		*row = tml_sketch_add_row(
			sketch,
			(struct tml_row){ TML_ROW_THREAD, TML_PROCESSES_ROW, TML_BLANK_ROW });
	return *row;
}

static struct tml_row *follow_tid(struct recorder *self, const struct tml_thread *thread)
{
	struct tml_row *row = row_at(self, thread_row(self, thread->serial));
	if (row->tid != thread->tid) {
		row->tid = thread->tid;
		row->since_ns = tml_sketch_time(self->sketch, machine_of(self)->now_ns);
	}
	return row;
}

static void on_change(void *context, const struct tml_thread *thread)
{
	tml_span_pass_on_change(context, thread);
	if (!thread->is_idle)
		follow_tid(context, thread);
}

static void on_thread(void *context, const struct tml_thread *thread)
{
	struct recorder *self = context;
	tml_span_pass_on_thread(context, thread);
	struct tml_row *row = follow_tid(self, thread);
	row->name = thread->name;
	row->pid = thread->pid;
	self->notes.data[row - row_at(self, 0)].ppid = thread->ppid;
}

static void on_slice(void *context, const struct tml_slice *slice)
{
	struct recorder *self = context;
	const struct tml_thread *thread = slice->thread;
	uint32_t own_row = thread && !thread->is_idle ? thread_row(self, thread->serial) : 0;
	if (own_row)
		row_at(self, own_row)->busy_ns += tml_busy_ns(slice->time_in);
	if (!self->spans.knows_scheduler)
		return;
	uint32_t row = cpu_row(self, slice->cpu);
	// Where only some threads are followed, the others are no loss.
	if (thread ? thread->is_idle
		   : machine_of(self)->dialect.is_partial || slice->start_ns == slice->end_ns)
		return;
	add_state(self, row, TML_SLOT_MAIN, (struct tml_range){ slice->start_ns, slice->end_ns },
		  thread ? (struct tml_look){ TML_STYLE_NAMED, thread->name, own_row }
			 : (struct tml_look){ .style = TML_THREAD_UNKNOWN });
}

static void on_interrupt(void *context, const struct tml_interrupt *interrupt)
{
	struct recorder *self = context;
	bool is_soft = interrupt->line->kind == TML_LINE_SOFTIRQ;
	uint32_t row = line_row(self, interrupt->line);
	int64_t start_ns = interrupt->start_ns, end_ns = interrupt->end_ns;
	// Of one that lacks an event, only the instant of the other is known.
	const struct tml_range times = { start_ns == TML_NO_TIME ? end_ns : start_ns,
					 end_ns == TML_NO_TIME ? start_ns : end_ns };
	const struct tml_look look = { is_soft ? TML_STYLE_SOFTIRQ : TML_STYLE_IRQ,
				       name_of_pair(self, row_at(self, row)->name, start_ns,
						    end_ns),
				       (uint32_t)interrupt->cpu + TML_LOOK_CPU_BASE };
	add_state(self, row, TML_SLOT_MAIN, times, look);
	add_state(self, cpu_row(self, interrupt->cpu), is_soft ? TML_SLOT_SOFTIRQS : TML_SLOT_IRQS,
		  times, look);
}

static void on_wake(void *context, const struct tml_thread *thread, const struct tml_cpu *cpu,
		    bool is_birth)
{
	(void)is_birth;
	struct recorder *self = context;
	uint32_t row = thread_row(self, thread->serial);
	self->notes.data[row].waker_cpu = cpu->id;
	self->notes.data[row].was_woken_unseen =
		tml_unseen_interrupt(&self->clues, thread, cpu) != TML_LINE_KIND_COUNT;
}

static void on_wait(void *context, const struct tml_wait *wait)
{
	struct recorder *self = context;
	if (wait->kind != TML_WAIT_WOKEN || !tml_pair_is_whole(wait->start_ns, wait->end_ns))
		return;
	uint32_t woken = thread_row(self, wait->thread->serial), waker = 0;
	const struct note note = self->notes.data[woken];
	const struct tml_line *line = wait->waker.line;
	if (line && line->path) // else only flags told of it
		waker = line_row(self, line);
	else if (wait->waker.serial && !note.was_woken_unseen)
		waker = thread_row(self, wait->waker.serial);
	struct tml_sketch_interval mark = {
		tml_lane_key(woken, TML_SLOT_WOKEN),
		wait->start_ns,
		wait->end_ns,
		{ [TML_WAKE_OTHER] = waker, [TML_WAKE_CPU] = (uint64_t)note.waker_cpu },
	};
	tml_sketch_add(self->sketch, mark);
	if (!waker || line || waker == woken)
		return;
	mark.lane = tml_lane_key(waker, TML_SLOT_WAKES);
	mark.words[TML_WAKE_OTHER] = woken;
	tml_sketch_add(self->sketch, mark);
}

/** A span that crosses threads is in the row of the one that began it. */
static uint32_t span_row(struct recorder *self, const struct tml_span *span)
{
	const struct tml_span_edge *edge = tml_span_first_edge(span);
	uint32_t emitter = edge->emitter ? edge->emitter->index : 0;
	uint32_t index = find_row(self, TML_ROW_SPANS, emitter);
	if (!index)
		index = add_row(self, emitter,
				(struct tml_row){
					TML_ROW_SPANS, TML_SPANS_ROW, TML_BLANK_ROW,
					.since_ns = tml_sketch_time(self->sketch, edge->time_ns) });
	struct tml_row *row = row_at(self, index);
	row->tid = tml_span_edge_tid(edge);
	row->pid = tml_span_edge_pid(edge);
	row->name = name_of(self, emitter ? tml_intern_text(&self->spans.comms, span->comm).data
					  : "any thread");
	return index;
}

/** The time in which it is known to have been open. */
static struct tml_range span_times(const struct recorder *self, const struct tml_span *span)
{
	if (span->begin.time_ns == TML_NO_TIME || span->fate == TML_SPAN_AMBIGUOUS) {
		int64_t time_ns = tml_span_first_edge(span)->time_ns;
		return (struct tml_range){ time_ns, time_ns };
	}
	return (struct tml_range){ span->begin.time_ns, span->fate == TML_SPAN_WHOLE
								? span->end.time_ns
								: machine_of(self)->now_ns };
}

static void on_end(struct tml_span_pass *spans, struct tml_span *span)
{
	struct recorder *self = (struct recorder *)spans;
	uint32_t name = name_of_pair(self, name_of(self, tml_span_name(spans, span)),
				     span->begin.time_ns, span->end.time_ns);
	add_state(self, span_row(self, span), TML_SLOT_MAIN, span_times(self, span),
		  (struct tml_look){ TML_STYLE_NAMED, name, span->fate });
	tml_span_destroy(span);
}

static void end_gap(struct recorder *self, int32_t cpu)
{
	const struct tml_range times = { self->gaps.data[cpu + 1].start_ns,
					 machine_of(self)->now_ns };
	const struct tml_look look = { TML_STYLE_LOST,
				       .number = (uint32_t)(cpu + TML_LOOK_CPU_BASE) };
	add_state(self, TML_LOSSES_ROW, TML_SLOT_MAIN, times, look);
	if (cpu == TML_NO_CPU)
		return;
	uint32_t row = find_row(self, TML_ROW_LOSSES, (uint32_t)cpu);
	if (!row)
		row = add_row(self, (uint32_t)cpu,
			      (struct tml_row){ TML_ROW_LOSSES, TML_LOSSES_ROW,
						.tid = TML_UNKNOWN_ID, .pid = TML_UNKNOWN_ID,
						.cpu = cpu });
	add_state(self, row, TML_SLOT_MAIN, times, look);
}

static void note_hole(struct recorder *self, const struct tml_event *mark)
{
	int32_t cpu = (uint32_t)mark->cpu < TML_MAX_CPUS ? mark->cpu : TML_NO_CPU;
	uint64_t key = (uint64_t)tml_mark_channel(mark) << 32 | (uint32_t)cpu;
	if (tml_mark_opens(mark) == tml_map_get(&self->open_holes, key) ||
	    !tml_sketch_ensure(self->sketch, tml_vec_cover(&self->gaps, (size_t)cpu + 1)))
		return;
	struct gap *gap = &self->gaps.data[cpu + 1];
	if (tml_mark_opens(mark)) {
		tml_sketch_ensure(self->sketch, tml_map_set(&self->open_holes, key, 1));
		if (!gap->open_count++)
			gap->start_ns = machine_of(self)->now_ns;
	} else {
		tml_map_remove(&self->open_holes, key);
		if (!--gap->open_count)
			end_gap(self, cpu);
	}
}

static void count_event(struct recorder *self, uint32_t class_id)
{
	struct census *census = &self->censuses.data[class_id];
	if (tml_unlikely(!census->total)) {
		// Several channels or processes may each declare it.
		uint32_t name = name_of(
			self, tml_tracepoint_name(&self->sketch->source->classes[class_id]));
		uint64_t key = (uint64_t)TML_ROW_EVENTS << 32 | name;
		if (!(census->total = tml_map_get_pointer(&self->rows, key))) {
			const struct tml_row row = { TML_ROW_EVENTS, TML_EVENTS_ROW, name,
						     name_of(self, "events/s"), TML_BLANK_ROW };
			census->total = tml_track_open(
				self->changes,
				TML_EVENT_TOTAL_KEY | tml_sketch_add_row(self->sketch, row));
			tml_sketch_ensure(self->sketch,
					  tml_map_set_pointer(&self->rows, key, census->total));
		}
	}
	tml_track_set(self->changes, census->total, machine_of(self)->now_ns,
		      census->total->value + 1);
}

/** The machine is brought up to each of our own events, since a history is written in order. */
static struct tml_error *apply(struct tml_pass *pass, struct tml_event_run run)
{
	struct recorder *self = (struct recorder *)pass;
	size_t applied = 0;
	for (size_t i = 0; i < run.count; i++) {
		const struct tml_event *event = run.events[i];
		if (event->class_id >= 0 && !self->censuses.data[event->class_id].is_wanted)
			continue;
		TML_TRY(tml_span_pass_apply(
			pass, (struct tml_event_run){ run.events + applied, i + 1 - applied }));
		applied = i + 1;
		if (event->class_id < 0)
			note_hole(self, event);
		else if (event->time_ns != TML_NO_TIME)
			count_event(self, (uint32_t)event->class_id);
	}
	TML_TRY(tml_span_pass_apply(
		pass, (struct tml_event_run){ run.events + applied, run.count - applied }));
	return TML_TAKE(self->sketch->error);
}

static struct tml_error *attach(struct tml_pass *pass)
{
	struct recorder *self = (struct recorder *)pass;
	struct tml_machine *m = pass->machine;
	m->spec.history = self->changes;
	m->spec.coverage = TML_COVERS_ACTIVITY;
	if (!tml_vec_cover(&self->censuses, pass->source->class_count) ||
	    !tml_vec_cover(&self->notes, 0))
		return tml_error_nomem();
	for (size_t i = 0; i < pass->source->class_count; i++) {
		self->censuses.data[i].is_wanted = !m->dialect.bindings[i].op;
		m->dialect.selections[i].wanted = true;
	}
	self->clues.machine = m;
	if (tml_pass_knows(pass, TML_NEED_WAKEUPS)) {
		TML_TRY(tml_clues_attach(&self->clues, m, pass->source));
		tml_clues_warn(&self->clues, pass->source);
	}
	return tml_span_pass_attach(pass);
}

static bool may_adopt(const struct recorder *self, uint32_t parent, uint32_t child)
{
	// A thread of the parent's, and two groups above, must still fit.
	for (size_t depth = 0; parent && parent != child && depth < TML_MAX_ROW_DEPTH - 4; depth++)
		parent = row_at(self, parent)->parent;
	return !parent;
}

/** The row of the first thread of the process that @p row is in, or else @p row. */
static uint32_t leader_of(const struct recorder *self, uint32_t row)
{
	const struct tml_row *thread = row_at(self, row);
	uint32_t leader =
		thread->pid == thread->tid
			? 0
			: tml_legend_holder(&self->sketch->legend, thread->pid, thread->since_ns);
	return leader ? leader : row;
}

/** A thread goes below the first of its process, and that below the first of its parent's. */
static struct tml_error *plant_tree(struct recorder *self)
{
	struct tml_legend *legend = &self->sketch->legend;
	TML_TRY(tml_legend_list_holders(legend));
	for (uint32_t row = 0; row < legend->rows.count; row++) {
		struct tml_row *thread = row_at(self, row);
		if (thread->type != TML_ROW_THREAD)
			continue;
		uint32_t parent = leader_of(self, row);
		if (parent == row)
			parent = leader_of(self,
					   tml_legend_holder(legend, self->notes.data[row].ppid,
							     thread->since_ns));
		if (parent && may_adopt(self, parent, row))
			thread->parent = parent;
	}
	return NULL;
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct recorder *self = (struct recorder *)pass;
	*ret_count = 0;
	TML_TRY(tml_span_pass_finish(&self->spans));
	tml_span_pass_warn(&self->spans);
	for (size_t i = 0; i < self->gaps.count; i++) {
		if (self->gaps.data[i].open_count)
			end_gap(self, (int32_t)i - 1);
	}
	TML_TRY(TML_TAKE(pass->machine->error));
	TML_TRY(TML_TAKE(self->sketch->error));
	*self->sketch->names = pass->machine->names;
	pass->machine->names = (struct tml_intern){ 0 };
	return plant_tree(self);
}

static void deinit(struct tml_pass *pass)
{
	struct recorder *self = (struct recorder *)pass;
	tml_clues_deinit(&self->clues);
	tml_vec_deinit(&self->notes);
	tml_vec_deinit(&self->censuses);
	tml_vec_deinit(&self->gaps);
	tml_map_deinit(&self->open_holes);
	tml_map_deinit(&self->rows);
	tml_span_pass_deinit(pass);
}

struct tml_error *tml_sketch_pass(struct tml_sketch *sketch, struct tml_history_writer *changes)
{
	static const struct tml_pass_spec spec = {
		.size = sizeof(struct recorder),
		.observer = { .on_slice = on_slice,
			      .on_wait = on_wait,
			      .on_interrupt = on_interrupt,
			      .on_thread = on_thread,
			      .on_change = on_change,
			      .on_doubt = tml_span_pass_on_doubt,
			      .on_wake = on_wake },
		.wants_woken_names = true,
		.attach = attach,
		.apply = apply,
		.conclude = conclude,
		.deinit = deinit,
	};
	const struct tml_request request = { .range = TML_ALL_TIME };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_span_pass_open(&spec, (struct tml_span_listener){ .on_end = on_end },
				   sketch->source, &request, &cursor));
	((struct recorder *)cursor)->sketch = sketch;
	((struct recorder *)cursor)->changes = changes;
	return tml_pass_run((struct tml_pass *)cursor);
}
