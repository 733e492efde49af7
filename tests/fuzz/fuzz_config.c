/** The input is a `.oaklean` file. Its paths are then read in each way that a path may be. */
#include "fuzz/fuzz.h"
#include "profile/identify/paths.h"
#include "profile/identify/project.h"

static void try_path(struct tml_arena *arena, const char *url)
{
	struct tml_locator locator = { &(struct tml_options){ 0 }, "/none/root" };
	const char *path = tml_locate(&locator, arena, locator.root, url);
	if (!path || !tml_path_is_absolute(path) || !tml_path_relative(arena, locator.root, path))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_document document = { ".oaklean", { (const char *)data, size } };
	struct tml_config config = { 0 };
	tml_error_destroy(tml_config_parse(&document, &arena, &config));
	if (config.extends)
		try_path(&arena, config.extends);
	if (config.root_dir)
		try_path(&arena, config.root_dir);
	return 0;
}
