#include "kernel/spans/clock.h"

#include "kernel/needs.h"

struct tml_cell *tml_span_times_cells(const struct tml_span_times *times, struct tml_cell *cells)
{
	bool is_known = !times->ns[TML_SPAN_UNKNOWN];
	bool is_split = is_known && !times->ns[TML_SPAN_OFF_CPU];
	*cells++ = tml_cell_if(is_known, tml_cell_uint(times->ns[TML_SPAN_ON_CPU]));
	*cells++ = tml_cell_if(is_split, tml_cell_uint(times->ns[TML_SPAN_RUNNABLE]));
	*cells++ = tml_cell_if(is_split, tml_cell_uint(times->ns[TML_SPAN_BLOCKED]));
	return cells;
}

static enum tml_span_state state_of(const struct tml_machine *machine,
				    const struct tml_thread *thread)
{
	if (thread->cpu)
		return TML_SPAN_ON_CPU;
	if (thread->status == TML_THREAD_RUNNABLE)
		return TML_SPAN_RUNNABLE;
	if (thread->status != TML_THREAD_BLOCKED && thread->status != TML_THREAD_WAITING)
		return TML_SPAN_UNKNOWN;
	return tml_dialect_meets(&machine->dialect, TML_NEED_WAKEUPS) ? TML_SPAN_BLOCKED
								      : TML_SPAN_OFF_CPU;
}

const struct tml_span_times *tml_span_clock_read(struct tml_span_clock *clock, int64_t now_ns)
{
	clock->totals.ns[clock->state] += tml_elapsed(clock->since_ns, now_ns);
	clock->since_ns = now_ns;
	return &clock->totals;
}

static struct tml_span_clock *find(const struct tml_span_clocks *clocks,
				   const struct tml_thread *thread)
{
	return tml_map_get_pointer(&clocks->by_thread, (uintptr_t)thread);
}

struct tml_span_clock *tml_span_clocks_get(struct tml_span_clocks *clocks,
					   const struct tml_thread *thread)
{
	struct tml_span_clock *clock = find(clocks, thread);
	if (clock)
		return clock;
	clock = tml_arena_alloc(&clocks->arena, sizeof(*clock));
	if (!clock || !tml_map_set_pointer(&clocks->by_thread, (uintptr_t)thread, clock))
		return NULL;
	clock->state = state_of(clocks->machine, thread);
	clock->since_ns = clocks->machine->now_ns;
	return clock;
}

void tml_span_clocks_change(const struct tml_span_clocks *clocks, const struct tml_thread *thread)
{
	struct tml_span_clock *clock = find(clocks, thread);
	if (!clock)
		return;
	// With no wake-up to be seen, nothing tells when its sleep ended.
	if (clock->state == TML_SPAN_BLOCKED && thread->cpu)
		clock->state = TML_SPAN_OFF_CPU;
	tml_span_clock_read(clock, clocks->machine->now_ns);
	clock->state = state_of(clocks->machine, thread);
}

void tml_span_clocks_doubt(const struct tml_span_clocks *clocks, const struct tml_thread *thread)
{
	struct tml_span_clock *clock = find(clocks, thread);
	if (clock)
		clock->state = TML_SPAN_UNKNOWN;
}

void tml_span_clocks_retire(struct tml_span_clocks *clocks, const struct tml_thread *thread)
{
	tml_span_clocks_doubt(clocks, thread);
	tml_map_remove(&clocks->by_thread, (uintptr_t)thread);
}

void tml_span_clocks_deinit(struct tml_span_clocks *clocks)
{
	tml_map_deinit(&clocks->by_thread);
	tml_arena_deinit(&clocks->arena);
}
