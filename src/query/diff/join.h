/** One table of several runs, with the rows that match side by side. */
#pragma once

#include "query/diff/change.h"
#include "query/diff/rules.h"
#include "query/plan.h"

/** A column of the table that holds amounts. */
struct tml_join_figure {
	const char *name;
	enum tml_column_kind kind; /**< Real if the runs differ in it. */
	bool is_time;
	bool is_fraction; /**< It is a ratio, whose decimals matter at any size. */
	enum tml_merge merge;
	struct tml_change *changes; /**< By row, once it is read. */
};

/** Start from `{ .runs = runs, .table = table }`. */
struct tml_join {
	struct tml_diff_runs runs;
	const struct tml_table *table;

	const struct tml_diff_rule *rule;
	TML_VEC(struct tml_column) keys;
	TML_VEC(struct tml_join_figure) figures; /**< Those that all runs have. */
	/** The conditions that are on no column of the table, or on a figure. */
	TML_VEC(struct tml_condition) other_conditions;

	// Once it is read.
	struct tml_rows rows;	/**< Their keys, as the last run that has the row spells them. */
	TML_VEC(uint8_t) sides; /**< By row: a bit for each tml_side that has it. */

	// Private.
	struct tml_join_input *inputs; /**< By run. */
	enum tml_likeness likenesses[TML_MAX_DIFF_KEYS];
	struct tml_diff_weight weight;
};

/**
 * Opens the table of each run, and sets out the columns. Release @p join, whatever the result.
 * @param query Only its conditions and `sort_memory` count. Those on a column that is no figure
 *              select the rows of each run.
 */
struct tml_error *tml_join_open(struct tml_join *join, const struct tml_query *query);

struct tml_error *tml_join_read(struct tml_join *join);

/** Returns the index of the figure called @p name, or -1. */
int tml_join_find_figure(const struct tml_join *join, struct tml_text name);

static inline bool tml_join_has(const struct tml_join *join, size_t row, enum tml_side side)
{
	return join->sides.data[row] >> side & 1;
}

void tml_join_deinit(struct tml_join *join);
