/** One run of a command: what the shared flags ask for, and the open input. */
#pragma once

#include "cli/console.h"
#include "cli/flags.h"
#include "query/query.h"

enum tml_format {
	TML_FORMAT_TEXT,
	TML_FORMAT_TSV,
	TML_FORMAT_CSV,
	TML_FORMAT_JSON,
	TML_FORMAT_BABELTRACE, /**< For `events` alone. */
};

/** With NULL after the last. */
extern const char *const tml_format_names[];

/** Start from `{ .args = args, .console = console }`. */
struct tml_session {
	const struct tml_args *args;
	struct tml_console *console;
	enum tml_format format;
	struct tml_options options;
	struct tml_query query; /**< A command may add to it. */
	struct tml_source *source;
	struct tml_target *target; /**< See target.h. */

	struct tml_condition *conditions; /**< The query's. */
	struct tml_arena arena;		  /**< Whatever the query points into. */
};

/** Reads the shared flags, but for the times, which need an input. */
struct tml_error *tml_session_read_flags(struct tml_session *session);

/** Reads a number from 1 to @p most. Leaves @p ret alone if the flag was not given. */
struct tml_error *tml_read_count(const struct tml_args *args, enum tml_flag_id flag, uint64_t most,
				 uint64_t *ret);

/** Reads the name of a format. Leaves @p ret alone if it is none. */
struct tml_error *tml_read_format(const char *name, enum tml_format *ret);

/** Opens @p path and those of --with, and reads the time range. */
struct tml_error *tml_session_open(struct tml_session *session, const char *path);

/** The same for a live session, until Ctrl-C. It leaves `source` NULL if @p url names none. */
struct tml_error *tml_session_follow(struct tml_session *session, const char *url);

/** The request for a reader of events that is no table: every --where is a field condition. */
struct tml_error *tml_session_event_request(struct tml_session *session, struct tml_request *ret);

/** Refuses the flags for profiles that @p table would ignore. */
struct tml_error *tml_session_check_flags(const struct tml_session *session,
					  const struct tml_table *table);

/** Runs the query on @p table, and writes the result in the chosen format. */
struct tml_error *tml_session_print(struct tml_session *session, const struct tml_table *table);

/** Whether a command may set out its table in a way of its own. */
static inline bool tml_session_is_free_form(const struct tml_session *session)
{
	return session->format == TML_FORMAT_TEXT && !session->query.columns;
}

void tml_session_deinit(struct tml_session *session);
