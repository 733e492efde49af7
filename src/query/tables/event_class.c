#include "kernel/pass.h"
#include "query/events/columns.h"
#include "query/events/stream.h"
#include "query/tables.h"

enum {
	SLOTS_PER_PICK = 2 // as text needs
};

struct class_cursor {
	struct tml_cursor cursor;
	struct tml_source *source;
	const struct tml_request *request;
	struct tml_event_columns layout; // once it is open, with only the fields that are used
	struct tml_event_wants wants;
	struct tml_event_stream *stream;
	struct tml_cell *row;
	struct tml_buf scratch;
};

static void put_fields(struct class_cursor *self, const struct tml_seen_event *seen,
		       struct tml_rows *rows)
{
	const struct tml_class_columns *class = &self->layout.classes[seen->event->class_id];
	const union tml_value *value = NULL;
	for (size_t i = 0; i < class->count; i++) {
		struct tml_field field = class->fields[i].field;
		const struct tml_field *last = i ? &class->fields[i - 1].field : NULL;
		if (self->wants.picks)
			value = seen->event->values + i * SLOTS_PER_PICK;
		else if (last && last->scope == field.scope && last->index + 1 == field.index)
			value = tml_value_skip(last->type, value);
		else
			value = tml_field_locate(seen->class, field, seen->fields);
		self->row[class->fields[i].column] =
			tml_field_cell(field.type, value, &self->scratch, rows);
	}
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct class_cursor *self = (struct class_cursor *)cursor;
	if (!self->stream)
		TML_TRY(tml_event_stream_open(self->source, self->request, self->wants,
					      &self->stream));
	const struct tml_seen_event *seen;
	size_t count;
	TML_TRY(tml_event_stream_next(self->stream, &seen, &count));
	cursor->done = !count;
	for (size_t i = 0; i < count; i++) {
		const struct tml_event *event = seen[i].event;
		if (!i || event->class_id != seen[i - 1].event->class_id)
			memset(self->row, 0, cursor->column_count * sizeof(*self->row));
		self->row[TML_EVENT_TIME_COLUMN] = tml_cell_time(event->time_ns);
		self->row[TML_EVENT_CPU_COLUMN] = tml_cell_cpu(event->cpu);
		self->row[TML_EVENT_TID_COLUMN] = tml_id_cell(seen[i].tid);
		put_fields(self, &seen[i], rows);
		tml_rows_add(rows, self->row);
	}
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	struct class_cursor *self = (struct class_cursor *)cursor;
	tml_event_stream_close(self->stream);
	tml_event_columns_deinit(&self->layout);
	tml_buf_deinit(&self->scratch);
	free(self);
}

static bool is_used(const struct tml_request *request, size_t column)
{
	return column >= 64 || !(request->unused_columns >> column & 1);
}

static bool can_be_picked(struct tml_field field)
{
	return field.scope != TML_SCOPE_PACKET &&
	       (tml_type_is_integer(field.type) || field.type->kind == TML_TYPE_TEXT);
}

/** Returns whether all that are left can be picked. */
static bool drop_unused_fields(struct class_cursor *self)
{
	bool can_pick = true;
	for (size_t id = 0; id < self->source->class_count; id++) {
		struct tml_class_columns *class = &self->layout.classes[id];
		size_t kept = 0;
		for (size_t i = 0; i < class->count; i++) {
			if (!is_used(self->request, class->fields[i].column))
				continue;
			can_pick &= can_be_picked(class->fields[i].field);
			class->fields[kept++] = class->fields[i];
		}
		class->count = kept;
		self->wants.fields |= kept > 0;
	}
	return can_pick;
}

static struct tml_error *pick_fields(struct class_cursor *self)
{
	struct tml_arena *arena = &self->layout.arena;
	struct tml_selection *selections =
		tml_arena_array(arena, self->source->class_count, sizeof(*selections));
	if (!selections)
		return tml_error_nomem();
	for (size_t id = 0; id < self->source->class_count; id++) {
		const struct tml_class_columns *class = &self->layout.classes[id];
		uint32_t count = (uint32_t) class->count;
		struct tml_pick *picks = tml_arena_array(arena, count, sizeof(*picks));
		if (!picks)
			return tml_error_nomem();
		for (uint32_t i = 0; i < count; i++)
			picks[i] = (struct tml_pick){ class->fields[i].field, i * SLOTS_PER_PICK };
		selections[id] = (struct tml_selection){ .slot_count = count * SLOTS_PER_PICK,
							 .pick_count = count,
							 .picks = picks };
	}
	self->wants = (struct tml_event_wants){ .picks = selections };
	return NULL;
}

static struct tml_error *open_class(struct tml_source *source, const struct tml_request *request,
				    struct tml_cursor **ret)
{
	TML_TRY(tml_event_request_check(source, request));
	struct class_cursor *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct class_cursor){ { .fill = fill, .destroy = destroy },
				       source,
				       request,
				       .wants.tid = is_used(request, TML_EVENT_TID_COLUMN) };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = &self->cursor;
	TML_TRY(tml_event_columns_init(&self->layout, source, request->class_name));
	if (!self->layout.has_class)
		return tml_error_new(TML_ERROR_QUERY,
				     "%s: no kind of event is called '%s'; "
				     "'report event-counts' lists those that were recorded",
				     source->path, request->class_name);
	cursor->columns = self->layout.columns.data;
	cursor->column_count = self->layout.columns.count;
	self->row = tml_arena_array(&self->layout.arena, cursor->column_count, sizeof(*self->row));
	if (!self->row)
		return tml_error_nomem();
	if (drop_unused_fields(self) && !self->wants.tid && !tml_request_filters_threads(request) &&
	    !request->field_condition_count)
		TML_TRY(pick_fields(self));
	*ret = TML_TAKE(cursor);
	return NULL;
}

const struct tml_table tml_event_class_table = {
	.name = "event-class",
	.doc = "each event of one kind, with its fields as columns",
	.flags = TML_TABLE_LISTING,
	.open = open_class,
};
