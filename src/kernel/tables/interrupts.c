#include "kernel/latency.h"
#include "kernel/pass.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = {
	{ "kind", TML_COLUMN_TEXT, TML_COLUMN_KEY, "irq, softirq, or vector for an x86 vector" },
	{ "number", TML_COLUMN_ID, TML_COLUMN_KEY, "of the IRQ or vector" },
	{ "name", TML_COLUMN_TEXT, TML_COLUMN_KEY, "of its handler" },
	{ "net_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL,
	  "the total, less hard interrupts within" },
	{ "raise_mean_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL,
	  "a softirq's mean delay from its raise" },
	{ "raise_max_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL, "its longest such delay" },
	TML_LATENCY_COLUMNS,
};

struct line_totals {
	const struct tml_line *line; // NULL if the request allows none of its interrupts
	uint64_t net_ns;
	uint64_t raises, raise_total_ns, raise_max_ns;
};

struct interrupts {
	struct tml_pass pass;
	struct tml_latencies latencies; // by line
	TML_VEC(struct line_totals) lines;
};

static void on_interrupt(void *context, const struct tml_interrupt *interrupt)
{
	struct interrupts *self = context;
	int64_t start_ns = interrupt->start_ns, end_ns = interrupt->end_ns;
	if (!tml_pass_allows(&self->pass, start_ns, end_ns, interrupt->thread, interrupt->cpu))
		return;
	size_t index = interrupt->line->index;
	tml_latencies_add(&self->latencies, index, start_ns, end_ns);
	if (!tml_vec_cover(&self->lines, index)) {
		self->pass.rows->failed = true;
		return;
	}
	struct line_totals *totals = &self->lines.data[index];
	totals->line = interrupt->line;
	if (!tml_pair_is_whole(start_ns, end_ns))
		return;
	totals->net_ns += tml_elapsed(start_ns, end_ns) - interrupt->nested_ns;
	if (interrupt->raised_ns != TML_NO_TIME) {
		uint64_t delay_ns = tml_elapsed(interrupt->raised_ns, start_ns);
		totals->raises++;
		totals->raise_total_ns += delay_ns;
		totals->raise_max_ns = TML_MAX(totals->raise_max_ns, delay_ns);
	}
}

static void add_row(struct tml_pass *pass, size_t index)
{
	const struct interrupts *self = (struct interrupts *)pass;
	const struct line_totals *totals = &self->lines.data[index];
	if (!totals->line)
		return;
	struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_string(tml_line_kind_name(totals->line->kind)),
		tml_cell_int(totals->line->number),
		tml_name_cell(pass, totals->line->name),
		tml_cell_uint(totals->net_ns),
		tml_cell_if(totals->raises,
			    tml_cell_uint(totals->raise_total_ns / TML_MAX(totals->raises, 1))),
		tml_cell_if(totals->raises, tml_cell_uint(totals->raise_max_ns)),
	};
	tml_latencies_cells(&self->latencies, index, pass->rows,
			    row + TML_COUNT(columns) - TML_LATENCY_COLUMN_COUNT);
	tml_rows_add(pass->rows, row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct interrupts *self = (struct interrupts *)pass;
	*ret_count = self->lines.count;
	return tml_latencies_resolve(&self->latencies);
}

static void deinit(struct tml_pass *pass)
{
	struct interrupts *self = (struct interrupts *)pass;
	tml_latencies_deinit(&self->latencies);
	tml_vec_deinit(&self->lines);
}

static struct tml_error *open_interrupts(struct tml_source *source,
					 const struct tml_request *request, struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_interrupts_table,
		.need = TML_NEED_INTERRUPTS,
		.size = sizeof(struct interrupts),
		.observer.on_interrupt = on_interrupt,
		.follows_pairs = true,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_interrupts_table = {
	.name = "interrupts",
	.doc = "how long each interrupt's handler took; a thread filter means the thread interrupted",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "total_ns:desc,kind,number",
	.check = tml_check_interrupts,
	.open = open_interrupts,
};
