#include "read/xctrace/ids.h"
#include "support/unit.h"

enum {
	MAX_NUMBERS = TML_XCTRACE_MAX_LOGGED_NUMBERS + 8
};

/** Each id has a value of its own, which can be made again. */
static struct tml_xctrace_value value_of(uint64_t id, uint64_t *numbers)
{
	struct tml_xctrace_value value = { .numbers = numbers };
	value.kind = 1 + (uint32_t)random_below(&id, 20);
	value.count = (uint32_t)random_below(&id, MAX_NUMBERS + 1);
	for (size_t i = 0; i < value.count; i++) {
		uint64_t shift = random_below(&id, 64);
		numbers[i] = random_bits(&id) >> shift;
	}
	return value;
}

static void check(struct tml_xctrace_ids *ids, uint64_t id, bool is_there)
{
	uint64_t numbers[MAX_NUMBERS];
	struct tml_xctrace_value found, wanted = value_of(id, numbers);
	assert_ok(tml_xctrace_ids_find(ids, id, &found));
	assert_int_equal(found.kind, is_there ? wanted.kind : 0);
	if (!is_there)
		return;
	assert_int_equal(found.count, wanted.count);
	assert_memory_equal(found.numbers, numbers, wanted.count * sizeof(*numbers));
}

static void ids_in_any_order_match_an_array(void **state)
{
	(void)state;
	enum {
		COUNT = 100000
	};
	static bool is_there[COUNT];
	TML_AUTO(tml_xctrace_ids_deinit) struct tml_xctrace_ids ids = { 0 };
	for (uint64_t next = 0, seed = 1; next < COUNT; next += random_below(&seed, 3)) {
		uint64_t id = random_below(&seed, 4) ? next : random_below(&seed, next + 1);
		uint64_t numbers[MAX_NUMBERS];
		bool is_new;
		// A second value for an id must not replace the first.
		assert_ok(tml_xctrace_ids_add(&ids, id, value_of(id + is_there[id], numbers),
					      &is_new));
		assert_int_equal(is_new, !is_there[id]);
		is_there[id] = true;
		id = random_below(&seed, COUNT);
		check(&ids, id, is_there[id]);
	}
	assert_true(ids.log.spilled_size > 0);
	for (uint64_t id = 0; id < COUNT; id++)
		check(&ids, id, is_there[id]);
}

static void a_time_takes_under_a_byte_of_memory(void **state)
{
	(void)state;
	const uint64_t count = 500000;
	TML_AUTO(tml_xctrace_ids_deinit) struct tml_xctrace_ids ids = { 0 };
	for (uint64_t id = 1; id <= count; id++) {
		uint64_t time_ns = id * 1000000;
		bool is_new;
		assert_ok(tml_xctrace_ids_add(
			&ids, id, (struct tml_xctrace_value){ 1, 1, &time_ns }, &is_new));
		// As when two cores are sampled at once.
		struct tml_xctrace_value found;
		assert_ok(tml_xctrace_ids_find(&ids, id, &found));
		assert_int_equal(found.numbers[0], time_ns);
	}
	assert_int_equal(ids.kept.count, 0);
	assert_true(ids.pages.count * sizeof(*ids.pages.data) < count);
	assert_true(ids.log.tail.size <= TML_SPOOL_BLOCK_SIZE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ids_in_any_order_match_an_array),
		cmocka_unit_test(a_time_takes_under_a_byte_of_memory),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
