#include "kernel/latency.h"
#include "kernel/pass.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = {
	{ "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "the thread" },
	{ "pid", TML_COLUMN_ID, TML_COLUMN_DETAIL, "its process" },
	{ "name", TML_COLUMN_TEXT, 0, "its name at its last wait" },
	{ "fork_ns", TML_COLUMN_TIME, TML_COLUMN_KEY | TML_COLUMN_DETAIL, "when it was forked" },
	{ "preempted_count", TML_COLUMN_COUNT, TML_COLUMN_DETAIL,
	  "waits after preemption, kept apart" },
	{ "preempted_ns", TML_COLUMN_DURATION, 0, "their sum" },
	{ "preempted_max_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL, "the longest of them" },
	TML_LATENCY_COLUMNS,
};

struct waiter {
	int32_t tid, pid;
	uint32_t name;
	int64_t born_ns;
	uint64_t preempted_count, preempted_ns, preempted_max_ns;
};

struct sched_latency {
	struct tml_pass pass;
	struct tml_latencies latencies; // by waiter
	TML_VEC(struct waiter) waiters;
	size_t number_annex; // 1 more than the index of the thread's waiter
};

static void on_wait(void *context, const struct tml_wait *wait)
{
	struct sched_latency *self = context;
	const struct tml_thread *thread = wait->thread;
	if (!tml_pass_allows(&self->pass, wait->start_ns, wait->end_ns, thread, wait->cpu))
		return;
	size_t *number = tml_thread_annex(thread, self->number_annex);
	if (!*number) {
		if (!tml_vec_cover(&self->waiters, self->waiters.count)) {
			self->pass.rows->failed = true;
			return;
		}
		*number = self->waiters.count;
	}
	struct waiter *waiter = &self->waiters.data[*number - 1];
	waiter->tid = thread->tid;
	waiter->pid = thread->pid;
	waiter->name = thread->name;
	waiter->born_ns = thread->born_ns;
	if (wait->kind == TML_WAIT_WOKEN) {
		tml_latencies_add(&self->latencies, *number - 1, wait->start_ns, wait->end_ns);
	} else if (wait->end_ns != TML_NO_TIME) {
		uint64_t ns = tml_elapsed(wait->start_ns, wait->end_ns);
		waiter->preempted_count++;
		waiter->preempted_ns += ns;
		waiter->preempted_max_ns = TML_MAX(waiter->preempted_max_ns, ns);
	}
}

static struct tml_error *attach(struct tml_pass *pass)
{
	((struct sched_latency *)pass)->number_annex =
		tml_machine_add_annex(pass->machine, sizeof(size_t));
	return NULL;
}

static void add_row(struct tml_pass *pass, size_t index)
{
	const struct sched_latency *self = (struct sched_latency *)pass;
	const struct waiter *waiter = &self->waiters.data[index];
	struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_int(waiter->tid),
		tml_id_cell(waiter->pid),
		tml_name_cell(pass, waiter->name),
		tml_cell_time(waiter->born_ns),
		tml_cell_uint(waiter->preempted_count),
		tml_cell_uint(waiter->preempted_ns),
		tml_cell_if(waiter->preempted_count, tml_cell_uint(waiter->preempted_max_ns)),
	};
	tml_latencies_cells(&self->latencies, index, pass->rows,
			    row + TML_COUNT(columns) - TML_LATENCY_COLUMN_COUNT);
	tml_rows_add(pass->rows, row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct sched_latency *self = (struct sched_latency *)pass;
	*ret_count = self->waiters.count;
	for (size_t i = 0; pass->request->is_by_name && i < *ret_count; i++)
		tml_latencies_pool(&self->latencies, i, TML_BYTES_OF(self->waiters.data[i].name));
	return tml_latencies_resolve(&self->latencies);
}

static void deinit(struct tml_pass *pass)
{
	struct sched_latency *self = (struct sched_latency *)pass;
	tml_latencies_deinit(&self->latencies);
	tml_vec_deinit(&self->waiters);
}

static struct tml_error *open_sched_latency(struct tml_source *source,
					    const struct tml_request *request,
					    struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_sched_latency_table,
		.need = TML_NEED_WAKEUPS,
		.size = sizeof(struct sched_latency),
		.observer = { .on_wait = on_wait },
		.follows_pairs = true,
		.attach = attach,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_sched_latency_table = {
	.name = "sched-latency",
	.doc = "how long each thread waited for a CPU after it was woken",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "max_ns:desc,tid",
	.check = tml_check_wakeups,
	.open = open_sched_latency,
};
