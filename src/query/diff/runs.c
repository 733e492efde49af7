#include "query/diff/runs.h"

#include <math.h>

#include "model/profile.h"

/** A measure of a run. */
struct weighed {
	const struct tml_source *source;
	const struct tml_measure *measure;
};

static struct tml_error *incomparable(struct weighed a, struct weighed b, const char *remedy)
{
	return tml_error_new(TML_ERROR_MISSING,
			     "%s measures %s (%s), and %s measures %s (%s), so they cannot be "
			     "compared; %s",
			     a.source->path, a.measure->name, a.measure->unit, b.source->path,
			     b.measure->name, b.measure->unit, remedy);
}

struct tml_error *tml_diff_check_measures(struct tml_diff_runs runs)
{
	TML_AUTO(tml_intern_deinit) struct tml_intern names = { 0 };
	TML_AUTO(tml_vec_deinit) TML_VEC(struct weighed) firsts = { 0 }; // by the id of a name
	for (size_t i = 0; i < runs.count; i++) {
		const struct tml_source *source = runs.list[i].source;
		for (size_t j = 0; source->profile && j < source->profile->measures.count; j++) {
			const struct weighed own = { source, &source->profile->measures.data[j] };
			uint32_t id = tml_intern_add(&names, tml_text_of(own.measure->name));
			if (!id || !tml_vec_cover(&firsts, id))
				return tml_error_nomem();
			struct weighed *first = &firsts.data[id];
			if (!first->measure)
				*first = own;
			if (strcmp(first->measure->unit, own.measure->unit) != 0)
				return incomparable(*first, own, "record both in the same way");
		}
	}
	return NULL;
}

/** Formats have their own names for time, but all counts share one unit. */
static struct tml_error *check_alike(struct weighed a, struct weighed b, bool is_chosen)
{
	bool is_namesake = strcmp(a.measure->name, b.measure->name) == 0;
	if (strcmp(a.measure->unit, b.measure->unit) != 0 ||
	    (!is_namesake && !is_chosen && strcmp(a.measure->unit, TML_UNIT_COUNT) == 0))
		return incomparable(a, b,
				    "name one that both have with --measure; 'tracemill report "
				    "measures PATH' lists them");
	if (!is_namesake)
		tml_warn(&b.source->options.monitor, "%s: its %s is compared with the %s of %s",
			 b.source->path, b.measure->name, a.measure->name, a.source->path);
	return NULL;
}

static long double common_divisor(long double a, long double b)
{
	while (b) {
		long double rest = fmodl(a, b);
		a = b;
		b = rest;
	}
	return a;
}

/** What the samples of all runs weigh. */
struct weights {
	long double sum, divisor;
	uint64_t hits;
	bool are_summed; // a format with no times has one entry for all the samples of a stack
};

static struct tml_error *add_weights(const struct tml_profile *profile, uint32_t index,
				     struct weights *weights)
{
	const struct tml_measure *measure = &profile->measures.data[index];
	bool are_summed =
		profile->bounds.first_ns == TML_NO_TIME && !tml_profile_is_report(profile);
	weights->are_summed |= are_summed;
	weights->sum += (long double)measure->magnitude / measure->scale;
	TML_AUTO(tml_sample_reader_deinit)
	struct tml_sample_reader reader = { .blocks.spool = &profile->samples };
	for (;;) {
		const struct tml_sample *sample;
		TML_TRY(tml_sample_next(&reader, &sample));
		if (!sample)
			return NULL;
		const __int128 *amount = tml_sample_amount(sample, index);
		if (amount || measure->readings.count)
			weights->hits += sample->hits;
		if (amount && are_summed)
			weights->divisor =
				common_divisor((long double)tml_magnitude(*amount) / measure->scale,
					       weights->divisor);
	}
}

static long double step_of(const struct tml_measure *measure, const struct weights *weights)
{
	if (strcmp(measure->name, TML_SAMPLES_NAME) == 0)
		return 1;
	if (weights->are_summed)
		return weights->divisor;
	return weights->hits ? weights->sum / weights->hits : 0;
}

struct tml_error *tml_diff_weight_find(struct tml_diff_runs runs, struct tml_diff_weight *ret)
{
	struct weighed last = { 0 };
	struct weights weights = { 0 };
	for (const struct tml_diff_run *run = runs.list; run < runs.list + runs.count; run++) {
		const struct tml_profile *profile = run->source->profile;
		if (!profile || !profile->measures.count)
			continue;
		uint32_t index;
		TML_TRY(tml_profile_find_measure(profile, run->source->path, run->request->measure,
						 &index));
		const struct weighed own = { run->source, &profile->measures.data[index] };
		if (last.measure)
			TML_TRY(check_alike(last, own, run->request->measure != NULL));
		last = own;
		if (tml_diff_runs_are_repeated(runs))
			TML_TRY(add_weights(profile, index, &weights));
	}
	*ret = (struct tml_diff_weight){ .measure = last.measure };
	if (last.measure && weights.sum) {
		ret->step = step_of(last.measure, &weights);
		ret->step_percent = 100 * ret->step * runs.count / weights.sum;
	}
	return NULL;
}
