#include "read/v8/events.h"

struct thread_key {
	int64_t pid, tid; // a process has no tid
};

/** An event that is being read. */
struct draft {
	struct tml_v8_event event;
	struct tml_number time;
	bool has_data, is_named_by_page;
};

static enum tml_v8_event_kind kind_named(const struct tml_json_stream *json)
{
	static const char *const names[] = {
		[TML_V8_PROFILE] = "Profile",		[TML_V8_CHUNK] = "ProfileChunk",
		[TML_V8_WHOLE_PROFILE] = "CpuProfile",	[TML_V8_THREAD_NAME] = "thread_name",
		[TML_V8_PROCESS_NAME] = "process_name",
	};
	for (size_t kind = TML_V8_PROFILE; kind < TML_COUNT(names); kind++) {
		if (tml_json_string_is(json, names[kind]))
			return (enum tml_v8_event_kind)kind;
	}
	return TML_V8_OTHER;
}

/** Other events are none of our business, so nothing in this pass is held to a type. */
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

static void read_args(struct tml_v8_trace *trace, struct tml_json_stream *json, struct draft *draft)
{
	tml_json_each(json, TML_JSON_OBJECT) {
		if (tml_json_key_is(json, "name"))
			read_text(json, &trace->label);
		else if (tml_json_key_is(json, "data"))
			draft->has_data = tml_json_is(json, TML_JSON_OBJECT);
	}
}

static void read_member(struct tml_v8_trace *trace, struct tml_json_stream *json,
			struct draft *draft)
{
	bool is_object = tml_json_is(json, TML_JSON_OBJECT);
	bool is_number = tml_json_is(json, TML_JSON_INTEGER) || tml_json_is(json, TML_JSON_NUMBER);
	if (tml_json_key_is(json, "name")) {
		draft->event.kind = kind_named(json);
	} else if (tml_json_key_is(json, "cat")) {
		draft->is_named_by_page = tml_json_string_is(json, "blink.user_timing") ||
					  tml_json_string_is(json, "blink.console");
	} else if (tml_json_key_is(json, "pid")) {
		draft->event.pid = read_thread_id(json);
	} else if (tml_json_key_is(json, "tid")) {
		draft->event.tid = read_thread_id(json);
	} else if (is_number && tml_json_key_is(json, "ts")) {
		draft->time = tml_json_number(json);
	} else if (tml_json_key_is(json, "id")) {
		read_text(json, &trace->id);
	} else if (is_object && tml_json_key_is(json, "id2")) {
		tml_json_each(json, TML_JSON_OBJECT)
			read_text(json, &trace->id);
	} else if (is_object && tml_json_key_is(json, "args")) {
		read_args(trace, json, draft);
	}
}

static bool add_name(struct tml_v8_trace *trace, int64_t pid, int64_t tid)
{
	struct thread_key key = { pid, tid };
	uint32_t id = tml_intern_add(&trace->named, TML_BYTES_OF(key));
	if (!id || !tml_vec_cover(&trace->names, id))
		return false;
	trace->names.data[id] =
		tml_stacks_add_name(&trace->job.profile->stacks, tml_buf_text(&trace->label));
	return true;
}

/** False if memory is short. */
static bool keep(struct tml_v8_trace *trace, const struct draft *draft)
{
	struct tml_v8_event event = draft->event;
	if (event.kind == TML_V8_THREAD_NAME)
		return add_name(trace, event.pid, event.tid);
	if (event.kind == TML_V8_PROCESS_NAME)
		return add_name(trace, event.pid, TML_NO_ID);
	if (!draft->has_data) {
		trace->empty_chunks += event.kind == TML_V8_CHUNK;
		return true;
	}
	event.time = tml_number_to_real(draft->time);
	event.id = tml_intern_add(&trace->ids, tml_text_of(tml_buf_string(&trace->id)));
	return event.id && tml_vec_push(&trace->events, event);
}

static void read_events(struct tml_v8_trace *trace, struct tml_json_stream *json)
{
	tml_json_each(json, TML_JSON_ARRAY) {
		struct draft draft = { .event = { json->value->offset, .pid = TML_NO_ID,
						  .tid = TML_NO_ID } };
		trace->id.size = trace->label.size = 0;
		tml_json_each(json, TML_JSON_OBJECT)
			read_member(trace, json, &draft);
		if (json->error || draft.event.kind == TML_V8_OTHER || draft.is_named_by_page)
			continue;
		draft.event.end = json->value->offset + 1;
		if (!keep(trace, &draft) || trace->id.failed || trace->label.failed)
			tml_json_stop(json, tml_error_nomem());
	}
}

struct tml_error *tml_v8_survey(struct tml_v8_trace *trace)
{
	TML_AUTO(tml_json_stream_deinit)
	struct tml_json_stream json = { trace->job.content, &trace->job.options->monitor,
					.max_depth = TML_V8_MAX_JSON_DEPTH, .may_stay_open = true };
	tml_json_start(&json);
	if (tml_json_is(&json, TML_JSON_ARRAY)) {
		read_events(trace, &json);
		trace->stayed_open = json.stayed_open;
		return tml_json_finish(&json);
	}
	tml_json_each(&json, TML_JSON_OBJECT) {
		if (tml_json_key_is(&json, "traceEvents"))
			read_events(trace, &json);
	}
	return tml_json_finish(&json);
}

struct tml_text tml_v8_thread_name(const struct tml_v8_trace *trace, int64_t pid, int64_t tid)
{
	struct thread_key thread = { pid, tid }, process = { pid, TML_NO_ID };
	uint32_t id = tml_intern_find(&trace->named, TML_BYTES_OF(thread));
	id = id ? id : tml_intern_find(&trace->named, TML_BYTES_OF(process));
	return tml_stacks_name(&trace->job.profile->stacks, id ? trace->names.data[id] : 0);
}

void tml_v8_trace_deinit(struct tml_v8_trace *trace)
{
	tml_vec_deinit(&trace->events);
	tml_intern_deinit(&trace->ids);
	tml_intern_deinit(&trace->named);
	tml_vec_deinit(&trace->names);
	tml_buf_deinit(&trace->id);
	tml_buf_deinit(&trace->label);
}
