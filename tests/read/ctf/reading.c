#include "read/ctf/reading.h"

#include <inttypes.h>

#include "model/scan.h"
#include "read/ctf/reader.h"
#include "read/ctf/source.h"
#include "write/babeltrace.h"
#include "write/value.h"

static struct tml_error *open_source(const char *folder, struct reading *reading,
				     struct tml_monitor monitor, struct tml_source **ret)
{
	if (!reading->range.begin_ns && !reading->range.end_ns)
		reading->range = TML_ALL_TIME;
	const struct tml_options options = { TML_MAX(reading->jobs, 1), reading->salvage,
					     .monitor = monitor };
	struct tml_input *input;
	TML_TRY(tml_input_open(&folder, 1, &monitor, &input));
	struct tml_error *err = tml_ctf_reader.open(input, &options, ret);
	if (err || !*ret) {
		tml_input_close(input);
		return err ? err : tml_error_new(TML_ERROR_FORMAT, "no trace");
	}
	(*ret)->input = input;
	(*ret)->options = options;
	tml_vec_each(trace, &((struct tml_ctf_source *)*ret)->traces.list) {
		for (size_t i = 0;
		     reading->without_fast_path && i < trace->schema->stream_class_count; i++)
			trace->channels[i].lttng_header.kind = TML_LTTNG_OTHER;
	}
	return NULL;
}

static const char *conclude(struct tml_error *err, struct tml_buf *out)
{
	if (err)
		tml_buf_printf(out, "error: %s\n", tml_error_message(err));
	tml_error_destroy(err);
	return tml_buf_string(out);
}

static struct tml_selection select_first_field(const struct tml_event_class *class,
					       struct tml_pick *pick)
{
	const struct tml_type *payload = class->scopes[TML_SCOPE_PAYLOAD];
	const struct tml_type *type =
		payload && payload->member_count ? payload->members->type : NULL;
	if (!type || (!tml_type_is_integer(type) && type->kind != TML_TYPE_TEXT))
		return (struct tml_selection){ .wanted = true };
	*pick = (struct tml_pick){ { TML_SCOPE_PAYLOAD, 0, type }, 1 };
	return (struct tml_selection){ true, false, 3, 1, pick };
}

static void print_event(struct tml_babeltrace_printer *printer,
			const struct tml_selection *selections, const struct tml_event *event,
			struct tml_buf *out)
{
	if (event->class_id < 0) {
		tml_buf_printf(out, "%s %" PRId32 " at %" PRId64 "\n",
			       tml_mark_opens(event) ? "hole" : "whole", event->cpu,
			       event->time_ns);
	} else if (selections[event->class_id].all_fields) {
		tml_babeltrace_print(printer, out, event, event->values);
	} else {
		tml_buf_printf(out, "%" PRId64 " %s ", event->time_ns,
			       printer->source->classes[event->class_id].name);
		if (selections[event->class_id].pick_count)
			tml_put_value(out, selections[event->class_id].picks->field.type,
				      event->values + 1);
		tml_buf_putc(out, '\n');
	}
}

static struct tml_error *print_events(const char *folder, struct reading reading,
				      struct tml_buf *out)
{
	TML_AUTO(tml_source_drop) struct tml_source *source = NULL;
	TML_TRY(open_source(folder, &reading, (struct tml_monitor){ 0 }, &source));
	TML_AUTO_FREE struct tml_selection *selections =
		calloc(source->class_count + 1, sizeof(*selections));
	TML_AUTO_FREE struct tml_pick *picks = calloc(source->class_count + 1, sizeof(*picks));
	for (size_t i = 0; i < source->class_count; i++)
		selections[i] =
			reading.picks_only
				? select_first_field(&source->classes[i], &picks[i])
				: (struct tml_selection){ .wanted = true, .all_fields = true };

	TML_AUTO(tml_scan_drop) struct tml_scan *scan = NULL;
	TML_TRY(tml_scan_open(source,
			      &(struct tml_lanes_spec){ selections, .range = reading.range }, NULL,
			      &scan));
	TML_AUTO(tml_babeltrace_printer_deinit)
	struct tml_babeltrace_printer printer = { .source = source };
	for (struct tml_event_run run = { .count = 1 }; run.count;) {
		TML_TRY(tml_scan_next(scan, &run));
		for (size_t i = 0; i < run.count; i++)
			print_event(&printer, selections, run.events[i], out);
	}
	return NULL;
}

const char *read_events(const char *folder, struct reading reading, struct tml_buf *out)
{
	return conclude(print_events(folder, reading, out), out);
}

static void print_time(int64_t time_ns, struct tml_buf *out)
{
	if (time_ns == TML_NO_TIME)
		tml_buf_puts(out, " -");
	else
		tml_buf_printf(out, " %" PRId64, time_ns);
}

static struct tml_error *print_survey(const char *folder, struct reading reading,
				      struct tml_monitor monitor, struct tml_buf *out)
{
	static const char *const kinds[] = { "events", "packets", "earlier", "damage" };
	TML_AUTO(tml_source_drop) struct tml_source *source = NULL;
	TML_TRY(open_source(folder, &reading, monitor, &source));
	TML_AUTO(tml_survey_deinit) struct tml_survey survey = { 0 };
	TML_TRY(tml_source_survey(source, reading.range, &survey));
	tml_vec_each(tally, &survey.tallies)
		tml_buf_printf(out, "%s %" PRId32 " %" PRIu64 "\n",
			       source->classes[tally->class_id].name, tally->cpu, tally->count);
	tml_vec_each(loss, &survey.losses) {
		tml_buf_printf(out, "loss %s %" PRIu64, kinds[loss->kind], loss->count);
		print_time(loss->start_ns, out);
		print_time(loss->end_ns, out);
		tml_buf_putc(out, '\n');
	}
	tml_buf_puts(out, "bounds");
	print_time(survey.bounds.first_ns, out);
	print_time(survey.bounds.last_ns, out);
	tml_buf_putc(out, '\n');
	struct tml_bounds ends;
	return tml_source_bounds(source, &ends);
}

const char *read_survey(const char *folder, struct reading reading, struct tml_buf *out)
{
	return conclude(print_survey(folder, reading, (struct tml_monitor){ 0 }, out), out);
}

static void keep_warning(void *out, const char *message)
{
	tml_buf_printf(out, "%s\n", message);
}

const char *read_warnings(const char *folder, struct tml_buf *out)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf unused = { 0 };
	const struct tml_monitor monitor = { .warn = keep_warning, .context = out };
	return conclude(print_survey(folder, (struct reading){ .jobs = 2 }, monitor, &unused), out);
}

bool has_fast_path(const char *folder)
{
	TML_AUTO(tml_source_drop) struct tml_source *source = NULL;
	tml_error_destroy(
		open_source(folder, &(struct reading){ 0 }, (struct tml_monitor){ 0 }, &source));
	return source &&
	       ((struct tml_ctf_source *)source)->traces.list.data->channels->lttng_header.kind !=
		       TML_LTTNG_OTHER;
}
