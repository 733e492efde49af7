/** The overview table, set out as one screen. */
#pragma once

#include "cli/session.h"

/** Prints the findings under their topics, then the commands to run next on @p path. */
struct tml_error *tml_print_overview(struct tml_session *session, const struct tml_table *table,
				     const char *path);
