#include "kernel/needs.h"

static const struct advice {
	uint32_t ops; // whose unusable classes would explain it
	const char *lacks, *lttng_events;
} advice[] = {
	[TML_NEED_ANY] = { TML_ALL_OPS, "kernel events such as sched_switch",
			   "'sched_*,irq_*,lttng_statedump_*'" },
	[TML_NEED_SWITCHES] = { TML_OPS(SWITCH), "sched_switch events", "sched_switch" },
	[TML_NEED_WAKEUPS] = { TML_OPS(WAKING) | TML_OPS(WAKEUP),
			       "sched_waking or sched_wakeup events", "'sched_wak*'" },
	[TML_NEED_CALLS] = { 0, "syscall_entry_* and syscall_exit_* events", "--syscall --all" },
	[TML_NEED_INTERRUPTS] = { TML_OPS(IRQ_ENTRY) | TML_OPS(IRQ_EXIT),
				  "irq_handler_*, irq_softirq_* or x86_irq_vectors_* entries and exits",
				  "'irq_*,x86_irq_vectors_*'" },
};

static bool has_all(const struct tml_dialect *dialect, uint32_t ops)
{
	return (dialect->ops & ops) == ops;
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
	}
	if (!is_met)
		return &advice[need];
	return needs_switches ? unmet(dialect, TML_NEED_SWITCHES) : NULL;
}

const char *tml_dialect_advice(const struct tml_dialect *dialect, enum tml_kernel_need need)
{
	const struct advice *missing = unmet(dialect, need);
	return missing ? missing->lttng_events : NULL;
}

struct tml_error *tml_dialect_require(const struct tml_dialect *dialect,
				      const struct tml_source *source, enum tml_kernel_need need)
{
	const struct advice *missing = unmet(dialect, need);
	if (!missing)
		return NULL;
	const char *path = (dialect->recording ? dialect->recording : source->recordings)->path;
	for (size_t op = 0; op < TML_KOP_COUNT; op++) {
		if (missing->ops >> op & 1 && dialect->unusable_class[op])
			return tml_error_new(TML_ERROR_MISSING,
					     "%s: its %s events have no integer field '%s'; record "
					     "them with the fields that the kernel gives them",
					     path, dialect->unusable_class[op],
					     dialect->missing_field[op]);
	}
	bool lacks_switches_too = need != TML_NEED_INTERRUPTS && need != TML_NEED_ANY &&
				  missing != &advice[TML_NEED_SWITCHES] &&
				  !tml_dialect_meets(dialect, TML_NEED_SWITCHES);
	return tml_error_new(
		TML_ERROR_MISSING,
		"%s: the trace has no %s; record them with: lttng enable-event --kernel "
		"%s%s",
		path, missing->lacks, missing->lttng_events,
		lacks_switches_too ? " (and sched_switch too)" : "");
}

static struct tml_error *check(const struct tml_source *source, enum tml_kernel_need need)
{
	TML_AUTO(tml_intern_deinit) struct tml_intern names = { 0 };
	TML_AUTO(tml_dialect_deinit) struct tml_dialect dialect = { 0 };
	TML_TRY(tml_dialect_bind(source, (struct tml_dialect_wants){ .ops = TML_ALL_OPS }, &names,
				 &dialect));
	return tml_dialect_require(&dialect, source, need);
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
