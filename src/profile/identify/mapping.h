/** A script's source map, and the files here that its sources stand for. */
#pragma once

#include "profile/identify/paths.h"
#include "profile/identify/source_map.h"

struct tml_original {
	bool is_known;
	const char *path;      /**< NULL if no file here can be it. */
	uint64_t content_hash; /**< Of what the map says that it holds, or 0. */
};

/** Start with the first three members. */
struct tml_script_map {
	const struct tml_locator *locator;
	const char *script;	 /**< Its resolved path. */
	struct tml_arena *paths; /**< Where those of the originals go. */

	struct tml_source_map map;
	const char *script_folder, *map_folder;
	struct tml_original *originals; /**< For each source; NULL if there is no map. */
	struct tml_error *mishap;	/**< The first in looking for an original. */
};

/**
 * Reads the source map that the @p text of the script names, if any.
 * @return TML_ERROR_MISSING if that is not here. The caller adds the remedy to any error.
 */
struct tml_error *tml_script_map_open(struct tml_script_map *mapping, struct tml_text text);

/** Looks for the file of @p source, once. NULL if memory is short. */
const struct tml_original *tml_script_map_original(struct tml_script_map *mapping, uint32_t source);

/** The URL of an original that was looked for, if none of them was found; otherwise NULL. */
const char *tml_script_map_lost_original(const struct tml_script_map *mapping);

void tml_script_map_deinit(struct tml_script_map *mapping);

/** Never 0. It is blind to what a checkout or an editor may change: CRs, a BOM, the last blanks. */
uint64_t tml_hash_source(struct tml_text text);
