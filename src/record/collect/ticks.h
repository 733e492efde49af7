/** When Telegraf's agent gathers, and how it rounds the time. It reads no clock. */
#pragma once

#include "base/units.h"

#define TML_DEFAULT_INTERVAL_NS (10 * TML_NS_PER_S)

/** Zero is what was not set. */
struct tml_timing {
	int64_t interval_ns, precision_ns;
	int64_t offset_ns; /**< Gather this much after each tick, */
	int64_t jitter_ns; /**< and then up to this much later, at random. */
	bool is_round;	   /**< Tick at multiples of the interval, by the wall clock. */
};

/** Fills in what @p own lacks from @p agent. If that gives an interval, it gives a precision. */
struct tml_timing tml_timing_inherit(struct tml_timing own, struct tml_timing agent);

/**
 * How long to wait before the next gathering. One that was missed is not made up for.
 * @param clock_ns The wall clock if `is_round`; otherwise the time since the start.
 * @param luck Random bits.
 */
int64_t tml_timing_wait_ns(struct tml_timing timing, int64_t clock_ns, uint64_t luck);

/** The multiple of the precision that is nearest to @p time_ns, which is not negative. */
int64_t tml_timing_round(struct tml_timing timing, int64_t time_ns);
