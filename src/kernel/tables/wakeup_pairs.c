#include "kernel/latency.h"
#include "kernel/tables.h"
#include "kernel/tables/blame.h"

static const struct tml_column columns[] = {
	TML_BLAME_COLUMNS(TML_COLUMN_KEY),
	{ "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "the thread that was woken" },
	{ "comm", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its name at the time" },
	TML_LATENCY_COLUMNS,
};

struct pair {
	struct tml_blame waker;
	int32_t tid;
	uint32_t name;
};

struct wakeup_pairs {
	struct tml_blame_pass blame;
	struct tml_intern pairs; // each 1 more than the index of its group
	struct tml_latencies latencies;
};

static void on_wait(void *context, const struct tml_wait *wait)
{
	struct wakeup_pairs *self = context;
	if (wait->kind != TML_WAIT_WOKEN || !tml_pass_allows(&self->blame.pass, wait->start_ns,
							     wait->end_ns, wait->thread, wait->cpu))
		return;
	const struct pair pair = { tml_blame_for(&self->blame, wait), wait->thread->tid,
				   wait->thread->name };
	uint32_t id = tml_intern_add(&self->pairs, TML_BYTES_OF(pair));
	if (id)
		tml_latencies_add(&self->latencies, id - 1, wait->start_ns, wait->end_ns);
	else
		self->blame.pass.rows->failed = true;
}

static void add_row(struct tml_pass *pass, size_t index)
{
	const struct wakeup_pairs *self = (struct wakeup_pairs *)pass;
	const struct pair *pair = tml_intern_record(&self->pairs, (uint32_t)index + 1);
	struct tml_cell row[TML_COUNT(columns)], *cell = tml_blame_cells(pass, pair->waker, row);
	*cell++ = tml_cell_int(pair->tid);
	*cell++ = tml_name_cell(pass, pair->name);
	tml_latencies_cells(&self->latencies, index, pass->rows, cell);
	tml_rows_add(pass->rows, row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct wakeup_pairs *self = (struct wakeup_pairs *)pass;
	*ret_count = self->latencies.groups.count;
	for (uint32_t i = 0; pass->request->is_by_name && i < *ret_count; i++) {
		const struct pair *pair = tml_intern_record(&self->pairs, i + 1);
		const uint32_t names[] = { pair->waker.line_kind, pair->waker.tid == TML_UNKNOWN_ID,
					   pair->waker.name, pair->name };
		tml_latencies_pool(&self->latencies, i, TML_BYTES_OF(names));
	}
	return tml_latencies_resolve(&self->latencies);
}

static void deinit(struct tml_pass *pass)
{
	struct wakeup_pairs *self = (struct wakeup_pairs *)pass;
	tml_blame_deinit(pass);
	tml_intern_deinit(&self->pairs);
	tml_latencies_deinit(&self->latencies);
}

static struct tml_error *open_wakeup_pairs(struct tml_source *source,
					   const struct tml_request *request,
					   struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_wakeup_pairs_table,
		.need = TML_NEED_WAKEUPS,
		.size = sizeof(struct wakeup_pairs),
		.observer = { .on_wait = on_wait, .on_wake = tml_blame_on_wake },
		.wants_woken_names = true,
		.follows_pairs = true,
		.attach = tml_blame_attach,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_wakeup_pairs_table = {
	.name = "wakeup-pairs",
	.doc = "who woke whom, and how long the woken thread then waited for a CPU",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "count:desc,tid,waker_tid,waker",
	.check = tml_check_wakeups,
	.open = open_wakeup_pairs,
};
