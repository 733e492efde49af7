#include "read/ftrace/text.h"

#include <inttypes.h>

#include "read/ftrace/common.h"
#include "read/ftrace/reader.h"

enum {
	PLACE_DISTANCE = 1 << 16,
	MAX_CLASSES = 1 << 16,
	MAX_RINGS = 1 << 16,
};

#define STATE(letter, bits)                                            \
	{                                                              \
		letter, &(const struct tml_int_range){ bits, bits }, 1 \
	}

static const struct tml_type_label states[] = {
	STATE("D", 2), STATE("I", 128), STATE("P", 64), STATE("S", 1),
	STATE("T", 4), STATE("X", 16),	STATE("Z", 32), STATE("t", 8),
};

/** By the bits of enum tml_ftrace_reading. */
static const struct tml_type types[] = {
	{ TML_TYPE_SINT, 64, 10, .labels = states, .label_count = TML_COUNT(states) },
	{ TML_TYPE_ARRAY, .element = &types[4] },
	{ TML_TYPE_UINT, .bits = 64, .base = 16 },
	{ TML_TYPE_SINT, .bits = 64, .base = 10 },
	{ TML_TYPE_UINT, .bits = 64, .base = 10 },
};

static const struct tml_member thread_members[] = {
	[TML_FTRACE_TID] = { "tid", &types[3] },
	[TML_FTRACE_PROCNAME] = { "procname", &tml_ftrace_text_type },
	[TML_FTRACE_PID] = { "pid", &types[3] },
};

static const struct tml_type thread_scopes[] = {
	{ TML_TYPE_STRUCT, .members = thread_members, .member_count = 2 },
	{ TML_TYPE_STRUCT, .members = thread_members, .member_count = 3 },
};

static const struct tml_type flags_scope = {
	TML_TYPE_STRUCT,
	.members = (const struct tml_member[]){ { "common_flags", &types[4] },
						{ "common_preempt_count", &types[4] } },
	.member_count = 2,
};

/** A class's payload, while its types are still being narrowed. */
struct draft {
	struct tml_type payload;
	struct tml_member *members;
	unsigned *readings;
};

struct look {
	struct tml_ftrace_text *text;
	const struct tml_monitor *monitor;
	struct tml_ftrace_entry entry;
	struct tml_intern instances;
	struct tml_map rings; // one more than their indexes, by channel and CPU
	bool was_overwritten, is_in_ticks;
	uint64_t overwritten_count;
};

static void look_deinit(struct look *look)
{
	tml_ftrace_entry_deinit(&look->entry);
	tml_intern_deinit(&look->instances);
	tml_map_deinit(&look->rings);
}

static struct tml_error *beyond_limit(const struct look *look, int limit, const char *what)
{
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: line %" PRIu64 ": it exceeds the limit of %d %s; give the "
			     "trace.dat instead",
			     look->text->content.path, look->entry.line_number, limit, what);
}

static struct tml_ftrace_ring *ring_of(struct look *look, const struct tml_ftrace_line *line)
{
	struct tml_ftrace_text *text = look->text;
	uint32_t instance = tml_intern_add(&look->instances, line->instance);
	uint64_t key = (uint64_t)instance << 32 | (uint32_t)line->cpu;
	uint64_t number = tml_map_get(&look->rings, key);
	if (number)
		return &text->rings.data[number - 1];
	const struct tml_ftrace_ring ring = { instance - 1, line->cpu, .first_ns = TML_NO_TIME,
					      .last_ns = TML_NO_TIME };
	return instance && tml_vec_push(&text->rings, ring) &&
			       tml_map_set(&look->rings, key, text->rings.count)
		       ? &text->rings.data[text->rings.count - 1]
		       : NULL;
}

static bool add_class(struct look *look, const char *key, uint32_t channel)
{
	struct tml_ftrace_text *text = look->text;
	const struct tml_ftrace_line *line = &look->entry.line;
	size_t count = look->entry.body.count;
	struct draft *draft = tml_arena_alloc(&text->arena, sizeof(*draft));
	struct tml_member *members = tml_arena_array(&text->arena, count, sizeof(*members));
	unsigned *readings = tml_arena_array(&text->arena, count, sizeof(*readings));
	if (!draft || !members || !readings)
		return false;
	*draft = (struct draft){ { TML_TYPE_STRUCT, .members = members, .member_count = count },
				 members,
				 readings };
	const struct tml_event_class class = {
		key, &text->recording, channel,
		.scopes = { line->instance.size ? &tml_ftrace_instance_scope : NULL,
			    &thread_scopes[line->has_pid], line->has_flags ? &flags_scope : NULL,
			    &draft->payload }
	};
	for (size_t i = 0; i < count; i++) {
		members[i].name = key += strlen(key) + 1;
		readings[i] = ~0U;
	}
	return tml_vec_push(&text->classes, class);
}

/** A field is a number only if it is one in every event. */
static struct tml_error *learn_class(struct look *look, uint32_t channel)
{
	struct tml_ftrace_text *text = look->text;
	uint32_t id = tml_intern_add(&text->keys, tml_buf_text(&look->entry.key));
	if (id > MAX_CLASSES)
		return beyond_limit(look, MAX_CLASSES, "kinds of event");
	if (!id || (id > text->classes.count &&
		    !add_class(look, tml_intern_text(&text->keys, id).data, channel)))
		return tml_error_nomem();
	struct draft *draft = (struct draft *)text->classes.data[id - 1].scopes[TML_SCOPE_PAYLOAD];
	for (size_t i = 0; i < draft->payload.member_count; i++) {
		unsigned readings = draft->readings[i] &= look->entry.body.cells[i].readings;
		draft->members[i].type =
			readings ? &types[__builtin_ctz(readings)] : &tml_ftrace_text_type;
	}
	return NULL;
}

static bool add_mark(struct tml_ftrace_text *text, const struct tml_ftrace_ring *ring, bool opens,
		     uint64_t position, int64_t time_ns)
{
	const struct tml_ftrace_mark mark = {
		position, { time_ns, NULL, tml_hole_mark(ring->channel, opens), ring->cpu }
	};
	return tml_vec_push(&text->marks, mark);
}

static struct tml_error *note_event(struct look *look)
{
	struct tml_ftrace_text *text = look->text;
	const struct tml_ftrace_entry *entry = &look->entry;
	int64_t time_ns = entry->line.time_ns;
	struct tml_ftrace_ring *ring = ring_of(look, &entry->line);
	if (!ring || (ring->open_loss && !add_mark(text, ring, false, 2 * entry->offset, time_ns)))
		return tml_error_nomem();
	if (ring->open_loss)
		text->losses.data[ring->open_loss - 1].end_ns = time_ns;
	if (ring->first_ns == TML_NO_TIME) {
		ring->first_ns = time_ns;
		ring->first_offset = entry->offset;
	}
	ring->last_ns = time_ns;
	ring->last_offset = entry->offset;
	ring->open_loss = 0;
	if (time_ns < text->source.bounds.last_ns && !text->is_unordered) {
		tml_warn(look->monitor,
			 "%s: line %" PRIu64
			 ": time goes backwards, so events are out of order; if "
			 "several traces were joined, give one",
			 text->content.path, entry->line_number);
		text->is_unordered = true;
	}
	tml_bounds_widen(&text->source.bounds, time_ns);
	look->is_in_ticks |= entry->line.is_in_ticks;
	return learn_class(look, ring->channel);
}

static struct tml_error *note_loss(struct look *look)
{
	struct tml_ftrace_text *text = look->text;
	struct tml_ftrace_ring *ring = ring_of(look, &look->entry.line);
	if (!ring)
		return tml_error_nomem();
	struct tml_loss loss = tml_ftrace_loss(look->entry.line.count, ring->last_ns, TML_NO_TIME);
	loss.cpu = ring->cpu;
	loss.path = text->content.path;
	uint64_t position = ring->last_ns == TML_NO_TIME ? 0 : 2 * ring->last_offset + 1;
	if (!add_mark(text, ring, true, position, ring->last_ns) ||
	    !tml_vec_push(&text->losses, loss))
		return tml_error_nomem();
	ring->open_loss = text->losses.count;
	return NULL;
}

/** Each CPU's buffer has wrapped by itself, so some reach further back than others. */
static struct tml_error *note_overwriting(struct look *look)
{
	struct tml_ftrace_text *text = look->text;
	struct tml_loss loss = tml_ftrace_loss(look->overwritten_count, TML_NO_TIME, TML_NO_TIME);
	loss.cpu = TML_NO_CPU;
	loss.path = text->content.path;
	tml_vec_each(ring, &text->rings) {
		loss.end_ns = TML_MAX(loss.end_ns, ring->first_ns);
		if (ring->first_ns != TML_NO_TIME &&
		    (!add_mark(text, ring, true, 0, TML_NO_TIME) ||
		     !add_mark(text, ring, false, 2 * ring->first_offset, ring->first_ns)))
			return tml_error_nomem();
	}
	return tml_vec_push(&text->losses, loss) ? NULL : tml_error_nomem();
}

static int compare_marks(const void *left, const void *right)
{
	const struct tml_ftrace_mark *a = left, *b = right;
	return a->position != b->position ? TML_COMPARE(a->position, b->position)
					  : TML_COMPARE(a->event.time_ns, b->event.time_ns);
}

static struct tml_error *look_through(struct look *look)
{
	struct tml_ftrace_text *text = look->text;
	struct tml_ftrace_entry *entry = &look->entry;
	while (!tml_ftrace_entry_is_last(entry)) {
		const struct tml_ftrace_place place = { entry->window.offset, entry->window.line,
							text->source.bounds.last_ns };
		if (place.offset >= text->places.count * PLACE_DISTANCE &&
		    entry->line.kind != TML_FTRACE_LOSS && !tml_vec_push(&text->places, place))
			return tml_error_nomem();
		TML_TRY(tml_ftrace_entry_next(entry));
		if (entry->line.kind == TML_FTRACE_EVENT) {
			TML_TRY(note_event(look));
		} else if (entry->line.kind == TML_FTRACE_LOSS) {
			TML_TRY(note_loss(look));
		} else if (entry->line.kind == TML_FTRACE_OVERWRITTEN) {
			look->was_overwritten = true;
			look->overwritten_count += entry->line.count;
		}
		if (text->rings.count > MAX_RINGS)
			return beyond_limit(look, MAX_RINGS, "CPUs in all instances");
	}
	if (look->was_overwritten)
		TML_TRY(note_overwriting(look));
	tml_vec_sort(&text->marks, compare_marks);
	return NULL;
}

static struct tml_error *check(const struct look *look)
{
	const struct tml_content *content = &look->text->content;
	if (!look->text->classes.count && look->entry.line.kind == TML_FTRACE_OTHER)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: no line of it reads 'TASK-PID [CPU] TIME: EVENT', as with "
			"function_graph or the latency format; save the buffer with "
			"'trace-cmd extract', and give its trace.dat",
			content->path);
	if (look->is_in_ticks)
		tml_warn(
			look->monitor,
			"%s: its clock does not count seconds, so every time and duration is in its "
			"ticks; set trace_clock to mono",
			content->path);
	char last = '\n';
	if (content->size)
		TML_TRY(tml_content_read(content, content->size - 1, &last, 1));
	if (last != '\n' && last != '\r' && look->entry.line.kind == TML_FTRACE_EVENT)
		tml_warn(look->monitor,
			 "%s: line %" PRIu64 ": it has no end, so its last value may be cut short",
			 content->path, look->entry.window.line);
	return tml_ftrace_check_instances(&look->text->source, look->monitor);
}

static void destroy(struct tml_source *source)
{
	struct tml_ftrace_text *text = (struct tml_ftrace_text *)source;
	tml_content_close(&text->content);
	tml_intern_deinit(&text->keys);
	tml_vec_deinit(&text->classes);
	tml_vec_deinit(&text->places);
	tml_vec_deinit(&text->rings);
	tml_vec_deinit(&text->marks);
	tml_vec_deinit(&text->losses);
	tml_arena_deinit(&text->arena);
	free(text);
}

static struct tml_error *open_text(struct tml_content *content, const struct tml_options *options,
				   struct tml_source **ret)
{
	static const struct tml_source_ops ops = { .survey = tml_survey_lanes,
						   .open_lanes = tml_ftrace_text_open_lanes,
						   .destroy = destroy };
	static const struct tml_property tracer = { "tracer_name", "ftrace" };
	struct tml_ftrace_text *text = malloc(sizeof(*text));
	if (!text)
		return tml_error_nomem();
	*text = (struct tml_ftrace_text){
		{ &ops, .recordings = &text->recording, .recording_count = 1, .has_bounds = true,
		  .bounds = TML_NO_BOUNDS },
		*content,
		.recording = { content->path, &tracer, .property_count = 1 },
	};
	*content = TML_NO_CONTENT;
	TML_AUTO(tml_source_drop) struct tml_source *source = &text->source;
	TML_AUTO(look_deinit)
	struct look look = { text, &options->monitor,
			     .entry.window = { &text->content, .monitor = &options->monitor } };
	TML_TRY(look_through(&look));
	source->classes = text->classes.data;
	source->class_count = text->classes.count;
	source->channel_count = look.instances.texts.count;
	TML_AUTO(tml_map_deinit) struct tml_map cpus = { 0 };
	tml_vec_each(ring, &text->rings) {
		if (!tml_map_set(&cpus, (uint64_t)ring->cpu, 1))
			return tml_error_nomem();
	}
	text->recording.cpu_count = cpus.count;
	TML_TRY(check(&look));
	*ret = TML_TAKE(source);
	return NULL;
}

/** It is sure if an event comes before anything that ftrace would not print. */
static enum tml_match sniff(struct tml_text head)
{
	if (tml_after_prefix(head.data, "# tracer: "))
		return TML_MATCH_SURE;
	enum tml_match match = TML_MATCH_SURE;
	for (const char *at = head.data; *at; at += strspn(at, "\r\n")) {
		struct tml_text text = { at, strcspn(at, "\r\n") };
		struct tml_ftrace_line line;
		tml_ftrace_line_parse(text, &line);
		if (line.kind == TML_FTRACE_EVENT)
			return match;
		if (line.kind == TML_FTRACE_OTHER)
			match = TML_MATCH_MAYBE;
		at += text.size;
	}
	return TML_MATCH_NO;
}

const struct tml_profile_format tml_ftrace_text_format = { "ftrace", sniff,
							   .open_events = open_text };
