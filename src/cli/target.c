#include "cli/target.h"

#include "model/number.h"

enum {
	MIN_LENGTH_NS = 1000000,
	S_AS_NS = 9,
};

struct tml_error *tml_check_command_line(const struct tml_args *args)
{
	if (args->operands.count == 1 + args->command_count)
		return NULL;
	return tml_error_new(TML_ERROR_USAGE,
			     "the command to measure goes last, after --; write 'tracemill %s "
			     "[FLAG]... -- %s'",
			     args->operands.data[0],
			     args->operands.count > 1 ? args->operands.data[1] : "COMMAND");
}

struct tml_error *tml_session_length(const struct tml_session *session, enum tml_flag_id flag,
				     int64_t *ret_ns)
{
	const char *text = tml_args_get(session->args, flag);
	if (!text)
		return NULL;
	struct tml_number number;
	__int128 length_ns;
	if (!tml_number_parse(text, &number) ||
	    !tml_number_round(number, number.has_point && !number.has_unit ? S_AS_NS : 0,
			      &length_ns) ||
	    length_ns < MIN_LENGTH_NS || length_ns > INT64_MAX / 2)
		return tml_error_new(TML_ERROR_USAGE,
				     "%s takes 1ms or more, with its unit, such as 250ms or 10s; "
				     "not '%s'",
				     tml_flags[flag].name, text);
	*ret_ns = (int64_t)length_ns;
	return NULL;
}

struct tml_error *tml_session_open_target(struct tml_session *session)
{
	char *const *command = session->args->command;
	struct tml_target_spec spec = {
		.command = command && *command ? command : NULL,
		.pids = session->query.request.pids.ids,
		.pid_count = session->query.request.pids.count,
	};
	TML_TRY(tml_session_length(session, TML_FLAG_DURATION, &spec.duration_ns));
	if (!spec.command && !spec.pid_count)
		return tml_error_new(TML_ERROR_USAGE,
				     "there is nothing to measure; add '-- COMMAND' or --pid N");
	if (spec.command && spec.pid_count)
		return tml_error_new(TML_ERROR_USAGE,
				     "give a command or --pid, not both; --duration says how long "
				     "to measure a process");
	if (spec.command && spec.duration_ns)
		return tml_error_new(TML_ERROR_USAGE, "--duration is for --pid; to end a command "
						      "early, write '-- timeout 10s COMMAND'");
	return tml_target_open(&spec, &session->target);
}
