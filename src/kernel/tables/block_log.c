#include "kernel/block.h"
#include "kernel/tables.h"
#include "kernel/tables/occurrence.h"

static const struct tml_column columns[] = {
	TML_OCCURRENCE_COLUMNS,
	TML_BLOCK_COLUMNS,
	{ "sector", TML_COLUMN_ID, TML_COLUMN_KEY, "the first, in units of 512 bytes" },
	{ "bytes", TML_COLUMN_COUNT, 0, "its size" },
	{ "queue_ns", TML_COLUMN_DURATION, 0,
	  "its time in the queue before its start, if it was seen there" },
	{ "error", TML_COLUMN_ID, TML_COLUMN_DETAIL,
	  "0, or why it failed, as the kernel numbers that" },
};

static void on_request(struct tml_block_pass *self, const struct tml_block_request *request)
{
	if (!tml_pair_is_whole(request->start_ns, request->end_ns))
		return;
	const struct tml_submitter *by = &request->submitter;
	struct tml_cell row[TML_COUNT(columns)], *cell = row;
	*cell++ = tml_cell_int(request->start_ns);
	*cell++ = tml_cell_int(request->end_ns);
	*cell++ = tml_cell_uint(tml_elapsed(request->start_ns, request->end_ns));
	*cell++ = tml_cell_int(by->cpu);
	*cell++ = tml_id_cell(by->tid);
	*cell++ = tml_id_cell(by->pid);
	*cell++ = tml_name_cell(&self->pass, by->name);
	cell = tml_block_cells(self, request->device, request->op, cell);
	*cell++ = tml_cell_if(request->bytes, tml_cell_int((int64_t)request->sector));
	*cell++ = tml_cell_uint(request->bytes);
	*cell++ = request->queued_ns == TML_NO_TIME
			  ? TML_NULL_CELL
			  : tml_cell_uint(tml_elapsed(request->queued_ns, request->start_ns));
	*cell = tml_cell_int(request->error);
	tml_rows_add(self->pass.rows, row);
}

static struct tml_error *open_block_log(struct tml_source *source,
					const struct tml_request *request, struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_block_log_table,
		.need = TML_NEED_BLOCK_IO,
		.size = sizeof(struct tml_block_pass),
		.observer.on_hole = tml_block_on_hole,
		.follows_pairs = true,
		.attach = tml_block_attach,
		.has_open_pairs = tml_block_has_open_pairs,
		.deinit = tml_block_deinit,
	};
	TML_TRY(tml_pass_open(&spec, source, request, ret));
	((struct tml_block_pass *)*ret)->on_request = on_request;
	return NULL;
}

const struct tml_table tml_block_log_table = {
	.name = "block-log",
	.doc = "each request to a disk, from issue to completion, with the thread that submitted it",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.check = tml_check_block_io,
	.open = open_block_log,
};
