#include "record/stat/tsc.h"

#if defined(__x86_64__) || defined(__i386__)

#include "base/units.h"
#include "record/target.h"

enum {
	ATTEMPTS = 5,
	SPAN_NS = 1000000,
};

struct instant {
	uint64_t ticks;
	int64_t time_ns;
};

/** Of several readings, the one that was least interrupted. */
static struct instant now(void)
{
	struct instant best = { 0 };
	uint64_t least = UINT64_MAX;
	for (int i = 0; i < ATTEMPTS; i++) {
		uint64_t before = __builtin_ia32_rdtsc();
		int64_t time_ns = tml_monotonic_ns();
		uint64_t taken = __builtin_ia32_rdtsc() - before;
		if (taken < least)
			best = (struct instant){ before + taken / 2, time_ns };
		least = TML_MIN(least, taken);
	}
	return best;
}

double tml_tsc_hertz(void)
{
	struct instant start = now(), end = start;
	while (end.time_ns - start.time_ns < SPAN_NS)
		end = now();
	return (double)(end.ticks - start.ticks) * TML_NS_PER_S /
	       (double)(end.time_ns - start.time_ns);
}

#else

double tml_tsc_hertz(void)
{
	return 0;
}

#endif
