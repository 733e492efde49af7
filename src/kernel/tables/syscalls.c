#include "base/units.h"
#include "kernel/latency.h"
#include "kernel/pass.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = {
	{ "name", TML_COLUMN_TEXT, TML_COLUMN_KEY,
	  "the call; 'unknown' where the tracer had no name" },
	{ "errors", TML_COLUMN_COUNT, 0, "how many returned an error" },
	TML_LATENCY_COLUMNS,
};

enum {
	MAX_ERRNO = 4095
};

struct results {
	uint64_t known, errors;
};

struct syscalls {
	struct tml_pass pass;
	struct tml_latencies latencies; // by name
	TML_VEC(struct results) results;
	uint64_t ownerless_count; // of exits after a hole, by no known thread
};

static void on_call(void *context, const struct tml_syscall *call)
{
	struct syscalls *self = context;
	if (!tml_pass_allows(&self->pass, call->start_ns, call->end_ns, call->thread, call->cpu))
		return;
	self->ownerless_count += !call->thread && self->pass.machine->hole_edges;
	tml_latencies_add(&self->latencies, call->name, call->start_ns, call->end_ns);
	if (!tml_vec_cover(&self->results, call->name)) {
		self->pass.rows->failed = true;
	} else if (call->result && call->start_ns != TML_NO_TIME) {
		self->results.data[call->name].known++;
		self->results.data[call->name].errors += call->result->u >= (uint64_t)-MAX_ERRNO;
	}
}

static void add_row(struct tml_pass *pass, size_t name)
{
	const struct syscalls *self = (struct syscalls *)pass;
	const struct tml_latency *latency = &self->latencies.groups.data[name];
	if (!latency->count && !latency->incomplete)
		return;
	const struct results *results = &self->results.data[name];
	struct tml_cell row[TML_COUNT(columns)] = {
		tml_name_cell(pass, (uint32_t)name),
		tml_cell_if(results->known, tml_cell_uint(results->errors)),
	};
	tml_latencies_cells(&self->latencies, name, pass->rows,
			    row + TML_COUNT(columns) - TML_LATENCY_COLUMN_COUNT);
	tml_rows_add(pass->rows, row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct syscalls *self = (struct syscalls *)pass;
	if (self->ownerless_count)
		tml_warn(
			&pass->source->options.monitor,
			"%s call%s in 'incomplete' ended after a loss, on no known thread; one that "
			"began before the loss counts twice",
			tml_count_label(self->ownerless_count).text,
			tml_plural(self->ownerless_count));
	*ret_count = self->latencies.groups.count;
	return tml_latencies_resolve(&self->latencies);
}

static void deinit(struct tml_pass *pass)
{
	struct syscalls *self = (struct syscalls *)pass;
	tml_latencies_deinit(&self->latencies);
	tml_vec_deinit(&self->results);
}

static struct tml_error *open_syscalls(struct tml_source *source, const struct tml_request *request,
				       struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_syscalls_table,
		.need = TML_NEED_CALLS,
		.size = sizeof(struct syscalls),
		.observer.on_call = on_call,
		.wants_returns = true,
		.follows_pairs = true,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_syscalls_table = {
	.name = "syscalls",
	.doc = "how long each system call took, from entry to exit, blocked time included",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "total_ns:desc,name",
	.check = tml_check_calls,
	.open = open_syscalls,
};
