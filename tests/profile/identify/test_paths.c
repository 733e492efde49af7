#include "profile/identify/paths.h"

#include <sys/stat.h>

#include "support/folder.h"

static void urls_lead_to_files(void **state)
{
	(void)state;
	static const struct {
		const char *url, *path;
	} cases[] = {
		{ "file:///none/a%20b%C3%A9.js", "/none/a bé.js" },
		{ "file://localhost/none/a.js?v=2#x", "/none/a.js" },
		{ "file:///none/%00%zz%2", "/none/%00%zz%2" },
		{ "/none/100%25.js", "/none/100%25.js" },
		{ "./a//b/../c.js", "/none/dist/a/c.js" },
		{ "..\\src\\a.ts", "/none/src/a.ts" },
		{ "../../../../none/a.js", "/none/a.js" },
		{ "webpack://app/./src/a.ts?1f", "/none/root/src/a.ts" },
		{ "webpack://@me/app/./src/a.ts", "/none/root/src/a.ts" },
		{ "webpack:///./src/a.ts", "/none/root/src/a.ts" },
		{ "webpack://app/../lib/a.ts", "/none/lib/a.ts" },
		{ "webpack-internal:///(rsc)/./src/a.ts", "/none/root/src/a.ts" },
		{ "webpack-internal:///./src/a.ts", "/none/root/src/a.ts" },
		{ "/none/.yarn/__virtual__/a-1f/0/cache/a.js", "/none/.yarn/cache/a.js" },
		{ "/none/p/.yarn/__virtual__/a-1f/2/q/a.js", "/none/q/a.js" },
		{ "file:///D:/app/a.js", "D:/app/a.js" },
		{ "https://other.test/a.js", "https://other.test/a.js" },
		{ "file:///old/a.js", "/none/new/a.js" },
		{ "file:///older/a.js", "/older/a.js" },
		{ "file:///C:/app/lib/a.js", "/none/new/lib/a.js" },
		{ "C:\\app\\lib\\a.js", "/none/new/lib/a.js" },
		{ "https://app.test/js/a.js?v=2", "/none/new/js/a.js" },
	};
	static const char *const maps[] = { "/old=/none/new", "C:/app=/none/new",
					    "https://app.test=/none/new" };
	struct tml_options options = { .path_maps = { maps, TML_COUNT(maps) } };
	struct tml_locator locator = { &options, "/none/root" };
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++)
		assert_string_equal(tml_locate(&locator, &arena, "/none/dist", cases[i].url),
				    cases[i].path);
}

static void links_are_followed_as_far_as_they_exist(void **state)
{
	(void)state;
	assert_int_equal(mkdir("real", 0700) || symlink("real", "link") || symlink("loop", "loop"),
			 0);
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	const char *here = tml_path_resolve(&arena, NULL, ".");
	assert_string_equal(tml_path_below(tml_path_resolve(&arena, NULL, "link/gone/a.js"), here),
			    "real/gone/a.js");
	assert_string_equal(tml_path_below(tml_path_resolve(&arena, NULL, "loop/a.js"), here),
			    "loop/a.js");
}

static void paths_become_relative(void **state)
{
	(void)state;
	static const struct {
		const char *folder, *path, *result;
	} cases[] = {
		{ "/a/b", "/a/b/c.js", "./c.js" },	{ "/", "/c.js", "./c.js" },
		{ "/a/b", "/a/bb/c.js", "../bb/c.js" }, { "/a/b", "/c.js", "../../c.js" },
		{ "/a/b", "D:/c.js", "D:/c.js" },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++)
		assert_string_equal(tml_path_relative(&arena, cases[i].folder, cases[i].path),
				    cases[i].result);
}

static void a_cache_is_not_installed(void **state)
{
	(void)state;
	assert_true(tml_path_is_installed("/p/node_modules/a/i.js"));
	assert_true(tml_path_is_installed("/p/node_modules/.pnpm/a@1/node_modules/a/i.js"));
	assert_false(tml_path_is_installed("/p/node_modules/.cache/i.js"));
	assert_false(tml_path_is_installed("/p/my_node_modules/a/i.js"));
}

static void only_plain_files_are_sources(void **state)
{
	(void)state;
	write_file("a.js", "", 0);
	assert_int_equal(mkfifo("pipe.js", 0600) || mkdir("folder.js", 0700), 0);
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_error *err = NULL;
	assert_true(tml_source_exists(tml_path_resolve(&arena, NULL, "a.js"), &err));
	assert_false(tml_source_exists(tml_path_resolve(&arena, NULL, "pipe.js"), &err));
	assert_false(tml_source_exists(tml_path_resolve(&arena, NULL, "folder.js"), &err));
	assert_null(err);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(urls_lead_to_files),
		test_in_folder(links_are_followed_as_far_as_they_exist),
		cmocka_unit_test(paths_become_relative),
		cmocka_unit_test(a_cache_is_not_installed),
		test_in_folder(only_plain_files_are_sources),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
