/** Events one by one, with their fields. */
#ifndef TRACEMILL_EVENTS_H
#define TRACEMILL_EVENTS_H

#include <tracemill/result.h>

#ifdef __cplusplus
extern "C" {
#endif

/** It may grow at its end. */
struct tml_event_info {
	const char *name;
	int64_t time_ns; /**< INT64_MIN if it has no time. */
	int64_t cpu;	 /**< -1 if that is unknown. */
	int64_t tid;	 /**< Of the thread that emitted it, or -1. */
	/**
	 * The payload, and then the contexts, whose names start with "ctx_". An enumeration is its
	 * number, an array or a structure is JSON, and a blob is hexadecimal.
	 */
	size_t field_count;
	const char *const *field_names;
	const struct tml_datum *fields;
};

struct tml_event_iter;

/**
 * Starts on the events, in time order.
 * @param opts The range, the CPUs, the threads, `names`, `where` and `limit` apply.
 * @param[out] ret Set only on success. Release it with tml_event_iter_close().
 */
TML_API struct tml_error *tml_trace_events(struct tml_trace *trace,
					   const struct tml_query_opts *opts,
					   struct tml_event_iter **ret);

/**
 * Reads an event. After an error, only close the iterator; the events before it are good.
 * @param[out] ret It lives until the next call. NULL after the last.
 */
TML_API struct tml_error *tml_event_iter_next(struct tml_event_iter *iter,
					      const struct tml_event_info **ret);

/** Accepts NULL. */
TML_API void tml_event_iter_close(struct tml_event_iter *iter);

#ifdef __cplusplus
}
#endif

#endif
