/** What the terms of one call ask of a table. */
#pragma once

#include "sql/access.h"

/** A test that is quicker than SQLite's own. A cell must be within the bounds, or be the text. */
struct tml_sql_sieve {
	size_t column;
	__int128 least, most;
	struct tml_text text; /**< Unless its `data` is NULL. */
};

/** A zeroed one may be released. */
struct tml_sql_pushdown {
	struct tml_request request;
	TML_VEC(struct tml_sql_sieve) sieves;
	bool is_empty; /**< No row can meet the terms. */
	double share;  /**< Roughly how much of a pass over the input it takes. */
	struct tml_arena arena;
};

/**
 * @param values One for each term. They are copied.
 * @param is_for_all_calls Heed only the terms that have not varied.
 */
struct tml_error *tml_sql_pushdown_init(struct tml_sql_pushdown *ret,
					const struct tml_sql_access *access, sqlite3_value **values,
					bool is_for_all_calls);

void tml_sql_pushdown_deinit(struct tml_sql_pushdown *pushdown);
