/** What can be asked of any table: some of its rows and columns, in some order. */
#pragma once

#include "model/request.h"
#include "model/source.h"
#include "model/table.h"

#define TML_NO_LIMIT UINT64_MAX

/** Start from TML_WHOLE_TABLE. */
struct tml_query {
	/** Its `field_conditions` and `unused_columns` are worked out from the rest. */
	struct tml_request request;
	const struct tml_condition *conditions; /**< All must hold. A null cell meets none. */
	size_t condition_count;
	const char *columns; /**< "A,B". NULL: all. */
	bool hides_details;  /**< "All" leaves out those with TML_COLUMN_DETAIL. */
	/**
	 * "A,B:asc,C:desc". Counts, durations and percentages descend unless it says otherwise.
	 * Nulls come last, and ties keep their order. NULL: the table's own order.
	 */
	const char *sort;
	size_t sort_memory; /**< In bytes. A larger sort uses a scratch file. */
	uint64_t limit;
	/** If set, reading goes on past the limit, and the count of those rows ends up here. */
	uint64_t *omitted_rows;
};

#define TML_WHOLE_TABLE      \
	((struct tml_query){ \
		.request.range = TML_ALL_TIME, .sort_memory = 24 << 20, .limit = TML_NO_LIMIT })

/** Returns TML_ERROR_MISSING if @p source lacks what @p table needs. */
struct tml_error *tml_table_check(const struct tml_table *table, const struct tml_source *source);

/**
 * Checks @p query against @p table. It loads the samples if the table is of those, since they
 * decide its columns, and leaves all other long work to the cursor. A wrong name or value is
 * TML_ERROR_USAGE. If reading fails, a sorted result has no rows, as any might be misplaced.
 * @param query Copied. What it points to outlives the cursor, as does @p source.
 * @param[out] ret Release it with tml_cursor_close().
 */
struct tml_error *tml_query_run(const struct tml_query *query, const struct tml_table *table,
				struct tml_source *source, struct tml_cursor **ret);
