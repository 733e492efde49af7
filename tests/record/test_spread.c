#include <math.h>

#include "record/stat/spread.h"
#include "support/unit.h"

enum {
	ROUNDS = 300,
	MAX_RUNS = 40,
};

/** Large values that differ little, which a sum of squares gets wrong. */
static void one_pass_agrees_with_two(void **state)
{
	(void)state;
	uint64_t seed = 1;
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t base = UINT64_C(1) << random_below(&seed, 46);
		size_t count = 2 + random_below(&seed, MAX_RUNS - 2);
		double offsets[MAX_RUNS], mean = 0, squares = 0;
		struct tml_spread spread = { 0 };
		for (size_t i = 0; i < count; i++) {
			offsets[i] = (double)random_below(&seed, 1000);
			mean += offsets[i] / (double)count;
			tml_spread_add(&spread, &(struct tml_stat_line){ .value = offsets[i] +
										  (double)base });
			if (!random_below(&seed, 4))
				tml_spread_add(&spread, &(struct tml_stat_line){ .gap = "none" });
		}
		for (size_t i = 0; i < count; i++)
			squares += (offsets[i] - mean) * (offsets[i] - mean);

		struct tml_stat_line line = tml_spread_mean(&spread);
		assert_null(line.gap);
		assert_int_equal(spread.runs, count);
		assert_true(fabsl(line.value - base - mean) < 1e-3);
		assert_true(fabsl(tml_spread_deviation(&spread) -
				  sqrt(squares / (double)(count - 1))) < 1e-3);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_pass_agrees_with_two),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
