#include "kernel/tables.h"
#include "model/number.h"
#include "sql/database.h"
#include "sql/values.h"

/** In JSON an address is hexadecimal text, and only as text does a wide integer leave it whole. */
static bool parse_integer(sqlite3_value *value, __int128 *ret)
{
	struct tml_number number;
	return sqlite3_value_type(value) == SQLITE_TEXT &&
	       tml_number_parse(tml_sql_text(value).data, &number) && !number.has_unit &&
	       !number.has_point && tml_number_to_integer(number, ret) && *ret >= INT64_MIN &&
	       *ret <= UINT64_MAX;
}

static struct tml_error *read_integer(const char *function, sqlite3_value *value, __int128 *ret)
{
	if (tml_sql_integer(value, ret) || parse_integer(value, ret))
		return NULL;
	return tml_error_new(TML_ERROR_QUERY, "%s() takes integers, not '%s'", function,
			     tml_sql_text(value).data);
}

static struct tml_error *time_at(struct tml_sql *sql, sqlite3_value **values,
				 sqlite3_context *context)
{
	int64_t time_ns;
	TML_TRY(tml_sql_time(sql->source, "time_at()", values[0], &time_ns));
	sqlite3_result_int64(context, time_ns);
	return NULL;
}

static struct tml_error *state_at(struct tml_sql *sql, sqlite3_value **values,
				  sqlite3_context *context)
{
	enum {
		PATH = 1,
		VALUE
	};
	int64_t time_ns;
	TML_TRY(tml_sql_time(sql->source, "state_at()", values[1], &time_ns));
	struct tml_state_index *index;
	TML_TRY(tml_sql_state_index(sql, &index));
	if (time_ns > TML_MAX_TIME)
		return NULL;
	struct tml_text path = tml_sql_text(values[0]);
	const struct tml_request request = { TML_ALL_TIME, .path_glob = path.data,
					     .instants_ns = &time_ns, .instant_count = 1 };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_state_cursor_open(index, &request, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++) {
			const struct tml_cell *row = tml_rows_at(&rows, i);
			if (tml_text_equal(tml_cell_as_text(&row[PATH]), path)) {
				tml_sql_yield(context, row[VALUE].kind, &row[VALUE]);
				return NULL;
			}
		}
	} while (rows.count);
	return NULL;
}

static struct tml_error *overlap_ns(struct tml_sql *sql, sqlite3_value **values,
				    sqlite3_context *context)
{
	int64_t times_ns[4];
	for (size_t i = 0; i < TML_COUNT(times_ns); i++)
		TML_TRY(tml_sql_time(sql->source, "overlap_ns()", values[i], &times_ns[i]));
	struct tml_cell overlap = tml_cell_uint(tml_range_overlap(
		(struct tml_range){ times_ns[0], times_ns[1] }, times_ns[2], times_ns[3]));
	tml_sql_yield(context, TML_COLUMN_DURATION, &overlap);
	return NULL;
}

static struct tml_error *as_signed(struct tml_sql *sql, sqlite3_value **values,
				   sqlite3_context *context)
{
	(void)sql;
	__int128 value;
	TML_TRY(read_integer("signed", values[0], &value));
	sqlite3_result_int64(context, (int64_t)value);
	return NULL;
}

static struct tml_error *as_unsigned(struct tml_sql *sql, sqlite3_value **values,
				     sqlite3_context *context)
{
	(void)sql;
	__int128 value;
	TML_TRY(read_integer("unsigned", values[0], &value));
	struct tml_cell cell = tml_cell_uint((uint64_t)value);
	tml_sql_yield(context, TML_COLUMN_COUNT, &cell);
	return NULL;
}

struct function {
	const char *name;
	int value_count;
	/** No value is null. Unless it says otherwise, the result is. */
	struct tml_error *(*run)(struct tml_sql *sql, sqlite3_value **values,
				 sqlite3_context *context);
};

static const struct function functions[] = {
	{ "overlap_ns", 4, overlap_ns }, { "signed", 1, as_signed },
	{ "state_at", 2, state_at },	 { "time_at", 1, time_at },
	{ "unsigned", 1, as_unsigned },
};

struct binding {
	struct tml_sql *sql;
	const struct function *function;
};

static void call(sqlite3_context *context, int count, sqlite3_value **values)
{
	const struct binding *binding = sqlite3_user_data(context);
	for (int i = 0; i < count; i++) {
		if (sqlite3_value_type(values[i]) == SQLITE_NULL)
			return;
	}
	struct tml_error *err = binding->function->run(binding->sql, values, context);
	if (err)
		sqlite3_result_error_code(context, tml_sql_fail(binding->sql, err));
}

struct tml_error *tml_sql_add_functions(struct tml_sql *sql)
{
	for (size_t i = 0; i < TML_COUNT(functions); i++) {
		struct binding *binding = tml_arena_alloc(&sql->arena, sizeof(*binding));
		if (!binding)
			return tml_error_nomem();
		*binding = (struct binding){ sql, &functions[i] };
		if (sqlite3_create_function(sql->db, functions[i].name, functions[i].value_count,
					    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
					    binding, call, NULL, NULL))
			return tml_sql_failure(sql, sql->db);
	}
	return NULL;
}
