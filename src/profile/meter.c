#include "profile/meter.h"

struct tml_portion {
	__int128 amount;	  // the part of the reading that samples get
	__int128 claims, claimed; // of all samples, and of those so far
	struct tml_range span;	  // from the first time that samples cover to the last
	uint64_t covered_ns;	  // how much of that they cover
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

/** Notes that the part of @p reading in @p stretch is covered, perhaps not for the first time. */
static void cover(struct tml_portion *portion, struct tml_range reading, struct tml_range stretch)
{
	struct tml_range part = { TML_MAX(reading.begin_ns, stretch.begin_ns),
				  TML_MIN(reading.end_ns, stretch.end_ns) };
	if (part.begin_ns >= part.end_ns)
		return;
	struct tml_range *span = &portion->span;
	*span = !portion->covered_ns ? part
				     : (struct tml_range){ TML_MIN(span->begin_ns, part.begin_ns),
							   TML_MAX(span->end_ns, part.end_ns) };
	portion->covered_ns += TML_MIN(length_of(part), UINT64_MAX - portion->covered_ns);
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

/** What a sample asks of one reading. It steps through those that the sample touches. */
struct claim {
	struct tml_range stretch;
	__int128 weight;
	size_t reading;
};

static struct claim first_claim(const struct tml_meter *meter, const struct tml_sample *sample,
				__int128 weight)
{
	struct tml_range stretch = stretch_of(meter, sample);
	return (struct claim){ stretch, weight,
			       first_ending_after(meter->measure, stretch.begin_ns) };
}

static bool is_open(const struct tml_meter *meter, const struct claim *claim)
{
	return claim->reading < meter->measure->readings.count &&
	       meter->measure->readings.data[claim->reading].range.begin_ns < claim->stretch.end_ns;
}

static __int128 size_of(const struct tml_meter *meter, const struct claim *claim)
{
	if (!meter->goes_by_time)
		return TML_MAX(claim->weight, 0);
	return tml_range_overlap(meter->measure->readings.data[claim->reading].range,
				 claim->stretch.begin_ns, claim->stretch.end_ns);
}

__int128 tml_meter_take(struct tml_meter *meter, const struct tml_sample *sample, __int128 weight)
{
	__int128 share = 0;
	for (struct claim claim = first_claim(meter, sample, weight); is_open(meter, &claim);
	     claim.reading++) {
		struct tml_portion *portion = &meter->portions[claim.reading];
		share -= fraction(portion->amount, portion->claimed, portion->claims);
		portion->claimed += size_of(meter, &claim);
		share += fraction(portion->amount, portion->claimed, portion->claims);
	}
	return share;
}

static void add_claims(struct tml_meter *meter, const struct tml_sample *sample, __int128 weight)
{
	for (struct claim claim = first_claim(meter, sample, weight); is_open(meter, &claim);
	     claim.reading++) {
		struct tml_portion *portion = &meter->portions[claim.reading];
		portion->claims += size_of(meter, &claim);
		if (meter->goes_by_time)
			cover(portion, meter->measure->readings.data[claim.reading].range,
			      claim.stretch);
	}
}

/** Works out how much of a reading is shared, once all claims are in. */
static void settle(struct tml_meter *meter, const struct tml_profile *profile, size_t index)
{
	const struct tml_reading *reading = &meter->measure->readings.data[index];
	struct tml_portion *portion = &meter->portions[index];
	// Instants cover the time of their runs.
	for (size_t i = 0; i < profile->run_count && portion->claims && !meter->goes_by_time; i++) {
		if (tml_run_has_measure(&profile->runs[i], profile->default_measure))
			cover(portion, reading->range, tml_run_range(&profile->runs[i]));
	}
	portion->covered_ns = TML_MIN(portion->covered_ns, length_of(portion->span));
	portion->amount = fraction(reading->amount, portion->covered_ns, length_of(reading->range));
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
	TML_AUTO(tml_sample_reader_deinit)
	struct tml_sample_reader reader = { .blocks.spool = &profile->samples };
	for (;;) {
		const struct tml_sample *sample;
		TML_TRY(tml_sample_next(&reader, &sample));
		if (!sample)
			break;
		const __int128 *weight = tml_sample_amount(sample, profile->default_measure);
		if (weight)
			add_claims(meter, sample, *weight);
	}
	for (size_t i = 0; i < measure->readings.count; i++)
		settle(meter, profile, i);
	return NULL;
}

/** What no sample gets of @p reading before @p time_ns. */
static __int128 rest_before(const struct tml_reading *reading, const struct tml_portion *portion,
			    int64_t time_ns)
{
	unsigned __int128 covered_ns = tml_range_overlap(portion->span, INT64_MIN, time_ns);
	if (covered_ns)
		covered_ns = covered_ns * portion->covered_ns / length_of(portion->span);
	return fraction(reading->amount - portion->amount,
			tml_range_overlap(reading->range, INT64_MIN, time_ns) -
				(uint64_t)covered_ns,
			length_of(reading->range) - portion->covered_ns);
}

__int128 tml_meter_remainder(const struct tml_meter *meter, struct tml_range range)
{
	__int128 remainder = 0;
	for (size_t i = 0; i < meter->measure->readings.count; i++) {
		const struct tml_reading *reading = &meter->measure->readings.data[i];
		remainder += rest_before(reading, &meter->portions[i], range.end_ns) -
			     rest_before(reading, &meter->portions[i], range.begin_ns);
	}
	return remainder;
}

void tml_meter_deinit(struct tml_meter *meter)
{
	free(TML_TAKE(meter->portions));
}
