#include "query/events/emitter.h"

#include "base/mishap.h"
#include "kernel/needs.h"
#include "kernel/transitions.h"

enum {
	FIRST_LOOK_BACK_NS = 10 * 1000 * 1000,
	LOOK_BACK_FACTOR = 16,
	MAX_NAME_SIZE = 255,
};

/** To the scheduler's own tracepoints, which perf and ftrace record, a thread is a "pid". */
static bool names_thread(const struct tml_event_class *class, const struct tml_member *member)
{
	bool is_tracepoint = tml_class_context(class, "common_flags").type;
	const char *word = tml_after_prefix(class->name, is_tracepoint ? "sched_" : "sched:")
				   ? "_pid"
				   : "_tid";
	return tml_type_is_integer(member->type) &&
	       (strcmp(member->name, word + 1) == 0 || tml_has_suffix(member->name, word));
}

bool tml_thread_fields_bind(const struct tml_event_class *class, struct tml_arena *arena,
			    struct tml_thread_fields *ret)
{
	const struct tml_type *payload = class->scopes[TML_SCOPE_PAYLOAD];
	size_t count = payload ? payload->member_count : 0;
	struct tml_field *named = tml_arena_array(arena, count, sizeof(*named));
	*ret = (struct tml_thread_fields){ tml_emitter_fields_of(class), .named = named };
	for (uint32_t i = 0; named && i < count; i++) {
		if (names_thread(class, &payload->members[i]))
			named[ret->named_count++] = (struct tml_field){ TML_SCOPE_PAYLOAD, i,
									payload->members[i].type };
	}
	return named;
}

static bool knows_every_cpu(const struct tml_machine *machine)
{
	size_t known = 0;
	tml_vec_each(cpu, &machine->cpus)
		known += *cpu && ((*cpu)->current || (*cpu)->is_lost);
	return known >= TML_MAX(machine->dialect.recording->cpu_count, 1);
}

struct tml_error *tml_scheduler_follow(struct tml_source *source, const struct tml_request *request,
				       struct tml_machine **ret)
{
	*ret = NULL;
	TML_AUTO(tml_error_drop) struct tml_error *lack = tml_check_switches(source);
	struct tml_bounds bounds;
	if (!lack) // if damage has left no event, the scan that follows tells of it
		lack = tml_source_bounds(source, &bounds);
	if (lack)
		return tml_is_mishap(lack) ? TML_TAKE(lack) : NULL;

	const struct tml_machine_spec spec = {
		.wants.ops = TML_OPS(SWITCH) | TML_OPS(FORK) | TML_OPS(EXEC) | TML_OPS(FREE) |
			     TML_OPS(DUMP) | TML_OPS(RECORD) | TML_FOLLOWED_OPS,
		.range = TML_ALL_TIME,
	};
	if (tml_source_is_live(source)) // it cannot look back
		return tml_machine_create(source, &spec, ret);
	int64_t first_ns = bounds.first_ns, begin_ns = request->range.begin_ns;
	// A thread's process is told only when it is forked, or by the state dump.
	uint64_t back_ns =
		request->pids.count || request->comms.count ? UINT64_MAX : FIRST_LOOK_BACK_NS;
	for (;;) {
		TML_AUTO(tml_machine_drop) struct tml_machine *machine = NULL;
		TML_TRY(tml_machine_create(source, &spec, &machine));
		bool is_all = begin_ns <= first_ns || tml_elapsed(first_ns, begin_ns) <= back_ns;
		struct tml_range before = { is_all ? INT64_MIN
						   : (int64_t)((uint64_t)begin_ns - back_ns),
					    begin_ns };
		if (begin_ns > first_ns)
			TML_TRY(tml_machine_run(machine, source, before, NULL));
		if (is_all || knows_every_cpu(machine)) {
			*ret = TML_TAKE(machine);
			return NULL;
		}
		if (__builtin_mul_overflow(back_ns, LOOK_BACK_FACTOR, &back_ns))
			back_ns = UINT64_MAX;
	}
}

static const union tml_value *value_of(struct tml_field field, const struct tml_seen_event *seen)
{
	return tml_field_locate(seen->class, field, seen->fields);
}

int32_t tml_emitter_tid(struct tml_emitters *emitters, const struct tml_thread_fields *fields,
			const struct tml_seen_event *seen)
{
	const struct tml_machine *machine = emitters->machine;
	const struct tml_event *event = seen->event;
	const struct tml_emitter_fields *own = &fields->own;
	if (own->tid.type)
		return (int32_t)value_of(own->tid, seen)->i;
	if (!machine)
		return own->vtid.type ? (int32_t)value_of(own->vtid, seen)->i : TML_UNKNOWN_ID;
	unsigned op = machine->dialect.bindings[event->class_id].op;
	if (op == TML_KOP_SWITCH)
		return (int32_t)event->values[TML_SWITCH_PREV_TID].i;
	if (op == TML_KOP_ARRIVE || op == TML_KOP_FOUND_RUNNING || op == TML_KOP_LEAVE)
		return tml_followed_tid(
			machine,
			(struct tml_kernel_event){ &machine->dialect.bindings[event->class_id],
						   .values = event->values });
	if (own->vtid.type) {
		const struct tml_emitter *emitter =
			tml_emitters_find(emitters, own, seen->fields, event->cpu);
		return emitter ? emitter->tid : TML_UNKNOWN_ID;
	}
	const struct tml_thread *current = tml_machine_current(machine, event->cpu);
	return current ? current->handle : TML_UNKNOWN_ID;
}

/** @p pid and @p name stand in for what the machine does not know. */
static bool allows(const struct tml_request *request, const struct tml_machine *machine,
		   int32_t tid, int32_t pid, const char *name)
{
	const struct tml_thread *thread = machine ? tml_machine_thread(machine, tid) : NULL;
	if (thread && thread->pid != TML_UNKNOWN_ID)
		pid = thread->pid;
	if (thread && thread->name)
		name = tml_machine_name(machine, thread->name).data;
	return tml_request_allows_thread(request, tid, pid, name);
}

bool tml_event_concerns(const struct tml_request *request, const struct tml_machine *machine,
			const struct tml_thread_fields *fields, const struct tml_seen_event *seen)
{
	const struct tml_emitter_fields *own = &fields->own;
	char name[MAX_NAME_SIZE + 1];
	struct tml_text text = own->name.type ? tml_value_text(value_of(own->name, seen))
					      : (struct tml_text){ "", 0 };
	*(char *)mempcpy(name, text.data, TML_MIN(text.size, MAX_NAME_SIZE)) = '\0';
	// In a container, a `vpid` is not the PID that the kernel's events use.
	bool is_contained = !own->tid.type && own->vtid.type &&
			    (int32_t)value_of(own->vtid, seen)->i != seen->tid;
	int32_t pid = own->pid.type && !is_contained ? (int32_t)value_of(own->pid, seen)->i
						     : TML_UNKNOWN_ID;
	if (allows(request, machine, seen->tid, pid, name))
		return true;
	for (size_t i = 0; i < fields->named_count; i++) {
		if (allows(request, machine, (int32_t)value_of(fields->named[i], seen)->i,
			   TML_UNKNOWN_ID, ""))
			return true;
	}
	return false;
}
