#include "profile/meter.h"

struct tml_portion {
	__int128 amount;	  // the part of the reading that samples get
	__int128 claims, claimed; // of all samples, and of those so far
};

/** @p amount times @p part / @p whole. It never falls as @p part grows, and ends at @p amount. */
static __int128 fraction(__int128 amount, __int128 part, __int128 whole)
{
	if (part >= whole)
		return part ? amount : 0;
	__int128 share =
		(__int128)((long double)amount * ((long double)part / (long double)whole) + 0.5L);
	return TML_MIN(share, amount);
}

static uint64_t length_of(struct tml_range range)
{
	return tml_elapsed(range.begin_ns, range.end_ns);
}

/** The time that @p sample stands for; at least its instant, if samples are only that. */
static struct tml_range stretch_of(const struct tml_meter *meter, const struct tml_sample *sample)
{
	__int128 begin_ns = (__int128)sample->time_ns - sample->before_ns;
	__int128 end_ns = (__int128)sample->time_ns + sample->after_ns + !meter->goes_by_time;
	return (struct tml_range){ (int64_t)TML_MAX(begin_ns, INT64_MIN),
				   (int64_t)TML_MIN(end_ns, INT64_MAX) };
}

static size_t first_ending_after(const struct tml_measure *measure, int64_t time_ns)
{
	size_t low = 0;
	for (size_t high = measure->readings.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (measure->readings.data[middle].range.end_ns > time_ns)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

__int128 tml_meter_take(struct tml_meter *meter, const struct tml_sample *sample, __int128 weight)
{
	const struct tml_measure *measure = meter->measure;
	struct tml_range stretch = stretch_of(meter, sample);
	__int128 share = 0;
	for (size_t i = first_ending_after(measure, stretch.begin_ns);
	     i < measure->readings.count &&
	     measure->readings.data[i].range.begin_ns < stretch.end_ns;
	     i++) {
		struct tml_portion *portion = &meter->portions[i];
		share -= fraction(portion->amount, portion->claimed, portion->claims);
		portion->claimed += meter->goes_by_time
					    ? tml_range_overlap(measure->readings.data[i].range,
								stretch.begin_ns, stretch.end_ns)
					    : TML_MAX(weight, 0);
		share += fraction(portion->amount, portion->claimed, portion->claims);
	}
	return share;
}

struct tml_error *tml_meter_init(struct tml_meter *meter, const struct tml_profile *profile,
				 const struct tml_measure *measure)
{
	*meter = (struct tml_meter){
		.measure = measure,
		.portions = calloc(measure->readings.count, sizeof(*meter->portions)),
		.goes_by_time = profile->measures.data[profile->default_measure].has_stretches,
	};
	if (!meter->portions)
		return tml_error_nomem();

	// A rehearsal, with nothing to share, adds up the claims.
	TML_AUTO(tml_sample_reader_deinit)
	struct tml_sample_reader reader = { .blocks.spool = &profile->samples };
	for (;;) {
		const struct tml_sample *sample;
		TML_TRY(tml_sample_next(&reader, &sample));
		if (!sample)
			break;
		const __int128 *weight = tml_sample_amount(sample, profile->default_measure);
		if (weight)
			tml_meter_take(meter, sample, *weight);
	}
	for (size_t i = 0; i < measure->readings.count; i++) {
		const struct tml_reading *reading = &measure->readings.data[i];
		__int128 claims = meter->portions[i].claimed, covered_ns = claims;
		if (claims && !meter->goes_by_time)
			covered_ns = tml_range_overlap(reading->range, profile->bounds.first_ns,
						       profile->bounds.last_ns + 1);
		meter->portions[i] = (struct tml_portion){
			.amount = fraction(reading->amount, covered_ns, length_of(reading->range)),
			.claims = claims,
		};
	}
	return NULL;
}

__int128 tml_meter_remainder(const struct tml_meter *meter, struct tml_range range)
{
	__int128 remainder = 0;
	for (size_t i = 0; i < meter->measure->readings.count; i++) {
		const struct tml_reading *reading = &meter->measure->readings.data[i];
		__int128 rest = reading->amount - meter->portions[i].amount;
		uint64_t length = length_of(reading->range);
		remainder +=
			fraction(rest, tml_range_overlap(reading->range, INT64_MIN, range.end_ns),
				 length) -
			fraction(rest, tml_range_overlap(reading->range, INT64_MIN, range.begin_ns),
				 length);
	}
	return remainder;
}

void tml_meter_deinit(struct tml_meter *meter)
{
	free(TML_TAKE(meter->portions));
}
