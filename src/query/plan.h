/** A query, with its names bound to the columns of a cursor. */
#pragma once

#include "query/query.h"

struct tml_filter {
	size_t column;
	struct tml_condition condition;
};

struct tml_sort_key {
	size_t column;
	bool is_descending;
};

/** A zeroed plan is empty. It names columns by index. */
struct tml_plan {
	TML_VEC(struct tml_filter) filters;
	TML_VEC(struct tml_condition) field_conditions;
	TML_VEC(struct tml_sort_key) keys;
	TML_VEC(size_t) shown; /**< The columns of the result. */
};

/** Fills the empty @p plan for @p cursor, which is of @p table. Release it, whatever the result. */
struct tml_error *tml_plan_init(struct tml_plan *plan, const struct tml_query *query,
				const struct tml_table *table, const struct tml_cursor *cursor,
				struct tml_source *source);

/** What a tml_request calls `unused_columns`. */
uint64_t tml_plan_unused_columns(const struct tml_plan *plan, size_t column_count);

/** Whether @p row, of @p columns, passes every filter. */
bool tml_plan_allows(const struct tml_plan *plan, const struct tml_column *columns,
		     const struct tml_cell *row);

void tml_plan_deinit(struct tml_plan *plan);

/** Fits @p condition to @p column: reads a time in any form, and refuses text for a number. */
struct tml_error *tml_condition_bind(struct tml_condition *condition,
				     const struct tml_column *column, struct tml_source *source);
