/** The work on one file: a script that ran, or an original source that a source map names. */
#pragma once

#include "profile/identify/lines.h"
#include "profile/identify/paths.h"

/** A recorded function, and what has been learnt of it. Texts live in the arenas of scripts. */
struct tml_script_query {
	uint32_t function;
	const char *name;
	struct tml_position position; /**< In the script that ran. */

	const char *path;	/**< Resolved. It becomes that of the original. */
	const char *identifier; /**< NULL if the source does not tell. */
	unsigned flags;		/**< Of enum tml_routine_flag. */

	// If a source map leads to a file that exists:
	const char *original;
	struct tml_position original_position;
	uint64_t content_hash; /**< Of what the map says that it holds, or 0. */
	uint64_t fingerprint;  /**< Of the identifier in the script that ran. */
};

enum {
	TML_SCRIPT_MAX_PROBLEMS = 4 /**< Its syntax, its source map, its fit, and a failure. */
};

/** Only one thread works on it, and so on its queries. */
struct tml_script {
	const char *path;
	struct tml_script_query *queries;
	size_t query_count;
	struct tml_arena arena;
	/** For the user to be warned of, in order. The caller owns them. */
	struct tml_error *problems[TML_SCRIPT_MAX_PROBLEMS];
	size_t problem_count;
};

/** V8 places a file's own code there. */
static inline bool tml_script_query_is_top_level(const struct tml_script_query *query)
{
	return !query->position.line && !query->position.column &&
	       strcmp(query->name, "(anonymous)") == 0;
}

/** Sets the identifier of each query, and follows the source map. */
void tml_script_read_compiled(struct tml_script *script, const struct tml_locator *locator);

/** Moves each query from its compiled script to this original. */
void tml_script_read_original(struct tml_script *script, const struct tml_locator *locator);
