#include "kernel/pass.h"
#include "query/events/stream.h"
#include "query/tables.h"
#include "write/fields.h"

enum {
	TID = 2,
	FIELDS = 4,
};

static const struct tml_column columns[] = {
	{ "time_ns", TML_COLUMN_TIME, 0, "when it occurred" },
	{ "cpu", TML_COLUMN_ID, 0, "on which CPU" },
	[TID] = { "tid", TML_COLUMN_ID, 0, "the thread that emitted it" },
	{ "name", TML_COLUMN_TEXT, 0, "its kind" },
	[FIELDS] = { "fields", TML_COLUMN_TEXT, TML_COLUMN_NESTED,
		     "its payload, and then its contexts" },
};

struct events_cursor {
	struct tml_cursor cursor;
	struct tml_source *source;
	const struct tml_request *request;
	struct tml_event_wants wants;
	struct tml_event_stream *stream;
	struct tml_field_printer printer;
	uint64_t edition; // of the classes that the printer knows
	struct tml_buf text;
};

static struct tml_cell fields_cell(struct events_cursor *self, const struct tml_seen_event *seen,
				   struct tml_rows *rows)
{
	if (!self->wants.fields)
		return TML_NULL_CELL;
	self->text.size = 0;
	tml_put_fields(&self->printer, &self->text, seen->class, seen->fields);
	return tml_rows_copy(rows, tml_buf_text(&self->text));
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct events_cursor *self = (struct events_cursor *)cursor;
	if (!self->stream)
		TML_TRY(tml_event_stream_open(self->source, self->request, self->wants,
					      &self->stream));
	const struct tml_seen_event *seen;
	size_t count;
	TML_TRY(tml_event_stream_next(self->stream, &seen, &count));
	cursor->done = !count;
	if (self->edition != self->source->edition)
		tml_field_printer_deinit(&self->printer);
	self->edition = self->source->edition;
	for (; count; count--, seen++) {
		const struct tml_cell row[TML_COUNT(columns)] = {
			tml_cell_time(seen->event->time_ns),
			tml_cell_cpu(seen->event->cpu),
			tml_id_cell(seen->tid),
			tml_cell_string(seen->class->name),
			fields_cell(self, seen, rows),
		};
		tml_rows_add(rows, row);
	}
	rows->failed |= self->text.failed;
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	struct events_cursor *self = (struct events_cursor *)cursor;
	tml_event_stream_close(self->stream);
	tml_field_printer_deinit(&self->printer);
	tml_buf_deinit(&self->text);
	free(self);
}

static struct tml_error *open_events(struct tml_source *source, const struct tml_request *request,
				     struct tml_cursor **ret)
{
	TML_TRY(tml_event_request_check(source, request));
	struct events_cursor *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct events_cursor){
		.cursor = { columns, TML_COUNT(columns), fill, .destroy = destroy,
			    .is_live = tml_source_is_live(source) },
		.source = source,
		.request = request,
		.printer.as_json = request->nests_as_json,
		.wants = { .fields = !(request->unused_columns >> FIELDS & 1),
			   .tid = !(request->unused_columns >> TID & 1) },
	};
	*ret = &self->cursor;
	return NULL;
}

const struct tml_table tml_events_table = {
	.name = "events",
	.doc = "every event, in time order",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_LISTING | TML_TABLE_READS_FIELDS,
	.open = open_events,
};
