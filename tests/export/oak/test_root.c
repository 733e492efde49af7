// The way from a report to its project.
#include <sys/stat.h>

#include "export/oak/report.h"
#include "support/folder.h"

static void paths_are_spelt_as_oaklean_does(void **state)
{
	(void)state;
	assert_int_equal(mkdir("app", 0700), 0);
	assert_int_equal(mkdir("app/out", 0700), 0);
	assert_int_equal(symlink("app/out", "link"), 0);
	static const struct {
		const char *name, *file, *folder, *way;
	} cases[] = {
		{ "the same folder", "r.oak", ".", "./" },
		{ "down", "r.oak", "app/out/", "./app/out" },
		{ "up", "app/out/r.oak", ".", "../.." },
		{ "a name that starts another", "app/r.oak", "apple", "../apple" },
		{ "through a link", "link/r.oak", "app", ".." },
		{ "folders that are not there", "x/y/r.oak", "x/./z//../w", "../w" },
		{ "from the root", "/r.oak", "/absent/a", "./absent/a" },
		{ "to the root, and beyond", "/absent/r.oak", "/absent/../..", ".." },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf way = { 0 };
		assert_ok(tml_oak_put_relative_path(&way, cases[i].file, cases[i].folder));
		if (strcmp(tml_buf_string(&way), cases[i].way) != 0)
			fail_msg("%s: %s", cases[i].name, tml_buf_string(&way));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { test_in_folder(paths_are_spelt_as_oaklean_does) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
