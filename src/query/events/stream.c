#include "query/events/stream.h"

#include "base/suggest.h"
#include "base/units.h"
#include "kernel/needs.h"
#include "query/events/emitter.h"

struct class_plan {
	bool is_listed, is_exempt;
	uint32_t slot_count; // the machine's values come before the fields
	struct tml_field *condition_fields;
	struct tml_thread_fields thread_fields;
};

struct tml_event_stream {
	struct tml_source *source;
	const struct tml_request *request;
	struct tml_event_wants wants;
	bool needs_tid, filters_threads;
	struct class_plan *plans;
	struct tml_machine *machine; // NULL if it is not needed, or there is no scheduler
	struct tml_emitters emitters;
	struct tml_scan *scan;
	TML_VEC(struct tml_seen_event) seen;
	struct tml_arena arena;

	// Of a live source.
	uint64_t received_count; // of events, allowed or not
	int64_t latest_ns;
	bool has_ended, has_told_mismatch, has_told_disorder;
};

static struct tml_error *check_name(const struct tml_source *source, const char *glob)
{
	struct tml_suggestion suggestion = { .typed = glob };
	for (size_t i = 0; i < source->class_count; i++) {
		if (tml_glob_list_allows(&(struct tml_glob_list){ &glob, 1 },
					 source->classes[i].name))
			return NULL;
		tml_suggestion_offer(&suggestion, source->classes[i].name);
	}
	struct tml_error *err =
		tml_error_new(TML_ERROR_QUERY, "%s: no kind of event is called '%s'",
			      source->recordings->path, glob);
	return tml_suggestion_add(&suggestion, err,
				  strchr(glob, ',')
					  ? "for several kinds, repeat --name"
					  : "'report event-counts' lists those that were recorded");
}

static bool has_context(const struct tml_source *source, const char *name, const char *other_name)
{
	for (size_t i = 0; i < source->class_count; i++) {
		if (tml_class_context(&source->classes[i], name).type ||
		    tml_class_context(&source->classes[i], other_name).type)
			return true;
	}
	return false;
}

static struct tml_error *check_request(const struct tml_source *source,
				       const struct tml_request *request)
{
	for (size_t i = 0; i < request->names.count; i++)
		TML_TRY(check_name(source, request->names.globs[i]));
	TML_TRY(tml_event_conditions_check(source, request));
	bool needs_scheduler =
		(request->tids.count && !has_context(source, "tid", "vtid")) ||
		(request->pids.count && !has_context(source, "pid", "vpid")) ||
		(request->comms.count && !has_context(source, "procname", "procname"));
	struct tml_error *err = needs_scheduler ? tml_check_switches(source) : NULL;
	if (err && tml_error_code(err) == TML_ERROR_MISSING)
		return tml_error_suffix(err, "; or, to tell threads apart in user space: lttng "
					     "add-context --userspace -t vtid -t vpid -t procname");
	return err;
}

struct tml_error *tml_event_request_check(const struct tml_source *source,
					  const struct tml_request *request)
{
	return tml_source_is_live(source) ? NULL : check_request(source, request);
}

static struct tml_error *plan_class(struct tml_event_stream *stream, size_t class_id,
				    bool wants_fields, struct tml_selection *ret)
{
	const struct tml_request *request = stream->request;
	const struct tml_event_class *class = &stream->source->classes[class_id];
	struct class_plan *plan = &stream->plans[class_id];
	if (stream->machine)
		*ret = stream->machine->dialect.selections[class_id];
	plan->slot_count = ret->slot_count;
	plan->condition_fields = tml_arena_array(&stream->arena, request->field_condition_count,
						 sizeof(struct tml_field));
	if (!plan->condition_fields)
		return tml_error_nomem();
	plan->is_exempt = stream->wants.exempt && stream->wants.exempt[class_id];
	plan->is_listed = tml_glob_list_allows(&request->names, class->name) &&
			  (!request->class_name || strcmp(request->class_name, class->name) == 0) &&
			  (plan->is_exempt ||
			   tml_event_conditions_bind(class, request, plan->condition_fields));
	if (!plan->is_listed)
		return NULL;
	if (stream->needs_tid &&
	    !tml_thread_fields_bind(class, &stream->arena, &plan->thread_fields))
		return tml_error_nomem();

	const struct tml_thread_fields *threads = &plan->thread_fields;
	if (stream->wants.picks)
		*ret = stream->wants.picks[class_id];
	ret->wanted = true;
	ret->all_fields =
		wants_fields || request->field_condition_count ||
		tml_emitter_fields_have_tid(&threads->own) ||
		(stream->filters_threads &&
		 (threads->named_count || threads->own.pid.type || threads->own.name.type));
	return NULL;
}

/** Binds the request to the classes that the source has now. */
static struct tml_error *start_scan(struct tml_event_stream *stream)
{
	struct tml_source *source = stream->source;
	if (stream->machine)
		TML_TRY(tml_machine_rebind(stream->machine, source));
	else if (stream->needs_tid && source->recording_count) // metadata may be yet to come
		TML_TRY(tml_scheduler_follow(source, stream->request, &stream->machine));
	stream->emitters.machine = stream->machine;

	tml_arena_reset(&stream->arena);
	stream->plans =
		tml_arena_array(&stream->arena, source->class_count, sizeof(*stream->plans));
	struct tml_selection *selections =
		tml_arena_array(&stream->arena, source->class_count, sizeof(*selections));
	if (!stream->plans || !selections)
		return tml_error_nomem();
	for (size_t i = 0; i < source->class_count; i++)
		TML_TRY(plan_class(stream, i, stream->wants.fields, &selections[i]));
	const struct tml_lanes_spec spec = { selections, stream->request->range,
					     .marks_packet_ends = stream->wants.babeltrace_order };
	return tml_scan_open(source, &spec, "reading", &stream->scan);
}

struct tml_error *tml_event_stream_open(struct tml_source *source,
					const struct tml_request *request,
					struct tml_event_wants wants, struct tml_event_stream **ret)
{
	TML_AUTO(tml_event_stream_drop)
	struct tml_event_stream *stream = malloc(sizeof(*stream));
	if (!stream)
		return tml_error_nomem();
	*stream = (struct tml_event_stream){ source, request, wants, .latest_ns = TML_NO_TIME };
	stream->filters_threads = tml_request_filters_threads(request);
	stream->needs_tid =
		wants.tid || stream->filters_threads || tml_event_conditions_need_tid(request);
	if (!tml_source_is_live(source))
		TML_TRY(start_scan(stream));
	*ret = TML_TAKE(stream);
	return NULL;
}

/** A program that starts later may bring the kinds of event that the request is about. */
static void tell_mismatch(struct tml_event_stream *stream)
{
	if (stream->has_told_mismatch || !stream->source->class_count)
		return;
	TML_AUTO(tml_error_drop)
	struct tml_error *err = check_request(stream->source, stream->request);
	stream->has_told_mismatch = err;
	if (err)
		tml_warn(&stream->source->options.monitor, "so far, %s", tml_error_message(err));
}

static void note_received(struct tml_event_stream *stream, struct tml_event_run run)
{
	for (size_t i = 0; i < run.count; i++) {
		const struct tml_event *event = run.events[i];
		if (event->class_id < 0)
			continue;
		if (event->time_ns < stream->latest_ns && !stream->has_told_disorder) {
			stream->has_told_disorder = true;
			tml_warn(&stream->source->options.monitor,
				 "%s: an event of %s came after one of %s, so they are not all in "
				 "time order; the relay's copy of the trace has the true order",
				 stream->source->path, tml_time_label(event->time_ns).text,
				 tml_time_label(stream->latest_ns).text);
		}
		stream->latest_ns = TML_MAX(stream->latest_ns, event->time_ns);
		stream->received_count++;
	}
}

/** Goes from one edition to the next until there are events. */
static struct tml_error *await_run(struct tml_event_stream *stream, struct tml_event_run *ret)
{
	struct tml_source *source = stream->source;
	for (;;) {
		if (stream->scan)
			TML_TRY(tml_scan_next(stream->scan, ret));
		if (ret->count)
			return NULL;
		tml_scan_close(TML_TAKE(stream->scan));
		bool goes_on;
		TML_TRY(source->ops->renew(source, stream->request->range, &goes_on));
		if (!goes_on)
			return NULL;
		tell_mismatch(stream);
		TML_TRY(start_scan(stream));
	}
}

/** To be cancelled is the usual end of a live reading, and no failure. */
static struct tml_error *next_live_run(struct tml_event_stream *stream, struct tml_event_run *ret)
{
	*ret = (struct tml_event_run){ 0 };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = stream->has_ended ? NULL : await_run(stream, ret);
	stream->has_ended = !ret->count;
	note_received(stream, *ret);
	if (!err || tml_error_code(err) == TML_ERROR_CANCELLED)
		return NULL;
	if (tml_error_code(err) == TML_ERROR_QUERY)
		return TML_TAKE(err);
	uint64_t count = stream->received_count;
	err = tml_error_suffix(err, "; received %s event%s", tml_count_label(count).text,
			       tml_plural(count));
	if (stream->latest_ns != TML_NO_TIME)
		err = tml_error_suffix(err, ", up to %s", tml_time_label(stream->latest_ns).text);
	return TML_TAKE(err);
}

static struct tml_error *follow(struct tml_machine *machine, const struct tml_event *const *slot)
{
	const struct tml_event *event = *slot;
	if (!machine || event->class_id == TML_PACKET_END_MARK)
		return NULL;
	bool matters = tml_machine_place(machine, event->cpu) != TML_NO_CPU;
	if (event->class_id >= 0) {
		enum tml_kernel_op op = machine->dialect.bindings[event->class_id].op;
		matters = op && (matters || op == TML_KOP_DUMP) && event->time_ns != TML_NO_TIME;
	}
	return matters ? tml_machine_apply(machine, (struct tml_event_run){ slot, 1 }) : NULL;
}

/** Adds the event to `seen`, which has room, if the request allows it. */
static struct tml_error *consider(struct tml_event_stream *stream,
				  const struct tml_event *const *slot)
{
	const struct tml_request *request = stream->request;
	const struct tml_event *event = *slot;
	struct tml_machine *machine = stream->machine;
	if (event->class_id < 0 && event->class_id != TML_PACKET_END_MARK && stream->wants.holes)
		stream->seen.data[stream->seen.count++] = (struct tml_seen_event){ .event = event };
	if (event->class_id < 0 || !stream->plans[event->class_id].is_listed ||
	    (request->cpus.count && !tml_id_list_allows(&request->cpus, event->cpu)))
		return follow(machine, slot);

	const struct class_plan *plan = &stream->plans[event->class_id];
	struct tml_seen_event *seen = &stream->seen.data[stream->seen.count];
	*seen = (struct tml_seen_event){ event, &stream->source->classes[event->class_id],
					 event->values + plan->slot_count, TML_UNKNOWN_ID };
	if (stream->needs_tid)
		seen->tid = tml_emitter_tid(&stream->emitters, &plan->thread_fields, seen);
	bool is_allowed = !stream->filters_threads || plan->is_exempt ||
			  tml_event_concerns(request, machine, &plan->thread_fields, seen);
	TML_TRY(follow(machine, slot));
	// The event may itself have made or named the thread, as a fork does.
	if (!is_allowed && machine && plan->slot_count)
		is_allowed = tml_event_concerns(request, machine, &plan->thread_fields, seen);
	stream->seen.count +=
		is_allowed && (!request->field_condition_count || plan->is_exempt ||
			       tml_event_conditions_hold(request, plan->condition_fields, seen));
	return NULL;
}

struct tml_error *tml_event_stream_next(struct tml_event_stream *stream,
					const struct tml_seen_event **ret, size_t *ret_count)
{
	stream->seen.count = 0;
	for (struct tml_event_run run = { .count = 1 }; run.count && !stream->seen.count;) {
		TML_TRY(tml_source_is_live(stream->source) ? next_live_run(stream, &run)
							   : tml_scan_next(stream->scan, &run));
		if (!tml_vec_reserve(&stream->seen, run.count))
			return tml_error_nomem();
		for (size_t i = 0; i < run.count; i++)
			TML_TRY(consider(stream, &run.events[i]));
	}
	*ret = stream->seen.data;
	*ret_count = stream->seen.count;
	return stream->emitters.failed ? tml_error_nomem() : NULL;
}

void tml_event_stream_close(struct tml_event_stream *stream)
{
	if (!stream)
		return;
	tml_scan_close(stream->scan);
	tml_machine_destroy(stream->machine);
	tml_emitters_deinit(&stream->emitters);
	tml_vec_deinit(&stream->seen);
	tml_arena_deinit(&stream->arena);
	free(stream);
}
