/** What stands behind the public handle of a trace. */
#pragma once

#include <locale.h>
#include <pthread.h>
#include <tracemill/trace.h>

#include "api/opts.h"
#include "model/source.h"

struct tml_trace {
	struct tml_source *source;
	/** Its own handle and each question. An Arrow consumer releases a stream when it likes. */
	atomic_size_t holder_count;
	/** Recursive, since a garbage collector may close a result within a callback. */
	pthread_mutex_t lock;
	unsigned call_depth;
	atomic_bool is_cancelled;
	locale_t locale;
	struct tml_open_opts callbacks; /**< Its strings are not to be used. */
	struct tml_copies copies;
};

/** A turn at a trace's source, during which the caller's locale does not bear on numbers. */
struct tml_turn {
	struct tml_trace *trace;
	locale_t outer_locale;
};

struct tml_turn tml_turn_begin(struct tml_trace *trace);
void tml_turn_end(struct tml_turn *turn);

/** Takes a turn that lasts to the end of the scope. */
#define TML_TURN(trace)        \
	TML_AUTO(tml_turn_end) \
	__attribute__((unused)) struct tml_turn tml_turn = tml_turn_begin(trace)

/** Returns @p trace, which then needs one more tml_trace_close(). */
static inline struct tml_trace *tml_trace_hold(struct tml_trace *trace)
{
	trace->holder_count++;
	return trace;
}
