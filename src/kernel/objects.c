#include "kernel/objects.h"

#include <arpa/inet.h>
#include <inttypes.h>

#include "kernel/open_files.h"
#include "kernel/tap.h"

// The traced kernel's numbers, which need not be this machine's.
enum {
	LINUX_CLOSE_RANGE_UNSHARE = 2,
	LINUX_F_DUPFD = 0,
	LINUX_F_SETFD = 2,
	LINUX_F_DUPFD_CLOEXEC = 1030,
	LINUX_AF_UNIX = 1,
	LINUX_AF_INET = 2,
	LINUX_AF_INET6 = 10,
	LINUX_SOCK_STREAM = 1,
	LINUX_SOCK_DGRAM = 2,
	LINUX_SOCK_TYPE_MASK = 0xf,
	LINUX_PATH_MAX = 4096,
};

// The fields of the taps. An entry's start with its arguments.
// clang-format off
enum { ENTRY_PATH = TML_ARG_COUNT, RAW_ID = ENTRY_PATH, RAW_ARGUMENTS };
enum { EXIT_RETURN, EXIT_PAIR };
enum { PEER_PORT = ENTRY_PATH + 1, PEER_V4, PEER_V6 };
// clang-format on

struct tml_objects {
	struct tml_machine *machine;
	struct tml_open_files files;
	bool has_seen_close;
	struct tml_map shapes; // by the machine's name of a call, or the complement of its number
	struct tml_buf text;
};

static struct tml_object *object_of(const struct tml_objects *self, const struct tml_thread *thread)
{
	return tml_thread_annex(thread, self->machine->object_annex);
}

/** The name that was put together in `text`. */
static struct tml_text made_text(struct tml_objects *self)
{
	tml_machine_ensure(self->machine, !self->text.failed);
	return tml_buf_text(&self->text);
}

static uint32_t intern_text(struct tml_objects *self)
{
	return tml_open_files_intern(&self->files, made_text(self));
}

/** LTTng writes an empty path where its page was not in memory. */
static uint32_t path_name(struct tml_objects *self, const struct tml_object *object,
			  struct tml_text path)
{
	struct tml_descriptor folder = object->descriptor;
	if (!path.size || path.data[0] == '/' || !folder.file.name)
		return tml_open_files_intern(&self->files, path);
	struct tml_text start = tml_intern_text(&self->files.names, folder.file.name);
	self->text.size = 0;
	tml_buf_put(&self->text, start.data, start.size);
	if (start.data[start.size - 1] != '/')
		tml_buf_putc(&self->text, '/');
	tml_buf_put(&self->text, path.data, path.size);
	// The kernel's PATH_MAX does not bound a walk from folder to folder.
	return self->text.size <= LINUX_PATH_MAX ? intern_text(self)
						 : tml_open_files_intern(&self->files, path);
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
	const char *old =
		socket.name ? tml_intern_text(&self->files.names, socket.name).data : "socket";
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
	return (struct tml_open_file){ intern_text(self), TML_FILE_SOCKET, socket.closes_on_exec };
}

/** Another thread may be given a descriptor before its close returns, so that counts at once. */
static void begin_call(struct tml_objects *self, struct tml_thread *thread,
		       const struct tml_tapped *tapped, const union tml_value *path)
{
	struct tml_object *object = object_of(self, thread);
	const uint64_t *arguments = object->arguments;
	switch (object->shape->action) {
	case TML_ACT_COPY:
		object->target =
			tml_open_files_get(&self->files, thread, (int32_t)arguments[TML_ARG_OTHER]);
		break;
	case TML_ACT_CONNECT:
		object->descriptor.file = connected(self, object->descriptor.file, tapped);
		tml_open_files_set(&self->files, thread, object->descriptor.fd,
				   object->descriptor.file);
		break;
	case TML_ACT_CLOSE:
		tml_open_files_close(&self->files, thread, object->descriptor.fd);
		break;
	case TML_ACT_CLOSE_RANGE: // forgetting those that it only marks is early, but not wrong
		if (arguments[TML_ARG_FLAGS] & LINUX_CLOSE_RANGE_UNSHARE)
			tml_open_files_unshare(&self->files, thread);
		tml_open_files_close_range(&self->files, thread, (uint32_t)arguments[TML_ARG_FD],
					   (uint32_t)arguments[TML_ARG_OTHER]);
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
static const struct tml_call_shape *raw_shape(const struct tml_objects *self,
					      const struct tml_tapped *tapped)
{
	const union tml_value *id = tapped->fields[RAW_ID];
	if (!id)
		return NULL;
	const struct tml_call_shape *shape =
		tml_event_has(tapped->event, TML_CALL_NUMBER)
			? tml_objects_shape(self, tml_machine_call_name(self->machine,
									tapped->event.cpu->current,
									id->i))
			: NULL;
	return shape ? shape : tml_map_get_pointer(&self->shapes, ~(uint64_t)(uint32_t)id->u);
}

static struct tml_thread *caller_of(const struct tml_tapped *tapped)
{
	struct tml_thread *thread = tapped->event.cpu->current;
	return thread && !thread->is_idle ? thread : NULL;
}

/** Returns NULL if the event does not have it. */
static const union tml_value *argument_of(const struct tml_tapped *tapped,
					  const struct tml_call_shape *shape,
					  enum tml_call_argument which)
{
	if (tapped->meaning)
		return tapped->fields[which];
	const union tml_value *raw = tapped->fields[RAW_ARGUMENTS];
	unsigned position = shape->arguments[which].position;
	return raw && shape->arguments[which].name && position < raw->u ? raw + 1 + position : NULL;
}

static void on_entry(void *context, const struct tml_tapped *tapped)
{
	struct tml_objects *self = context;
	struct tml_thread *thread = caller_of(tapped);
	const struct tml_call_shape *shape =
		tapped->meaning ? tapped->meaning : raw_shape(self, tapped);
	if (shape && shape->action == TML_ACT_CLOSE) {
		const union tml_value *fd = argument_of(tapped, shape, TML_ARG_FD);
		self->has_seen_close = true;
		if (!thread && fd)
			tml_open_files_close(&self->files, NULL, (int32_t)fd->i);
	}
	if (!thread)
		return;
	struct tml_object *object = object_of(self, thread);
	*object = (struct tml_object){ shape, thread->call, self->machine->hole_edges,
				       .descriptor.fd = -1, .target.fd = -1 };
	if (!shape)
		return;
	for (enum tml_call_argument each = 0; each < TML_ARG_COUNT; each++) {
		const union tml_value *value = argument_of(tapped, shape, each);
		object->arguments[each] = value ? value->u : 0;
		if (value && each == TML_ARG_FD && shape->action != TML_ACT_FUTEX)
			object->descriptor =
				tml_open_files_get(&self->files, thread, (int32_t)value->u);
	}
	begin_call(self, thread, tapped, tapped->meaning ? tapped->fields[ENTRY_PATH] : NULL);
}

static void end_fcntl(struct tml_objects *self, const struct tml_thread *thread, int64_t result)
{
	const struct tml_object *object = object_of(self, thread);
	struct tml_open_file file = object->descriptor.file;
	uint32_t command = (uint32_t)object->arguments[TML_ARG_OTHER];
	if (command == LINUX_F_SETFD) {
		file.closes_on_exec = object->arguments[TML_ARG_FLAGS] & 1;
		tml_open_files_set(&self->files, thread, object->descriptor.fd, file);
	} else if (command == LINUX_F_DUPFD || command == LINUX_F_DUPFD_CLOEXEC) {
		file.closes_on_exec = command == LINUX_F_DUPFD_CLOEXEC;
		tml_open_files_set(&self->files, thread, (int32_t)result, file);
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
		file.name = tml_open_files_intern(&self->files, tml_text_of(protocol_name(object)));
	else if (shape->action == TML_ACT_MAKE)
		file.name = tml_open_files_intern(&self->files, tml_text_of(shape->made));
	if (shape->kind)
		file.kind = shape->kind;
	file.closes_on_exec =
		shape->hides_flags || object->arguments[TML_ARG_FLAGS] & TML_LINUX_O_CLOEXEC;
	return file;
}

static void on_return(void *context, const struct tml_tapped *tapped)
{
	struct tml_objects *self = context;
	struct tml_thread *thread = caller_of(tapped);
	struct tml_object *object = thread ? object_of(self, thread) : NULL;
	const struct tml_call_shape *shape = object ? object->shape : NULL;
	if (!shape)
		return;
	const union tml_value *pair = tapped->fields[EXIT_PAIR];
	int64_t result = tapped->fields[EXIT_RETURN] ? tapped->fields[EXIT_RETURN]->i : -1;
	if (shape->action < TML_ACT_EXEC || result < 0 ||
	    object->hole_edges != self->machine->hole_edges) {
		// It changed nothing, or this may be the exit of a later call.
	} else if (shape->action == TML_ACT_EXEC) {
		tml_open_files_exec(&self->files, thread->tid, thread->tid);
	} else if (shape->action == TML_ACT_UNSHARE) {
		if (object->arguments[TML_ARG_FLAGS] & TML_LINUX_CLONE_FILES)
			tml_open_files_unshare(&self->files, thread);
	} else if (shape->action == TML_ACT_FCNTL) {
		end_fcntl(self, thread, (int32_t)result);
	} else if (!shape->pair) {
		if (shape->action == TML_ACT_DUP)
			tml_open_files_close(&self->files, thread, (int32_t)result);
		tml_open_files_set(&self->files, thread, (int32_t)result,
				   made_by(self, object, tapped));
	} else if (pair && pair->u == 2) {
		tml_open_files_set(&self->files, thread, (int32_t)pair[1].i,
				   made_by(self, object, tapped));
		tml_open_files_set(&self->files, thread, (int32_t)pair[2].i,
				   made_by(self, object, tapped));
	}
	object->shape = NULL;
}

static struct tml_descriptor restored(struct tml_objects *self, int64_t fd, struct tml_text name,
				      int64_t kind)
{
	return (struct tml_descriptor){
		(int32_t)fd, .file.name = tml_open_files_intern(&self->files, name),
		.file.kind = (uint64_t)kind <= TML_FILE_OTHER ? (uint8_t)kind : 0
	};
}

static void on_object_record(void *context, const struct tml_tapped *tapped)
{
	struct tml_objects *self = context;
	struct tml_object_record record;
	tml_record_read(&record, tapped->event.values);
	struct tml_thread *thread = tml_machine_thread(self->machine, (int32_t)record.tid);
	if (!thread)
		return;
	struct tml_object *object = object_of(self, thread);
	*object = (struct tml_object){
		tml_objects_shape(self, tml_intern_find(&self->machine->names, record.shape)),
		thread->call,
		(uint64_t)record.hole_edges,
		{ (uint64_t)record.fd_argument, (uint64_t)record.other_argument,
		  (uint64_t)record.flags_argument },
		restored(self, record.fd, record.file, record.kind),
		restored(self, record.target_fd, record.target_file, record.target_kind),
	};
	object->descriptor.file.closes_on_exec = record.closes_on_exec;
}

static void on_files_record(void *context, const struct tml_tapped *tapped)
{
	struct tml_files_record record;
	tml_record_read(&record, tapped->event.values);
	((struct tml_objects *)context)->has_seen_close = record.has_seen_close;
}

static void want_peer(struct tml_tap *tap, const char *port)
{
	tap->fields[PEER_PORT] = (struct tml_tap_field){ port, TML_TAP_INTEGER };
	tap->fields[PEER_V4] = (struct tml_tap_field){ "v4addr", TML_TAP_INTEGERS };
	tap->fields[PEER_V6] = (struct tml_tap_field){ "v6addr", TML_TAP_INTEGERS };
}

static struct tml_tap entry_tap(const struct tml_event_class *class,
				const struct tml_call_shape *shape)
{
	struct tml_tap tap = { on_entry, .meaning = shape };
	for (size_t i = 0; i < TML_ARG_COUNT; i++)
		tap.fields[i].name = shape->arguments[i].name;
	if (shape->action == TML_ACT_OPEN)
		tap.fields[ENTRY_PATH] =
			(struct tml_tap_field){ shape->arguments[TML_ARG_OTHER].name,
						TML_TAP_TEXT };
	if (shape->action == TML_ACT_CLONE &&
	    !tml_tap_find_field(class, tap.fields[TML_ARG_FLAGS]).type)
		tap.fields[TML_ARG_FLAGS].name = "flags"; // in LTTng's own version for x86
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
	const struct tml_call_shape *shape = tml_map_get_pointer(&self->shapes, binding->name);
	bool is_for_any_call =
		!binding->name ||
		!strcmp(tml_machine_name(self->machine, binding->name).data, "unknown");
	if (binding->op == TML_KOP_CALL_ENTRY) {
		self->files.has_closes |= shape ? shape->action == TML_ACT_CLOSE : !binding->name;
		if (shape || is_for_any_call)
			return shape ? entry_tap(class, shape) : raw;
	}
	if (binding->op == TML_KOP_CALL_EXIT &&
	    (shape ? shape->action >= TML_ACT_EXEC : is_for_any_call))
		return exit_tap(shape);
	if (binding->record == TML_RECORD_OBJECT)
		return (struct tml_tap){ .on_event = on_object_record };
	if (binding->record == TML_RECORD_FILES)
		return (struct tml_tap){ .on_event = on_files_record };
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
	machine->object_annex = tml_machine_add_annex(machine, sizeof(struct tml_object));
	TML_TRY(tml_open_files_attach(&self->files, machine, source));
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
	tml_open_files_deinit(&objects->files);
	tml_map_deinit(&objects->shapes);
	tml_buf_deinit(&objects->text);
	free(objects);
}

struct tml_text tml_objects_name(struct tml_objects *objects, struct tml_descriptor descriptor)
{
	if (descriptor.file.name || descriptor.fd < 0)
		return tml_intern_text(&objects->files.names, descriptor.file.name);
	objects->text.size = 0;
	tml_buf_printf(&objects->text, "fd %" PRId32, descriptor.fd);
	return made_text(objects);
}

struct tml_text tml_objects_describe(struct tml_objects *objects, const struct tml_thread *thread)
{
	const struct tml_object *object = tml_thread_object(objects->machine, thread);
	if (!object)
		return tml_text_of("");
	if (object->shape->action != TML_ACT_FUTEX || !object->arguments[TML_ARG_FD])
		return tml_objects_name(objects, object->descriptor);
	objects->text.size = 0;
	tml_buf_printf(&objects->text, "futex 0x%" PRIx64, object->arguments[TML_ARG_FD]);
	return made_text(objects);
}

const struct tml_call_shape *tml_objects_shape(const struct tml_objects *objects, uint32_t call)
{
	return tml_map_get_pointer(&objects->shapes, call);
}

void tml_objects_warn(const struct tml_objects *objects, const struct tml_monitor *monitor)
{
	bool has_seen_all = objects->machine->spec.range.end_ns > objects->machine->bounds.last_ns;
	if (has_seen_all && !objects->has_seen_close && objects->files.names.texts.count)
		tml_warn(monitor,
			 "%s: the trace has no call to close, so %s; record all system calls",
			 objects->machine->dialect.recording->path,
			 objects->files.has_closes
				 ? "a file's name may have outlasted its descriptor"
				 : "no file is named");
}

int64_t tml_objects_table_address(struct tml_objects *objects, const struct tml_thread *thread)
{
	return tml_open_files_address(&objects->files, thread);
}

void tml_objects_dump(struct tml_objects *objects, struct tml_record_sink sink)
{
	tml_record_put(sink, TML_RECORD_FILES,
		       &(struct tml_files_record){ objects->has_seen_close });
	tml_open_files_dump(&objects->files, sink);
	const struct tml_intern *names = &objects->files.names;
	for (const struct tml_thread *thread = TAILQ_FIRST(&objects->machine->all_threads); thread;
	     thread = TAILQ_NEXT(thread, all_link)) {
		const struct tml_object *object = tml_thread_object(objects->machine, thread);
		if (!object)
			continue;
		const struct tml_object_record record = {
			.tid = thread->handle,
			.shape = tml_text_of(object->shape->name),
			.hole_edges = (int64_t)object->hole_edges,
			.fd_argument = (int64_t)object->arguments[TML_ARG_FD],
			.other_argument = (int64_t)object->arguments[TML_ARG_OTHER],
			.flags_argument = (int64_t)object->arguments[TML_ARG_FLAGS],
			.fd = object->descriptor.fd,
			.file = tml_intern_text(names, object->descriptor.file.name),
			.kind = object->descriptor.file.kind,
			.closes_on_exec = object->descriptor.file.closes_on_exec,
			.target_fd = object->target.fd,
			.target_file = tml_intern_text(names, object->target.file.name),
			.target_kind = object->target.file.kind,
		};
		tml_record_put(sink, TML_RECORD_OBJECT, &record);
	}
}
