#include "cli/script.h"

#include <stdio.h>

#include "write/escape.h"

enum {
	CONTEXT_BYTES = 48 // to show on each side of a place
};

/** A result that a query can open more than once, though it runs only once. */
struct view {
	struct tml_cursor cursor;
	struct tml_cursor *result;
};

static struct tml_error *fill_view(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct tml_error *err = tml_cursor_next(((struct view *)cursor)->result, rows);
	cursor->done = !rows->count;
	return err;
}

static void destroy_view(struct tml_cursor *cursor)
{
	free(cursor);
}

static struct tml_error *open_view(struct tml_source *source, const struct tml_request *request,
				   struct tml_cursor **ret)
{
	(void)source;
	struct view *view = malloc(sizeof(*view));
	if (!view)
		return tml_error_nomem();
	struct tml_cursor *result = request->subject;
	*view = (struct view){ { result->columns, result->column_count, fill_view,
				 .destroy = destroy_view },
			       result };
	*ret = &view->cursor;
	return NULL;
}

static struct tml_error *print(struct tml_session *session, struct tml_cursor *result,
			       bool has_limit)
{
	const struct tml_table table = {
		.name = "the result",
		.flags = TML_TABLE_OF_ANYTHING | (has_limit ? TML_TABLE_LISTING : 0),
		.open = open_view,
	};
	session->query.request = (struct tml_request){ TML_ALL_TIME, .subject = result };
	return tml_session_print(session, &table);
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static size_t put_excerpt(struct tml_buf *buf, const char *start, const char *end)
{
	size_t width = 0;
	for (const char *tab; (tab = memchr(start, '\t', (size_t)(end - start))); start = tab + 1) {
		width += tml_escape_terminal(buf,
					     (struct tml_text){ start, (size_t)(tab - start) }) +
			 1;
		tml_buf_putc(buf, ' ');
	}
	return width + tml_escape_terminal(buf, (struct tml_text){ start, (size_t)(end - start) });
}

/** Shows the line around the script's `offset`, with a mark under that. */
static struct tml_error *show_place(const struct tml_sql_script *script)
{
	const char *place = script->text + script->offset, *start = place, *end = place;
	while (start > script->text && start[-1] != '\n' &&
	       (place - start < CONTEXT_BYTES || continues_character(*start)))
		start--;
	while (!strchr("\r\n", *end) && (end - place < CONTEXT_BYTES || continues_character(*end)))
		end++;
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	size_t width = put_excerpt(&line, start, place);
	put_excerpt(&line, place, end);
	fprintf(stderr, "  %s\n  %*s^\n", tml_buf_string(&line), (int)width, "");
	return tml_buf_check(&line);
}

static struct tml_error *run_statements(struct tml_session *session, struct tml_sql *sql,
					struct tml_sql_script *script)
{
	for (bool is_first = true;; is_first = false) {
		TML_AUTO(tml_cursor_drop) struct tml_cursor *result = NULL;
		TML_TRY(tml_sql_next(sql, script, &result));
		if (!result)
			return NULL;
		if (!is_first && session->format != TML_FORMAT_JSON)
			tml_buf_putc(&session->console->out.buf, '\n');
		TML_TRY(print(session, result, script->has_limit));
	}
}

struct tml_error *tml_run_script(struct tml_session *session, struct tml_sql *sql, const char *name,
				 const char *text)
{
	// To filter or to sort a column takes its kind.
	struct tml_sql_script script = {
		name, text, .streams = !session->query.condition_count && !session->query.sort
	};
	TML_AUTO(tml_error_drop) struct tml_error *err = run_statements(session, sql, &script);
	if (!err || !script.is_blamed)
		return TML_TAKE(err);
	TML_TRY(tml_console_flush(session->console));
	tml_console_note(session->console, tml_error_message(err));
	session->console->status = EXIT_FAILURE;
	return show_place(&script);
}
