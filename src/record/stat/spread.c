#include "record/stat/spread.h"

#include <math.h>

enum {
	/** A smaller mean keeps its fraction, so that a rare event does not read as none. */
	LEAST_ROUNDED = 1000
};

void tml_spread_add(struct tml_spread *spread, const struct tml_stat_line *line)
{
	if (!line->gap || !spread->runs)
		spread->line = *line;
	if (line->gap)
		return;
	spread->min = spread->runs ? fminl(spread->min, line->value) : line->value;
	spread->max = spread->runs ? fmaxl(spread->max, line->value) : line->value;
	// Welford's method: a sum of squares would cancel out.
	long double step = line->value - spread->mean;
	spread->mean += step / ++spread->runs;
	spread->squares += step * (line->value - spread->mean);
	spread->raw += line->count.raw;
	spread->enabled_ns += line->count.enabled_ns;
	spread->running_ns += line->count.running_ns;
}

static uint64_t rounded_mean(unsigned __int128 sum, uint64_t runs)
{
	return (uint64_t)((sum + runs / 2) / runs);
}

struct tml_stat_line tml_spread_mean(const struct tml_spread *spread)
{
	struct tml_stat_line line = spread->line;
	if (!spread->runs)
		return line;
	line.value = spread->mean;
	line.is_whole &= line.value >= LEAST_ROUNDED || line.value == roundl(line.value);
	line.count = (struct tml_count){ rounded_mean(spread->raw, spread->runs),
					 rounded_mean(spread->enabled_ns, spread->runs),
					 rounded_mean(spread->running_ns, spread->runs) };
	return line;
}

long double tml_spread_deviation(const struct tml_spread *spread)
{
	return sqrtl(spread->squares / (spread->runs - 1));
}
