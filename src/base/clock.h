/** The system's clocks. */
#pragma once

#include <time.h>

#include "base/units.h"

static inline int64_t tml_clock_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * TML_NS_PER_S + now.tv_nsec;
}
