#include "cli/help.h"

#include "cli/command.h"
#include "write/layout.h"

enum {
	INDENT = 2,
	DOC_COLUMN = 30,
	MAX_WIDTH = 100,
};

const char tml_help_summary[] =
	"Opens a trace or a profile, and tells what ran, why it waited and what it cost.";

const struct tml_passage tml_help_notes[] = {
	{ TML_FLAGS_INPUT,
	  "PATH is a trace or a profile, any folder above one, an archive, or - for standard input." },
	{ TML_FLAGS_SELECTION,
	  "TIME is +1.5s from the start; or nanoseconds, seconds with a point, or a number with "
	  "ns, us, ms or s, from the clock's origin; or a local time of day, such as 14:03:07.25; "
	  "or ISO 8601." },
	{ TML_FLAGS_OUTPUT,
	  "CONDITION is a column, then = != < <= > >= or ~ for a glob, then a value." },
	{ TML_FLAGS_DIFF,
	  "THRESHOLD is a column, then > for a rise or < for a fall, then a percentage, an amount, "
	  "or both with a comma between. If a row passes it, the exit status is 3." },
	{ TML_FLAGS_SHARED, "A flag shown with ... may be repeated." },
	{ TML_FLAGS_TARGET,
	  "Flags come before --. The exit status is the command's, or 125 if tracemill fails." },
	{ TML_FLAGS_PROGRAM,
	  "The exit status is 0 when done, 1 on failure and 2 for wrong usage." },
	{ 0 },
};

const struct tml_passage tml_help_sections[] = {
	{ ~(unsigned)(TML_FLAGS_SHARED | TML_FLAGS_PROFILE | TML_FLAGS_PLATFORM |
		      TML_FLAGS_PROGRAM),
	  "Flags of this command:" },
	{ TML_FLAGS_SELECTION, "What to look at:" },
	{ TML_FLAGS_OUTPUT, "What to print:" },
	{ TML_FLAGS_INPUT, "How to read:" },
	{ TML_FLAGS_PROFILE, "For profiles:" },
	{ TML_FLAGS_PLATFORM, "Where events are defined:" },
	{ TML_FLAGS_PROGRAM, "About tracemill:" },
	{ 0 },
};

static void put_wrapped(struct tml_console *console, const char *text, size_t left)
{
	size_t right = TML_MIN(console->width, (size_t)MAX_WIDTH);
	tml_layout_paragraph(&console->out.buf, tml_text_of(text), left, right);
}

static void put_paragraph(struct tml_console *console, const char *text)
{
	tml_buf_putc(&console->out.buf, '\n');
	put_wrapped(console, text, 0);
}

static void put_title(struct tml_console *console, const char *title)
{
	tml_buf_putc(&console->out.buf, '\n');
	tml_layout_bold(&console->out.buf, tml_text_of(title), console->has_color);
	tml_buf_putc(&console->out.buf, '\n');
}

/** @param alias May be NULL. */
static void put_entry(struct tml_console *console, const char *alias, const char *name,
		      const char *argument, bool repeats, const char *doc)
{
	struct tml_buf *buf = &console->out.buf;
	size_t start = buf->size;
	tml_buf_printf(buf, "%*s%s%s%s %s%s ", INDENT, "", alias ? alias : "", alias ? ", " : "",
		       name, argument, repeats ? "..." : "");
	tml_layout_pad(buf, buf->size, DOC_COLUMN - TML_MIN(buf->size - start, (size_t)DOC_COLUMN));
	put_wrapped(console, doc, DOC_COLUMN);
}

static void put_section(struct tml_console *console, const char *title, unsigned groups)
{
	put_title(console, title);
	for (const struct tml_flag *flag = tml_flags; flag < tml_flags + TML_FLAG_COUNT; flag++) {
		bool is_of_target = groups & TML_FLAGS_TARGET && flag->target_doc;
		if (flag->group & groups)
			put_entry(console, flag->alias, flag->name, flag->value ? flag->value : "",
				  flag->repeats, is_of_target ? flag->target_doc : flag->doc);
	}
}

static void put_flags(struct tml_console *console, unsigned groups)
{
	if (!groups)
		return;
	for (const struct tml_passage *section = tml_help_sections; section->text; section++) {
		if (section->groups & groups)
			put_section(console, section->text, section->groups & groups);
	}
	tml_buf_putc(&console->out.buf, '\n');
	for (const struct tml_passage *note = tml_help_notes; note->text; note++) {
		if (note->groups & groups)
			put_wrapped(console, note->text, 0);
	}
}

static void put_example(struct tml_console *console, const struct tml_command *command,
			const struct tml_example *example)
{
	tml_buf_printf(&console->out.buf, "%*stracemill %s %s\n%*s", INDENT, "", command->name,
		       example->words, 3 * INDENT, "");
	put_wrapped(console, example->doc, 3 * INDENT);
}

static void put_general_help(struct tml_console *console)
{
	tml_buf_puts(&console->out.buf, "Usage: tracemill COMMAND [OPERAND]... [FLAG]...\n");
	put_paragraph(console, tml_help_summary);
	put_title(console, "Commands:");
	for (const struct tml_command *const *command = tml_commands; *command; command++)
		put_entry(console, NULL, (*command)->name, (*command)->operands, false,
			  (*command)->summary);
	put_title(console, "Examples:");
	for (const struct tml_command *const *command = tml_commands; *command; command++)
		put_example(console, *command, &(*command)->examples[0]);
	put_flags(console, TML_FLAGS_SHARED | TML_FLAGS_PROGRAM);
}

static void put_command_help(struct tml_console *console, const struct tml_command *command)
{
	const char *flags = command->flag_groups ? " [FLAG]..." : "";
	bool ends_in_command = command->flag_groups & TML_FLAGS_TARGET;
	tml_buf_printf(&console->out.buf, "Usage: tracemill %s%s %s%s\n", command->name,
		       ends_in_command ? flags : "", command->operands,
		       ends_in_command ? "" : flags);
	put_paragraph(console, command->details);
	put_title(console, "Examples:");
	for (const struct tml_example *example = command->examples; example->words; example++)
		put_example(console, command, example);
	put_flags(console, command->flag_groups);
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	if (!count) {
		put_general_help(session->console);
		return NULL;
	}
	const struct tml_command *command;
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_command_find(operands[0], &command);
	if (err && tml_is_table_name(operands[0]))
		return tml_error_new(TML_ERROR_USAGE,
				     "'%s' is a table; for its columns, write 'tracemill tables "
				     "--where table=%s --columns column,description'",
				     operands[0], operands[0]);
	if (err)
		return TML_TAKE(err);
	put_command_help(session->console, command);
	return NULL;
}

static const struct tml_example examples[] = {
	{ "report", "the flags of report, and more examples" },
	{ 0 },
};

const struct tml_command tml_help_command = {
	.name = "help",
	.operands = "[COMMAND]",
	.max_operands = 1,
	.summary = "a command's flags, with examples",
	.details = "Describes the program, or one command. So does --help.",
	.examples = examples,
	.run = run,
};
