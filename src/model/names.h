/** Names for columns and tables that differ in more than letter case, which SQL ignores. */
#pragma once

#include "base/buf.h"
#include "base/intern.h"

/** A zeroed set is empty. */
struct tml_names {
	struct tml_intern taken; /**< In lower case. */
	struct tml_map repeats;	 /**< How often each of those was asked for again. */
	struct tml_buf folded;
	struct tml_arena arena;
};

/**
 * Returns a copy of @p wish; or, if that is taken, the first free one with "_2", "_3"... after it.
 * It lives as long as @p names. NULL if memory is short.
 */
const char *tml_names_claim(struct tml_names *names, const char *wish);

void tml_names_deinit(struct tml_names *names);
