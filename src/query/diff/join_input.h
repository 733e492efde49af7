/** What join.c opens and merge.c reads. */
#pragma once

#include "query/diff/join.h"

/** The table of one run. */
struct tml_join_input {
	struct tml_cursor *cursor;	  /**< Until it is read. */
	const struct tml_column *columns; /**< A copy, of the width of `rows`. */
	struct tml_plan plan;
	struct tml_rows rows;	   /**< Those that the plan allows. */
	bool has_rows, *is_filled; /**< By column. Both count the rows that the plan drops too. */
	TML_VEC(uint32_t) places;  /**< Of each: its thing in the matcher, then its joined row. */
};

/** Returns the index of a column in the rows of @p input, or -1. */
static inline int tml_join_input_find(const struct tml_join_input *input, const char *name)
{
	return tml_column_find(input->columns, input->rows.width, name);
}

/** Fills the `changes` of @p figure, from inputs whose rows have their places. */
struct tml_error *tml_join_merge(const struct tml_join *join, struct tml_join_figure *figure);

/** False for ids, times and texts. A mixed column may hold figures. */
static inline bool tml_kind_is_figure(enum tml_column_kind kind)
{
	return kind != TML_COLUMN_ID && kind != TML_COLUMN_TIME && kind != TML_COLUMN_TEXT &&
	       kind != TML_COLUMN_HISTOGRAM;
}

/** Whether the column @p name is the weight of some samples, in a table of a profile. */
static inline bool tml_join_is_weight(const struct tml_join *join, const char *name)
{
	const struct tml_table *table = join->table;
	int index = tml_column_find(table->columns, table->column_count, name);
	return index >= 0 && table->columns[index].kind == TML_COLUMN_AMOUNT;
}
