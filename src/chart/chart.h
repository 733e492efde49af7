/**
 * A chart: a trace as a tree of rows, each with lanes that can be drawn at any zoom for a cost that
 * follows the pixels. Its times are nanoseconds from the trace's first event, and its ranges are
 * within TML_PYRAMID_MAX_NS of that. Use it from one thread at a time.
 */
#pragma once

#include "chart/legend.h"
#include "history/pyramid/paint.h"
#include "kernel/spans/store.h"

enum tml_row_order {
	TML_ORDER_USUAL, /**< Threads in their flat list by time on a CPU, and all else by id. */
	TML_ORDER_ID,
	TML_ORDER_NAME,
	TML_ORDER_BUSY, /**< In the tree, a row's time includes that of the rows below it. */
};

struct tml_row_query {
	uint32_t parent;
	enum tml_row_order order;
	/** NULL: the parent's children. Else all below it with this in their label, or as PID. */
	const char *search;
	/** Unless it is empty, only rows whose first lane is not quiet all through it. */
	struct tml_range active;
};

struct tml_row_list {
	struct tml_row_query spec; /**< It owns the `search`. */
	bool is_current;
	TML_VEC(uint32_t) rows;
};

/** What follows from the legend for each row. */
struct tml_subtree {
	uint32_t child_count;
	uint64_t busy_ns; /**< With all that is below it. */
};

/** It points into itself, so it stays in place. */
struct tml_chart {
	struct tml_index_part part;
	struct tml_state_index index;
	struct tml_legend legend;
	struct tml_pyramid_guide *guide;
	struct tml_subtree *subtrees;
	TML_VEC(uint32_t) lossy_cpus; /**< The rows of their losses. */
	struct tml_span_store spans;  /**< For their keys. */
	int64_t origin_ns;
	struct tml_row_list listing; /**< The last, since it is asked for a page at a time. */
};

/** Builds its part of the index if need be. @p source outlives it. */
struct tml_error *tml_chart_open(struct tml_source *source, struct tml_chart **ret);

/** Accepts NULL. */
void tml_chart_close(struct tml_chart *chart);

static inline const struct tml_row *tml_chart_row(const struct tml_chart *chart, uint32_t row)
{
	return &chart->legend.rows.data[row < chart->legend.rows.count ? row : TML_ROOT_ROW];
}

/** Empty for 0. */
const char *tml_chart_name(const struct tml_chart *chart, uint32_t name);

/** Appends a text such as "CPU 3", "postgres 4711" or "frequency, CPU 3". */
void tml_chart_put_label(const struct tml_chart *chart, uint32_t row, struct tml_buf *out);

/** Appends what to write on an interval in a lane of @p row, if anything. */
void tml_chart_put_caption(const struct tml_chart *chart, uint32_t row, struct tml_look look,
			   struct tml_buf *out);

/** The word by which the page colours it. */
const char *tml_style_name(unsigned style);

/** How many lanes @p row draws. */
size_t tml_chart_lane_count(const struct tml_chart *chart, uint32_t row);

/** The pyramid of a drawn lane, which is counted from the top. An absent one is empty. */
struct tml_pyramid tml_chart_lane(const struct tml_chart *chart, uint32_t row, size_t lane);

/** The same by its slot. */
struct tml_pyramid tml_chart_slot(const struct tml_chart *chart, uint32_t row, enum tml_slot slot);

// listing.c

/** Sets `subtrees` and `lossy_cpus`. */
struct tml_error *tml_chart_sum_subtrees(struct tml_chart *chart);

/** Sets `listing`. */
struct tml_error *tml_chart_list(struct tml_chart *chart, struct tml_row_query spec);

/** The index of @p row among its parent's children. */
size_t tml_chart_place(const struct tml_chart *chart, uint32_t row, enum tml_row_order order);

// detail.c

/** One interval, in full. Start from a zeroed one, and release its arena. */
struct tml_detail {
	int64_t start_ns, end_ns;
	unsigned style;
	const char *name; /**< NULL if there is no such interval. */
	int32_t tid, cpu; /**< Either may be TML_UNKNOWN_ID. */
	bool is_wait, is_span;
	size_t field_count;
	struct {
		const char *label, *text;
	} fields[4];
	struct tml_arena arena;
};

/** Finds the interval that a pixel over @p range shows. */
struct tml_error *tml_chart_detail(struct tml_chart *chart, uint32_t row, size_t lane,
				   struct tml_range range, struct tml_detail *ret);

// arrows.c

/** A wake-up, and the wait until the thread ran. */
struct tml_arrow {
	int64_t start_ns, end_ns;
	uint32_t from, to; /**< Rows. The first is a thread's, an interrupt's, or else 0. */
	int32_t from_cpu;
};

struct tml_arrows {
	TML_VEC(struct tml_arrow) list;
	uint64_t omitted_count;
};

/**
 * Appends the wake-ups to the thread of @p row that touch @p range, and then those from it. Of
 * either kind, it leaves out all but the first @p limit.
 */
struct tml_error *tml_chart_arrows(const struct tml_chart *chart, uint32_t row,
				   struct tml_range range, size_t limit, struct tml_arrows *ret);

/** Appends what woke a thread. */
void tml_chart_put_waker(const struct tml_chart *chart, const struct tml_arrow *arrow,
			 struct tml_buf *out);
