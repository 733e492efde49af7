#include "query/diff/change.h"
#include "support/unit.h"

static void assert_near(const char *name, double value, double expected)
{
	if (isnan(expected) ? !isnan(value) : !(fabs(value - expected) <= 1e-9 * expected))
		fail_msg("%s: %.17g should be %.17g", name, value, expected);
}

static void tails_agree_with_closed_forms(void **state)
{
	(void)state;
	for (int power = -10; power <= 10; power++) {
		double t = ldexp(1, power);
		assert_near("Cauchy", tml_student_tails(t, 1), 2 * atan(1 / t) / M_PI);
		double root = sqrt(2 + t * t);
		assert_near("two degrees", tml_student_tails(-t, 2), 2 / (root * (root + t)));
	}
	assert_near("the middle", tml_student_tails(0, 7), 1);
}

/** The values of p are SciPy's, from ttest_ind() or, with a step, ttest_ind_from_stats(). */
static void tests_agree_with_scipy(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		double p;
		long double values[10], step;
		size_t count, old_count;
	} cases[] = {
		{ "apart", 0.00574852795364, { 100, 104, 98, 120, 131, 125 }, 0, 6, 3 },
		{ "overlapping", 0.462211897374, { 100, 140, 60, 120, 90, 170 }, 0, 6, 3 },
		{ "unequal sides", 0.000497594307807, { 5, 7, 20, 31, 25, 22, 40, 28 }, 0, 8, 2 },
		{ "one new run", 0.0275564637114, { 100, 104, 98, 101, 112 }, 0, 5, 4 },
		{ "one old run", 0.0275564637114, { 112, 100, 104, 98, 101 }, 0, 5, 1 },
		{ "an unknown value",
		  0.00574852795364,
		  { 100, NAN, 104, 98, 120, 131, 125 },
		  0,
		  7,
		  4 },
		{ "far from 0",
		  0.00295028698086,
		  { 1e18L + 100, 1e18L + 104, 1e18L + 96, 1e18L + 120, 1e18L + 130, 1e18L + 125 },
		  0,
		  6,
		  3 },
		{ "one step apart", 0.0132355995637, { 0, 0, 0, 10, 10, 10 }, 10, 6, 3 },
		{ "constant sides", 0, { 1, 1, 2, 2 }, 0, 4, 2 },
		{ "equal means", 1, { 1, 3, 2, 2 }, 1, 4, 2 },
		{ "all equal", NAN, { 7, 7, 7, 7 }, 1, 4, 2 },
		{ "one run a side", NAN, { 1, 9 }, 1, 2, 1 },
		{ "an unknown side", NAN, { NAN, NAN, 1, 2, 3 }, 1, 5, 2 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		const struct tml_diff_runs runs = { NULL, cases[i].count, cases[i].old_count };
		assert_near(cases[i].name, tml_change_of(cases[i].values, runs, cases[i].step).p,
			    cases[i].p);
	}
}

static void each_p_is_scaled_by_its_rank(void **state)
{
	(void)state;
	static const double before[] = { 0.04, NAN, 0.001, 0.9, 0.03 };
	static const double after[] = { 0.04 * 4 / 3, NAN, 0.001 * 4, 0.9, 0.04 * 4 / 3 };
	struct tml_change changes[TML_COUNT(before)] = { 0 };
	for (size_t i = 0; i < TML_COUNT(before); i++)
		changes[i].p = before[i];
	assert_ok(tml_changes_adjust(changes, TML_COUNT(changes)));
	for (size_t i = 0; i < TML_COUNT(after); i++)
		assert_near("adjusted", changes[i].p, after[i]);
}

/** Poisson's distribution, by Knuth's method. */
static long double random_count(uint64_t *seed, double mean)
{
	int count = -1;
	double product = 1;
	do {
		product *= ldexp((double)(random_bits(seed) >> 11), -53);
		count++;
	} while (product > exp(-mean));
	return count;
}

/** Most functions of a profile have a sample or two, and some are alike in all runs by chance. */
static void equal_programs_seldom_show_any_change(void **state)
{
	(void)state;
	enum {
		TRIALS = 200,
		ROWS = 200
	};
	uint64_t seed = 1;
	for (size_t side = 2; side <= 5; side++) {
		int alarms = 0;
		for (int trial = 0; trial < TRIALS; trial++) {
			struct tml_change changes[ROWS];
			for (size_t row = 0; row < ROWS; row++) {
				long double values[10];
				for (size_t run = 0; run < 2 * side; run++)
					values[run] =
						random_count(&seed, 100.0 / (double)(row + 1));
				const struct tml_diff_runs runs = { NULL, 2 * side, side };
				changes[row] = tml_change_of(values, runs, 1);
			}
			assert_ok(tml_changes_adjust(changes, ROWS));
			bool has_alarm = false;
			for (size_t row = 0; row < ROWS; row++)
				has_alarm |= changes[row].p <= TML_FALSE_DISCOVERY_RATE;
			alarms += has_alarm;
		}
		assert_in_range(alarms, 0, TRIALS * TML_FALSE_DISCOVERY_RATE);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tails_agree_with_closed_forms),
		cmocka_unit_test(tests_agree_with_scipy),
		cmocka_unit_test(each_p_is_scaled_by_its_rank),
		cmocka_unit_test(equal_programs_seldom_show_any_change),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
