#include <ctype.h>

#include "base/file.h"
#include "base/suggest.h"
#include "sql/database.h"
#include "sql/tokens.h"

enum {
	MAX_SEARCHED_BYTES = 1 << 16 // of a statement, for the name of each table
};

struct tml_error *tml_sql_failure(struct tml_sql *sql, sqlite3 *db)
{
	if (sql->error)
		return TML_TAKE(sql->error);
	switch (sqlite3_errcode(db)) {
	case SQLITE_NOMEM:
		return tml_error_nomem();
	case SQLITE_INTERRUPT:
		return tml_error_new(TML_ERROR_CANCELLED, "cancelled");
	case SQLITE_FULL:
	case SQLITE_IOERR:
	case SQLITE_CANTOPEN:
		return tml_error_new(TML_ERROR_OS,
				     TML_SCRATCH_NAME ": %s; set TMPDIR to a folder with room",
				     sqlite3_errmsg(db));
	default:
		return tml_error_new(TML_ERROR_QUERY, "%s", sqlite3_errmsg(db));
	}
}

struct tml_error *tml_sql_blame(struct tml_sql_script *script, size_t offset, struct tml_error *err)
{
	size_t line = 1, column = 1;
	for (size_t i = 0; i < offset; i++) {
		bool ends_line = script->text[i] == '\n';
		line += ends_line;
		column = ends_line ? 1 : column + ((script->text[i] & 0xc0) != 0x80);
	}
	script->offset = offset;
	script->is_blamed = true;
	// Whatever is wrong within a query, the command line was right.
	struct tml_error *placed =
		tml_error_new(TML_ERROR_QUERY, "%s: line %zu, column %zu: %s", script->name, line,
			      column, tml_error_message(err));
	tml_error_destroy(err);
	return placed;
}

/** How SQLite says that it does not know a name. */
static const struct unknown {
	const char *message;
	enum tml_sql_word_kind kind;
	const char *remedy;
} unknowns[] = {
	{ "no such table: ", TML_SQL_TABLES,
	  "'tracemill tables' and 'tracemill report event-counts' list them, with _ for - and :" },
	{ "no such column: ", TML_SQL_COLUMNS,
	  "PRAGMA table_info(TABLE) lists them, and text goes in single quotes" },
	{ "no such function: ", TML_SQL_FUNCTIONS, "PRAGMA function_list lists them" },
};

/** The offset in @p text of the first token that is @p name, or else 0. */
static size_t find_name(struct tml_text text, const char *name)
{
	struct tml_text rest = text;
	for (struct tml_token token; (token = tml_token_take(&rest)).kind != TML_TOKEN_END;) {
		if (tml_token_names(token, name))
			return (size_t)(token.text.data - text.data);
	}
	return 0;
}

static struct tml_error *suggest(struct tml_sql *sql, struct tml_error *err, const char *typed,
				 enum tml_sql_word_kind kind, const char *remedy)
{
	const struct tml_sql_statement *statement = &sql->statement;
	struct tml_text text = { statement->script->text + statement->start,
				 TML_MIN(statement->end - statement->start, MAX_SEARCHED_BYTES) };
	TML_AUTO(tml_sql_words_deinit) struct tml_sql_words known = { 0 };
	tml_error_destroy(tml_sql_list_words(sql, kind, text, &known)); // there is a worse one
	struct tml_suggestion suggestion = { .typed = typed };
	tml_vec_each(word, &known.words) {
		if (sqlite3_stricmp(*word, typed) != 0)
			tml_suggestion_offer(&suggestion, *word);
	}
	return suggestion.best || remedy ? tml_suggestion_add(&suggestion, err, remedy) : err;
}

/** A syntax error is at a mistyped keyword, or just after one that passed for an alias. */
static struct tml_error *explain_syntax(struct tml_sql *sql, struct tml_error *err,
					struct tml_text text, size_t offset)
{
	struct tml_text rest = text;
	struct tml_token before = { 0 }, token = tml_token_take(&rest);
	while (token.kind != TML_TOKEN_END && token.text.data < text.data + offset) {
		before = token;
		token = tml_token_take(&rest);
	}
	if ((tml_token_is(token, "-") || tml_token_is(token, ":")) && before.kind == TML_TOKEN_WORD)
		return tml_error_suffix(err, "; in a name, write _ for - and :");
	const struct tml_token suspects[] = { token, before };
	for (size_t i = 0; i < TML_COUNT(suspects); i++) {
		struct tml_text word = suspects[i].text;
		char lower[32] = "";
		if (suspects[i].kind != TML_TOKEN_WORD || word.size < 4 ||
		    word.size >= sizeof(lower) || sqlite3_keyword_check(word.data, (int)word.size))
			continue;
		for (size_t j = 0; j < word.size; j++)
			lower[j] = (char)tolower((unsigned char)word.data[j]);
		size_t size = strlen(tml_error_message(err));
		err = suggest(sql, err, lower, TML_SQL_KEYWORDS, NULL);
		if (strlen(tml_error_message(err)) != size)
			break;
	}
	return err;
}

/** Text from a web page or a word processor has signs that SQLite takes for letters. */
static const char *find_lookalike(struct tml_text text, const char **ret_name)
{
	static const struct {
		const char *bytes, *name;
	} lookalikes[] = {
		{ "\u00a0", "a no-break space" }, { "\u200b", "a space of no width" },
		{ "\u2018", "a curly quote" },	  { "\u2019", "a curly quote" },
		{ "\u201c", "a curly quote" },	  { "\u201d", "a curly quote" },
	};
	for (struct tml_token token; (token = tml_token_take(&text)).kind != TML_TOKEN_END;) {
		if (token.kind != TML_TOKEN_WORD && token.kind != TML_TOKEN_NUMBER)
			continue;
		for (size_t i = 0; i < TML_COUNT(lookalikes); i++) {
			const char *found =
				memmem(token.text.data, token.text.size, lookalikes[i].bytes,
				       strlen(lookalikes[i].bytes));
			*ret_name = lookalikes[i].name;
			if (found)
				return found;
		}
	}
	return NULL;
}

struct tml_error *tml_sql_explain_failure(struct tml_sql *sql)
{
	const struct tml_sql_statement *statement = &sql->statement;
	struct tml_text text = { statement->script->text + statement->start,
				 statement->end - statement->start };
	int place = sqlite3_error_offset(sql->db);
	size_t offset = place < 0 ? 0 : TML_MIN((size_t)place, text.size);
	struct tml_error *err = tml_sql_failure(sql, sql->db);
	if (tml_error_code(err) != TML_ERROR_QUERY && tml_error_code(err) != TML_ERROR_USAGE)
		return err;
	const char *sign, *lookalike = find_lookalike(text, &sign);
	if (lookalike && !statement->handle)
		return tml_sql_blame(statement->script,
				     (size_t)(lookalike - statement->script->text),
				     tml_error_suffix(err, "; this is %s, so type it again", sign));
	TML_AUTO_FREE char *message = strdup(tml_error_message(err));
	if (!message)
		return err;
	if (strcmp(message, "incomplete input") == 0)
		offset = text.size;
	else if (tml_has_suffix(message, "syntax error"))
		err = explain_syntax(sql, err, text, offset);
	else if (tml_has_suffix(message, "may not be modified"))
		err = tml_error_suffix(err, "; make a copy with CREATE TABLE name AS SELECT");
	for (const struct unknown *unknown = unknowns; unknown < unknowns + TML_COUNT(unknowns);
	     unknown++) {
		const char *name = tml_after_prefix(message, unknown->message);
		if (!name)
			continue;
		name = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
		if (place < 0)
			offset = find_name(text, name);
		err = suggest(sql, err, name, unknown->kind, unknown->remedy);
	}
	return tml_sql_blame(statement->script, statement->start + offset, err);
}
