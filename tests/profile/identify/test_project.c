#include "profile/identify/project.h"

#include <sys/stat.h>

#include "profile/identify/paths.h"
#include "support/folder.h"

#define ROOT_DIR(path) "\"exportOptions\": {\"rootDir\": \"" path "\"}"
#define IDENTIFIER(text) "\"projectOptions\": {\"identifier\": \"" text "\"}"
#define EXTENDS "\"extends\": \"../base\""

/** Looks for the project of app/src, with these as app/.oaklean and base. */
static struct tml_error *find(const char *config, const char *base, struct tml_arena *arena,
			      struct tml_project *ret)
{
	mkdir("app", 0700);
	mkdir("app/src", 0700);
	write_file("app/.oaklean", config, strlen(config));
	unlink("base");
	if (base)
		write_file("base", base, strlen(base));
	return tml_project_find("app/src", arena, ret);
}

static void settings_come_from_the_nearest_file(void **state)
{
	(void)state;
	static const struct {
		const char *config, *base, *root, *identifier;
	} cases[] = {
		{ "{}", NULL, "app", "none" },
		{ "\xef\xbb\xbf// Ours.\r\n{" IDENTIFIER("a") " /* ! */}", NULL, "app", "a" },
		{ "{\"extends\": null, \"exportOptions\": null}", NULL, "app", "none" },
		{ "{" ROOT_DIR("./src/") "}", NULL, "app/src", "none" },
		{ "{" ROOT_DIR(".\\\\src") "}", NULL, "app/src", "none" },
		{ "{" EXTENDS "}", NULL, "app", "none" },
		{ "{" EXTENDS "}", "{" ROOT_DIR("lib") "," IDENTIFIER("b") "}", "lib", "b" },
		{ "{" EXTENDS "," ROOT_DIR("src") "}", "{" ROOT_DIR("lib") "," IDENTIFIER("b") "}",
		  "app/src", "b" },
		{ "{" EXTENDS "," IDENTIFIER("a") "}", "{" IDENTIFIER("b") "}", "app", "a" },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	write_file(".oaklean", "unread", 6);
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_project project;
		assert_ok(find(cases[i].config, cases[i].base, &arena, &project));
		assert_string_equal(project.root, tml_path_resolve(&arena, NULL, cases[i].root));
		assert_string_equal(project.identifier ? project.identifier : "none",
				    cases[i].identifier);
	}
}

static void bad_settings_are_refused(void **state)
{
	(void)state;
	static const struct {
		const char *config, *base, *words;
	} cases[] = {
		{ "", NULL, "app/.oaklean: line 1" },
		{ "[]", NULL, "the configuration must be an object" },
		{ "{\n\"exportOptions\": 1}", NULL, "line 2: exportOptions must be an object" },
		{ "{\"exportOptions\": {\"rootDir\": []}}", NULL, "rootDir must be a string" },
		{ "{" EXTENDS "}", "{\n\n", "base: line" },
		{ "{" EXTENDS "}", "{\"extends\": \"app/.oaklean\"}", "goes in a circle" },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_project project;
		assert_error(find(cases[i].config, cases[i].base, &arena, &project),
			     TML_ERROR_DAMAGED, cases[i].words);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		test_in_folder(settings_come_from_the_nearest_file),
		test_in_folder(bad_settings_are_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
