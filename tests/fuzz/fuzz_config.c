/**
 * The input is a `.oaklean` file, whose paths are then read in each way that a path may be. A
 * second part is a package.json.
 */
#include <sys/stat.h>

#include "fuzz/files.h"
#include "profile/identify/packages.h"
#include "profile/identify/project.h"

static void place(const struct tml_locator *locator, const char *path)
{
	TML_AUTO(tml_ledger_deinit) struct tml_ledger ledger = { 0 };
	TML_AUTO(tml_packages_deinit) struct tml_packages packages = { locator, .ledger = &ledger };
	require(tml_place_file(&packages, path).package && !ledger.failed);
}

static void try_package(struct tml_text manifest)
{
	mkdir(own_path("node_modules").text, 0700);
	mkdir(own_path("node_modules/a").text, 0700);
	put_file("node_modules/a/package.json", manifest);
	place(&(struct tml_locator){ &(struct tml_options){ 0 }, own_folder() },
	      own_path("node_modules/a/b.js").text);
}

static void try_path(struct tml_arena *arena, const char *url)
{
	struct tml_locator locator = { &(struct tml_options){ 0 }, "/none/root" };
	const char *path = tml_locate(&locator, arena, locator.root, url);
	if (!path || !tml_path_is_absolute(path) || !tml_path_relative(arena, locator.root, path))
		abort();
	place(&locator, path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_text rest = input_text(data, size);
	struct tml_document document = { ".oaklean", take_part(&rest) };
	struct tml_config config = { 0 };
	tml_error_destroy(tml_config_parse(&document, &arena, &config));
	if (config.extends)
		try_path(&arena, config.extends);
	if (config.root_dir)
		try_path(&arena, config.root_dir);
	if (rest.size)
		try_package(rest);
	return 0;
}
