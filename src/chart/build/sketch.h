/**
 * A chart while it is built. A trace tells of all lanes at once, and a pyramid wants one lane at a
 * time. So changes go to a scratch history, and intervals that are known only at their end to a
 * sorter. Both then yield them lane by lane.
 */
#pragma once

#include "chart/legend.h"
#include "query/sorter.h"

/** In the scratch history, with a row below it: how many events that row has had. */
#define TML_EVENT_TOTAL_KEY (UINT64_C(8) << 60)

/** Like a tml_buf, it remembers failure. */
struct tml_sketch {
	struct tml_source *source;
	struct tml_bounds bounds;
	struct tml_legend legend;
	struct tml_intern *names;
	TML_VEC(uint32_t) thread_rows; /**< By serial. 0: none yet. */
	struct tml_sorter intervals;
	struct tml_error *error;
};

/** Remembers that memory is short, unless @p is_done. Returns @p is_done. */
static inline bool tml_sketch_ensure(struct tml_sketch *sketch, bool is_done)
{
	if (!is_done && !sketch->error)
		sketch->error = tml_error_nomem();
	return is_done;
}

/** Returns its index, or 0 if memory is short. */
static inline uint32_t tml_sketch_add_row(struct tml_sketch *sketch, struct tml_row row)
{
	bool is_added = tml_sketch_ensure(sketch, tml_vec_push(&sketch->legend.rows, row));
	return is_added ? (uint32_t)sketch->legend.rows.count - 1 : 0;
}

static inline uint32_t tml_sketch_name(struct tml_sketch *sketch, struct tml_text text)
{
	uint32_t name = text.size ? tml_intern_add(sketch->names, text) : 0;
	tml_sketch_ensure(sketch, name || !text.size);
	return name;
}

/** @p time_ns as the chart counts it. A meter may have run before the trace did. */
static inline int64_t tml_sketch_time(const struct tml_sketch *sketch, int64_t time_ns)
{
	int64_t first_ns = sketch->bounds.first_ns;
	uint64_t ns = time_ns > first_ns ? tml_elapsed(first_ns, time_ns) : 0;
	return (int64_t)TML_MIN(ns, TML_PYRAMID_MAX_NS - 1);
}

/** An interval on the trace's clock. */
struct tml_sketch_interval {
	uint64_t lane; /**< Its key. Spans all go to their row's main lane, and are spread later. */
	int64_t start_ns, end_ns;
	uint64_t words[2]; /**< A state's value, or the bits of a level, or a mark's notes. */
};

// pass.c: threads, CPUs, interrupts, spans, events and losses

/** Goes through the trace once, and sets the sketch's `names`. */
struct tml_error *tml_sketch_pass(struct tml_sketch *sketch, struct tml_history_writer *changes);

// plots.c: counters, energy and power states

struct tml_error *tml_sketch_plots(struct tml_sketch *sketch);

// lanes.c

void tml_sketch_add(struct tml_sketch *sketch, struct tml_sketch_interval interval);

/** These two write pyramids, and list them in the legend. */
struct tml_error *tml_sketch_write_changes(struct tml_sketch *sketch, struct tml_history *changes,
					   struct tml_history_writer *writer);
struct tml_error *tml_sketch_write_intervals(struct tml_sketch *sketch,
					     struct tml_history_writer *writer);
