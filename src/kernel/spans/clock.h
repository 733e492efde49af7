/** A thread's time in each state. What it reads at a span's two ends gives the span's. */
#pragma once

#include "kernel/emitters.h"
#include "model/table.h"

enum tml_span_state {
	TML_SPAN_UNKNOWN,
	TML_SPAN_ON_CPU,
	TML_SPAN_RUNNABLE,
	TML_SPAN_BLOCKED,
	TML_SPAN_OFF_CPU, /**< Blocked and then runnable, in a trace with no wake-ups. */
	TML_SPAN_STATE_COUNT,
};

struct tml_span_times {
	uint64_t ns[TML_SPAN_STATE_COUNT];
};

/** Times of which nothing is known, even if they are of no length. */
#define TML_UNKNOWN_SPAN_TIMES ((struct tml_span_times){ .ns[TML_SPAN_UNKNOWN] = 1 })

// clang-format off
#define TML_SPAN_TIME_COLUMNS \
	{ "cpu_ns", TML_COLUMN_DURATION, 0, "the part on a CPU, interrupts included; null unless the scheduler tells all of it" }, \
	{ "runnable_ns", TML_COLUMN_DURATION, 0, "the part spent waiting for a CPU" }, \
	{ "blocked_ns", TML_COLUMN_DURATION, 0, "the part spent asleep or stopped" }
// clang-format on

/** Fills the cells of those columns, and returns the next. */
struct tml_cell *tml_span_times_cells(const struct tml_span_times *times, struct tml_cell *cells);

struct tml_span_clock {
	enum tml_span_state state;
	int64_t since_ns;
	struct tml_span_times totals; /**< Up to `since_ns`. */
};

/** Start from `{ .machine = machine }`. Only the threads that have had a span have a clock. */
struct tml_span_clocks {
	const struct tml_machine *machine;
	struct tml_map by_thread;
	struct tml_arena arena;
};

/** Finds or starts the clock of @p thread. It lives as long as @p clocks. NULL if memory is short.
 */
struct tml_span_clock *tml_span_clocks_get(struct tml_span_clocks *clocks,
					   const struct tml_thread *thread);

// What the machine's observer hears, as on_change, on_doubt and on_thread.
void tml_span_clocks_change(const struct tml_span_clocks *clocks, const struct tml_thread *thread);
void tml_span_clocks_doubt(const struct tml_span_clocks *clocks, const struct tml_thread *thread);
void tml_span_clocks_retire(struct tml_span_clocks *clocks, const struct tml_thread *thread);

void tml_span_clocks_deinit(struct tml_span_clocks *clocks);

/** @p now_ns is no earlier than the last time that it was read or changed. */
const struct tml_span_times *tml_span_clock_read(struct tml_span_clock *clock, int64_t now_ns);
