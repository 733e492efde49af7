#include "sql/reading.h"

#include "sql/values.h"

struct tml_cell tml_sql_reading_cell(const struct tml_sql_reading *reading, size_t column)
{
	int place = reading->places[column];
	if (place < 0)
		return TML_NULL_CELL;
	const struct tml_cell *cell = &reading->row[place];
	enum tml_column_kind kind = tml_cell_kind(&reading->cursor->columns[place], cell);
	if (tml_unlikely(tml_cell_is_wide(kind, cell))) {
		const struct tml_sql_relation *relation = reading->access->relation;
		if (!relation->sql->statement.wide_column)
			relation->sql->statement.wide_column = relation->columns[column].name;
	}
	return tml_cell_as(kind, *cell);
}

static bool passes_sieves(const struct tml_sql_reading *reading)
{
	tml_vec_each(sieve, &reading->pushdown.sieves) {
		struct tml_cell cell = tml_sql_reading_cell(reading, sieve->column);
		if (!cell.present)
			return false;
		if (sieve->text.data) {
			if (!tml_text_equal(tml_cell_as_text(&cell), sieve->text))
				return false;
			continue;
		}
		__int128 value = tml_cell_as_integer(cell.kind, &cell);
		if (value < sieve->least || value > sieve->most)
			return false;
	}
	return true;
}

static struct tml_error *read_row(struct tml_sql_reading *reading)
{
	do {
		reading->row = NULL;
		if (reading->next == reading->batch.count) {
			TML_TRY(tml_check_cancel(
				&reading->access->relation->sql->source->options.monitor));
			TML_TRY(tml_cursor_next(reading->cursor, &reading->batch));
			reading->next = 0;
			if (!reading->batch.count)
				return NULL;
		}
		reading->row = tml_rows_at(&reading->batch, reading->next++);
		reading->row_number++;
	} while (!passes_sieves(reading));
	return NULL;
}

/** SQLite trusts us with the order, but a file of text may have had its lines shuffled. */
static struct tml_error *check_time_order(struct tml_sql_reading *reading)
{
	const struct tml_sql_access *access = reading->access;
	if (!reading->row || !access->order.count || access->needs_grouping)
		return NULL;
	struct tml_cell time = tml_sql_reading_cell(reading, access->order.data[0]);
	int64_t time_ns = time.present ? time.i : TML_NO_TIME;
	if (time_ns < reading->latest_ns)
		return tml_error_new(TML_ERROR_QUERY,
				     "the events of %s are not in time order; to sort or group "
				     "them all the same, write +time_ns",
				     access->relation->sql->source->path);
	reading->latest_ns = time_ns;
	return NULL;
}

struct tml_error *tml_sql_reading_advance(struct tml_sql_reading *reading)
{
	if (reading->grouper)
		return tml_sql_grouper_take(reading->grouper, &reading->row);
	TML_TRY(read_row(reading));
	return check_time_order(reading);
}

static struct tml_error *find_places(struct tml_sql_reading *reading)
{
	const struct tml_sql_relation *relation = reading->access->relation;
	const struct tml_cursor *cursor = reading->cursor;
	reading->places = tml_arena_array(&reading->pushdown.arena, relation->column_count,
					  sizeof(*reading->places));
	if (!reading->places)
		return tml_error_nomem();
	enum tml_column_kind *amount_kind = &relation->sql->statement.amount_kind;
	tml_vec_each(used, &reading->access->used) {
		const struct tml_column *column = &relation->columns[*used];
		int place = tml_column_find(cursor->columns, cursor->column_count, column->name);
		reading->places[*used] = place;
		if (place < 0 || column->kind != TML_COLUMN_AMOUNT)
			continue;
		enum tml_column_kind kind = cursor->columns[place].kind;
		bool agrees = *amount_kind == TML_COLUMN_AMOUNT || *amount_kind == kind;
		*amount_kind = agrees ? kind : TML_COLUMN_NUMBER;
	}
	return NULL;
}

static struct tml_error *group(struct tml_sql_reading *reading)
{
	TML_TRY(tml_sql_grouper_create(reading->access, reading->cursor, reading->places,
				       &reading->grouper));
	while (reading->row) {
		TML_TRY(tml_sql_grouper_add(reading->grouper, reading->row));
		TML_TRY(read_row(reading));
	}
	return tml_sql_reading_advance(reading);
}

struct tml_error *tml_sql_reading_start(struct tml_sql_reading *reading, bool groups)
{
	if (reading->pushdown.is_empty)
		return NULL;
	TML_TRY(tml_sql_relation_open(reading->access->relation, &reading->pushdown.request,
				      &reading->cursor));
	TML_TRY(find_places(reading));
	reading->latest_ns = TML_NO_TIME;
	TML_TRY(tml_sql_reading_advance(reading));
	return groups && reading->access->needs_grouping ? group(reading) : NULL;
}

void tml_sql_reading_deinit(struct tml_sql_reading *reading)
{
	tml_sql_grouper_destroy(reading->grouper);
	tml_cursor_close(reading->cursor);
	tml_rows_deinit(&reading->batch);
	tml_sql_pushdown_deinit(&reading->pushdown);
	*reading = (struct tml_sql_reading){ 0 };
}
