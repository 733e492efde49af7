/** A table of old and new runs as one table: its keys, and how each of its figures changed. */
#pragma once

#include "query/diff/runs.h"
#include "query/query.h"

struct tml_diff;

/**
 * Checks what it is given, and reads the table of every run.
 * @param query It may name the columns of @p table or of the result. It outlives the diff.
 * @param thresholds As threshold.h has them. They outlive the diff.
 * @param[out] ret Release it with tml_diff_destroy().
 */
struct tml_error *tml_diff_create(struct tml_diff_runs runs, const struct tml_table *table,
				  const struct tml_query *query, struct tml_strings thresholds,
				  struct tml_diff **ret);

/**
 * The result, and the query to run on it, with no source. Both live as long as @p diff. The rows
 * come by what changed most.
 */
const struct tml_table *tml_diff_table(const struct tml_diff *diff, struct tml_query *ret_query);

/**
 * Tells of each row that meets the query's conditions and passes a threshold by more than noise.
 * It warns @p monitor of those that it could not judge, and fails if that is all of them.
 */
struct tml_error *tml_diff_judge(const struct tml_diff *diff, const struct tml_monitor *monitor,
				 void (*tell)(void *context, const char *message), void *context);

/** Accepts NULL. */
void tml_diff_destroy(struct tml_diff *diff);

static inline void tml_diff_drop(struct tml_diff **diff)
{
	tml_diff_destroy(*diff);
}
