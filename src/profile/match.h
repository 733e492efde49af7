/** Finds the functions that a user names. */
#pragma once

#include "model/profile.h"
#include "model/source.h"

/**
 * Marks the functions called @p pattern or, only if there is none, those that it matches as a glob.
 * So "operator*" and "[unknown]" stand for themselves.
 * @param marks By the id of a function. None is cleared.
 * @return TML_ERROR_QUERY, with a suggestion, if it matches nothing.
 */
struct tml_error *tml_mark_functions(const struct tml_source *source, const char *pattern,
				     bool *marks);
