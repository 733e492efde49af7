#include "record/collect/ticks.h"

/** The greatest of 1 s, 1 ms, 1 us and 1 ns that is no longer than the interval; 0 for none. */
static int64_t default_precision_ns(int64_t interval_ns)
{
	int64_t precision_ns = TML_NS_PER_S;
	while (precision_ns > interval_ns)
		precision_ns /= 1000;
	return precision_ns;
}

static int64_t or_else(int64_t value, int64_t fallback)
{
	return value ? value : fallback;
}

struct tml_timing tml_timing_inherit(struct tml_timing own, struct tml_timing agent)
{
	int64_t interval_ns = or_else(own.interval_ns, agent.interval_ns);
	return (struct tml_timing){
		.interval_ns = interval_ns,
		.precision_ns = or_else(or_else(own.precision_ns, agent.precision_ns),
					default_precision_ns(interval_ns)),
		.offset_ns = or_else(own.offset_ns, agent.offset_ns),
		.jitter_ns = or_else(own.jitter_ns, agent.jitter_ns),
		.is_round = agent.is_round,
	};
}

int64_t tml_timing_wait_ns(struct tml_timing timing, int64_t clock_ns, uint64_t luck)
{
	int64_t period_ns = timing.interval_ns;
	int64_t since_tick_ns = (clock_ns + period_ns - timing.offset_ns % period_ns) % period_ns;
	int64_t jitter_ns = timing.jitter_ns ? (int64_t)(luck % (uint64_t)timing.jitter_ns) : 0;
	return period_ns - since_tick_ns + jitter_ns;
}

int64_t tml_timing_round(struct tml_timing timing, int64_t time_ns)
{
	int64_t precision_ns = or_else(timing.precision_ns, 1);
	return (time_ns + precision_ns / 2) / precision_ns * precision_ns;
}
