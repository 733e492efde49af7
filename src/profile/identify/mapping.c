#include "profile/identify/mapping.h"

#include <xxhash.h>

uint64_t tml_hash_source(struct tml_text text)
{
	const char *at = text.data, *end = at + text.size;
	if (text.size >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0)
		at += 3;
	while (end > at && (unsigned char)end[-1] <= ' ')
		end--;
	uint64_t hash = 0;
	while (at < end) {
		const char *newline = memchr(at, '\n', end - at), *stop = newline ? newline : end;
		hash = XXH3_64bits_withSeed(at, stop - at - (stop > at && stop[-1] == '\r'), hash);
		at = newline ? newline + 1 : end;
	}
	return hash | 1;
}

/** Reads the source map at @p url into @p text, and says in @p ret what to call it. */
static struct tml_error *load_map(struct tml_script_map *mapping, char *url, struct tml_buf *text,
				  const char **ret)
{
	struct tml_arena *arena = &mapping->map.arena;
	if (tml_after_prefix(url, "data:")) {
		*ret = tml_arena_printf(arena, "%s: its source map", mapping->script);
		if (*ret && !tml_data_url_decode(url, text))
			return tml_error_new(TML_ERROR_DAMAGED, "%s is not valid base64", *ret);
		tml_buf_string(text);
		return *ret ? tml_buf_check(text) : tml_error_nomem();
	}
	if (!tml_path_is_absolute(url)) {
		url[strcspn(url, "?")] = '\0';
		tml_url_unescape(url);
	}
	*ret = tml_locate(mapping->locator, arena, mapping->script_folder, url);
	mapping->map_folder = *ret ? tml_path_folder(arena, *ret) : NULL;
	if (!mapping->map_folder)
		return tml_error_nomem();
	struct tml_error *err = NULL;
	if (!tml_source_exists(*ret, &err))
		return err ? err
			   : tml_error_new(TML_ERROR_MISSING, "%s: the source map is not here",
					   *ret);
	return tml_load_source(*ret, text);
}

struct tml_error *tml_script_map_open(struct tml_script_map *mapping, struct tml_text text)
{
	struct tml_text stated = tml_source_map_url(text);
	if (!stated.size)
		return NULL;
	struct tml_arena *arena = &mapping->map.arena;
	char *url = tml_arena_copy(arena, stated.data, stated.size);
	mapping->map_folder = mapping->script_folder = tml_path_folder(arena, mapping->script);
	if (!url || !mapping->script_folder)
		return tml_error_nomem();
	TML_AUTO(tml_buf_deinit) struct tml_buf json = { 0 };
	const char *path;
	TML_TRY(load_map(mapping, url, &json, &path));
	TML_TRY(tml_source_map_parse(&(struct tml_document){ path, tml_buf_text(&json) },
				     &mapping->map));
	mapping->originals =
		tml_arena_array(arena, mapping->map.sources.count + 1, sizeof(struct tml_original));
	return mapping->originals ? NULL : tml_error_nomem();
}

/** Maps also lead to Vue's components, style sheets and images, which have no identifiers. */
static bool has_script_name(const char *path)
{
	static const char *const extensions[] = { ".js", ".jsx", ".cjs", ".mjs",
						  ".ts", ".tsx", ".cts", ".mts" };
	const char *dot = strrchr(path, '.');
	bool matches = !dot || strchr(dot, '/');
	for (size_t i = 0; !matches && i < TML_COUNT(extensions); i++)
		matches = strcasecmp(dot, extensions[i]) == 0;
	return matches;
}

/** A package's map speaks of its author's folders, and may hit a project's file by chance. */
static bool can_be_original(struct tml_script_map *mapping, const char *path)
{
	return has_script_name(path) && strcmp(path, mapping->script) != 0 &&
	       (tml_path_is_installed(path) || !tml_path_is_installed(mapping->script)) &&
	       tml_source_exists(path, &mapping->mishap);
}

struct search {
	struct tml_script_map *mapping;
	const char *found;
	bool failed;
};

/** Unless the search is over, tries @p url from @p folder. Webpack's URLs start there too. */
static void try_from(struct search *search, const char *folder, const char *url)
{
	if (search->found)
		return;
	struct tml_script_map *mapping = search->mapping;
	struct tml_locator locator = { mapping->locator->options, folder };
	const char *path = tml_locate(&locator, mapping->paths, folder, url);
	search->failed |= !path;
	search->found = path && can_be_original(mapping, path) ? path : NULL;
}

/** Webpack names files from the package that it builds, which lies somewhere above its output. */
static void try_as_bundled(struct search *search, const char *url)
{
	struct tml_arena *arena = &search->mapping->map.arena;
	for (const char *folder = search->mapping->script_folder;
	     !search->found && !search->failed && *folder == '/' && folder[1];) {
		const char *manifest = tml_arena_printf(arena, "%s/package.json", folder);
		if (manifest && tml_source_exists(manifest, &search->mapping->mishap))
			try_from(search, folder, url);
		folder = tml_path_folder(arena, folder);
		search->failed |= !manifest || !folder;
	}
	try_from(search, search->mapping->locator->root, url);
}

static void try_spelling(struct search *search, const char *url)
{
	if (tml_webpack_path(url)) {
		try_as_bundled(search, url);
		return;
	}
	try_from(search, search->mapping->map_folder, url);
	try_from(search, search->mapping->script_folder, url);
}

const struct tml_original *tml_script_map_original(struct tml_script_map *mapping, uint32_t source)
{
	struct tml_original *original = &mapping->originals[source];
	if (original->is_known)
		return original;
	const struct tml_map_source *stated = &mapping->map.sources.data[source];
	char *unescaped = tml_arena_strdup(&mapping->map.arena, stated->url);
	if (!unescaped)
		return NULL;
	// A source is a URL by the standard, but most tools write a path.
	tml_url_unescape(unescaped);
	struct search search = { .mapping = mapping };
	try_spelling(&search, stated->url);
	try_spelling(&search, unescaped);
	*original = (struct tml_original){ .is_known = true, .path = search.found };
	if (search.found && stated->content.data)
		original->content_hash = tml_hash_source(stated->content);
	return search.failed ? NULL : original;
}

const char *tml_script_map_lost_original(const struct tml_script_map *mapping)
{
	const char *lost = NULL;
	for (size_t i = 0; mapping->originals && i < mapping->map.sources.count; i++) {
		const char *url = mapping->map.sources.data[i].url;
		if (mapping->originals[i].path)
			return NULL;
		if (!lost && mapping->originals[i].is_known && has_script_name(url))
			lost = url;
	}
	return lost;
}

void tml_script_map_deinit(struct tml_script_map *mapping)
{
	tml_source_map_deinit(&mapping->map);
	tml_error_destroy(mapping->mishap);
}
