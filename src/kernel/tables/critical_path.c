#include "kernel/needs.h"
#include "kernel/tables.h"
#include "kernel/why/path.h"

static const struct tml_column columns[] = {
	{ "start_ns", TML_COLUMN_TIME, TML_COLUMN_KEY, "from when; the end of the row before" },
	{ "end_ns", TML_COLUMN_TIME, TML_COLUMN_DETAIL, "up to when" },
	{ "duration_ns", TML_COLUMN_DURATION, 0, "for how long" },
	{ "tid", TML_COLUMN_ID, 0, "the thread that ran or waited" },
	{ "name", TML_COLUMN_TEXT, 0, "its name then" },
	{ "state", TML_COLUMN_TEXT, 0,
	  "running, runnable, timer, disk, network, interrupt or unknown" },
	{ "depth", TML_COLUMN_ID, 0, "how many threads waited for it, one for the next" },
	{ "waiter_tid", TML_COLUMN_ID, TML_COLUMN_DETAIL, "the last of those" },
	{ "syscall", TML_COLUMN_TEXT, 0, "the call in which it waited" },
	{ "object", TML_COLUMN_TEXT, 0, "the futex or the file of that call" },
	{ "cpu", TML_COLUMN_ID, TML_COLUMN_DETAIL, "the CPU that it had, or waited for" },
	{ "preempted_by", TML_COLUMN_ID, 0, "the thread that had the CPU for which it waited" },
	{ "cause", TML_COLUMN_TEXT, 0,
	  "the name of that thread or of the interrupt, or why the state is unknown" },
	{ "span", TML_COLUMN_TEXT, 0, "the outermost span that the thread was in" },
};

struct path_cursor {
	struct tml_cursor cursor;
	struct tml_source *source;
	const struct tml_request *request;
	struct tml_path path;
};

void tml_segment_add_row(struct tml_rows *rows, const struct tml_segment *segment)
{
	const struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_int(segment->start_ns),
		tml_cell_int(segment->end_ns),
		tml_cell_uint(tml_elapsed(segment->start_ns, segment->end_ns)),
		tml_cell_if(segment->link.tid, tml_cell_int(segment->link.tid)),
		tml_cell_optional(segment->link.name),
		tml_cell_string(tml_path_state_name(segment->state)),
		tml_cell_int(segment->depth),
		tml_cell_if(segment->waiter_tid, tml_cell_int(segment->waiter_tid)),
		tml_cell_optional(segment->link.call),
		tml_cell_optional(segment->link.object),
		tml_cell_cpu(segment->cpu),
		tml_cell_if(segment->holder_tid, tml_cell_int(segment->holder_tid)),
		tml_cell_optional(segment->cause),
		tml_cell_optional(segment->span),
	};
	tml_rows_add(rows, row);
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct path_cursor *self = (struct path_cursor *)cursor;
	// Spans cut segments, so the rows would differ if they were read only for their column.
	if (!self->path.chain.count)
		TML_TRY(tml_path_open(&self->path, self->source, self->request, true));
	for (size_t i = 0; i < TML_BATCH_ROWS && !tml_path_is_done(&self->path); i++) {
		struct tml_segment segment;
		TML_TRY(tml_path_next(&self->path, &segment));
		tml_segment_add_row(rows, &segment);
	}
	cursor->done = tml_path_is_done(&self->path);
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	tml_path_close(&((struct path_cursor *)cursor)->path);
	free(cursor);
}

static struct tml_error *open_path(struct tml_source *source, const struct tml_request *request,
				   struct tml_cursor **ret)
{
	struct path_cursor *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct path_cursor){ { columns, TML_COUNT(columns), fill, .destroy = destroy },
				      source,
				      .request = request };
	*ret = &self->cursor;
	return NULL;
}

const struct tml_table tml_critical_path_table = {
	.name = "critical-path",
	.doc = "what the thread of --tid did or waited for, followed through its wakers",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_LISTING,
	.check = tml_check_wakeups,
	.open = open_path,
};
