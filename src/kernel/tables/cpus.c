#include "kernel/pass.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = {
	{ "cpu", TML_COLUMN_ID, TML_COLUMN_KEY, "the CPU" },
	{ "busy_ns", TML_COLUMN_DURATION, 0, "time in threads and interrupts" },
	{ "busy_percent", TML_COLUMN_PERCENT, 0, "the same, as a share of the range" },
	{ "user_ns", TML_COLUMN_DURATION, 0, "in threads, outside calls and interrupts" },
	{ "syscall_ns", TML_COLUMN_DURATION, 0, "in system calls" },
	{ "softirq_ns", TML_COLUMN_DURATION, 0,
	  "in softirqs, less the hard interrupts within them" },
	{ "irq_ns", TML_COLUMN_DURATION, 0, "in hard interrupts" },
	{ "idle_ns", TML_COLUMN_DURATION, 0, "idle" },
	{ "unknown_ns", TML_COLUMN_DURATION, 0, "before its first switch, or after a loss" },
	{ "switches", TML_COLUMN_COUNT, 0, "how often it switched threads" },
};

struct cpu_totals {
	bool is_listed;
	uint64_t time_in[TML_CPU_STATUS_COUNT];
	uint64_t switches;
};

struct cpus {
	struct tml_pass pass;
	TML_VEC(struct cpu_totals) by_id;
};

static void on_slice(void *context, const struct tml_slice *slice)
{
	struct cpus *self = context;
	const struct tml_request *request = self->pass.request;
	if (!tml_pass_allows_place(&self->pass, slice->thread, slice->cpu))
		return;
	if (!tml_vec_cover(&self->by_id, (size_t)slice->cpu)) {
		self->pass.rows->failed = true;
		return;
	}
	struct cpu_totals *cpu = &self->by_id.data[slice->cpu];
	cpu->is_listed = true;
	for (size_t i = 0; i < TML_CPU_STATUS_COUNT; i++)
		cpu->time_in[i] += slice->time_in[i];
	cpu->switches += slice->follows_switch && tml_range_holds(request->range, slice->start_ns);
}

static void add_row(struct tml_pass *pass, size_t id)
{
	const struct cpu_totals *cpu = &((struct cpus *)pass)->by_id.data[id];
	if (!cpu->is_listed)
		return;
	const uint64_t *time_in = cpu->time_in;
	uint32_t ops = pass->machine->dialect.ops;
	bool has_calls = tml_pass_knows(pass, TML_NEED_CALLS);
	const struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_int((int64_t)id),
		tml_cell_uint(tml_busy_ns(time_in)),
		tml_percent_cell(pass, tml_busy_ns(time_in)),
		tml_cell_if(has_calls, tml_cell_uint(time_in[TML_CPU_USER])),
		tml_cell_if(has_calls, tml_cell_uint(time_in[TML_CPU_SYSCALL])),
		tml_cell_if(ops & TML_OPS(SOFTIRQ_ENTRY), tml_cell_uint(time_in[TML_CPU_SOFTIRQ])),
		tml_cell_if(ops & (TML_OPS(IRQ_ENTRY) | TML_OPS(VECTOR_ENTRY)),
			    tml_cell_uint(time_in[TML_CPU_IRQ])),
		tml_cell_if(!pass->machine->dialect.is_partial,
			    tml_cell_uint(time_in[TML_CPU_IDLE])),
		tml_cell_uint(time_in[TML_CPU_NONE] + time_in[TML_CPU_UNKNOWN]),
		tml_cell_uint(cpu->switches),
	};
	tml_rows_add(pass->rows, row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	tml_pass_warn_of_lost_entries(pass);
	*ret_count = ((struct cpus *)pass)->by_id.count;
	return NULL;
}

static void deinit(struct tml_pass *pass)
{
	tml_vec_deinit(&((struct cpus *)pass)->by_id);
}

static struct tml_error *open_cpus(struct tml_source *source, const struct tml_request *request,
				   struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_cpus_table,
		.need = TML_NEED_SWITCHES,
		.size = sizeof(struct cpus),
		.observer.on_slice = on_slice,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_cpus_table = {
	.name = "cpus",
	.doc = "where each CPU's time went; with a thread filter, only while those threads ran",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.check = tml_check_switches,
	.open = open_cpus,
};
