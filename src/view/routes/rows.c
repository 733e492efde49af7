// api/rows: the timeline's tree, a page at a time.
#include "view/routes/chart.h"

struct reply {
	struct tml_buf *json;
	struct tml_chart *chart;
	enum tml_row_order order;
	struct tml_buf label;
};

static void reply_deinit(struct reply *self)
{
	tml_buf_deinit(&self->label);
}

static void put_id(struct tml_buf *json, const char *key, uint32_t row)
{
	tml_json_put_key(json, key);
	tml_buf_printf(json, "\"%u\"", row);
}

static const char *const type_names[TML_ROW_TYPE_COUNT] = {
	[TML_ROW_GROUP] = "group", [TML_ROW_LOSSES] = "losses", [TML_ROW_CPU] = "cpu",
	[TML_ROW_LINE] = "line",   [TML_ROW_THREAD] = "thread", [TML_ROW_SPANS] = "spans",
	[TML_ROW_PLOT] = "plot",   [TML_ROW_RATES] = "plot",	[TML_ROW_EVENTS] = "events",
};

static const char *kind_of(const struct tml_row *row)
{
	return row->type == TML_ROW_GROUP ? "group" : tml_row_is_plot(row) ? "plot" : "slices";
}

static bool starts_open(const struct tml_chart *chart, uint32_t row)
{
	if (row == TML_EVENTS_ROW || row == TML_INTERRUPTS_ROW)
		return !chart->subtrees[TML_THREADS_ROW].child_count;
	return row == TML_CPUS_ROW || row == TML_SPANS_ROW || row == TML_COUNTERS_ROW ||
	       row == TML_THREADS_ROW;
}

/** Leaves its object open. */
static void open_row(struct reply *self, uint32_t index, bool is_in_tree)
{
	struct tml_buf *json = self->json;
	const struct tml_row *row = tml_chart_row(self->chart, index);
	self->label.size = 0;
	tml_chart_put_label(self->chart, index, &self->label);
	tml_json_open_object(json, NULL);
	put_id(json, "id", index);
	tml_json_put_text(json, "label", tml_buf_text(&self->label));
	tml_json_put_string(json, "kind", kind_of(row));
	tml_json_put_string(json, "type", type_names[row->type]);
	tml_json_put_uint(json, "children",
			  is_in_tree ? self->chart->subtrees[index].child_count : 0);
	tml_json_put_uint(json, "lanes", tml_chart_lane_count(self->chart, index));
	tml_json_put_known_id(json, "tid", row->tid);
	tml_json_put_known_id(json, "pid", row->pid);
	tml_json_put_known_id(json, "cpu", row->cpu);
	if (row->unit)
		tml_json_put_string(json, "unit", tml_chart_name(self->chart, row->unit));
	if (row->busy_ns)
		tml_json_put_uint(json, "busy_ns", row->busy_ns);
	if (starts_open(self->chart, index))
		tml_json_put_bool(json, "open", true);
}

static void put_row(struct reply *self, uint32_t row, bool is_in_tree)
{
	open_row(self, row, is_in_tree);
	tml_json_close_object(self->json);
}

/** With its ancestors, and where it and each of them is among its siblings. */
static void put_placed_row(struct reply *self, uint32_t row)
{
	uint32_t line[TML_MAX_ROW_DEPTH];
	size_t count = 0;
	for (uint32_t each = row; each && count < TML_COUNT(line);
	     each = tml_chart_row(self->chart, each)->parent)
		line[count++] = each;
	open_row(self, row, true);
	tml_json_open_array(self->json, "path");
	for (size_t i = count; i-- > 1;)
		put_id(self->json, NULL, line[i]);
	tml_json_close_array(self->json);
	tml_json_open_array(self->json, "place");
	while (count--)
		tml_json_put_uint(self->json, NULL,
				  tml_chart_place(self->chart, line[count], self->order));
	tml_json_close_array(self->json);
	tml_json_close_object(self->json);
}

/** The last row of spans that began on @p tid by @p time_ns, or else the first, or else 0. */
static uint32_t spans_of(const struct tml_chart *chart, int32_t tid, int64_t time_ns)
{
	uint32_t found = 0;
	for (uint32_t i = 0; i < chart->legend.rows.count; i++) {
		const struct tml_row *row = tml_chart_row(chart, i);
		if (row->type == TML_ROW_SPANS && row->tid == tid &&
		    (!found || row->since_ns <= time_ns))
			found = i;
	}
	return found;
}

static struct tml_error *put_thread(struct reply *self, struct tml_call *call, size_t *ret_total)
{
	int64_t tid = 0, time_ns = 0;
	TML_TRY(tml_params_int(call->params, "tid", 0, INT32_MAX, &tid));
	TML_TRY(tml_params_time(call->params, "at", 0, &time_ns));
	const uint32_t rows[] = { tml_legend_holder(&self->chart->legend, (int32_t)tid, time_ns),
				  spans_of(self->chart, (int32_t)tid, time_ns) };
	for (size_t i = 0; i < TML_COUNT(rows); i++) {
		if (rows[i]) {
			put_placed_row(self, rows[i]);
			++*ret_total;
		}
	}
	return NULL;
}

/** An id from a link to another input is left out, so that the link still opens. */
static struct tml_error *put_named(struct reply *self, struct tml_call *call, size_t *ret_total)
{
	struct tml_strings ids;
	TML_TRY(tml_params_list(call->params, "ids", TML_MAX_ROWS_ASKED, &ids));
	for (size_t i = 0; i < ids.count; i++) {
		uint32_t row;
		TML_AUTO(tml_error_drop)
		struct tml_error *unknown = tml_read_row_id(self->chart, ids.items[i], &row);
		if (unknown)
			continue;
		if (ids.count == 1) // a place costs a look at every row
			put_placed_row(self, row);
		else
			put_row(self, row, true);
		++*ret_total;
	}
	return NULL;
}

static struct tml_error *put_listing(struct reply *self, struct tml_call *call, size_t *ret_total)
{
	struct tml_row_query spec = { TML_ROOT_ROW, self->order,
				      .search = tml_params_get(call->params, "search") };
	if (tml_params_get(call->params, "begin")) {
		TML_TRY(tml_call_read_view(call, &spec.active));
		spec.search = spec.search ? spec.search : "";
	}
	const char *parent = tml_params_get(call->params, "parent");
	if (parent)
		TML_TRY(tml_read_row_id(self->chart, parent, &spec.parent));
	struct tml_page page;
	TML_TRY(tml_call_read_page(call, &page));
	TML_TRY(tml_chart_list(self->chart, spec));
	const struct tml_row_list *listing = &self->chart->listing;
	*ret_total = listing->rows.count;
	for (size_t i = (size_t)page.offset; i < listing->rows.count && page.limit--; i++)
		put_row(self, listing->rows.data[i],
			!spec.search && spec.parent != TML_THREADS_ROW);
	return NULL;
}

static struct tml_error *read_order(const struct tml_params *params, enum tml_row_order *ret)
{
	static const char *const names[] = {
		[TML_ORDER_ID] = "id", [TML_ORDER_NAME] = "name", [TML_ORDER_BUSY] = "busy"
	};
	const char *name = tml_params_get(params, "sort");
	if (!name)
		return NULL;
	for (*ret = TML_ORDER_ID; *ret < TML_COUNT(names); ++*ret) {
		if (strcmp(name, names[*ret]) == 0)
			return NULL;
	}
	return tml_error_new(TML_ERROR_USAGE, "rows cannot be sorted by '%s'; use id, name or busy",
			     name);
}

struct tml_error *tml_answer_rows(struct tml_call *call)
{
	TML_AUTO(reply_deinit) struct reply self = { .json = call->json };
	TML_TRY(read_order(call->params, &self.order));
	TML_TRY(tml_call_chart(call, &self.chart));
	size_t total = 0;
	tml_json_open_object(self.json, NULL);
	tml_json_open_array(self.json, "rows");
	if (tml_params_get(call->params, "tid"))
		TML_TRY(put_thread(&self, call, &total));
	else if (tml_params_get(call->params, "ids"))
		TML_TRY(put_named(&self, call, &total));
	else
		TML_TRY(put_listing(&self, call, &total));
	tml_json_close_array(self.json);
	tml_json_put_uint(self.json, "total", total);
	tml_json_close_object(self.json);
	return tml_buf_check(&self.label);
}
