/** The columns and rows that a join is shown as. */
#pragma once

#include "query/diff/join.h"

/** What is told of a figure. Those from TML_ASPECT_OLD_SPREAD on take repeated runs. */
enum tml_aspect {
	TML_ASPECT_OLD,
	TML_ASPECT_NEW,
	TML_ASPECT_DELTA,
	TML_ASPECT_CHANGE,
	TML_ASPECT_OLD_SPREAD,
	TML_ASPECT_NEW_SPREAD,
	TML_ASPECT_P,
	TML_ASPECT_COUNT,
};

/**
 * Its columns are the aspects of each figure, then `status`, then the keys. Start from
 * `{ .join = join, .lead = figure }`.
 */
struct tml_diff_result {
	const struct tml_join *join;
	size_t lead; /**< The figure that orders the rows and gives their status. */
	TML_VEC(struct tml_column) columns;
	TML_VEC(struct tml_ranked_row {
		size_t index; /**< In the join. */
		bool is_real; /**< It changed, and by more than noise. */
		long double size;
	}) order;
	struct tml_arena arena;
};

/** Sets out the columns of a join that is open. All figures are details at first. */
struct tml_error *tml_diff_result_shape(struct tml_diff_result *result);

/** Makes text for people show the figure at @p index. */
void tml_diff_result_show(struct tml_diff_result *result, size_t index);

/** Appends the names of the columns that text shows for a figure, with commas between. */
void tml_diff_result_name(const struct tml_diff_result *result, size_t index, struct tml_buf *buf);

/** Orders the rows of a join that is read. */
struct tml_error *tml_diff_result_rank(struct tml_diff_result *result);

/** Fills @p ret with the row at @p index of the join. */
void tml_diff_result_row(const struct tml_diff_result *result, size_t index, struct tml_cell *ret);

/** Yields the rows in order. @p result outlives the cursor. */
struct tml_error *tml_diff_result_open(const struct tml_diff_result *result,
				       struct tml_cursor **ret);

void tml_diff_result_deinit(struct tml_diff_result *result);
