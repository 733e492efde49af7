#include "kernel/needs.h"

#include <stdio.h>

#include "kernel/call_names.h"
#include "kernel/call_shapes.h"
#include "kernel/dump/filtered.h"

/** A tracer's words for some events: in a sentence, and on its command line. */
struct wording {
	const char *lacks, *arguments; // NULL if it has no such events
};

static const struct advice {
	uint32_t ops; // whose unusable classes would explain it
	struct wording lttng, tracepoints, zephyr;
} advice[] = {
	[TML_NEED_ANY] = { TML_ALL_OPS,
			   { "kernel events such as sched_switch",
			     "'sched_*,irq_*,lttng_statedump_*'" },
			   { "kernel events such as sched_switch", "-e 'sched:*' -e 'irq:*'" },
			   { "thread_* or isr_* events",
			     "CONFIG_TRACING_THREAD=y CONFIG_TRACING_ISR=y" } },
	[TML_NEED_SWITCHES] = { TML_OPS(SWITCH) | TML_OPS(ARRIVE) | TML_OPS(LEAVE),
				{ "sched_switch events", "sched_switch" },
				{ "sched_switch events", "-e sched:sched_switch" },
				{ "thread_switched_in and thread_switched_out events",
				  "CONFIG_TRACING_THREAD=y" } },
	[TML_NEED_WAKEUPS] = { TML_OPS(WAKING) | TML_OPS(WAKEUP),
			       { "sched_waking or sched_wakeup events", "'sched_wak*'" },
			       { "sched_waking or sched_wakeup events", "-e 'sched:sched_wak*'" },
			       { "thread_ready or thread_sched_ready events",
				 "CONFIG_TRACING_THREAD=y" } },
	[TML_NEED_CALLS] = { 0,
			     { "syscall_entry_* and syscall_exit_* events", "--syscall --all" },
			     { "sys_enter and sys_exit events", "-e 'raw_syscalls:*'" },
			     { 0 } },
	[TML_NEED_INTERRUPTS] = { TML_OPS(IRQ_ENTRY) | TML_OPS(IRQ_EXIT),
				  { "irq_handler_*, irq_softirq_* or x86_irq_vectors_* entries and exits",
				    "'irq_*,x86_irq_vectors_*'" },
				  { "entries and exits of interrupts", "-e 'irq:*'" },
				  { "isr_enter and isr_exit events", "CONFIG_TRACING_ISR=y" } },
	[TML_NEED_FILE_CALLS] = { 0,
				  { "entries and exits of calls such as read and write",
				    "--syscall --all" },
				  { "entries and exits of calls such as read and write",
				    "-e 'raw_syscalls:*'" },
				  { 0 } },
	[TML_NEED_FUTEX_CALLS] = { 0,
				   { "syscall_entry_futex and syscall_exit_futex events",
				     "--syscall futex" },
				   { "sys_enter_futex and sys_exit_futex events",
				     "-e 'syscalls:sys_*_futex'" },
				   { 0 } },
	[TML_NEED_BLOCK_IO] = { 0,
				{ "block_rq_issue and block_rq_complete events", "'block_*'" },
				{ "block_rq_issue and block_rq_complete events", "-e 'block:*'" },
				{ 0 } },
	[TML_NEED_POWER] = { 0,
			     { "power_cpu_frequency or power_cpu_idle events", "'power_cpu_*'" },
			     { "cpu_frequency or cpu_idle events",
			       "-e power:cpu_frequency -e power:cpu_idle" },
			     { 0 } },
};

static bool has_all(const struct tml_dialect *dialect, uint32_t ops)
{
	return (dialect->ops & ops) == ops;
}

/** Whether the whole system was traced, with an event that no op stands for. */
static bool declares(const struct tml_dialect *dialect, const char *name)
{
	const struct tml_source *source = dialect->source;
	for (size_t i = 0; !dialect->is_partial && i < source->class_count; i++) {
		if (strcmp(tml_tracepoint_name(&source->classes[i]), name) == 0)
			return true;
	}
	return false;
}

/** Whether calls were traced whose action is from @p first to @p last. */
static bool has_calls(const struct tml_dialect *dialect, enum tml_call_action first,
		      enum tml_call_action last)
{
	if (!has_all(dialect, TML_OPS(CALL_ENTRY) | TML_OPS(CALL_EXIT)))
		return false;
	for (size_t i = 0; i < dialect->source->class_count; i++) {
		const struct tml_binding *binding = &dialect->bindings[i];
		if (binding->op != TML_KOP_CALL_ENTRY)
			continue;
		if (!binding->name)
			return true;
		for (const struct tml_call_shape *shape = tml_call_shapes; shape->name; shape++) {
			if (shape->action >= first && shape->action <= last &&
			    tml_has_suffix(dialect->source->classes[i].name, shape->name))
				return true;
		}
	}
	return false;
}

/** Returns the need, or one that it builds on, that is not met. */
static const struct advice *unmet(const struct tml_dialect *dialect, enum tml_kernel_need need)
{
	bool is_met = true, needs_switches = false;
	switch (need) {
	case TML_NEED_NOTHING:
		break;
	case TML_NEED_ANY:
		is_met = dialect->ops;
		break;
	case TML_NEED_SWITCHES:
		is_met = has_all(dialect, TML_OPS(SWITCH)) ||
			 has_all(dialect, TML_OPS(ARRIVE) | TML_OPS(LEAVE));
		break;
	case TML_NEED_WAKEUPS:
		is_met = dialect->ops & (TML_OPS(WAKING) | TML_OPS(WAKEUP));
		needs_switches = true;
		break;
	case TML_NEED_CALLS:
		is_met = has_all(dialect, TML_OPS(CALL_ENTRY) | TML_OPS(CALL_EXIT));
		needs_switches = !dialect->calls_name_thread;
		break;
	case TML_NEED_INTERRUPTS:
		is_met = has_all(dialect, TML_OPS(IRQ_ENTRY) | TML_OPS(IRQ_EXIT)) ||
			 has_all(dialect, TML_OPS(SOFTIRQ_ENTRY) | TML_OPS(SOFTIRQ_EXIT)) ||
			 has_all(dialect, TML_OPS(VECTOR_ENTRY) | TML_OPS(VECTOR_EXIT));
		break;
	case TML_NEED_FILE_CALLS:
	case TML_NEED_FUTEX_CALLS:
		is_met = need == TML_NEED_FILE_CALLS
				 ? has_calls(dialect, TML_ACT_READ, TML_ACT_SYNC)
				 : has_calls(dialect, TML_ACT_FUTEX, TML_ACT_FUTEX);
		needs_switches = !dialect->calls_name_thread;
		break;
	case TML_NEED_BLOCK_IO:
		is_met = declares(dialect, "block_rq_issue") &&
			 declares(dialect, "block_rq_complete");
		break;
	case TML_NEED_POWER:
		is_met = declares(dialect, "cpu_frequency") || declares(dialect, "cpu_idle") ||
			 declares(dialect, "power_cpu_frequency") ||
			 declares(dialect, "power_cpu_idle");
		break;
	}
	if (!is_met)
		return &advice[need];
	return needs_switches ? unmet(dialect, TML_NEED_SWITCHES) : NULL;
}

bool tml_dialect_meets(const struct tml_dialect *dialect, enum tml_kernel_need need)
{
	return !unmet(dialect, need);
}

static const struct wording *wording_of(const struct tml_dialect *dialect,
					const struct advice *missing)
{
	if (dialect->tracer == TML_TRACER_PERF || dialect->tracer == TML_TRACER_FTRACE)
		return &missing->tracepoints;
	return dialect->tracer == TML_TRACER_ZEPHYR ? &missing->zephyr : &missing->lttng;
}

static const char *command_of(enum tml_tracer tracer)
{
	switch (tracer) {
	case TML_TRACER_PERF:
		return "perf record -a";
	case TML_TRACER_FTRACE:
		return "trace-cmd record";
	case TML_TRACER_ZEPHYR:
		return "CONFIG_TRACING_CTF=y";
	default:
		return "lttng enable-event --kernel";
	}
}

static bool is_of_calls(enum tml_kernel_need need)
{
	return need == TML_NEED_CALLS || need == TML_NEED_FILE_CALLS ||
	       need == TML_NEED_FUTEX_CALLS;
}

struct tml_advice tml_dialect_advice(const struct tml_dialect *dialect, enum tml_kernel_need need)
{
	const struct advice *missing = unmet(dialect, need);
	const char *arguments = missing ? wording_of(dialect, missing)->arguments : NULL;
	struct tml_advice ret = { "" };
	if (arguments && !(is_of_calls(need) && tml_call_filters(dialect->source)))
		snprintf(ret.text, sizeof(ret.text), "%s %s", command_of(dialect->tracer),
			 arguments);
	return ret;
}

struct tml_error *tml_lacks_field(const struct tml_recording *recording, const char *class,
				  const char *field)
{
	return tml_error_new(TML_ERROR_MISSING,
			     "%s: its %s events have no integer field '%s'; record them with the "
			     "fields that the kernel gives them",
			     recording->path, class, field);
}

/** What else there is to say, after the command that records the events of @p need. */
static const char *postscript(const struct tml_dialect *dialect, enum tml_kernel_need need)
{
	bool is_of_threads = dialect->is_partial && dialect->tracer == TML_TRACER_PERF;
	if (need == TML_NEED_SWITCHES)
		return is_of_threads ? " (or keep to those threads, and add --switch-events)" : "";
	// Among tracepoints, a call names its thread.
	bool uses_switches =
		need == TML_NEED_WAKEUPS ||
		(is_of_calls(need) && wording_of(dialect, &advice[need]) == &advice[need].lttng);
	bool lacks_switches = is_of_threads || !tml_dialect_meets(dialect, TML_NEED_SWITCHES);
	return uses_switches && lacks_switches && dialect->tracer != TML_TRACER_ZEPHYR
		       ? " (and sched_switch too)"
		       : "";
}

struct tml_error *tml_dialect_require(const struct tml_dialect *dialect,
				      const struct tml_source *source, enum tml_kernel_need need)
{
	const struct advice *missing = unmet(dialect, need);
	if (!missing)
		return NULL;
	const struct tml_recording *recording =
		dialect->recording ? dialect->recording : source->recordings;
	const char *filters = tml_call_filters(source);
	if (filters && is_of_calls((enum tml_kernel_need)(missing - advice)))
		return tml_error_new(TML_ERROR_MISSING,
				     "%s: it was cut with %s, so it lacks system calls that this "
				     "rests on; cut the original by time alone",
				     recording->path, filters);
	for (size_t op = 0; op < TML_KOP_COUNT; op++) {
		if (missing->ops >> op & 1 && dialect->unusable_class[op])
			return tml_lacks_field(recording, dialect->unusable_class[op],
					       dialect->missing_field[op]);
	}
	const struct wording *wording = wording_of(dialect, missing);
	if (!wording->lacks)
		return tml_error_new(
			TML_ERROR_MISSING,
			"%s: it is Zephyr's, of whose events only those of threads and interrupts are analysed; try 'tracemill report' on it",
			recording->path);
	need = (enum tml_kernel_need)(missing - advice);
	bool is_of_threads = dialect->is_partial && dialect->tracer == TML_TRACER_PERF &&
			     !is_of_calls(need) && need != TML_NEED_INTERRUPTS;
	return tml_error_new(TML_ERROR_MISSING, "%s: %s %s%s; record them with: %s%s",
			     recording->path,
			     is_of_threads ? "perf followed only some threads, so it has no"
					   : "the trace has no",
			     wording->lacks, is_of_threads ? " of the whole system" : "",
			     tml_dialect_advice(dialect, need).text, postscript(dialect, need));
}

/** A table of certain calls would come out empty, if calls could not be told from their numbers. */
static struct tml_error *require_call_names(const struct tml_dialect *dialect)
{
	for (size_t i = 0; i < dialect->source->class_count; i++) {
		const struct tml_binding *binding = &dialect->bindings[i];
		if (binding->op == TML_KOP_CALL_ENTRY &&
		    tml_binding_has(binding, TML_CALL_NUMBER) && !tml_call_names_of(dialect))
			return tml_error_new(
				TML_ERROR_MISSING,
				"%s: its system calls have only numbers, and it names no "
				"architecture whose calls are known; " TML_CALL_NAMES_REMEDY,
				dialect->recording->path);
	}
	return NULL;
}

static struct tml_error *check(const struct tml_source *source, enum tml_kernel_need need)
{
	TML_AUTO(tml_intern_deinit) struct tml_intern names = { 0 };
	TML_AUTO(tml_dialect_deinit) struct tml_dialect dialect = { 0 };
	TML_TRY(tml_dialect_bind(source,
				 (struct tml_dialect_wants){ .ops = tml_sound_ops(source, need) },
				 &names, &dialect));
	TML_TRY(tml_dialect_require(&dialect, source, need));
	bool picks_calls = need == TML_NEED_FILE_CALLS || need == TML_NEED_FUTEX_CALLS;
	return picks_calls ? require_call_names(&dialect) : NULL;
}

struct tml_error *tml_check_kernel(const struct tml_source *source)
{
	return check(source, TML_NEED_ANY);
}

struct tml_error *tml_check_switches(const struct tml_source *source)
{
	return check(source, TML_NEED_SWITCHES);
}

struct tml_error *tml_check_wakeups(const struct tml_source *source)
{
	return check(source, TML_NEED_WAKEUPS);
}

struct tml_error *tml_check_calls(const struct tml_source *source)
{
	return check(source, TML_NEED_CALLS);
}

struct tml_error *tml_check_interrupts(const struct tml_source *source)
{
	return check(source, TML_NEED_INTERRUPTS);
}

struct tml_error *tml_check_file_calls(const struct tml_source *source)
{
	return check(source, TML_NEED_FILE_CALLS);
}

struct tml_error *tml_check_futex_calls(const struct tml_source *source)
{
	return check(source, TML_NEED_FUTEX_CALLS);
}

struct tml_error *tml_check_block_io(const struct tml_source *source)
{
	return check(source, TML_NEED_BLOCK_IO);
}

struct tml_error *tml_check_power(const struct tml_source *source)
{
	return check(source, TML_NEED_POWER);
}
