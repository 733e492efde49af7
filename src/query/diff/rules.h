/** How each table is compared. Its own keys will not do: ids, times and addresses never repeat. */
#pragma once

#include "model/table.h"
#include "query/diff/runs.h"

enum {
	TML_MAX_DIFF_KEYS = 9
};

/** What of a key must be equal. The rest are hints, as matcher.h has them. */
enum tml_likeness {
	TML_LIKE_WHOLE,
	TML_LIKE_HINT,	  /**< Nothing. */
	TML_LIKE_PATH,	  /**< Nothing; or its last part, in a table that has only paths. */
	TML_LIKE_PACKAGE, /**< All but its version. */
	TML_LIKE_FILE,	  /**< All but the inode of "socket:[1234]", which is no hint either. */
};

struct tml_diff_key {
	const char *name;
	enum tml_likeness likeness;
};

/** How the rows of one run that have one key become one. */
enum tml_merge {
	TML_MERGE_SUM,
	TML_MERGE_LEAST,
	TML_MERGE_GREATEST,
	TML_MERGE_MEAN,	 /**< Weighed by the column `count`, as `total_ns` gives it. */
	TML_MERGE_NEVER, /**< It is known only if just one of the rows has it. */
};

struct tml_diff_rule {
	const char *table;
	const char *lead; /**< The figure that sorts the rows, if they have it; else their first. */
	/** A grouping has only some of them. A zeroed one follows the last. */
	struct tml_diff_key keys[TML_MAX_DIFF_KEYS + 1];
};

/** Returns TML_ERROR_USAGE, with advice, if @p table cannot be compared when grouped @p by. */
struct tml_error *tml_diff_rule_find(const struct tml_table *table, const char *by,
				     const struct tml_diff_rule **ret);

enum tml_merge tml_diff_merge_of(const struct tml_diff_rule *rule, const char *column);

/** The most telling table that all of @p runs have. */
struct tml_error *tml_diff_choose_table(struct tml_diff_runs runs, const struct tml_table **ret);
