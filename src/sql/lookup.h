/**
 * A copy of the rows and columns that a join needs of its inner table, in a scratch database with
 * an index on the terms that vary. So the input is not read again for each outer row.
 */
#pragma once

#include "sql/access.h"

struct tml_sql_lookup;

/** Reads the table. @param values Those of any call since the last term began to vary. */
struct tml_error *tml_sql_lookup_create(const struct tml_sql_access *access, sqlite3_value **values,
					struct tml_sql_lookup **ret);

/** Starts on the rows for a call with @p values. */
struct tml_error *tml_sql_lookup_seek(struct tml_sql_lookup *lookup, sqlite3_value **values);

struct tml_error *tml_sql_lookup_next(struct tml_sql_lookup *lookup, bool *ret_has_row);

/** Of a column that is used, in the row at hand. */
sqlite3_value *tml_sql_lookup_value(const struct tml_sql_lookup *lookup, size_t column);

int64_t tml_sql_lookup_row_number(const struct tml_sql_lookup *lookup);

/** Accepts NULL. */
void tml_sql_lookup_destroy(struct tml_sql_lookup *lookup);
