#include "cost/pass.h"
#include "cost/tables.h"
#include "kernel/spans/row.h"

static const struct tml_column columns[] = { TML_SPAN_COLUMNS };

static bool is_known(const struct tml_span *span, const struct tml_bill *bill,
		     const struct tml_cost_measure *measure, size_t index)
{
	return bill && tml_span_is_on_one_thread(span) && !bill->lines[index].doubts &&
	       (measure->origin == TML_COST_THREAD_TOTAL || !span->times.ns[TML_SPAN_UNKNOWN]);
}

static void on_bill(void *context, const struct tml_span *span, const struct tml_bill *bill)
{
	const struct tml_cost_pass *self = context;
	if (!tml_span_pass_allows(&self->spans, span))
		return;
	struct tml_cell *cell = tml_span_cells(&self->spans, span);
	for (size_t i = 0; i < self->counters.set.measures.count; i++) {
		const struct tml_cost_measure *measure = &self->counters.set.measures.data[i];
		if (measure->origin != TML_COST_TIME) // that is cpu_ns
			*cell++ = is_known(span, bill, measure, i)
					  ? tml_cost_cell(measure, bill->lines[i].total)
					  : TML_NULL_CELL;
	}
	tml_rows_add(self->spans.pass.rows, self->spans.row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct tml_cost_pass *self = (struct tml_cost_pass *)pass;
	*ret_count = 0;
	TML_TRY(tml_cost_pass_finish(self));
	tml_span_pass_warn(&self->spans);
	return NULL;
}

static struct tml_error *open_span_costs(struct tml_source *source,
					 const struct tml_request *request, struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_span_costs_table,
		.size = sizeof(struct tml_cost_pass),
		TML_COST_PASS_HOOKS,
		.conclude = conclude,
		.deinit = tml_cost_pass_deinit,
	};
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_cost_pass_open(&spec, on_bill, source, request, &cursor));
	struct tml_cost_pass *self = (struct tml_cost_pass *)cursor;
	for (size_t i = 0; i < TML_COUNT(columns); i++)
		tml_span_columns_add(&self->spans.columns, columns[i]);
	tml_vec_each(measure, &self->counters.set.measures) {
		if (measure->origin != TML_COST_TIME)
			tml_span_columns_add(&self->spans.columns, measure->column);
	}
	tml_span_columns_add_fields(&self->spans.columns, source, &self->spans.rules);
	TML_TRY(tml_span_pass_use_columns(&self->spans));
	*ret = TML_TAKE(cursor);
	return NULL;
}

static struct tml_error *check(const struct tml_source *source)
{
	TML_TRY(tml_check_spans(source));
	return tml_check_costs(source);
}

const struct tml_table tml_span_costs_table = {
	.name = "span-costs",
	.doc = "each span, and then what it cost of each counter and of energy, and its fields",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "start_ns,depth",
	.flags = TML_TABLE_READS_ENERGY,
	.check = check,
	.open = open_span_costs,
};
