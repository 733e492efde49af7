/** What the files of this folder share. */
#pragma once

#include <sqlite3.h>

#include "kernel/index.h"
#include "model/names.h"
#include "sql/sql.h"

struct tml_sql_access;
struct tml_sql_relation;

/** What is known of the one statement that is being prepared or run. */
struct tml_sql_statement {
	sqlite3_stmt *handle;
	struct tml_sql_script *script;
	size_t start, end; /**< In the script's text. */
	/** Every way to read a table that SQLite was offered. */
	TML_VEC(struct tml_sql_access *) accesses;
	/** It tells rows apart by their numbers, so each must have the same one in every reading.
	 */
	bool numbers_rows;
	bool has_outer_join;	 /**< Or may have. */
	bool computes;		 /**< It has arithmetic, which is not exact on wide integers. */
	bool minds_wide;	 /**< It calls signed(). */
	const char *wide_column; /**< The first in which it met a wide integer, or NULL. */
	/** What TML_COLUMN_AMOUNT has stood for. It stays that until an amount is read. */
	enum tml_column_kind amount_kind;
};

struct tml_sql {
	sqlite3 *db;
	struct tml_source *source;
	struct tml_request request;
	TML_VEC(struct tml_sql_relation)
	relations; /**< It does not grow once they are registered. */
	struct tml_names relation_names;
	struct tml_state_index state_index; /**< Opened on first need. */
	struct tml_sql_statement statement;
	struct tml_error *error; /**< The true cause, when SQLite fails because we told it to. */
	struct tml_arena arena;
};

/** Consumes @p err, which may be NULL, and keeps it for later. Returns what to tell SQLite. */
int tml_sql_fail(struct tml_sql *sql, struct tml_error *err);

/** The index of the kernel's state, which all tables and functions share. */
struct tml_error *tml_sql_state_index(struct tml_sql *sql, struct tml_state_index **ret);

/** Opens a database in a scratch file, which obeys the monitor's `cancel`. Close it in any case. */
struct tml_error *tml_sql_connect(struct tml_sql *sql, sqlite3 **ret);

/** Why a call on @p db has failed, with no place. */
TML_NEW_ERROR struct tml_error *tml_sql_failure(struct tml_sql *sql, sqlite3 *db);

/** The same for the statement at hand, with its place and a remedy. See errors.c. */
TML_NEW_ERROR struct tml_error *tml_sql_explain_failure(struct tml_sql *sql);

/** An error at @p offset of @p script. */
TML_NEW_ERROR struct tml_error *tml_sql_blame(struct tml_sql_script *script, size_t offset,
					      struct tml_error *err);

/** Prepares the script's next statement. Its `handle` stays NULL if there is none. */
struct tml_error *tml_sql_statement_begin(struct tml_sql *sql, struct tml_sql_script *script);

/** Runs it up to its next row, if it has one. */
struct tml_error *tml_sql_statement_step(struct tml_sql *sql, bool *ret_has_row);

/** Call it whether or not the statement began well. */
void tml_sql_statement_end(struct tml_sql *sql);

/** Takes over the statement at hand, even if it fails. */
struct tml_error *tml_sql_result_open(struct tml_sql *sql, struct tml_cursor **ret);

/** Forbids all that could reach a file. */
struct tml_error *tml_sql_guard(struct tml_sql *sql);

struct tml_error *tml_sql_add_functions(struct tml_sql *sql);
struct tml_error *tml_sql_add_aggregates(struct tml_sql *sql);

enum tml_sql_word_kind {
	TML_SQL_TABLES = 1 << 0,
	TML_SQL_COLUMNS = 1 << 1, /**< Of the tables that a text names. */
	TML_SQL_FUNCTIONS = 1 << 2,
	TML_SQL_KEYWORDS = 1 << 3,
};

/** Appends the names of some @p kinds to @p ret: bare, and in no order. */
struct tml_error *tml_sql_list_words(struct tml_sql *sql, unsigned kinds, struct tml_text text,
				     struct tml_sql_words *ret);

static inline void tml_sql_drop_handle(sqlite3_stmt **handle)
{
	sqlite3_finalize(*handle);
}
