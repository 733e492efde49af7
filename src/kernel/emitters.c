#include "kernel/emitters.h"

#include <xxhash.h>

#include "kernel/needs.h"

// PROC_PID_INIT_INO in the kernel's include/linux/proc_ns.h.
#define ROOT_PID_NAMESPACE UINT64_C(0xEFFFFFFC)

/** What an event's contexts say of its thread. */
struct claim {
	int32_t vtid, vpid;
	uint64_t pid_ns; // or 0
	struct tml_text name;
	uint64_t alias;
};

static struct tml_field context(const struct tml_event_class *class, const char *name, bool is_text)
{
	struct tml_field field = tml_class_context(class, name);
	bool fits = field.type &&
		    (is_text ? field.type->kind == TML_TYPE_TEXT : tml_type_is_integer(field.type));
	return fits ? field : (struct tml_field){ 0 };
}

struct tml_emitter_fields tml_emitter_fields_of(const struct tml_event_class *class)
{
	const char *host = tml_recording_property(class->recording, "hostname");
	struct tml_field pid = context(class, "pid", false);
	return (struct tml_emitter_fields){
		.class = class,
		.tid = context(class, "tid", false),
		.vtid = context(class, "vtid", false),
		.pid = pid.type ? pid : context(class, "vpid", false),
		.pid_ns = context(class, "pid_ns", false),
		.name = context(class, "procname", true),
		.host = host ? XXH3_64bits(host, strlen(host)) : 0,
	};
}

static int32_t id_in(const struct tml_emitter_fields *fields, struct tml_field field,
		     const union tml_value *values)
{
	return field.type ? (int32_t)tml_field_locate(fields->class, field, values)->i
			  : TML_UNKNOWN_ID;
}

static struct tml_text name_in(const struct tml_emitter_fields *fields,
			       const union tml_value *values)
{
	return fields->name.type
		       ? tml_value_text(tml_field_locate(fields->class, fields->name, values))
		       : (struct tml_text){ "", 0 };
}

static struct claim claim_of(const struct tml_emitter_fields *fields, const union tml_value *values)
{
	struct claim claim = { id_in(fields, fields->vtid, values),
			       id_in(fields, fields->pid, values),
			       .name = name_in(fields, values) };
	if (fields->pid_ns.type)
		claim.pid_ns = tml_field_locate(fields->class, fields->pid_ns, values)->u;
	const uint64_t parts[] = { fields->host, claim.pid_ns, (uint32_t)claim.vpid,
				   (uint32_t)claim.vtid };
	claim.alias = XXH3_64bits(parts, sizeof(parts)) | 1;
	return claim;
}

static struct tml_emitter *add(struct tml_emitters *self, struct tml_map *map, uint64_t key)
{
	struct tml_emitter *emitter = tml_arena_alloc(&self->arena, sizeof(*emitter));
	if (!emitter || !tml_map_set_pointer(map, key, emitter)) {
		self->failed = true;
		return NULL;
	}
	*emitter = (struct tml_emitter){ ++self->count, TML_UNKNOWN_ID, .pid = TML_UNKNOWN_ID };
	return emitter;
}

const struct tml_thread *tml_emitters_thread(const struct tml_emitters *emitters,
					     const struct tml_emitter *emitter)
{
	const struct tml_thread *thread =
		emitter ? tml_machine_thread(emitters->machine, emitter->tid) : NULL;
	bool is_successor = thread && emitter->is_confirmed && thread->born_ns != emitter->born_ns;
	return is_successor ? NULL : thread;
}

/** The emitter that is known to be the present holder of @p tid, or NULL. */
static struct tml_emitter *holder_of(const struct tml_emitters *self, int32_t tid, uint64_t key)
{
	struct tml_emitter *emitter = tml_map_get_pointer(&self->by_tid, key);
	const struct tml_thread *thread = tml_machine_thread(self->machine, tid);
	return emitter && (!thread || thread->born_ns == emitter->born_ns) ? emitter : NULL;
}

static struct tml_emitter *confirm(const struct tml_emitters *self, struct tml_emitter *emitter,
				   int32_t tid, int32_t pid)
{
	const struct tml_thread *thread = tml_machine_thread(self->machine, tid);
	if (!emitter)
		return NULL;
	emitter->is_confirmed = true;
	emitter->tid = tid;
	emitter->pid = thread && thread->pid != TML_UNKNOWN_ID ? thread->pid : pid;
	emitter->born_ns = thread ? thread->born_ns : TML_NO_TIME;
	return emitter;
}

static struct tml_emitter *find_by_tid(struct tml_emitters *self, int32_t tid, int32_t pid,
				       int32_t cpu)
{
	// Each CPU has an idle thread of its own.
	uint64_t key = tid ? (uint32_t)tid : UINT64_C(1) << 32 | (uint32_t)cpu;
	struct tml_emitter *emitter = holder_of(self, tid, key);
	return confirm(self, emitter ? emitter : add(self, &self->by_tid, key), tid, pid);
}

static bool bears_name(const struct tml_emitters *self, const struct tml_thread *thread,
		       const struct claim *claim)
{
	return claim->name.size &&
	       tml_text_equal(claim->name, tml_machine_name(self->machine, thread->name));
}

/**
 * The tracer notes the CPU before the time, and the clocks of two traces differ a little. So next
 * to a switch, the thread on the event's CPU may be a bystander. Returns NULL for one.
 */
static const struct tml_thread *writer_on(const struct tml_emitters *self, int32_t cpu,
					  const struct claim *claim)
{
	const struct tml_thread *current = tml_machine_current(self->machine, cpu);
	if (!current || current->is_idle)
		return NULL;
	if (current->handle == claim->vtid)
		return current;
	if (claim->pid_ns == ROOT_PID_NAMESPACE)
		return NULL;
	const struct tml_emitter *holder =
		holder_of(self, current->handle, (uint32_t)current->handle);
	if (holder && holder->alias)
		return holder->alias == claim->alias ? current : NULL;

	const struct tml_thread *namesake = tml_machine_thread(self->machine, claim->vtid);
	if (namesake && namesake->pid == claim->vpid && bears_name(self, namesake, claim))
		return NULL;
	const struct tml_emitter *known = tml_map_get_pointer(&self->by_alias, claim->alias);
	const struct tml_thread *rival =
		known && known->is_confirmed ? tml_emitters_thread(self, known) : NULL;
	if (!rival || rival->died_ns != TML_NO_TIME)
		return current;
	// It is a second container with the same numbers only if nothing speaks against that.
	bool is_other = rival->handle == claim->vtid || bears_name(self, rival, claim);
	return is_other && claim->name.size && !bears_name(self, current, claim) ? NULL : current;
}

static struct tml_emitter *find_running(struct tml_emitters *self, const struct tml_thread *thread,
					const struct claim *claim)
{
	uint64_t key = (uint32_t)thread->handle;
	struct tml_emitter *emitter = holder_of(self, thread->handle, key);
	if (!emitter || emitter->alias != claim->alias) {
		struct tml_emitter *known = tml_map_get_pointer(&self->by_alias, claim->alias);
		const struct tml_thread *rival =
			known && known->is_confirmed ? tml_emitters_thread(self, known) : NULL;
		if (known && !known->is_confirmed)
			emitter = known;
		else if (!emitter || emitter->alias)
			emitter = add(self, &self->by_tid, key);
		if (!emitter)
			return NULL;
		emitter->alias = claim->alias;
		emitter->is_alias_shared = rival && rival->died_ns == TML_NO_TIME;
		self->failed |= !tml_map_set_pointer(&self->by_tid, key, emitter) ||
				!tml_map_set_pointer(&self->by_alias, claim->alias, emitter);
	}
	bool is_contained = thread->handle != claim->vtid;
	self->has_containers |= is_contained;
	return confirm(self, emitter, thread->handle, is_contained ? TML_UNKNOWN_ID : claim->vpid);
}

/** Whether the `vtid` may stand for the TID, while the scheduler has not shown the thread. */
static bool is_credible(const struct tml_emitters *self, const struct claim *claim)
{
	if (!tml_dialect_meets(&self->machine->dialect, TML_NEED_SWITCHES))
		return true;
	if (claim->pid_ns)
		return claim->pid_ns == ROOT_PID_NAMESPACE;
	const struct tml_thread *namesake = tml_machine_thread(self->machine, claim->vtid);
	if (!namesake)
		return !self->has_containers;
	bool has_pids = namesake->pid != TML_UNKNOWN_ID && claim->vpid != TML_UNKNOWN_ID;
	if (has_pids && namesake->pid != claim->vpid)
		return false;
	return claim->name.size && namesake->name ? bears_name(self, namesake, claim)
						  : !self->has_containers;
}

static struct tml_emitter *find_by_alias(struct tml_emitters *self, const struct claim *claim)
{
	struct tml_emitter *emitter = tml_map_get_pointer(&self->by_alias, claim->alias);
	if (emitter && emitter->is_confirmed && tml_emitters_thread(self, emitter))
		return emitter->is_alias_shared ? NULL : emitter;
	if (!emitter || emitter->is_confirmed)
		emitter = add(self, &self->by_alias, claim->alias);
	if (!emitter)
		return NULL;
	bool is_known = is_credible(self, claim);
	emitter->alias = claim->alias;
	emitter->tid = is_known ? claim->vtid : TML_UNKNOWN_ID;
	emitter->pid = is_known ? claim->vpid : TML_UNKNOWN_ID;
	return emitter;
}

const struct tml_emitter *tml_emitters_find(struct tml_emitters *emitters,
					    const struct tml_emitter_fields *fields,
					    const union tml_value *values, int32_t cpu)
{
	if (fields->tid.type) {
		int32_t tid = id_in(fields, fields->tid, values);
		if (tid >= 0) // perf has -1 for a thread that is exiting
			return find_by_tid(emitters, tid, id_in(fields, fields->pid, values), cpu);
	}
	// The kernel's own events are in order with its switches.
	const struct tml_thread *thread = tml_machine_current(emitters->machine, cpu);
	if (thread && (!fields->vtid.type ||
		       fields->class->recording == emitters->machine->dialect.recording))
		return find_by_tid(emitters, thread->handle, TML_UNKNOWN_ID, cpu);
	if (!fields->vtid.type)
		return NULL;
	const struct claim claim = claim_of(fields, values);
	thread = writer_on(emitters, cpu, &claim);
	return thread ? find_running(emitters, thread, &claim) : find_by_alias(emitters, &claim);
}

struct tml_text tml_emitters_name(const struct tml_emitters *emitters,
				  const struct tml_emitter *emitter,
				  const struct tml_emitter_fields *fields,
				  const union tml_value *values)
{
	struct tml_text name = name_in(fields, values);
	const struct tml_thread *thread = name.size ? NULL : tml_emitters_thread(emitters, emitter);
	return thread ? tml_machine_name(emitters->machine, thread->name) : name;
}

void tml_emitters_deinit(struct tml_emitters *emitters)
{
	tml_map_deinit(&emitters->by_tid);
	tml_map_deinit(&emitters->by_alias);
	tml_arena_deinit(&emitters->arena);
}
