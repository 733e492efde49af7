/** Sets of areas and address spaces, against plain loops and arrays. */
#include "support/unit.h"
#include "symbols/areas.h"
#include "symbols/module.h"
#include "symbols/space.h"

enum {
	ROUNDS = 300,
	SIZE = 64,
};

static bool holds(const struct tml_area *areas, size_t count, size_t index, uint64_t address)
{
	for (size_t i = 0; areas[index].is_open && i < count; i++) {
		if (areas[i].start > areas[index].start && areas[i].start <= address)
			return false;
	}
	return areas[index].start <= address && address < areas[index].end;
}

static void check_areas(const struct tml_areas *set, const struct tml_area *areas, size_t count,
			uint64_t address)
{
	uint64_t wanted = 0, found = 0;
	for (size_t i = 0; i < count; i++)
		wanted |= (uint64_t)holds(areas, count, i, address) << i;
	for (const struct tml_area *area = tml_areas_first(set, address); area;
	     area = tml_areas_next(set, area, address))
		found |= UINT64_C(1) << area->value;
	assert_int_equal(found, wanted);
	const struct tml_area *greatest = tml_areas_greatest(set, address);
	assert_int_equal(greatest ? wanted >> greatest->value : wanted, greatest != NULL);
}

static void areas_yield_all_that_hold_an_address(void **state)
{
	(void)state;
	uint64_t seed = 1;
	for (int round = 0; round < ROUNDS; round++) {
		// The step spreads the starts over several digits of the sort.
		uint64_t step = 1 + (random_bits(&seed) >> (8 + random_below(&seed, 56)));
		struct tml_area areas[SIZE / 2];
		size_t count = random_below(&seed, TML_COUNT(areas));
		TML_AUTO(tml_areas_deinit) struct tml_areas set = { 0 };
		for (uint32_t i = 0; i < count; i++) {
			uint64_t start = random_below(&seed, SIZE);
			uint64_t end = start + random_below(&seed, SIZE / 4);
			areas[i] = (struct tml_area){ start * step, end * step, i,
						      .is_open = !random_below(&seed, 4) };
			assert_true(tml_vec_push(&set.list, areas[i]));
		}
		assert_true(tml_areas_seal(&set));
		for (uint64_t at = 0; at < 2 * SIZE; at++)
			check_areas(&set, areas, count, at * step);
	}
}

/** What is at each address. */
struct plain_space {
	struct tml_module *modules[SIZE];
	uint64_t offsets[SIZE];
};

static void check_space(const struct tml_space *space, const struct plain_space *plain)
{
	for (uint64_t at = 0; at < SIZE; at++) {
		const struct tml_region *region = tml_space_find(space, at);
		assert_ptr_equal(region ? region->module : NULL, plain->modules[at]);
		if (region)
			assert_int_equal(region->offset + at - region->start, plain->offsets[at]);
	}
}

static void a_mapping_replaces_what_it_covers_in_its_own_space_alone(void **state)
{
	(void)state;
	static struct tml_module modules[5];
	struct tml_space spaces[2] = { 0 };
	struct plain_space plains[2] = { 0 };
	uint64_t seed = 2;
	for (int round = 0; round < 10 * ROUNDS; round++) {
		size_t which = random_below(&seed, 2);
		uint64_t action = random_below(&seed, 20), start = random_below(&seed, SIZE);
		if (action < 2) {
			tml_space_deinit(&spaces[which]);
			spaces[which] = action ? tml_space_copy(&spaces[!which]) : spaces[which];
			plains[which] = action ? plains[!which] : (struct plain_space){ 0 };
		} else {
			struct tml_region region = {
				start, start + 1 + random_below(&seed, SIZE - start) / 2,
				random_below(&seed, 1000), &modules[action % TML_COUNT(modules)]
			};
			assert_true(tml_space_map(&spaces[which], region));
			for (uint64_t at = start; at < region.end; at++) {
				plains[which].modules[at] = region.module;
				plains[which].offsets[at] = region.offset + at - start;
			}
		}
		check_space(&spaces[0], &plains[0]);
		check_space(&spaces[1], &plains[1]);
	}
	tml_space_deinit(&spaces[0]);
	tml_space_deinit(&spaces[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(areas_yield_all_that_hold_an_address),
		cmocka_unit_test(a_mapping_replaces_what_it_covers_in_its_own_space_alone),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
