#include <math.h>

#include "record/stat/bank.h"

enum {
	/** A twentieth of the time. */
	BRIEF = 20
};

void tml_bank_sum_add(struct tml_bank_sum *sum, const struct tml_bank_counter *counter,
		      const struct tml_bank_part *part)
{
	struct tml_count count = part->count;
	sum->lacks_kernel |= counter->lacks_kernel;
	if (counter->gap || !tml_count_add(&sum->count, count)) {
		sum->gap = counter->gap ? counter->gap : TML_BANK_OVERFLOW;
		sum->lacks_part = true;
		return;
	}
	if (count.running_ns)
		sum->scaled += (long double)tml_count_scaled(count);
	else if (part->socket >= 0) // the other boxes say nothing about this one
		sum->gap = TML_BANK_NEVER_RAN;
	else
		sum->unseen_ns += count.enabled_ns;
}

bool tml_bank_sum_value(struct tml_bank_sum *sum, long double *ret)
{
	// Threads that slept all the time were not enabled either, and their count is truly 0. A
	// type of core may have given no turn, which is made up for if the stay there was brief.
	uint64_t enabled_ns = sum->count.enabled_ns;
	if (!sum->gap && sum->unseen_ns > enabled_ns / BRIEF)
		sum->gap = TML_BANK_NEVER_RAN;
	if (sum->gap)
		return false;
	*ret = sum->unseen_ns ? floorl(sum->scaled * enabled_ns / (enabled_ns - sum->unseen_ns))
			      : sum->scaled;
	return true;
}
