#include "symbols/places.h"

#include <limits.h>
#include <stdio.h>

void tml_places_add(struct tml_places *places, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	va_start(args, format);
	int size = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (size < 0 || (size_t)size >= sizeof(path))
		return; // no file has such a path
	const char *copy = tml_arena_copy(&places->arena, path, (size_t)size);
	places->failed |= !copy || !tml_vec_push(&places->paths, copy);
}

void tml_places_add_recorded(struct tml_places *places, const char *path)
{
	if (path[0] != '/')
		return;
	TML_AUTO(tml_buf_deinit) struct tml_buf mapped = { 0 };
	tml_options_map_path(places->options, tml_text_of(path), &mapped);
	if (strcmp(tml_buf_string(&mapped), path) != 0)
		tml_places_add(places, "%s", tml_buf_string(&mapped));
	places->failed |= mapped.failed;
	tml_places_add(places, "%s%s", tml_places_root(places), path);
}

static void add_by_id(struct tml_places *places, const char *root, const char *folder,
		      const struct tml_build_id *id, const char *suffix)
{
	struct tml_build_id_label hex = tml_build_id_label(id);
	if (root && id->size)
		tml_places_add(places, "%s%s/.build-id/%.2s/%s%s", root, folder, hex.text,
			       hex.text + 2, suffix);
}

void tml_places_add_cached(struct tml_places *places, const struct tml_build_id *id,
			   const char *suffix)
{
	const char *symfs = places->options->symfs;
	add_by_id(places, symfs ? symfs : getenv("HOME"), "/.debug", id, suffix);
}

void tml_places_add_installed(struct tml_places *places, const struct tml_build_id *id,
			      const char *suffix)
{
	add_by_id(places, tml_places_root(places), "/usr/lib/debug", id, suffix);
}

void tml_places_deinit(struct tml_places *places)
{
	tml_vec_deinit(&places->paths);
	tml_arena_deinit(&places->arena);
}
