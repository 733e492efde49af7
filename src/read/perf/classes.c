// The classes of events, from the tracing data that tools/perf/util/trace-event-info.c writes.
#include <inttypes.h>

#include "read/perf/trace.h"

#define MAGIC "\x17\x08\x44tracing"

static const struct tml_type integer = { TML_TYPE_SINT, .bits = 32, .base = 10 };
static const struct tml_type text = { .kind = TML_TYPE_TEXT };
static const struct tml_member thread_members[] = {
	[TML_PERF_CONTEXT_PID] = { "pid", &integer },
	[TML_PERF_CONTEXT_PROCNAME] = { "procname", &text },
};
static const struct tml_type thread_scope = { TML_TYPE_STRUCT, .members = thread_members,
					      .member_count = TML_COUNT(thread_members) };

// hit.c gives these records the form of a tracepoint's, so that all events are decoded alike.
#define FOLLOWED(name)                                        \
	"name: " name "\nID: 0\n"                             \
	"field:int common_pid; offset:4; size:4; signed:1;\n" \
	"field:int tid; offset:4; size:4; signed:1;\n"        \
	"field:int pid; offset:8; size:4; signed:1;\n"

static const char *const followed[TML_PERF_FOLLOWED_COUNT] = {
	[TML_PERF_SWITCH_IN] = FOLLOWED("perf_switch_in"),
	[TML_PERF_SWITCH_OUT] =
		FOLLOWED("perf_switch_out") "field:int preempted; offset:12; size:4;\n",
	[TML_PERF_EXIT] = FOLLOWED("perf_exit"),
};

bool tml_perf_event_is_traced(const struct tml_perf_event *event)
{
	const uint64_t needed = PERF_SAMPLE_RAW | PERF_SAMPLE_TIME;
	// If samples carry a period, perf_swevent_event() writes one for each hit whatever was
	// asked.
	return event->type == PERF_TYPE_TRACEPOINT && (event->sample_type & needed) == needed &&
	       !(event->flags & TML_PERF_FREQUENCY) &&
	       (event->period == 1 || event->sample_type & PERF_SAMPLE_PERIOD);
}

/** The file's descriptions. Some are of tracepoints that were only sampled. */
struct catalog {
	struct tml_arena *arena;
	struct tml_kernel_abi abi;
	struct tml_map by_id;
};

static void catalog_deinit(struct catalog *catalog)
{
	tml_map_deinit(&catalog->by_id);
}

static struct tml_error *add_class(struct tml_perf_trace *trace, struct tml_tracepoint tracepoint)
{
	tracepoint.min_size = TML_MAX(tracepoint.min_size, 8); // see tml_perf_hit_tid()
	const struct tml_event_class class = { tracepoint.name, &trace->recording,
					       .scopes = { NULL, tracepoint.context, &thread_scope,
							   tracepoint.payload } };
	return tml_vec_push(&trace->tracepoints, tracepoint) && tml_vec_push(&trace->classes, class)
		       ? NULL
		       : tml_error_nomem();
}

static void skip_string(struct tml_perf_cursor *cursor)
{
	tml_perf_take(cursor, strlen(tml_perf_string(cursor)) + 1, 1);
}

static struct tml_text take_file(struct tml_perf_cursor *cursor)
{
	return tml_perf_take(cursor, tml_perf_u64(cursor), 1);
}

static struct tml_error *take_descriptions(struct catalog *catalog, struct tml_perf_cursor *cursor)
{
	for (uint32_t left = tml_perf_u32(cursor); left && !cursor->is_short; left--) {
		struct tml_text description = take_file(cursor);
		if (cursor->is_short)
			break;
		struct tml_tracepoint *tracepoint =
			tml_arena_alloc(catalog->arena, sizeof(*tracepoint));
		if (!tracepoint)
			return tml_error_nomem();
		TML_TRY(tml_tracepoint_parse(description, catalog->abi, catalog->arena,
					     tracepoint));
		if (!tml_map_set_pointer(&catalog->by_id, tracepoint->id, tracepoint))
			return tml_error_nomem();
	}
	return NULL;
}

/** The caller adds the file and the place to an error. */
static struct tml_error *take_tracing_data(struct catalog *catalog, struct tml_text data)
{
	struct tml_perf_cursor cursor = { .rest = data };
	if (!tml_text_is(tml_perf_take(&cursor, strlen(MAGIC), 1), MAGIC))
		return tml_error_new(TML_ERROR_DAMAGED,
				     "the descriptions of its tracepoints do not start here");
	skip_string(&cursor); // the version
	struct tml_text machine =
		tml_perf_take(&cursor, 6, 1); // byte order, sizes of long and page
	catalog->abi.long_size = machine.size && machine.data[1] == 4 ? 4 : 8;
	for (int i = 0; i < 2; i++) { // header_page and header_event
		skip_string(&cursor);
		take_file(&cursor);
	}
	TML_TRY(take_descriptions(catalog, &cursor)); // ftrace's own
	for (uint32_t left = tml_perf_u32(&cursor); left && !cursor.is_short; left--) {
		skip_string(&cursor); // the subsystem
		TML_TRY(take_descriptions(catalog, &cursor));
	}
	return cursor.is_short ? tml_error_new(TML_ERROR_DAMAGED,
					       "the descriptions of its tracepoints are cut short")
			       : NULL;
}

/** Events that trace the same tracepoint share a class. */
static struct tml_error *add_traced(struct tml_perf_trace *trace, const struct catalog *catalog)
{
	TML_AUTO(tml_map_deinit) struct tml_map classes = { 0 };
	for (size_t i = 0; i < trace->header.events.count; i++) {
		const struct tml_perf_event *event = &trace->header.events.data[i];
		trace->kinds[i] =
			(struct tml_perf_kind){ TML_PERF_NO_CLASS, tml_perf_layout_of(event) };
		if (!tml_perf_event_is_traced(event))
			continue;
		const struct tml_tracepoint *tracepoint =
			tml_map_get_pointer(&catalog->by_id, event->config);
		if (!tracepoint)
			return tml_error_new(TML_ERROR_DAMAGED,
					     "tracepoint %" PRIu64
					     " was recorded, and is not described",
					     event->config);
		if (tml_map_get(&classes, event->config)) {
			trace->repeats_a_tracepoint = true;
		} else {
			TML_TRY(add_class(trace, *tracepoint));
			if (!tml_map_set(&classes, event->config, trace->classes.count))
				return tml_error_nomem();
		}
		trace->kinds[i].class_id = (int32_t)tml_map_get(&classes, event->config) - 1;
	}
	return NULL;
}

static bool tells_of_switches(const struct tml_perf_trace *trace)
{
	const uint64_t flags = TML_PERF_CONTEXT_SWITCH | TML_PERF_SAMPLE_ID_ALL;
	const uint64_t fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	tml_vec_each(event, &trace->header.events) {
		if ((event->flags & flags) == flags && (event->sample_type & fields) == fields)
			return trace->follows_threads;
	}
	return false;
}

struct tml_error *tml_perf_trace_add_classes(struct tml_perf_trace *trace)
{
	const struct tml_perf_header *header = &trace->header;
	trace->kinds = tml_arena_array(&trace->arena, header->events.count, sizeof(*trace->kinds));
	if (!trace->kinds)
		return tml_error_nomem();
	TML_AUTO(tml_buf_deinit) struct tml_buf data = { 0 };
	TML_TRY(tml_perf_header_load(header, header->tracing_data, "tracing data", &data));
	TML_AUTO(catalog_deinit) struct catalog catalog = { .arena = &trace->arena };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = take_tracing_data(&catalog, tml_buf_text(&data));
	if (!err)
		err = add_traced(trace, &catalog);
	if (err && tml_error_code(err) == TML_ERROR_DAMAGED)
		return tml_error_at(TML_ERROR_DAMAGED, trace->content.path,
				    header->tracing_data.offset, "%s; " TML_PERF_REMEDY,
				    tml_error_message(err));
	if (err || !tells_of_switches(trace))
		return TML_TAKE(err);
	trace->first_followed = (uint32_t)trace->classes.count;
	for (size_t i = 0; i < TML_COUNT(followed); i++) {
		struct tml_tracepoint tracepoint;
		TML_TRY(tml_tracepoint_parse(tml_text_of(followed[i]), catalog.abi, &trace->arena,
					     &tracepoint));
		TML_TRY(add_class(trace, tracepoint));
	}
	return NULL;
}
