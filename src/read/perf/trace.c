#include "read/perf/trace.h"

#include <inttypes.h>

#include "read/perf/reader.h"
#include "read/perf/stream.h"

static void destroy(struct tml_source *source)
{
	struct tml_perf_trace *trace = (struct tml_perf_trace *)source;
	tml_perf_header_deinit(&trace->header);
	tml_content_close(&trace->content);
	tml_vec_deinit(&trace->classes);
	tml_vec_deinit(&trace->tracepoints);
	tml_perf_outline_deinit(&trace->outline);
	tml_arena_deinit(&trace->arena);
	free(trace);
}

static struct tml_error *find_bounds(struct tml_source *source, struct tml_bounds *ret)
{
	const struct tml_perf_trace *trace = (struct tml_perf_trace *)source;
	*ret = trace->outline.bounds;
	tml_vec_each(loss, &trace->outline.losses) {
		if (loss->cause && ret->first_ns == TML_NO_TIME && !source->options.salvage)
			return tml_error_new(TML_ERROR_DAMAGED, "%s; --salvage goes on without it",
					     loss->cause);
	}
	return NULL;
}

static struct tml_error *check_samples(const struct tml_source *source)
{
	(void)source;
	return NULL;
}

static struct tml_error *read_samples(struct tml_source *source, struct tml_profile *profile)
{
	const struct tml_content *content = &((struct tml_perf_trace *)source)->content;
	TML_TRY(tml_perf_format.read(content, &source->options, profile));
	return tml_profile_end_run(profile, content->path);
}

static bool repeats_events(const struct tml_source *source)
{
	const struct tml_perf_trace *trace = (const struct tml_perf_trace *)source;
	for (size_t i = 0; i < trace->header.events.count; i++) {
		if (trace->kinds[i].class_id == TML_PERF_NO_CLASS &&
		    !tml_perf_event_is_dummy(&trace->header.events.data[i]))
			return false;
	}
	return true;
}

static const struct tml_perf_event *first_traced(const struct tml_perf_header *header)
{
	tml_vec_each(event, &header->events) {
		if (tml_perf_event_is_traced(event))
			return event;
	}
	return NULL;
}

/** Reads the records before the first sample. They say what perf watched, and are a pipe's header.
 */
static struct tml_error *read_prelude(struct tml_perf_trace *trace,
				      const struct tml_monitor *monitor)
{
	TML_AUTO(tml_perf_stream_deinit) struct tml_perf_stream stream;
	tml_perf_stream_init(&stream, &trace->header,
			     &(struct tml_monitor){ .cancel = monitor->cancel });
	for (;;) {
		struct tml_perf_record record;
		TML_TRY(tml_perf_stream_next(&stream, &record));
		if (!record.type || record.type == PERF_RECORD_SAMPLE)
			return NULL;
		TML_TRY(tml_perf_header_absorb(&trace->header, &record));
		struct tml_perf_cursor cursor = { .rest = record.body };
		if (record.type == TML_PERF_RECORD_THREAD_MAP && tml_perf_u64(&cursor))
			trace->follows_threads = (int32_t)tml_perf_u64(&cursor) != -1;
	}
}

/** Drops damage, which whoever reads the file next will meet and tell of. */
static struct tml_error *unless_damage(struct tml_error *err)
{
	if (!err || tml_error_code(err) != TML_ERROR_DAMAGED)
		return err;
	tml_error_destroy(err);
	return NULL;
}

/** Leaves the trace without classes if its tracepoints cannot be decoded, but samples may be read.
 */
static struct tml_error *describe_events(struct tml_perf_trace *trace,
					 const struct tml_options *options)
{
	struct tml_perf_header *header = &trace->header;
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_perf_header_read_features(header);
	if (!err && !header->tracing_data.size) {
		tml_warn(
			&options->monitor,
			"%s: the descriptions of its tracepoints are missing, so they count as samples and not as events; "
			"copy the whole file, and let 'perf record' finish",
			trace->content.path);
		return NULL;
	}
	if (!err)
		err = tml_perf_trace_add_classes(trace);
	if (!err || tml_error_code(err) != TML_ERROR_DAMAGED)
		return TML_TAKE(err);
	if (!options->salvage)
		return tml_error_suffix(TML_TAKE(err), "; --salvage goes on without it");
	tml_warn(&options->monitor, "%s; its tracepoints count as samples and not as events",
		 tml_error_message(err));
	trace->classes.count = 0;
	return NULL;
}

static void describe_recording(struct tml_perf_trace *trace)
{
	const struct tml_perf_header *header = &trace->header;
	const struct tml_property all[TML_COUNT(trace->properties)] = {
		{ "tracer_name", "perf" },
		{ "hostname", header->host },
		{ "kernel_release", header->release },
		{ "arch", header->arch },
		{ "scope", trace->follows_threads ? "threads" : "cpus" },
	};
	trace->recording =
		(struct tml_recording){ trace->content.path, .properties = trace->properties };
	for (size_t i = 0; i < TML_COUNT(all); i++) {
		if (all[i].value)
			trace->properties[trace->recording.property_count++] = all[i];
	}
	struct tml_source *source = &trace->source;
	source->classes = trace->classes.data;
	source->class_count = trace->classes.count;
	source->recordings = &trace->recording;
	source->recording_count = source->channel_count = 1;
}

static void warn_of_blind_spots(const struct tml_perf_trace *trace,
				const struct tml_monitor *monitor)
{
	const struct tml_perf_header *header = &trace->header;
	size_t watched = first_traced(header)->id_count;
	if (!trace->follows_threads && watched && watched < header->online_cpus)
		tml_warn(
			monitor,
			"%s: perf watched %zu of %" PRIu32
			" CPUs, so a thread that ran on another seems to wait; record with -a, and without -C",
			trace->content.path, watched, header->online_cpus);
	for (size_t i = 0; i < header->events.count; i++) {
		if (header->events.data[i].type == PERF_TYPE_TRACEPOINT &&
		    trace->kinds[i].class_id == TML_PERF_NO_CLASS) {
			tml_warn(
				monitor,
				"%s: only some hits of %s were recorded, so they count as samples and not as events; record it with '-c 1'",
				trace->content.path, tml_perf_header_name(header, i));
			break;
		}
	}
}

struct tml_error *tml_perf_trace_open(struct tml_content *content,
				      const struct tml_options *options, struct tml_source **ret)
{
	static const struct tml_source_ops ops = { tml_survey_lanes, find_bounds,
						   tml_perf_open_lanes, .destroy = destroy };
	static const struct tml_sample_ops sample_ops = { check_samples, read_samples,
							  repeats_events };
	*ret = NULL;
	struct tml_perf_trace *trace = malloc(sizeof(*trace));
	if (!trace)
		return tml_error_nomem();
	// It borrows the content, until it is sure to have events.
	*trace = (struct tml_perf_trace){ { &ops, .sample_ops = &sample_ops },
					  *content,
					  .header.content = content };
	trace->content.fd = -1;
	TML_AUTO(tml_source_drop) struct tml_source *source = &trace->source;
	struct tml_perf_header *header = &trace->header;
	TML_TRY(tml_perf_header_read(header));
	const struct tml_perf_event *traced = first_traced(header);
	if (!traced && !header->is_pipe)
		return NULL;
	// An old perf writes no map of threads, and then only this tells.
	trace->follows_threads = traced && traced->flags & TML_PERF_ENABLE_ON_EXEC;
	TML_TRY(unless_damage(read_prelude(trace, &options->monitor)));
	if (first_traced(header))
		TML_TRY(describe_events(trace, options));
	if (!trace->classes.count)
		return NULL;

	trace->content = *content;
	header->content = &trace->content;
	*content = TML_NO_CONTENT;
	describe_recording(trace);
	warn_of_blind_spots(trace, &options->monitor);
	TML_TRY(tml_perf_trace_outline(trace, options));
	*ret = TML_TAKE(source);
	return NULL;
}
