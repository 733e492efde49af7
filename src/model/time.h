/** Times are nanoseconds from the origin of the input's clock. */
#pragma once

#include "base/compiler.h"

/** The time of an event from a stream with no clock. It sorts first. */
#define TML_NO_TIME INT64_MIN

/** The bounds of real times. They leave room for sentinels, and any two differ by under 2^64. */
#define TML_MIN_TIME (INT64_MIN + 2)
#define TML_MAX_TIME (INT64_MAX - 2)

/** [begin_ns, end_ns) */
struct tml_range {
	int64_t begin_ns, end_ns;
};

#define TML_ALL_TIME ((struct tml_range){ INT64_MIN, INT64_MAX })

static inline bool tml_range_is_all(struct tml_range range)
{
	return range.begin_ns == INT64_MIN && range.end_ns == INT64_MAX;
}

static inline bool tml_range_holds(struct tml_range range, int64_t time_ns)
{
	return time_ns >= range.begin_ns && time_ns < range.end_ns;
}

/** The time from @p start_ns to @p end_ns, which is not earlier. */
static inline uint64_t tml_elapsed(int64_t start_ns, int64_t end_ns)
{
	return (uint64_t)end_ns - (uint64_t)start_ns;
}

/** How much of [@p start_ns, @p end_ns) lies in @p range. */
static inline uint64_t tml_range_overlap(struct tml_range range, int64_t start_ns, int64_t end_ns)
{
	start_ns = TML_MAX(start_ns, range.begin_ns);
	end_ns = TML_MIN(end_ns, range.end_ns);
	return start_ns < end_ns ? tml_elapsed(start_ns, end_ns) : 0;
}

/** The times of an input's first and last events. Both are TML_NO_TIME if no event has one. */
struct tml_bounds {
	int64_t first_ns, last_ns;
};

#define TML_NO_BOUNDS ((struct tml_bounds){ TML_NO_TIME, TML_NO_TIME })

static inline void tml_bounds_widen(struct tml_bounds *bounds, int64_t time_ns)
{
	if (time_ns != TML_NO_TIME &&
	    (bounds->first_ns == TML_NO_TIME || time_ns < bounds->first_ns))
		bounds->first_ns = time_ns;
	bounds->last_ns = TML_MAX(bounds->last_ns, time_ns);
}
