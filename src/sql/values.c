#include "sql/values.h"

#include "query/times.h"

struct tml_wide_text tml_wide_text(uint64_t value)
{
	struct tml_wide_text wide = { "" };
	for (size_t i = TML_WIDE_DIGITS; i > 0; i--, value /= 10)
		wide.text[i - 1] = (char)('0' + value % 10);
	return wide;
}

bool tml_wide_parse(struct tml_text text, uint64_t *ret)
{
	if (text.size != TML_WIDE_DIGITS)
		return false;
	unsigned __int128 value = 0;
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] < '0' || text.data[i] > '9')
			return false;
		value = value * 10 + (unsigned)(text.data[i] - '0');
	}
	*ret = (uint64_t)value;
	return value > INT64_MAX && value <= UINT64_MAX;
}

void tml_sql_yield(sqlite3_context *context, enum tml_column_kind kind, const struct tml_cell *cell)
{
	if (!cell->present)
		sqlite3_result_null(context);
	else if (!tml_kind_is_number(kind))
		sqlite3_result_text64(context, tml_cell_as_text(cell).data, cell->size,
				      SQLITE_TRANSIENT, SQLITE_UTF8);
	else if (tml_kind_is_real(kind))
		sqlite3_result_double(context, cell->real);
	else if (tml_cell_is_wide(kind, cell))
		sqlite3_result_text(context, tml_wide_text(cell->u).text, TML_WIDE_DIGITS,
				    SQLITE_TRANSIENT);
	else
		sqlite3_result_int64(context, cell->i);
}

int tml_sql_bind(sqlite3_stmt *handle, int index, enum tml_column_kind kind,
		 const struct tml_cell *cell)
{
	if (!cell->present)
		return sqlite3_bind_null(handle, index);
	if (!tml_kind_is_number(kind))
		return sqlite3_bind_text64(handle, index, tml_cell_as_text(cell).data, cell->size,
					   SQLITE_STATIC, SQLITE_UTF8);
	if (tml_kind_is_real(kind))
		return sqlite3_bind_double(handle, index, cell->real);
	if (tml_cell_is_wide(kind, cell))
		return sqlite3_bind_text(handle, index, tml_wide_text(cell->u).text,
					 TML_WIDE_DIGITS, SQLITE_TRANSIENT);
	return sqlite3_bind_int64(handle, index, cell->i);
}

struct tml_text tml_sql_text(sqlite3_value *value)
{
	const char *data = (const char *)sqlite3_value_text(value);
	return data ? (struct tml_text){ data, (size_t)sqlite3_value_bytes(value) }
		    : (struct tml_text){ "", 0 };
}

bool tml_sql_integer(sqlite3_value *value, __int128 *ret)
{
	int type = sqlite3_value_type(value);
	uint64_t wide;
	if (type == SQLITE_INTEGER)
		*ret = sqlite3_value_int64(value);
	else if (type == SQLITE_TEXT && tml_wide_parse(tml_sql_text(value), &wide))
		*ret = wide;
	else
		return false;
	return true;
}

struct tml_error *tml_sql_time(struct tml_source *source, const char *taker, sqlite3_value *value,
			       int64_t *ret)
{
	if (sqlite3_value_type(value) == SQLITE_INTEGER) {
		*ret = sqlite3_value_int64(value);
		return NULL;
	}
	if (sqlite3_value_type(value) != SQLITE_TEXT)
		return tml_error_new(TML_ERROR_QUERY,
				     "%s takes whole nanoseconds, or a time in quotes such as "
				     "'+1.5s', not %s",
				     taker, tml_sql_text(value).data);
	struct tml_bounds bounds;
	TML_TRY(tml_bounds_for_times(source, &bounds));
	return tml_time_parse(tml_sql_text(value).data, bounds, ret);
}

// SQLite looks for INT, TEXT, BLOB and REAL in a type. Where a wide integer can occur, it must be
// BLOB, which converts nothing: any other affinity would round that to a real.
static const char *const types[] = {
	[TML_COLUMN_ID] = "INTEGER",
	[TML_COLUMN_TIME] = "TIME INTEGER",
	[TML_COLUMN_COUNT] = "UNSIGNED BLOB",
	[TML_COLUMN_DURATION] = "DURATION INTEGER",
	[TML_COLUMN_PERCENT] = "PERCENT REAL",
	[TML_COLUMN_REAL] = "REAL",
	[TML_COLUMN_ENERGY] = "ENERGY REAL",
	[TML_COLUMN_TEXT] = "TEXT",
	[TML_COLUMN_HISTOGRAM] = "HISTOGRAM TEXT",
	[TML_COLUMN_MIXED] = "MIXED BLOB",
	[TML_COLUMN_NUMBER] = "NUMBER BLOB",
	[TML_COLUMN_AMOUNT] = "AMOUNT BLOB",
};

#define ADDRESS_TYPE "ADDRESS BLOB"
#define HEX_TYPE "HEX TEXT"

const char *tml_sql_type(const struct tml_column *column)
{
	if (column->kind == TML_COLUMN_TEXT && column->flags & TML_COLUMN_HEX)
		return HEX_TYPE;
	return column->flags & TML_COLUMN_ADDRESS ? ADDRESS_TYPE : types[column->kind];
}

struct tml_column tml_sql_column_of_type(const char *type)
{
	if (type && strcmp(type, ADDRESS_TYPE) == 0)
		return (struct tml_column){ .kind = TML_COLUMN_COUNT, .flags = TML_COLUMN_ADDRESS };
	if (type && strcmp(type, HEX_TYPE) == 0)
		return (struct tml_column){ .kind = TML_COLUMN_TEXT, .flags = TML_COLUMN_HEX };
	for (enum tml_column_kind kind = 0; type && kind < TML_COUNT(types); kind++) {
		if (types[kind] && strcmp(type, types[kind]) == 0)
			return (struct tml_column){ .kind = kind };
	}
	return (struct tml_column){ .kind = TML_COLUMN_MIXED };
}
