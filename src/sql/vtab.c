#include "sql/vtab.h"

#include "sql/lookup.h"
#include "sql/reading.h"
#include "sql/tokens.h"
#include "sql/values.h"

struct table {
	sqlite3_vtab base;
	struct tml_sql_relation *relation;
};

struct cursor {
	sqlite3_vtab_cursor base;
	struct tml_sql *sql;
	struct tml_sql_access *access;
	bool is_looking_up; // in the access's lookup, and not reading
	bool has_row;
	struct tml_sql_reading reading;
};

static struct tml_error *put_column(struct tml_buf *text, struct tml_names *names, const char *name,
				    const char *type)
{
	name = tml_names_claim(names, name);
	if (!name)
		return tml_error_nomem();
	tml_buf_puts(text, text->size ? ", " : "CREATE TABLE x(");
	tml_put_quoted_name(text, name);
	tml_buf_printf(text, " %s", type);
	return NULL;
}

static struct tml_error *declare(sqlite3 *db, struct tml_sql_relation *relation)
{
	TML_TRY(tml_sql_relation_describe(relation));
	int most = sqlite3_limit(db, SQLITE_LIMIT_COLUMN, -1);
	if (relation->column_count + relation->parameter_count > (size_t)most)
		return tml_error_new(TML_ERROR_QUERY,
				     "%s has more than SQLite's %d columns; read the fields of "
				     "events instead",
				     relation->name, most);
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	TML_AUTO(tml_names_deinit) struct tml_names names = { 0 };
	for (size_t i = 0; i < relation->column_count; i++)
		TML_TRY(put_column(&text, &names, relation->columns[i].name,
				   tml_sql_type(&relation->columns[i])));
	for (size_t i = 0; i < relation->parameter_count; i++)
		TML_TRY(put_column(&text, &names, tml_sql_parameter_names[relation->parameters[i]],
				   "HIDDEN"));
	tml_buf_putc(&text, ')');
	const char *declaration = tml_buf_string(&text);
	TML_TRY(tml_buf_check(&text));
	if (sqlite3_declare_vtab(db, declaration) || sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS))
		return tml_sql_failure(relation->sql, db);
	return NULL;
}

static int connect(sqlite3 *db, void *context, int count, const char *const *words,
		   sqlite3_vtab **ret, char **ret_message)
{
	(void)count, (void)words, (void)ret_message;
	struct tml_sql_relation *relation = context;
	int code = tml_sql_fail(relation->sql, declare(db, relation));
	if (code)
		return code;
	struct table *table = calloc(1, sizeof(*table));
	if (!table)
		return SQLITE_NOMEM;
	table->relation = relation;
	*ret = &table->base;
	return SQLITE_OK;
}

static int disconnect(sqlite3_vtab *table)
{
	free(table);
	return SQLITE_OK;
}

static int best_index(sqlite3_vtab *table, sqlite3_index_info *info)
{
	struct tml_sql_relation *relation = ((struct table *)table)->relation;
	bool is_possible = true;
	int code = tml_sql_fail(relation->sql, tml_sql_access_plan(relation, info, &is_possible));
	return code || is_possible ? code : SQLITE_CONSTRAINT;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **ret)
{
	struct cursor *self = calloc(1, sizeof(*self));
	if (!self)
		return SQLITE_NOMEM;
	self->sql = ((struct table *)table)->relation->sql;
	*ret = &self->base;
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
	struct cursor *self = (struct cursor *)cursor;
	tml_sql_reading_deinit(&self->reading);
	free(self);
	return SQLITE_OK;
}

/** Calls read the table until they have cost a pass between them. Then a copy is the better buy. */
static struct tml_error *start(struct cursor *self, sqlite3_value **values)
{
	struct tml_sql_access *access = self->access;
	struct tml_sql_reading *reading = &self->reading;
	tml_sql_reading_deinit(reading);
	TML_TRY(tml_sql_access_call(access, values));
	self->is_looking_up = access->passes >= 1;
	if (self->is_looking_up) {
		if (!access->lookup)
			TML_TRY(tml_sql_lookup_create(access, values, &access->lookup));
		TML_TRY(tml_sql_lookup_seek(access->lookup, values));
		return tml_sql_lookup_next(access->lookup, &self->has_row);
	}
	reading->access = access;
	TML_TRY(tml_sql_pushdown_init(&reading->pushdown, access, values, false));
	access->passes += reading->pushdown.is_empty ? 0 : reading->pushdown.share;
	TML_TRY(tml_sql_reading_start(reading, true));
	self->has_row = reading->row;
	return NULL;
}

static int filter(sqlite3_vtab_cursor *cursor, int number, const char *text, int count,
		  sqlite3_value **values)
{
	(void)text, (void)count;
	struct cursor *self = (struct cursor *)cursor;
	self->access = self->sql->statement.accesses.data[number];
	return tml_sql_fail(self->sql, start(self, values));
}

static int next(sqlite3_vtab_cursor *cursor)
{
	struct cursor *self = (struct cursor *)cursor;
	if (self->is_looking_up)
		return tml_sql_fail(self->sql,
				    tml_sql_lookup_next(self->access->lookup, &self->has_row));
	struct tml_error *err = tml_sql_reading_advance(&self->reading);
	self->has_row = self->reading.row;
	if (!self->has_row) // its buffers and threads are not needed while SQLite sorts
		tml_sql_reading_deinit(&self->reading);
	return err ? tml_sql_fail(self->sql, err) : SQLITE_OK;
}

static int has_ended(sqlite3_vtab_cursor *cursor)
{
	return !((struct cursor *)cursor)->has_row;
}

static int yield_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int index)
{
	const struct cursor *self = (struct cursor *)cursor;
	if (!self->has_row)
		return SQLITE_OK;
	const struct tml_sql_access *access = self->access;
	size_t column = (size_t)index, count = access->relation->column_count;
	if (column >= count) {
		tml_vec_each(term, &access->terms) {
			if (term->test == TML_SQL_ARGUMENT && term->column == column - count)
				sqlite3_result_value(context, term->value);
		}
	} else if (self->is_looking_up) {
		sqlite3_result_value(context, tml_sql_lookup_value(access->lookup, column));
	} else {
		struct tml_cell cell = tml_sql_reading_cell(&self->reading, column);
		tml_sql_yield(context, cell.kind, &cell);
	}
	return SQLITE_OK;
}

static int yield_row_number(sqlite3_vtab_cursor *cursor, sqlite3_int64 *ret)
{
	const struct cursor *self = (struct cursor *)cursor;
	if (!self->sql->statement.numbers_rows)
		return tml_sql_fail(self->sql,
				    tml_error_new(TML_ERROR_QUERY,
						  "this SQLite asks for rowids unannounced; write "
						  "the query without rowid, OR and RIGHT JOIN"));
	*ret = self->is_looking_up ? tml_sql_lookup_row_number(self->access->lookup)
				   : self->reading.row_number;
	return SQLITE_OK;
}

struct tml_error *tml_sql_add_tables(struct tml_sql *sql)
{
	// With no xCreate, a module is itself a table of its name. With no xUpdate, it is
	// read-only.
	static const sqlite3_module module = {
		.xConnect = connect,
		.xDisconnect = disconnect,
		.xBestIndex = best_index,
		.xOpen = open_cursor,
		.xClose = close_cursor,
		.xFilter = filter,
		.xNext = next,
		.xEof = has_ended,
		.xColumn = yield_column,
		.xRowid = yield_row_number,
	};
	TML_TRY(tml_sql_catalog_init(sql));
	tml_vec_each(relation, &sql->relations) {
		if (sqlite3_create_module(sql->db, relation->name, &module, relation))
			return tml_sql_failure(sql, sql->db);
	}
	return NULL;
}
