// The profiles in a Chrome trace. An event's name may follow its arguments, and its predecessor may
// come later, so one pass finds the events that matter and a second reads those alone, in order.
#include "read/v8/reader.h"
#include "read/v8/recording.h"

enum event_kind {
	OTHER,
	PROFILE, // starts one, which goes on in chunks
	CHUNK,
	WHOLE_PROFILE,
	THREAD_NAME,
	PROCESS_NAME,
};

struct event {
	uint64_t begin, end; // in the content
	int64_t pid, tid;
	double time; // only orders them
	uint32_t id; // in `ids`
	enum event_kind kind;
	bool has_data, is_named_by_page;
};

struct thread_key {
	int64_t pid, tid; // a process has no tid
};

struct trace {
	struct tml_v8_job job;
	TML_VEC(struct event) events;
	struct tml_intern ids;
	struct tml_intern named;  // of thread_key
	TML_VEC(uint32_t) names;  // by id in `named`: ids in the names of the stacks
	struct tml_buf id, label; // of the current event
};

static void trace_deinit(struct trace *trace)
{
	tml_vec_deinit(&trace->events);
	tml_intern_deinit(&trace->ids);
	tml_intern_deinit(&trace->named);
	tml_vec_deinit(&trace->names);
	tml_buf_deinit(&trace->id);
	tml_buf_deinit(&trace->label);
}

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

static enum tml_match sniff(struct tml_text head)
{
	TML_AUTO(tml_json_stream_deinit)
	struct tml_json_stream json = { .content = &TML_JSON_HEAD(head) };
	tml_json_start(&json);
	// One that is all here, and has no profile, should not be picked out of a folder.
	enum tml_match found = head.size == TML_SNIFF_SIZE || strstr(head.data, "Profile")
				       ? TML_MATCH_SURE
				       : TML_MATCH_MAYBE;
	if (tml_json_is(&json, TML_JSON_ARRAY))
		return sniff_events(&json, found);
	bool is_in_preface = false;
	tml_json_each(&json, TML_JSON_OBJECT) {
		if (tml_json_key_is(&json, "traceEvents"))
			return found;
		is_in_preface = tml_json_key_is(&json, "metadata") ||
				tml_json_key_is(&json, "otherData") ||
				tml_json_key_is(&json, "stackFrames") ||
				tml_json_key_is(&json, "systemTraceEvents");
	}
	return is_in_preface && json.error ? TML_MATCH_MAYBE : TML_MATCH_NO;
}

static enum event_kind kind_named(const struct tml_json_stream *json)
{
	static const char *const names[] = {
		[PROFILE] = "Profile",		 [CHUNK] = "ProfileChunk",
		[WHOLE_PROFILE] = "CpuProfile",	 [THREAD_NAME] = "thread_name",
		[PROCESS_NAME] = "process_name",
	};
	for (size_t kind = PROFILE; kind < TML_COUNT(names); kind++) {
		if (tml_json_string_is(json, names[kind]))
			return (enum event_kind)kind;
	}
	return OTHER;
}

/** Other events are none of our business, so nothing in the first pass is held to a type. */
static int64_t read_thread_id(const struct tml_json_stream *json)
{
	return tml_json_is(json, TML_JSON_INTEGER) ? (int64_t)json->value->integer.bits : TML_NO_ID;
}

static void read_text(const struct tml_json_stream *json, struct tml_buf *buf)
{
	buf->size = 0;
	if (tml_json_is(json, TML_JSON_STRING))
		tml_buf_put(buf, json->value->text.data, json->value->text.size);
	else if (tml_json_is(json, TML_JSON_INTEGER))
		tml_buf_put_uint(buf, json->value->integer.bits);
}

static void read_envelope(struct trace *trace, struct tml_json_stream *json, struct event *event)
{
	bool is_object = tml_json_is(json, TML_JSON_OBJECT);
	if (tml_json_key_is(json, "name")) {
		event->kind = kind_named(json);
	} else if (tml_json_key_is(json, "cat")) {
		event->is_named_by_page = tml_json_string_is(json, "blink.user_timing");
	} else if (tml_json_key_is(json, "pid")) {
		event->pid = read_thread_id(json);
	} else if (tml_json_key_is(json, "tid")) {
		event->tid = read_thread_id(json);
	} else if (tml_json_key_is(json, "id")) {
		read_text(json, &trace->id);
	} else if (is_object && tml_json_key_is(json, "id2")) {
		tml_json_each(json, TML_JSON_OBJECT)
			read_text(json, &trace->id);
	} else if (is_object && tml_json_key_is(json, "args")) {
		tml_json_each(json, TML_JSON_OBJECT) {
			if (tml_json_key_is(json, "name"))
				read_text(json, &trace->label);
			event->has_data |=
				tml_json_key_is(json, "data") && tml_json_is(json, TML_JSON_OBJECT);
		}
	}
}

static bool add_name(struct trace *trace, const struct event *event)
{
	struct thread_key key = { event->pid, event->kind == THREAD_NAME ? event->tid : TML_NO_ID };
	uint32_t id = tml_intern_add(&trace->named, TML_BYTES_OF(key));
	if (!id || !tml_vec_cover(&trace->names, id))
		return false;
	trace->names.data[id] =
		tml_stacks_add_name(&trace->job.profile->stacks, tml_buf_text(&trace->label));
	return true;
}

static bool keep(struct trace *trace, struct event *event)
{
	if (event->kind == THREAD_NAME || event->kind == PROCESS_NAME)
		return add_name(trace, event);
	if (!event->has_data)
		return true;
	event->id = tml_intern_add(&trace->ids, tml_text_of(tml_buf_string(&trace->id)));
	return event->id && tml_vec_push(&trace->events, *event);
}

static void find_events(struct trace *trace, struct tml_json_stream *json)
{
	tml_json_each(json, TML_JSON_ARRAY) {
		struct event event = { json->value->offset, .pid = TML_NO_ID, .tid = TML_NO_ID };
		struct tml_number time = { 0 };
		trace->id.size = trace->label.size = 0;
		tml_json_each(json, TML_JSON_OBJECT) {
			if (tml_json_key_is(json, "ts") && (tml_json_is(json, TML_JSON_INTEGER) ||
							    tml_json_is(json, TML_JSON_NUMBER)))
				time = tml_json_number(json);
			else
				read_envelope(trace, json, &event);
		}
		if (json->error || event.kind == OTHER || event.is_named_by_page)
			continue;
		event.end = json->value->offset + 1;
		event.time = tml_number_to_real(time);
		if (!keep(trace, &event) || trace->id.failed || trace->label.failed)
			tml_json_stop(json, tml_error_nomem());
	}
}

static struct tml_error *survey(struct trace *trace)
{
	TML_AUTO(tml_json_stream_deinit)
	struct tml_json_stream json = { trace->job.content, &trace->job.options->monitor,
					.max_depth = TML_V8_MAX_JSON_DEPTH, .may_stay_open = true };
	tml_json_start(&json);
	if (tml_json_is(&json, TML_JSON_ARRAY)) {
		find_events(trace, &json);
		return tml_json_finish(&json);
	}
	tml_json_each(&json, TML_JSON_OBJECT) {
		if (tml_json_key_is(&json, "traceEvents"))
			find_events(trace, &json);
	}
	return tml_json_finish(&json);
}

/** 0 if the events belong to one profile, or to several that had the same id in turn. */
static int compare_series(const struct event *a, const struct event *b)
{
	if (a->kind == WHOLE_PROFILE || b->kind == WHOLE_PROFILE)
		return a->kind == b->kind ? TML_COMPARE(a->begin, b->begin)
					  : TML_COMPARE(a->kind, b->kind);
	return a->pid != b->pid ? TML_COMPARE(a->pid, b->pid) : TML_COMPARE(a->id, b->id);
}

static int compare_events(const void *left, const void *right)
{
	const struct event *a = left, *b = right;
	int order = compare_series(a, b);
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

static struct tml_error *read_event(const struct tml_v8_job *job, const struct event *event,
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
	recording->is_cut |= err != NULL;
	TML_TRY(tml_profile_damage(job->profile, job->options, err));
	return tml_v8_end_part(recording, job);
}

/** The thread of @p event, under its own name or else that of its process. */
static uint32_t add_thread(const struct trace *trace, const struct event *event)
{
	struct thread_key thread = { event->pid, event->tid }, process = { event->pid, TML_NO_ID };
	uint32_t id = tml_intern_find(&trace->named, TML_BYTES_OF(thread));
	id = id ? id : tml_intern_find(&trace->named, TML_BYTES_OF(process));
	struct tml_profile *profile = trace->job.profile;
	return tml_profile_add_thread(
		profile, event->pid, event->tid,
		tml_stacks_name(&profile->stacks, id ? trace->names.data[id] : 0));
}

/** Reads the profile that starts at the event @p index, and moves that past it. */
static struct tml_error *read_profile(const struct trace *trace, size_t *index)
{
	TML_AUTO(tml_v8_recording_deinit) struct tml_v8_recording recording = { 0 };
	const struct event *first = &trace->events.data[*index];
	// Chunks are written by the profiler's own thread. This event is of the sampled one.
	const struct event *opening = NULL;
	for (; *index < trace->events.count; ++*index) {
		const struct event *event = &trace->events.data[*index];
		if (compare_series(first, event) != 0 || (opening && event->kind != CHUNK))
			break;
		opening = event->kind == CHUNK ? opening : event;
		TML_TRY(read_event(&trace->job, event, &recording));
	}
	if (!opening)
		TML_TRY(tml_v8_damage(&trace->job, first->begin,
				      "this ProfileChunk belongs to no Profile event"));
	const struct event nobody = { .pid = first->pid, .tid = TML_NO_ID };
	return tml_v8_deliver(&recording, &trace->job,
			      add_thread(trace, opening ? opening : &nobody));
}

static struct tml_error *read_trace(const struct tml_content *content,
				    const struct tml_options *options, struct tml_profile *profile)
{
	TML_AUTO(trace_deinit) struct trace trace = { .job = { content, options, profile } };
	struct tml_error *err = survey(&trace);
	if (!trace.events.count)
		return err ? err
			   : tml_error_new(TML_ERROR_FORMAT,
					   "%s: this is a Chrome trace with no CPU profile in it; "
					   "record in DevTools' Performance panel, or with the "
					   "category disabled-by-default-v8.cpu_profiler",
					   content->path);
	TML_TRY(tml_profile_damage(profile, options, err));
	tml_vec_sort(&trace.events, compare_events);
	for (size_t index = 0; index < trace.events.count;)
		TML_TRY(read_profile(&trace, &index));
	return NULL;
}

const struct tml_profile_format tml_chrome_trace_format = { "chrome-trace", sniff, read_trace };
