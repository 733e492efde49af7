/** Relations as SQLite's virtual tables. */
#pragma once

#include "sql/database.h"

/** Makes each relation a table, which is connected when a statement first names it. */
struct tml_error *tml_sql_add_tables(struct tml_sql *sql);
