/** The project, as its `.oaklean` configuration describes it. */
#pragma once

#include "codec/json.h"

/** What is not stated is NULL. */
struct tml_config {
	const char *extends, *root_dir, *identifier;
};

/** Reads one file's own settings into @p arena. */
struct tml_error *tml_config_parse(const struct tml_document *document, struct tml_arena *arena,
				   struct tml_config *ret);

struct tml_project {
	const char *root;	/**< Resolved. */
	const char *identifier; /**< Or NULL. */
};

/**
 * Reads the nearest `.oaklean` in or above @p folder, which is NULL for the working one. With none,
 * the project is that folder. @p ret lives in @p arena.
 */
struct tml_error *tml_project_find(const char *folder, struct tml_arena *arena,
				   struct tml_project *ret);
