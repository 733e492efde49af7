/** Where on this machine to look for what a recording names. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "model/options.h"
#include "symbols/build_id.h"

/** Paths to try in order. Start from `{ .options = options }`. It remembers failure. */
struct tml_places {
	const struct tml_options *options;
	TML_VEC(const char *) paths;
	struct tml_arena arena;
	bool failed;
};

void tml_places_add(struct tml_places *places, const char *format, ...) TML_PRINTF(2, 3);

/** Adds where the path maps put a recorded @p path, and then the path itself, under any symfs. */
void tml_places_add_recorded(struct tml_places *places, const char *path);

/** Adds the entry for @p id in perf's cache, ~/.debug, with @p suffix after it. */
void tml_places_add_cached(struct tml_places *places, const struct tml_build_id *id,
			   const char *suffix);

/** Likewise in /usr/lib/debug. */
void tml_places_add_installed(struct tml_places *places, const struct tml_build_id *id,
			      const char *suffix);

/** What goes before an absolute path. */
static inline const char *tml_places_root(const struct tml_places *places)
{
	return places->options->symfs ? places->options->symfs : "";
}

void tml_places_deinit(struct tml_places *places);
