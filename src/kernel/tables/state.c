#include "kernel/needs.h"
#include "kernel/tables.h"
#include "kernel/tables/state_filter.h"

static const struct tml_column interval_columns[] = {
	{ "start_ns", TML_COLUMN_TIME, TML_COLUMN_KEY,
	  "from when, within the range; time_ns with --at" },
	{ "end_ns", TML_COLUMN_TIME, 0, "up to when, within the range" },
	{ "duration_ns", TML_COLUMN_DURATION, 0, "for how long" },
	{ "path", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the attribute" },
	{ "value", TML_COLUMN_MIXED, 0, "its value" },
};

static const struct tml_column instant_columns[] = {
	{ "time_ns", TML_COLUMN_TIME, TML_COLUMN_KEY, "the instant" },
	{ "path", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the attribute" },
	{ "value", TML_COLUMN_MIXED, 0, "its value" },
};

enum {
	MAX_VIEWS = 2, // a thread's activity shows as its status and its call
};

/** One attribute that the key at hand shows as. */
struct view {
	struct tml_key key;
	struct tml_buf path;
	struct tml_interval pending; // it may yet grow; none if its value is 0
};

struct state_cursor {
	struct tml_cursor cursor;
	struct tml_source *source;
	const struct tml_request *request;
	struct tml_state_index *index; // its own, or a borrowed one
	struct tml_state_index own_index;
	struct tml_state_filter filter;

	size_t queries_begun;
	struct tml_history_cursor *query;
	bool has_key, has_rows;
	uint64_t key;
	struct view views[MAX_VIEWS];
	size_t view_count;
};

static void flush_view(struct state_cursor *self, struct view *view, struct tml_rows *rows)
{
	const struct tml_interval *interval = &view->pending;
	if (!interval->value)
		return;
	int64_t number;
	struct tml_text word;
	bool is_number = tml_value_decode(view->key.attribute, interval->value, &self->index->names,
					  &number, &word);
	struct tml_cell row[TML_COUNT(interval_columns)] = {
		tml_cell_int(interval->start_ns),
		tml_cell_int(interval->end_ns),
		tml_cell_uint(tml_elapsed(interval->start_ns, interval->end_ns)),
	};
	row[rows->width - 2] = tml_rows_copy(rows, tml_buf_text(&view->path));
	row[rows->width - 1] = is_number ? tml_cell_as(TML_COLUMN_ID, tml_cell_int(number))
					 : tml_cell_as(TML_COLUMN_TEXT, tml_cell_text(word));
	rows->failed |= view->path.failed;
	tml_rows_add(rows, row);
	view->pending.value = 0;
	self->has_rows = true;
}

static void flush_views(struct state_cursor *self, struct tml_rows *rows)
{
	for (size_t i = 0; i < self->view_count; i++)
		flush_view(self, &self->views[i], rows);
	self->view_count = 0;
	self->has_key = false;
}

static void add_view(struct state_cursor *self, enum tml_attribute attribute)
{
	struct view *view = &self->views[self->view_count];
	view->key = tml_key_unpack(self->key);
	view->key.attribute = attribute;
	view->path.size = 0;
	tml_key_put_path(&view->path, view->key, &self->index->names);
	self->view_count += tml_state_filter_matches(&self->filter, view->key);
}

static void take_interval(struct state_cursor *self, struct tml_interval interval,
			  struct tml_rows *rows)
{
	enum tml_attribute stored = tml_key_unpack(interval.key).attribute;
	if (!self->has_key || interval.key != self->key) {
		flush_views(self, rows);
		self->has_key = true;
		self->key = interval.key;
		add_view(self, stored == TML_ATTR_ACTIVITY ? TML_ATTR_THREAD_STATUS : stored);
		if (stored == TML_ATTR_ACTIVITY)
			add_view(self, TML_ATTR_CALL);
	}
	for (struct view *view = self->views; view < self->views + self->view_count; view++) {
		struct tml_interval part = interval;
		if (stored == TML_ATTR_ACTIVITY)
			part.value = tml_activity_part(interval.value, view->key.attribute);
		if (part.value == view->pending.value && part.start_ns == view->pending.end_ns)
			part.start_ns = view->pending.start_ns;
		else
			flush_view(self, view, rows);
		view->pending = part;
	}
}

/** Starts the query for the next instant, or the one for the whole range. */
static struct tml_error *begin_query(struct state_cursor *self)
{
	const struct tml_request *request = self->request;
	struct tml_bounds bounds;
	TML_TRY(tml_source_bounds(self->source, &bounds));
	struct tml_range range = { bounds.first_ns, bounds.last_ns };
	if (request->instant_count) {
		int64_t instant_ns = request->instants_ns[self->queries_begun];
		range = (struct tml_range){ instant_ns, instant_ns + 1 };
	}
	self->queries_begun++;
	range.begin_ns = TML_MAX(range.begin_ns, request->range.begin_ns);
	range.end_ns = TML_MIN(range.end_ns, request->range.end_ns);
	if (range.begin_ns >= range.end_ns)
		return NULL;
	self->filter.range = range;
	const struct tml_key_filter keys = tml_state_filter_keys(&self->filter);
	return tml_history_query(self->index->history, &keys, range, &self->query);
}

static void finish(struct state_cursor *self)
{
	self->cursor.done = true;
	if (!self->has_rows && self->request->path_glob && self->index == &self->own_index)
		tml_warn(&self->source->options.monitor,
			 "no attribute with a value matches '%s'; paths look like "
			 "CPUs/0/Current_thread and Threads/1/Status, and * stays within one part",
			 self->request->path_glob);
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct state_cursor *self = (struct state_cursor *)cursor;
	if (!self->index->history)
		TML_TRY(tml_state_index_open(self->index, self->source, &tml_state_part));
	while (rows->count < TML_BATCH_ROWS && !rows->failed && !cursor->done) {
		if (!self->query &&
		    self->queries_begun == TML_MAX(self->request->instant_count, 1)) {
			finish(self);
		} else if (!self->query) {
			TML_TRY(begin_query(self));
		} else {
			struct tml_interval interval;
			TML_TRY(tml_history_next(self->query, &interval));
			TML_TRY(TML_TAKE(self->filter.error));
			if (interval.value) {
				take_interval(self, interval, rows);
			} else {
				flush_views(self, rows);
				tml_history_cursor_close(TML_TAKE(self->query));
			}
		}
	}
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	struct state_cursor *self = (struct state_cursor *)cursor;
	tml_history_cursor_close(self->query);
	tml_state_filter_deinit(&self->filter);
	tml_state_index_close(&self->own_index);
	for (size_t i = 0; i < MAX_VIEWS; i++)
		tml_buf_deinit(&self->views[i].path);
	free(self);
}

static struct tml_error *open_on(struct tml_source *source, struct tml_state_index *index,
				 const struct tml_request *request, struct tml_cursor **ret)
{
	struct state_cursor *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	if (!index)
		index = &self->own_index;
	bool has_instants = request->instant_count;
	*self = (struct state_cursor){
		.cursor = { has_instants ? instant_columns : interval_columns,
			    has_instants ? TML_COUNT(instant_columns) : TML_COUNT(interval_columns),
			    fill, .destroy = destroy },
		.source = source,
		.request = request,
		.index = index,
		.filter = { .request = request, .index = index },
	};
	*ret = &self->cursor;
	return NULL;
}

struct tml_error *tml_state_cursor_open(struct tml_state_index *index,
					const struct tml_request *request, struct tml_cursor **ret)
{
	return open_on(index->source, index, request, ret);
}

static struct tml_error *open_state(struct tml_source *source, const struct tml_request *request,
				    struct tml_cursor **ret)
{
	return open_on(source, NULL, request, ret);
}

const struct tml_table tml_state_table = {
	.name = "state",
	.doc = "what each attribute of the kernel's state was, and when",
	.columns = interval_columns,
	.column_count = TML_COUNT(interval_columns),
	.flags = TML_TABLE_LISTING,
	.check = tml_check_kernel,
	.open = open_state,
};
