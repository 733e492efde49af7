/** Sorted runs of byte strings in a scratch file, and their merge. Write all, then take. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct tml_runs;

/** The merge shares about @p memory bytes among the runs. */
struct tml_error *tml_runs_create(size_t memory, struct tml_runs **ret);

/** @p record is not empty, nor less than the one before it in its run. */
struct tml_error *tml_runs_add(struct tml_runs *runs, struct tml_text record);
struct tml_error *tml_runs_end_run(struct tml_runs *runs);

/** Yields the least record left, which lives until the next call; at the end, an empty one. */
struct tml_error *tml_runs_take(struct tml_runs *runs, struct tml_text *ret);

/** Accepts NULL. */
void tml_runs_destroy(struct tml_runs *runs);
