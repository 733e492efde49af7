// How readings are shared among samples.
#include "profile/made_profile.h"
#include "profile/tree.h"

enum {
	FUNCTIONS = 4
};

struct made_sample {
	uint32_t function; // 0 ends a list
	int64_t time_ns;
	uint64_t before_ns, after_ns;
	int64_t weight;
};

static void start(struct made_profile *made)
{
	made_profile_init(made);
	add_functions(made, FUNCTIONS);
	for (uint32_t id = 1; id <= FUNCTIONS; id++)
		tml_stacks_push(&made->profile.stacks, 0, id);
	uint32_t id;
	assert_ok(tml_profile_add_measure(
		&made->profile, "made",
		(struct tml_measure){ "cpu_energy", TML_UNIT_JOULES, .scale = TML_ENERGY_SCALE },
		&id));
}

static void add(struct made_profile *made, struct made_sample sample)
{
	add_sample(made,
		   (struct tml_sample){ sample.time_ns, sample.before_ns, sample.after_ns,
					sample.function, .cpu = TML_NO_CPU, .hits = 1 },
		   sample.weight);
}

static void weigh(struct made_profile *made, struct tml_range range, struct tml_tree *ret)
{
	if (made->profile.open_run.has_samples)
		assert_ok(tml_profile_end_run(&made->profile, "made"));
	assert_ok(tml_profile_check(&made->profile, "made"));
	assert_ok(tml_tree_init(ret, &made->source, &(struct tml_request){ .range = range },
				"cpu_energy"));
}

static void samples_get_what_they_cover(void **state)
{
	(void)state;
	// The readings are 1000 over [100, 200) and 3000 over [200, 300).
	static const struct {
		const char *name;
		struct made_sample samples[4];
		int64_t shares[3], unattributed;
	} cases[] = {
		{ "across two readings", { { 1, 150, 0, 100, 100 } }, { 500 + 1500 }, 2000 },
		{ "time before the sample", { { 1, 210, 20, 0, 20 } }, { 100 + 300 }, 3600 },
		{ "beyond the readings",
		  { { 1, 0, 0, 110, 110 }, { 2, 300, 0, 50, 50 } },
		  { 100, 0 },
		  3900 },
		{ "two threads at once",
		  { { 1, 100, 0, 100, 100 }, { 2, 100, 0, 100, 100 } },
		  { 500, 500 },
		  3000 },
		{ "two threads in the same half of a reading",
		  { { 1, 100, 0, 50, 50 }, { 2, 100, 0, 50, 50 } },
		  { 250, 250 },
		  3500 },
		{ "no length", { { 1, 100, 0, 0, 0 }, { 2, 100, 0, 200, 200 } }, { 0, 4000 }, 0 },
		{ "instants go by weight, within the profile",
		  { { 1, 100, 0, 0, 1 }, { 2, 199, 0, 0, 3 }, { 3, 249, 0, 0, 7 } },
		  { 250, 750, 1500 },
		  1500 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(made_profile_deinit) struct made_profile made;
		start(&made);
		for (const struct made_sample *sample = cases[i].samples; sample->function;
		     sample++)
			add(&made, *sample);
		tml_profile_add_reading(&made.profile, 1,
					(struct tml_reading){ { 200, 300 }, 3000 });
		tml_profile_add_reading(&made.profile, 1,
					(struct tml_reading){ { 100, 200 }, 1000 });
		TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
		weigh(&made, TML_ALL_TIME, &tree);
		for (size_t j = 0; j < TML_COUNT(cases[i].shares); j++) {
			if (tree.nodes[j + 1].self != cases[i].shares[j])
				fail_msg("%s: f%zu got %d", cases[i].name, j + 1,
					 (int)tree.nodes[j + 1].self);
		}
		assert_int_equal(tree.nodes[made.profile.unattributed_stack].self,
				 cases[i].unattributed);
	}
}

static void a_range_has_the_unattributed_of_its_own_time(void **state)
{
	(void)state;
	TML_AUTO(made_profile_deinit) struct made_profile made;
	start(&made);
	add(&made, (struct made_sample){ 1, 160, 0, 20, 20 });
	tml_profile_add_reading(&made.profile, 1, (struct tml_reading){ { 100, 200 }, 1000 });
	static const struct {
		struct tml_range range;
		int64_t unattributed;
	} cases[] = { { { 160, 180 }, 0 }, { { 0, 170 }, 600 }, { { 170, 190 }, 100 } };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
		weigh(&made, cases[i].range, &tree);
		assert_int_equal(tree.nodes[made.profile.unattributed_stack].self,
				 cases[i].unattributed);
	}
}

static void instants_do_not_cover_the_time_between_runs(void **state)
{
	(void)state;
	TML_AUTO(made_profile_deinit) struct made_profile made;
	start(&made);
	add(&made, (struct made_sample){ 1, 100, .weight = 1 });
	add(&made, (struct made_sample){ 1, 109, .weight = 1 });
	assert_ok(tml_profile_end_run(&made.profile, "first"));
	add_time(&made);
	add(&made, (struct made_sample){ 2, 190, .weight = 1 });
	add(&made, (struct made_sample){ 2, 199, .weight = 1 });
	tml_profile_add_reading(&made.profile, 1, (struct tml_reading){ { 100, 200 }, 1000 });
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
	weigh(&made, TML_ALL_TIME, &tree);
	assert_int_equal(tree.nodes[1].self, 100);
	assert_int_equal(tree.nodes[2].self, 100);
	assert_int_equal(tree.nodes[made.profile.unattributed_stack].self, 800);
}

static void every_unit_is_kept(void **state)
{
	(void)state;
	for (uint64_t round = 0; round < 300; round++) {
		uint64_t seed = round;
		TML_AUTO(made_profile_deinit) struct made_profile made;
		start(&made);
		uint64_t longest = round % 3 ? 50 : 1;
		for (uint64_t n = random_below(&seed, 100); n > 0; n--)
			add(&made, (struct made_sample){
					   1 + random_below(&seed, FUNCTIONS),
					   random_below(&seed, 1000), random_below(&seed, longest),
					   random_below(&seed, longest), random_below(&seed, 9) });
		__int128 total = 0;
		for (int64_t time_ns = 100; time_ns < 1200; time_ns += random_below(&seed, 20)) {
			struct tml_reading reading = {
				{ time_ns, time_ns + 1 + random_below(&seed, 200) },
				(__int128)random_bits(&seed) << random_below(&seed, 8)
			};
			tml_profile_add_reading(&made.profile, 1, reading);
			total += reading.amount;
			time_ns = reading.range.end_ns;
		}
		TML_AUTO(tml_tree_deinit) struct tml_tree whole = { 0 };
		weigh(&made, TML_ALL_TIME, &whole);
		assert_true(whole.nodes[0].total == total);

		TML_AUTO(tml_tree_deinit) struct tml_tree early = { 0 };
		TML_AUTO(tml_tree_deinit) struct tml_tree late = { 0 };
		weigh(&made, (struct tml_range){ INT64_MIN, 500 }, &early);
		weigh(&made, (struct tml_range){ 500, INT64_MAX }, &late);
		for (uint32_t id = 1; id <= made.profile.stacks.nodes.count; id++) {
			assert_true(early.nodes[id].self >= 0 && late.nodes[id].self >= 0);
			assert_true(early.nodes[id].self + late.nodes[id].self ==
				    whole.nodes[id].self);
		}
	}
}

static void readings_that_overlap_are_refused(void **state)
{
	(void)state;
	TML_AUTO(made_profile_deinit) struct made_profile made;
	start(&made);
	tml_profile_add_reading(&made.profile, 1, (struct tml_reading){ { 100, 201 }, 1 });
	tml_profile_add_reading(&made.profile, 1, (struct tml_reading){ { 200, 300 }, 1 });
	assert_error(tml_profile_check(&made.profile, "log"), TML_ERROR_FORMAT,
		     "log: two readings");
}

static void samples_outlast_a_spill(void **state)
{
	(void)state;
	TML_AUTO(made_profile_deinit) struct made_profile made;
	start(&made);
	__int128 total = 0;
	uint64_t seed = 1;
	while (made.profile.samples.block_sizes.count < 2) {
		int64_t weight = (int64_t)random_below(&seed, 1 << 30) - (1 << 29);
		add(&made,
		    (struct made_sample){ 1, (int64_t)random_bits(&seed) / 2, 1, 2, weight });
		total += weight;
	}
	assert_ok(tml_profile_check(&made.profile, "made"));
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
	assert_ok(tml_tree_init(&tree, &made.source, &everything, "time"));
	assert_true(tree.nodes[0].total == total);
	assert_memory_equal(&tree.bounds, &made.profile.bounds, sizeof(tree.bounds));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_get_what_they_cover),
		cmocka_unit_test(a_range_has_the_unattributed_of_its_own_time),
		cmocka_unit_test(instants_do_not_cover_the_time_between_runs),
		cmocka_unit_test(every_unit_is_kept),
		cmocka_unit_test(readings_that_overlap_are_refused),
		cmocka_unit_test(samples_outlast_a_spill),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
