/** A span: the time from an event that begins some work to the one that ends it. */
#pragma once

#include <sys/queue.h>

#include "kernel/spans/clock.h"
#include "model/table.h"

enum tml_span_fate {
	TML_SPAN_WHOLE,
	// The others have only one of their two events.
	TML_SPAN_NO_BEGIN,
	TML_SPAN_NO_END,
	TML_SPAN_LOST,	    /**< Its other event may be among some that were lost. */
	TML_SPAN_AMBIGUOUS, /**< Nothing tells which of several events is its other one. */
	TML_SPAN_FATE_COUNT,
};

/** Among which open spans an end looks for its begin, in this order. */
enum tml_span_reach {
	TML_REACH_THREAD,
	TML_REACH_PROCESS,
	TML_REACH_ANYWHERE,
	TML_REACH_COUNT,
};

/** The fields of one event, with their text. Release it with free(). */
struct tml_span_values {
	size_t count;
	struct tml_span_value {
		size_t column;
		struct tml_cell cell;
	} items[];
};

struct tml_span_edge {
	int64_t time_ns;		   /**< TML_NO_TIME if the span lacks this event. */
	const struct tml_emitter *emitter; /**< NULL if it is not known. */
	struct tml_span_values *values;	   /**< NULL if they are not wanted. */
};

struct tml_span {
	uint32_t rule;
	enum tml_span_fate fate;
	struct tml_span_edge begin, end;
	int32_t cpu;   /**< Of its first event. */
	uint32_t comm; /**< Likewise. It is interned by the pass, and 0 is none. */
	uint32_t depth;
	const char *parent; /**< The name of the span that was innermost as it began, or NULL. */
	/** While it is open, what its thread's clock read at its start; then its own times. */
	struct tml_span_times times;
	void *note; /**< For the listener's use. */

	// While it is open.
	struct tml_span_clock *clock; /**< Or NULL. */
	bool has_rivals; /**< An end may have been meant for it, and not for another. */
	TAILQ_ENTRY(tml_span) open_link, thread_link;
	struct tml_span_chain {
		uint64_t key; /**< 0 if it is in no chain of this reach. */
		struct tml_span *older, *newer;
	} chains[TML_REACH_COUNT];

	char key[]; /**< "id=57", or empty. */
};

static inline void tml_span_destroy(struct tml_span *span)
{
	free(span->begin.values);
	free(span->end.values);
	free(span);
}

static inline const struct tml_span_edge *tml_span_first_edge(const struct tml_span *span)
{
	return span->begin.time_ns == TML_NO_TIME ? &span->end : &span->begin;
}

static inline int32_t tml_span_edge_tid(const struct tml_span_edge *edge)
{
	return edge->emitter ? edge->emitter->tid : TML_UNKNOWN_ID;
}

static inline int32_t tml_span_edge_pid(const struct tml_span_edge *edge)
{
	return edge->emitter ? edge->emitter->pid : TML_UNKNOWN_ID;
}

/** Whether it is whole, and is known to have begun and ended on one thread. */
static inline bool tml_span_is_on_one_thread(const struct tml_span *span)
{
	return span->fate == TML_SPAN_WHOLE && span->begin.emitter &&
	       span->begin.emitter == span->end.emitter;
}
