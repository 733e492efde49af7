// Cuts a trace: the state at the start of the range, and then the events in it.
#include "base/units.h"
#include "export/ctf/streams.h"
#include "export/export.h"
#include "kernel/tap.h"
#include "query/events/stream.h"

struct cutter {
	struct tml_source *source;
	struct tml_request request;
	struct tml_bounds bounds;
	struct tml_dumper dumper;
	struct tml_survey survey;
	struct tml_cut_plan plan;
	struct tml_cut_streams streams;
	size_t kernel_part;
	uint64_t event_count;
	struct tml_error *error; // of writing a record
};

static void cutter_deinit(struct cutter *self)
{
	tml_cut_streams_deinit(&self->streams);
	tml_cut_plan_deinit(&self->plan);
	tml_survey_deinit(&self->survey);
	tml_dumper_deinit(&self->dumper);
	tml_error_destroy(self->error);
}

/** A trace that no table can analyse can still be cut. */
static struct tml_error *find_state(struct cutter *self)
{
	if (self->bounds.first_ns == TML_NO_TIME)
		return NULL;
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_dumper_init(&self->dumper, self->source, &self->request);
	if (err && tml_error_code(err) != TML_ERROR_QUERY)
		return TML_TAKE(err);
	if (err)
		tml_warn(&self->source->options.monitor, "the cut has no state dump: %s",
			 tml_error_message(err));
	else if (self->dumper.machine->dialect.recording)
		self->plan.dumper = &self->dumper;
	return NULL;
}

/** The events tell of their losses when they are copied, and those before are of no concern. */
static struct tml_error *quietly(struct cutter *self, struct tml_error *(*step)(struct cutter *))
{
	struct tml_monitor *monitor = &self->source->options.monitor, loud = *monitor;
	monitor->warn = NULL;
	struct tml_error *err = step(self);
	*monitor = loud;
	return err;
}

static struct tml_error *find_losses(struct cutter *self)
{
	return tml_source_survey(self->source, self->request.range, &self->survey);
}

/** A CPU that is left out is in a hole throughout, and that covers its own holes. */
static struct tml_error *put_mark(struct cutter *self, const struct tml_event *mark)
{
	bool is_kept =
		mark->cpu == TML_NO_CPU || tml_id_list_allows(&self->request.cpus, mark->cpu);
	return is_kept ? tml_cut_put_mark(&self->streams, mark) : NULL;
}

static struct tml_error *carry(struct cutter *self, const struct tml_event *event)
{
	if (event->class_id < 0)
		return put_mark(self, event);
	int32_t carried = self->plan.classes[event->class_id].carried;
	if (carried == TML_CUT_OMITTED)
		return NULL;
	const struct tml_event_class *class = &self->source->classes[event->class_id];
	const union tml_value *all =
		event->values +
		self->dumper.machine->dialect.selections[event->class_id].slot_count;
	return tml_cut_put_added(
		&self->streams, tml_cut_part_of(&self->plan, class->recording), (size_t)carried,
		self->streams.span.begin_ns,
		tml_field_locate(class, (struct tml_field){ .scope = TML_SCOPE_PAYLOAD }, all));
}

static struct tml_error *follow_past(struct cutter *self)
{
	struct tml_machine *machine = self->dumper.machine;
	struct tml_selection *selections = machine->dialect.selections;
	for (size_t i = 0; i < self->source->class_count; i++) {
		if (self->plan.classes[i].carried != TML_CUT_OMITTED)
			selections[i].wanted = selections[i].all_fields = true;
	}
	const struct tml_lanes_spec spec = { selections,
					     .range = { INT64_MIN, self->request.range.begin_ns } };
	TML_AUTO(tml_scan_drop) struct tml_scan *scan = NULL;
	TML_TRY(tml_scan_open(self->source, &spec, "finding the state", &scan));
	for (struct tml_event_run run = { .count = 1 }; run.count;) {
		TML_TRY(tml_scan_next(scan, &run));
		TML_TRY(tml_machine_apply(machine, run));
		for (size_t i = 0; i < run.count; i++)
			TML_TRY(carry(self, run.events[i]));
	}
	return NULL;
}

/** Threads may be woken, or may run, on the CPUs that are left out. */
static struct tml_error *hide_other_cpus(struct cutter *self)
{
	struct tml_machine *machine = self->dumper.machine;
	tml_vec_each(tally, &self->survey.tallies) {
		enum tml_kernel_op op = tml_machine_binding(machine, (size_t)tally->class_id)->op;
		if (!op || op == TML_KOP_RECORD || tally->cpu == TML_NO_CPU ||
		    tml_id_list_allows(&self->request.cpus, tally->cpu))
			continue;
		uint32_t channel = self->source->classes[tally->class_id].channel;
		const struct tml_event mark = { self->streams.span.begin_ns, NULL,
						tml_hole_mark(channel, true), tally->cpu };
		TML_TRY(tml_cut_put_mark(&self->streams, &mark));
		TML_TRY(tml_machine_apply(
			machine,
			(struct tml_event_run){ &(const struct tml_event *){ &mark }, 1 }));
	}
	return NULL;
}

static struct tml_error *put_record(struct cutter *self, enum tml_record_kind kind, int64_t time_ns,
				    const void *record)
{
	return tml_cut_put_added(&self->streams, self->kernel_part,
				 self->plan.parts[self->kernel_part].records[kind], time_ns,
				 record);
}

static void on_record(void *context, enum tml_record_kind kind, const void *record)
{
	struct cutter *self = context;
	if (!self->error)
		self->error = put_record(self, kind, self->streams.span.begin_ns, record);
}

static struct tml_error *put_state(struct cutter *self)
{
	self->kernel_part = tml_cut_part_of(&self->plan, self->dumper.machine->dialect.recording);
	if (!self->streams.has_past)
		return hide_other_cpus(self);
	TML_AUTO(tml_error_drop) struct tml_error *err = quietly(self, follow_past);
	if (err && tml_error_code(err) == TML_ERROR_MISSING) {
		tml_warn(&self->source->options.monitor, "the cut has no state dump: %s",
			 tml_error_message(err));
		return NULL;
	}
	TML_TRY(TML_TAKE(err));
	TML_TRY(hide_other_cpus(self));
	TML_TRY(tml_dumper_dump(&self->dumper, (struct tml_record_sink){ on_record, self }));
	return TML_TAKE(self->error);
}

static struct tml_error *put_events(struct cutter *self)
{
	TML_AUTO(tml_event_stream_drop) struct tml_event_stream *stream = NULL;
	const struct tml_event_wants wants = { .fields = true,
					       .exempt = self->plan.exempt,
					       .holes = true };
	TML_TRY(tml_event_stream_open(self->source, &self->request, wants, &stream));
	const struct tml_seen_event *seen;
	for (size_t count = 1; count;) {
		TML_TRY(tml_event_stream_next(stream, &seen, &count));
		for (const struct tml_seen_event *each = seen; count && each < seen + count;
		     each++) {
			self->event_count += each->class != NULL;
			TML_TRY(each->class ? tml_cut_put_event(&self->streams, each->event,
								each->fields)
					    : put_mark(self, each->event));
		}
	}
	return NULL;
}

/** Tables count up to a trace's last event, so that must be where the range ends. */
static struct tml_error *put_end(struct cutter *self)
{
	int64_t end_ns = TML_MIN(self->request.range.end_ns, self->bounds.last_ns);
	bool is_needed = self->plan.dumper && self->streams.last.time_ns < end_ns;
	return is_needed ? put_record(self, TML_RECORD_CUT_END, end_ns, NULL) : NULL;
}

static void warn(const struct cutter *self)
{
	const struct tml_monitor *monitor = &self->source->options.monitor;
	uint64_t delayed = self->streams.delayed_count;
	if (!self->event_count)
		tml_warn(monitor, "no event is in the range and passes the filters");
	if (self->plan.dumper &&
	    (tml_request_filters_threads(&self->request) || self->request.field_condition_count))
		tml_warn(
			monitor,
			"the cut keeps the scheduling, interrupts and disk requests of all threads, "
			"as its tables rest on them; --name can leave them out");
	if (self->dumper.omits_events)
		tml_warn(monitor,
			 "with --name, the cut lacks kernel events that its tables use, "
			 "as if they had not been traced; for all figures, cut by time alone");
	if (delayed)
		tml_warn(monitor, "%s event%s so far out of order that the cut has later times",
			 tml_count_label(delayed).text, delayed == 1 ? " is" : "s are");
}

/** One that the range has events on, so that the cut seems to have no more CPUs than it does. */
static int32_t choose_cpu(const struct cutter *self)
{
	if (self->request.cpus.count && (uint64_t)self->request.cpus.ids[0] < TML_MAX_CPUS)
		return (int32_t)self->request.cpus.ids[0];
	tml_vec_each(tally, &self->survey.tallies) {
		if (tally->cpu != TML_NO_CPU)
			return tally->cpu;
	}
	return 0;
}

/** The dump is a nanosecond before the range, so that nothing in the range is new. */
static struct tml_error *open_streams(struct cutter *self, const char *path)
{
	struct tml_range range = self->request.range;
	struct tml_bounds bounds = self->bounds;
	self->streams = (struct tml_cut_streams){ &self->plan,
						  { TML_NO_TIME, TML_NO_TIME },
						  .has_past = range.begin_ns > bounds.first_ns,
						  .added_cpu = choose_cpu(self) };
	if (bounds.first_ns != TML_NO_TIME)
		self->streams.span =
			(struct tml_range){ TML_MAX(range.begin_ns, bounds.first_ns) - 1,
					    TML_MIN(range.end_ns, bounds.last_ns + 1) };
	return tml_cut_streams_open(&self->streams, path);
}

static struct tml_error *check_source(const struct tml_source *source)
{
	if (tml_source_is_live(source))
		return tml_error_new(
			TML_ERROR_USAGE,
			"%s: a live session cannot be cut; give the relay's copy of it",
			source->path);
	if (!tml_source_has_events(source))
		return tml_error_new(
			TML_ERROR_MISSING,
			"%s: it has no events, which ctf needs; give a trace, or export "
			"this profile to pprof",
			source->path);
	return NULL;
}

static struct tml_error *write_cut(struct tml_source *source, const struct tml_request *request,
				   const char *path)
{
	TML_TRY(check_source(source));
	TML_TRY(tml_event_request_check(source, request));
	TML_AUTO(cutter_deinit) struct cutter self = { source, .request = *request };
	TML_TRY(tml_source_bounds(source, &self.bounds));
	// What opens a hole may come before the first event.
	if (request->range.begin_ns <= self.bounds.first_ns)
		self.request.range.begin_ns = INT64_MIN;
	self.plan = (struct tml_cut_plan){ source, &self.request, .survey = &self.survey,
					   .bounds = self.bounds };
	TML_TRY(find_state(&self));
	TML_TRY(quietly(&self, find_losses));
	TML_TRY(tml_cut_plan_make(&self.plan));
	TML_TRY(open_streams(&self, path));
	if (self.plan.dumper)
		TML_TRY(put_state(&self));
	TML_TRY(put_events(&self));
	TML_TRY(put_end(&self));
	tml_vec_each(loss, &self.survey.losses)
		TML_TRY(tml_cut_put_loss(&self.streams, loss));
	TML_TRY(tml_cut_streams_finish(&self.streams));
	warn(&self);
	return NULL;
}

const struct tml_exporter tml_ctf_exporter = { .name = "ctf", .write_folder = write_cut };
