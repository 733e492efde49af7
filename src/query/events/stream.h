/** The events that a request allows, in time order. */
#pragma once

#include "query/events/conditions.h"

struct tml_event_stream;

/** What the consumer reads of each event, besides its time, CPU and class. */
struct tml_event_wants {
	bool fields, tid;
	/**
	 * NULL, or by class the only fields to decode, which are then in the event's `values`.
	 * Only with neither `fields` nor `tid`, and a request with no thread filter or condition.
	 */
	const struct tml_selection *picks;
	/** NULL, or by class whether it is exempt from the thread filters and the conditions. */
	const bool *exempt;
	bool holes;	       /**< Their marks come too, whatever the filters, with no class. */
	bool babeltrace_order; /**< See `marks_packet_ends`. */
};

/**
 * Refuses names that no class has, and thread filters that no event could answer. It is quick.
 * A live source may gain classes, so there the stream warns of these instead.
 */
struct tml_error *tml_event_request_check(const struct tml_source *source,
					  const struct tml_request *request);

/** @p request has passed the check. It and @p source outlive the stream. */
struct tml_error *tml_event_stream_open(struct tml_source *source,
					const struct tml_request *request,
					struct tml_event_wants wants,
					struct tml_event_stream **ret);

/** Yields the next events, which live until the next call. None means the end. */
struct tml_error *tml_event_stream_next(struct tml_event_stream *stream,
					const struct tml_seen_event **ret, size_t *ret_count);

/** Accepts NULL. */
void tml_event_stream_close(struct tml_event_stream *stream);

static inline void tml_event_stream_drop(struct tml_event_stream **stream)
{
	tml_event_stream_close(*stream);
}
