#include "kernel/objects.h"

#include <arpa/inet.h>
#include <inttypes.h>

#include "kernel/tap.h"

// The traced kernel's numbers, which need not be this machine's.
enum {
	LINUX_O_CLOEXEC = 02000000,
	LINUX_F_DUPFD = 0,
	LINUX_F_SETFD = 2,
	LINUX_F_DUPFD_CLOEXEC = 1030,
	LINUX_AF_UNIX = 1,
	LINUX_AF_INET = 2,
	LINUX_AF_INET6 = 10,
	LINUX_SOCK_STREAM = 1,
	LINUX_SOCK_DGRAM = 2,
	LINUX_SOCK_TYPE_MASK = 0xf,
};

// The fields of the taps. An entry's start with its arguments.
// clang-format off
enum { ENTRY_PATH = TML_ARG_COUNT, RAW_ID = ENTRY_PATH, RAW_ARGUMENTS };
enum { EXIT_RETURN, EXIT_PAIR };
enum { PEER_PORT = ENTRY_PATH + 1, PEER_V4, PEER_V6 };
enum { DUMP_TABLE, DUMP_PID, DUMP_FD, DUMP_FLAGS, DUMP_NAME };
// clang-format on

struct tml_objects {
	struct tml_machine *machine;
	struct tml_descriptors descriptors;
	uint64_t hole_edges; // the machine's, when `descriptors` was last emptied
	bool has_closes;
	struct tml_map shapes;	     // by the machine's name of a call
	struct tml_map table_owners; // by the dump's address of a table: 1 more than a PID
	struct tml_intern names;
	struct tml_buf text;
};

/** Threads share their process's descriptors. One whose process is not known has its own. */
static int32_t owner_of(const struct tml_thread *thread)
{
	return thread->pid == TML_UNKNOWN_ID ? thread->tid : thread->pid;
}

/** Returns what is still known. */
static struct tml_descriptors *descriptors_of(struct tml_objects *self)
{
	const struct tml_machine *m = self->machine;
	if (tml_unlikely(self->hole_edges != m->hole_edges || m->open_holes.count ||
			 !self->has_closes)) {
		tml_descriptors_deinit(&self->descriptors);
		self->hole_edges = m->hole_edges;
	}
	tml_machine_ensure(self->machine, !self->descriptors.failed && !self->text.failed);
	return &self->descriptors;
}

static struct tml_descriptor look_up(struct tml_objects *self, const struct tml_thread *thread,
				     uint64_t argument)
{
	int32_t fd = (int32_t)argument;
	return (struct tml_descriptor){ fd, tml_descriptors_get(descriptors_of(self),
								owner_of(thread), fd) };
}

static void assign(struct tml_objects *self, const struct tml_thread *thread, int64_t fd,
		   struct tml_open_file file)
{
	tml_descriptors_set(descriptors_of(self), owner_of(thread), (int32_t)fd, file);
}

static uint32_t intern(struct tml_objects *self, struct tml_text name)
{
	uint32_t id = name.size ? tml_intern_add(&self->names, name) : 0;
	tml_machine_ensure(self->machine, id || !name.size);
	return id;
}

/** LTTng writes an empty path where its page was not in memory. */
static uint32_t path_name(struct tml_objects *self, const struct tml_object *object,
			  struct tml_text path)
{
	struct tml_descriptor folder = object->descriptor;
	if (!path.size || path.data[0] == '/' || !folder.file.name)
		return intern(self, path);
	struct tml_text start = tml_intern_text(&self->names, folder.file.name);
	self->text.size = 0;
	tml_buf_put(&self->text, start.data, start.size);
	if (start.data[start.size - 1] != '/')
		tml_buf_putc(&self->text, '/');
	tml_buf_put(&self->text, path.data, path.size);
	// The kernel's PATH_MAX does not bound a walk from folder to folder.
	return intern(self, self->text.size <= 4096 ? tml_buf_text(&self->text) : path);
}

static const char *protocol_name(const struct tml_object *object)
{
	uint32_t family = (uint32_t)object->arguments[TML_ARG_OTHER];
	uint64_t type = object->arguments[TML_ARG_FLAGS] & LINUX_SOCK_TYPE_MASK;
	if (family == LINUX_AF_INET || family == LINUX_AF_INET6)
		return type == LINUX_SOCK_STREAM  ? "TCP"
		       : type == LINUX_SOCK_DGRAM ? "UDP"
						  : "socket";
	return family == LINUX_AF_UNIX ? "Unix" : "socket";
}

/** The protocol of @p socket, and then the peer's address if the event has one. */
static struct tml_open_file connected(struct tml_objects *self, struct tml_open_file socket,
				      const struct tml_tapped *tapped)
{
	const char *old = socket.name ? tml_intern_text(&self->names, socket.name).data : "socket";
	self->text.size = 0;
	tml_buf_put(&self->text, old, strcspn(old, " :"));

	const union tml_value *port = tapped->fields[PEER_PORT];
	const union tml_value *v4 = tapped->fields[PEER_V4], *v6 = tapped->fields[PEER_V6];
	if (port && v4 && v4->u == 4) {
		tml_buf_printf(&self->text, " %u.%u.%u.%u:%u", (uint8_t)v4[1].u, (uint8_t)v4[2].u,
			       (uint8_t)v4[3].u, (uint8_t)v4[4].u, (uint16_t)port->u);
	} else if (port && v6 && v6->u == 8) {
		uint16_t groups[8];
		for (size_t i = 0; i < TML_COUNT(groups); i++)
			groups[i] = htons((uint16_t)v6[1 + i].u);
		char address[INET6_ADDRSTRLEN];
		tml_buf_printf(&self->text, " [%s]:%u",
			       inet_ntop(AF_INET6, groups, address, sizeof(address)),
			       (uint16_t)port->u);
	}
	return (struct tml_open_file){ intern(self, tml_buf_text(&self->text)), TML_FILE_SOCKET,
				       socket.closes_on_exec };
}

/** Another thread may be given a descriptor before its close returns, so that counts at once. */
static void begin_call(struct tml_objects *self, struct tml_thread *thread,
		       const struct tml_tapped *tapped, const union tml_value *path)
{
	struct tml_object *object = &thread->object;
	const uint64_t *arguments = object->arguments;
	switch (object->shape->action) {
	case TML_ACT_COPY:
		object->target = look_up(self, thread, arguments[TML_ARG_OTHER]);
		break;
	case TML_ACT_CONNECT:
		object->descriptor.file = connected(self, object->descriptor.file, tapped);
		assign(self, thread, object->descriptor.fd, object->descriptor.file);
		break;
	case TML_ACT_CLOSE:
		assign(self, thread, object->descriptor.fd, (struct tml_open_file){ 0 });
		break;
	case TML_ACT_CLOSE_RANGE: // forgetting those that it only marks is early, but not wrong
		tml_descriptors_close(descriptors_of(self), owner_of(thread),
				      (uint32_t)arguments[TML_ARG_FD],
				      (uint32_t)arguments[TML_ARG_OTHER], false);
		break;
	case TML_ACT_OPEN:
		object->descriptor = (struct tml_descriptor){
			-1, .file.name = path ? path_name(self, object, tml_value_text(path)) : 0
		};
		break;
	default:
		break;
	}
}

/** For a class that stands for many calls, and has their arguments in an array. */
static const struct tml_call_shape *raw_shape(const struct tml_objects *self, uint32_t call,
					      const union tml_value *id)
{
	const struct tml_call_shape *shape = tml_map_get_pointer(&self->shapes, call);
	return shape || !id ? shape
			    : tml_map_get_pointer(&self->shapes, ~(uint64_t)(uint32_t)id->u);
}

static struct tml_thread *caller_of(const struct tml_tapped *tapped)
{
	struct tml_thread *thread = tapped->event.cpu->current;
	return thread && !thread->is_idle ? thread : NULL;
}

static void on_entry(void *context, const struct tml_tapped *tapped)
{
	struct tml_objects *self = context;
	struct tml_thread *thread = caller_of(tapped);
	if (!thread)
		return;
	const union tml_value *raw = tapped->meaning ? NULL : tapped->fields[RAW_ARGUMENTS];
	const struct tml_call_shape *shape =
		raw ? raw_shape(self, thread->call, tapped->fields[RAW_ID]) : tapped->meaning;
	struct tml_object *object = &thread->object;
	*object = (struct tml_object){ shape, thread->call, self->machine->hole_edges,
				       .descriptor.fd = -1, .target.fd = -1 };
	if (!shape)
		return;
	for (size_t i = 0; i < TML_ARG_COUNT; i++) {
		const union tml_value *value = tapped->fields[i];
		if (raw && shape->arguments[i].name && shape->arguments[i].position < raw->u)
			value = raw + 1 + shape->arguments[i].position;
		object->arguments[i] = value ? value->u : 0;
		if (value && i == TML_ARG_FD && shape->action != TML_ACT_FUTEX)
			object->descriptor = look_up(self, thread, value->u);
	}
	begin_call(self, thread, tapped, raw ? NULL : tapped->fields[ENTRY_PATH]);
}

static void end_fcntl(struct tml_objects *self, const struct tml_thread *thread, int64_t result)
{
	const struct tml_object *object = &thread->object;
	struct tml_open_file file = object->descriptor.file;
	uint32_t command = (uint32_t)object->arguments[TML_ARG_OTHER];
	if (command == LINUX_F_SETFD) {
		file.closes_on_exec = object->arguments[TML_ARG_FLAGS] & 1;
		assign(self, thread, object->descriptor.fd, file);
	} else if (command == LINUX_F_DUPFD || command == LINUX_F_DUPFD_CLOEXEC) {
		file.closes_on_exec = command == LINUX_F_DUPFD_CLOEXEC;
		assign(self, thread, result, file);
	}
}

/** Returns what the descriptors that a call has made stand for. */
static struct tml_open_file made_by(struct tml_objects *self, const struct tml_object *object,
				    const struct tml_tapped *tapped)
{
	const struct tml_call_shape *shape = object->shape;
	struct tml_open_file file = object->descriptor.file;
	if (shape->action == TML_ACT_ACCEPT)
		file = connected(self, file, tapped);
	else if (shape->action == TML_ACT_SOCKET)
		file.name = intern(self, tml_text_of(protocol_name(object)));
	else if (shape->action == TML_ACT_MAKE)
		file.name = intern(self, tml_text_of(shape->made));
	if (shape->kind)
		file.kind = shape->kind;
	file.closes_on_exec = object->arguments[TML_ARG_FLAGS] & LINUX_O_CLOEXEC;
	return file;
}

static void on_return(void *context, const struct tml_tapped *tapped)
{
	struct tml_objects *self = context;
	struct tml_thread *thread = caller_of(tapped);
	const struct tml_call_shape *shape = thread ? thread->object.shape : NULL;
	if (!shape)
		return;
	const union tml_value *pair = tapped->fields[EXIT_PAIR];
	int64_t result = tapped->fields[EXIT_RETURN] ? tapped->fields[EXIT_RETURN]->i : -1;
	if (shape->action < TML_ACT_EXEC || result < 0 ||
	    thread->object.hole_edges != self->machine->hole_edges) {
		// It changed nothing, or this may be the exit of a later call.
	} else if (shape->action == TML_ACT_EXEC) {
		tml_descriptors_close(descriptors_of(self), owner_of(thread), 0, UINT32_MAX, true);
	} else if (shape->action == TML_ACT_FCNTL) {
		end_fcntl(self, thread, result);
	} else if (!shape->pair) {
		assign(self, thread, result, made_by(self, &thread->object, tapped));
	} else if (pair && pair->u == 2) {
		assign(self, thread, pair[1].i, made_by(self, &thread->object, tapped));
		assign(self, thread, pair[2].i, made_by(self, &thread->object, tapped));
	}
	thread->object.shape = NULL;
}

static void on_fork(void *context, const struct tml_tapped *tapped)
{
	struct tml_objects *self = context;
	int32_t tid = tml_event_id(tapped->event, TML_FORK_TID);
	const struct tml_thread *parent =
		tml_machine_thread(self->machine, tml_event_id(tapped->event, TML_FORK_PARENT_TID));
	const struct tml_thread *child = tml_machine_thread(self->machine, tid);
	tml_descriptors_forget(&self->descriptors, tid);
	// A child that may be a thread gets no copy, which its parent's closes would not reach.
	if (parent && child && child->pid == tid)
		tml_descriptors_inherit(descriptors_of(self), owner_of(parent), tid);
}

/** A process's first thread is freed last. */
static void on_free(void *context, const struct tml_tapped *tapped)
{
	struct tml_objects *self = context;
	int32_t tid = tml_event_id(tapped->event, TML_TASK_TID);
	if (!tml_machine_thread(self->machine, tid))
		tml_descriptors_forget(&self->descriptors, tid);
}

/** Since LTTng 2.12, the dump tells whose a table is before it lists that table's descriptors. */
static void on_dumped_thread(void *context, const struct tml_tapped *tapped)
{
	struct tml_objects *self = context;
	const union tml_value *table = tapped->fields[DUMP_TABLE], *pid = tapped->fields[DUMP_PID];
	if (table && pid)
		tml_machine_ensure(self->machine, tml_map_set(&self->table_owners, table->u,
							      (uint64_t)(uint32_t)pid->u + 1));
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
	struct tml_objects *self = context;
	const union tml_value *const *fields = tapped->fields;
	uint64_t owner = fields[DUMP_PID] ? (uint64_t)(uint32_t)fields[DUMP_PID]->u + 1
			 : fields[DUMP_TABLE]
				 ? tml_map_get(&self->table_owners, fields[DUMP_TABLE]->u)
				 : 0;
	if (!owner || !fields[DUMP_FD] || !fields[DUMP_NAME])
		return;
	int32_t pid = (int32_t)(owner - 1), fd = (int32_t)fields[DUMP_FD]->i;
	uint32_t name = intern(self, tml_value_text(fields[DUMP_NAME]));
	if (name && !tml_descriptors_get(descriptors_of(self), pid, fd).name)
		tml_descriptors_set(
			descriptors_of(self), pid, fd,
			(struct tml_open_file){
				name, kind_of(tml_intern_text(&self->names, name).data),
				fields[DUMP_FLAGS] && fields[DUMP_FLAGS]->u & LINUX_O_CLOEXEC });
}

static void want_peer(struct tml_tap *tap, const char *port)
{
	tap->fields[PEER_PORT] = (struct tml_tap_field){ port, TML_TAP_INTEGER };
	tap->fields[PEER_V4] = (struct tml_tap_field){ "v4addr", TML_TAP_INTEGERS };
	tap->fields[PEER_V6] = (struct tml_tap_field){ "v6addr", TML_TAP_INTEGERS };
}

static struct tml_tap entry_tap(const struct tml_call_shape *shape)
{
	struct tml_tap tap = { on_entry, .meaning = shape };
	for (size_t i = 0; i < TML_ARG_COUNT; i++)
		tap.fields[i].name = shape->arguments[i].name;
	if (shape->action == TML_ACT_OPEN)
		tap.fields[ENTRY_PATH] =
			(struct tml_tap_field){ shape->arguments[TML_ARG_OTHER].name,
						TML_TAP_TEXT };
	if (shape->action == TML_ACT_CONNECT)
		want_peer(&tap, "dport");
	return tap;
}

static struct tml_tap exit_tap(const struct tml_call_shape *shape)
{
	struct tml_tap tap = { on_return, .fields[EXIT_RETURN].name = "ret" };
	if (shape)
		tap.fields[EXIT_PAIR] = (struct tml_tap_field){ shape->pair, TML_TAP_INTEGERS };
	if (shape && shape->action == TML_ACT_ACCEPT)
		want_peer(&tap, "sport");
	return tap;
}

/** Returns one without `on_event` if the class is of no use. */
static struct tml_tap tap_for(struct tml_objects *self, const struct tml_event_class *class,
			      const struct tml_binding *binding)
{
	static const struct tml_tap raw = {
		on_entry,
		.fields = { [RAW_ID].name = "id", [RAW_ARGUMENTS] = { "args", TML_TAP_INTEGERS } },
	};
	static const struct tml_tap dumped_thread = {
		on_dumped_thread,
		.fields = { { .name = "file_table_address" }, { .name = "pid" } },
	};
	static const struct tml_tap dumped_file = {
		on_dumped_file,
		.fields = { { .name = "file_table_address" },
			    { .name = "pid" },
			    { .name = "fd" },
			    { .name = "flags" },
			    { "filename", TML_TAP_TEXT } },
	};
	const struct tml_call_shape *shape = tml_map_get_pointer(&self->shapes, binding->name);
	bool is_for_any_call =
		!binding->name ||
		!strcmp(tml_machine_name(self->machine, binding->name).data, "unknown");
	if (binding->op == TML_KOP_CALL_ENTRY) {
		self->has_closes |= shape ? shape->action == TML_ACT_CLOSE : !binding->name;
		if (shape || is_for_any_call)
			return shape ? entry_tap(shape) : raw;
	}
	if (binding->op == TML_KOP_CALL_EXIT &&
	    (shape ? shape->action >= TML_ACT_EXEC : is_for_any_call))
		return exit_tap(shape);
	if (binding->op == TML_KOP_FORK || binding->op == TML_KOP_FREE)
		return (struct tml_tap){ .on_event =
						 binding->op == TML_KOP_FORK ? on_fork : on_free };
	if (binding->op == TML_KOP_DUMP)
		return dumped_thread;
	if (strcmp(class->name, "lttng_statedump_file_descriptor") == 0)
		return dumped_file;
	return (struct tml_tap){ 0 };
}

static void drop_objects(struct tml_objects **objects)
{
	tml_objects_destroy(*objects);
}

struct tml_error *tml_objects_create(struct tml_machine *machine, const struct tml_source *source,
				     struct tml_objects **ret)
{
	TML_AUTO(drop_objects) struct tml_objects *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	self->machine = machine;
	for (const struct tml_call_shape *shape = tml_call_shapes; shape->name; shape++) {
		uint32_t name = tml_intern_add(&machine->names, tml_text_of(shape->name));
		if (!name || !tml_map_set_pointer(&self->shapes, name, shape) ||
		    (shape->number &&
		     !tml_map_set_pointer(&self->shapes, ~(uint64_t)shape->number, shape)))
			return tml_error_nomem();
	}
	for (size_t i = 0; i < source->class_count; i++) {
		struct tml_tap tap =
			tap_for(self, &source->classes[i], tml_machine_binding(machine, i));
		tap.context = self;
		if (tap.on_event)
			TML_TRY(tml_machine_tap(machine, source, i, &tap));
	}
	*ret = TML_TAKE(self);
	return NULL;
}

void tml_objects_destroy(struct tml_objects *objects)
{
	if (!objects)
		return;
	tml_descriptors_deinit(&objects->descriptors);
	tml_map_deinit(&objects->shapes);
	tml_map_deinit(&objects->table_owners);
	tml_intern_deinit(&objects->names);
	tml_buf_deinit(&objects->text);
	free(objects);
}

struct tml_text tml_objects_name(struct tml_objects *objects, struct tml_descriptor descriptor)
{
	if (descriptor.file.name || descriptor.fd < 0)
		return tml_intern_text(&objects->names, descriptor.file.name);
	objects->text.size = 0;
	tml_buf_printf(&objects->text, "fd %" PRId32, descriptor.fd);
	return tml_buf_text(&objects->text);
}

struct tml_text tml_objects_describe(struct tml_objects *objects, const struct tml_thread *thread)
{
	const struct tml_object *object = tml_thread_object(thread);
	if (!object)
		return tml_text_of("");
	if (object->shape->action != TML_ACT_FUTEX || !object->arguments[TML_ARG_FD])
		return tml_objects_name(objects, object->descriptor);
	objects->text.size = 0;
	tml_buf_printf(&objects->text, "futex 0x%" PRIx64, object->arguments[TML_ARG_FD]);
	return tml_buf_text(&objects->text);
}

bool tml_objects_have_names(const struct tml_objects *objects)
{
	return objects->has_closes;
}
