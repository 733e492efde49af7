#include <ctype.h>

#include "base/mishap.h"
#include "query/query.h"
#include "sql/catalog.h"
#include "sql/tokens.h"
#include "sql/values.h"

static struct tml_error *add_word(struct tml_sql_words *list, struct tml_text word)
{
	const char *copy = tml_arena_copy(&list->arena, word.data, word.size);
	return copy && tml_vec_push(&list->words, copy) ? NULL : tml_error_nomem();
}

/** Adds the first column of a query of ours, which takes @p argument unless that is NULL. */
static struct tml_error *add_selected(struct tml_sql *sql, const char *query, const char *argument,
				      struct tml_sql_words *list)
{
	TML_AUTO(tml_sql_drop_handle) sqlite3_stmt *handle = NULL;
	if (sqlite3_prepare_v2(sql->db, query, -1, &handle, NULL) ||
	    (argument && sqlite3_bind_text(handle, 1, argument, -1, SQLITE_STATIC)))
		return tml_sql_failure(sql, sql->db);
	int status;
	while ((status = sqlite3_step(handle)) == SQLITE_ROW)
		TML_TRY(add_word(list, tml_sql_text(sqlite3_column_value(handle, 0))));
	// A table that cannot be read has no columns.
	TML_TRY(tml_only_mishap(TML_TAKE(sql->error)));
	return status == SQLITE_NOMEM ? tml_error_nomem() : NULL;
}

static struct tml_error *add_tables(struct tml_sql *sql, struct tml_sql_words *list)
{
	tml_vec_each(relation, &sql->relations) {
		bool is_offered = true;
		if (!relation->class_name)
			TML_TRY(tml_probe(tml_table_check(relation->table, sql->source),
					  &is_offered));
		if (is_offered)
			TML_TRY(add_word(list, tml_text_of(relation->name)));
	}
	return add_selected(sql,
			    "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') UNION "
			    "SELECT name FROM sqlite_temp_schema WHERE type IN ('table', 'view')",
			    NULL, list);
}

static bool is_named(struct tml_text text, const char *name)
{
	for (struct tml_token token; (token = tml_token_take(&text)).kind != TML_TOKEN_END;) {
		if (tml_token_names(token, name))
			return true;
	}
	return false;
}

static struct tml_error *add_columns(struct tml_sql *sql, struct tml_text text,
				     struct tml_sql_words *list)
{
	TML_AUTO(tml_sql_words_deinit) struct tml_sql_words tables = { 0 };
	TML_TRY(add_tables(sql, &tables));
	tml_vec_each(table, &tables.words) {
		if (is_named(text, *table))
			TML_TRY(add_selected(sql, "SELECT name FROM pragma_table_xinfo(?)", *table,
					     list));
	}
	return NULL;
}

static struct tml_error *add_keywords(struct tml_sql_words *list)
{
	for (int i = 0; i < sqlite3_keyword_count(); i++) {
		const char *keyword;
		int size;
		char lower[32] = "";
		sqlite3_keyword_name(i, &keyword, &size);
		for (size_t j = 0; j < TML_MIN((size_t)size, sizeof(lower) - 1); j++)
			lower[j] = (char)tolower((unsigned char)keyword[j]);
		TML_TRY(add_word(list, tml_text_of(lower)));
	}
	return NULL;
}

struct tml_error *tml_sql_list_words(struct tml_sql *sql, unsigned kinds, struct tml_text text,
				     struct tml_sql_words *ret)
{
	if (kinds & TML_SQL_TABLES)
		TML_TRY(add_tables(sql, ret));
	if (kinds & TML_SQL_COLUMNS)
		TML_TRY(add_columns(sql, text, ret));
	if (kinds & TML_SQL_FUNCTIONS)
		TML_TRY(add_selected(sql, "SELECT name FROM pragma_function_list WHERE name > 'a'",
				     NULL, ret));
	return kinds & TML_SQL_KEYWORDS ? add_keywords(ret) : NULL;
}

static bool needs_quotes(const char *name)
{
	size_t size = 0;
	while (tml_is_word_character(name[size]))
		size++;
	return name[size] || !size || isdigit((unsigned char)*name) || *name == '$';
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct tml_error *add_matches(struct tml_sql *sql, unsigned kinds, const char *text,
				     struct tml_text start, struct tml_sql_words *ret)
{
	TML_AUTO(tml_sql_words_deinit) struct tml_sql_words known = { 0 };
	TML_TRY(tml_sql_list_words(sql, kinds, tml_text_of(text), &known));
	tml_vec_sort(&known.words, compare_words);
	TML_AUTO(tml_buf_deinit) struct tml_buf quoted = { 0 };
	tml_vec_each(word, &known.words) {
		if (sqlite3_strnicmp(*word, start.data, (int)start.size) != 0 ||
		    (word > known.words.data && strcmp(word[-1], *word) == 0))
			continue;
		quoted.size = 0;
		tml_put_quoted_name(&quoted, *word);
		TML_TRY(tml_buf_check(&quoted));
		TML_TRY(add_word(ret,
				 needs_quotes(*word) ? tml_buf_text(&quoted) : tml_text_of(*word)));
	}
	return NULL;
}

struct tml_error *tml_sql_complete(struct tml_sql *sql, const char *text, size_t offset,
				   size_t *ret_start, struct tml_sql_words *ret)
{
	size_t start = offset;
	while (start && tml_is_word_character(text[start - 1]))
		start--;
	*ret_start = start;
	struct tml_text rest = { text, start }, word = { text + start, offset - start };
	struct tml_token before = { 0 };
	for (struct tml_token token; (token = tml_token_take(&rest)).kind != TML_TOKEN_END;)
		before = token;
	// Each kind is tried only if those before it have no match, since they are likelier.
	bool wants_table = tml_token_is(before, "from") || tml_token_is(before, "join");
	if (!wants_table)
		TML_TRY(add_matches(sql, TML_SQL_COLUMNS, text, word, ret));
	if (!wants_table && !ret->words.count)
		TML_TRY(add_matches(sql, TML_SQL_FUNCTIONS | TML_SQL_KEYWORDS, text, word, ret));
	return ret->words.count ? NULL : add_matches(sql, TML_SQL_TABLES, text, word, ret);
}

void tml_sql_words_deinit(struct tml_sql_words *words)
{
	tml_vec_deinit(&words->words);
	tml_arena_deinit(&words->arena);
}
