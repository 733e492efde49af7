/** The rows of one call, a row at a time, straight from the table. */
#pragma once

#include "sql/grouper.h"
#include "sql/pushdown.h"

/** A zeroed one has ended. It points into itself, so it stays in place. */
struct tml_sql_reading {
	const struct tml_sql_access *access;
	struct tml_sql_pushdown pushdown;
	const struct tml_cell *row; /**< NULL at the end. */
	int64_t row_number;	    /**< Among all that the table has yielded. */

	// The rest is private.
	struct tml_cursor *cursor;
	struct tml_rows batch;
	size_t next;
	int64_t latest_ns; /**< Of the rows so far, if they are to be in time order. */
	int *places;	   /**< Of each of the relation's columns in a row, or -1. */
	struct tml_sql_grouper *grouper;
};

/** Goes to the first row. `access` and `pushdown` are set. @param groups Whether to heed its order.
 */
struct tml_error *tml_sql_reading_start(struct tml_sql_reading *reading, bool groups);

struct tml_error *tml_sql_reading_advance(struct tml_sql_reading *reading);

/** The cell of a column that is used, with its kind stated. */
struct tml_cell tml_sql_reading_cell(const struct tml_sql_reading *reading, size_t column);

/** Leaves it zeroed. */
void tml_sql_reading_deinit(struct tml_sql_reading *reading);
