/** What tracers call the kernel's events and their fields, and what each means to the machine. */
#pragma once

#include "base/intern.h"
#include "kernel/dump/records.h"
#include "model/source.h"

enum tml_kernel_op {
	TML_KOP_NONE,
	TML_KOP_CALL_ENTRY,
	TML_KOP_CALL_EXIT,
	TML_KOP_SWITCH,
	TML_KOP_WAKING, /**< A wake-up begins, in the waker's context. */
	TML_KOP_WAKEUP, /**< It is done, perhaps on another CPU. */
	TML_KOP_WAKEUP_NEW,
	TML_KOP_MIGRATE,
	TML_KOP_SET_PRIO,
	TML_KOP_FORK,
	TML_KOP_EXEC,
	TML_KOP_FREE,
	TML_KOP_DUMP,
	TML_KOP_IRQ_ENTRY,
	TML_KOP_IRQ_EXIT,
	TML_KOP_VECTOR_ENTRY,
	TML_KOP_VECTOR_EXIT,
	TML_KOP_SOFTIRQ_RAISE,
	TML_KOP_SOFTIRQ_ENTRY,
	TML_KOP_SOFTIRQ_EXIT,
	TML_KOP_FREQUENCY,
	// A tracer that follows only some threads tells of each half of a switch by itself.
	TML_KOP_ARRIVE,
	TML_KOP_FOUND_RUNNING, /**< It has arrived, at some time that is not known. */
	TML_KOP_LEAVE,
	TML_KOP_EXIT,
	TML_KOP_RENAME,
	// These tell why a thread is about to leave its CPU, where LEAVE does not.
	TML_KOP_PEND,
	TML_KOP_ABORT,
	TML_KOP_RECORD, /**< Any event that a cut adds. Its values are those of its payload. */
	TML_KOP_TAP,	/**< Stands in for the op of a class that has taps. See tap.h. */
	TML_KOP_COUNT,
};

/** Sets of ops have a bit for each. */
#define TML_OPS(name) (UINT32_C(1) << TML_KOP_##name)
#define TML_ALL_OPS (TML_OPS(COUNT) - 2)
#define TML_CALL_OPS (TML_OPS(CALL_ENTRY) | TML_OPS(CALL_EXIT))
#define TML_WAKE_OPS (TML_OPS(WAKING) | TML_OPS(WAKEUP) | TML_OPS(WAKEUP_NEW))
#define TML_FOLLOWED_OPS                                                             \
	(TML_OPS(ARRIVE) | TML_OPS(FOUND_RUNNING) | TML_OPS(LEAVE) | TML_OPS(EXIT) | \
	 TML_OPS(RENAME) | TML_OPS(PEND) | TML_OPS(ABORT))

// Where each op finds its values. Text takes two slots.
// clang-format off
enum { TML_CALL_RETURN, TML_CALL_NUMBER, TML_CALL_TID, TML_CALL_PID, TML_CALL_COMM };
enum {
	TML_SWITCH_PREV_TID, TML_SWITCH_NEXT_TID, TML_SWITCH_PREV_STATE, TML_SWITCH_PREV_PRIO,
	TML_SWITCH_NEXT_PRIO, TML_SWITCH_PREV_COMM, TML_SWITCH_NEXT_COMM = TML_SWITCH_PREV_COMM + 2,
	TML_SWITCH_PREV_PID = TML_SWITCH_NEXT_COMM + 2,
};
// Wake-ups, MIGRATE, SET_PRIO and FREE.
enum { TML_TASK_TID, TML_TASK_PRIO, TML_TASK_CPU, TML_TASK_EMITTER, TML_TASK_FLAGS,
       TML_TASK_COMM };
enum { TML_FORK_PARENT_TID, TML_FORK_TID, TML_FORK_PARENT_PID, TML_FORK_PID, TML_FORK_COMM };
enum { TML_EXEC_TID, TML_EXEC_OLD_TID, TML_EXEC_FILE };
enum { TML_DUMP_TID, TML_DUMP_PID, TML_DUMP_PPID, TML_DUMP_STATUS, TML_DUMP_CPU, TML_DUMP_COMM };
enum { TML_INTERRUPT_NUMBER, TML_INTERRUPT_NAME };
enum { TML_FREQUENCY_KHZ, TML_FREQUENCY_CPU };
enum { TML_FOLLOWED_TID, TML_FOLLOWED_PID, TML_FOLLOWED_PREEMPTED, TML_FOLLOWED_COMM };
// clang-format on

/** Bits of `common_flags`, which perf's and ftrace's events have. */
enum {
	TML_IN_HARD_IRQ = 0x08,
	TML_IN_SOFTIRQ = 0x10,
};

/** What one class means. */
struct tml_binding {
	uint8_t op;
	uint8_t record; /**< Its tml_record_kind, if the op is RECORD. */
	uint16_t slots; /**< A bit for each slot that the class fills. */
	uint32_t name;	/**< Of the call or vector, if the class's name tells it. Interned. */
};

static inline bool tml_binding_has(const struct tml_binding *binding, unsigned slot)
{
	return binding->slots >> slot & 1;
}

enum tml_tracer {
	TML_TRACER_LTTNG, /**< Or one that is not known, and may use LTTng's names. */
	TML_TRACER_OLD_LTTNG,
	TML_TRACER_PERF,
	TML_TRACER_FTRACE,
	TML_TRACER_OWN, /**< `tracemill record` */
	TML_TRACER_ZEPHYR,
};

/** A source's classes, bound once so that no event needs a lookup by name. */
struct tml_dialect {
	const struct tml_source *source;
	const struct tml_recording *recording; /**< The one with kernel events, or NULL. */
	uint32_t ops;			       /**< Those that some class stands for. */
	enum tml_tracer tracer;		       /**< Of that, or else of the source's last. */
	const struct tml_type *prev_state;     /**< The type of that field of a switch, or NULL. */
	/** With no scheduler events, the calls still say which thread made them. */
	bool calls_name_thread;
	bool wakes_have_flags; /**< Which tell of an interrupt, even one that was not traced. */
	bool is_partial; /**< Only some threads are followed, so a CPU with none need not be idle.
			  */
	int prio_offset; /**< What to add to a traced priority to get the kernel's. */
	/** The first class that has the name for an op but lacks a field, and that field. */
	const char *unusable_class[TML_KOP_COUNT], *missing_field[TML_KOP_COUNT];

	struct tml_binding *bindings;	  /**< By class. */
	struct tml_selection *selections; /**< By class. */
	bool *has_kernel_events;	  /**< By channel. */
	struct tml_arena arena;
};

struct tml_dialect_wants {
	uint32_t ops;
	bool returns;	  /**< Of calls. */
	bool woken_names; /**< A wake-up names a thread that has no name yet. */
};

/**
 * Kernel events from several recordings are TML_ERROR_QUERY, as they describe no single system.
 * @param names Receives the bindings' names. Release @p ret whatever the result.
 */
struct tml_error *tml_dialect_bind(const struct tml_source *source, struct tml_dialect_wants wants,
				   struct tml_intern *names, struct tml_dialect *ret);

void tml_dialect_deinit(struct tml_dialect *dialect);

/** The name of @p class without perf's "subsystem:". A program's "provider:" stays. */
const char *tml_tracepoint_name(const struct tml_event_class *class);
