/** SQL over the tables of a source. It prints nothing, and writes only scratch files. */
#pragma once

#include "model/request.h"
#include "model/source.h"
#include "model/table.h"

/** A source as a database. Use it from one thread at a time, and for one result at a time. */
struct tml_sql;

/** Statements, with `;` between them. Zero the members that you do not set. */
struct tml_sql_script {
	const char *name; /**< For messages: a path, say. */
	const char *text;
	/**
	 * Yield rows before the last is known. The columns of a long result are then
	 * TML_COLUMN_MIXED. Otherwise it goes to a scratch file first, so that they can be typed.
	 */
	bool streams;

	size_t size;	/**< Of `text`, once that is measured. */
	size_t offset;	/**< Of what has yet to run; after an error, of the place to blame. */
	bool has_limit; /**< Whether the statement that ran last says how many rows it wants. */
	bool is_blamed; /**< Whether the last error was in the text, and not in the source. */
};

/**
 * Reads nothing yet. Warnings and progress go to the source's monitor, which can also cancel.
 * @param source Not live. It outlives the database.
 * @param request What every table is asked for, or NULL for all. What it points to outlives the
 *	database.
 */
struct tml_error *tml_sql_open(struct tml_source *source, const struct tml_request *request,
			       struct tml_sql **ret);

/** Close its result first. Accepts NULL. */
void tml_sql_close(struct tml_sql *sql);

static inline void tml_sql_drop(struct tml_sql **sql)
{
	tml_sql_close(*sql);
}

/**
 * Runs @p script up to and including the next statement that has a result. A table's column keeps
 * its kind, and the others get the kind that their values and names suggest. Names are unique.
 * A wrong statement is TML_ERROR_QUERY, and the database stays usable.
 * @param script It outlives the cursor.
 * @param[out] ret NULL at the script's end. Release it with tml_cursor_close().
 */
struct tml_error *tml_sql_next(struct tml_sql *sql, struct tml_sql_script *script,
			       struct tml_cursor **ret);

/** All of that in one call, for a @p text whose last statement, and no other, has a result. */
struct tml_error *tml_sql_run(struct tml_source *source, const struct tml_request *request,
			      const char *text, struct tml_cursor **ret);

/** Whether @p text holds no statement. */
bool tml_sql_is_empty(const char *text);

/** Whether it is empty, or ends with a whole statement and its `;`. */
bool tml_sql_is_complete(const char *text);

/** A zeroed list is empty. */
struct tml_sql_words {
	TML_VEC(const char *) words; /**< Sorted, each once, and quoted where SQL needs that. */
	struct tml_arena arena;
};

/**
 * Lists what the word that ends at @p offset of @p text could become: a table after FROM or JOIN,
 * and else a column of the tables in @p text, a function or a keyword.
 * @param[out] ret_start Where that word starts.
 * @param[out] ret Release it, whatever the result.
 */
struct tml_error *tml_sql_complete(struct tml_sql *sql, const char *text, size_t offset,
				   size_t *ret_start, struct tml_sql_words *ret);

void tml_sql_words_deinit(struct tml_sql_words *words);
