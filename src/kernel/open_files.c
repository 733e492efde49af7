#include "kernel/open_files.h"

#include "kernel/objects.h"
#include "kernel/tap.h"

// The fields of the taps.
// clang-format off
enum { DUMP_TABLE, DUMP_PID, DUMP_FD, DUMP_FLAGS, DUMP_NAME, DUMP_KIND };
// clang-format on

/** The owner of a table that a thread has apart from its process. */
static int32_t apart(int32_t tid)
{
	return ~tid;
}

/** A value of `table_owners`, which cannot be 0. */
static uint64_t owner_value(int32_t owner)
{
	return UINT64_C(1) << 32 | (uint32_t)owner;
}

/** Threads share their process's descriptors. One whose process is not known has its own. */
static int32_t owner_of(const struct tml_open_files *self, const struct tml_thread *thread)
{
	if (tml_descriptors_has_table(&self->descriptors, apart(thread->tid)))
		return apart(thread->tid);
	return thread->pid == TML_UNKNOWN_ID ? thread->tid : thread->pid;
}

/** Returns what is still known. */
static struct tml_descriptors *descriptors_of(struct tml_open_files *self)
{
	const struct tml_machine *m = self->machine;
	if (tml_unlikely(self->hole_edges != m->hole_edges)) {
		tml_descriptors_clear(&self->descriptors);
		self->hole_edges = m->hole_edges;
	}
	tml_machine_ensure(self->machine, !self->descriptors.failed);
	return &self->descriptors;
}

struct tml_descriptor tml_open_files_get(struct tml_open_files *self,
					 const struct tml_thread *thread, int32_t fd)
{
	return (struct tml_descriptor){ fd, tml_descriptors_get(descriptors_of(self),
								owner_of(self, thread), fd) };
}

/** Nothing is learnt while the close that undoes it could be missed. */
static void learn(struct tml_open_files *self, int32_t owner, int32_t fd, struct tml_open_file file)
{
	if (self->has_closes && !self->machine->open_holes.count)
		tml_descriptors_set(descriptors_of(self), owner, fd, file);
}

void tml_open_files_set(struct tml_open_files *self, const struct tml_thread *thread, int32_t fd,
			struct tml_open_file file)
{
	learn(self, owner_of(self, thread), fd, file);
	if (thread->pid == TML_UNKNOWN_ID)
		tml_machine_ensure(self->machine,
				   tml_map_set(&self->strays, (uint32_t)thread->tid, 1));
	else
		tml_map_remove(&self->strays, (uint32_t)thread->tid);
}

/**
 * A thread may close a descriptor that we hold to be another's, if we do not know that the two are
 * of one process.
 */
void tml_open_files_close(struct tml_open_files *self, const struct tml_thread *thread, int32_t fd)
{
	struct tml_descriptors *all = descriptors_of(self);
	if (thread && tml_open_files_get(self, thread, fd).file.kind) {
		tml_descriptors_set(all, owner_of(self, thread), fd, (struct tml_open_file){ 0 });
	} else if (!thread || thread->pid == TML_UNKNOWN_ID) {
		tml_descriptors_close_everywhere(all, fd);
	} else if (thread->process_born_ns == TML_NO_TIME && self->strays.count) {
		for (size_t i = 0; i < self->strays.capacity; i++) {
			struct tml_map_entry stray = self->strays.entries[i];
			if (stray.value)
				tml_descriptors_set(all, (int32_t)stray.key, fd,
						    (struct tml_open_file){ 0 });
		}
	}
}

void tml_open_files_close_range(struct tml_open_files *self, const struct tml_thread *thread,
				uint32_t first, uint32_t last)
{
	tml_descriptors_close(descriptors_of(self), owner_of(self, thread), first, last, false);
}

void tml_open_files_unshare(struct tml_open_files *self, const struct tml_thread *thread)
{
	tml_descriptors_copy(descriptors_of(self), owner_of(self, thread), apart(thread->tid));
}

/** The caller of an exec is left alone in its process, with a table of its own. */
void tml_open_files_exec(struct tml_open_files *self, int32_t pid, int32_t caller_tid)
{
	struct tml_descriptors *all = descriptors_of(self);
	tml_descriptors_copy(
		all, tml_descriptors_has_table(all, apart(caller_tid)) ? apart(caller_tid) : pid,
		pid);
	tml_descriptors_forget(all, apart(caller_tid));
	tml_descriptors_forget(all, apart(pid));
	tml_descriptors_close(all, pid, 0, UINT32_MAX, true);
	tml_map_remove(&self->strays, (uint32_t)pid);
}

uint32_t tml_open_files_intern(struct tml_open_files *self, struct tml_text name)
{
	uint32_t id = name.size ? tml_intern_add(&self->names, name) : 0;
	tml_machine_ensure(self->machine, id || !name.size);
	return id;
}

static void forget_thread(struct tml_open_files *self, int32_t tid)
{
	tml_descriptors_forget(&self->descriptors, tid);
	tml_descriptors_forget(&self->descriptors, apart(tid));
	tml_map_remove(&self->strays, (uint32_t)tid);
}

static void on_fork(void *context, const struct tml_tapped *tapped)
{
	struct tml_open_files *self = context;
	int32_t tid = tml_event_id(tapped->event, TML_FORK_TID);
	const struct tml_thread *parent =
		tml_machine_thread(self->machine, tml_event_id(tapped->event, TML_FORK_PARENT_TID));
	const struct tml_thread *child = tml_machine_thread(self->machine, tid);
	forget_thread(self, tid);
	if (!parent || !child)
		return;
	const struct tml_object *call = tml_thread_object(self->machine, parent);
	uint64_t flags =
		call && call->shape->action == TML_ACT_CLONE ? call->arguments[TML_ARG_FLAGS] : 0;
	// A child that may be a thread gets no copy, which its parent's closes would not reach.
	if (!flags && child->pid == TML_UNKNOWN_ID)
		return;
	bool is_thread = child->pid != tid && child->pid != TML_UNKNOWN_ID;
	int32_t from = owner_of(self, parent), to = is_thread ? apart(tid) : tid;
	if (flags ? !(flags & TML_LINUX_CLONE_FILES) : !is_thread)
		tml_descriptors_copy(descriptors_of(self), from, to);
	else if (from != child->pid)
		tml_descriptors_share(descriptors_of(self), from, to);
}

static void on_exec(void *context, const struct tml_tapped *tapped)
{
	int32_t tid = tml_event_id(tapped->event, TML_EXEC_TID);
	int32_t old_tid = tml_event_id(tapped->event, TML_EXEC_OLD_TID);
	tml_open_files_exec(context, tid, old_tid == TML_UNKNOWN_ID ? tid : old_tid);
}

/** A process's first thread is freed last. */
static void on_free(void *context, const struct tml_tapped *tapped)
{
	struct tml_open_files *self = context;
	int32_t tid = tml_event_id(tapped->event, TML_TASK_TID);
	if (!tml_machine_thread(self->machine, tid))
		forget_thread(self, tid);
}

/** The kernel reuses the addresses of tables. */
static void on_dump_start(void *context, const struct tml_tapped *tapped)
{
	(void)tapped;
	struct tml_open_files *self = context;
	tml_map_deinit(&self->table_owners);
	self->is_in_dump = true;
}

static void on_dump_end(void *context, const struct tml_tapped *tapped)
{
	(void)tapped;
	((struct tml_open_files *)context)->is_in_dump = false;
}

/** Since LTTng 2.12, the dump tells whose a table is before it lists that table's descriptors. */
static void on_dumped_thread(void *context, const struct tml_tapped *tapped)
{
	struct tml_open_files *self = context;
	int32_t tid = tml_event_id(tapped->event, TML_DUMP_TID);
	const struct tml_thread *thread = tml_machine_thread(self->machine, tid);
	const union tml_value *address = tapped->fields[DUMP_TABLE];
	if (!thread || thread->pid == TML_UNKNOWN_ID)
		return;
	tml_map_remove(&self->strays, (uint32_t)tid);
	if (!address || !address->u)
		return;
	uint64_t other = tml_map_get(&self->table_owners, address->u);
	// The fork of a thread has told what it shares.
	if (thread->born_ns == TML_NO_TIME && other != owner_value(thread->pid)) {
		int32_t owner = tid == thread->pid ? tid : apart(tid);
		tml_descriptors_share(descriptors_of(self), other ? (int32_t)other : owner, owner);
	}
	tml_machine_ensure(self->machine, tml_map_set(&self->table_owners, address->u,
						      owner_value(owner_of(self, thread))));
}

static enum tml_file_kind kind_of(const char *name)
{
	return tml_after_prefix(name, "socket:") ? TML_FILE_SOCKET
	       : tml_after_prefix(name, "pipe:") ? TML_FILE_PIPE
	       : name[0] == '/'			 ? TML_FILE_PATH
						 : TML_FILE_OTHER;
}

static void on_dumped_file(void *context, const struct tml_tapped *tapped)
{
	struct tml_open_files *self = context;
	const union tml_value *const *fields = tapped->fields;
	uint64_t listed =
		fields[DUMP_TABLE] ? tml_map_get(&self->table_owners, fields[DUMP_TABLE]->u) : 0;
	if (!(listed || fields[DUMP_PID]) || !fields[DUMP_FD] || !fields[DUMP_NAME])
		return;
	int32_t owner = (int32_t)(listed ? listed : fields[DUMP_PID]->u);
	int32_t fd = (int32_t)fields[DUMP_FD]->i;
	uint32_t name = tml_open_files_intern(self, tml_value_text(fields[DUMP_NAME]));
	bool has_kind = fields[DUMP_KIND] && fields[DUMP_KIND]->u <= TML_FILE_OTHER;
	const struct tml_open_file file = {
		name,
		has_kind ? (uint8_t)fields[DUMP_KIND]->u
			 : kind_of(tml_intern_text(&self->names, name).data),
		fields[DUMP_FLAGS] && fields[DUMP_FLAGS]->u & TML_LINUX_O_CLOEXEC,
	};
	if ((name || has_kind) && !tml_descriptors_get(descriptors_of(self), owner, fd).name)
		learn(self, owner, fd, file);
}

static void on_table_record(void *context, const struct tml_tapped *tapped)
{
	struct tml_open_files *self = context;
	struct tml_table_record record;
	tml_record_read(&record, tapped->event.values);
	int32_t owner = (int32_t)record.owner;
	if (record.shares_with != TML_UNKNOWN_ID)
		tml_descriptors_share(descriptors_of(self), (int32_t)record.shares_with, owner);
	tml_machine_ensure(
		self->machine,
		tml_map_set(&self->table_owners, (uint64_t)record.file_table_address,
			    owner_value(owner)) &&
			(!record.is_stray || tml_map_set(&self->strays, (uint32_t)owner, 1)));
}

/** Returns one without `on_event` if the class is of no use. */
static struct tml_tap tap_for(const struct tml_event_class *class,
			      const struct tml_binding *binding)
{
	static const struct tml_tap dumped_thread = {
		on_dumped_thread,
		.fields = { { .name = "file_table_address" } },
	};
	static const struct tml_tap dumped_file = {
		on_dumped_file,
		.fields = { { .name = "file_table_address" },
			    { .name = "pid" },
			    { .name = "fd" },
			    { .name = "flags" },
			    { "filename", TML_TAP_TEXT },
			    { .name = "kind" } },
	};
	if (binding->op == TML_KOP_FORK || binding->op == TML_KOP_FREE)
		return (struct tml_tap){ .on_event =
						 binding->op == TML_KOP_FORK ? on_fork : on_free };
	if (binding->op == TML_KOP_EXEC)
		return (struct tml_tap){ .on_event = on_exec };
	if (binding->record == TML_RECORD_TABLE)
		return (struct tml_tap){ .on_event = on_table_record };
	if (binding->op == TML_KOP_DUMP)
		return dumped_thread;
	if (strcmp(class->name, "lttng_statedump_start") == 0)
		return (struct tml_tap){ .on_event = on_dump_start };
	if (strcmp(class->name, "lttng_statedump_end") == 0)
		return (struct tml_tap){ .on_event = on_dump_end };
	if (strcmp(class->name, "lttng_statedump_file_descriptor") == 0)
		return dumped_file;
	return (struct tml_tap){ 0 };
}

struct tml_error *tml_open_files_attach(struct tml_open_files *self, struct tml_machine *machine,
					const struct tml_source *source)
{
	self->machine = machine;
	for (size_t i = 0; i < source->class_count; i++) {
		struct tml_tap tap = tap_for(&source->classes[i], tml_machine_binding(machine, i));
		tap.context = self;
		if (tap.on_event)
			TML_TRY(tml_machine_tap(machine, source, i, &tap));
	}
	return NULL;
}

void tml_open_files_deinit(struct tml_open_files *self)
{
	tml_intern_deinit(&self->names);
	tml_descriptors_deinit(&self->descriptors);
	tml_map_deinit(&self->strays);
	tml_map_deinit(&self->table_owners);
	tml_map_deinit(&self->first_owners);
}

/** A table goes by the first of its owners that a dump meets. */
static int32_t first_owner(struct tml_open_files *self, int32_t owner)
{
	uintptr_t table = (uintptr_t)tml_descriptors_table(descriptors_of(self), owner);
	uint64_t first = tml_map_get(&self->first_owners, table);
	if (table && !first)
		tml_machine_ensure(self->machine,
				   tml_map_set(&self->first_owners, table, owner_value(owner)));
	return first ? (int32_t)first : owner;
}

int64_t tml_open_files_address(struct tml_open_files *self, const struct tml_thread *thread)
{
	return (int64_t)owner_value(first_owner(self, owner_of(self, thread)));
}

static void dump_files(struct tml_open_files *self, int32_t owner, int32_t pid,
		       struct tml_record_sink sink)
{
	const struct tml_map *table = tml_descriptors_table(&self->descriptors, owner);
	for (size_t i = 0; i < table->capacity; i++) {
		if (!table->entries[i].value)
			continue;
		int32_t fd = (int32_t)table->entries[i].key;
		struct tml_open_file file = tml_descriptors_get(&self->descriptors, owner, fd);
		if (!file.kind)
			continue;
		const struct tml_file_record record = {
			.file_table_address = (int64_t)owner_value(owner),
			.pid = pid,
			.fd = fd,
			.flags = file.closes_on_exec ? TML_LINUX_O_CLOEXEC : 0,
			.filename = tml_intern_text(&self->names, file.name),
			.kind = file.kind,
		};
		tml_record_put(sink, TML_RECORD_FILE, &record);
	}
}

/** @param told The set of owners that have been. */
static void dump_table(struct tml_open_files *self, int32_t owner, int32_t pid,
		       struct tml_map *told, struct tml_record_sink sink)
{
	if (!tml_descriptors_has_table(descriptors_of(self), owner) ||
	    tml_map_get(told, (uint32_t)owner))
		return;
	tml_machine_ensure(self->machine, tml_map_set(told, (uint32_t)owner, 1));
	int32_t first = first_owner(self, owner);
	const struct tml_table_record record = { owner, first, (int64_t)owner_value(owner),
						 (int64_t)tml_map_get(&self->strays,
								      (uint32_t)owner) };
	tml_record_put(sink, TML_RECORD_TABLE, &record);
	if (first == owner)
		dump_files(self, owner, pid, sink);
}

void tml_open_files_dump(struct tml_open_files *self, struct tml_record_sink sink)
{
	TML_AUTO(tml_map_deinit) struct tml_map told = { 0 };
	for (const struct tml_thread *thread = TAILQ_FIRST(&self->machine->all_threads); thread;
	     thread = TAILQ_NEXT(thread, all_link)) {
		int32_t pid = thread->pid == TML_UNKNOWN_ID ? thread->tid : thread->pid;
		dump_table(self, owner_of(self, thread), pid, &told, sink);
		dump_table(self, pid, pid, &told, sink);
	}
	// The cut may start within the tracer's own dump, whose files then go by these.
	for (size_t i = 0; self->is_in_dump && i < self->table_owners.capacity; i++) {
		struct tml_map_entry entry = self->table_owners.entries[i];
		if (entry.value)
			tml_record_put(sink, TML_RECORD_TABLE,
				       &(struct tml_table_record){ (int32_t)entry.value,
								   TML_UNKNOWN_ID,
								   (int64_t)entry.key, false });
	}
}
