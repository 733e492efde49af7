#include "kernel/dialect.h"

/** Sets of tracers. */
enum {
	OLD_LTTNG = 1 << TML_TRACER_OLD_LTTNG,
	PERF = 1 << TML_TRACER_PERF,
	// The kernel's own names, perhaps after "subsystem:", which patterns leave out.
	TRACEPOINTS = PERF | 1 << TML_TRACER_FTRACE,
	OWN = 1 << TML_TRACER_OWN,
	ZEPHYR = 1 << TML_TRACER_ZEPHYR,
	ANY = 1 << TML_TRACER_LTTNG | OLD_LTTNG | TRACEPOINTS | OWN,
};

/** The first row that matches decides. A star stands for the name of the call or vector. */
static const struct spelling {
	const char *pattern;
	enum tml_kernel_op op;
	unsigned tracers;
} spellings[] = {
	{ "syscall_entry_*", TML_KOP_CALL_ENTRY, ANY },
	{ "syscall_exit_*", TML_KOP_CALL_EXIT, ANY },
	{ "compat_syscall_entry_*", TML_KOP_CALL_ENTRY, ANY },
	{ "compat_syscall_exit_*", TML_KOP_CALL_EXIT, ANY },
	{ "sys_*", TML_KOP_CALL_ENTRY, OLD_LTTNG },
	{ "compat_sys_*", TML_KOP_CALL_ENTRY, OLD_LTTNG },
	{ "exit_syscall", TML_KOP_CALL_EXIT, OLD_LTTNG },
	{ "sys_enter_*", TML_KOP_CALL_ENTRY, TRACEPOINTS },
	{ "sys_exit_*", TML_KOP_CALL_EXIT, TRACEPOINTS },
	{ "sys_enter", TML_KOP_CALL_ENTRY, TRACEPOINTS },
	{ "sys_exit", TML_KOP_CALL_EXIT, TRACEPOINTS },
	{ "sched_switch", TML_KOP_SWITCH, ANY },
	{ "sched_waking", TML_KOP_WAKING, ANY },
	{ "sched_wakeup", TML_KOP_WAKEUP, ANY },
	{ "sched_wakeup_new", TML_KOP_WAKEUP_NEW, ANY },
	{ "sched_migrate_task", TML_KOP_MIGRATE, ANY },
	{ "sched_pi_setprio", TML_KOP_SET_PRIO, ANY },
	{ "sched_process_fork", TML_KOP_FORK, ANY },
	{ "sched_process_exec", TML_KOP_EXEC, ANY },
	{ "sched_process_free", TML_KOP_FREE, ANY },
	{ "lttng_statedump_process_state", TML_KOP_DUMP, ANY },
	{ "irq_handler_entry", TML_KOP_IRQ_ENTRY, ANY },
	{ "irq_handler_exit", TML_KOP_IRQ_EXIT, ANY },
	{ "irq_softirq_raise", TML_KOP_SOFTIRQ_RAISE, ANY },
	{ "irq_softirq_entry", TML_KOP_SOFTIRQ_ENTRY, ANY },
	{ "irq_softirq_exit", TML_KOP_SOFTIRQ_EXIT, ANY },
	{ "softirq_raise", TML_KOP_SOFTIRQ_RAISE, ANY },
	{ "softirq_entry", TML_KOP_SOFTIRQ_ENTRY, ANY },
	{ "softirq_exit", TML_KOP_SOFTIRQ_EXIT, ANY },
	{ "x86_irq_vectors_*_entry", TML_KOP_VECTOR_ENTRY, ANY },
	{ "x86_irq_vectors_*_exit", TML_KOP_VECTOR_EXIT, ANY },
	{ "power_cpu_frequency", TML_KOP_FREQUENCY, ANY },
	{ "cpu_frequency", TML_KOP_FREQUENCY, TRACEPOINTS },
	{ "perf_switch_in", TML_KOP_ARRIVE, PERF },
	{ "perf_switch_out", TML_KOP_LEAVE, PERF },
	{ "perf_exit", TML_KOP_EXIT, PERF },
	{ "sched_in", TML_KOP_ARRIVE, OWN },
	{ "sched_running", TML_KOP_FOUND_RUNNING, OWN },
	{ "sched_out", TML_KOP_LEAVE, OWN },
	{ "sched_process_exit", TML_KOP_EXIT, OWN },
	{ "thread_rename", TML_KOP_RENAME, OWN },
	{ "thread_present", TML_KOP_DUMP, OWN },
	{ "thread_switched_in", TML_KOP_ARRIVE, ZEPHYR },
	{ "thread_switched_out", TML_KOP_LEAVE, ZEPHYR },
	{ "thread_ready", TML_KOP_WAKING, ZEPHYR },
	{ "thread_sched_ready", TML_KOP_WAKING, ZEPHYR },
	{ "thread_pending", TML_KOP_PEND, ZEPHYR },
	{ "thread_sched_pend", TML_KOP_PEND, ZEPHYR },
	{ "thread_suspend", TML_KOP_PEND, ZEPHYR },
	{ "thread_sched_suspend", TML_KOP_PEND, ZEPHYR },
	{ "thread_abort", TML_KOP_ABORT, ZEPHYR },
	{ "thread_sched_abort", TML_KOP_ABORT, ZEPHYR },
	{ "thread_name_set", TML_KOP_RENAME, ZEPHYR },
	{ "thread_priority_set", TML_KOP_SET_PRIO, ZEPHYR },
	{ "thread_sched_priority_set", TML_KOP_SET_PRIO, ZEPHYR },
	{ "isr_enter", TML_KOP_IRQ_ENTRY, ZEPHYR },
	{ "isr_exit", TML_KOP_IRQ_EXIT, ZEPHYR },
	{ "isr_exit_to_scheduler", TML_KOP_IRQ_EXIT, ZEPHYR },
	// These come last, since many events end so. Only the field `vector` tells a vector.
	{ "*_entry", TML_KOP_VECTOR_ENTRY, TRACEPOINTS },
	{ "*_exit", TML_KOP_VECTOR_EXIT, TRACEPOINTS },
};

enum field_flag {
	OPTIONAL = 1 << 0,
	TEXT = 1 << 1,
	RETURN = 1 << 2,     // only if returns are wanted
	CONTEXT = 1 << 3,    // not in the payload
	NO_SWITCH = 1 << 4,  // only if there are no scheduler events
	TRACEPOINT = 1 << 5, // only from perf and ftrace
	RAW = 1 << 6,	     // only from their two events that stand for all calls
	WOKEN_NAME = 1 << 7, // only if those are wanted
};

#define TASK_OPS (TML_WAKE_OPS | TML_OPS(MIGRATE) | TML_OPS(SET_PRIO) | TML_OPS(FREE))
#define VECTOR_OPS (TML_OPS(VECTOR_ENTRY) | TML_OPS(VECTOR_EXIT))
#define SOFTIRQ_OPS (TML_OPS(SOFTIRQ_RAISE) | TML_OPS(SOFTIRQ_ENTRY) | TML_OPS(SOFTIRQ_EXIT))

/**
 * What holds if perf follows only some threads. It sees them leave a CPU but not come back, and
 * misses what others do to them.
 */
#define PARTIAL_OPS                                                           \
	(TML_CALL_OPS | TML_OPS(IRQ_ENTRY) | TML_OPS(IRQ_EXIT) | VECTOR_OPS | \
	 TML_OPS(SOFTIRQ_ENTRY) | TML_OPS(SOFTIRQ_EXIT) | TML_FOLLOWED_OPS | TML_OPS(RECORD))

/** A field serves only the first row that names it: where `child_pid` is the TID, it is no PID. */
struct wanted_field {
	uint32_t ops;
	uint32_t slot;
	const char *names[2];
	unsigned flags;
};

static const struct wanted_field linux_fields[] = {
	{ TML_OPS(CALL_EXIT), TML_CALL_RETURN, { "ret" }, OPTIONAL | RETURN },
	{ TML_CALL_OPS, TML_CALL_NUMBER, { "id" }, RAW },
	{ TML_CALL_OPS, TML_CALL_TID, { "tid" }, OPTIONAL | CONTEXT | NO_SWITCH },
	{ TML_CALL_OPS, TML_CALL_PID, { "pid" }, OPTIONAL | CONTEXT | NO_SWITCH },
	{ TML_CALL_OPS, TML_CALL_COMM, { "procname" }, OPTIONAL | CONTEXT | NO_SWITCH | TEXT },
	{ TML_OPS(SWITCH), TML_SWITCH_PREV_TID, { "prev_tid", "prev_pid" }, 0 },
	{ TML_OPS(SWITCH), TML_SWITCH_NEXT_TID, { "next_tid", "next_pid" }, 0 },
	{ TML_OPS(SWITCH), TML_SWITCH_PREV_STATE, { "prev_state" }, OPTIONAL },
	{ TML_OPS(SWITCH), TML_SWITCH_PREV_PRIO, { "prev_prio" }, OPTIONAL },
	{ TML_OPS(SWITCH), TML_SWITCH_NEXT_PRIO, { "next_prio" }, OPTIONAL },
	{ TML_OPS(SWITCH), TML_SWITCH_PREV_COMM, { "prev_comm" }, OPTIONAL | TEXT },
	{ TML_OPS(SWITCH), TML_SWITCH_NEXT_COMM, { "next_comm" }, OPTIONAL | TEXT },
	{ TML_OPS(SWITCH), TML_SWITCH_PREV_PID, { "pid" }, OPTIONAL | CONTEXT | TRACEPOINT },
	{ TASK_OPS, TML_TASK_TID, { "tid", "pid" }, 0 },
	{ TML_WAKE_OPS, TML_TASK_PRIO, { "prio" }, OPTIONAL },
	{ TML_WAKE_OPS, TML_TASK_CPU, { "target_cpu" }, OPTIONAL },
	{ TML_WAKE_OPS, TML_TASK_EMITTER, { "tid" }, OPTIONAL | CONTEXT | TRACEPOINT },
	{ TML_WAKE_OPS, TML_TASK_FLAGS, { "common_flags" }, OPTIONAL | CONTEXT | TRACEPOINT },
	{ TML_WAKE_OPS, TML_TASK_COMM, { "comm" }, OPTIONAL | TEXT | WOKEN_NAME },
	{ TML_OPS(MIGRATE), TML_TASK_CPU, { "dest_cpu" }, 0 },
	{ TML_OPS(SET_PRIO), TML_TASK_PRIO, { "newprio" }, 0 },
	{ TML_OPS(FORK), TML_FORK_PARENT_TID, { "parent_tid", "parent_pid" }, 0 },
	{ TML_OPS(FORK), TML_FORK_TID, { "child_tid", "child_pid" }, 0 },
	{ TML_OPS(FORK), TML_FORK_PARENT_PID, { "parent_pid" }, OPTIONAL },
	{ TML_OPS(FORK), TML_FORK_PID, { "child_pid" }, OPTIONAL },
	{ TML_OPS(FORK), TML_FORK_COMM, { "child_comm" }, OPTIONAL | TEXT },
	{ TML_OPS(EXEC), TML_EXEC_TID, { "tid", "pid" }, 0 },
	{ TML_OPS(EXEC), TML_EXEC_OLD_TID, { "old_tid", "old_pid" }, OPTIONAL },
	{ TML_OPS(EXEC), TML_EXEC_FILE, { "filename", "comm" }, OPTIONAL | TEXT },
	{ TML_OPS(DUMP), TML_DUMP_TID, { "tid" }, 0 },
	{ TML_OPS(DUMP), TML_DUMP_PID, { "pid" }, OPTIONAL },
	{ TML_OPS(DUMP), TML_DUMP_PPID, { "ppid" }, OPTIONAL },
	{ TML_OPS(DUMP), TML_DUMP_STATUS, { "status" }, OPTIONAL },
	{ TML_OPS(DUMP), TML_DUMP_CPU, { "cpu" }, OPTIONAL },
	{ TML_OPS(DUMP), TML_DUMP_COMM, { "name" }, OPTIONAL | TEXT },
	{ TML_OPS(IRQ_ENTRY) | TML_OPS(IRQ_EXIT), TML_INTERRUPT_NUMBER, { "irq" }, 0 },
	{ TML_OPS(IRQ_ENTRY), TML_INTERRUPT_NAME, { "name" }, OPTIONAL | TEXT },
	{ VECTOR_OPS, TML_INTERRUPT_NUMBER, { "vector" }, 0 },
	{ SOFTIRQ_OPS, TML_INTERRUPT_NUMBER, { "vec" }, 0 },
	{ TML_OPS(FREQUENCY), TML_FREQUENCY_KHZ, { "state" }, 0 },
	{ TML_OPS(FREQUENCY), TML_FREQUENCY_CPU, { "cpu_id" }, 0 },
	{ TML_FOLLOWED_OPS, TML_FOLLOWED_TID, { "tid" }, 0 },
	{ TML_FOLLOWED_OPS, TML_FOLLOWED_PID, { "pid" }, 0 },
	{ TML_OPS(LEAVE), TML_FOLLOWED_PREEMPTED, { "preempted" }, 0 },
	{ TML_OPS(RENAME), TML_FOLLOWED_COMM, { "comm" }, TEXT },
	{ TML_OPS(LEAVE) | TML_OPS(EXIT),
	  TML_FOLLOWED_COMM,
	  { "procname" },
	  OPTIONAL | CONTEXT | TEXT | TRACEPOINT },
};

static const struct wanted_field zephyr_fields[] = {
	{ TML_FOLLOWED_OPS, TML_FOLLOWED_TID, { "thread_id" }, 0 },
	{ TML_FOLLOWED_OPS, TML_FOLLOWED_COMM, { "name" }, OPTIONAL | TEXT },
	{ TASK_OPS, TML_TASK_TID, { "thread_id" }, 0 },
	{ TML_OPS(SET_PRIO), TML_TASK_PRIO, { "prio" }, 0 },
};

enum {
	MAX_PICKS = 8
};

/** What is known of the recording whose classes are at hand. */
struct binder {
	struct tml_dialect *dialect;
	struct tml_dialect_wants wants;
	struct tml_intern *names;
	enum tml_tracer tracer;
	bool has_switch, has_raw_calls, is_partial;
	bool has_whole_system; // some recording of the source has sched_switch
	bool *is_added;	       // by channel: whether a cut has added it
};

static bool matches(const char *pattern, const char *name, struct tml_text *ret_star)
{
	*ret_star = (struct tml_text){ 0 };
	for (; *pattern != '*'; pattern++, name++) {
		if (*pattern != *name || !*name)
			return *pattern == *name;
	}
	if (strlen(name) <= strlen(pattern + 1) || !tml_has_suffix(name, pattern + 1))
		return false;
	*ret_star = (struct tml_text){ name, strlen(name) - strlen(pattern + 1) };
	return true;
}

static bool uses_tracepoints(const struct binder *binder)
{
	return TRACEPOINTS >> binder->tracer & 1;
}

static const char *bare_name(const struct binder *binder, const struct tml_event_class *class)
{
	const char *colon = uses_tracepoints(binder) ? strchr(class->name, ':') : NULL;
	return colon ? colon + 1 : class->name;
}

static enum tml_kernel_op op_of(enum tml_tracer tracer, const char *name, struct tml_text *ret_star)
{
	for (size_t i = 0; i < TML_COUNT(spellings); i++) {
		if (spellings[i].tracers >> tracer & 1 &&
		    matches(spellings[i].pattern, name, ret_star))
			return spellings[i].op;
	}
	return TML_KOP_NONE;
}

static bool is_picked(const struct tml_selection *selection, struct tml_field field)
{
	for (size_t i = 0; i < selection->pick_count; i++) {
		if (selection->picks[i].field.scope == field.scope &&
		    selection->picks[i].field.index == field.index)
			return true;
	}
	return false;
}

static struct tml_field find_field(const struct tml_event_class *class,
				   const struct wanted_field *wanted,
				   const struct tml_selection *selection)
{
	for (size_t i = 0; i < TML_COUNT(wanted->names) && wanted->names[i]; i++) {
		struct tml_field field =
			wanted->flags & CONTEXT
				? tml_class_context(class, wanted->names[i])
				: tml_class_field(class, TML_SCOPE_PAYLOAD, wanted->names[i]);
		if (field.type && !is_picked(selection, field) &&
		    (wanted->flags & TEXT ? field.type->kind == TML_TYPE_TEXT
					  : tml_type_is_integer(field.type)))
			return field;
	}
	return (struct tml_field){ 0 };
}

/** Returns NULL, or the name of a field that the class must have and lacks. */
static const char *pick_fields(const struct binder *binder, const struct tml_event_class *class,
			       struct tml_binding *binding, struct tml_selection *selection,
			       struct tml_pick *picks)
{
	unsigned unwanted = (binder->wants.returns ? 0 : RETURN) |
			    (binder->wants.woken_names ? 0 : WOKEN_NAME) |
			    (binder->has_switch ? NO_SWITCH : 0) |
			    (uses_tracepoints(binder) ? 0 : TRACEPOINT) |
			    (binder->has_raw_calls ? 0 : RAW);
	bool is_zephyr = binder->tracer == TML_TRACER_ZEPHYR;
	const struct wanted_field *wanted = is_zephyr ? zephyr_fields : linux_fields;
	for (size_t left = is_zephyr ? TML_COUNT(zephyr_fields) : TML_COUNT(linux_fields); left;
	     left--, wanted++) {
		if (!(wanted->ops >> binding->op & 1) || wanted->flags & unwanted)
			continue;
		struct tml_field field = find_field(class, wanted, selection);
		if (!field.type && !(wanted->flags & OPTIONAL))
			return wanted->names[0];
		if (!field.type)
			continue;
		picks[selection->pick_count++] = (struct tml_pick){ field, wanted->slot };
		selection->slot_count = wanted->slot + (wanted->flags & TEXT ? 2 : 1);
		binding->slots |= 1U << wanted->slot;
	}
	return NULL;
}

/** Whether the class tells what others tell better, or would mislead. */
static bool is_passed_over(const struct binder *binder, enum tml_kernel_op op, struct tml_text star)
{
	// A trace of the whole system tells of our own recording's threads too.
	if (binder->tracer == TML_TRACER_OWN)
		return binder->has_whole_system;
	return (binder->is_partial && !(PARTIAL_OPS >> op & 1)) ||
	       (binder->has_raw_calls && TML_CALL_OPS >> op & 1 && star.size);
}

/** Picks the whole payload, if it is of a kind that is known. False if memory is short. */
static bool pick_record(struct tml_arena *arena, const struct tml_event_class *class,
			struct tml_binding *binding, struct tml_selection *selection)
{
	binding->record = tml_record_kind_of(class);
	const struct tml_type *payload = &tml_record_classes[binding->record].payload;
	struct tml_pick *picks = tml_arena_array(arena, payload->member_count, sizeof(*picks));
	selection->picks = picks;
	for (size_t i = 0; picks && i < payload->member_count; i++) {
		struct tml_field field =
			tml_class_field(class, TML_SCOPE_PAYLOAD, payload->members[i].name);
		picks[selection->pick_count++] = (struct tml_pick){ field, selection->slot_count };
		selection->slot_count += field.type->kind == TML_TYPE_TEXT ? 2 : 1;
	}
	return picks;
}

static struct tml_error *bind_class(struct binder *binder, const struct tml_event_class *class,
				    size_t class_id)
{
	struct tml_dialect *dialect = binder->dialect;
	struct tml_text star = { 0 };
	struct tml_binding binding = { .op = TML_KOP_RECORD };
	if (!binder->is_added[class->channel])
		binding.op = op_of(binder->tracer, bare_name(binder, class), &star);
	if (!(binder->wants.ops >> binding.op & 1) || is_passed_over(binder, binding.op, star))
		return NULL;
	if (binder->tracer == TML_TRACER_OWN)
		TML_TRY(tml_recording_check_version(class->recording));
	struct tml_pick picks[MAX_PICKS];
	struct tml_selection selection = { .wanted = true, .picks = picks };
	const char *missing = pick_fields(binder, class, &binding, &selection, picks);
	bool is_other_event = uses_tracepoints(binder) && VECTOR_OPS >> binding.op & 1;
	if (missing && !is_other_event && !dialect->unusable_class[binding.op]) {
		dialect->unusable_class[binding.op] = class->name;
		dialect->missing_field[binding.op] = missing;
	}
	if (missing)
		return NULL;
	if (dialect->recording && dialect->recording != class->recording)
		return tml_error_new(
			TML_ERROR_QUERY,
			"%s and %s are separate kernel traces, and their states cannot "
			"be merged; give the path of one",
			dialect->recording->path, class->recording->path);

	selection.picks =
		tml_arena_copy(&dialect->arena, picks, selection.pick_count * sizeof(*picks));
	binding.name = star.size ? tml_intern_add(binder->names, star) : 0;
	if (!selection.picks || (star.size && !binding.name) ||
	    (binding.op == TML_KOP_RECORD &&
	     !pick_record(&dialect->arena, class, &binding, &selection)))
		return tml_error_nomem();
	dialect->recording = class->recording;
	dialect->ops |= 1U << binding.op;
	dialect->calls_name_thread |=
		TML_CALL_OPS >> binding.op & 1 && tml_binding_has(&binding, TML_CALL_TID);
	dialect->wakes_have_flags |=
		TML_WAKE_OPS >> binding.op & 1 && tml_binding_has(&binding, TML_TASK_FLAGS);
	if (binding.op == TML_KOP_SWITCH)
		dialect->prev_state = tml_class_field(class, TML_SCOPE_PAYLOAD, "prev_state").type;
	dialect->bindings[class_id] = binding;
	dialect->selections[class_id] = selection;
	dialect->has_kernel_events[class->channel] = true;
	return NULL;
}

static bool has_property(const struct tml_recording *recording, const char *name, const char *value)
{
	const char *found = tml_recording_property(recording, name);
	return found && strcmp(found, value) == 0;
}

const char *tml_tracepoint_name(const struct tml_event_class *class)
{
	const char *colon = strchr(class->name, ':');
	bool is_subsystem = colon && (has_property(class->recording, "tracer_name", "perf") ||
				      has_property(class->recording, "tracer_name", "ftrace"));
	return is_subsystem ? colon + 1 : class->name;
}

/** Looks ahead over the classes of one recording, which start at @p first. */
static void meet_recording(struct binder *binder, const struct tml_event_class *first,
			   const struct tml_event_class *end)
{
	const struct tml_recording *recording = first->recording;
	binder->tracer = tml_recording_is_own(recording)		    ? TML_TRACER_OWN
			 : has_property(recording, "tracer_name", "perf")   ? TML_TRACER_PERF
			 : has_property(recording, "tracer_name", "ftrace") ? TML_TRACER_FTRACE
									    : TML_TRACER_LTTNG;
	binder->is_partial =
		binder->tracer == TML_TRACER_OWN || has_property(recording, "scope", "threads");
	binder->has_switch = binder->has_raw_calls = false;
	for (const struct tml_event_class *each = first; each < end && each->recording == recording;
	     each++) {
		const char *name = bare_name(binder, each);
		if (strcmp(name, "exit_syscall") == 0)
			binder->tracer = TML_TRACER_OLD_LTTNG;
		// Zephyr's metadata does not name it.
		if (binder->tracer == TML_TRACER_LTTNG &&
		    (strcmp(name, "thread_switched_in") == 0 || strcmp(name, "isr_enter") == 0 ||
		     strcmp(name, "named_event") == 0))
			binder->tracer = TML_TRACER_ZEPHYR;
		binder->has_switch |= !binder->is_partial && strcmp(name, "sched_switch") == 0;
		binder->has_raw_calls |= uses_tracepoints(binder) && strcmp(name, "sys_enter") == 0;
	}
	struct tml_dialect *dialect = binder->dialect;
	if (!dialect->recording) {
		dialect->tracer = binder->tracer;
		dialect->is_partial = binder->is_partial;
		dialect->prio_offset =
			uses_tracepoints(binder) || binder->tracer == TML_TRACER_ZEPHYR ? 0 : 100;
	}
}

struct tml_error *tml_dialect_bind(const struct tml_source *source, struct tml_dialect_wants wants,
				   struct tml_intern *names, struct tml_dialect *ret)
{
	*ret = (struct tml_dialect){ .source = source };
	size_t count = source->class_count;
	ret->bindings = tml_arena_array(&ret->arena, count, sizeof(*ret->bindings));
	ret->selections = tml_arena_array(&ret->arena, count, sizeof(*ret->selections));
	ret->has_kernel_events = tml_arena_array(&ret->arena, source->channel_count, sizeof(bool));
	bool *is_added = tml_arena_array(&ret->arena, source->channel_count, sizeof(bool));
	if (!ret->bindings || !ret->selections || !ret->has_kernel_events || !is_added)
		return tml_error_nomem();

	struct binder binder = { ret, wants, names, .is_added = is_added };
	const struct tml_event_class *classes = source->classes;
	for (size_t i = 0; i < count; i++) {
		binder.has_whole_system |= tml_has_suffix(classes[i].name, "sched_switch");
		is_added[classes[i].channel] |=
			strcmp(classes[i].name, tml_record_classes[TML_RECORD_CUT_END].name) == 0;
	}
	for (size_t i = 0; i < count; i++) {
		if (!i || classes[i].recording != classes[i - 1].recording)
			meet_recording(&binder, &classes[i], classes + count);
		TML_TRY(bind_class(&binder, &classes[i], i));
	}
	return NULL;
}

void tml_dialect_deinit(struct tml_dialect *dialect)
{
	tml_arena_deinit(&dialect->arena);
}
