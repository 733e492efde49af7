/** The old and new inputs of `diff`. Each has a session of its own, with the same flags. */
#pragma once

#include "cli/session.h"
#include "query/diff/runs.h"

/** A zeroed one is empty. */
struct tml_run_list {
	struct tml_diff_runs runs;
	struct tml_run_session {
		struct tml_session session;
		const char *path;
		struct tml_monitor console; /**< The session's own adds the path to a warning. */
	} * sessions;			    /**< One for each of the `runs`. */
	struct tml_arena arena;
};

/**
 * Opens the runs of --old and --new. Release @p list, whatever the result.
 * @param operands OLD and NEW, or NULL.
 */
struct tml_error *tml_run_list_open(struct tml_run_list *list, const struct tml_session *session,
				    const char *const *operands);

void tml_run_list_deinit(struct tml_run_list *list);
