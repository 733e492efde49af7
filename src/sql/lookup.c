#include "sql/lookup.h"

#include "sql/reading.h"
#include "sql/values.h"

// The copy is a table t. Column N of the relation is cN. For a term I of equality on anything but
// integers, kI has the same as a number where it reads as one: that finds all rows that could be
// equal, whatever the other side's affinity.
//
// An index cannot bound both ends of an interval. So intervals fall in tiers by their length, and
// within a tier those that end after some time cannot start long before it.

enum {
	TIER_BITS = 3, // each tier's intervals are up to 8 times longer than the last one's
	NO_TERM = -1,
};

struct tml_sql_lookup {
	const struct tml_sql_access *access;
	struct tml_sql *sql;
	sqlite3 *db;
	sqlite3_stmt *select;
	int *places; // of each used column in that
	/** If they bound an interval: the terms for its latest start and for its earliest end. */
	int start_term, end_term;
	uint32_t tiers; // a bit for each that has rows
	struct tml_buf text;
};

static bool is_key(const struct tml_sql_term *term)
{
	return term->varies && term->test != TML_SQL_GLOB;
}

static const struct tml_column *column_of(const struct tml_sql_lookup *self,
					  const struct tml_sql_term *term)
{
	return &self->access->relation->columns[term->column];
}

static bool has_own_key(const struct tml_sql_lookup *self, const struct tml_sql_term *term)
{
	return is_key(term) && !tml_sql_kind_has_ranges(column_of(self, term)->kind);
}

static void put_key(struct tml_sql_lookup *self, const struct tml_sql_term *term)
{
	if (has_own_key(self, term))
		tml_buf_printf(&self->text, "k%td", term - self->access->terms.data);
	else
		tml_buf_printf(&self->text, "c%zu", term->column);
}

static int find_term(const struct tml_sql_lookup *self, const char *name, enum tml_sql_test test)
{
	tml_vec_each(term, &self->access->terms) {
		if (is_key(term) && term->test == test &&
		    strcmp(column_of(self, term)->name, name) == 0)
			return (int)(term - self->access->terms.data);
	}
	return NO_TERM;
}

static bool has_tiers(const struct tml_sql_lookup *self)
{
	return self->start_term != NO_TERM && self->end_term != NO_TERM;
}

/** Prepares the text, and empties it. */
static struct tml_error *prepare(struct tml_sql_lookup *self, sqlite3_stmt **ret)
{
	const char *text = tml_buf_string(&self->text);
	TML_TRY(tml_buf_check(&self->text));
	self->text.size = 0;
	return sqlite3_prepare_v2(self->db, text, -1, ret, NULL)
		       ? tml_sql_failure(self->sql, self->db)
		       : NULL;
}

static struct tml_error *execute(struct tml_sql_lookup *self)
{
	TML_AUTO(tml_sql_drop_handle) sqlite3_stmt *handle = NULL;
	TML_TRY(prepare(self, &handle));
	return sqlite3_step(handle) == SQLITE_DONE ? NULL : tml_sql_failure(self->sql, self->db);
}

static struct tml_error *create_table(struct tml_sql_lookup *self, sqlite3_stmt **ret_insert)
{
	const struct tml_sql_access *access = self->access;
	size_t count = access->used.count;
	tml_buf_puts(&self->text, "BEGIN");
	TML_TRY(execute(self));
	tml_buf_puts(&self->text, "CREATE TABLE t(n INTEGER PRIMARY KEY, tier INTEGER");
	tml_vec_each(column, &access->used)
		tml_buf_printf(&self->text, ", c%zu %s", *column,
			       tml_sql_type(&access->relation->columns[*column]));
	tml_vec_each(term, &access->terms) {
		if (has_own_key(self, term))
			tml_buf_printf(&self->text, ", k%td NUMERIC", term - access->terms.data);
	}
	tml_buf_putc(&self->text, ')');
	TML_TRY(execute(self));

	tml_buf_puts(&self->text, "INSERT INTO t VALUES (?1, ?2");
	for (size_t i = 0; i < count; i++)
		tml_buf_printf(&self->text, ", ?%zu", i + 3);
	tml_vec_each(term, &access->terms) {
		if (has_own_key(self, term))
			tml_buf_printf(&self->text, ", ?%d", self->places[term->column] + 2);
	}
	tml_buf_putc(&self->text, ')');
	return prepare(self, ret_insert);
}

/** The intervals of tier T are shorter than 2 to the power of T * TIER_BITS. */
static int tier_of(struct tml_sql_lookup *self, const struct tml_sql_reading *reading)
{
	if (!has_tiers(self))
		return 0;
	const struct tml_sql_term *terms = self->access->terms.data;
	struct tml_cell start = tml_sql_reading_cell(reading, terms[self->start_term].column);
	struct tml_cell end = tml_sql_reading_cell(reading, terms[self->end_term].column);
	int tier = 0;
	if (start.present && end.present && start.i < end.i)
		tier = (64 - __builtin_clzll(tml_elapsed(start.i, end.i)) + TIER_BITS - 1) /
		       TIER_BITS;
	self->tiers |= 1U << tier;
	return tier;
}

static struct tml_error *copy_rows(struct tml_sql_lookup *self, sqlite3_value **values)
{
	TML_AUTO(tml_sql_drop_handle) sqlite3_stmt *insert = NULL;
	TML_TRY(create_table(self, &insert));
	TML_AUTO(tml_sql_reading_deinit)
	struct tml_sql_reading reading = { .access = self->access };
	TML_TRY(tml_sql_pushdown_init(&reading.pushdown, self->access, values, true));
	TML_TRY(tml_sql_reading_start(&reading, false));
	while (reading.row) {
		int code = sqlite3_bind_int64(insert, 1, reading.row_number) |
			   sqlite3_bind_int(insert, 2, tier_of(self, &reading));
		tml_vec_each(column, &self->access->used) {
			struct tml_cell cell = tml_sql_reading_cell(&reading, *column);
			code |= tml_sql_bind(insert, self->places[*column] + 2, cell.kind, &cell);
		}
		if (code || sqlite3_step(insert) != SQLITE_DONE)
			return tml_sql_failure(self->sql, self->db);
		sqlite3_reset(insert);
		TML_TRY(tml_sql_reading_advance(&reading));
	}
	return NULL;
}

/** Of the terms that are ranges, the one for the index: at best, one whose column has two. */
static const struct tml_sql_term *choose_range(const struct tml_sql_lookup *self)
{
	if (has_tiers(self))
		return &self->access->terms.data[self->start_term];
	const struct tml_sql_term *best = NULL;
	tml_vec_each(term, &self->access->terms) {
		if (!is_key(term) || term->test == TML_SQL_EQUAL)
			continue;
		enum tml_sql_test other =
			term->test == TML_SQL_AT_MOST ? TML_SQL_AT_LEAST : TML_SQL_AT_MOST;
		if (find_term(self, column_of(self, term)->name, other) != NO_TERM)
			return term;
		best = best ? best : term;
	}
	return best;
}

static struct tml_error *create_index(struct tml_sql_lookup *self)
{
	tml_buf_puts(&self->text, "CREATE INDEX i ON t(tier");
	tml_vec_each(term, &self->access->terms) {
		if (is_key(term) && term->test == TML_SQL_EQUAL) {
			tml_buf_puts(&self->text, ", ");
			put_key(self, term);
		}
	}
	const struct tml_sql_term *range = choose_range(self);
	if (range)
		tml_buf_printf(&self->text, ", c%zu", range->column);
	tml_buf_putc(&self->text, ')');
	return execute(self);
}

/** The parameter after the terms' is the earliest end as an integer, or the least there is. */
static void put_tiers(struct tml_sql_lookup *self)
{
	const struct tml_sql_access *access = self->access;
	tml_buf_puts(&self->text, "(VALUES (-1, 0)");
	for (int tier = 0; self->tiers >> tier; tier++) {
		int bits = tier * TIER_BITS;
		if (self->tiers >> tier & 1 && bits < 62)
			tml_buf_printf(&self->text, ", (%d, %lld)", tier, 1LL << bits);
		else if (self->tiers >> tier & 1)
			tml_buf_printf(&self->text, ", (%d, 1e30)", tier);
	}
	tml_buf_printf(
		&self->text,
		") CROSS JOIN t INDEXED BY i WHERE tier = column1 AND c%zu >= ?%zu - column2",
		access->terms.data[self->start_term].column, access->terms.count + 1);
}

static struct tml_error *prepare_select(struct tml_sql_lookup *self)
{
	static const char *const signs[] = {
		[TML_SQL_EQUAL] = "=", [TML_SQL_AT_LEAST] = ">=", [TML_SQL_AT_MOST] = "<="
	};
	const struct tml_sql_access *access = self->access;
	tml_buf_puts(&self->text, "SELECT n");
	tml_vec_each(column, &access->used)
		tml_buf_printf(&self->text, ", c%zu", *column);
	tml_buf_puts(&self->text, " FROM ");
	if (has_tiers(self))
		put_tiers(self);
	else
		tml_buf_puts(&self->text, "t INDEXED BY i WHERE tier = 0");
	tml_vec_each(term, &access->terms) {
		if (!is_key(term))
			continue;
		tml_buf_puts(&self->text, " AND ");
		put_key(self, term);
		tml_buf_printf(&self->text, " %s ?%td", signs[term->test],
			       term - access->terms.data + 1);
	}
	if (access->order.count) {
		tml_buf_puts(&self->text, " ORDER BY ");
		tml_vec_each(column, &access->order)
			tml_buf_printf(&self->text, "c%zu, ", *column);
		tml_buf_putc(&self->text, 'n');
	}
	return prepare(self, &self->select);
}

static void drop_lookup(struct tml_sql_lookup **lookup)
{
	tml_sql_lookup_destroy(*lookup);
}

struct tml_error *tml_sql_lookup_create(const struct tml_sql_access *access, sqlite3_value **values,
					struct tml_sql_lookup **ret)
{
	TML_AUTO(drop_lookup) struct tml_sql_lookup *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	self->access = access;
	self->sql = access->relation->sql;
	self->places = calloc(access->relation->column_count, sizeof(*self->places));
	if (!self->places)
		return tml_error_nomem();
	for (size_t i = 0; i < access->used.count; i++)
		self->places[access->used.data[i]] = (int)i + 1;
	self->start_term = find_term(self, "start_ns", TML_SQL_AT_MOST);
	self->end_term = find_term(self, "end_ns", TML_SQL_AT_LEAST);
	TML_TRY(tml_sql_connect(self->sql, &self->db));
	TML_TRY(copy_rows(self, values));
	TML_TRY(create_index(self));
	TML_TRY(prepare_select(self));
	*ret = TML_TAKE(self);
	return NULL;
}

struct tml_error *tml_sql_lookup_seek(struct tml_sql_lookup *lookup, sqlite3_value **values)
{
	const struct tml_sql_access *access = lookup->access;
	sqlite3_reset(lookup->select);
	int code = SQLITE_OK;
	for (size_t i = 0; i < access->terms.count; i++) {
		if (is_key(&access->terms.data[i]))
			code |= sqlite3_bind_value(lookup->select, (int)i + 1, values[i]);
	}
	if (has_tiers(lookup)) {
		sqlite3_value *end = values[lookup->end_term];
		bool is_number = sqlite3_value_type(end) == SQLITE_INTEGER ||
				 sqlite3_value_type(end) == SQLITE_FLOAT;
		code |= sqlite3_bind_int64(lookup->select, (int)access->terms.count + 1,
					   is_number ? sqlite3_value_int64(end) : INT64_MIN);
	}
	return code ? tml_sql_failure(lookup->sql, lookup->db) : NULL;
}

struct tml_error *tml_sql_lookup_next(struct tml_sql_lookup *lookup, bool *ret_has_row)
{
	int code = sqlite3_step(lookup->select);
	*ret_has_row = code == SQLITE_ROW;
	return *ret_has_row || code == SQLITE_DONE ? NULL
						   : tml_sql_failure(lookup->sql, lookup->db);
}

sqlite3_value *tml_sql_lookup_value(const struct tml_sql_lookup *lookup, size_t column)
{
	return sqlite3_column_value(lookup->select, lookup->places[column]);
}

int64_t tml_sql_lookup_row_number(const struct tml_sql_lookup *lookup)
{
	return sqlite3_column_int64(lookup->select, 0);
}

void tml_sql_lookup_destroy(struct tml_sql_lookup *lookup)
{
	if (!lookup)
		return;
	sqlite3_finalize(lookup->select);
	sqlite3_close(lookup->db);
	tml_buf_deinit(&lookup->text);
	free(lookup->places);
	free(lookup);
}
