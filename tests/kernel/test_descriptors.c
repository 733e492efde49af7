#include "kernel/descriptors.h"
#include "support/unit.h"

static void open_file(struct tml_descriptors *all, int32_t owner, int32_t fd, uint32_t name)
{
	tml_descriptors_set(all, owner, fd, (struct tml_open_file){ name, TML_FILE_OTHER, true });
}

static uint32_t name_of(const struct tml_descriptors *all, int32_t owner, int32_t fd)
{
	struct tml_open_file file = tml_descriptors_get(all, owner, fd);
	assert_int_equal(file.kind, file.name ? TML_FILE_OTHER : TML_FILE_UNKNOWN);
	assert_int_equal(file.closes_on_exec, file.name != 0);
	return file.name;
}

static void a_close_everywhere_spares_other_and_later_descriptors(void **state)
{
	(void)state;
	TML_AUTO(tml_descriptors_deinit) struct tml_descriptors all = { 0 };
	open_file(&all, 1, 3, 10);
	open_file(&all, 1, 4, 11);
	open_file(&all, 2, 3, 12);
	tml_descriptors_close_everywhere(&all, 3);
	tml_descriptors_copy(&all, 1, 5);
	open_file(&all, 2, 3, 13);
	assert_int_equal(name_of(&all, 1, 3), 0);
	assert_int_equal(name_of(&all, 5, 3), 0);
	assert_int_equal(name_of(&all, 5, 4), 11);
	assert_int_equal(name_of(&all, 2, 3), 13);
}

static void cleared_tables_stay_shared(void **state)
{
	(void)state;
	TML_AUTO(tml_descriptors_deinit) struct tml_descriptors all = { 0 };
	open_file(&all, 1, 3, 10);
	tml_descriptors_share(&all, 1, 2);
	tml_descriptors_clear(&all);
	open_file(&all, 1, 4, 11);
	assert_int_equal(name_of(&all, 2, 3), 0);
	assert_int_equal(name_of(&all, 2, 4), 11);
}

static void nothing_closed_returns_when_eras_run_out(void **state)
{
	(void)state;
	TML_AUTO(tml_descriptors_deinit) struct tml_descriptors all = { .era = (1 << 28) - 4 };
	for (int32_t owner = 1; owner < 9; owner++) {
		open_file(&all, owner, 3, UINT32_MAX);
		assert_int_equal(name_of(&all, owner, 3), UINT32_MAX);
		tml_descriptors_close_everywhere(&all, 3);
		for (int32_t earlier = 1; earlier <= owner; earlier++)
			assert_int_equal(name_of(&all, earlier, 3), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_close_everywhere_spares_other_and_later_descriptors),
		cmocka_unit_test(cleared_tables_stay_shared),
		cmocka_unit_test(nothing_closed_returns_when_eras_run_out),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
