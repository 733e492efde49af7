#include "sql/database.h"

static bool is_among(const char *name, const char *const *names)
{
	while (*names && sqlite3_stricmp(name, *names) != 0)
		names++;
	return *names;
}

static int refuse(struct tml_sql *sql, const char *what, const char *name, const char *remedy)
{
	tml_sql_fail(sql,
		     tml_error_new(TML_ERROR_QUERY, "%s%s is not allowed; %s", what, name, remedy));
	return SQLITE_DENY;
}

static int authorize_function(struct tml_sql *sql, const char *name)
{
	static const char *const forbidden[] = { "load_extension", "fts3_tokenizer", NULL };
	static const char *const arithmetic[] = { "abs",   "avg", "format", "printf",
						  "round", "sum", "total",  NULL };
	sql->statement.computes |= is_among(name, arithmetic);
	sql->statement.minds_wide |= sqlite3_stricmp(name, "signed") == 0;
	return is_among(name, forbidden) ? refuse(sql, "", name, "SQL here loads no code")
					 : SQLITE_OK;
}

/** The database itself is a scratch file, so a query may keep its own tables and views there. */
static int authorize(void *context, int action, const char *first, const char *second,
		     const char *database, const char *within)
{
	(void)database, (void)within;
	static const char *const pragmas[] = { "function_list", "table_info", "table_xinfo", NULL };
	struct tml_sql *sql = context;
	switch (action) {
	case SQLITE_ATTACH: // which VACUUM does too
	case SQLITE_DETACH:
		return refuse(sql, "opening another file", "",
			      "add inputs with --with, and save a result with 'tracemill export'");
	case SQLITE_PRAGMA:
		return is_among(first, pragmas) ? SQLITE_OK
						: refuse(sql, "PRAGMA ", first,
							 "only table_info, table_xinfo and "
							 "function_list are");
	case SQLITE_CREATE_VTABLE:
		return refuse(sql, "CREATE VIRTUAL TABLE", "", "use CREATE VIEW or CREATE TABLE");
	case SQLITE_CREATE_TRIGGER:
	case SQLITE_CREATE_TEMP_TRIGGER:
		return refuse(sql, "CREATE TRIGGER", "", "use CREATE VIEW or CREATE TABLE");
	case SQLITE_FUNCTION:
		return authorize_function(sql, second);
	default:
		return SQLITE_OK;
	}
}

struct tml_error *tml_sql_guard(struct tml_sql *sql)
{
	static const char *kept_modules[] = { "json_each", "json_tree", NULL };
	static const struct {
		int option, value;
	} settings[] = {
		{ SQLITE_DBCONFIG_DEFENSIVE, 1 },
		{ SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0 },
		{ SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0 },
		// Else a mistyped "name" would quietly be a string.
		{ SQLITE_DBCONFIG_DQS_DDL, 0 },
		{ SQLITE_DBCONFIG_DQS_DML, 0 },
	};
	int code = sqlite3_drop_modules(sql->db, kept_modules) |
		   sqlite3_set_authorizer(sql->db, authorize, sql);
	for (size_t i = 0; i < TML_COUNT(settings); i++)
		code |= sqlite3_db_config(sql->db, settings[i].option, settings[i].value, NULL);
	sqlite3_limit(sql->db, SQLITE_LIMIT_ATTACHED, 0);
	return code ? tml_sql_failure(sql, sql->db) : NULL;
}
