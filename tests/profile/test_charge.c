// Attribution and grouping of random call trees, against their rules applied sample by sample.
#include "profile/attribute.h"
#include "profile/groups.h"
#include "profile/made_profile.h"

enum {
	ROUNDS = 400,
	ROUTINES = 9,
	SAMPLES = 40,
	MAX_DEPTH = 14,
	KINDS = 3,
};

// Package 1 is the project, 2 and 3 are libraries, and 4 is the runtime.
static const uint32_t package_of[ROUTINES + 1] = { 0, 1, 1, 1, 2, 2, 3, 3, 4, 4 };

struct sample {
	uint32_t frames[MAX_DEPTH]; // the root first
	size_t depth;
	int64_t weight;
};

struct expected {
	int64_t self, hits, called[KINDS], by_callee[ROUTINES + 1];
	int64_t inclusive, recursion;
};

static enum tml_origin origin_of(uint32_t package)
{
	return package == 1   ? TML_ORIGIN_PROJECT
	       : package == 4 ? TML_ORIGIN_LANG_INTERNAL
			      : TML_ORIGIN_EXTERN;
}

static enum tml_call_kind kind_of_call(const struct sample *sample, size_t at)
{
	uint32_t own = 1, callee = package_of[sample->frames[at + 1]];
	for (size_t i = 0; i <= at; i++)
		own = package_of[sample->frames[i]] == 4 ? own : package_of[sample->frames[i]];
	return callee == 4     ? TML_CALL_LANG_INTERNAL
	       : callee == own ? TML_CALL_INTERN
			       : TML_CALL_EXTERN;
}

static void apply_rule(const struct sample *sample, struct expected *expected)
{
	size_t cut = 0;
	for (size_t i = 1; i < sample->depth; i++) {
		if (package_of[sample->frames[i]] == 1 &&
		    origin_of(package_of[sample->frames[i - 1]]) == TML_ORIGIN_EXTERN)
			cut = i;
	}
	bool is_seen[ROUTINES + 1] = { false };
	for (size_t i = sample->depth; i-- > 0;) {
		struct expected *row = &expected[sample->frames[i]];
		bool is_deepest = !is_seen[sample->frames[i]];
		is_seen[sample->frames[i]] = true;
		row->inclusive += is_deepest ? sample->weight : 0;
		if (i < cut)
			continue;
		if (!is_deepest) {
			row->recursion += sample->weight;
		} else if (i + 1 == sample->depth) {
			row->self += sample->weight;
			row->hits++;
		} else {
			row->called[kind_of_call(sample, i)] += sample->weight;
			row->by_callee[sample->frames[i + 1]] += sample->weight;
		}
	}
}

/** Each stack grows from part of the one before, as real ones do. */
static int64_t add_samples(struct made_profile *made, uint64_t *seed, struct expected *expected)
{
	struct sample sample = { 0 };
	int64_t total = 0;
	for (size_t n = 0; n < SAMPLES; n++) {
		size_t kept = random_below(seed, sample.depth + 1);
		sample.depth = 1 + random_below(seed, MAX_DEPTH);
		sample.weight =
			(int64_t)random_below(seed, 1000) - 200; // as in a difference of runs
		struct tml_sample added = TML_BLANK_SAMPLE;
		for (size_t i = 0; i < sample.depth; i++) {
			if (i >= kept)
				sample.frames[i] = 1 + (uint32_t)random_below(seed, ROUTINES);
			added.stack = tml_stacks_push(&made->profile.stacks, added.stack,
						      sample.frames[i]);
		}
		add_sample(made, added, sample.weight);
		apply_rule(&sample, expected);
		total += sample.weight;
	}
	return total;
}

static void charge(const struct tml_tree *tree, struct tml_attribution *ret)
{
	uint32_t routines[ROUTINES + 1] = { 0 };
	for (uint32_t id = 1; id <= ROUTINES; id++) {
		struct tml_package package = { origin_of(package_of[id]), .name = package_of[id] };
		struct tml_routine routine = { tml_ledger_add_package(&ret->ledger, package),
					       .identifier = id };
		routines[id] = tml_ledger_add_routine(&ret->ledger, routine, 0);
	}
	assert_ok(tml_charge(tree, TML_SLOT_TIME, routines, ret));
}

static void check_routine(const struct tml_attribution *result, uint32_t routine,
			  struct expected want)
{
	struct expected got = { .recursion = result->compensations.data[routine].recursion,
				.inclusive = result->compensations.data[routine].callbacks };
	tml_vec_each(account, &result->ledger.accounts) {
		const struct tml_shares *shares = account->shares;
		if (account->routine != routine)
			continue;
		assert_true(shares->aggregated == shares->self + shares->intern + shares->external +
							  shares->lang_internal);
		got.self += shares->self;
		got.hits += account->hits;
		got.called[TML_CALL_INTERN] += shares->intern;
		got.called[TML_CALL_EXTERN] += shares->external;
		got.called[TML_CALL_LANG_INTERNAL] += shares->lang_internal;
		got.inclusive += shares->aggregated;
	}
	tml_vec_each(reference, &result->ledger.references) {
		if (result->ledger.accounts.data[reference->account].routine == routine)
			got.by_callee[reference->callee] += reference->aggregated[0];
	}
	if (result->is_flat)
		memset(want.by_callee, 0, sizeof(want.by_callee));
	assert_memory_equal(&got, &want, sizeof(got));
}

static void random_trees_follow_the_rule(void **state)
{
	(void)state;
	for (uint64_t round = 0; round < ROUNDS; round++) {
		uint64_t seed = round;
		TML_AUTO(made_profile_deinit) struct made_profile made;
		made_profile_init(&made);
		add_functions(&made, ROUTINES);
		struct expected expected[ROUTINES + 1] = { 0 };
		int64_t total = add_samples(&made, &seed, expected);
		TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
		assert_ok(tml_tree_init(&tree, &made.source, &everything, NULL));

		TML_AUTO(tml_attribution_deinit)
		struct tml_attribution result = { .is_flat = round % 2 };
		charge(&tree, &result);
		for (uint32_t id = 1; id <= ROUTINES; id++)
			check_routine(&result, id, expected[id]);
		tml_vec_each(account, &result.ledger.accounts)
			total -= account->shares[0].self;
		assert_int_equal(total, 0);

		TML_AUTO(tml_vec_deinit) struct tml_groups groups = { 0 };
		assert_ok(tml_tree_group(&tree, TML_BY_FUNCTION, &everything, &groups));
		tml_vec_each(group, &groups.list) {
			assert_int_equal(group->self, expected[group->key.name].self);
			assert_int_equal(group->total, expected[group->key.name].inclusive);
		}
	}
}

static void a_package_has_a_context_for_each_way_to_it(void **state)
{
	(void)state;
	TML_AUTO(made_profile_deinit) struct made_profile made;
	made_profile_init(&made);
	add_functions(&made, ROUTINES);
	static const uint32_t stacks[][4] = { { 1, 6 }, { 1, 4, 8, 6 }, { 8, 6 } };
	for (size_t i = 0; i < TML_COUNT(stacks); i++) {
		struct tml_sample sample = TML_BLANK_SAMPLE;
		for (size_t j = 0; j < 4 && stacks[i][j]; j++)
			sample.stack =
				tml_stacks_push(&made.profile.stacks, sample.stack, stacks[i][j]);
		add_sample(&made, sample, 1 << i);
	}
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
	assert_ok(tml_tree_init(&tree, &made.source, &everything, NULL));
	TML_AUTO(tml_attribution_deinit) struct tml_attribution result = { 0 };
	charge(&tree, &result);

	struct tml_ledger *ledger = &result.ledger;
	assert_int_equal(ledger->contexts.texts.count, 3);
	uint32_t direct = tml_ledger_add_context(ledger, (struct tml_context){ 0, 3 });
	uint32_t outer = tml_ledger_add_context(ledger, (struct tml_context){ 0, 2 });
	uint32_t nested = tml_ledger_add_context(ledger, (struct tml_context){ outer, 3 });
	assert_int_equal(tml_ledger_account(ledger, direct, 6)->shares[0].self, 1 + 4);
	assert_int_equal(tml_ledger_account(ledger, nested, 6)->shares[0].self, 2);
	assert_int_equal(tml_ledger_account(ledger, outer, 8)->shares[0].external, 2);
	assert_int_equal(ledger->headless[0].external, 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_trees_follow_the_rule),
		cmocka_unit_test(a_package_has_a_context_for_each_way_to_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
