#include "sql/sql.h"

#include <assert.h>

#include "kernel/tables.h"
#include "query/query.h"
#include "sql/catalog.h"
#include "sql/tokens.h"
#include "sql/vtab.h"

enum {
	STEPS_BETWEEN_CHECKS = 10000
};

int tml_sql_fail(struct tml_sql *sql, struct tml_error *err)
{
	if (!err)
		return SQLITE_OK;
	if (sql->error)
		tml_error_destroy(err);
	else
		sql->error = err;
	return SQLITE_ERROR;
}

struct tml_error *tml_sql_state_index(struct tml_sql *sql, struct tml_state_index **ret)
{
	*ret = &sql->state_index;
	if (sql->state_index.history)
		return NULL;
	TML_TRY(tml_table_check(&tml_state_table, sql->source));
	struct tml_error *err = tml_state_index_open(*ret, sql->source, &tml_state_part);
	if (err) {
		tml_state_index_close(*ret);
		sql->state_index = (struct tml_state_index){ 0 };
	}
	return err;
}

static int is_cancelled(void *context)
{
	const atomic_bool *cancel = ((struct tml_sql *)context)->source->options.monitor.cancel;
	return cancel && *cancel;
}

struct tml_error *tml_sql_connect(struct tml_sql *sql, sqlite3 **ret)
{
	// With no name, it has a file only once it outgrows its cache, and that is unlinked at
	// once.
	if (sqlite3_open_v2("", ret, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ||
	    sqlite3_exec(*ret, "PRAGMA temp_store = FILE; PRAGMA secure_delete = OFF", NULL, NULL,
			 NULL))
		return tml_sql_failure(sql, *ret);
	sqlite3_progress_handler(*ret, STEPS_BETWEEN_CHECKS, is_cancelled, sql);
	return NULL;
}

struct tml_error *tml_sql_open(struct tml_source *source, const struct tml_request *request,
			       struct tml_sql **ret)
{
	assert(!tml_source_is_live(source));
	TML_AUTO(tml_sql_drop) struct tml_sql *sql = calloc(1, sizeof(*sql));
	if (!sql)
		return tml_error_nomem();
	sql->source = source;
	sql->request = request ? *request : TML_WHOLE_TABLE.request;
	sql->request.nests_as_json = true; // whatever the output, so that ->> can read it
	TML_TRY(tml_sql_connect(sql, &sql->db));
	TML_TRY(tml_sql_guard(sql));
	TML_TRY(tml_sql_add_tables(sql));
	TML_TRY(tml_sql_add_functions(sql));
	TML_TRY(tml_sql_add_aggregates(sql));
	*ret = TML_TAKE(sql);
	return NULL;
}

void tml_sql_close(struct tml_sql *sql)
{
	if (!sql)
		return;
	tml_sql_statement_end(sql);
	sqlite3_close(sql->db);
	tml_state_index_close(&sql->state_index);
	tml_vec_deinit(&sql->relations);
	tml_names_deinit(&sql->relation_names);
	tml_arena_deinit(&sql->arena);
	free(sql);
}

bool tml_sql_is_empty(const char *text)
{
	struct tml_text rest = tml_text_of(text);
	struct tml_token token;
	do {
		token = tml_token_take(&rest);
	} while (tml_token_is(token, ";"));
	return token.kind == TML_TOKEN_END;
}

struct tml_error *tml_sql_next(struct tml_sql *sql, struct tml_sql_script *script,
			       struct tml_cursor **ret)
{
	assert(!sql->statement.handle);
	*ret = NULL;
	for (;;) {
		struct tml_error *err = tml_sql_statement_begin(sql, script);
		sqlite3_stmt *handle = sql->statement.handle;
		if (!err && handle && sqlite3_column_count(handle))
			return tml_sql_result_open(sql, ret);
		bool has_row;
		if (!err && handle)
			err = tml_sql_statement_step(sql, &has_row);
		tml_sql_statement_end(sql);
		if (err || !handle)
			return err;
	}
}

/** A result that owns its database and its script. */
struct lone_result {
	struct tml_cursor cursor;
	struct tml_sql *sql;
	struct tml_sql_script script;
	struct tml_cursor *result;
	char text[];
};

static struct tml_error *fill_lone(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct tml_error *err = tml_cursor_next(((struct lone_result *)cursor)->result, rows);
	cursor->done = !rows->count;
	return err;
}

static void destroy_lone(struct tml_cursor *cursor)
{
	struct lone_result *self = (struct lone_result *)cursor;
	tml_cursor_close(self->result);
	tml_sql_close(self->sql);
	free(self);
}

struct tml_error *tml_sql_run(struct tml_source *source, const struct tml_request *request,
			      const char *text, struct tml_cursor **ret)
{
	size_t size = strlen(text) + 1;
	struct lone_result *self = calloc(1, sizeof(*self) + size);
	if (!self)
		return tml_error_nomem();
	self->cursor = (struct tml_cursor){ .fill = fill_lone, .destroy = destroy_lone };
	self->script = (struct tml_sql_script){ "query", .text = memcpy(self->text, text, size) };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = &self->cursor;
	TML_TRY(tml_sql_open(source, request, &self->sql));
	TML_TRY(tml_sql_next(self->sql, &self->script, &self->result));
	if (!self->result || !tml_sql_is_empty(self->text + self->script.offset))
		return tml_error_new(TML_ERROR_QUERY,
				     "query: it must have one result; end it with its only SELECT");
	cursor->columns = self->result->columns;
	cursor->column_count = self->result->column_count;
	*ret = TML_TAKE(cursor);
	return NULL;
}

bool tml_sql_is_complete(const char *text)
{
	return tml_sql_is_empty(text) || sqlite3_complete(text);
}
