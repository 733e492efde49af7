// The expected letters follow the TASK_* bits in each kernel's include/linux/sched.h.
#include "kernel/prev_state.h"
#include "support/unit.h"

enum {
	MAX_VALUES = 10
};

/** The values are read in their order, as one may correct a guess for those after it. */
static const struct row {
	const char *name, *release, *lttng_minor, *lttng_patch;
	struct {
		uint64_t prev_state;
		const char *letters;
	} values[MAX_VALUES];
} rows[] = {
	// clang-format off
	{ "the bits that never moved", "2.6.38", "0", "0",
	  { { 0, "R" }, { 1, "S" }, { 2, "D" }, { 4, "T" }, { 8, "t" } } },
	{ "3.1", "3.1.10", "0", "0",
	  { { 130, "D" }, { 132, "T" }, { 136, "t" }, { 64, "X" }, { 512, "?" } } },
	{ "3.2", "3.2.0-4-amd64", "1", "0", { { 512, "R+" }, { 130, "D" }, { 64, "X" } } },
	{ "3.8", "3.8.13", "1", "0", { { 512, "R+" } } },
	{ "3.9", "3.9", "2", "0", { { 1024, "R+" }, { 512, "P" }, { 64, "X" } } },
	{ "3.10 is after 3.9", "3.10.0-1160.el7", "8", "0", { { 1024, "R+" }, { 512, "P" } } },
	{ "4.1", "4.1.52", "7", "0", { { 1024, "R+" } } },
	{ "4.2", "4.2.0", "7", "0", { { 2048, "R+" }, { 1026, "I" }, { 512, "P" }, { 64, "X" } } },
	{ "4.7", "4.7.10", "8", "0", { { 2048, "R+" } } },
	{ "4.8", "4.8.0", "9", "0", { { 4096, "R+" }, { 1026, "I" }, { 130, "D" }, { 64, "X" } } },
	{ "4.13", "4.13.16", "12", "0", { { 4096, "R+" }, { 512, "P" }, { 64, "X" } } },
	{ "4.14", "4.14.0-rc1", "11", "0",
	  { { 0, "R" }, { 1, "S" }, { 2, "D" }, { 4, "T" }, { 8, "t" }, { 16, "X" }, { 32, "Z" },
	    { 64, "P" }, { 128, "I" }, { 256, "R+" } } },
	{ "6.1", "6.1.0", "13", "9", { { 256, "R+" }, { 128, "I" }, { UINT64_C(1) << 40, "?" } } },
	{ "another tracer", "5.4.0", NULL, NULL, { { 256, "R+" }, { 128, "I" } } },

	{ "LTTng 2.8 is raw", "4.15.0", "8", "99", { { 4096, "R+" }, { 128, "X" } } },
	{ "LTTng 2.9.14 is raw", "4.15.0", "9", "14",
	  { { 4096, "R+" }, { 128, "X" }, { 64, "P" }, { 258, "D" }, { 1026, "I" } } },
	{ "LTTng 2.9.15 is not", "4.15.0", "9", "15", { { 256, "R+" }, { 128, "I" } } },
	{ "LTTng 2.10.11 is raw", "4.15.0", "10", "11", { { 4096, "R+" }, { 128, "X" } } },
	{ "LTTng 2.10.12 is not", "4.15.0", "10", "12", { { 256, "R+" }, { 128, "I" } } },

	{ "no version, and old values", NULL, NULL, NULL,
	  { { 130, "D" }, { 512, "R+" }, { 1024, "R+" }, { 4096, "R+" }, { 64, "X" } } },
	{ "no version, until a 256", NULL, NULL, NULL, { { 64, "X" }, { 256, "R+" }, { 64, "P" } } },
	{ "no version, until a 128", NULL, NULL, NULL, { { 128, "I" }, { 64, "P" } } },
	{ "no version, until a 32", NULL, NULL, NULL, { { 32, "Z" }, { 64, "P" } } },
	{ "a release that is no version", "custom", "13", "0", { { 64, "X" }, { 256, "R+" } } },
	{ "a release with no minor", "5", "13", "0", { { 64, "X" }, { 256, "R+" } } },
	// clang-format on
};

static void check_row(const struct row *row, const char *release_key)
{
	const struct tml_property properties[] = {
		{ release_key, row->release },
		{ "tracer_name", row->lttng_minor ? "lttng-modules" : "perf" },
		{ "tracer_major", "2" },
		{ "tracer_minor", row->lttng_minor },
		{ "tracer_patchlevel", row->lttng_patch },
	};
	const struct tml_recording recording = { .properties = properties,
						 .property_count = TML_COUNT(properties) };
	struct tml_state_encoding encoding = tml_state_encoding_of(&recording);
	for (size_t i = 0; i < MAX_VALUES && row->values[i].letters; i++) {
		const char *letters = tml_departure_letters(
			tml_departure_of(&encoding, row->values[i].prev_state));
		if (strcmp(letters, row->values[i].letters) != 0)
			fail_msg("%s: value %zu is %s, and should be %s", row->name, i, letters,
				 row->values[i].letters);
	}
}

static void values_are_read_by_version(void **state)
{
	(void)state;
	for (size_t i = 0; i < TML_COUNT(rows); i++) {
		check_row(&rows[i], "kernel_release");
		check_row(&rows[i], "release");
	}
}

static void what_is_not_known_is_not_made_up(void **state)
{
	(void)state;
	assert_true(tml_state_encoding_of(NULL).is_guess);
	assert_null(tml_departure_letters(TML_DEPARTURE_UNKNOWN));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_are_read_by_version),
		cmocka_unit_test(what_is_not_known_is_not_made_up),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
