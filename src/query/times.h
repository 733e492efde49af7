/**
 * Times as users type them. Each form gives exact nanoseconds:
 *
 * | form                      | meaning                                              |
 * |---------------------------|------------------------------------------------------|
 * | 1500000000                | nanoseconds from the clock's origin                  |
 * | 1.5, 1.5s, 1500ms         | the same, as seconds with a point or with a unit     |
 * | +1.5s                     | from the first event                                 |
 * | 14:03, 14:03:07.25        | local time, on the day that is nearest to the trace  |
 * | 2024-05-17T14:03:07.25Z   | ISO 8601; local time unless it names an offset       |
 *
 * Whatever is wrong with one is TML_ERROR_USAGE.
 */
#pragma once

#include "base/error.h"
#include "model/time.h"

/** The result may lie outside the trace, unless it is an integer that fits it only as seconds. */
struct tml_error *tml_time_parse(const char *text, struct tml_bounds bounds, int64_t *ret);

/** The result lies between the first and the last event. */
struct tml_error *tml_instant_parse(const char *text, struct tml_bounds bounds, int64_t *ret);

/** What was typed for a range. Each member may be NULL. */
struct tml_range_text {
	const char *begin, *end;
	const char *duration; /**< From `begin`, up to `end`, or else from the first event. */
	bool is_live;	      /**< The bounds are only the present, with events on both sides. */
};

/** The result is not empty, and overlaps the trace unless that is live. */
struct tml_error *tml_range_parse(struct tml_range_text text, struct tml_bounds bounds,
				  struct tml_range *ret);

struct tml_source;

/** The bounds by which to read a user's time. If damage has left none, it tells of that first. */
struct tml_error *tml_bounds_for_times(struct tml_source *source, struct tml_bounds *ret);
