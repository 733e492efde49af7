// Which rows are below which, and in what order.
#include "chart/chart.h"

static bool is_shown(const struct tml_chart *chart, uint32_t row)
{
	if (row == TML_LOSSES_ROW)
		return tml_chart_slot(chart, row, TML_SLOT_MAIN).root.size;
	return row >= TML_FIXED_ROW_COUNT || (row && chart->subtrees[row].child_count);
}

struct tml_error *tml_chart_sum_subtrees(struct tml_chart *chart)
{
	const struct tml_row *rows = chart->legend.rows.data;
	struct tml_subtree *subtrees = calloc(chart->legend.rows.count, sizeof(*subtrees));
	if (!subtrees)
		return tml_error_nomem();
	chart->subtrees = subtrees;
	subtrees[TML_THREADS_ROW].child_count = (uint32_t)chart->legend.holders.count;
	// The fixed rows come last, as only those with children count.
	for (uint32_t row = (uint32_t)chart->legend.rows.count; --row;) {
		subtrees[rows[row].parent].child_count += is_shown(chart, row);
		if (rows[row].parent == TML_LOSSES_ROW && !tml_vec_push(&chart->lossy_cpus, row))
			return tml_error_nomem();
		for (uint32_t above = row, depth = 0; above && depth < TML_MAX_ROW_DEPTH; depth++) {
			subtrees[above].busy_ns += rows[row].busy_ns;
			above = rows[above].parent;
		}
	}
	return NULL;
}

struct ranking {
	const struct tml_chart *chart;
	enum tml_row_order order;
	bool is_flat;
};

static uint64_t busy_ns_of(const struct ranking *ranking, uint32_t row)
{
	return ranking->is_flat ? tml_chart_row(ranking->chart, row)->busy_ns
				: ranking->chart->subtrees[row].busy_ns;
}

static int compare_names(const struct tml_chart *chart, uint32_t a, uint32_t b)
{
	return a == b ? 0 : strverscmp(tml_chart_name(chart, a), tml_chart_name(chart, b));
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct ranking *self = context;
	uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
	if (i < TML_FIXED_ROW_COUNT || j < TML_FIXED_ROW_COUNT)
		return TML_COMPARE(i, j);
	const struct tml_row *a = tml_chart_row(self->chart, i), *b = tml_chart_row(self->chart, j);
	int order = TML_COMPARE(a->type, b->type);
	if (!order &&
	    (self->order == TML_ORDER_BUSY ||
	     (self->order == TML_ORDER_USUAL && self->is_flat && a->type == TML_ROW_THREAD)))
		order = TML_COMPARE(busy_ns_of(self, j), busy_ns_of(self, i));
	if (!order && self->order == TML_ORDER_NAME)
		order = compare_names(self->chart, a->name, b->name);
	order = order ? order : TML_COMPARE(a->cpu, b->cpu);
	order = order ? order : TML_COMPARE(a->tid, b->tid);
	if (!order && a->type != TML_ROW_THREAD)
		order = compare_names(self->chart, a->name, b->name);
	return order ? order : TML_COMPARE(i, j);
}

static bool is_child(const struct tml_chart *chart, uint32_t row, uint32_t parent)
{
	const struct tml_row *self = tml_chart_row(chart, row);
	return parent == TML_THREADS_ROW ? self->type == TML_ROW_THREAD
					 : self->parent == parent && is_shown(chart, row);
}

static bool is_below(const struct tml_chart *chart, uint32_t row, uint32_t ancestor)
{
	for (size_t depth = 0; ancestor && row && depth < TML_MAX_ROW_DEPTH; depth++) {
		if (is_child(chart, row, ancestor))
			return true;
		row = tml_chart_row(chart, row)->parent;
	}
	return !ancestor;
}

static bool is_listed(const struct tml_chart *chart, uint32_t row, struct tml_row_query spec,
		      struct tml_buf *label)
{
	if (!spec.search)
		return is_child(chart, row, spec.parent);
	if (tml_chart_row(chart, row)->type == TML_ROW_GROUP || !is_shown(chart, row) ||
	    !is_below(chart, row, spec.parent))
		return false;
	label->size = 0;
	tml_chart_put_label(chart, row, label);
	if (strcasestr(tml_buf_string(label), spec.search))
		return true;
	int32_t pid = tml_chart_row(chart, row)->pid;
	label->size = 0;
	tml_buf_put_int(label, pid);
	return pid != TML_UNKNOWN_ID && strcmp(tml_buf_string(label), spec.search) == 0;
}

struct stirring {
	enum tml_piece_kind kind;
	bool is_found;
};

static bool note_stirring(void *context, const struct tml_piece *piece)
{
	struct stirring *self = context;
	self->is_found =
		self->kind != TML_PIECE_STATE || !(piece->shares[0].value & TML_STATE_QUIET);
	return !self->is_found;
}

static struct tml_error *keep_active(struct tml_chart *chart, struct tml_range range)
{
	struct tml_row_list *listing = &chart->listing;
	size_t kept = 0;
	tml_vec_each(row, &listing->rows) {
		const struct tml_pyramid lane = tml_chart_lane(chart, *row, 0);
		struct stirring stirring = { .kind = lane.kind };
		TML_TRY(tml_pyramid_walk(&lane, range, TML_MAX_SHIFT,
					 (struct tml_piece_visitor){ note_stirring, &stirring }));
		if (stirring.is_found)
			listing->rows.data[kept++] = *row;
	}
	listing->rows.count = kept;
	return NULL;
}

static bool is_same(struct tml_row_query a, struct tml_row_query b)
{
	return a.parent == b.parent && a.order == b.order &&
	       a.active.begin_ns == b.active.begin_ns && a.active.end_ns == b.active.end_ns &&
	       (a.search && b.search ? strcmp(a.search, b.search) == 0 : a.search == b.search);
}

struct tml_error *tml_chart_list(struct tml_chart *chart, struct tml_row_query spec)
{
	struct tml_row_list *listing = &chart->listing;
	if (listing->is_current && is_same(listing->spec, spec))
		return NULL;
	listing->is_current = false;
	listing->rows.count = 0;
	TML_AUTO(tml_buf_deinit) struct tml_buf label = { 0 };
	for (uint32_t row = 1; row < chart->legend.rows.count; row++) {
		if (is_listed(chart, row, spec, &label) && !tml_vec_push(&listing->rows, row))
			return tml_error_nomem();
	}
	TML_TRY(tml_buf_check(&label));
	if (spec.active.begin_ns < spec.active.end_ns)
		TML_TRY(keep_active(chart, spec.active));
	struct ranking ranking = { chart, spec.order,
				   spec.search || spec.parent == TML_THREADS_ROW };
	if (listing->rows.count)
		qsort_r(listing->rows.data, listing->rows.count, sizeof(uint32_t), compare_rows,
			&ranking);
	free((char *)listing->spec.search);
	listing->spec = spec;
	if (spec.search && !(listing->spec.search = strdup(spec.search)))
		return tml_error_nomem();
	listing->is_current = true;
	return NULL;
}

size_t tml_chart_place(const struct tml_chart *chart, uint32_t row, enum tml_row_order order)
{
	struct ranking ranking = { chart, .order = order };
	uint32_t parent = tml_chart_row(chart, row)->parent;
	size_t place = 0;
	for (uint32_t other = 1; other < chart->legend.rows.count; other++)
		place += is_child(chart, other, parent) && compare_rows(&other, &row, &ranking) < 0;
	return place;
}
