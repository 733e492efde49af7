#include "export/stacks/flame.h"
#include "profile/made_profile.h"

enum {
	FUNCTIONS = 4,
	SAMPLES = 60,
	MAX_DEPTH = 6,
};

struct path {
	uint32_t functions[MAX_DEPTH];
	uint32_t depth;
	int64_t weight;
};

static void add_random_path(struct made_profile *made, uint64_t *seed, struct path *ret)
{
	*ret = (struct path){ .depth = 1 + (uint32_t)random_below(seed, MAX_DEPTH) };
	ret->weight = 1 + (int64_t)random_below(seed, 1000);
	struct tml_sample sample = TML_BLANK_SAMPLE;
	for (uint32_t i = 0; i < ret->depth; i++) {
		ret->functions[i] = 1 + (uint32_t)random_below(seed, FUNCTIONS);
		sample.stack =
			tml_stacks_push(&made->profile.stacks, sample.stack, ret->functions[i]);
	}
	add_sample(made, sample, ret->weight);
}

/** A box spans the samples that start with its path, after those that part from it to the left. */
static struct tml_box naive_box(const struct path *samples, const struct path *path)
{
	struct tml_box box = { 0 };
	for (const struct path *sample = samples; sample < samples + SAMPLES; sample++) {
		uint32_t shared = 0;
		while (shared < path->depth && shared < sample->depth &&
		       sample->functions[shared] == path->functions[shared])
			shared++;
		if (shared == path->depth) {
			box.width += sample->weight;
			box.self += sample->depth == path->depth ? sample->weight : 0;
		} else if (shared < sample->depth &&
			   sample->functions[shared] < path->functions[shared]) {
			box.left += sample->weight;
		}
	}
	return box;
}

static void check_boxes(const struct tml_flame *flame, const struct path *samples)
{
	struct path path = { 0 };
	__int128 self = 0;
	tml_vec_each(box, &flame->boxes) {
		assert_true(box->depth <= path.depth + 1 && box->depth <= MAX_DEPTH);
		path.depth = box->depth;
		if (path.depth)
			path.functions[path.depth - 1] = box->function;
		struct tml_box expected = naive_box(samples, &path);
		assert_int_equal(box->left, expected.left);
		assert_int_equal(box->width, expected.width);
		assert_int_equal(box->total, expected.width);
		assert_int_equal(box->self, expected.self);
		self += box->self;
	}
	assert_int_equal(self, flame->tree.measure->total);
}

static void boxes_lie_where_their_samples_do(void **state)
{
	(void)state;
	for (uint64_t round = 0; round < 200; round++) {
		uint64_t seed = round;
		TML_AUTO(made_profile_deinit) struct made_profile made;
		made_profile_init(&made);
		add_functions(&made, FUNCTIONS);
		struct path samples[SAMPLES];
		for (size_t i = 0; i < SAMPLES; i++)
			add_random_path(&made, &seed, &samples[i]);
		assert_ok(tml_profile_check(&made.profile, "made"));
		TML_AUTO(tml_flame_deinit) struct tml_flame flame = { 0 };
		assert_ok(tml_flame_init(&flame, &made.source, &everything, false));
		check_boxes(&flame, samples);
	}
}

/** All are equally wide, so only the tie-break keeps a callee from floating without its caller. */
static void no_box_outlives_its_caller(void **state)
{
	(void)state;
	enum {
		TOWERS = 70,
		HEIGHT = 150
	};
	TML_AUTO(made_profile_deinit) struct made_profile made;
	made_profile_init(&made);
	add_functions(&made, TOWERS);
	for (uint32_t frame = 1; frame <= TOWERS; frame++) {
		struct tml_sample sample = TML_BLANK_SAMPLE;
		for (int i = 0; i < HEIGHT; i++)
			sample.stack = tml_stacks_push(&made.profile.stacks, sample.stack, frame);
		add_sample(&made, sample, 1);
	}
	assert_ok(tml_profile_check(&made.profile, "made"));
	TML_AUTO(tml_flame_deinit) struct tml_flame flame = { 0 };
	assert_ok(tml_flame_init(&flame, &made.source, &everything, false));
	assert_int_equal(flame.boxes.count, 1 + TML_FLAME_MAX_BOXES);
	assert_int_equal(flame.too_narrow, TOWERS * HEIGHT - TML_FLAME_MAX_BOXES);
	for (size_t i = 1; i < flame.boxes.count; i++) {
		const struct tml_box *box = &flame.boxes.data[i];
		assert_true(box->depth == 1 ||
			    (box[-1].depth == box->depth - 1 && box[-1].left == box->left));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(boxes_lie_where_their_samples_do),
		cmocka_unit_test(no_box_outlives_its_caller),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
