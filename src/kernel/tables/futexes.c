#include <inttypes.h>
#include <stdio.h>

#include "kernel/latency.h"
#include "kernel/objects.h"
#include "kernel/pass.h"
#include "kernel/process_list.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = {
	TML_PROCESS_COLUMNS,
	{ "address", TML_COLUMN_TEXT, TML_COLUMN_KEY | TML_COLUMN_HEX,
	  "of the futex in that process, in hexadecimal" },
	{ "operation", TML_COLUMN_TEXT, 0,
	  "of its last wait: wait, wait_bitset, lock_pi or wait_requeue_pi" },
	{ "threads", TML_COLUMN_COUNT, 0, "how many TIDs waited on it" },
	{ "wakes", TML_COLUMN_COUNT, TML_COLUMN_DETAIL,
	  "calls that were to wake or move its waiters" },
	{ "timeouts", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "waits that ran out of time" },
	TML_LATENCY_COLUMNS,
};

// The traced kernel's numbers, which need not be this machine's.
enum {
	LINUX_FUTEX_COMMAND_MASK = 0x7f,
	LINUX_ETIMEDOUT = 110,
};

/** By the FUTEX_* command. */
static const struct command {
	const char *wait; // NULL if it is none
	bool wakes;
} commands[LINUX_FUTEX_COMMAND_MASK + 1] = {
	[0].wait = "wait",
	[1].wakes = true, // WAKE
	[3].wakes = true, // REQUEUE
	[4].wakes = true, // CMP_REQUEUE
	[5].wakes = true, // WAKE_OP
	[6].wait = "lock_pi",
	[7].wakes = true, // UNLOCK_PI
	[9].wait = "wait_bitset",
	[10].wakes = true, // WAKE_BITSET
	[11].wait = "wait_requeue_pi",
	[12].wakes = true, // CMP_REQUEUE_PI
	[13].wait = "lock_pi",
};

struct key {
	uint64_t process, address;
};

struct futex {
	const char *operation; // NULL if nobody waited
	uint64_t threads, wakes, timeouts;
};

struct futexes {
	struct tml_pass pass;
	struct tml_objects *objects;
	struct tml_process_list processes;
	struct tml_intern keys; // each 1 more than the index of its futex
	TML_VEC(struct futex) list;
	struct tml_map waiters; // a set, of a key's id and a TID
	struct tml_latencies latencies;
};

static void count_wait(struct futexes *self, uint32_t id, const struct tml_syscall *call)
{
	struct futex *futex = &self->list.data[id - 1];
	size_t known = self->waiters.count;
	self->pass.rows->failed |=
		!tml_map_add(&self->waiters, (uint64_t)id << 32 | (uint32_t)call->thread->tid, 1);
	futex->threads += self->waiters.count - known;
	futex->timeouts += call->result && call->result->i == -LINUX_ETIMEDOUT;
	tml_latencies_add(&self->latencies, id - 1, call->start_ns, call->end_ns);
}

static void on_call(void *context, const struct tml_syscall *call)
{
	struct futexes *self = context;
	const struct tml_object *object =
		call->thread ? tml_thread_object(self->pass.machine, call->thread) : NULL;
	if (!object || object->shape->action != TML_ACT_FUTEX || !object->arguments[TML_ARG_FD] ||
	    !tml_pass_allows(&self->pass, call->start_ns, call->end_ns, call->thread, call->cpu))
		return;
	// By name, the threads that fight over one lock would be in different rows.
	const struct tml_thread *member = call->thread->pid == TML_UNKNOWN_ID ? NULL : call->thread;
	const struct key key = { tml_process_list_number_of(&self->processes, self->pass.machine,
							    member),
				 object->arguments[TML_ARG_FD] };
	uint32_t id = tml_intern_add(&self->keys, TML_BYTES_OF(key));
	if (!id || !tml_vec_cover(&self->list, id - 1)) {
		self->pass.rows->failed = true;
		return;
	}
	const struct command *command =
		&commands[object->arguments[TML_ARG_OTHER] & LINUX_FUTEX_COMMAND_MASK];
	self->list.data[id - 1].wakes += command->wakes;
	if (command->wait) {
		self->list.data[id - 1].operation = command->wait;
		count_wait(self, id, call);
	}
}

static void on_thread(void *context, const struct tml_thread *thread)
{
	tml_process_list_note_end(&((struct futexes *)context)->processes, thread);
}

static void add_row(struct tml_pass *pass, size_t index)
{
	const struct futexes *self = (struct futexes *)pass;
	const struct futex *futex = &self->list.data[index];
	if (!futex->operation)
		return;
	const struct key *key = tml_intern_record(&self->keys, (uint32_t)index + 1);
	char address[24];
	snprintf(address, sizeof(address), "0x%" PRIx64, key->address);
	struct tml_cell row[TML_COUNT(columns)];
	struct tml_cell *cell = tml_process_list_cells(&self->processes, pass->machine,
						       (uint32_t)key->process, row);
	*cell++ = tml_rows_copy(pass->rows, tml_text_of(address));
	*cell++ = tml_cell_string(futex->operation);
	*cell++ = tml_cell_uint(futex->threads);
	*cell++ = tml_cell_uint(futex->wakes);
	*cell++ = tml_cell_uint(futex->timeouts);
	tml_latencies_cells(&self->latencies, index, pass->rows, cell);
	tml_rows_add(pass->rows, row);
}

static struct tml_error *attach(struct tml_pass *pass)
{
	return tml_objects_create(pass->machine, pass->source, &((struct futexes *)pass)->objects);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct futexes *self = (struct futexes *)pass;
	*ret_count = self->list.count;
	for (uint32_t i = 0; pass->request->is_by_name && i < *ret_count; i++) {
		const struct key *key = tml_intern_record(&self->keys, i + 1);
		const uintptr_t names[] = {
			tml_process_list_name(&self->processes, (uint32_t)key->process),
			(uintptr_t)self->list.data[i].operation,
		};
		tml_latencies_pool(&self->latencies, i, TML_BYTES_OF(names));
	}
	return tml_latencies_resolve(&self->latencies);
}

static void deinit(struct tml_pass *pass)
{
	struct futexes *self = (struct futexes *)pass;
	tml_objects_destroy(self->objects);
	tml_process_list_deinit(&self->processes);
	tml_intern_deinit(&self->keys);
	tml_vec_deinit(&self->list);
	tml_map_deinit(&self->waiters);
	tml_latencies_deinit(&self->latencies);
}

static struct tml_error *open_futexes(struct tml_source *source, const struct tml_request *request,
				      struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_futexes_table,
		.need = TML_NEED_FUTEX_CALLS,
		.size = sizeof(struct futexes),
		.observer = { .on_call = on_call, .on_thread = on_thread },
		.wants_returns = true,
		.follows_pairs = true,
		.attach = attach,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	return tml_pass_open(&spec, source, request, ret);
}

const struct tml_table tml_futexes_table = {
	.name = "futexes",
	.doc = "how long threads waited on each futex: a lock, a condition or a thread to join",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "total_ns:desc,pid,address",
	.check = tml_check_futex_calls,
	.open = open_futexes,
};
