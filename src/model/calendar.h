/** Dates and times of day. Results are nanoseconds from 1970, and may not fit 64 bits. */
#pragma once

#include "model/time.h"

/** Reads HH:MM[:SS[.FRACTION]] in the local zone, on the day that brings it nearest to @p bounds.
 */
bool tml_time_of_day_parse(const char *text, struct tml_bounds bounds, __int128 *ret);

/** Reads YYYY-MM-DD, then perhaps T or a space and a time of day, then perhaps Z or an offset. */
bool tml_date_parse(const char *text, __int128 *ret);
