/** The inside of tml_pf_put_timeline(): a pass over spans and counters, and its observers. */
#pragma once

#include "cost/counters.h"
#include "export/perfetto/parts.h"

/** A thread as the kernel's events tell of it. A zeroed one is the idle thread. */
struct tml_pf_task {
	int32_t tid, prio;
	uint32_t name; /**< The machine's. */
};

/** The latest stay on a CPU. The switch that ends it is written once the next stay is known. */
struct tml_pf_stay {
	struct tml_pf_task task;
	uint32_t end_state;
	int64_t end_ns;
};

struct tml_pf_timeline {
	struct tml_span_pass spans;
	struct tml_pf_writer *writer;
	struct tml_pf_threads *threads;
	struct tml_counters counters;

	TML_VEC(struct tml_pf_stay) stays; /**< By CPU. */
	uint32_t latest_cpu;		   /**< On which a stay ended last. */
	TML_VEC(bool) is_interned;	   /**< By the machine's name. */
	struct tml_map interrupt_tracks, span_tracks, counter_tracks, counter_groups;
	uint64_t interrupt_group;
	struct tml_rows span_texts;
};

/** Whether something from @p start_ns to @p end_ns shows in the request's range. */
static inline bool tml_pf_shows(const struct tml_pf_timeline *self, int64_t start_ns,
				int64_t end_ns)
{
	struct tml_range range = self->spans.pass.request->range;
	return tml_range_holds(range, start_ns) || tml_range_overlap(range, start_ns, end_ns);
}

/** The record of @p thread, about which something is being written up to the present. */
static inline struct tml_pf_thread *tml_pf_mention(struct tml_pf_timeline *self,
						   const struct tml_thread *thread)
{
	const struct tml_machine *machine = self->spans.pass.machine;
	struct tml_pf_thread *record = tml_pf_thread_of(self->threads, machine, thread);
	record->last_ns = machine->now_ns;
	return record;
}

/**
 * The track of the thread that wrote an event, or 0 if its TID is not known.
 * @param emitter May be NULL.
 */
uint64_t tml_pf_emitter_track(struct tml_pf_timeline *self, const struct tml_emitter *emitter,
			      struct tml_text comm);

// scheduler.c
void tml_pf_on_slice(void *context, const struct tml_slice *slice);
void tml_pf_on_wait(void *context, const struct tml_wait *wait);
void tml_pf_on_change(void *context, const struct tml_thread *thread);
/** Once the machine has finished. */
void tml_pf_end_stays(struct tml_pf_timeline *self);

// slices.c
void tml_pf_on_call(void *context, const struct tml_syscall *call);
void tml_pf_on_interrupt(void *context, const struct tml_interrupt *interrupt);
void tml_pf_on_span(struct tml_span_pass *spans, struct tml_span *span);

// counters.c
void tml_pf_on_increase(struct tml_span_pass *spans, const struct tml_increase *increase);
