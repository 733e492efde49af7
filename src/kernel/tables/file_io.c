#include "kernel/objects.h"
#include "kernel/pass.h"
#include "kernel/process_list.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = {
	TML_PROCESS_COLUMNS,
	{ "kind", TML_COLUMN_TEXT, TML_COLUMN_KEY, "file, socket, pipe or other" },
	{ "reads", TML_COLUMN_COUNT, 0, "calls such as read and recvmsg" },
	{ "read_bytes", TML_COLUMN_COUNT, 0, "what they returned" },
	{ "read_ns", TML_COLUMN_DURATION, 0, "their time, blocked time included" },
	{ "writes", TML_COLUMN_COUNT, 0, "calls such as write and sendmsg" },
	{ "write_bytes", TML_COLUMN_COUNT, 0, "what they returned" },
	{ "write_ns", TML_COLUMN_DURATION, 0, "their time" },
	{ "syncs", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "calls such as fsync" },
	{ "sync_ns", TML_COLUMN_DURATION, 0, "their time" },
	{ "bytes", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "read and written" },
	{ "max_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL, "the longest of all these calls" },
	{ "errors", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "how many returned an error" },
	{ "incomplete", TML_COLUMN_COUNT, 0,
	  "how many lack an end or span a loss, and are left out" },
	// Last, as `--by process` leaves it out.
	{ "file", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its path or peer, or else the descriptor" },
};

static const char *const groupings[] = { "file", "process", NULL };

enum direction {
	READ,
	WRITE,
	SYNC,
	DIRECTION_COUNT,
};

struct key {
	uint32_t process, kind, name;
	int32_t fd; // -1 if there is a name
};

struct totals {
	struct {
		uint64_t calls, bytes, ns;
		bool lacks_bytes;
	} by[DIRECTION_COUNT];
	uint64_t max_ns, errors, incomplete;
};

struct file_io {
	struct tml_pass pass;
	bool is_by_process;
	struct tml_objects *objects;
	struct tml_process_list processes;
	struct tml_intern keys; // each 1 more than the index of its totals
	TML_VEC(struct totals) totals;
};

/** Returns NULL if memory is short. */
static struct totals *totals_of(struct file_io *self, const struct tml_thread *thread,
				struct tml_descriptor descriptor)
{
	struct key key = { tml_process_list_number_of(&self->processes, self->pass.machine, thread),
			   descriptor.file.kind, .fd = -1 };
	if (!self->is_by_process) {
		key.name = descriptor.file.name;
		key.fd = key.name ? -1 : TML_MAX(descriptor.fd, -1);
	}
	uint32_t id = tml_intern_add(&self->keys, TML_BYTES_OF(key));
	return id && tml_vec_cover(&self->totals, id - 1) ? &self->totals.data[id - 1] : NULL;
}

static void count(struct file_io *self, const struct tml_syscall *call,
		  struct tml_descriptor descriptor, enum direction direction, bool returns_bytes)
{
	struct totals *totals = totals_of(self, call->thread, descriptor);
	if (!totals) {
		self->pass.rows->failed = true;
		return;
	}
	if (!tml_pair_is_whole(call->start_ns, call->end_ns)) {
		totals->incomplete++;
		return;
	}
	uint64_t ns = tml_elapsed(call->start_ns, call->end_ns);
	totals->max_ns = TML_MAX(totals->max_ns, ns);
	totals->by[direction].calls++;
	totals->by[direction].ns += ns;
	if (call->result && call->result->i < 0)
		totals->errors++;
	else if (call->result && returns_bytes)
		totals->by[direction].bytes += call->result->u;
	else
		totals->by[direction].lacks_bytes = true;
}

static void on_call(void *context, const struct tml_syscall *call)
{
	static const struct tml_object unknown = { .descriptor.fd = -1, .target.fd = -1 };
	struct file_io *self = context;
	const struct tml_object *object =
		call->thread ? tml_thread_object(self->pass.machine, call->thread) : NULL;
	const struct tml_call_shape *shape =
		object ? object->shape : tml_objects_shape(self->objects, call->name);
	if (!shape ||
	    !tml_pass_allows(&self->pass, call->start_ns, call->end_ns, call->thread, call->cpu))
		return;
	object = object ? object : &unknown;
	switch (shape->action) {
	case TML_ACT_READ:
	case TML_ACT_MESSAGES_IN:
		count(self, call, object->descriptor, READ, shape->action == TML_ACT_READ);
		break;
	case TML_ACT_WRITE:
	case TML_ACT_MESSAGES_OUT:
		count(self, call, object->descriptor, WRITE, shape->action == TML_ACT_WRITE);
		break;
	case TML_ACT_COPY:
		count(self, call, object->descriptor, READ, true);
		count(self, call, object->target, WRITE, true);
		break;
	case TML_ACT_SYNC:
		count(self, call, object->descriptor, SYNC, false);
		break;
	default:
		break;
	}
}

static void on_thread(void *context, const struct tml_thread *thread)
{
	tml_process_list_note_end(&((struct file_io *)context)->processes, thread);
}

static void add_row(struct tml_pass *pass, size_t index)
{
	static const char *const kinds[] = { [TML_FILE_UNKNOWN] = "",
					     [TML_FILE_PATH] = "file",
					     [TML_FILE_SOCKET] = "socket",
					     [TML_FILE_PIPE] = "pipe",
					     [TML_FILE_OTHER] = "other" };
	const struct file_io *self = (struct file_io *)pass;
	const struct key *key = tml_intern_record(&self->keys, (uint32_t)index + 1);
	const struct totals *totals = &self->totals.data[index];
	struct tml_cell row[TML_COUNT(columns)];
	struct tml_cell *cell =
		tml_process_list_cells(&self->processes, pass->machine, key->process, row);
	*cell++ = tml_cell_if(key->kind, tml_cell_string(kinds[key->kind]));
	for (enum direction each = 0; each < DIRECTION_COUNT; each++) {
		*cell++ = tml_cell_uint(totals->by[each].calls);
		if (each != SYNC)
			*cell++ = tml_cell_if(!totals->by[each].lacks_bytes,
					      tml_cell_uint(totals->by[each].bytes));
		*cell++ = tml_cell_uint(totals->by[each].ns);
	}
	*cell++ = tml_cell_if(!totals->by[READ].lacks_bytes && !totals->by[WRITE].lacks_bytes,
			      tml_cell_uint(totals->by[READ].bytes + totals->by[WRITE].bytes));
	*cell++ = tml_cell_if(totals->by[READ].calls || totals->by[WRITE].calls ||
				      totals->by[SYNC].calls,
			      tml_cell_uint(totals->max_ns));
	*cell++ = tml_cell_uint(totals->errors);
	*cell++ = tml_cell_uint(totals->incomplete);
	struct tml_text file = tml_objects_name(
		self->objects, (struct tml_descriptor){ key->fd, .file.name = key->name });
	*cell = file.size ? tml_rows_copy(pass->rows, file) : TML_NULL_CELL;
	tml_rows_add(pass->rows, row);
}

static struct tml_error *attach(struct tml_pass *pass)
{
	return tml_objects_create(pass->machine, pass->source, &((struct file_io *)pass)->objects);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct file_io *self = (struct file_io *)pass;
	tml_objects_warn(self->objects, &pass->source->options.monitor);
	*ret_count = self->totals.count;
	return NULL;
}

static void deinit(struct tml_pass *pass)
{
	struct file_io *self = (struct file_io *)pass;
	tml_objects_destroy(self->objects);
	tml_process_list_deinit(&self->processes);
	tml_intern_deinit(&self->keys);
	tml_vec_deinit(&self->totals);
}

static struct tml_error *open_file_io(struct tml_source *source, const struct tml_request *request,
				      struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_file_io_table,
		.need = TML_NEED_FILE_CALLS,
		.size = sizeof(struct file_io),
		.observer = { .on_call = on_call, .on_thread = on_thread },
		.wants_returns = true,
		.follows_pairs = true,
		.attach = attach,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	TML_TRY(tml_pass_open(&spec, source, request, ret));
	struct file_io *self = (struct file_io *)*ret;
	self->is_by_process = tml_request_grouping(request, groupings);
	(*ret)->column_count -= self->is_by_process;
	return NULL;
}

const struct tml_table tml_file_io_table = {
	.name = "file-io",
	.doc = "what each process read and wrote in files, sockets and pipes, and how long that took",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "bytes:desc,pid,comm",
	.groupings = groupings,
	.check = tml_check_file_calls,
	.open = open_file_io,
};
