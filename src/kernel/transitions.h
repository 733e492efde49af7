/** The inside of the machine: what its files share. Each transition happens at `now_ns`. */
#pragma once

#include "kernel/machine.h"

/** An event with its meaning. */
struct tml_kernel_event {
	const struct tml_binding *binding;
	const union tml_value *values;
	struct tml_cpu *cpu;
};

static inline bool tml_event_has(struct tml_kernel_event event, unsigned slot)
{
	return tml_binding_has(event.binding, slot);
}

/** An id or priority, or TML_UNKNOWN_ID if the class lacks it. */
static inline int32_t tml_event_id(struct tml_kernel_event event, unsigned slot)
{
	return tml_event_has(event, slot) ? (int32_t)event.values[slot].i : TML_UNKNOWN_ID;
}

/** Zephyr knows a thread by its address, whose top bit no TID has. */
static inline int32_t tml_event_tid(struct tml_kernel_event event, unsigned slot)
{
	return (int32_t)(event.values[slot].u & INT32_MAX);
}

/** The TID of the thread that arrives or leaves. Zephyr's idle threads differ only in name. */
static inline int32_t tml_followed_tid(const struct tml_machine *m, struct tml_kernel_event event)
{
	if (m->dialect.tracer == TML_TRACER_ZEPHYR && tml_event_has(event, TML_FOLLOWED_COMM)) {
		struct tml_text name = tml_value_text(&event.values[TML_FOLLOWED_COMM]);
		if (tml_text_is(name, "idle") || tml_text_is(name, "idle 00"))
			return 0;
	}
	return tml_event_tid(event, TML_FOLLOWED_TID);
}

/** Remembers that memory is short, unless @p is_done. Returns @p is_done. */
static inline bool tml_machine_ensure(struct tml_machine *m, bool is_done)
{
	if (!is_done && !m->error)
		m->error = tml_error_nomem();
	return is_done;
}

// machine.c

/** Returns 0 for no text, or if memory is short. */
uint32_t tml_machine_intern(struct tml_machine *m, struct tml_text text);
/** Interns the name of the system call with @p number. @p thread may be NULL. */
uint32_t tml_machine_call_name(struct tml_machine *m, const struct tml_thread *thread,
			       int64_t number);
/** Notes and says whether an exit with @p number ends the exec of a program of another width. */
bool tml_machine_changes_width(struct tml_machine *m, struct tml_thread *thread, int64_t number);
void tml_machine_contradict(struct tml_machine *m);
/** Returns NULL if @p id is no CPU's, or if memory is short. */
struct tml_cpu *tml_machine_cpu(struct tml_machine *m, int32_t id);

/** Returns NULL if there is no history, or it leaves the attribute out. */
static inline struct tml_track *tml_machine_track(struct tml_machine *m, struct tml_key key)
{
	bool is_recorded = m->spec.history && m->spec.coverage == TML_COVERS_ALL;
	return is_recorded ? tml_track_open(m->spec.history, tml_key_pack(key)) : NULL;
}

/** Returns NULL in the same cases, and once the thread's path no longer stands for it. */
static TML_INLINE struct tml_track *tml_thread_track(const struct tml_machine *m,
						     const struct tml_thread *thread,
						     enum tml_attribute attribute)
{
	struct tml_track *activity = thread->activity_track;
	if (!activity || attribute == TML_ATTR_ACTIVITY)
		return activity;
	if (m->spec.coverage == TML_COVERS_ALL)
		return activity - (TML_ATTR_ACTIVITY - attribute);
	return attribute == TML_ATTR_RUN_QUEUE ? activity - 1 : NULL;
}

static TML_INLINE void tml_record(struct tml_machine *m, struct tml_track *track, uint64_t value)
{
	if (track)
		tml_track_set(m->spec.history, track, m->now_ns, value);
}

static inline void tml_record_id(struct tml_machine *m, struct tml_track *track, int32_t id)
{
	if (track)
		tml_record(m, track, id == TML_UNKNOWN_ID ? 0 : tml_number_value(id));
}

static TML_INLINE void tml_record_activity(struct tml_machine *m, struct tml_thread *thread)
{
	tml_record(m, tml_thread_track(m, thread, TML_ATTR_ACTIVITY),
		   tml_activity_value(thread->status, thread->call));
}

static inline void tml_tell_change(const struct tml_machine *m, const struct tml_thread *thread)
{
	if (m->spec.observer.on_change)
		m->spec.observer.on_change(m->spec.observer.context, thread);
}

static TML_INLINE void tml_set_cpu_status(struct tml_machine *m, struct tml_cpu *cpu,
					  enum tml_cpu_status status)
{
	cpu->slice.time_in[cpu->status] += tml_elapsed(cpu->counted_ns, m->clock_ns);
	cpu->counted_ns = m->clock_ns;
	cpu->status = status;
	tml_record(m, cpu->status_track, status);
}

// threads.c: who is who

/** Returns the live holder of @p tid, making one if need be. NULL if memory is short. */
struct tml_thread *tml_living_thread(struct tml_machine *m, int32_t tid);
/** Starts an incarnation that a dump tells of. NULL if memory is short. */
struct tml_thread *tml_restored_thread(struct tml_machine *m, int32_t tid, int32_t handle);
struct tml_thread *tml_idle_thread(struct tml_machine *m, struct tml_cpu *cpu);
void tml_set_name(struct tml_machine *m, struct tml_thread *thread, struct tml_kernel_event event,
		  unsigned slot);
/** These three do nothing with TML_UNKNOWN_ID. */
void tml_set_pid(struct tml_machine *m, struct tml_thread *thread, int32_t pid);
void tml_set_prio(struct tml_machine *m, struct tml_thread *thread, int32_t prio);
void tml_set_run_queue(struct tml_machine *m, struct tml_thread *thread, int32_t cpu);
void tml_leave_run_queue(struct tml_machine *m, struct tml_thread *thread);
/** Takes the PID of the event's emitter from a context, which has -1 if it is not known. */
static inline void tml_learn_pid(struct tml_machine *m, struct tml_thread *thread,
				 struct tml_kernel_event event, unsigned slot)
{
	if (tml_event_has(event, slot) && thread->pid == TML_UNKNOWN_ID &&
	    tml_event_id(event, slot) > 0)
		tml_set_pid(m, thread, tml_event_id(event, slot));
}
/** If an exec explains why @p cpu's thread goes by @p tid, swaps the two TIDs and returns true. */
bool tml_explain_by_exec(struct tml_machine *m, struct tml_cpu *cpu, int32_t tid);
/** Tells the observer of the thread, and frees it. */
void tml_retire_thread(struct tml_machine *m, struct tml_thread *thread);
void tml_on_fork(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_exec(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_rename(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_free(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_dump(struct tml_machine *m, struct tml_kernel_event event);

// scheduler.c: who runs where

void tml_set_certain(struct tml_machine *m, struct tml_thread *thread, bool is_certain);
/** For a thread that is on no CPU. During a hole, it is unknown instead. */
void tml_set_off_cpu_status(struct tml_machine *m, struct tml_thread *thread,
			    enum tml_thread_status status);
/** Derives the status of @p cpu and of its thread from what is open on it. */
void tml_settle(struct tml_machine *m, struct tml_cpu *cpu);
/** Ends the CPU's slice, and takes its thread off it. Unless @p is_sound, the time is unknown. */
void tml_end_slice(struct tml_machine *m, struct tml_cpu *cpu, enum tml_departure departure,
		   bool is_sound);
/** We no longer know what the thread does, or where: it leaves its CPU, call and wait. */
void tml_lose_thread(struct tml_machine *m, struct tml_thread *thread);
/** Puts the thread that a call's context names on the CPU, where no switch will. */
void tml_follow_context(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_switch(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_arrive(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_leave(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_foretelling(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_wake(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_migrate(struct tml_machine *m, struct tml_kernel_event event);
void tml_on_hole(struct tml_machine *m, const struct tml_event *mark);

// interrupts.c

/** By kind: what stands for an interrupt that was not traced. */
extern const struct tml_line tml_untraced_lines[TML_LINE_KIND_COUNT];
/** Finds or makes a line. NULL if there can be none such, or if memory is short. */
struct tml_line *tml_find_line(struct tml_machine *m, enum tml_line_kind kind, int32_t number,
			       struct tml_text name);
/** Whether its number stood for @p line last. */
bool tml_is_latest_line(const struct tml_machine *m, const struct tml_line *line);
/** The kind and the status of @p record are valid. False if the rest cannot be. */
bool tml_restore_handler(struct tml_machine *m, struct tml_cpu *cpu,
			 const struct tml_handler_record *record);
/** The innermost line that is open on @p cpu, or NULL. */
const struct tml_line *tml_open_line(const struct tml_cpu *cpu);
/** Ends the open handlers as incomplete. */
void tml_drop_interrupts(struct tml_machine *m, struct tml_cpu *cpu);
/** Makes all of the CPU's handlers unknown. */
void tml_lose_handlers(struct tml_machine *m, struct tml_cpu *cpu);
/** Makes those that are still unknown null. */
void tml_regain_handlers(struct tml_machine *m, struct tml_cpu *cpu);
void tml_on_interrupt_entry(struct tml_machine *m, struct tml_kernel_event event,
			    enum tml_line_kind kind);
void tml_on_interrupt_exit(struct tml_machine *m, struct tml_kernel_event event,
			   enum tml_line_kind kind);
void tml_on_softirq_raise(struct tml_machine *m, struct tml_kernel_event event);

// dump/restore.c

void tml_on_record(struct tml_machine *m, struct tml_kernel_event event);
