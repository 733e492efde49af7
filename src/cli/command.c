#include "cli/command.h"

#include <unistd.h>

#include "base/suggest.h"
#include "cli/target.h"
#include "query/registry.h"

const struct tml_command *const tml_commands[] = {
	&tml_report_command,
	&tml_info_command,
	&tml_events_command,
	&tml_state_command,
	&tml_why_command,
	&tml_top_command,
	&tml_diff_command,
	&tml_sql_command,
	&tml_view_command,
	&tml_export_command,
	&tml_pmu_command,
	&tml_stat_command,
	&tml_record_command,
	&tml_collect_command,
	&tml_tables_command,
	&tml_help_command,
	NULL,
};

bool tml_is_table_name(const char *name)
{
	const struct tml_table *table;
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_table_find(name, &table);
	return !err;
}

struct tml_error *tml_read_table_operand(const char *command, const char *const *operands,
					 const struct tml_table **ret)
{
	const char *name = operands[0], *path = operands[1];
	if (!tml_is_table_name(name) && tml_is_table_name(path))
		return tml_error_new(TML_ERROR_USAGE,
				     "the table comes first; write 'tracemill %s %s %s'", command,
				     path, name);
	return tml_table_find(name, ret);
}

struct tml_error *tml_command_find(const char *name, const struct tml_command **ret)
{
	struct tml_suggestion suggestion = { .typed = name };
	for (const struct tml_command *const *command = tml_commands; *command; command++) {
		*ret = *command;
		if (strcmp((*command)->name, name) == 0)
			return NULL;
		tml_suggestion_offer(&suggestion, (*command)->name);
	}
	struct tml_error *err = tml_error_new(TML_ERROR_USAGE, "'%s' is not a command", name);
	if (tml_is_table_name(name))
		return tml_error_suffix(err, "; did you mean 'tracemill report %s PATH'?", name);
	if (access(name, F_OK) == 0)
		return tml_error_suffix(err, "; did you mean 'tracemill report %s'?", name);
	return tml_suggestion_add(&suggestion, err, "see 'tracemill --help'");
}

static struct tml_error *check_operands(const struct tml_command *command,
					const char *const *operands, size_t count)
{
	struct tml_error *err = NULL;
	if (count < command->min_operands)
		err = tml_error_new(TML_ERROR_USAGE, "PATH is missing");
	else if (count > command->max_operands)
		err = tml_error_new(TML_ERROR_USAGE, "'%s' is one operand too many",
				    operands[command->max_operands]);
	if (!err)
		return NULL;
	bool is_input = count > command->max_operands && command->flag_groups & TML_FLAGS_INPUT &&
			access(operands[command->max_operands], F_OK) == 0;
	const char *adding = command->flag_groups & TML_FLAGS_DIFF
				     ? ", and add other runs with --old and --new, globs in quotes"
				     : ", and add other inputs with --with";
	return tml_error_suffix(err, "; write 'tracemill %s %s'%s", command->name,
				command->operands, is_input ? adding : "");
}

/** Refuses a flag that @p command lacks, and says where it belongs if that is short. */
static struct tml_error *refuse_flag(const struct tml_command *command, enum tml_flag_id flag)
{
	enum {
		MOST_LISTED = 4
	};
	struct tml_error *err = tml_error_new(TML_ERROR_USAGE, "%s does not apply to %s; ",
					      tml_flags[flag].name, command->name);
	if (flag == TML_FLAG_FORMAT && command->flag_groups & tml_flags[TML_FLAG_TO].group)
		return tml_error_suffix(err, "write --to FORMAT");
	const char *takers[TML_COUNT(tml_commands)];
	size_t count = 0;
	for (const struct tml_command *const *other = tml_commands; *other; other++) {
		if ((*other)->flag_groups & tml_flags[flag].group)
			takers[count++] = (*other)->name;
	}
	if (count > MOST_LISTED)
		return tml_error_suffix(err, "leave it out");
	for (size_t i = 0; i < count; i++) {
		const char *lead = !i ? "it is a flag of " : i + 1 < count ? ", " : " and ";
		err = tml_error_suffix(err, "%s%s", lead, takers[i]);
	}
	return err;
}

struct tml_error *tml_command_run(const struct tml_command *command, struct tml_session *session)
{
	const struct tml_args *args = session->args;
	for (enum tml_flag_id flag = 0; flag < TML_FLAG_COUNT; flag++) {
		if (tml_args_get(args, flag) && !(tml_flags[flag].group & command->flag_groups))
			return refuse_flag(command, flag);
	}
	const char *const *operands = args->operands.data + 1;
	size_t count = args->operands.count - 1;
	if (command->flag_groups & TML_FLAGS_TARGET) {
		TML_TRY(tml_check_command_line(args));
		count = 0;
	}
	TML_TRY(check_operands(command, operands, count));
	TML_TRY(tml_session_read_flags(session));
	return command->run(session, operands, count);
}
