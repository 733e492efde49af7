/**
 * One way to read a relation, as agreed with SQLite's planner. SQLite tests every row again, so the
 * terms only need to let through all rows that meet them.
 */
#pragma once

#include "sql/catalog.h"

enum tml_sql_test {
	TML_SQL_ARGUMENT, /**< It sets a parameter. */
	TML_SQL_EQUAL,
	TML_SQL_IN,
	TML_SQL_AT_LEAST, /**< Or above. */
	TML_SQL_AT_MOST,  /**< Or below. */
	TML_SQL_GLOB,
};

/** A constraint on a column, whose value comes with each call to read. */
struct tml_sql_term {
	size_t column; /**< Of an argument: its place among the parameters. */
	enum tml_sql_test test;
	bool varies;	      /**< Two calls have differed in its value. */
	sqlite3_value *value; /**< That of every call, unless it varies or is a list. */
};

struct tml_sql_access {
	struct tml_sql_relation *relation;
	TML_VEC(struct tml_sql_term) terms;
	TML_VEC(size_t) used;  /**< The columns that are read, rising. */
	TML_VEC(size_t) order; /**< The columns by which rows must rise. */
	bool needs_grouping;   /**< The table does not yield them so. */

	// How it has gone so far.
	bool was_called;
	double passes; /**< The share of the input that the calls have read between them. */
	struct tml_sql_lookup *lookup;
};

/**
 * Answers xBestIndex, and adds the access to the statement's.
 * @param[out] ret_is_possible False if an argument is not available in this order of tables.
 */
struct tml_error *tml_sql_access_plan(struct tml_sql_relation *relation, sqlite3_index_info *info,
				      bool *ret_is_possible);

/** Notes the @p values of a call, and forgets what was kept for others if that no longer serves. */
struct tml_error *tml_sql_access_call(struct tml_sql_access *access, sqlite3_value **values);

/** Accepts NULL. */
void tml_sql_access_destroy(struct tml_sql_access *access);

/** Whether cells of @p kind are integers to SQLite, which then compare as numbers do. */
static inline bool tml_sql_kind_has_ranges(enum tml_column_kind kind)
{
	return kind == TML_COLUMN_ID || kind == TML_COLUMN_TIME || kind == TML_COLUMN_DURATION;
}
