#include "profile/coverage.h"

enum {
	// A meter is rarely stopped at the very instant of the last sample.
	ENOUGH_PERCENT = 99,
	MAX_LISTED_MEASURES = 5,
};

static uint64_t overlap(const struct tml_run *run, struct tml_range range)
{
	return tml_range_overlap(tml_run_range(run), range.begin_ns, range.end_ns);
}

struct tml_error *tml_check_log_overlaps(const struct tml_profile *profile, const char *path)
{
	struct tml_range logged = { profile->logged.first_ns, profile->logged.last_ns };
	if (!profile->run_count &&
	    tml_range_overlap(logged, profile->bounds.first_ns, profile->bounds.last_ns))
		return NULL;
	for (size_t i = 0; i < profile->run_count; i++) {
		if (overlap(&profile->runs[i], logged))
			return NULL;
	}
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: its readings, from %s to %s, do not overlap %s from %s to %s; "
			     "give the log that was recorded with it",
			     path, tml_time_label(logged.begin_ns).text,
			     tml_time_label(logged.end_ns).text,
			     profile->run_count > 1 ? "any run of the profile,"
			     : profile->run_count   ? "the profile,"
						    : "the trace,",
			     tml_time_label(profile->bounds.first_ns).text,
			     tml_time_label(profile->bounds.last_ns).text);
}

/** The part of the time of @p run that the readings of @p measure cover, rounded down. */
static unsigned covered_percent(const struct tml_run *run, const struct tml_measure *measure)
{
	unsigned __int128 covered_ns = 0;
	tml_vec_each(reading, &measure->readings)
		covered_ns += overlap(run, reading->range);
	return covered_ns ? (unsigned)(100 * covered_ns / overlap(run, TML_ALL_TIME)) : 0;
}

/** Its meters mostly share one log, so the first that falls short stands for all. */
static void warn_of_readings(const struct tml_profile *profile, const struct tml_run *run,
			     const struct tml_monitor *monitor)
{
	tml_vec_each(measure, &profile->measures) {
		unsigned percent = measure->readings.count ? covered_percent(run, measure) : 100;
		if (percent >= ENOUGH_PERCENT)
			continue;
		tml_warn(monitor,
			 "%s: the readings of %s cover %u%% of its time, and the samples outside "
			 "them get none; give --energy a log of the whole run",
			 run->path, measure->name, percent);
		return;
	}
}

static struct tml_error *check_measures(const struct tml_profile *profile,
					const struct tml_run *run,
					const struct tml_monitor *monitor)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf names = { 0 };
	size_t count = 0;
	for (size_t i = 0; i < profile->measures.count; i++) {
		const struct tml_measure *measure = &profile->measures.data[i];
		bool is_sampled = tml_run_has_measure(run, i);
		if (is_sampled && measure->readings.count)
			return tml_error_new(TML_ERROR_USAGE,
					     "%s: it has %s already; leave out --energy", run->path,
					     measure->name);
		if (!is_sampled && !measure->readings.count && ++count <= MAX_LISTED_MEASURES)
			tml_buf_printf(&names, "%s'%s'", count > 1 ? ", " : "", measure->name);
	}
	if (count)
		tml_warn(monitor,
			 "%s: it adds nothing to %s%s, which only other runs have; record all runs "
			 "alike, or choose with --measure",
			 run->path, tml_buf_string(&names),
			 count > MAX_LISTED_MEASURES ? " and more" : "");
	return tml_buf_check(&names);
}

struct tml_error *tml_check_coverage(const struct tml_profile *profile,
				     const struct tml_monitor *monitor)
{
	for (size_t i = 0; i < profile->run_count; i++) {
		const struct tml_run *run = &profile->runs[i];
		if (!run->has_samples)
			continue;
		TML_TRY(check_measures(profile, run, monitor));
		warn_of_readings(profile, run, monitor);
	}
	return NULL;
}
