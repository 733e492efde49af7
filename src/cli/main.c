#include <tracemill/tracemill.h>

#include "cli/command.h"
#include "cli/target.h"

static bool has_target(const struct tml_args *args)
{
	if (!args->operands.count)
		return false;
	const struct tml_command *command;
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_command_find(args->operands.data[0], &command);
	return !err && command->flag_groups & TML_FLAGS_TARGET;
}

static struct tml_error *parse(struct tml_console *console, char *const *words,
			       struct tml_args *args)
{
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_args_parse(args, words);
	if (has_target(args)) {
		console->failure_status = TML_EXIT_OWN_FAILURE;
		// The unknown flag may be meant for a command that lacks its `--`.
		if (err)
			TML_TRY(tml_check_command_line(args));
	}
	return TML_TAKE(err);
}

static struct tml_error *run(struct tml_console *console, char *const *words)
{
	TML_AUTO(tml_args_deinit) struct tml_args args = { 0 };
	TML_TRY(parse(console, words, &args));
	TML_AUTO(tml_session_deinit) struct tml_session session = { .args = &args };
	session.console = console;
	if (tml_args_get(&args, TML_FLAG_HELP))
		return tml_help_command.run(&session, args.operands.data, args.operands.count);
	if (tml_args_get(&args, TML_FLAG_VERSION)) {
		tml_buf_printf(&console->out.buf, "tracemill %s\n", tml_version());
		return NULL;
	}
	if (!args.operands.count)
		return tml_error_new(TML_ERROR_USAGE,
				     "a command is missing; start with 'tracemill report PATH', "
				     "or see 'tracemill --help'");
	const struct tml_command *command;
	TML_TRY(tml_command_find(args.operands.data[0], &command));
	return tml_command_run(command, &session);
}

int main(int argc, char **argv)
{
	struct tml_console console;
	tml_console_init(&console);
	return tml_console_finish(&console, run(&console, argv + (argc > 0)));
}
