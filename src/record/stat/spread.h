/** The mean of a line over several runs, and how much they differ. */
#pragma once

#include "record/stat/line.h"

/** A zeroed one has seen no run. */
struct tml_spread {
	struct tml_stat_line line; /**< The last that had a value, or else the last. */
	uint64_t runs;		   /**< Those in which it had one. */
	long double min, max;

	// Private.
	long double mean, squares;
	unsigned __int128 raw, enabled_ns, running_ns;
};

void tml_spread_add(struct tml_spread *spread, const struct tml_stat_line *line);

/** The line, with the means for its value and its count. */
struct tml_stat_line tml_spread_mean(const struct tml_spread *spread);

/** The standard deviation of the sample. It takes two runs. */
long double tml_spread_deviation(const struct tml_spread *spread);
