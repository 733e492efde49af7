#include <tracemill/tracemill.h>

#include "cli/command.h"

static struct tml_error *run(struct tml_console *console, char *const *words)
{
	TML_AUTO(tml_args_deinit) struct tml_args args = { 0 };
	TML_TRY(tml_args_parse(&args, words));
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
