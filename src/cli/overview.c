#include "cli/overview.h"

#include "base/shell.h"
#include "model/cell.h"
#include "query/registry.h"
#include "query/tables.h"
#include "write/escape.h"
#include "write/layout.h"
#include "write/text.h"

#define PATH_WORD " PATH"

enum {
	TOPIC,
	FINDING,
	COMMAND,
};

enum {
	GAP = 2
};

struct finding {
	uint32_t topic, text; /**< Ids in the overview's `topics` and `texts`. */
};

/** The table, kept whole, since the margin depends on every row. */
struct overview {
	TML_VEC(struct finding) findings;
	struct tml_intern texts;
	struct tml_intern topics, commands; /**< Each once, in order of appearance. */
};

static void overview_deinit(struct overview *overview)
{
	tml_vec_deinit(&overview->findings);
	tml_intern_deinit(&overview->texts);
	tml_intern_deinit(&overview->topics);
	tml_intern_deinit(&overview->commands);
}

static bool add_row(struct overview *overview, const struct tml_cell *row)
{
	struct finding finding = {
		.topic = tml_intern_add(&overview->topics, tml_cell_as_text(&row[TOPIC])),
		.text = tml_intern_add(&overview->texts, tml_cell_as_text(&row[FINDING])),
	};
	if (!finding.topic || !finding.text || !tml_vec_push(&overview->findings, finding))
		return false;
	return !row[COMMAND].present ||
	       tml_intern_add(&overview->commands, tml_cell_as_text(&row[COMMAND]));
}

static struct tml_error *read_overview(struct tml_session *session, struct overview *overview)
{
	struct tml_query query = session->query;
	query.columns = "topic,finding,command";
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, &tml_overview_table, session->source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++) {
			if (!add_row(overview, tml_rows_at(&rows, i)))
				return tml_error_nomem();
		}
	} while (rows.count);
	return NULL;
}

static void put_topic(struct tml_console *console, const struct overview *overview, uint32_t topic,
		      size_t margin)
{
	struct tml_buf *buf = &console->out.buf;
	// Programs such as grep want each finding on one line.
	size_t right = console->is_terminal ? console->width : SIZE_MAX;
	size_t column =
		tml_layout_bold(buf, tml_intern_text(&overview->topics, topic), console->has_color);
	tml_vec_each(finding, &overview->findings) {
		if (finding->topic != topic)
			continue;
		tml_layout_pad(buf, buf->size, margin - TML_MIN(column, margin));
		tml_layout_paragraph(buf, tml_intern_text(&overview->texts, finding->text), margin,
				     right);
		column = 0;
	}
}

/** The groups of flags that @p command needs, to see what the overview saw. */
static unsigned groups_passed_to(const char *command)
{
	if (tml_after_prefix(command, "why "))
		return 0;
	// A command's first word, or the one after "report", is the name of its table if it has
	// one.
	const char *name = tml_after_prefix(command, "report ");
	name = name ? name : command;
	for (const struct tml_table *const *table = tml_tables; *table; table++) {
		const char *rest = tml_after_prefix(name, (*table)->name);
		if (rest && *rest == ' ' && tml_table_is_of_events(*table))
			return 0; // it chooses its own times and threads
	}
	return TML_FLAGS_PROFILE | TML_FLAGS_SELECTION;
}

static void spell_command(struct tml_buf *line, const char *command, const char *path,
			  const struct tml_session *session, unsigned groups)
{
	const char *word = strstr(command, PATH_WORD);
	tml_buf_puts(line, "  tracemill ");
	if (word) {
		tml_buf_put(line, command, (size_t)(word - command));
		tml_shell_put_path(line, path);
		command = word + strlen(PATH_WORD);
	}
	tml_buf_puts(line, command);
	for (enum tml_flag_id flag = 0; flag < TML_FLAG_COUNT; flag++) {
		if (flag != TML_FLAG_WITH && flag != TML_FLAG_SALVAGE &&
		    flag != TML_FLAG_METADATA && flag != TML_FLAG_ARCH &&
		    flag != TML_FLAG_SPAN_RULE && !(tml_flags[flag].group & groups))
			continue;
		tml_vec_each(value, &session->args->values[flag]) {
			tml_buf_printf(line, " %s", tml_flags[flag].name);
			if (tml_flags[flag].value)
				tml_shell_put_word(line, *value);
		}
	}
}

struct tml_error *tml_print_command(struct tml_session *session, const char *command,
				    const char *path, unsigned groups)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	spell_command(&line, command, path, session, groups);
	TML_TRY(tml_buf_check(&line));
	tml_escape_terminal(&session->console->out.buf, tml_buf_text(&line));
	tml_buf_putc(&session->console->out.buf, '\n');
	return NULL;
}

static struct tml_error *put_commands(struct tml_session *session, const struct overview *overview,
				      const char *path)
{
	struct tml_buf *buf = &session->console->out.buf;
	tml_buf_putc(buf, '\n');
	tml_layout_bold(buf, tml_text_of("Next:"), session->console->has_color);
	tml_buf_putc(buf, '\n');
	tml_vec_each(command, &overview->commands.texts)
		TML_TRY(tml_print_command(session, command->data, path,
					  groups_passed_to(command->data)));
	return NULL;
}

struct tml_error *tml_print_overview(struct tml_session *session, const char *path)
{
	TML_AUTO(overview_deinit) struct overview overview = { 0 };
	TML_TRY(read_overview(session, &overview));
	if (!overview.findings.count)
		tml_buf_puts(&session->console->out.buf, TML_NO_ROWS_LINE);
	size_t margin = 0;
	tml_vec_each(topic, &overview.topics.texts)
		margin = TML_MAX(margin, topic->size + GAP);
	for (uint32_t topic = 1; topic <= overview.topics.texts.count; topic++)
		put_topic(session->console, &overview, topic, margin);
	return overview.commands.texts.count ? put_commands(session, &overview, path) : NULL;
}
