// Versions, and reports that are cut at every byte. The argument is the folder of the fuzz seeds.
#include "codec/oak.h"
#include "read/oak/reader.h"
#include "support/unit.h"

static void versions_compare_as_numbers(void **state)
{
	(void)state;
	static const struct {
		const char *version;
		enum tml_oak_layout layout;
	} cases[] = {
		{ "0.0.8", TML_OAK_UNKNOWN },  { "0.0.9", TML_OAK_0_0_9 },
		{ "0.0.10", TML_OAK_0_0_10 },  { "0.0.12", TML_OAK_0_0_10 },
		{ "0.0.13", TML_OAK_0_0_13 },  { "0.1.0", TML_OAK_0_0_13 },
		{ "0.1.1", TML_OAK_0_1_1 },    { "0.1.3", TML_OAK_0_1_1 },
		{ "0.1.4", TML_OAK_0_1_4 },    { "0.1.5-beta.2", TML_OAK_0_1_5 },
		{ "0.1.7", TML_OAK_0_1_5 },    { "0.1.10", TML_OAK_UNKNOWN },
		{ "1.0.0", TML_OAK_UNKNOWN },  { "", TML_OAK_INVALID },
		{ "0.1", TML_OAK_INVALID },    { "0.1.5.1", TML_OAK_INVALID },
		{ "v0.1.5", TML_OAK_INVALID }, { "0.0.65541", TML_OAK_INVALID },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		if (tml_oak_layout_of(tml_text_of(cases[i].version)) != cases[i].layout)
			fail_msg("'%s'", cases[i].version);
	}
}

/** Yields the total time. */
static struct tml_error *read_start(const struct tml_buf *data, size_t size, bool salvage,
				    __int128 *ret_ns)
{
	const struct tml_content content = { "cut", size, data->data, .fd = -1 };
	TML_AUTO(tml_profile_deinit) struct tml_profile profile = TML_EMPTY_PROFILE;
	TML_TRY(tml_oak_format.read(&content, &(struct tml_options){ .salvage = salvage },
				    &profile));
	assert_int_equal(profile.damaged_places, size < data->size);
	*ret_ns = profile.measures.data[0].total;
	return NULL;
}

static void cut_everywhere(const struct tml_buf *data)
{
	__int128 whole_ns = 0, last_ns = 0;
	assert_ok(read_start(data, data->size, false, &whole_ns));
	for (size_t size = 0; size < data->size; size++) {
		__int128 kept_ns = 0;
		assert_error(read_start(data, size, false, &kept_ns), TML_ERROR_DAMAGED, "cut: ");
		tml_error_destroy(read_start(data, size, true, &kept_ns));
		assert_true(kept_ns >= last_ns && kept_ns <= whole_ns);
		last_ns = kept_ns;
	}
}

static void no_cut_passes_and_salvage_keeps_ever_more(void **state)
{
	static const char *const seeds[] = { "0.0.9.json", "0.1.0.oak", "0.1.4.oak", "0.1.5.json",
					     "0.1.5.oak" };
	for (size_t i = 0; i < TML_COUNT(seeds); i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf path = { 0 }, data = { 0 };
		tml_buf_printf(&path, "%s/%s", (const char *)*state, seeds[i]);
		assert_ok(tml_content_load(tml_buf_string(&path), 1, &data));
		cut_everywhere(&data);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(versions_compare_as_numbers),
		cmocka_unit_test_prestate(no_cut_passes_and_salvage_keeps_ever_more,
					  argv[argc - 1]),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
