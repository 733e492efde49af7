#include "kernel/tables.h"
#include "kernel/tables/occurrence.h"

static const struct tml_column columns[] = {
	TML_OCCURRENCE_COLUMNS,
	{ "name", TML_COLUMN_TEXT, 0, "the call" },
	{ "ret", TML_COLUMN_ID, 0, "what it returned; -4095 to -1 are errors" },
};

static void on_call(void *context, const struct tml_syscall *call)
{
	struct tml_pass *pass = context;
	struct tml_cell row[TML_COUNT(columns)];
	struct tml_cell *cell = tml_occurrence_cells(pass, call->start_ns, call->end_ns,
						     call->thread, call->cpu, row);
	if (!cell)
		return;
	*cell++ = tml_name_cell(pass, call->name);
	*cell = call->result ? tml_cell_int(call->result->i) : TML_NULL_CELL;
	tml_rows_add(pass->rows, row);
}

static struct tml_error *open_syscall_log(struct tml_source *source,
					  const struct tml_request *request,
					  struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_syscall_log_table,
		.need = TML_NEED_CALLS,
		.size = sizeof(struct tml_pass),
		.observer.on_call = on_call,
		.wants_returns = true,
		.follows_pairs = true,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_syscall_log_table = {
	.name = "syscall-log",
	.doc = "each system call, with the CPU on which it began",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.check = tml_check_calls,
	.open = open_syscall_log,
};
