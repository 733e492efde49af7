/**
 * A thread's critical path: its own time, but that a sleep which another thread ended is replaced
 * by that thread's path. The segments come in order, and tile the range.
 */
#pragma once

#include "kernel/spans/list.h"
#include "kernel/why/timeline.h"
#include "model/table.h"

/** One of a chain of threads, each of which waits for the next. Any string may be NULL. */
struct tml_link {
	uint32_t thread;
	int32_t tid;
	const char *name;
	const char *call, *object; /**< In which it waits, and on what. */
	bool is_unborn;		   /**< What it waits for is its own fork. */
	int64_t end_ns;		   /**< Until when it is on the chain. */
	int64_t deed_ns; /**< When it woke the link before, or sent the packet that did. */
};

/** Its strings live as long as the path. */
struct tml_segment {
	int64_t start_ns, end_ns;
	size_t depth;
	struct tml_link link; /**< Whose time it is. */
	enum tml_path_state state;
	int32_t waiter_tid; /**< Of the link before, or 0. */
	int32_t cpu;	    /**< On which it ran or queued, or TML_NO_CPU. */
	int32_t holder_tid; /**< Who had the CPU that it queued for, or 0. */
	/** The name of that thread or of an interrupt, or why it is unknown; or NULL. */
	const char *cause;
	const char *span; /**< Or NULL. */
};

/** It stays in place. A zeroed one may be closed. */
struct tml_path {
	struct tml_range range;
	/** After each segment: from the thread that was asked about to the segment's own. */
	TML_VEC(struct tml_link) chain;

	// The rest is private.
	int64_t now_ns;
	struct tml_map on_chain;
	struct tml_timelines timelines;
	struct tml_span_list spans;
};

/**
 * Starts on the one TID of @p request. An end that its range leaves open is that of the thread's
 * life. Close @p path whatever the result.
 * @param wants_spans Whether segments are cut at the edges of spans, and named after them.
 */
struct tml_error *tml_path_open(struct tml_path *path, struct tml_source *source,
				const struct tml_request *request, bool wants_spans);

static inline bool tml_path_is_done(const struct tml_path *path)
{
	return path->now_ns >= path->range.end_ns;
}

/** The path must not be done. */
struct tml_error *tml_path_next(struct tml_path *path, struct tml_segment *ret);

void tml_path_close(struct tml_path *path);

const char *tml_path_state_name(enum tml_path_state state);

/** Adds a row of the table `critical-path`. It borrows the segment's strings. */
void tml_segment_add_row(struct tml_rows *rows, const struct tml_segment *segment);
