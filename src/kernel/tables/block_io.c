#include "kernel/block.h"
#include "kernel/latency.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = {
	TML_PROCESS_COLUMNS,
	TML_BLOCK_COLUMNS,
	{ "bytes", TML_COLUMN_COUNT, 0, "the size of the requests in `count`" },
	{ "errors", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "how many of them failed" },
	{ "queue_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL,
	  "their time in the queue, before the device had them" },
	TML_LATENCY_COLUMNS,
};

static const char *const groupings[] = { "device", "process", NULL };

struct key {
	uint32_t process, device, op;
};

struct totals {
	uint64_t bytes, errors, queue_ns;
};

struct block_io {
	struct tml_block_pass block;
	bool is_by_process;
	struct tml_intern keys; // each 1 more than the index of its group
	TML_VEC(struct totals) totals;
	struct tml_latencies latencies;
};

static void on_request(struct tml_block_pass *block, const struct tml_block_request *request)
{
	struct block_io *self = (struct block_io *)block;
	struct key key = { .device = request->device, .op = request->op };
	if (self->is_by_process)
		key.process = request->submitter.process;
	uint32_t id = tml_intern_add(&self->keys, TML_BYTES_OF(key));
	if (!id || !tml_vec_cover(&self->totals, id - 1)) {
		block->pass.rows->failed = true;
		return;
	}
	tml_latencies_add(&self->latencies, id - 1, request->start_ns, request->end_ns);
	if (!tml_pair_is_whole(request->start_ns, request->end_ns))
		return;
	struct totals *totals = &self->totals.data[id - 1];
	totals->bytes += request->bytes;
	totals->errors += request->error != 0;
	if (request->queued_ns != TML_NO_TIME)
		totals->queue_ns += tml_elapsed(request->queued_ns, request->start_ns);
}

static void on_thread(void *context, const struct tml_thread *thread)
{
	tml_process_list_note_end(&((struct tml_block_pass *)context)->processes, thread);
}

static void add_row(struct tml_pass *pass, size_t index)
{
	const struct block_io *self = (struct block_io *)pass;
	const struct key *key = tml_intern_record(&self->keys, (uint32_t)index + 1);
	const struct totals *totals = &self->totals.data[index];
	struct tml_cell row[TML_COUNT(columns)];
	struct tml_cell *cell =
		tml_process_list_cells(&self->block.processes, pass->machine, key->process, row);
	cell = tml_block_cells(&self->block, key->device, key->op, cell);
	*cell++ = tml_cell_uint(totals->bytes);
	*cell++ = tml_cell_uint(totals->errors);
	*cell++ = tml_cell_if(self->block.has_inserts, tml_cell_uint(totals->queue_ns));
	tml_latencies_cells(&self->latencies, index, pass->rows, cell);
	tml_rows_add(pass->rows, row + (pass->cursor.columns - columns));
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct block_io *self = (struct block_io *)pass;
	tml_block_finish(&self->block);
	*ret_count = self->totals.count;
	for (uint32_t i = 0; pass->request->is_by_name && i < *ret_count; i++) {
		struct key names = *(const struct key *)tml_intern_record(&self->keys, i + 1);
		names.process = tml_process_list_name(&self->block.processes, names.process);
		tml_latencies_pool(&self->latencies, i, TML_BYTES_OF(names));
	}
	return tml_latencies_resolve(&self->latencies);
}

static void deinit(struct tml_pass *pass)
{
	struct block_io *self = (struct block_io *)pass;
	tml_block_deinit(pass);
	tml_intern_deinit(&self->keys);
	tml_vec_deinit(&self->totals);
	tml_latencies_deinit(&self->latencies);
}

static struct tml_error *open_block_io(struct tml_source *source, const struct tml_request *request,
				       struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_block_io_table,
		.need = TML_NEED_BLOCK_IO,
		.size = sizeof(struct block_io),
		.observer = { .on_thread = on_thread, .on_hole = tml_block_on_hole },
		.follows_pairs = true,
		.attach = tml_block_attach,
		.has_open_pairs = tml_block_has_open_pairs,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	TML_TRY(tml_pass_open(&spec, source, request, ret));
	struct block_io *self = (struct block_io *)*ret;
	self->block.on_request = on_request;
	self->is_by_process = tml_request_grouping(request, groupings);
	if (!self->is_by_process) {
		(*ret)->columns += TML_PROCESS_COLUMN_COUNT;
		(*ret)->column_count -= TML_PROCESS_COLUMN_COUNT;
	}
	return NULL;
}

const struct tml_table tml_block_io_table = {
	.name = "block-io",
	.doc = "how long each disk took over its requests, from issue to completion",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "total_ns:desc,device,operation",
	.groupings = groupings,
	.check = tml_check_block_io,
	.open = open_block_io,
};
