/** What `why` prints for people. */
#pragma once

#include "cli/session.h"
#include "query/span_choice.h"

/** Explains the path that the session's request names. @p span is its span, or NULL. */
struct tml_error *tml_print_explanation(struct tml_session *session,
					const struct tml_span_choice *span);

/** Lists the first rows of `stalls`, each with the command that explains it in @p path. */
struct tml_error *tml_print_stalls(struct tml_session *session, const char *path);
