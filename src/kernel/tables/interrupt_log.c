#include "kernel/tables.h"
#include "kernel/tables/occurrence.h"

static const struct tml_column columns[] = {
	TML_OCCURRENCE_COLUMNS,
	{ "kind", TML_COLUMN_TEXT, TML_COLUMN_KEY, "irq, softirq, or vector for an x86 vector" },
	{ "number", TML_COLUMN_ID, 0, "of the IRQ or vector" },
	{ "name", TML_COLUMN_TEXT, 0, "of its handler" },
	{ "net_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL,
	  "the duration, less hard interrupts within" },
	{ "raise_ns", TML_COLUMN_DURATION, 0,
	  "a softirq's delay from the first raise that it served" },
};

static void on_interrupt(void *context, const struct tml_interrupt *interrupt)
{
	struct tml_pass *pass = context;
	int64_t start_ns = interrupt->start_ns, end_ns = interrupt->end_ns;
	struct tml_cell row[TML_COUNT(columns)];
	struct tml_cell *cell = tml_occurrence_cells(pass, start_ns, end_ns, interrupt->thread,
						     interrupt->cpu, row);
	if (!cell)
		return;
	*cell++ = tml_cell_string(tml_line_kind_name(interrupt->line->kind));
	*cell++ = tml_cell_int(interrupt->line->number);
	*cell++ = tml_name_cell(pass, interrupt->line->name);
	*cell++ = tml_cell_uint(tml_elapsed(start_ns, end_ns) - interrupt->nested_ns);
	*cell = tml_cell_if(interrupt->raised_ns != TML_NO_TIME,
			    tml_cell_uint(tml_elapsed(interrupt->raised_ns, start_ns)));
	tml_rows_add(pass->rows, row);
}

static struct tml_error *open_interrupt_log(struct tml_source *source,
					    const struct tml_request *request,
					    struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_interrupt_log_table,
		.need = TML_NEED_INTERRUPTS,
		.size = sizeof(struct tml_pass),
		.observer.on_interrupt = on_interrupt,
		.follows_pairs = true,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_interrupt_log_table = {
	.name = "interrupt-log",
	.doc = "each run of an interrupt's handler, with the thread that it interrupted",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.check = tml_check_interrupts,
	.open = open_interrupt_log,
};
