#include "kernel/latency.h"
#include "kernel/spans/pass.h"
#include "kernel/tables.h"

enum grouping {
	BY_NAME,
	BY_THREAD,
	BY_KEY,
};

static const char *const groupings[] = { "name", "thread", "key", NULL };

enum {
	NAME,
	TID,
	COMM,
	KEY,
	FIRST_FIGURE,
};

static const struct tml_column columns[] = {
	[NAME] = { "name", TML_COLUMN_TEXT, TML_COLUMN_KEY, "of the spans" },
	[TID] = { "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "with --by thread: who began them" },
	[COMM] = { "comm", TML_COLUMN_TEXT, 0, "with --by thread: its name at the last of them" },
	[KEY] = { "key", TML_COLUMN_TEXT, TML_COLUMN_KEY,
		  "with --by key: the field that they were paired by, as id=57" },
	TML_SPAN_TIME_COLUMNS,
	TML_LATENCY_COLUMNS,
};

struct group {
	uint32_t rule, comm;
	int32_t tid;
	const char *key;
	struct tml_span_times times;
};

struct summary {
	struct tml_span_pass spans;
	enum grouping by;
	struct tml_intern identities; // a group's is its index plus 1
	struct tml_buf identity;
	TML_VEC(struct group) groups;
	struct tml_latencies latencies;
};

static bool has_column(enum grouping by, size_t column)
{
	return column == NAME || column >= FIRST_FIGURE ||
	       by == (column == KEY ? BY_KEY : BY_THREAD);
}

/** Returns NULL if memory is short. */
static struct group *group_of(struct summary *self, const struct tml_span *span)
{
	int32_t tid = tml_span_edge_tid(tml_span_first_edge(span));
	struct tml_buf *identity = &self->identity;
	identity->size = 0;
	tml_buf_put(identity, &span->rule, sizeof(span->rule));
	if (self->by == BY_THREAD)
		tml_buf_put(identity, &tid, sizeof(tid));
	size_t key_offset = identity->size;
	if (self->by == BY_KEY)
		tml_buf_puts(identity, span->key);
	uint32_t id =
		identity->failed ? 0 : tml_intern_add(&self->identities, tml_buf_text(identity));
	if (!id || !tml_vec_cover(&self->groups, id - 1))
		return NULL;
	struct group *group = &self->groups.data[id - 1];
	*group = (struct group){ span->rule, span->comm, tid,
				 tml_intern_text(&self->identities, id).data + key_offset,
				 group->times };
	return group;
}

static void add(struct summary *self, const struct tml_span *span)
{
	struct group *group = group_of(self, span);
	self->spans.failed |= !group;
	if (!group)
		return;
	tml_latencies_add(&self->latencies, (size_t)(group - self->groups.data),
			  span->begin.time_ns, span->end.time_ns);
	for (size_t i = 0; span->fate == TML_SPAN_WHOLE && i < TML_SPAN_STATE_COUNT; i++)
		group->times.ns[i] += span->times.ns[i];
}

static void on_end(struct tml_span_pass *spans, struct tml_span *span)
{
	if (tml_span_pass_allows(spans, span))
		add((struct summary *)spans, span);
	tml_span_destroy(span);
}

static void add_row(struct tml_pass *pass, size_t index)
{
	const struct summary *self = (struct summary *)pass;
	const struct group *group = &self->groups.data[index];
	struct tml_cell row[TML_COUNT(columns)] = {
		[NAME] = tml_cell_string(self->spans.rules.rules.data[group->rule].name),
		[TID] = tml_id_cell(group->tid),
		[COMM] = tml_span_comm_cell(&self->spans, group->comm),
		[KEY] = tml_cell_if(*group->key, tml_cell_string(group->key)),
	};
	struct tml_span_times times =
		self->latencies.groups.data[index].count ? group->times : TML_UNKNOWN_SPAN_TIMES;
	tml_latencies_cells(&self->latencies, index, pass->rows,
			    tml_span_times_cells(&times, row + FIRST_FIGURE));
	struct tml_cell *cell = self->spans.row;
	for (size_t i = 0; i < TML_COUNT(columns); i++) {
		if (has_column(self->by, i))
			*cell++ = row[i];
	}
	tml_rows_add(pass->rows, self->spans.row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct summary *self = (struct summary *)pass;
	TML_TRY(tml_span_pass_finish(&self->spans));
	tml_span_pass_warn(&self->spans);
	*ret_count = self->groups.count;
	for (size_t i = 0; pass->request->is_by_name && self->by == BY_THREAD && i < *ret_count;
	     i++) {
		const uint32_t names[] = { self->groups.data[i].rule, self->groups.data[i].comm };
		tml_latencies_pool(&self->latencies, i, TML_BYTES_OF(names));
	}
	return tml_latencies_resolve(&self->latencies);
}

static void deinit(struct tml_pass *pass)
{
	struct summary *self = (struct summary *)pass;
	tml_intern_deinit(&self->identities);
	tml_buf_deinit(&self->identity);
	tml_vec_deinit(&self->groups);
	tml_latencies_deinit(&self->latencies);
	tml_span_pass_deinit(pass);
}

static struct tml_error *open_summary(struct tml_source *source, const struct tml_request *request,
				      struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_span_latency_table,
		.size = sizeof(struct summary),
		TML_SPAN_PASS_HOOKS,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_span_pass_open(&spec, (struct tml_span_listener){ .on_end = on_end }, source,
				   request, &cursor));
	struct summary *self = (struct summary *)cursor;
	self->by = tml_request_grouping(request, groupings);
	for (size_t i = 0; i < TML_COUNT(columns); i++) {
		if (has_column(self->by, i))
			tml_span_columns_add(&self->spans.columns, columns[i]);
	}
	TML_TRY(tml_span_pass_use_columns(&self->spans));
	*ret = TML_TAKE(cursor);
	return NULL;
}

const struct tml_table tml_span_latency_table = {
	.name = "span-latency",
	.doc = "how long the spans of each name took, and what their threads did meanwhile",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "total_ns:desc,name,tid,key",
	.groupings = groupings,
	.check = tml_check_spans,
	.open = open_summary,
};
