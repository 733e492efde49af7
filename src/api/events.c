#include <tracemill/events.h>

#include "api/question.h"
#include "kernel/pass.h"
#include "query/asking.h"
#include "query/events/columns.h"
#include "query/events/stream.h"
#include "query/tables.h"
#include "write/fields.h"

static const enum tml_scope shown_scopes[] = { TML_SCOPE_PAYLOAD, TML_SCOPE_COMMON_CONTEXT,
					       TML_SCOPE_SPECIFIC_CONTEXT };

struct tml_event_iter {
	struct tml_question question;
	struct tml_event_stream *stream;
	const struct tml_seen_event *seen; // the rest of the stream's batch
	size_t seen_count;
	uint64_t events_left;
	const char ***field_names; // by class, from its first event on

	struct tml_event_info event;
	TML_VEC(struct tml_datum) fields;
	struct tml_rows texts; // owns those of the fields that had to be written
	struct tml_buf scratch;
};

static void drop_iter(struct tml_event_iter **iter)
{
	tml_event_iter_close(*iter);
}

struct tml_error *tml_trace_events(struct tml_trace *trace, const struct tml_query_opts *opts,
				   struct tml_event_iter **ret)
{
	TML_TURN(trace);
	struct tml_source *source = trace->source;
	TML_TRY(tml_table_check(&tml_events_table, source));
	TML_AUTO(drop_iter) struct tml_event_iter *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	struct tml_question *question = &self->question;
	TML_TRY(tml_question_init(question, trace, opts, TML_TAKES_FILTER | TML_TAKES_NAMES,
				  "an iterator of events"));
	struct tml_request *request = &question->query.request;
	TML_TRY(tml_request_filter_events(request, source, question->conditions,
					  question->query.condition_count));
	TML_TRY(tml_event_request_check(source, request));
	self->events_left = question->query.limit;
	self->field_names = tml_arena_array(&question->copies.arena, source->class_count + 1,
					    sizeof(*self->field_names));
	if (!self->field_names)
		return tml_error_nomem();
	struct tml_event_wants wants = { .fields = true, .tid = true };
	TML_TRY(tml_event_stream_open(source, request, wants, &self->stream));
	*ret = TML_TAKE(self);
	return NULL;
}

static const char **name_fields(const struct tml_event_class *class, size_t count,
				struct tml_arena *arena)
{
	const char **names = tml_arena_array(arena, count + 1, sizeof(*names)), **name = names;
	for (size_t i = 0; names && i < TML_COUNT(shown_scopes); i++) {
		const struct tml_type *scope = class->scopes[shown_scopes[i]];
		const char *prefix = shown_scopes[i] == TML_SCOPE_PAYLOAD ? "" : TML_CONTEXT_PREFIX;
		for (size_t j = 0; scope && j < scope->member_count; j++) {
			*name = tml_arena_printf(arena, "%s%s", prefix, scope->members[j].name);
			if (!*name++)
				return NULL;
		}
	}
	return names;
}

static bool add_fields(struct tml_event_iter *self, const struct tml_seen_event *seen,
		       enum tml_scope which)
{
	const struct tml_type *scope = seen->class->scopes[which];
	if (!scope || !scope->member_count)
		return true;
	struct tml_field first = { which, 0, scope->members[0].type };
	const union tml_value *value = tml_field_locate(seen->class, first, seen->fields);
	for (size_t i = 0; i < scope->member_count; i++) {
		const struct tml_type *type = scope->members[i].type;
		struct tml_cell cell = tml_field_cell(type, value, &self->scratch, &self->texts);
		if (!tml_vec_push(&self->fields, tml_datum_of(cell.kind, &cell)))
			return false;
		value = tml_value_skip(type, value);
	}
	return !self->texts.failed;
}

static struct tml_error *describe(struct tml_event_iter *self, const struct tml_seen_event *seen)
{
	self->fields.count = 0;
	tml_rows_clear(&self->texts);
	for (size_t i = 0; i < TML_COUNT(shown_scopes); i++) {
		if (!add_fields(self, seen, shown_scopes[i]))
			return tml_error_nomem();
	}
	const char ***names = &self->field_names[seen->event->class_id];
	if (!*names)
		*names = name_fields(seen->class, self->fields.count, &self->question.copies.arena);
	self->event = (struct tml_event_info){
		.name = seen->class->name,
		.time_ns = seen->event->time_ns,
		.cpu = seen->event->cpu,
		.tid = seen->tid == TML_UNKNOWN_ID ? -1 : seen->tid,
		.field_count = self->fields.count,
		.field_names = *names,
		.fields = self->fields.data,
	};
	return *names ? NULL : tml_error_nomem();
}

struct tml_error *tml_event_iter_next(struct tml_event_iter *iter,
				      const struct tml_event_info **ret)
{
	TML_TURN(iter->question.trace);
	*ret = NULL;
	if (iter->events_left && !iter->seen_count)
		TML_TRY(tml_event_stream_next(iter->stream, &iter->seen, &iter->seen_count));
	if (!iter->seen_count)
		iter->events_left = 0;
	if (!iter->events_left)
		return NULL;
	iter->events_left--;
	iter->seen_count--;
	TML_TRY(describe(iter, iter->seen++));
	*ret = &iter->event;
	return NULL;
}

void tml_event_iter_close(struct tml_event_iter *iter)
{
	if (!iter)
		return;
	if (iter->stream) {
		TML_TURN(iter->question.trace);
		tml_event_stream_close(iter->stream);
	}
	tml_vec_deinit(&iter->fields);
	tml_rows_deinit(&iter->texts);
	tml_buf_deinit(&iter->scratch);
	tml_question_deinit(&iter->question);
	free(iter);
}
