/** The rows of a chart, and where the pyramid of each of their lanes is. */
#pragma once

#include "base/intern.h"
#include "history/pyramid/pyramid.h"
#include "kernel/machine.h"

enum tml_row_type {
	TML_ROW_GROUP,
	TML_ROW_LOSSES,
	TML_ROW_CPU,
	TML_ROW_LINE, /**< A source of interrupts, on whichever CPU. */
	TML_ROW_THREAD,
	TML_ROW_SPANS,
	TML_ROW_PLOT,
	TML_ROW_RATES, /**< A plot of what a counter or a meter gains in a second. */
	TML_ROW_EVENTS,
	TML_ROW_TYPE_COUNT,
};

/** A row goes by its index. Every chart starts with these, which are shown in this order. */
enum {
	TML_ROOT_ROW,
	TML_LOSSES_ROW,
	TML_CPUS_ROW,
	TML_SPANS_ROW,
	TML_COUNTERS_ROW,
	TML_INTERRUPTS_ROW,
	TML_EVENTS_ROW,
	TML_PROCESSES_ROW,
	TML_THREADS_ROW, /**< It lists every thread again, and is the parent of none. */
	TML_FIXED_ROW_COUNT,
};

enum {
	TML_MAX_ROW_DEPTH = 64,
	TML_MAX_LANES = 32, /**< That are drawn, in one row. */
};

/** A lane's place in its row. Those that would be empty are left out, and spans have any. */
enum tml_slot {
	TML_SLOT_MAIN,
	TML_SLOT_CALLS = 1,
	TML_SLOT_IRQS = 1,
	TML_SLOT_SOFTIRQS,
	// These are not drawn.
	TML_SLOT_RUN_QUEUE = TML_MAX_LANES, /**< States, with the CPU as name: it packs smaller. */
	TML_SLOT_WOKEN,			    /**< Marks, from each wake-up until the thread ran. */
	TML_SLOT_WAKES,			    /**< The same, in the row of the waker. */
};

/** The notes of a wake-up's mark. */
enum {
	TML_WAKE_OTHER, /**< The row of the other thread, or of the interrupt; or 0. */
	TML_WAKE_CPU,	/**< Where it came from. */
};

/** The first are a thread's statuses. */
enum tml_style {
	TML_STYLE_IRQ = TML_THREAD_STATUS_COUNT,
	TML_STYLE_SOFTIRQ,
	TML_STYLE_NAMED,
	TML_STYLE_LOST,
	TML_STYLE_COUNT,
};

/** What a state's value holds. */
struct tml_look {
	unsigned style;
	uint32_t name;
	/** In a CPU's main lane, the thread's row. Of a span, its fate. Else see below. */
	uint32_t number;
};

/** The number of an interrupt or a loss is its CPU plus this, or 0 if several overlapped. */
enum {
	TML_LOOK_CPU_BASE = 2
};

static inline uint64_t tml_look_pack(struct tml_look look)
{
	bool is_quiet = look.style == TML_THREAD_UNKNOWN || look.style == TML_THREAD_BLOCKED ||
			look.style == TML_THREAD_WAITING || look.style == TML_THREAD_FORKED;
	return (uint64_t)look.number << 29 | (uint64_t)look.name << 5 | look.style << 1 |
	       (is_quiet ? TML_STATE_QUIET : 0);
}

static inline struct tml_look tml_look_unpack(uint64_t value)
{
	return (struct tml_look){ (value >> 1 & 15) % TML_STYLE_COUNT, value >> 5 & TML_MAX_DETAIL,
				  (uint32_t)(value >> 29) };
}

/** Ids that it lacks are TML_UNKNOWN_ID, and names 0. */
struct tml_row {
	enum tml_row_type type;
	uint32_t parent, name, unit;
	int32_t tid, pid, cpu;
	int64_t since_ns; /**< When a thread got its TID, or was first seen with it. */
	uint64_t busy_ns; /**< Of its main lane. Of a thread, on a CPU. */
};

static inline bool tml_row_is_plot(const struct tml_row *row)
{
	return row->type == TML_ROW_PLOT || row->type == TML_ROW_RATES ||
	       row->type == TML_ROW_EVENTS;
}

#define TML_BLANK_ROW .tid = TML_UNKNOWN_ID, .pid = TML_UNKNOWN_ID, .cpu = TML_UNKNOWN_ID

struct tml_lane_entry {
	uint64_t key;
	struct tml_extent root;
};

static inline uint64_t tml_lane_key(uint32_t row, unsigned slot)
{
	return (uint64_t)row << 8 | slot;
}

static inline uint32_t tml_lane_row(uint64_t key)
{
	return (uint32_t)(key >> 8);
}

static inline unsigned tml_lane_slot(uint64_t key)
{
	return key & 0xff;
}

/** A zeroed one is empty. Its times are from the trace's first event. */
struct tml_legend {
	TML_VEC(struct tml_row) rows;
	TML_VEC(struct tml_lane_entry) lanes; /**< By key, once it is saved. */
	TML_VEC(uint32_t) holders;	      /**< The rows of threads, by TID and then time. */
};

enum tml_piece_kind tml_lane_kind(const struct tml_legend *legend, uint64_t key);

/** Sets `holders`. */
struct tml_error *tml_legend_list_holders(struct tml_legend *legend);

/** The thread that held @p tid at @p time_ns, or else the first that did, or else 0. */
uint32_t tml_legend_holder(const struct tml_legend *legend, int32_t tid, int64_t time_ns);

/** The index of the first lane whose key is not less than @p key. */
size_t tml_legend_seek_lane(const struct tml_legend *legend, uint64_t key);

struct tml_error *tml_legend_save(struct tml_legend *legend, struct tml_history_writer *writer);

/** Release @p ret whatever the result. */
struct tml_error *tml_legend_load(struct tml_history *history, struct tml_legend *ret);

void tml_legend_deinit(struct tml_legend *legend);
