#include "kernel/tables.h"
#include "kernel/tables/occurrence.h"

static const struct tml_column columns[] = {
	TML_OCCURRENCE_COLUMNS,
	{ "prio", TML_COLUMN_ID, 0, "its priority as the kernel counts: 120 is nice 0" },
	{ "end_state", TML_COLUMN_TEXT, 0,
	  "why it left, as ps prints it; none if a loss or the trace's end cut the stay short" },
};

static void on_slice(void *context, const struct tml_slice *slice)
{
	struct tml_pass *pass = context;
	const struct tml_thread *thread = slice->thread;
	if (!thread || thread->is_idle)
		return;
	struct tml_cell row[TML_COUNT(columns)];
	struct tml_cell *cell =
		tml_occurrence_cells(pass, slice->start_ns, slice->end_ns, thread, slice->cpu, row);
	if (!cell)
		return;
	*cell++ = tml_cell_if(
		thread->prio != TML_UNKNOWN_ID,
		tml_cell_int((int64_t)thread->prio + pass->machine->dialect.prio_offset));
	*cell = tml_cell_optional(tml_departure_letters(slice->departure));
	tml_rows_add(pass->rows, row);
}

static struct tml_error *open_sched_slices(struct tml_source *source,
					   const struct tml_request *request,
					   struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_sched_slices_table,
		.need = TML_NEED_SWITCHES,
		.size = sizeof(struct tml_pass),
		.observer.on_slice = on_slice,
		.follows_pairs = true,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_sched_slices_table = {
	.name = "sched-slices",
	.doc = "each stay of a thread on a CPU",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.check = tml_check_switches,
	.open = open_sched_slices,
};
