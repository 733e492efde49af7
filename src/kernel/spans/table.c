#include "kernel/spans/row.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = { TML_SPAN_COLUMNS };

struct tml_cell *tml_span_cells(const struct tml_span_pass *self, const struct tml_span *span)
{
	static const char *const fates[TML_SPAN_FATE_COUNT] = {
		[TML_SPAN_NO_BEGIN] = "no begin",
		[TML_SPAN_NO_END] = "no end",
		[TML_SPAN_LOST] = "loss",
		[TML_SPAN_AMBIGUOUS] = "ambiguous",
	};
	const struct tml_span_edge *first = tml_span_first_edge(span);
	struct tml_rows *rows = self->pass.rows;
	bool is_whole = span->fate == TML_SPAN_WHOLE, is_nested = tml_span_is_on_one_thread(span);
	struct tml_cell *cell = self->row;
	*cell++ = tml_cell_time(span->begin.time_ns);
	*cell++ = tml_cell_time(span->end.time_ns);
	*cell++ = tml_cell_if(is_whole,
			      tml_cell_uint(tml_elapsed(span->begin.time_ns, span->end.time_ns)));
	*cell++ = tml_cell_string(tml_span_name(self, span));
	*cell++ = *span->key ? tml_rows_copy(rows, tml_text_of(span->key)) : TML_NULL_CELL;
	*cell++ = tml_cell_cpu(span->cpu);
	*cell++ = tml_id_cell(tml_span_edge_tid(first));
	*cell++ = tml_id_cell(tml_span_edge_tid(&span->end));
	*cell++ = tml_id_cell(tml_span_edge_pid(first));
	*cell++ = tml_span_comm_cell(self, span->comm);
	*cell++ = tml_cell_if(is_nested, tml_cell_int(span->depth));
	*cell++ = tml_cell_if(is_nested, tml_cell_optional(span->parent));
	*cell++ = tml_cell_optional(fates[span->fate]);
	tml_span_columns_fill(&self->columns, span, rows, self->row);
	return tml_span_times_cells(&span->times, cell);
}

static void on_end(struct tml_span_pass *self, struct tml_span *span)
{
	if (tml_span_pass_allows(self, span)) {
		tml_span_cells(self, span);
		tml_rows_add(self->pass.rows, self->row);
	}
	tml_span_destroy(span);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct tml_span_pass *self = (struct tml_span_pass *)pass;
	*ret_count = 0;
	TML_TRY(tml_span_pass_finish(self));
	tml_span_pass_warn(self);
	return NULL;
}

static struct tml_error *open_spans(struct tml_source *source, const struct tml_request *request,
				    struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_spans_table,
		.size = sizeof(struct tml_span_pass),
		TML_SPAN_PASS_HOOKS,
		.conclude = conclude,
		.deinit = tml_span_pass_deinit,
	};
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_span_pass_open(&spec, (struct tml_span_listener){ .on_end = on_end }, source,
				   request, &cursor));
	struct tml_span_pass *self = (struct tml_span_pass *)cursor;
	for (size_t i = 0; i < TML_COUNT(columns); i++)
		tml_span_columns_add(&self->columns, columns[i]);
	tml_span_columns_add_fields(&self->columns, source, &self->rules);
	TML_TRY(tml_span_pass_use_columns(self));
	*ret = TML_TAKE(cursor);
	return NULL;
}

const struct tml_table tml_spans_table = {
	.name = "spans",
	.doc = "each span between a begin and an end event, and then the fields of both",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "start_ns,depth",
	.check = tml_check_spans,
	.open = open_spans,
};
