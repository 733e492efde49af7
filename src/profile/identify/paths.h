/** From recorded URLs and paths to files here. Results live in the arena, and NULL is no memory. */
#pragma once

#include "base/arena.h"
#include "model/options.h"

#define TML_NODE_MODULES "/node_modules/"

/** How recorded names are to be read. Any thread may use it. */
struct tml_locator {
	const struct tml_options *options;
	const char *root; /**< The project's folder, resolved. */
};

/** Whether @p path starts at a root: with a slash, a drive or a URL's scheme. */
bool tml_path_is_absolute(const char *path);

/**
 * Makes @p path absolute from @p folder, which is NULL for the working one. It resolves dots,
 * Yarn's virtual folders, and links as far as they exist.
 */
char *tml_path_resolve(struct tml_arena *arena, const char *folder, const char *path);

/** The path that @p url names where it was recorded, with slashes. Schemes but `file` stay. */
char *tml_url_path(struct tml_arena *arena, const char *url);

/** The P of webpack://NAMESPACE/P?query, with its query; or NULL. */
const char *tml_webpack_path(const char *url);

/** Where @p url, which may be a path, is here. If it is relative, it starts at @p folder. */
char *tml_locate(const struct tml_locator *locator, struct tml_arena *arena, const char *folder,
		 const char *url);

char *tml_path_folder(struct tml_arena *arena, const char *path);

/** What follows @p folder and a slash in @p path, or NULL if it does not lie below. */
const char *tml_path_below(const char *path, const char *folder);

/** Whether @p path lies in a package under node_modules, and not in a cache there. */
bool tml_path_is_installed(const char *path);

/** Whether @p path has one of TypeScript's extensions. */
bool tml_path_has_types(const char *path);

/** "./a" or "../a", or @p path itself if it is on no disk of this machine. */
char *tml_path_relative(struct tml_arena *arena, const char *folder, const char *path);

/** Replaces each %XX in place, but %00. */
void tml_url_unescape(char *url);

/** As tml_content_load(), but a path may also lead into a zip file, as Yarn's do. */
struct tml_error *tml_load_source(const char *path, struct tml_buf *buf);

/**
 * Whether there is a file at @p path. One in a zip file is taken on trust.
 * @param[in,out] mishap Keeps the first that left the answer unknown.
 */
bool tml_source_exists(const char *path, struct tml_error **mishap);
