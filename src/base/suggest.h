/** "Did you mean": the known name nearest to a mistyped one. */
#pragma once

#include "base/error.h"

/** Start from `{ .typed = name }`, then offer each known name. */
struct tml_suggestion {
	const char *typed;
	const char *best; /**< NULL while nothing comes close. */
	size_t distance;
};

/** @p name must outlive the suggestion. */
void tml_suggestion_offer(struct tml_suggestion *suggestion, const char *name);

/** Consumes @p err, and returns it with "; did you mean 'NAME'?" or else "; " and @p remedy. */
struct tml_error *tml_suggestion_add(const struct tml_suggestion *suggestion, struct tml_error *err,
				     const char *remedy);
