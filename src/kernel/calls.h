/** The transitions of system calls. They are most of a trace, so they are inlined. */
#pragma once

#include "kernel/transitions.h"

/** Ends the thread's call, if we saw it begin, as incomplete. */
static inline void tml_drop_call(struct tml_machine *m, struct tml_thread *thread)
{
	if (thread->call_start_ns == TML_NO_TIME)
		return;
	const struct tml_observer *observer = &m->spec.observer;
	if (observer->on_call)
		observer->on_call(observer->context,
				  &(struct tml_syscall){ thread, thread->call, thread->call_cpu,
							 thread->call_start_ns, TML_NO_TIME,
							 NULL });
	thread->call_start_ns = TML_NO_TIME;
	thread->is_call_dropped = true;
}

/** The thread enters a call while we take it to be in another. */
static inline void tml_supersede_call(struct tml_machine *m, struct tml_thread *thread)
{
	// A return from a signal handler has no exit event, and LTTng calls it "unknown" on x86.
	const char *name = tml_machine_name(m, thread->call).data;
	if (m->dialect.ops & TML_OPS(CALL_EXIT) && strcmp(name, "unknown") != 0 &&
	    !tml_has_suffix(name, "sigreturn"))
		tml_machine_contradict(m);
	tml_drop_call(m, thread);
}

/** The name of a call that has only a number, or 0 for an exit that may be any call's. */
static inline uint32_t tml_numbered_call(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_thread *thread = event.cpu->current;
	int64_t number = event.values[TML_CALL_NUMBER].i;
	bool is_exit = event.binding->op == TML_KOP_CALL_EXIT;
	if (is_exit && number < 0) // a return from a signal handler has forgotten its number
		return 0;
	uint32_t name = tml_machine_call_name(m, thread, number);
	if (is_exit && thread && tml_unlikely(name != thread->call) &&
	    tml_machine_changes_width(m, thread, number))
		return thread->call;
	return name;
}

/** Returns the thread that enters or leaves a call, or NULL if it is not known. */
static TML_INLINE struct tml_thread *tml_caller(struct tml_machine *m,
						struct tml_kernel_event event, uint32_t *ret_call)
{
	*ret_call = event.binding->name;
	if (tml_unlikely(event.binding->slots & (1 << TML_CALL_TID | 1 << TML_CALL_NUMBER))) {
		if (tml_event_has(event, TML_CALL_TID))
			tml_follow_context(m, event);
		if (tml_event_has(event, TML_CALL_NUMBER))
			*ret_call = tml_numbered_call(m, event);
	}
	struct tml_thread *thread = event.cpu->current;
	return thread && !thread->is_idle ? thread : NULL;
}

static TML_INLINE void tml_cross_into(struct tml_machine *m, struct tml_cpu *cpu,
				      struct tml_thread *thread, bool is_kernel)
{
	if (tml_unlikely(cpu->open_count)) { // handlers make no calls, so their exits are missing
		tml_machine_contradict(m);
		tml_drop_interrupts(m, cpu);
	}
	if (tml_likely(!cpu->is_lost))
		tml_set_cpu_status(m, cpu, is_kernel ? TML_CPU_SYSCALL : TML_CPU_USER);
	if (tml_likely(thread)) {
		thread->status = is_kernel ? TML_THREAD_SYSCALL : TML_THREAD_USER;
		tml_record_activity(m, thread);
	}
}

static TML_INLINE void tml_on_call_entry(struct tml_machine *m, struct tml_kernel_event event)
{
	uint32_t call;
	struct tml_thread *thread = tml_caller(m, event, &call);
	if (tml_likely(thread)) {
		if (tml_unlikely(thread->call_start_ns != TML_NO_TIME))
			tml_supersede_call(m, thread);
		thread->call = call;
		thread->call_cpu = event.cpu->id;
		thread->call_start_ns = m->now_ns;
		thread->is_call_dropped = false;
	}
	tml_cross_into(m, event.cpu, thread, true);
}

/** Whether an exit that is called @p name can end a call of another name, which is @p thread's. */
static inline bool tml_exit_stands_for(const struct tml_machine *m, uint32_t name,
				       const struct tml_thread *thread)
{
	// Old LTTng has one exit event for all calls. On x86, an exec that succeeds returns as
	// execve: see set_personality_64bit().
	return !name || (strcmp(tml_machine_name(m, name).data, "execve") == 0 &&
			 strcmp(tml_machine_name(m, thread->call).data, "execveat") == 0);
}

static inline void tml_tell_call(struct tml_machine *m, struct tml_kernel_event event,
				 struct tml_thread *thread, uint32_t name)
{
	struct tml_syscall call = {
		thread,	     name,	event.cpu->id,
		TML_NO_TIME, m->now_ns, tml_event_has(event, TML_CALL_RETURN) ? event.values : NULL
	};
	if (thread) {
		if (thread->is_call_dropped)
			return;
		if (tml_likely(call.name == thread->call) ||
		    tml_exit_stands_for(m, call.name, thread))
			call.name = thread->call;
		else
			tml_drop_call(m, thread);
		call.start_ns = thread->call_start_ns;
		call.cpu = call.start_ns == TML_NO_TIME ? call.cpu : thread->call_cpu;
	}
	m->spec.observer.on_call(m->spec.observer.context, &call);
}

static TML_INLINE void tml_on_call_exit(struct tml_machine *m, struct tml_kernel_event event)
{
	uint32_t call;
	struct tml_thread *thread = tml_caller(m, event, &call);
	if (m->spec.observer.on_call)
		tml_tell_call(m, event, thread, call);
	if (tml_likely(thread)) {
		thread->call = 0;
		thread->call_start_ns = TML_NO_TIME;
		thread->is_call_dropped = false;
	}
	tml_cross_into(m, event.cpu, thread, false);
}
