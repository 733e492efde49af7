// Percentiles are found without keeping the durations in memory. They must be those of a sort.
#include "kernel/latency.h"
#include "support/unit.h"

struct sample {
	size_t group;
	uint64_t ns;
};

static const struct shape {
	const char *name;
	size_t count, group_count;
	uint64_t least_ns;
	unsigned max_bits; // of what is added to that
	bool spills;
} shapes[] = {
	{ "one", 1, 1, 5, 0, false },
	{ "two", 2, 1, 0, 20, false },
	{ "just under a hundred", 99, 1, 0, 20, false },
	{ "a hundred", 100, 1, 0, 20, false },
	{ "just over a hundred", 101, 1, 0, 20, false },
	{ "all zero", 500, 2, 0, 0, false },
	{ "many ties", 5000, 3, 1000, 3, false },
	{ "close together and far from zero", 5000, 3, UINT64_C(1) << 50, 13, false },
	{ "of every magnitude", 5000, 3, 0, 62, false },
	{ "so many groups that each has few bins", 40000, 100000, 0, 16, false },
	{ "more than memory holds", 300000, 7, UINT64_C(1) << 42, 30, true },
};

static int compare_samples(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;
	return a->group == b->group ? TML_COMPARE(a->ns, b->ns) : TML_COMPARE(a->group, b->group);
}

/** The least duration that @p percent of the sorted samples do not exceed. */
static uint64_t percentile(const struct sample *sorted, size_t count, unsigned percent)
{
	size_t taken = 1;
	while (100 * taken < percent * count)
		taken++;
	return sorted[taken - 1].ns;
}

static void check_group(const struct shape *shape, const struct tml_latency *found,
			const struct sample *sorted, size_t count)
{
	uint64_t total_ns = 0;
	for (size_t i = 0; i < count; i++)
		total_ns += sorted[i].ns;
	if (found->count != count || found->total_ns != total_ns || found->min_ns != sorted[0].ns ||
	    found->max_ns != sorted[count - 1].ns)
		fail_msg("%s: group %zu has wrong totals", shape->name, sorted->group);
	static const unsigned percents[TML_PERCENTILE_COUNT] = { 50, 90, 99 };
	for (size_t i = 0; i < TML_PERCENTILE_COUNT; i++) {
		if (found->percentiles_ns[i] != percentile(sorted, count, percents[i]))
			fail_msg("%s: group %zu has a wrong p%u", shape->name, sorted->group,
				 percents[i]);
	}
}

static void check_shape(const struct shape *shape, uint64_t *seed)
{
	TML_AUTO(tml_latencies_deinit) struct tml_latencies set = { 0 };
	struct sample *samples = test_calloc(shape->count, sizeof(*samples));
	for (size_t i = 0; i < shape->count; i++) {
		uint64_t bound = UINT64_C(1) << random_below(seed, shape->max_bits + 1);
		samples[i].group = random_below(seed, shape->group_count);
		samples[i].ns = shape->least_ns + random_below(seed, bound);
		tml_latencies_add(&set, samples[i].group, -7, (int64_t)samples[i].ns - 7);
	}
	assert_ok(tml_latencies_resolve(&set));
	assert_int_equal(set.log.block_sizes.count > 1, shape->spills);

	qsort(samples, shape->count, sizeof(*samples), compare_samples);
	for (size_t first = 0, end = 0; first < shape->count; first = end) {
		while (end < shape->count && samples[end].group == samples[first].group)
			end++;
		check_group(shape, &set.groups.data[samples[first].group], samples + first,
			    end - first);
	}
	test_free(samples);
}

static void percentiles_are_those_of_a_sort(void **state)
{
	(void)state;
	uint64_t seed = 1;
	for (size_t i = 0; i < TML_COUNT(shapes); i++)
		check_shape(&shapes[i], &seed);
}

static void a_pair_that_lacks_an_end_is_only_counted(void **state)
{
	(void)state;
	TML_AUTO(tml_latencies_deinit) struct tml_latencies set = { 0 };
	tml_latencies_add(&set, 0, TML_NO_TIME, 900);
	tml_latencies_add(&set, 1, 5, TML_NO_TIME);
	tml_latencies_add(&set, 1, 10, 40);
	tml_latencies_add(&set, 1, 50, 80);
	assert_ok(tml_latencies_resolve(&set));
	const struct tml_latency *groups = set.groups.data;
	assert_int_equal(groups[0].count, 0);
	assert_int_equal(groups[0].incomplete, 1);
	assert_int_equal(groups[1].incomplete, 1);
	assert_int_equal(groups[1].total_ns, 60);
	assert_int_equal(groups[1].max_start_ns, 10); // the first of the longest
}

static void the_longest_possible_duration_fits(void **state)
{
	(void)state;
	TML_AUTO(tml_latencies_deinit) struct tml_latencies set = { 0 };
	tml_latencies_add(&set, 0, 0, 0);
	tml_latencies_add(&set, 0, INT64_MIN + 1, INT64_MAX);
	assert_ok(tml_latencies_resolve(&set));
	assert_int_equal(set.groups.data[0].percentiles_ns[0], 0);
	assert_int_equal(set.groups.data[0].percentiles_ns[2], UINT64_MAX - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_those_of_a_sort),
		cmocka_unit_test(a_pair_that_lacks_an_end_is_only_counted),
		cmocka_unit_test(the_longest_possible_duration_fits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
