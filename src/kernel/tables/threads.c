#include "kernel/tables.h"
#include "kernel/tables/usage.h"

static const struct tml_column columns[] = {
	{ "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "the thread" },
	{ "pid", TML_COLUMN_ID, 0, "its process" },
	{ "name", TML_COLUMN_TEXT, 0, "its last name in the range" },
	{ "ppid", TML_COLUMN_ID, TML_COLUMN_DETAIL, "the thread that forked it" },
	{ "fork_ns", TML_COLUMN_TIME, TML_COLUMN_KEY | TML_COLUMN_DETAIL, "when that was" },
	{ "exit_ns", TML_COLUMN_TIME, TML_COLUMN_DETAIL, "when it left a CPU for good" },
	TML_USAGE_COLUMNS,
};

static void on_thread(void *context, const struct tml_thread *thread)
{
	struct tml_pass *pass = context;
	if (!tml_usage_applies(pass, thread))
		return;
	struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_int(thread->tid),	   tml_id_cell(thread->pid),
		tml_name_cell(pass, thread->name), tml_id_cell(thread->ppid),
		tml_cell_time(thread->born_ns),	   tml_cell_time(thread->died_ns),
	};
	tml_usage_cells(pass, tml_thread_totals(pass->machine, thread),
			row + TML_COUNT(columns) - TML_USAGE_COLUMN_COUNT);
	tml_rows_add(pass->rows, row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	tml_pass_warn_of_lost_entries(pass);
	*ret_count = 0;
	return NULL;
}

static struct tml_error *open_threads(struct tml_source *source, const struct tml_request *request,
				      struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_threads_table,
		.need = TML_NEED_SWITCHES,
		.size = sizeof(struct tml_pass),
		.observer.on_thread = on_thread,
		.wants_totals = true,
		.conclude = conclude,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_threads_table = {
	.name = "threads",
	.doc = "where each thread's time went; a reused TID has a row for each thread",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "cpu_ns:desc,tid",
	.check = tml_check_switches,
	.open = open_threads,
};
