/** What the commands that measure share: `-- COMMAND`, --pid, --duration, and the exit status. */
#pragma once

#include "cli/session.h"
#include "record/target.h"

/** Their own failure, wrong usage included, which must not pass for the command's status. */
#define TML_EXIT_OWN_FAILURE 125

/** Refuses a command to measure that does not follow `--`. It needs only a partial parse. */
struct tml_error *tml_check_command_line(const struct tml_args *args);

/** Reads a length of time, of a millisecond or more. Leaves @p ret alone if it was not given. */
struct tml_error *tml_session_length(const struct tml_session *session, enum tml_flag_id flag,
				     int64_t *ret_ns);

/** Opens `session->target` from the flags. The program will exit with its status. */
struct tml_error *tml_session_open_target(struct tml_session *session);
