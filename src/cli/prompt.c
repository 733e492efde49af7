#include <errno.h>
#include <histedit.h>
#include <signal.h>
#include <stdio.h>

#include "base/folder.h"
#include "cli/script.h"
#include "write/escape.h"
#include "write/layout.h"

enum {
	HISTORY_SIZE = 1000,
	MAX_LISTED_WORDS = 200,
};

struct prompt {
	struct tml_session *session;
	struct tml_sql *sql;
	EditLine *editor;
	History *history;
	struct tml_buf history_path; // empty if there is nowhere to keep it
	struct tml_buf typed;	     // the lines of a statement that is not whole yet
	bool has_quit;
};

static atomic_bool is_interrupted;

static void on_interrupt(int number)
{
	(void)number;
	is_interrupted = true;
}

static struct prompt *prompt_of(EditLine *editor)
{
	struct prompt *self = NULL;
	el_get(editor, EL_CLIENTDATA, &self);
	return self;
}

static const char *prompt_text(EditLine *editor)
{
	return prompt_of(editor)->typed.size ? "...> " : "sql> ";
}

/** Writes @p words to the terminal, on lines of their own. */
static void list_words(const struct prompt *self, const struct tml_sql_words *words, size_t most)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf lines = { 0 };
	for (size_t i = 0; i < TML_MIN(words->words.count, most); i++)
		tml_buf_printf(&line, "%s ", words->words.data[i]);
	if (words->words.count > most)
		tml_buf_printf(&line, "(%zu more)", words->words.count - most);
	tml_layout_paragraph(&lines, tml_text_of(tml_buf_string(&line)), 0,
			     self->session->console->width);
	fputs(tml_buf_string(&lines), stderr);
}

/** The start that all of @p words share, made harmless for the terminal. */
static void put_common_start(struct tml_buf *buf, const struct tml_sql_words *words)
{
	const char *first = words->words.data[0];
	size_t size = strlen(first);
	tml_vec_each(word, &words->words) {
		while (strncmp(first, *word, size) != 0)
			size--;
	}
	while (size && (first[size] & 0xc0) == 0x80) // within a character
		size--;
	tml_escape_terminal(buf, (struct tml_text){ first, size });
}

static unsigned char complete(EditLine *editor, int key)
{
	(void)key;
	struct prompt *self = prompt_of(editor);
	const LineInfo *line = el_line(editor);
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_buf_put(&text, self->typed.data, self->typed.size);
	size_t offset = text.size + (size_t)(line->cursor - line->buffer), start;
	tml_buf_put(&text, line->buffer, (size_t)(line->lastchar - line->buffer));
	const char *string = tml_buf_string(&text);
	if (text.failed)
		return CC_ERROR;
	TML_AUTO(tml_sql_words_deinit) struct tml_sql_words words = { 0 };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_sql_complete(self->sql, string, offset, &start, &words);
	if (err || !words.words.count)
		return CC_ERROR;

	TML_AUTO(tml_buf_deinit) struct tml_buf common = { 0 };
	put_common_start(&common, &words);
	if (words.words.count > 1 && common.size <= offset - start) {
		fputc('\n', stderr);
		list_words(self, &words, MAX_LISTED_WORDS);
		return CC_REDISPLAY;
	}
	int characters = 0;
	for (size_t i = start; i < offset; i++)
		characters += (string[i] & 0xc0) != 0x80;
	el_deletestr(editor, characters);
	return el_insertstr(editor, tml_buf_string(&common)) == 0 ? CC_REFRESH : CC_ERROR;
}

/** Makes the folders on the way. A history is a convenience, so no failure here is an error. */
static void find_history(struct tml_buf *path)
{
	const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
	if (state && *state == '/')
		tml_buf_printf(path, "%s/tracemill/sql_history", state);
	else if (home && *home == '/')
		tml_buf_printf(path, "%s/.local/state/tracemill/sql_history", home);
	tml_buf_string(path);
	if (path->size && !path->failed)
		tml_make_parents(path->data);
}

static void remember(struct prompt *self, struct tml_text text)
{
	while (text.size && strchr(" \t\r\n", text.data[text.size - 1]))
		text.size--;
	TML_AUTO_FREE char *entry = text.size ? strndup(text.data, text.size) : NULL;
	HistEvent event;
	if (entry && history(self->history, &event, H_ENTER, entry) > 0 && self->history_path.size)
		history(self->history, &event, H_SAVE, tml_buf_string(&self->history_path));
}

static struct tml_error *open_editor(struct prompt *self)
{
	// The prompt goes with the messages, so that results can be sent elsewhere.
	self->editor = el_init("tracemill", stdin, stderr, stderr);
	self->history = history_init();
	if (!self->editor || !self->history)
		return tml_error_nomem();
	HistEvent event;
	history(self->history, &event, H_SETSIZE, HISTORY_SIZE);
	history(self->history, &event, H_SETUNIQUE, 1);
	find_history(&self->history_path);
	if (self->history_path.size)
		history(self->history, &event, H_LOAD, tml_buf_string(&self->history_path));
	el_set(self->editor, EL_CLIENTDATA, self);
	el_set(self->editor, EL_EDITOR, "emacs");
	el_set(self->editor, EL_SIGNAL, 1);
	el_set(self->editor, EL_PROMPT, prompt_text);
	el_set(self->editor, EL_HIST, history, self->history);
	el_wset(self->editor, EL_ADDFN, L"complete", L"Complete a name",
		complete); // el_set() leaks
	el_set(self->editor, EL_BIND, "^I", "complete", NULL);
	el_set(self->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
	el_source(self->editor, NULL);
	return NULL;
}

static void prompt_deinit(struct prompt *self)
{
	if (self->editor)
		el_end(self->editor);
	if (self->history)
		history_end(self->history);
	tml_buf_deinit(&self->history_path);
	tml_buf_deinit(&self->typed);
}

static struct tml_error *list_tables(const struct prompt *self)
{
	static const char text[] = "from ";
	TML_AUTO(tml_sql_words_deinit) struct tml_sql_words words = { 0 };
	size_t start;
	TML_TRY(tml_sql_complete(self->sql, text, strlen(text), &start, &words));
	list_words(self, &words, SIZE_MAX);
	return NULL;
}

static struct tml_error *list_columns(struct prompt *self, const char *table)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf query = { 0 };
	tml_buf_printf(&query, "SELECT name FROM pragma_table_info('%s') LIMIT -1", table);
	return tml_run_script(self->session, self->sql, "query", tml_buf_string(&query));
}

static struct tml_error *obey(struct prompt *self, const char *line)
{
	char command[16] = "", word[256] = "";
	sscanf(line, " %15[^; \t\n] %255[^;' \t\n]", command, word);
	if (strcmp(command, ".quit") == 0 || strcmp(command, ".exit") == 0)
		self->has_quit = true;
	else if (strcmp(command, ".tables") == 0)
		return list_tables(self);
	else if (*word && (strcmp(command, ".columns") == 0 || strcmp(command, ".schema") == 0))
		return list_columns(self, word);
	else if (*word && strcmp(command, ".format") == 0)
		return tml_read_format(word, &self->session->format);
	else
		fputs("End a statement with ;  Tab completes a name, and Ctrl-C stops a query.\n"
		      "  .tables         the tables of this input\n"
		      "  .columns TABLE  the columns of one\n"
		      "  .format FORMAT  text, tsv, csv or json\n"
		      "  .quit           or Ctrl-D\n",
		      stderr);
	return NULL;
}

static struct tml_error *take_line(struct prompt *self, const char *line)
{
	if (!self->typed.size && line[strspn(line, " \t")] == '.') {
		remember(self, tml_text_of(line));
		return obey(self, line);
	}
	tml_buf_puts(&self->typed, line);
	const char *text = tml_buf_string(&self->typed);
	TML_TRY(tml_buf_check(&self->typed));
	if (!tml_sql_is_complete(text))
		return NULL;
	remember(self, tml_buf_text(&self->typed));
	self->typed.size = 0;
	return tml_run_script(self->session, self->sql, "query", text);
}

/** Only a failure to write, or a lack of memory, ends the prompt. */
static struct tml_error *answer(struct prompt *self, const char *line)
{
	struct tml_console *console = self->session->console;
	tml_console_restart(console);
	TML_AUTO(tml_error_drop) struct tml_error *err = take_line(self, line);
	TML_TRY(tml_console_flush(console));
	console->status = 0;
	if (!err)
		return NULL;
	enum tml_error_code code = tml_error_code(err);
	if (code == TML_ERROR_NOMEM || (code == TML_ERROR_CANCELLED && !is_interrupted))
		return TML_TAKE(err);
	tml_console_note(console, is_interrupted ? "interrupted" : tml_error_message(err));
	return NULL;
}

struct tml_error *tml_run_prompt(struct tml_session *session, struct tml_sql *sql)
{
	TML_AUTO(prompt_deinit) struct prompt prompt = { .session = session, .sql = sql };
	TML_TRY(open_editor(&prompt));
	session->source->options.monitor.cancel = &is_interrupted;
	// With no SA_RESTART, so that it also ends the wait for a line.
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = on_interrupt }, NULL);
	fputs("End a statement with ;  Type .help for more.\n", stderr);
	while (!prompt.has_quit) {
		is_interrupted = false;
		int size;
		const char *line = el_gets(prompt.editor, &size);
		if (line) {
			TML_TRY(answer(&prompt, line));
			continue;
		}
		prompt.has_quit = !is_interrupted && !(size < 0 && errno == EINTR);
		prompt.typed.size = 0;
		fputc('\n', stderr);
	}
	return NULL;
}
