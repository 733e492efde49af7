/**
 * The kernel's state, kept up to date event by event: threads, CPUs, calls and interrupts. It tells
 * an observer of each thing that ends, and records every change in a history if it is given one.
 */
#pragma once

#include <sys/queue.h>

#include "history/writer.h"
#include "kernel/attribute.h"
#include "kernel/dialect.h"
#include "kernel/prev_state.h"
#include "model/request.h"
#include "model/scan.h"

enum {
	TML_UNKNOWN_ID = INT32_MIN, /**< A PID, TID or priority that is not known. */
	TML_MAX_SOFTIRQS = 32,
};

/** What woke a thread: a thread, or else an interrupt, or else something unknown. */
struct tml_waker {
	int32_t tid;
	uint32_t name;
	const struct tml_line *line;
	uint32_t serial; /**< The thread's, or 0. */
};

/** Why a thread that is off its CPU is waiting to run. */
enum tml_wait_kind {
	TML_WAIT_NONE,
	TML_WAIT_PREEMPTED,
	TML_WAIT_WOKEN,
	/** It was woken while it was still on its CPU. That wake-up is not done yet. */
	TML_WAIT_HELD,
};

/** Times are clipped to the machine's range. */
struct tml_thread_totals {
	/** On the CPUs that the machine counts. */
	uint64_t user_ns, syscall_ns, interrupted_ns, unknown_on_cpu_ns;
	uint64_t runnable_ns, blocked_ns, unknown_off_cpu_ns;
	uint64_t switches_in, preemptions;
};

/**
 * One incarnation of a TID. Names are interned, and 0 is none. There may be very many, so what only
 * some analyses keep of a thread follows it, in annexes.
 */
struct tml_thread {
	enum tml_thread_status status;
	uint32_t call;
	int64_t call_start_ns; /**< TML_NO_TIME unless we saw the entry of an open call. */
	int32_t call_cpu;
	bool is_call_dropped; /**< Its entry was told as incomplete, so its exit will not be. */
	bool is_idle;
	bool is_certain : 1;
	/** Its program has 32 bits and the architecture 64, or the reverse. */
	bool is_other_width : 1;
	bool shows_pid : 1; /**< The history has it. */
	enum tml_wait_kind wait : 2;
	/** Why it is about to leave its CPU, if an event has said; and why it last left one. */
	enum tml_departure foretold : 4, departure : 4;
	/** The last of its family, and the busiest. tml_thread_track() finds the others. */
	struct tml_track *activity_track;
	struct tml_cpu *cpu; /**< The one that it is on, or NULL. */

	int32_t tid, pid, ppid, prio, run_queue;
	int32_t left_cpu; /**< The one that it last left, or TML_NO_CPU. */
	uint32_t serial;  /**< From 1, in order of appearance. */
	uint32_t name;
	int64_t born_ns, died_ns; /**< TML_NO_TIME if not seen. */
	int64_t process_born_ns;  /**< With `pid`, it identifies the process. */
	/** The TID that events know it by. Only a leader that another thread's exec killed has two.
	 */
	int32_t handle;
	uint32_t frees_owed;	 /**< By earlier incarnations. */
	uint64_t edges_at_death; /**< The machine's `hole_edges` then. */

	int64_t wait_start_ns;
	struct tml_waker waker;

	int64_t counted_ns; /**< Time off CPU is in the totals up to here. */
	TAILQ_ENTRY(tml_thread) all_link;
	LIST_ENTRY(tml_thread) certain_link;
};

/** @p annex is from tml_machine_add_annex(). An observer may write to its own. */
static inline void *tml_thread_annex(const struct tml_thread *thread, size_t annex)
{
	return (char *)thread + annex;
}

enum tml_line_kind {
	TML_LINE_IRQ,
	TML_LINE_VECTOR,
	TML_LINE_SOFTIRQ,
	TML_LINE_KIND_COUNT,
};

/** A source of interrupts. Handlers that share an IRQ are lines of their own. */
struct tml_line {
	enum tml_line_kind kind;
	int32_t number; /**< -1 if only the kind is known. */
	uint32_t name;
	uint32_t index; /**< From 0, in order of appearance. */
	uint32_t path;	/**< The interned end of its attributes' paths. */
	struct tml_track *track;
	uint32_t cpus_in[TML_SOFTIRQ_STATUS_COUNT]; /**< How many CPUs have it in each status. */
};

/** A line on one CPU. A hard interrupt is never raised: it is only seen running. */
struct tml_handler {
	struct tml_line *line;
	enum tml_softirq_status status;
	int64_t raised_ns; /**< The first raise that is not yet served, or TML_NO_TIME. */
	struct tml_track *track;
	SLIST_ENTRY(tml_handler) link;
};

/**
 * The times below are TML_NO_TIME where an end of the pair was not seen, or a hole came between the
 * two. What they point to lasts until the observer returns.
 */
struct tml_interrupt {
	const struct tml_line *line;
	int64_t start_ns, end_ns, raised_ns;
	uint64_t nested_ns;		 /**< In hard interrupts, during a softirq. */
	const struct tml_thread *thread; /**< That it interrupted, or NULL. */
	int32_t cpu;
};

struct tml_syscall {
	const struct tml_thread *thread; /**< NULL if it is not known. */
	uint32_t name;
	int32_t cpu; /**< Where it began, or else where it ended. */
	int64_t start_ns, end_ns;
	const union tml_value *result; /**< NULL if it is not known. */
};

struct tml_wait {
	const struct tml_thread *thread;
	enum tml_wait_kind kind; /**< PREEMPTED or WOKEN. */
	int32_t cpu;		 /**< Where it then ran, or was queued. */
	int64_t start_ns, end_ns;
	struct tml_waker waker;
};

/** A CPU's time between two switches, or up to a hole or an end of the trace. */
struct tml_slice {
	const struct tml_thread *thread; /**< NULL if it is not known, or was contradicted. */
	int32_t cpu;
	int64_t start_ns, end_ns;
	bool follows_switch;
	enum tml_departure departure;
	uint64_t time_in[TML_CPU_STATUS_COUNT]; /**< Clipped to the machine's range. */
};

static inline uint64_t tml_busy_ns(const uint64_t time_in[TML_CPU_STATUS_COUNT])
{
	return time_in[TML_CPU_USER] + time_in[TML_CPU_SYSCALL] + time_in[TML_CPU_SOFTIRQ] +
	       time_in[TML_CPU_IRQ];
}

struct tml_cpu {
	int32_t id;
	enum tml_cpu_status status;
	struct tml_thread *current; /**< NULL if it is not known. */
	uint32_t open_count;	    /**< Of `open`. */
	bool is_lost;		    /**< Since a hole, there has been no switch. */
	bool is_counted;	    /**< The spec's `cpus` allow it. */
	int64_t counted_ns;
	struct tml_track *status_track, *current_track, *frequency_track;
	struct tml_slice slice;

	struct tml_handler *open[TML_LINE_KIND_COUNT];
	struct tml_interrupt interrupts[TML_LINE_KIND_COUNT]; /**< Of `open`. */
	uint64_t inner_irqs; /**< Open within that IRQ, from a tracer that gives them no numbers. */
	SLIST_HEAD(, tml_handler) handlers;
	struct tml_thread *idle;
};

/** Any of the functions may be NULL. */
struct tml_observer {
	void *context;
	void (*on_slice)(void *context, const struct tml_slice *slice);
	void (*on_call)(void *context, const struct tml_syscall *call);
	void (*on_wait)(void *context, const struct tml_wait *wait);
	void (*on_interrupt)(void *context, const struct tml_interrupt *interrupt);
	/** The thread is gone, or the trace has ended, so its totals are final. Not for idle ones.
	 */
	void (*on_thread)(void *context, const struct tml_thread *thread);
	/** It took a CPU, or its status off one, its name or its TID may have changed. */
	void (*on_change)(void *context, const struct tml_thread *thread);
	/** What it was last taken to be doing proves wrong. */
	void (*on_doubt)(void *context, const struct tml_thread *thread);
	/** A wake-up begins on @p cpu. The thread has its `waker`, and still its old status. */
	void (*on_wake)(void *context, const struct tml_thread *thread, const struct tml_cpu *cpu,
			bool is_birth);
	/** A hole opens or closes on @p cpu, which may be TML_NO_CPU. */
	void (*on_hole)(void *context, int32_t cpu);
};

/** What the machine records in its history. */
enum tml_coverage {
	TML_COVERS_ALL,
	TML_COVERS_ACTIVITY, /**< And run queues: of threads, with the serial for a subject. */
	TML_COVERS_NOTHING,  /**< It only moves the writer's time on. */
};

struct tml_machine_spec {
	struct tml_dialect_wants wants;
	struct tml_range range;	 /**< To which totals are clipped. */
	struct tml_id_list cpus; /**< Whose time counts in threads' totals. */
	struct tml_observer observer;
	struct tml_history_writer *history; /**< May be NULL. */
	enum tml_coverage coverage;
	bool keeps_totals; /**< For tml_thread_totals(). */
};

/** Others may read it, between calls and from the observer. */
struct tml_machine {
	int64_t now_ns;		  /**< It never goes back. */
	int64_t clock_ns;	  /**< `now_ns`, held within `counted`. */
	struct tml_range counted; /**< The part of the spec's range that the trace covers. */
	struct tml_bounds bounds;
	struct tml_machine_spec spec;
	TML_VEC(struct tml_cpu *) cpus; /**< By id. NULL if never seen. */
	size_t known_cpu_count;		/**< Those that have a `current`. */
	struct tml_dialect dialect;
	struct tml_tapped_class *tapped; /**< By class. NULL if there are no taps. */
	struct tml_state_encoding encoding;
	struct tml_intern names;
	/** By a thread's `is_other_width` and by number, for a tracer that gives no more. */
	struct tml_map call_names[2];
	bool lacks_call_names, has_both_widths;
	/** The first thread that made a call which only programs of the other width have, or 0. */
	int32_t misread_tid;

	struct tml_map threads;		   /**< By handle. */
	size_t thread_size;		   /**< With its annexes. */
	size_t totals_annex, object_annex; /**< 0 if there is none. */
	uint32_t last_serial;
	TAILQ_HEAD(, tml_thread) all_threads;
	LIST_HEAD(, tml_thread) certain_threads; /**< Those that a hole would change. */
	struct tml_map lines, latest_lines, handlers;

	struct tml_map open_holes; /**< By channel and CPU. */
	uint64_t hole_edges;	   /**< How often a hole has opened or closed. */
	/** Events that the state rules out: a sign of losses that the tracer did not report. */
	uint64_t contradiction_count;
	int64_t first_contradiction_ns;

	struct tml_arena arena;
	struct tml_error *error;
};

/** @p spec is copied. What it points to, and @p source, outlive the machine. */
struct tml_error *tml_machine_create(struct tml_source *source, const struct tml_machine_spec *spec,
				     struct tml_machine **ret);

/** Goes on with a new edition of a live source. The machine has no taps, and follows no calls. */
struct tml_error *tml_machine_rebind(struct tml_machine *machine, const struct tml_source *source);

/** Gives every thread @p size more bytes, which start as zeros. Call it before the first event. */
size_t tml_machine_add_annex(struct tml_machine *machine, size_t size);

/** Accepts NULL. */
void tml_machine_destroy(struct tml_machine *machine);

static inline void tml_machine_drop(struct tml_machine **machine)
{
	tml_machine_destroy(*machine);
}

/** Applies all the events in @p range. @p task is as for tml_scan_open(). */
struct tml_error *tml_machine_run(struct tml_machine *machine, struct tml_source *source,
				  struct tml_range range, const char *task);

/** Applies events, which start with the values that `dialect.selections` pick. */
struct tml_error *tml_machine_apply(struct tml_machine *machine, struct tml_event_run run);

/** Ends all that is open on the CPUs, as the trace or the range has ended. */
void tml_machine_stop(struct tml_machine *machine);

/** After that, ends up to @p count threads, which become null. With the last, it has finished. */
struct tml_error *tml_machine_retire(struct tml_machine *machine, size_t count);

/** Warns of contradictions, and of whatever else puts the state in doubt. */
void tml_machine_warn(const struct tml_machine *machine, const struct tml_monitor *monitor);

/** Whether something that began in the range, and that the observer waits for, is still open. */
bool tml_machine_has_open_pairs(const struct tml_machine *machine);

/** The CPU of an event that gives @p cpu. Zephyr's give none, so all are taken for one CPU's. */
static inline int32_t tml_machine_place(const struct tml_machine *machine, int32_t cpu)
{
	return cpu == TML_NO_CPU && machine->dialect.tracer == TML_TRACER_ZEPHYR ? 0 : cpu;
}

/** The thread on @p cpu, or NULL if that is not known. */
static inline const struct tml_thread *tml_machine_current(const struct tml_machine *machine,
							   int32_t cpu)
{
	cpu = tml_machine_place(machine, cpu);
	bool is_known = (size_t)cpu < machine->cpus.count && machine->cpus.data[cpu];
	return is_known ? machine->cpus.data[cpu]->current : NULL;
}

/** The thread that holds @p tid, or NULL. */
static inline struct tml_thread *tml_machine_thread(const struct tml_machine *machine, int32_t tid)
{
	return tml_map_get_pointer(&machine->threads, (uint32_t)tid);
}

/** NULL unless the spec `keeps_totals`. */
static inline struct tml_thread_totals *tml_thread_totals(const struct tml_machine *machine,
							  const struct tml_thread *thread)
{
	return machine->totals_annex ? tml_thread_annex(thread, machine->totals_annex) : NULL;
}

static inline struct tml_text tml_machine_name(const struct tml_machine *machine, uint32_t name)
{
	return tml_intern_text(&machine->names, name);
}

/** An IRQ wakes its "irq/N-name" thread just after its handler's exit, on whichever thread ran. */
static inline bool tml_serves_irq(const struct tml_machine *machine,
				  const struct tml_thread *thread)
{
	const char *number = tml_after_prefix(tml_machine_name(machine, thread->name).data, "irq/");
	return number && *number >= '0' && *number <= '9';
}

/** __do_softirq() wakes it after the last softirq's exit, on whichever thread ran. */
static inline bool tml_serves_softirqs(const struct tml_machine *machine,
				       const struct tml_thread *thread)
{
	return tml_after_prefix(tml_machine_name(machine, thread->name).data, "ksoftirqd/");
}

/** "irq", "vector" or "softirq". */
const char *tml_line_kind_name(enum tml_line_kind kind);
