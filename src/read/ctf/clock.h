/** A stream's count of cycles, and its exact conversion to time. */
#pragma once

#include "base/bytes.h"
#include "read/ctf/metadata/schema.h"

/** Returns the count after a timestamp of @p bits, which replaces its low bits and may wrap. */
static inline uint64_t tml_ctf_cycles_update(uint64_t cycles, uint64_t timestamp, unsigned bits)
{
	return bits == 64 ? timestamp : cycles + ((timestamp - cycles) & tml_low_bits(bits));
}

/** A clock, prepared for conversions. */
struct tml_ctf_timebase {
	const struct tml_ctf_clock *clock; /**< NULL if the stream has none. */
	bool counts_ns;
	int64_t offset_ns;   /**< If it counts nanoseconds. */
	uint64_t end_cycles; /**< Only counts below this have a time that we can represent. */
};

struct tml_ctf_timebase tml_ctf_timebase_of(const struct tml_ctf_clock *clock);

int64_t tml_ctf_scale_cycles(const struct tml_ctf_clock *clock, uint64_t cycles);

/** The time at @p cycles, rounded down, or TML_NO_TIME if it has none. */
static inline int64_t tml_ctf_time(const struct tml_ctf_timebase *base, uint64_t cycles)
{
	if (tml_unlikely(cycles >= base->end_cycles))
		return TML_NO_TIME;
	if (tml_likely(base->counts_ns))
		return (int64_t)((uint64_t)base->offset_ns + cycles);
	return tml_ctf_scale_cycles(base->clock, cycles);
}

/** The least count whose time is @p time_ns or later, or `end_cycles` if that is less. */
uint64_t tml_ctf_cycles_at(const struct tml_ctf_timebase *base, int64_t time_ns);
