/**
 * Brings the rows of each group together, in bounded memory. Rows gather in a bucket for their key,
 * and only whole buckets are sorted, so few groups cost little more than a copy of each row.
 */
#pragma once

#include "sql/access.h"

struct tml_sql_grouper;

/** @param places Where each used column is in a row of @p cursor, or -1. */
struct tml_error *tml_sql_grouper_create(const struct tml_sql_access *access,
					 const struct tml_cursor *cursor, const int *places,
					 struct tml_sql_grouper **ret);

struct tml_error *tml_sql_grouper_add(struct tml_sql_grouper *grouper, const struct tml_cell *row);

/**
 * After the last is added: yields the rows by key, as SQLite orders those, and else as they came.
 * @param[out] ret Its used cells live until the next call. NULL at the end.
 */
struct tml_error *tml_sql_grouper_take(struct tml_sql_grouper *grouper,
				       const struct tml_cell **ret);

/** Accepts NULL. */
void tml_sql_grouper_destroy(struct tml_sql_grouper *grouper);
