#include "record/sample/schema.h"

#include "base/shell.h"
#include "symbols/kernel.h"

enum {
	FORMAT_VERSION = 1,
	MAX_FIELDS = 6,				 // of a class, without counts and a stack
	MAX_ADDED = TML_MAX_SAMPLE_COUNTERS + 5, // those
	MAX_SETTINGS = 16 + 2 * TML_MAX_SAMPLE_COUNTERS,
};

static const struct tml_type flag = { TML_TYPE_UINT, 8, .base = 10 };
static const struct tml_type id = { TML_TYPE_SINT, 32, .base = 10 };
static const struct tml_type amount = { TML_TYPE_UINT, 64, .base = 10 };
static const struct tml_type mask = { TML_TYPE_UINT, 32, .base = 16 };
static const struct tml_type word = { TML_TYPE_UINT, 64, .base = 16 };
static const struct tml_type words = { TML_TYPE_ARRAY, .element = &word };
static const struct tml_type text = { .kind = TML_TYPE_TEXT };

// clang-format off
#define TASK { "pid", &id }, { "tid", &id }
#define RANGE { "start", &word }, { "size", &amount }
#define MAPPING { "pid", &id }, RANGE, { "offset", &word }, { "build_id", &text }, { "path", &text }

static const struct outline {
	const char *name;
	enum tml_schema_channel channel;
	struct tml_member fields[MAX_FIELDS];
} outlines[TML_CLASS_COUNT] = {
	[TML_SCHED_IN] = { "sched_in", TML_CHANNEL_CPU, { TASK } },
	[TML_SCHED_RUNNING] = { "sched_running", TML_CHANNEL_CPU, { TASK } },
	[TML_SCHED_EXIT] = { "sched_process_exit", TML_CHANNEL_CPU, { TASK } },
	[TML_THROTTLE] = { "throttle", TML_CHANNEL_CPU, { TASK } },
	[TML_CLASS_SAMPLE] = { "sample", TML_CHANNEL_CPU, { TASK, { "cpu_ns", &amount } } },
	[TML_CLASS_SCHED_OUT] = { "sched_out", TML_CHANNEL_CPU, { TASK, { "preempted", &flag } } },
	[TML_CLASS_FORK] = { "sched_process_fork", TML_CHANNEL_CPU,
		{ { "parent_pid", &id }, { "parent_tid", &id }, { "child_pid", &id },
		  { "child_tid", &id }, { "child_comm", &text } } },
	[TML_CLASS_EXEC] = { "sched_process_exec", TML_CHANNEL_CPU,
		{ TASK, { "old_tid", &id }, { "comm", &text } } },
	[TML_CLASS_RENAME] = { "thread_rename", TML_CHANNEL_CPU, { TASK, { "comm", &text } } },
	[TML_CLASS_HIDDEN] = { "process_hidden", TML_CHANNEL_CPU, { TASK, { "comm", &text } } },
	[TML_CLASS_MAPPING] = { "mapping", TML_CHANNEL_CPU, { MAPPING } },

	[TML_CLASS_BEGIN] = { "recording_begin", TML_CHANNEL_SESSION, { { "pid", &id } } },
	[TML_CLASS_END] = { "recording_end", TML_CHANNEL_SESSION, { { "exit_status", &id } } },
	[TML_CLASS_PRESENT_THREAD] = { "thread_present", TML_CHANNEL_SESSION,
		{ TASK, { "ppid", &id }, { "name", &text } } },
	[TML_CLASS_PRESENT_MAPPING] = { "mapping", TML_CHANNEL_SESSION, { MAPPING } },
	[TML_CLASS_KERNEL_SYMBOL] = { "kernel_symbol", TML_CHANNEL_SESSION,
		{ RANGE, { "name", &text }, { "module", &text } } },
	[TML_CLASS_JIT_SYMBOL] = { "jit_symbol", TML_CHANNEL_SESSION,
		{ { "pid", &id }, RANGE, { "name", &text } } },
	[TML_CLASS_ENERGY] = { "energy", TML_CHANNEL_SESSION,
		{ { "domain", &text }, { "package", &id }, { "duration_ns", &amount },
		  { "energy_uj", &amount } } },
	[TML_CLASS_COUNTER_GAP] = { "counter_gap", TML_CHANNEL_SESSION,
		{ { "counter", &text }, { "counted_ns", &amount }, { "missed_ns", &amount } } },
	[TML_CLASS_SAMPLE_GAP] = { "sample_gap", TML_CHANNEL_SESSION,
		{ { "sampled_ns", &amount }, { "missed_ns", &amount } } },
};
// clang-format on

struct payload {
	struct tml_type type;
	struct tml_member members[MAX_FIELDS + MAX_ADDED];
};

struct schema {
	struct tml_event_class classes[TML_CLASS_COUNT];
	struct payload payloads[TML_CLASS_COUNT];
	struct tml_ctf_setting settings[MAX_SETTINGS];
	size_t setting_count;
	struct tml_arena *arena;
	bool failed;
};

static const char *require(struct schema *schema, const char *string)
{
	schema->failed |= !string;
	return string;
}

static void add_field(struct payload *payload, const char *name, const struct tml_type *type)
{
	payload->members[payload->type.member_count++] = (struct tml_member){ name, type };
}

static void add_stack(struct payload *payload, const struct tml_sample_plan *plan)
{
	add_field(payload, "kernel_stack", &words);
	add_field(payload, "user_stack", &words);
	if (!plan->registers)
		return;
	add_field(payload, "register_mask", &mask);
	add_field(payload, "registers", &words);
	add_field(payload, "stack_copy", &words);
}

static void add_classes(struct schema *schema, const struct tml_sample_plan *plan)
{
	for (size_t i = 0; i < TML_CLASS_COUNT; i++) {
		const struct outline *outline = &outlines[i];
		struct payload *payload = &schema->payloads[i];
		payload->type = (struct tml_type){ TML_TYPE_STRUCT, .members = payload->members };
		for (size_t j = 0; j < MAX_FIELDS && outline->fields[j].name; j++)
			add_field(payload, outline->fields[j].name, outline->fields[j].type);
		schema->classes[i] =
			(struct tml_event_class){ outline->name, .channel = outline->channel,
						  .scopes[TML_SCOPE_PAYLOAD] = &payload->type };
	}
	struct payload *sample = &schema->payloads[TML_CLASS_SAMPLE];
	for (size_t i = 0; i < plan->counters.count; i++)
		add_field(sample, require(schema, tml_arena_printf(schema->arena, "count%zu", i)),
			  &amount);
	add_stack(sample, plan);
	if (plan->has_wait_stacks)
		add_stack(&schema->payloads[TML_CLASS_SCHED_OUT], plan);
}

static void set_number(struct schema *schema, const char *name, int64_t number)
{
	schema->settings[schema->setting_count++] = (struct tml_ctf_setting){ name, NULL, number };
}

/** Copies @p value, which may be NULL if memory ran short. */
static void set_text(struct schema *schema, const char *name, const char *value)
{
	const char *copy = value ? tml_arena_strdup(schema->arena, value) : NULL;
	schema->settings[schema->setting_count++] =
		(struct tml_ctf_setting){ require(schema, name), .text = require(schema, copy) };
}

static void set_command(struct schema *schema, char *const *command)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	for (; *command; command++)
		tml_shell_put_word(&line, *command);
	const char *spaced = tml_buf_string(&line);
	set_text(schema, "command", line.failed ? NULL : spaced + 1);
}

static void set_counter(struct schema *schema, const struct tml_sample_plan *plan, size_t index)
{
	const struct tml_pmu_event *event = &plan->counters.data[index];
	set_text(schema, tml_arena_printf(schema->arena, "counter%zu", index), event->text);
	set_text(schema, tml_arena_printf(schema->arena, "counter%zu_unit", index),
		 strcmp(event->instances->unit, "ns") == 0 ? "ns" : "count");
}

static void add_environment(struct schema *schema, const struct tml_journal_spec *spec)
{
	const struct tml_sample_plan *plan = spec->plan;
	set_number(schema, "tracemill_recording", FORMAT_VERSION);
	set_text(schema, "tracer_name", "tracemill");
	set_text(schema, "tracer_version", TML_VERSION);
	set_text(schema, "hostname", plan->system.nodename);
	set_text(schema, "kernel_release", plan->system.release);
	set_text(schema, "machine", plan->system.machine);
	struct tml_build_id kernel = tml_kernel_running_id();
	if (kernel.size)
		set_text(schema, "kernel_build_id", tml_build_id_label(&kernel).text);
	if (spec->command)
		set_command(schema, spec->command);
	set_text(schema, "trigger", tml_sample_plan_trigger(plan));
	set_number(schema, "rate_hz", (int64_t)plan->rate_hz);
	set_text(schema, "stacks", plan->copy_size ? "dwarf" : "fp");
	set_number(schema, "kernel_sampled", plan->has_kernel_mode);
	set_number(schema, "wait_stacks", plan->has_wait_stacks);
	set_number(schema, "counter_count", (int64_t)plan->counters.count);
	for (size_t i = 0; i < plan->counters.count; i++)
		set_counter(schema, plan, i);
}

struct tml_error *tml_schema_make(const struct tml_journal_spec *spec, struct tml_arena *arena,
				  struct tml_ctf_spec *ret)
{
	static const struct tml_ctf_channel_spec channels[] = {
		[TML_CHANNEL_SESSION].adds_cpu = false, [TML_CHANNEL_CPU].adds_cpu = true
	};
	struct schema *schema = tml_arena_alloc(arena, sizeof(*schema));
	if (!schema)
		return tml_error_nomem();
	schema->arena = arena;
	add_classes(schema, spec->plan);
	add_environment(schema, spec);
	*ret = (struct tml_ctf_spec){
		.environment = schema->settings,
		.setting_count = schema->setting_count,
		.classes = schema->classes,
		.class_count = TML_CLASS_COUNT,
		.channels = channels,
		.channel_count = TML_COUNT(channels),
		.clock_name = "monotonic",
		.clock_offset_ns = spec->clock_offset_ns,
	};
	return schema->failed ? tml_error_nomem() : NULL;
}
