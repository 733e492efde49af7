#include "kernel/spans/pass.h"

#include <xxhash.h>

#include "base/units.h"
#include "write/value.h"

/** An event that begins or ends a span. */
struct mark {
	const struct tml_event *event;
	const struct tml_span_class *class;
	const union tml_value *values; // of all its scopes
	const struct tml_emitter *emitter;
	uint32_t comm;
	/** Other events have a thread, so this one may belong with any of them. */
	bool is_stray;
};

void tml_span_pass_on_change(void *context, const struct tml_thread *thread)
{
	tml_span_clocks_change(&((struct tml_span_pass *)context)->clocks, thread);
}

void tml_span_pass_on_doubt(void *context, const struct tml_thread *thread)
{
	tml_span_clocks_doubt(&((struct tml_span_pass *)context)->clocks, thread);
}

void tml_span_pass_on_thread(void *context, const struct tml_thread *thread)
{
	tml_span_clocks_retire(&((struct tml_span_pass *)context)->clocks, thread);
}

bool tml_span_pass_allows_place(const struct tml_span_pass *self, const struct tml_span *span)
{
	const struct tml_request *request = self->pass.request;
	const struct tml_span_edge *edge = tml_span_first_edge(span);
	return !self->pass.is_filtered ||
	       (tml_id_list_allows(&request->cpus, span->cpu) &&
		tml_request_allows_thread(request, tml_span_edge_tid(edge), tml_span_edge_pid(edge),
					  tml_intern_text(&self->comms, span->comm).data));
}

bool tml_span_pass_allows(const struct tml_span_pass *self, const struct tml_span *span)
{
	return tml_range_holds(self->pass.request->range, tml_span_first_edge(span)->time_ns) &&
	       tml_span_pass_allows_place(self, span);
}

static void hand_over(struct tml_span_pass *self, struct tml_span *span, enum tml_span_fate fate)
{
	span->fate = fate;
	if (span->clock && tml_span_is_on_one_thread(span)) {
		const struct tml_span_times *now =
			tml_span_clock_read(span->clock, span->end.time_ns);
		for (size_t i = 0; i < TML_SPAN_STATE_COUNT; i++)
			span->times.ns[i] = now->ns[i] - span->times.ns[i];
	} else {
		span->times = TML_UNKNOWN_SPAN_TIMES;
	}
	self->fate_counts[fate] += tml_span_pass_allows(self, span);
	self->listener.on_end(self, span);
}

static void close_span(struct tml_span_pass *self, struct tml_span *span, enum tml_span_fate fate)
{
	tml_open_spans_remove(&self->open, span);
	hand_over(self, span, fate);
}

static void close_oldest(struct tml_span_pass *self, enum tml_span_fate fate)
{
	close_span(self, TAILQ_FIRST(&self->open.all.spans), fate);
}

static void close_all(struct tml_span_pass *self, enum tml_span_fate fate)
{
	while (self->open.all.count)
		close_oldest(self, fate);
}

static const union tml_value *key_of(const struct mark *mark, const struct tml_span_role *role)
{
	return tml_field_locate(mark->class->emitter.class, role->key, mark->values);
}

static struct tml_span_identity identity_of(const struct tml_span_pass *self,
					    const struct mark *mark,
					    const struct tml_span_role *role)
{
	struct tml_text key = { "", 0 };
	if (role->key.type) {
		const union tml_value *value = key_of(mark, role);
		key = role->key.type->kind == TML_TYPE_TEXT ? tml_value_text(value)
							    : TML_BYTES_OF(*value);
	}
	return (struct tml_span_identity){ &self->rules.rules.data[role->rule],
					   XXH3_64bits_withSeed(key.data, key.size, role->rule),
					   mark->emitter };
}

static void put_key(struct tml_buf *buf, const char *name, const struct tml_type *type,
		    const union tml_value *value)
{
	tml_buf_puts(buf, name);
	tml_buf_putc(buf, '=');
	if (type->kind == TML_TYPE_TEXT)
		tml_buf_put(buf, value->bytes, tml_value_text(value).size);
	else
		tml_put_integer(buf, type, value->u);
}

static struct tml_span_edge edge_of(struct tml_span_pass *self, const struct mark *mark,
				    const struct tml_span_role *role)
{
	return (struct tml_span_edge){ self->pass.machine->now_ns, mark->emitter,
				       tml_span_columns_capture(&self->columns,
								mark->class->emitter.class, role,
								mark->values) };
}

/** Makes a span that has only this event. Returns NULL if memory is short. */
static struct tml_span *new_span(struct tml_span_pass *self, const struct mark *mark,
				 const struct tml_span_role *role)
{
	self->key.size = 0;
	if (role->key.type)
		put_key(&self->key, self->rules.rules.data[role->rule].key, role->key.type,
			key_of(mark, role));
	const char *key = tml_buf_string(&self->key);
	size_t key_size = strlen(key) + 1;
	struct tml_span *span = malloc(sizeof(*span) + key_size);
	self->failed |= !span;
	if (!span)
		return NULL;
	*span = (struct tml_span){ .rule = role->rule,
				   .begin.time_ns = TML_NO_TIME,
				   .end.time_ns = TML_NO_TIME,
				   .cpu = mark->event->cpu,
				   .comm = mark->comm };
	*(role->is_end ? &span->end : &span->begin) = edge_of(self, mark, role);
	memcpy(span->key, key, key_size);
	return span;
}

static void add_unpaired(struct tml_span_pass *self, const struct mark *mark,
			 const struct tml_span_role *role, enum tml_span_fate fate)
{
	struct tml_span *span = new_span(self, mark, role);
	if (span)
		hand_over(self, span, fate);
}

static void begin_span(struct tml_span_pass *self, const struct mark *mark,
		       const struct tml_span_role *role)
{
	if (self->open.all.count == TML_MAX_OPEN_SPANS)
		close_oldest(self, TML_SPAN_NO_END);
	const struct tml_span *parent = tml_open_spans_innermost(&self->open, mark->emitter);
	struct tml_span *span = new_span(self, mark, role);
	if (!span)
		return;
	if (!tml_open_spans_add(&self->open, span, identity_of(self, mark, role))) {
		self->failed = true;
		tml_span_destroy(span);
		return;
	}
	span->parent = parent ? tml_span_name(self, parent) : NULL;
	const struct tml_thread *thread = tml_emitters_thread(&self->emitters, mark->emitter);
	if (thread && self->knows_scheduler) {
		span->clock = tml_span_clocks_get(&self->clocks, thread);
		self->failed |= !span->clock;
	}
	if (span->clock)
		span->times = *tml_span_clock_read(span->clock, span->begin.time_ns);
	if (self->listener.on_begin)
		self->listener.on_begin(self, span);
}

static void end_span(struct tml_span_pass *self, const struct mark *mark,
		     const struct tml_span_role *role)
{
	struct tml_span *span = tml_open_spans_match(&self->open, identity_of(self, mark, role));
	if (!span) {
		add_unpaired(self, mark, role, TML_SPAN_NO_BEGIN);
	} else if (span->has_rivals) {
		close_span(self, span, TML_SPAN_AMBIGUOUS);
		add_unpaired(self, mark, role, TML_SPAN_AMBIGUOUS);
	} else {
		span->end = edge_of(self, mark, role);
		close_span(self, span, TML_SPAN_WHOLE);
	}
}

static void play(struct tml_span_pass *self, const struct mark *mark,
		 const struct tml_span_role *role)
{
	if (self->open_holes.count) {
		add_unpaired(self, mark, role, TML_SPAN_LOST);
	} else if (mark->is_stray && !self->rules.rules.data[role->rule].crosses_threads) {
		close_all(self, TML_SPAN_AMBIGUOUS);
		add_unpaired(self, mark, role, TML_SPAN_AMBIGUOUS);
	} else {
		(role->is_end ? end_span : begin_span)(self, mark, role);
	}
}

static struct tml_error *apply_span_event(struct tml_span_pass *self,
					  const struct tml_event *const *slot)
{
	struct tml_machine *machine = self->pass.machine;
	const struct tml_event *event = *slot;
	const struct tml_span_class *class = &self->rules.classes[event->class_id];
	if (event->time_ns == TML_NO_TIME)
		return tml_error_new(
			TML_ERROR_MISSING,
			"%s: its %s events have no timestamp; the tracer must write one",
			self->pass.source->path, class->emitter.class->name);
	struct mark mark = { event, class,
			     .values = event->values +
				       machine->dialect.selections[event->class_id].slot_count };
	mark.emitter = tml_emitters_find(&self->emitters, &class->emitter, mark.values, event->cpu);
	struct tml_text comm =
		tml_emitters_name(&self->emitters, mark.emitter, &class->emitter, mark.values);
	mark.comm = comm.size ? tml_intern_add(&self->comms, comm) : 0;
	self->failed |= comm.size && !mark.comm;
	mark.is_stray = !mark.emitter && (self->knows_scheduler || self->emitters.count);
	self->lacks_threads |=
		!mark.emitter && !machine->dialect.has_kernel_events[class->emitter.class->channel];

	TML_TRY(tml_machine_apply(machine, (struct tml_event_run){ slot, 1 }));
	for (const struct tml_span_role *role = class->roles; role; role = role->next)
		play(self, &mark, role);
	return NULL;
}

/** A thread may move to any CPU, so no span is safe from a hole on one. */
static struct tml_error *apply_hole(struct tml_span_pass *self, const struct tml_event *const *slot)
{
	TML_TRY(tml_machine_apply(self->pass.machine, (struct tml_event_run){ slot, 1 }));
	uint64_t key = (uint64_t)tml_mark_channel(*slot) << 32 | (uint32_t)(*slot)->cpu;
	close_all(self, TML_SPAN_LOST);
	if (tml_mark_opens(*slot))
		self->failed |= !tml_map_set(&self->open_holes, key, 1);
	else
		tml_map_remove(&self->open_holes, key);
	return NULL;
}

static struct tml_error *check_memory(const struct tml_span_pass *self)
{
	bool failed =
		self->failed || self->emitters.failed || self->columns.failed || self->key.failed;
	return failed ? tml_error_nomem() : NULL;
}

struct tml_error *tml_span_pass_apply(struct tml_pass *pass, struct tml_event_run run)
{
	struct tml_span_pass *self = (struct tml_span_pass *)pass;
	size_t applied = 0;
	for (size_t i = 0; i < run.count; i++) {
		const struct tml_event *event = run.events[i];
		bool is_hole = event->class_id < 0;
		if (is_hole ? !self->has_span_events[tml_mark_channel(event)]
			    : !self->rules.classes[event->class_id].roles)
			continue;
		TML_TRY(tml_machine_apply(
			pass->machine,
			(struct tml_event_run){ run.events + applied, i - applied }));
		TML_TRY((is_hole ? apply_hole : apply_span_event)(self, run.events + i));
		applied = i + 1;
	}
	TML_TRY(tml_machine_apply(pass->machine, (struct tml_event_run){ run.events + applied,
									 run.count - applied }));
	return check_memory(self);
}

struct tml_error *tml_span_pass_attach(struct tml_pass *pass)
{
	struct tml_span_pass *self = (struct tml_span_pass *)pass;
	const struct tml_source *source = pass->source;
	self->emitters.machine = self->clocks.machine = pass->machine;
	self->knows_scheduler = tml_pass_knows(pass, TML_NEED_SWITCHES);
	self->has_span_events =
		tml_arena_array(&self->rules.arena, source->channel_count, sizeof(bool));
	if (!self->has_span_events)
		return tml_error_nomem();
	for (size_t i = 0; i < source->class_count; i++) {
		struct tml_selection *selection = &pass->machine->dialect.selections[i];
		if (!self->rules.classes[i].roles)
			continue;
		selection->wanted = selection->all_fields = true;
		self->has_span_events[source->classes[i].channel] = true;
	}
	return NULL;
}

bool tml_span_pass_has_open_pairs(const struct tml_pass *pass)
{
	const struct tml_span_pass *self = (const struct tml_span_pass *)pass;
	const struct tml_span *oldest = TAILQ_FIRST(&self->open.all.spans);
	return oldest && oldest->begin.time_ns < pass->request->range.end_ns;
}

struct tml_error *tml_span_pass_finish(struct tml_span_pass *self)
{
	close_all(self, TML_SPAN_NO_END);
	return check_memory(self);
}

void tml_span_pass_warn(const struct tml_span_pass *self)
{
	const struct tml_monitor *monitor = &self->pass.source->options.monitor;
	uint64_t lost = self->fate_counts[TML_SPAN_LOST];
	uint64_t ambiguous = self->fate_counts[TML_SPAN_AMBIGUOUS];
	if (lost)
		tml_warn(monitor, "%s span%s left unpaired, as events were lost meanwhile",
			 tml_count_label(lost).text, lost == 1 ? " is" : "s are");
	if (ambiguous)
		tml_warn(monitor,
			 "%s event%s left unpaired, as nothing tells which belong together; %s",
			 tml_count_label(ambiguous).text, ambiguous == 1 ? " is" : "s are",
			 self->lacks_threads
				 ? "tell threads apart with: lttng add-context --userspace -t vtid "
				   "-t vpid -t procname"
				 : "give --span-rule a key that no two open spans share");
}

void tml_span_pass_deinit(struct tml_pass *pass)
{
	struct tml_span_pass *self = (struct tml_span_pass *)pass;
	for (struct tml_span *span, *next = TAILQ_FIRST(&self->open.all.spans); (span = next);) {
		next = TAILQ_NEXT(span, open_link);
		tml_span_destroy(span);
	}
	tml_open_spans_deinit(&self->open);
	tml_span_rules_deinit(&self->rules);
	tml_span_columns_deinit(&self->columns);
	tml_emitters_deinit(&self->emitters);
	tml_span_clocks_deinit(&self->clocks);
	tml_intern_deinit(&self->comms);
	tml_map_deinit(&self->open_holes);
	tml_buf_deinit(&self->key);
	free(self->row);
}

struct tml_error *tml_span_pass_open(const struct tml_pass_spec *spec,
				     struct tml_span_listener listener, struct tml_source *source,
				     const struct tml_request *request, struct tml_cursor **ret)
{
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_pass_open(spec, source, request, &cursor));
	struct tml_span_pass *self = (struct tml_span_pass *)cursor;
	self->listener = listener;
	tml_open_spans_init(&self->open);
	TML_TRY(tml_span_rules_bind(source, &self->rules));
	*ret = TML_TAKE(cursor);
	return NULL;
}

struct tml_error *tml_span_pass_use_columns(struct tml_span_pass *self)
{
	TML_TRY(check_memory(self));
	self->pass.cursor.columns = self->columns.columns.data;
	self->pass.cursor.column_count = self->columns.columns.count;
	self->row = calloc(self->columns.columns.count, sizeof(*self->row));
	return self->row ? NULL : tml_error_nomem();
}
