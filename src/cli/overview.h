/** The overview table, set out as one screen. */
#pragma once

#include "cli/session.h"

/** Prints the findings under their topics, then the commands to run next on @p path. */
struct tml_error *tml_print_overview(struct tml_session *session, const char *path);

/**
 * Prints a line to paste into a shell: @p command with @p path for its PATH, and the session's
 * flags that say how to read the input or are in @p groups.
 */
struct tml_error *tml_print_command(struct tml_session *session, const char *command,
				    const char *path, unsigned groups);
