/**
 * Cells as SQLite's values. Its integers are signed, so one above INT64_MAX, a *wide* one, is text
 * of 20 digits. That is exact, and sorts as it should: after every integer, and among its like.
 */
#pragma once

#include <sqlite3.h>

#include "base/buf.h"
#include "model/cell.h"
#include "model/source.h"

enum {
	TML_WIDE_DIGITS = 20
};

struct tml_wide_text {
	char text[TML_WIDE_DIGITS + 1];
};

struct tml_wide_text tml_wide_text(uint64_t value);

/** Whether @p text is that of a wide integer. */
bool tml_wide_parse(struct tml_text text, uint64_t *ret);

static inline bool tml_cell_is_wide(enum tml_column_kind kind, const struct tml_cell *cell)
{
	return (kind == TML_COLUMN_COUNT || kind == TML_COLUMN_DURATION) && cell->present &&
	       cell->u > INT64_MAX;
}

/** Makes @p cell, which is of @p kind, the result of a function or a column. */
void tml_sql_yield(sqlite3_context *context, enum tml_column_kind kind,
		   const struct tml_cell *cell);

/** Binds it instead. Its text must last until the statement has run. Returns SQLite's code. */
int tml_sql_bind(sqlite3_stmt *handle, int index, enum tml_column_kind kind,
		 const struct tml_cell *cell);

/** The text lives until @p value changes. */
struct tml_text tml_sql_text(sqlite3_value *value);

/** Whether @p value is an integer, wide or not. */
bool tml_sql_integer(sqlite3_value *value, __int128 *ret);

/** Reads nanoseconds, or text in any form that --begin takes. @p taker is for the message. */
struct tml_error *tml_sql_time(struct tml_source *source, const char *taker, sqlite3_value *value,
			       int64_t *ret);

/** The type with which to declare @p column. It gives the right affinity, and names the kind. */
const char *tml_sql_type(const struct tml_column *column);

/** The column, with no name, whose type is @p type. It is TML_COLUMN_MIXED for another, or NULL. */
struct tml_column tml_sql_column_of_type(const char *type);
