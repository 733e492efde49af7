/** How one figure differs between the old runs and the new, and whether that may be noise. */
#pragma once

#include <math.h>

#include "query/diff/runs.h"

/** The expected share of noise among the changes that are called real. */
#define TML_FALSE_DISCOVERY_RATE 0.05

/** Whatever is unknown is NaN. A long double holds any 64-bit integer exactly. */
struct tml_change {
	long double means[TML_SIDE_COUNT];
	double deviations[TML_SIDE_COUNT]; /**< Of the sample. It takes two runs. */
	/** Two-sided. It takes a side with two runs, and two runs that differ. */
	double p;
};

/**
 * Welch's t-test. A side with one run is taken to vary as the other does.
 * @param values One for each of @p runs, or NaN to leave it out.
 * @param step The least by which values can differ, which bounds their variance from below.
 */
struct tml_change tml_change_of(const long double *values, struct tml_diff_runs runs,
				long double step);

/** Adjusts each `p` for the number of tests, as Benjamini and Hochberg do. */
struct tml_error *tml_changes_adjust(struct tml_change *changes, size_t count);

static inline long double tml_change_delta(const struct tml_change *change)
{
	return change->means[TML_NEW] - change->means[TML_OLD];
}

/** Infinite for a change from 0. */
static inline long double tml_change_percent(const struct tml_change *change)
{
	long double delta = tml_change_delta(change);
	return delta == 0 ? 0 : 100 * delta / fabsl(change->means[TML_OLD]);
}

static inline bool tml_change_is_noise(const struct tml_change *change)
{
	return change->p > TML_FALSE_DISCOVERY_RATE;
}

/** The chance that Student's distribution lies further from 0 than @p t. */
double tml_student_tails(double t, double freedom);
