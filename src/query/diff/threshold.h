/** "COLUMN>N%,AMOUNT": how far a figure may rise or, with "<", fall. Either limit may be left out.
 */
#pragma once

#include "query/diff/join.h"

struct tml_threshold {
	const char *text;
	size_t figure; /**< Its index in the join. */
	bool is_of_falls;
	double percent, amount; /**< A change must exceed both. One that is left out is 0. */
};

/** @p text outlives @p ret. A malformed one is TML_ERROR_USAGE. */
struct tml_error *tml_threshold_parse(const char *text, const struct tml_join *join,
				      struct tml_threshold *ret);

/** Whether the means pass it, be that noise or not. False if either is unknown. */
bool tml_threshold_is_passed(const struct tml_threshold *threshold,
			     const struct tml_change *change);

/** Appends "name=read: count rose from 10 to 30 (+200.0%), past 'count>50%'". */
void tml_threshold_explain(const struct tml_threshold *threshold, const struct tml_join *join,
			   size_t row, struct tml_buf *buf);
