#include "kernel/tables.h"
#include "kernel/tables/blame.h"
#include "kernel/tables/occurrence.h"

static const struct tml_column columns[] = {
	TML_OCCURRENCE_COLUMNS,
	TML_BLAME_COLUMNS(0),
};

static void on_wait(void *context, const struct tml_wait *wait)
{
	struct tml_pass *pass = context;
	if (wait->kind != TML_WAIT_WOKEN)
		return;
	struct tml_cell row[TML_COUNT(columns)] = { 0 };
	struct tml_cell *cell = tml_occurrence_cells(pass, wait->start_ns, wait->end_ns,
						     wait->thread, wait->cpu, row);
	if (!cell)
		return;
	tml_blame_cells(pass, tml_blame_for(context, wait), cell);
	tml_rows_add(pass->rows, row);
}

static struct tml_error *open_wakeups(struct tml_source *source, const struct tml_request *request,
				      struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_wakeups_table,
		.need = TML_NEED_WAKEUPS,
		.size = sizeof(struct tml_blame_pass),
		.observer = { .on_wait = on_wait, .on_wake = tml_blame_on_wake },
		.wants_woken_names = true,
		.follows_pairs = true,
		.attach = tml_blame_attach,
		.deinit = tml_blame_deinit,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_wakeups_table = {
	.name = "wakeups",
	.doc = "each wait from a wake-up until the thread ran, with the CPU that it got",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.check = tml_check_wakeups,
	.open = open_wakeups,
};
