#include <math.h>

#include "record/stat/bank.h"

#define NEVER_RAN "it got no counter"

void tml_bank_sum_add(struct tml_bank_sum *sum, const struct tml_bank_counter *counter,
		      const struct tml_bank_part *part)
{
	struct tml_count count = part->count;
	sum->lacks_kernel |= counter->lacks_kernel;
	if (counter->gap)
		sum->gap = counter->gap;
	else if (!tml_count_add(&sum->count, count))
		sum->gap = "it exceeds 64 bits";
	else if (count.running_ns)
		sum->scaled += (long double)tml_count_scaled(count);
	else if (part->socket >= 0) // the other boxes say nothing about this one
		sum->gap = NEVER_RAN;
	else
		sum->unseen_ns += count.enabled_ns;
}

bool tml_bank_sum_value(struct tml_bank_sum *sum, long double *ret)
{
	// Threads that slept all the time were not enabled either, and their count is truly 0.
	uint64_t enabled_ns = sum->count.enabled_ns;
	if (!sum->gap && enabled_ns && !sum->count.running_ns)
		sum->gap = NEVER_RAN;
	if (sum->gap)
		return false;
	// A short stay on one type of core may pass without a turn. It is scaled like any other.
	*ret = sum->unseen_ns ? floorl(sum->scaled * enabled_ns / (enabled_ns - sum->unseen_ns))
			      : sum->scaled;
	return true;
}
