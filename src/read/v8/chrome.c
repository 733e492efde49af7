// The profiles in a Chrome trace. An event's name may follow its arguments, and its predecessor may
// come later, so one pass finds the events that matter and a second reads those alone, in order.
#include <inttypes.h>

#include "codec/json_job.h"
#include "read/v8/events.h"
#include "read/v8/reader.h"
#include "read/v8/recording.h"

/** The events of one profile, by time. */
struct series {
	const struct tml_v8_event *first, *last;
	// Chunks are written by the profiler's own thread. This event, if any, is of the sampled
	// one.
	const struct tml_v8_event *opening;
	int64_t tid;
};

/** Returns @p found if an event has a phase. The head may end within the arguments before it. */
static enum tml_match sniff_events(struct tml_json_stream *json, enum tml_match found)
{
	bool has_args = false;
	tml_json_each(json, TML_JSON_ARRAY) {
		tml_json_each(json, TML_JSON_OBJECT) {
			if (tml_json_key_is(json, "ph"))
				return found;
			has_args |= tml_json_key_is(json, "args");
		}
	}
	return has_args ? TML_MATCH_MAYBE : TML_MATCH_NO;
}

static enum tml_match judge(struct tml_json_stream *json, struct tml_text head)
{
	// One that is all here, and has no profile, should not be picked out of a folder.
	enum tml_match found = head.size == TML_SNIFF_SIZE || strstr(head.data, "Profile")
				       ? TML_MATCH_SURE
				       : TML_MATCH_MAYBE;
	if (tml_json_is(json, TML_JSON_ARRAY))
		return sniff_events(json, found);
	bool is_in_preface = false;
	tml_json_each(json, TML_JSON_OBJECT) {
		if (tml_json_key_is(json, "traceEvents"))
			return found;
		is_in_preface = tml_json_key_is(json, "metadata") ||
				tml_json_key_is(json, "otherData") ||
				tml_json_key_is(json, "stackFrames") ||
				tml_json_key_is(json, "systemTraceEvents");
	}
	return is_in_preface && json->error ? TML_MATCH_MAYBE : TML_MATCH_NO;
}

static enum tml_match sniff(struct tml_text head)
{
	return tml_json_sniff(head, 0, judge);
}

/** 0 if the events belong to one profile, or to several that had the same id in turn. */
static int compare_ids(const struct tml_v8_event *a, const struct tml_v8_event *b)
{
	if (a->kind == TML_V8_WHOLE_PROFILE || b->kind == TML_V8_WHOLE_PROFILE)
		return a->kind == b->kind ? TML_COMPARE(a->begin, b->begin)
					  : TML_COMPARE(a->kind, b->kind);
	return a->pid != b->pid ? TML_COMPARE(a->pid, b->pid) : TML_COMPARE(a->id, b->id);
}

static int compare_events(const void *left, const void *right)
{
	const struct tml_v8_event *a = left, *b = right;
	int order = compare_ids(a, b);
	order = order ? order : TML_COMPARE(a->time, b->time);
	order = order ? order : TML_COMPARE(a->kind, b->kind);
	return order ? order : TML_COMPARE(a->begin, b->begin);
}

static void read_data(struct tml_v8_recording *recording, struct tml_json_stream *json,
		      struct tml_stacks *stacks)
{
	tml_json_each(json, TML_JSON_OBJECT) {
		if (!tml_json_key_is(json, "cpuProfile") || tml_json_is(json, TML_JSON_NULL)) {
			tml_v8_read_member(recording, json, stacks);
			continue;
		}
		tml_json_each(json, TML_JSON_OBJECT)
			tml_v8_read_member(recording, json, stacks);
	}
}

static struct tml_error *read_event(const struct tml_json_job *job,
				    const struct tml_v8_event *event,
				    struct tml_v8_recording *recording)
{
	TML_TRY(tml_check_cancel(&job->options->monitor));
	TML_AUTO(tml_json_stream_deinit)
	struct tml_json_stream json = { job->content, .begin = event->begin, .end = event->end,
					.max_depth = TML_V8_MAX_JSON_DEPTH };
	tml_json_start(&json);
	tml_json_each(&json, TML_JSON_OBJECT) {
		if (!tml_json_key_is(&json, "args"))
			continue;
		tml_json_each(&json, TML_JSON_OBJECT) {
			if (tml_json_key_is(&json, "data"))
				read_data(recording, &json, &job->profile->stacks);
		}
	}
	struct tml_error *err = tml_json_finish(&json);
	recording->tree.is_cut |= err != NULL;
	TML_TRY(tml_profile_damage(job->profile, job->options, err));
	return tml_v8_end_part(recording, job);
}

/** The profile whose first event is @p first, among sorted events that end at @p end. */
static struct series find_series(const struct tml_v8_event *first, const struct tml_v8_event *end)
{
	struct series series = { first, first, .tid = TML_NO_ID };
	for (const struct tml_v8_event *event = first; event < end; event++) {
		bool opens = event->kind != TML_V8_CHUNK;
		if (compare_ids(first, event) != 0 || (opens && series.opening))
			break;
		series.last = event;
		if (opens) {
			series.opening = event;
			series.tid = event->tid;
		}
	}
	return series;
}

static int compare_threads(const struct series *a, const struct series *b)
{
	int order = TML_COMPARE(a->first->pid, b->first->pid);
	return order ? order : TML_COMPARE(a->tid, b->tid);
}

static int compare_series(const void *left, const void *right)
{
	const struct series *a = left, *b = right;
	int order = compare_threads(a, b);
	order = order ? order : TML_COMPARE(a->first->time, b->first->time);
	return order ? order : TML_COMPARE(a->first->begin, b->first->begin);
}

/** @param is_rival Another profiler was sampling the thread already, so this one is set apart. */
static uint32_t add_thread(const struct tml_v8_trace *trace, const struct series *series,
			   bool is_rival)
{
	struct tml_profile *profile = trace->job.profile;
	int64_t pid = series->first->pid;
	struct tml_text name = tml_v8_thread_name(trace, pid, series->tid);
	if (!is_rival)
		return tml_profile_add_thread(profile, pid, series->tid, name);
	TML_AUTO(tml_buf_deinit) struct tml_buf label = { 0 };
	tml_buf_printf(&label, "%s%sprofile %s", name.data, name.size ? ", " : "",
		       tml_intern_text(&trace->ids, series->first->id).data);
	profile->stacks.failed |= label.failed;
	return tml_profile_add_thread(profile, pid, series->tid, tml_buf_text(&label));
}

static struct tml_error *read_series(const struct tml_json_job *job, const struct series *series,
				     uint32_t thread)
{
	TML_AUTO(tml_v8_recording_deinit) struct tml_v8_recording recording = { 0 };
	for (const struct tml_v8_event *event = series->first; event <= series->last; event++)
		TML_TRY(read_event(job, event, &recording));
	if (!series->opening)
		TML_TRY(tml_json_damage(job, series->first->begin,
					"this ProfileChunk belongs to no Profile event"));
	return tml_v8_deliver(&recording, job, thread);
}

static struct tml_error *read_profiles(struct tml_v8_trace *trace)
{
	tml_vec_sort(&trace->events, compare_events);
	TML_AUTO(tml_vec_deinit) TML_VEC(struct series) all = { 0 };
	const struct tml_v8_event *end = trace->events.data + trace->events.count;
	for (const struct tml_v8_event *event = trace->events.data; event < end;) {
		struct series series = find_series(event, end);
		if (!tml_vec_push(&all, series))
			return tml_error_nomem();
		event = series.last + 1;
	}
	tml_vec_sort(&all, compare_series);
	const struct series *holder = NULL, *rival = NULL; // the last that is no rival, and that is
	tml_vec_each(series, &all) {
		bool is_rival = holder && series->tid != TML_NO_ID &&
				compare_threads(holder, series) == 0 &&
				series->first->time < holder->last->time;
		if (is_rival)
			rival = series;
		else
			holder = series;
		TML_TRY(read_series(&trace->job, series, add_thread(trace, series, is_rival)));
	}
	if (rival)
		tml_warn(&trace->job.options->monitor,
			 "%s: two profilers sampled thread %" PRId64
			 " at once, so that time counts twice; "
			 "'top --by thread' names them apart, and --comm picks one",
			 trace->job.content->path, rival->tid);
	return NULL;
}

static void warn_of_gaps(const struct tml_v8_trace *trace)
{
	const struct tml_monitor *monitor = &trace->job.options->monitor;
	const char *path = trace->job.content->path;
	if (trace->stayed_open)
		tml_warn(monitor,
			 "%s: its array of events is not closed, so its end may be missing", path);
	if (trace->empty_chunks)
		tml_warn(
			monitor,
			"%s: the data is missing from %s ProfileChunk event%s, so samples may be lost",
			path, tml_count_label(trace->empty_chunks).text,
			tml_plural(trace->empty_chunks));
}

static struct tml_error *read_trace(const struct tml_content *content,
				    const struct tml_options *options, struct tml_profile *profile)
{
	TML_AUTO(tml_v8_trace_deinit)
	struct tml_v8_trace trace = { .job = { content, options, profile } };
	struct tml_error *err = tml_v8_survey(&trace);
	warn_of_gaps(&trace);
	if (!trace.events.count)
		return err ? err
			   : tml_error_new(
				     TML_ERROR_FORMAT,
				     "%s: this is a Chrome trace with no CPU profile of V8 in it; "
				     "record in DevTools' Performance panel, or with 'node --cpu-prof'",
				     content->path);
	TML_TRY(tml_profile_damage(profile, options, err));
	return read_profiles(&trace);
}

const struct tml_profile_format tml_chrome_trace_format = { "chrome-trace", sniff,
							    .read = read_trace };
