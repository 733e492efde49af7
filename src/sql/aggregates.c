#include <inttypes.h>
#include <math.h>

#include "base/bytes.h"
#include "query/pack.h"
#include "query/query.h"
#include "query/sorter.h"
#include "sql/database.h"
#include "sql/values.h"
#include "write/histogram.h"

enum {
	SORT_MEMORY = 3 << 20, // a query may ask for several percentiles at once
	PARTS_PER_PERCENT = 1000000000,
	VALUES_BETWEEN_CHECKS = 1 << 16,
};

static void report(sqlite3_context *context, struct tml_error *err)
{
	if (err)
		sqlite3_result_error_code(context, tml_sql_fail(sqlite3_user_data(context), err));
}

/** SQLite zeroes it. A record is a value's key, and then the value. */
struct percentile {
	struct tml_sorter sorter;
	struct tml_buf record;
	uint64_t count;
	double percent;
};

static struct tml_error *read_number(const char *function, sqlite3_value *value,
				     struct tml_cell *ret)
{
	__int128 integer;
	if (tml_sql_integer(value, &integer))
		*ret = tml_cell_as(integer < 0 ? TML_COLUMN_ID : TML_COLUMN_COUNT,
				   tml_cell_uint((uint64_t)integer));
	else if (sqlite3_value_type(value) == SQLITE_FLOAT)
		*ret = tml_cell_as(TML_COLUMN_REAL, tml_cell_real(sqlite3_value_double(value)));
	else
		return tml_error_new(TML_ERROR_QUERY, "%s() takes numbers, not '%s'", function,
				     tml_sql_text(value).data);
	return NULL;
}

/** Numbers go by their nearest real, and then by how far they are from it. */
static void put_record(struct tml_buf *record, const struct tml_cell *cell)
{
	static const struct tml_column real = { .kind = TML_COLUMN_REAL },
				       integer = { .kind = TML_COLUMN_ID },
				       any = { .kind = TML_COLUMN_MIXED };
	struct tml_cell nearest = *cell, rest = tml_cell_int(0);
	if (cell->kind != TML_COLUMN_REAL) {
		nearest.real = cell->kind == TML_COLUMN_ID ? (double)cell->i : (double)cell->u;
		if (fabs(nearest.real) >= 0x1p53)
			rest.i = (int64_t)(tml_cell_as_integer(cell->kind, cell) -
					   (__int128)nearest.real);
	}
	record->size = 0;
	tml_pack_key(record, &real, &nearest, false);
	tml_pack_key(record, &integer, &rest, false);
	tml_pack_cell(record, &any, cell);
}

static struct tml_error *add_to_percentile(struct percentile *self, int count,
					   sqlite3_value **values)
{
	double percent = count > 1 ? sqlite3_value_double(values[1]) : 50;
	bool is_number = count == 1 || sqlite3_value_type(values[1]) == SQLITE_INTEGER ||
			 sqlite3_value_type(values[1]) == SQLITE_FLOAT;
	if (!is_number || percent < 0 || percent > 100 || (self->count && percent != self->percent))
		return tml_error_new(
			TML_ERROR_QUERY,
			"percentile() takes a number from 0 to 100 second, and the same "
			"in every row; write percentile(duration_ns, 99)");
	if (sqlite3_value_type(values[0]) == SQLITE_NULL)
		return NULL;
	struct tml_cell cell = TML_NULL_CELL;
	TML_TRY(read_number(count > 1 ? "percentile" : "median", values[0], &cell));
	if (!self->count++)
		self->sorter = (struct tml_sorter){ .limit = TML_NO_LIMIT, .memory = SORT_MEMORY };
	self->percent = percent;
	put_record(&self->record, &cell);
	TML_TRY(tml_buf_check(&self->record));
	return tml_sorter_add(&self->sorter, tml_buf_text(&self->record));
}

static void step_percentile(sqlite3_context *context, int count, sqlite3_value **values)
{
	struct percentile *self = sqlite3_aggregate_context(context, sizeof(*self));
	report(context, self ? add_to_percentile(self, count, values) : tml_error_nomem());
}

/** By nearest rank, worked out in integers: 99.9 is not quite that as a real. */
static struct tml_error *yield_percentile(sqlite3_context *context, struct percentile *self)
{
	const struct tml_sql *sql = sqlite3_user_data(context);
	const uint64_t whole = (uint64_t)100 * PARTS_PER_PERCENT;
	unsigned __int128 parts = (uint64_t)llround(self->percent * PARTS_PER_PERCENT);
	uint64_t rank = (uint64_t)((parts * self->count + whole - 1) / whole);
	struct tml_text record;
	for (uint64_t i = 0; i < TML_MAX(rank, 1); i++) {
		if (i % VALUES_BETWEEN_CHECKS == 0)
			TML_TRY(tml_check_cancel(&sql->source->options.monitor));
		TML_TRY(tml_sorter_take(&self->sorter, &record));
	}
	struct tml_cell cell = tml_unpack_cell(&record, NULL);
	tml_sql_yield(context, cell.kind, &cell);
	return NULL;
}

static void finish_percentile(sqlite3_context *context)
{
	struct percentile *self = sqlite3_aggregate_context(context, 0);
	if (!self)
		return;
	const struct tml_sql *sql = sqlite3_user_data(context);
	if (self->count && !sql->error) // SQLite also calls this to clean up
		report(context, yield_percentile(context, self));
	tml_sorter_deinit(&self->sorter);
	tml_buf_deinit(&self->record);
}

static struct tml_error *add_to_histogram(uint64_t *counts, sqlite3_value *value)
{
	struct tml_cell cell = TML_NULL_CELL;
	TML_TRY(read_number("histogram", value, &cell));
	if (cell.kind == TML_COLUMN_REAL && cell.real >= 0 && cell.real < 0x1p64)
		cell = tml_cell_as(TML_COLUMN_COUNT, tml_cell_uint((uint64_t)cell.real));
	if (cell.kind != TML_COLUMN_COUNT)
		return tml_error_new(
			TML_ERROR_QUERY,
			"histogram() takes numbers from 0 to below 2^64, not %s; leave "
			"such rows out with WHERE",
			tml_sql_text(value).data);
	counts[tml_bit_width(cell.u)]++;
	return NULL;
}

static void step_histogram(sqlite3_context *context, int count, sqlite3_value **values)
{
	(void)count;
	if (sqlite3_value_type(values[0]) == SQLITE_NULL)
		return;
	uint64_t *counts =
		sqlite3_aggregate_context(context, TML_HISTOGRAM_BUCKETS * sizeof(*counts));
	report(context, counts ? add_to_histogram(counts, values[0]) : tml_error_nomem());
}

static void finish_histogram(sqlite3_context *context)
{
	const uint64_t *counts = sqlite3_aggregate_context(context, 0);
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	for (unsigned bits = 0; counts && bits < TML_HISTOGRAM_BUCKETS; bits++) {
		if (counts[bits])
			tml_buf_printf(&text, "%s%" PRIu64 ":%" PRIu64, text.size ? " " : "",
				       bits ? (uint64_t)1 << (bits - 1) : 0, counts[bits]);
	}
	struct tml_cell cell = tml_cell_if(text.size, tml_cell_text(tml_buf_text(&text)));
	tml_sql_yield(context, TML_COLUMN_HISTOGRAM, &cell);
	report(context, tml_buf_check(&text));
}

struct tml_error *tml_sql_add_aggregates(struct tml_sql *sql)
{
	static const struct {
		const char *name;
		int value_count;
		void (*step)(sqlite3_context *context, int count, sqlite3_value **values);
		void (*finish)(sqlite3_context *context);
	} aggregates[] = {
		{ "histogram", 1, step_histogram, finish_histogram },
		{ "median", 1, step_percentile, finish_percentile },
		{ "percentile", 2, step_percentile, finish_percentile },
	};
	for (size_t i = 0; i < TML_COUNT(aggregates); i++) {
		if (sqlite3_create_function(sql->db, aggregates[i].name, aggregates[i].value_count,
					    SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
					    sql, NULL, aggregates[i].step, aggregates[i].finish))
			return tml_sql_failure(sql, sql->db);
	}
	return NULL;
}
