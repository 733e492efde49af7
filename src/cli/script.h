/** Running SQL that the user wrote. */
#pragma once

#include "cli/session.h"
#include "sql/sql.h"

/**
 * Runs the statements in @p text, and prints each result as the flags say. It stops at an error. If
 * that is in the text, it reports it with its place marked, and sets the console's `status`.
 * @param name What to call the text in messages.
 */
struct tml_error *tml_run_script(struct tml_session *session, struct tml_sql *sql, const char *name,
				 const char *text);

/** Runs what is typed at the terminal, until the user leaves. */
struct tml_error *tml_run_prompt(struct tml_session *session, struct tml_sql *sql);
