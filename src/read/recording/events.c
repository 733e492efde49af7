#include "read/recording/events.h"

#include <stdio.h>

enum {
	MAX_REQUIRED = 6
};

struct named_field {
	const char *name;
	enum tml_recorded_field field;
};

// clang-format off
#define FIELD(name, field) { name, TML_FIELD_##field }
#define THREAD FIELD("pid", PID), FIELD("tid", TID)
#define FORK_FIELDS { FIELD("child_pid", PID), FIELD("child_tid", TID), \
	FIELD("parent_pid", PARENT_PID), FIELD("child_comm", NAME) }
#define EXEC_FIELDS { THREAD, FIELD("old_tid", OLD_TID), FIELD("comm", NAME) }
#define AREA FIELD("start", START), FIELD("size", SIZE)

static const struct outline {
	const char *name;
	enum tml_recorded_kind kind;
	struct named_field required[MAX_REQUIRED];
} outlines[] = {
	{ "sample", TML_RECORDED_SAMPLE, { THREAD, FIELD("cpu_ns", CPU_NS),
		FIELD("kernel_stack", KERNEL_STACK), FIELD("user_stack", USER_STACK) } },
	{ "sched_in", TML_RECORDED_SCHED_IN, { THREAD } },
	{ "sched_running", TML_RECORDED_SCHED_RUNNING, { THREAD } },
	{ "sched_out", TML_RECORDED_SCHED_OUT, { THREAD, FIELD("preempted", PREEMPTED) } },
	{ "sched_process_fork", TML_RECORDED_FORK, FORK_FIELDS },
	{ "sched_process_exec", TML_RECORDED_EXEC, EXEC_FIELDS },
	// A cut has the earlier ones under other names, so that nothing counts them.
	{ "fork_before_cut", TML_RECORDED_FORK, FORK_FIELDS },
	{ "exec_before_cut", TML_RECORDED_EXEC, EXEC_FIELDS },
	{ "sched_process_exit", TML_RECORDED_EXIT, { THREAD } },
	{ "thread_rename", TML_RECORDED_NAME, { THREAD, FIELD("comm", NAME) } },
	{ "thread_present", TML_RECORDED_NAME, { THREAD, FIELD("name", NAME) } },
	{ "mapping", TML_RECORDED_MAPPING, { FIELD("pid", PID), AREA, FIELD("offset", OFFSET),
		FIELD("build_id", BUILD_ID), FIELD("path", NAME) } },
	{ "kernel_symbol", TML_RECORDED_KERNEL_SYMBOL,
		{ AREA, FIELD("name", NAME), FIELD("module", MODULE) } },
	{ "jit_symbol", TML_RECORDED_JIT_SYMBOL, { FIELD("pid", PID), AREA, FIELD("name", NAME) } },
	{ "energy", TML_RECORDED_ENERGY, { FIELD("domain", NAME), FIELD("duration_ns", DURATION_NS),
		FIELD("energy_uj", ENERGY_UJ) } },
	{ "throttle", TML_RECORDED_THROTTLE, { THREAD } },
	{ "counter_gap", TML_RECORDED_COUNTER_GAP, { FIELD("counter", NAME),
		FIELD("counted_ns", DURATION_NS), FIELD("missed_ns", MISSED_NS) } },
	{ "sample_gap", TML_RECORDED_SAMPLE_GAP,
		{ FIELD("sampled_ns", DURATION_NS), FIELD("missed_ns", MISSED_NS) } },
	{ "process_hidden", TML_RECORDED_HIDDEN, { THREAD } },
	{ "recording_end", .kind = TML_RECORDED_END },
};

/** Which of these an event has depends on how it was recorded. */
static const struct named_field stack_fields[] = {
	FIELD("kernel_stack", KERNEL_STACK), FIELD("user_stack", USER_STACK),
	FIELD("register_mask", REGISTER_MASK), FIELD("registers", REGISTERS),
	FIELD("stack_copy", STACK_COPY),
};
// clang-format on

struct tml_recorded_class {
	enum tml_recorded_kind kind;
	uint32_t *fields; // what each member of the payload is
};

static bool has_stack(enum tml_recorded_kind kind)
{
	return kind == TML_RECORDED_SAMPLE || kind == TML_RECORDED_SCHED_OUT;
}

static bool is_array(uint32_t field)
{
	return field >= TML_FIELD_KERNEL_STACK && field < TML_FIELD_FIRST_COUNT;
}

static bool fits(const struct tml_type *type, uint32_t field)
{
	if (is_array(field))
		return type->kind == TML_TYPE_ARRAY && tml_type_is_integer(type->element) &&
		       (field != TML_FIELD_STACK_COPY || type->element->bits == 64);
	bool is_text = field >= TML_FIELD_NAME && field < TML_FIELD_KERNEL_STACK;
	return is_text ? type->kind == TML_TYPE_TEXT : tml_type_is_integer(type);
}

static struct tml_error *bind_field(const struct tml_event_class *class, const char *name,
				    uint32_t field, bool is_required, uint32_t *fields)
{
	struct tml_field found = tml_class_field(class, TML_SCOPE_PAYLOAD, name);
	if (found.type ? !fits(found.type, field) : is_required)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: the field '%s' of its %s events %s; " TML_RECORDING_REMEDY,
			class->recording->path, name, class->name,
			found.type ? "has the wrong type" : "is missing");
	if (found.type)
		fields[found.index] = field;
	return NULL;
}

static struct tml_error *bind_class(struct tml_recorded_events *self, size_t class_id,
				    const struct outline *outline)
{
	const struct tml_event_class *class = &self->source->classes[class_id];
	const struct tml_type *payload = class->scopes[TML_SCOPE_PAYLOAD];
	uint32_t *fields =
		tml_arena_array(&self->arena, payload ? payload->member_count : 0, sizeof(*fields));
	if (!fields)
		return tml_error_nomem();
	const struct named_field *required = outline->required;
	for (size_t i = 0; i < MAX_REQUIRED && required[i].name; i++)
		TML_TRY(bind_field(class, required[i].name, required[i].field, true, fields));
	for (size_t i = 0; i < TML_COUNT(stack_fields) && has_stack(outline->kind); i++)
		TML_TRY(bind_field(class, stack_fields[i].name, stack_fields[i].field, false,
				   fields));
	for (uint32_t i = 0; i < self->counter_count && outline->kind == TML_RECORDED_SAMPLE; i++) {
		char name[32];
		snprintf(name, sizeof(name), "count%u", i);
		TML_TRY(bind_field(class, name, TML_FIELD_FIRST_COUNT + i, true, fields));
	}
	self->classes[class_id] = (struct tml_recorded_class){ outline->kind, fields };
	self->selections[class_id] = (struct tml_selection){ .wanted = true, .all_fields = true };
	return NULL;
}

struct tml_error *tml_recorded_events_bind(struct tml_recorded_events *self)
{
	size_t count = self->source->class_count;
	self->selections = tml_arena_array(&self->arena, count, sizeof(*self->selections));
	self->classes = tml_arena_array(&self->arena, count, sizeof(*self->classes));
	self->fields = tml_arena_array(&self->arena, TML_FIELD_FIRST_COUNT + self->counter_count,
				       sizeof(union tml_value *));
	if (!self->selections || !self->classes || !self->fields)
		return tml_error_nomem();
	for (size_t id = 0; id < count; id++) {
		const struct tml_event_class *class = &self->source->classes[id];
		for (size_t i = 0; i < TML_COUNT(outlines); i++) {
			if (class->recording == self->recording &&
			    strcmp(class->name, outlines[i].name) == 0)
				TML_TRY(bind_class(self, id, &outlines[i]));
		}
	}
	return NULL;
}

enum tml_recorded_kind tml_recorded_events_take(struct tml_recorded_events *self,
						const struct tml_event *event)
{
	static const union tml_value zero;
	const struct tml_event_class *class = &self->source->classes[event->class_id];
	const struct tml_recorded_class *bound = &self->classes[event->class_id];
	for (size_t i = 0; i < TML_COUNT(stack_fields); i++)
		self->fields[stack_fields[i].field] = &zero;
	const struct tml_type *payload = class->scopes[TML_SCOPE_PAYLOAD];
	const union tml_value *value = tml_field_locate(
		class, (struct tml_field){ .scope = TML_SCOPE_PAYLOAD }, event->values);
	for (size_t i = 0; payload && i < payload->member_count; i++) {
		self->fields[bound->fields[i]] = value;
		value = is_array(bound->fields[i])
				? value + 1 + value->u
				: tml_value_skip(payload->members[i].type, value);
	}
	return bound->kind;
}

void tml_recorded_events_deinit(struct tml_recorded_events *self)
{
	tml_arena_deinit(&self->arena);
}
