#include "base/mishap.h"
#include "query/query.h"
#include "query/settle.h"
#include "sql/database.h"
#include "sql/tokens.h"
#include "sql/values.h"

enum {
	ROWS_AHEAD = 4096, // a result that streams is typed only if it is no longer
};

/** From 2001 on, as Unix time. No duration is so long. */
#define LEAST_SURE_TIME_NS INT64_C(1000000000000000000)

/** What a column's declaration or name promises. */
struct shape {
	enum tml_column_kind hint; // TML_COLUMN_MIXED if there is none
	bool is_declared, has_values;
};

struct result {
	struct tml_cursor cursor;
	struct tml_sql *sql;
	struct tml_error *mishap;   // while a row is made
	struct tml_column *columns; // TML_COLUMN_MIXED unless they turn out to have only nulls
	struct shape *shapes;
	struct tml_cell *row;
	struct tml_names names;
	struct tml_arena arena;
};

static enum tml_column_kind hint_of_word(struct tml_text word)
{
	static const char *const times[] = { "time_ns", "start_ns", "end_ns" };
	struct tml_token token = { TML_TOKEN_WORD, word };
	for (size_t i = 0; i < TML_COUNT(times); i++) {
		if (tml_token_is(token, times[i]))
			return TML_COLUMN_TIME;
	}
	if (tml_token_is(token, "histogram"))
		return TML_COLUMN_HISTOGRAM;
	bool is_ns = word.size > 3 && memcmp(word.data + word.size - 3, "_ns", 3) == 0;
	return is_ns ? TML_COLUMN_DURATION : TML_COLUMN_MIXED;
}

/** A column's name is its alias, or else its expression. We know FUNCTION([TABLE.]COLUMN...). */
static enum tml_column_kind hint_of_name(const char *name)
{
	struct tml_text rest = tml_text_of(name);
	struct tml_token function = tml_token_take(&rest), token = tml_token_take(&rest);
	if (token.kind == TML_TOKEN_END)
		return hint_of_word(function.text);
	if (!tml_token_is(token, "(") || strchr(name, ')') != name + strlen(name) - 1)
		return TML_COLUMN_MIXED;
	if (tml_token_is(function, "count"))
		return TML_COLUMN_COUNT;
	struct tml_token column;
	do {
		column = tml_token_take(&rest);
		token = tml_token_take(&rest);
	} while (tml_token_is(token, "."));
	enum tml_column_kind kind = hint_of_word(column.text);
	if (!tml_token_is(token, ")") && !tml_token_is(token, ","))
		return TML_COLUMN_MIXED;
	if (tml_token_is(function, "histogram") && kind == TML_COLUMN_DURATION)
		return TML_COLUMN_HISTOGRAM;
	static const char *const keep_unit[] = { "min", "max", "sum", "median", "percentile" };
	for (size_t i = 0; i < TML_COUNT(keep_unit); i++) {
		if (tml_token_is(function, keep_unit[i]))
			return kind;
	}
	return TML_COLUMN_MIXED;
}

static bool is_histogram(struct tml_text text)
{
	char next = ':';
	for (size_t i = 0, digits = 0; i < text.size; i++) {
		if (text.data[i] >= '0' && text.data[i] <= '9') {
			digits++;
			continue;
		}
		if (!digits || text.data[i] != next || i + 1 == text.size)
			return false;
		digits = 0;
		next = next == ':' ? ' ' : ':';
	}
	return next == ' ';
}

/** Whether a computed integer is surely a time, whatever it is called. */
static bool is_time(struct result *self, enum tml_column_kind hint, int64_t value)
{
	if (value < LEAST_SURE_TIME_NS)
		return false;
	struct tml_bounds bounds;
	bool has_bounds;
	tml_keep_first(&self->mishap,
		       tml_probe(tml_source_bounds(self->sql->source, &bounds), &has_bounds));
	return hint == TML_COLUMN_DURATION ||
	       (has_bounds && value >= bounds.first_ns && value <= bounds.last_ns);
}

static struct tml_cell integer_cell(struct result *self, const struct shape *shape,
				    enum tml_column_kind hint, int64_t value)
{
	enum tml_column_kind kind = TML_COLUMN_ID;
	if (hint == TML_COLUMN_TIME || (!shape->is_declared && is_time(self, hint, value)))
		kind = TML_COLUMN_TIME;
	else if (value >= 0 && (hint == TML_COLUMN_COUNT || hint == TML_COLUMN_DURATION))
		kind = hint;
	return tml_cell_as(kind, tml_cell_int(value));
}

static struct tml_cell text_cell(struct tml_rows *rows, enum tml_column_kind hint,
				 struct tml_text text)
{
	uint64_t wide;
	if (hint != TML_COLUMN_TEXT && tml_wide_parse(text, &wide))
		return tml_cell_as(hint == TML_COLUMN_DURATION ? hint : TML_COLUMN_COUNT,
				   tml_cell_uint(wide));
	bool is_drawn = hint == TML_COLUMN_HISTOGRAM && is_histogram(text);
	return tml_cell_as(is_drawn ? hint : TML_COLUMN_TEXT, tml_rows_copy(rows, text));
}

static enum tml_column_kind hint_of(const struct result *self, const struct shape *shape)
{
	return shape->hint == TML_COLUMN_AMOUNT ? self->sql->statement.amount_kind : shape->hint;
}

/** Its text is kept in @p rows. */
static struct tml_cell cell_of(struct result *self, const struct shape *shape, sqlite3_value *value,
			       struct tml_rows *rows)
{
	enum tml_column_kind hint = hint_of(self, shape);
	switch (sqlite3_value_type(value)) {
	case SQLITE_NULL:
		return TML_NULL_CELL;
	case SQLITE_INTEGER:
		return integer_cell(self, shape, hint, sqlite3_value_int64(value));
	case SQLITE_FLOAT:
		return tml_cell_as(tml_kind_is_real(hint) ? hint : TML_COLUMN_REAL,
				   tml_cell_real(sqlite3_value_double(value)));
	default:
		return text_cell(rows, hint, tml_sql_text(value));
	}
}

static struct tml_error *add_row(struct result *self, struct tml_rows *rows)
{
	for (size_t i = 0; i < rows->width; i++) {
		sqlite3_value *value = sqlite3_column_value(self->sql->statement.handle, (int)i);
		self->row[i] = cell_of(self, &self->shapes[i], value, rows);
		self->shapes[i].has_values |= self->row[i].present;
	}
	tml_rows_add(rows, self->row);
	return TML_TAKE(self->mishap);
}

/** A column with no value to be settled by is what it promised to be. */
static void finish(struct result *self)
{
	self->cursor.done = true;
	for (size_t i = 0; i < self->cursor.column_count; i++) {
		enum tml_column_kind hint = hint_of(self, &self->shapes[i]);
		if (!self->shapes[i].has_values)
			self->columns[i].kind =
				hint == TML_COLUMN_AMOUNT ? TML_COLUMN_NUMBER : hint;
	}
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct result *self = (struct result *)cursor;
	while (rows->count < TML_BATCH_ROWS && !rows->failed && !cursor->done) {
		bool has_row;
		TML_TRY(tml_sql_statement_step(self->sql, &has_row));
		if (has_row)
			TML_TRY(add_row(self, rows));
		else
			finish(self);
	}
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	struct result *self = (struct result *)cursor;
	tml_sql_statement_end(self->sql);
	tml_names_deinit(&self->names);
	tml_arena_deinit(&self->arena);
	free(self);
}

static struct tml_error *describe(struct result *self)
{
	sqlite3_stmt *handle = self->sql->statement.handle;
	size_t count = (size_t)sqlite3_column_count(handle);
	self->columns = tml_arena_array(&self->arena, count, sizeof(*self->columns));
	self->shapes = tml_arena_array(&self->arena, count, sizeof(*self->shapes));
	self->row = tml_arena_array(&self->arena, count, sizeof(*self->row));
	if (!self->columns || !self->shapes || !self->row)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++) {
		const char *name = sqlite3_column_name(handle, (int)i);
		if (!name)
			return tml_error_nomem();
		struct tml_column declared =
			tml_sql_column_of_type(sqlite3_column_decltype(handle, (int)i));
		self->columns[i] = (struct tml_column){ tml_names_claim(&self->names, name),
							TML_COLUMN_MIXED, declared.flags, NULL };
		if (!self->columns[i].name)
			return tml_error_nomem();
		bool is_declared = declared.kind != TML_COLUMN_MIXED;
		self->shapes[i] = (struct shape){ is_declared ? declared.kind : hint_of_name(name),
						  .is_declared = is_declared };
	}
	self->cursor.columns = self->columns;
	self->cursor.column_count = count;
	return NULL;
}

struct tml_error *tml_sql_result_open(struct tml_sql *sql, struct tml_cursor **ret)
{
	struct result *self = malloc(sizeof(*self));
	if (!self) {
		tml_sql_statement_end(sql);
		return tml_error_nomem();
	}
	*self = (struct result){ { .fill = fill, .destroy = destroy }, .sql = sql };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = &self->cursor;
	TML_TRY(describe(self));
	TML_TRY(tml_cursor_settle(&cursor,
				  sql->statement.script->streams ? ROWS_AHEAD : TML_NO_LIMIT,
				  &sql->source->options.monitor));
	*ret = TML_TAKE(cursor);
	return NULL;
}
