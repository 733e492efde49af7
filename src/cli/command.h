/** The only list of commands. Each is in a file of its name. */
#pragma once

#include "cli/session.h"

struct tml_example {
	const char *words; /**< What follows the command's name. */
	const char *doc;
};

struct tml_command {
	const char *name;
	const char *operands; /**< As --help shows them. */
	size_t min_operands, max_operands;
	unsigned flag_groups;
	const char *summary; /**< One line. */
	const char *details; /**< One paragraph. */
	/** The first is in the general help too. A zeroed one follows the last. */
	const struct tml_example *examples;
	/** The count of @p operands is within bounds, and the session has read its flags. */
	struct tml_error *(*run)(struct tml_session *session, const char *const *operands,
				 size_t count);
};

extern const struct tml_command tml_report_command, tml_info_command, tml_events_command,
	tml_state_command, tml_why_command, tml_top_command, tml_diff_command, tml_sql_command,
	tml_export_command, tml_pmu_command, tml_stat_command, tml_record_command,
	tml_collect_command, tml_tables_command, tml_view_command, tml_help_command;

/** In the order of --help, with NULL after the last. */
extern const struct tml_command *const tml_commands[];

/** An unknown name is TML_ERROR_USAGE, with a suggestion. */
struct tml_error *tml_command_find(const char *name, const struct tml_command **ret);

/** Checks the flags and operands in the session's arguments, and runs @p command. */
struct tml_error *tml_command_run(const struct tml_command *command, struct tml_session *session);

/** Returns a word that may follow `pmu`; NULL after the last. */
const char *tml_pmu_action_name(size_t index);

/** Whether a table is called @p name. */
bool tml_is_table_name(const char *name);

/** Finds the table of the @p operands "TABLE PATH", and tells if they are the wrong way round. */
struct tml_error *tml_read_table_operand(const char *command, const char *const *operands,
					 const struct tml_table **ret);
