#include "record/counter.h"
#include "support/unit.h"

static void scaling_is_exact(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		struct tml_count count;
		unsigned __int128 scaled;
	} cases[] = {
		{ "it ran all the time", { 7, 50, 50 }, 7 },
		{ "rounded down", { 10, 5, 3 }, 16 },
		{ "more digits than a double has",
		  { 1000000000000000, 3000000000001, 1000000000000 },
		  3000000000001000 },
		{ "a product beyond 64 bits", { UINT64_C(1) << 63, 3, 2 }, UINT64_C(3) << 62 },
		{ "a result beyond 64 bits",
		  { UINT64_C(1) << 63, 4, 1 },
		  (unsigned __int128)1 << 65 },
		{ "it never ran", { 0, 50, 0 }, 0 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		if (tml_count_scaled(cases[i].count) != cases[i].scaled)
			fail_msg("%s", cases[i].name);
	}
}

static void sums_do_not_wrap(void **state)
{
	(void)state;
	struct tml_count sum = { UINT64_MAX - 1, 1, 1 };
	assert_true(tml_count_add(&sum, (struct tml_count){ 1, 2, 3 }));
	assert_true(sum.raw == UINT64_MAX && sum.enabled_ns == 3 && sum.running_ns == 4);
	assert_false(tml_count_add(&sum, (struct tml_count){ 1, 0, 0 }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scaling_is_exact),
		cmocka_unit_test(sums_do_not_wrap),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
