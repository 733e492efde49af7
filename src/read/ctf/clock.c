#include "read/ctf/clock.h"

#include "base/units.h"

static __int128 origin_ns(const struct tml_ctf_clock *clock)
{
	return (__int128)clock->offset_seconds * TML_NS_PER_S;
}

static __int128 wide_time(const struct tml_ctf_clock *clock, uint64_t cycles)
{
	__int128 since_origin = (__int128)clock->offset_cycles + cycles;
	return origin_ns(clock) + since_origin * TML_NS_PER_S / clock->frequency;
}

int64_t tml_ctf_scale_cycles(const struct tml_ctf_clock *clock, uint64_t cycles)
{
	return (int64_t)wide_time(clock, cycles);
}

/** Bisects [0, @p end), since the inverse formula would need more than 128 bits. */
static uint64_t first_cycle_at(const struct tml_ctf_clock *clock, int64_t time_ns, uint64_t end)
{
	uint64_t begin = 0;
	while (begin < end) {
		uint64_t middle = begin + (end - begin) / 2;
		if (wide_time(clock, middle) < time_ns)
			begin = middle + 1;
		else
			end = middle;
	}
	return begin;
}

struct tml_ctf_timebase tml_ctf_timebase_of(const struct tml_ctf_clock *clock)
{
	struct tml_ctf_timebase base = { .clock = clock };
	if (!clock || wide_time(clock, 0) < TML_MIN_TIME)
		return base;
	base.end_cycles = first_cycle_at(clock, TML_MAX_TIME + 1, UINT64_MAX);
	base.counts_ns = clock->frequency == TML_NS_PER_S;
	if (base.end_cycles)
		base.offset_ns = tml_ctf_scale_cycles(clock, 0);
	return base;
}

uint64_t tml_ctf_cycles_at(const struct tml_ctf_timebase *base, int64_t time_ns)
{
	return first_cycle_at(base->clock, time_ns, base->end_cycles);
}
