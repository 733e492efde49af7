#include "query/diff/change.h"

#include <float.h>

enum {
	/** The fraction takes about the square root of the degrees of freedom. */
	MAX_TERMS = 1000
};

/** The regularised incomplete beta function, by the continued fraction of DLMF 8.17.22. */
static double beta_by_fraction(double x, double a, double b)
{
	double value = 1, upper = 1, lower = 0; // Lentz's method
	for (int i = 1; i <= MAX_TERMS; i++) {
		int m = i / 2;
		double term = (i % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x /
			      ((a + i - 1) * (a + i));
		lower = 1 / (1 + term * lower);
		upper = 1 + term / upper;
		value *= upper * lower;
		if (fabs(upper * lower - 1) <= DBL_EPSILON)
			break;
	}
	int sign; // lgamma() would write it to a global
	double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
	return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * value);
}

double tml_student_tails(double t, double freedom)
{
	double a = freedom / 2, b = 0.5, x = freedom / (freedom + t * t);
	// The fraction converges quickly only on one side of the distribution's peak.
	return x < (a + 1) / (a + b + 2) ? beta_by_fraction(x, a, b)
					 : 1 - beta_by_fraction(t * t / (freedom + t * t), b, a);
}

struct moments {
	size_t count;
	long double mean, variance;
};

static struct moments moments_of(const long double *values, size_t count)
{
	struct moments moments = { 0, NAN, NAN };
	// Offsets from one of the values are exactly 0 if all are equal.
	long double origin = NAN, sum = 0, squares = 0;
	for (const long double *value = values; value < values + count; value++) {
		if (isnan(*value))
			continue;
		if (!moments.count++)
			origin = *value;
		sum += *value - origin;
		squares += (*value - origin) * (*value - origin);
	}
	if (moments.count)
		moments.mean = origin + sum / moments.count;
	if (moments.count > 1)
		moments.variance = (squares - sum * sum / moments.count) / (moments.count - 1);
	return moments;
}

/** @p many has at least two runs, and @p few at least one. */
static double test(struct moments many, struct moments few, long double step)
{
	long double delta = many.mean - few.mean;
	if (delta == 0)
		return many.variance > 0 || few.variance > 0 ? 1 : NAN;
	// Rounding to a step has this variance, which a few equal values fail to show.
	long double least = step * step / 12, variance = fmaxl(many.variance, least);
	long double a = variance / many.count;
	long double b = few.count > 1 ? fmaxl(few.variance, least) / few.count : variance;
	if (a + b == 0)
		return 0;
	long double freedom = many.count - 1;
	if (few.count > 1)
		freedom = (a + b) * (a + b) / (a * a / (many.count - 1) + b * b / (few.count - 1));
	return tml_student_tails((double)(delta / sqrtl(a + b)), (double)freedom);
}

struct tml_change tml_change_of(const long double *values, struct tml_diff_runs runs,
				long double step)
{
	struct moments old = moments_of(values, runs.old_count);
	struct moments new = moments_of(values + runs.old_count, runs.count - runs.old_count);
	struct tml_change change = {
		{ old.mean, new.mean },
		{ sqrt((double)old.variance), sqrt((double)new.variance) },
		NAN,
	};
	if (old.count && new.count && old.count + new.count > TML_SIDE_COUNT)
		change.p = old.count > new.count ? test(old, new, step) : test(new, old, step);
	return change;
}

static int compare_p(const void *left, const void *right)
{
	return TML_COMPARE(**(double *const *)left, **(double *const *)right);
}

struct tml_error *tml_changes_adjust(struct tml_change *changes, size_t count)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(double *) tests = { 0 };
	for (size_t i = 0; i < count; i++) {
		if (!isnan(changes[i].p) && !tml_vec_push(&tests, &changes[i].p))
			return tml_error_nomem();
	}
	tml_vec_sort(&tests, compare_p);
	double least = 1;
	for (size_t rank = tests.count; rank; rank--) {
		double *p = tests.data[rank - 1];
		*p = least = fmin(least, *p * (double)tests.count / (double)rank);
	}
	return NULL;
}
