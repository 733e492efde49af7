/**
 * A *mishap* is a failure of the machine, such as a lack of memory or descriptors, or a bad disk.
 * It says nothing of the input. So code that does without what is absent or unsuitable must pass a
 * mishap on: else the same input could give another answer.
 */
#pragma once

#include "base/error.h"

bool tml_errno_is_mishap(int errnum);

/** Accepts NULL. */
bool tml_is_mishap(const struct tml_error *err);

/** Consumes @p err, which may be NULL, and returns it if it is a mishap. */
static inline struct tml_error *tml_only_mishap(struct tml_error *err)
{
	if (tml_is_mishap(err))
		return err;
	tml_error_destroy(err);
	return NULL;
}

/** The same for the @p outcome of a check, of which the caller learns only whether it passed. */
static inline struct tml_error *tml_probe(struct tml_error *outcome, bool *ret_passed)
{
	*ret_passed = !outcome;
	return tml_only_mishap(outcome);
}

/** Consumes @p err, which may be NULL, and keeps it in @p first if that has none. */
static inline void tml_keep_first(struct tml_error **first, struct tml_error *err)
{
	if (*first)
		tml_error_destroy(err);
	else
		*first = err;
}
