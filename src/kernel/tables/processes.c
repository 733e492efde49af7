#include "kernel/tables.h"
#include "kernel/tables/usage.h"

static const struct tml_column columns[] = {
	{ "pid", TML_COLUMN_ID, TML_COLUMN_KEY,
	  "the process; threads of an unknown one go by name" },
	{ "name", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the last name of its first thread" },
	{ "threads", TML_COLUMN_COUNT, 0, "how many threads it had" },
	{ "fork_ns", TML_COLUMN_TIME, TML_COLUMN_KEY | TML_COLUMN_DETAIL, "when it was forked" },
	TML_USAGE_COLUMNS,
};

struct process {
	int32_t pid;
	uint32_t name;
	int64_t born_ns;
	size_t earlier; // 1 more than the index of the last process with this PID
	uint64_t thread_count;
	struct tml_thread_totals totals;
};

struct processes {
	struct tml_pass pass;
	TML_VEC(struct process) list;
	struct tml_map latest; // 1 more than an index, by PID or else by name
};

static struct process *process_of(struct processes *self, const struct tml_thread *thread)
{
	bool has_pid = thread->pid != TML_UNKNOWN_ID;
	uint64_t key = has_pid ? (uint32_t)thread->pid : UINT64_C(1) << 32 | thread->name;
	int64_t born_ns = has_pid ? thread->process_born_ns : TML_NO_TIME;
	size_t latest = tml_map_get(&self->latest, key);
	// A PID is reused only after all its threads have died, though one may be freed late.
	for (size_t number = latest, tries = 2; number && tries; tries--) {
		struct process *process = &self->list.data[number - 1];
		if (process->born_ns == born_ns)
			return process;
		number = process->earlier;
	}
	const struct process process = { thread->pid, thread->name, born_ns, .earlier = latest };
	if (!tml_vec_push(&self->list, process) ||
	    !tml_map_set(&self->latest, key, self->list.count))
		return NULL;
	return &self->list.data[self->list.count - 1];
}

static void on_thread(void *context, const struct tml_thread *thread)
{
	struct processes *self = context;
	if (!tml_usage_applies(&self->pass, thread))
		return;
	struct process *process = process_of(self, thread);
	if (!process) {
		self->pass.rows->failed = true;
		return;
	}
	if (thread->handle == thread->pid)
		process->name = thread->name;
	process->thread_count++;
	tml_usage_add(&process->totals, tml_thread_totals(self->pass.machine, thread));
}

static void add_row(struct tml_pass *pass, size_t index)
{
	const struct process *process = &((struct processes *)pass)->list.data[index];
	struct tml_cell row[TML_COUNT(columns)] = {
		tml_id_cell(process->pid),
		tml_name_cell(pass, process->name),
		tml_cell_uint(process->thread_count),
		tml_cell_time(process->born_ns),
	};
	tml_usage_cells(pass, &process->totals, row + TML_COUNT(columns) - TML_USAGE_COLUMN_COUNT);
	tml_rows_add(pass->rows, row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	tml_pass_warn_of_lost_entries(pass);
	*ret_count = ((struct processes *)pass)->list.count;
	return NULL;
}

static void deinit(struct tml_pass *pass)
{
	struct processes *self = (struct processes *)pass;
	tml_vec_deinit(&self->list);
	tml_map_deinit(&self->latest);
}

static struct tml_error *open_processes(struct tml_source *source,
					const struct tml_request *request, struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_processes_table,
		.need = TML_NEED_SWITCHES,
		.size = sizeof(struct processes),
		.observer.on_thread = on_thread,
		.wants_totals = true,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_processes_table = {
	.name = "processes",
	.doc = "where each process's time went, summed over its threads",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "cpu_ns:desc,pid",
	.check = tml_check_switches,
	.open = open_processes,
};
