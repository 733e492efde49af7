/** Identifies the functions of scripts, a file at a time on each thread. */
#pragma once

#include "profile/identify/script.h"

/** Start with `locator`, and add the queries, each with its `path`. */
struct tml_scripts {
	const struct tml_locator *locator;
	TML_VEC(struct tml_script_query) queries;
	TML_VEC(struct tml_script) files;
};

/** Answers the queries, which it reorders, and warns of what stood in the way. */
struct tml_error *tml_scripts_read(struct tml_scripts *scripts);

void tml_scripts_deinit(struct tml_scripts *scripts);
