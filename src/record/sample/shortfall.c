#include "record/sample/shortfall.h"

#include <inttypes.h>

#include "record/refusal.h"

enum {
	NEGLIGIBLE_NS = 10000000,
	// The least shares of the threads' time that pass without a word.
	COUNTED_PERCENT = 98,
	SAMPLED_PERCENT = 75,
};

/** The share that @p part_ns is of the time for which the threads ran. */
static unsigned percent_of_running(const struct tml_scribe *scribe, uint64_t part_ns)
{
	if (part_ns + NEGLIGIBLE_NS >= scribe->running_ns)
		return 100;
	return (unsigned)(100.0 * (double)part_ns / (double)scribe->running_ns);
}

void tml_shortfall_foresee(const struct tml_scribe *scribe, const struct tml_record_spec *spec)
{
	if (!scribe->plan->has_kernel_mode)
		tml_warn(scribe->monitor,
			 "only user mode is sampled and counted%s; for the kernel too, %s",
			 spec->wants_wait_stacks ? ", and waits have no stacks" : "",
			 TML_KERNEL_MODE_REMEDY);
	else if (!scribe->kernel_names->listing.areas.list.count)
		tml_warn(scribe->monitor,
			 "the kernel hides its addresses, so its functions will have no names; run "
			 "'sysctl kernel.kptr_restrict=0' as root, or grant CAP_SYSLOG");
}

static void review_losses(const struct tml_scribe *scribe)
{
	uint64_t lost = 0;
	for (size_t i = 0; i < scribe->plan->cpus.count; i++)
		lost += scribe->cpus[i].lost;
	if (lost)
		tml_warn(scribe->monitor,
			 "the kernel dropped %s record%s that could not be saved in time; lower "
			 "--rate%s, or write to a faster disk",
			 tml_count_label(lost).text, tml_plural(lost),
			 scribe->plan->has_wait_stacks ? ", add --no-off-cpu" : "");
	if (scribe->throttle_count)
		tml_warn(
			scribe->monitor,
			"the kernel paused sampling %s time%s, so samples are missing; lower --rate",
			tml_count_label(scribe->throttle_count).text,
			tml_plural(scribe->throttle_count));
}

static void review_hidden(const struct tml_scribe *scribe)
{
	if (scribe->hidden_count)
		tml_warn(scribe->monitor,
			 "the kernel hid %s program%s, so totals are too low: %s " TML_HIDDEN_CAUSE,
			 tml_count_label(scribe->hidden_count).text,
			 tml_plural(scribe->hidden_count), scribe->hidden_name);
}

static void review_time(const struct tml_scribe *scribe, uint64_t end_ns)
{
	unsigned percent = percent_of_running(scribe, scribe->sampled_ns);
	if (!scribe->plan->has_kernel_mode || percent >= SAMPLED_PERCENT)
		return;
	tml_journal_sample_gap(scribe->journal, end_ns, scribe->sampled_ns,
			       scribe->running_ns - scribe->sampled_ns);
	tml_warn(scribe->monitor,
		 "the samples cover only %u%% of the time that threads ran, so totals are "
		 "too low; if many threads are short-lived, raise --rate",
		 percent);
}

static void review_counter(const struct tml_scribe *scribe, const struct tml_pmu_event *counter,
			   uint64_t running_ns, uint64_t end_ns)
{
	// One that is only for some of the cores is meant to miss the time on the others.
	if (counter->instance_count == 1 && counter->instances->pmu->cpus.count &&
	    counter->instances->pmu->cpus.count < scribe->plan->cpus.count)
		return;
	unsigned percent = percent_of_running(scribe, running_ns);
	if (percent >= COUNTED_PERCENT)
		return;
	tml_journal_counter_gap(scribe->journal, end_ns, counter->text, running_ns,
				scribe->running_ns - running_ns);
	tml_warn(scribe->monitor,
		 "%s had a counter for only %u%% of the time, so its counts are too low; "
		 "give -e fewer events, or free one with 'sysctl kernel.nmi_watchdog=0'",
		 counter->text, percent);
}

void tml_shortfall_review(const struct tml_scribe *scribe, const struct tml_sampled_time *coverage,
			  uint64_t end_ns)
{
	const struct tml_sample_plan *plan = scribe->plan;
	review_losses(scribe);
	review_hidden(scribe);
	review_time(scribe, end_ns);
	for (size_t i = 0; i < plan->counters.count; i++)
		review_counter(scribe, &plan->counters.data[i], coverage->running_ns[i], end_ns);
	if (scribe->cut_count)
		tml_warn(scribe->monitor,
			 "%s stack%s reached the limit of %" PRIu32
			 " frames, and may lack callers; "
			 "raise kernel.perf_event_max_stack, or use '--call-graph dwarf'",
			 tml_count_label(scribe->cut_count).text, tml_plural(scribe->cut_count),
			 plan->max_depth);
}
