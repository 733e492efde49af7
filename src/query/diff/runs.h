/** The inputs of a comparison, and whether their amounts can be compared. */
#pragma once

#include "model/measure.h"
#include "model/request.h"
#include "model/source.h"

enum tml_side {
	TML_OLD,
	TML_NEW,
	TML_SIDE_COUNT,
};

struct tml_diff_run {
	struct tml_source *source;
	const struct tml_request *request; /**< The runs differ only in its range. */
};

/** Each side has at least one. They outlive whatever is made from them. */
struct tml_diff_runs {
	const struct tml_diff_run *list; /**< The old ones first. */
	size_t count, old_count;
};

/** With one run a side, nothing tells a change from noise. */
static inline bool tml_diff_runs_are_repeated(struct tml_diff_runs runs)
{
	return runs.count > TML_SIDE_COUNT;
}

/**
 * Returns TML_ERROR_MISSING if two runs have a measure of one name in different units. Runs whose
 * samples are not loaded are passed over, here and below.
 */
struct tml_error *tml_diff_check_measures(struct tml_diff_runs runs);

/** What the samples of every run are weighed by. */
struct tml_diff_weight {
	const struct tml_measure *measure; /**< Of the last run. NULL if none has samples. */
	/** If the runs are repeated: what one sample weighs, and its percentage of a run. */
	long double step, step_percent;
};

/** Returns TML_ERROR_MISSING if the requests weigh two runs by different things. */
struct tml_error *tml_diff_weight_find(struct tml_diff_runs runs, struct tml_diff_weight *ret);
