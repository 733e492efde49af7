#include "query/made_table.h"
#include "support/unit.h"

struct question {
	const char *where, *sort, *columns, *by;
};

struct bench {
	struct tml_cell rows[4][MADE_WIDTH];
	struct made_source made;
	struct tml_table table;
	struct tml_query query;
	char ids[5]; /**< The first column of the result, a digit for each row. */
	size_t column_count;
};

static void set_up(struct bench *bench)
{
	*bench = (struct bench){ .table = made_table, .query = TML_WHOLE_TABLE };
	bench->made = made_sample(bench->rows);
}

static struct tml_error *ask(struct bench *bench, struct question question)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_condition condition;
	struct tml_query query = bench->query;
	query.sort = question.sort;
	query.columns = question.columns;
	query.request.by = question.by;
	if (question.where) {
		TML_TRY(tml_condition_parse(question.where, &arena, &condition));
		query.conditions = &condition;
		query.condition_count = 1;
	}
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, &bench->table, &bench->made.source, &cursor));
	bench->column_count = cursor->column_count;
	char *id = memset(bench->ids, 0, sizeof(bench->ids));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++)
			*id++ = (char)('0' + tml_rows_at(&rows, i)->i);
	} while (rows.count);
	return NULL;
}

static void filters_sorts_and_projects(void **state)
{
	(void)state;
	static const struct {
		struct question question;
		const char *ids;
	} cases[] = {
		{ { .where = "name=read" }, "02" },
		{ { .where = "name!=read" }, "1" },
		{ { .where = "count>=7" }, "12" },
		{ { .where = "count~[57]" }, "02" },
		{ { .where = "share<12.5" }, "0" },
		{ { .where = "time_ns>+1s" }, "2" },
		{ { .where = "time_ns=11.0" }, "1" },
		{ { .where = "time_ns<1970-01-01T00:00:11Z" }, "0" },
		{ { .where = "any=12.5" }, "1" },
		{ { .where = "any=read" }, "2" },
		{ { .sort = "count" }, "1203" },
		{ { .sort = "count:asc" }, "0213" },
		{ { .sort = "share" }, "2103" },
		{ { .sort = "name" }, "0213" },
		{ { .sort = "name, count" }, "2013" },
		{ { .sort = "time_ns:desc" }, "2103" },
		{ { .sort = "any:desc" }, "2103" },
		{ { .columns = "count , id", .where = "id<3" }, "597" },
		{ { .columns = "id", .where = "name=read", .sort = "count" }, "20" },
	};
	struct bench bench;
	set_up(&bench);
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		assert_ok(ask(&bench, cases[i].question));
		if (strcmp(bench.ids, cases[i].ids) != 0)
			fail_msg("case %zu: %s", i, bench.ids);
	}
}

static void refuses_before_reading(void **state)
{
	(void)state;
	static const struct {
		struct question question;
		const char *words;
	} cases[] = {
		{ { .where = "cuont>1" }, "no column 'cuont'; did you mean 'count'?" },
		{ { .where = "count!=many" }, "count holds numbers" },
		{ { .where = "time_ns>11" }, "for seconds write 11s" },
		{ { .sort = "time" }, "did you mean 'time_ns'?" },
		{ { .sort = "id:up" }, "not a direction" },
		{ { .columns = "id," }, "no column ''" },
		{ { .columns = "id,id" }, "twice" },
		{ { .columns = "name", .by = "cpu" }, "it has id, time_ns, count" },
		{ { .by = "threads" }, "did you mean 'thread'?" },
		{ { .by = "colour" }, "use --by cpu|thread" },
	};
	struct bench bench;
	set_up(&bench);
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		assert_error(ask(&bench, cases[i].question), TML_ERROR_USAGE, cases[i].words);
		assert_int_equal(bench.made.rows_read, 0);
	}
	bench.table.groupings = NULL;
	assert_error(ask(&bench, (struct question){ .by = "cpu" }), TML_ERROR_USAGE,
		     "no groupings");
}

static void default_order_fits_the_shape(void **state)
{
	(void)state;
	struct bench bench;
	set_up(&bench);
	bench.table.order = "name:asc,count";
	assert_ok(ask(&bench, (struct question){ 0 }));
	assert_string_equal(bench.ids, "2013");
	assert_ok(ask(&bench, (struct question){ .by = "cpu" }));
	assert_string_equal(bench.ids, "1203");
	assert_ok(ask(&bench, (struct question){ .sort = "id" }));
	assert_string_equal(bench.ids, "0123");
}

static void tells_the_table_what_is_needed(void **state)
{
	(void)state;
	struct bench bench;
	set_up(&bench);
	assert_ok(ask(&bench, (struct question){ "count>0", "name", "id", NULL }));
	assert_int_equal(bench.made.request.unused_columns,
			 1 << MADE_TIME | 1 << MADE_SHARE | 1 << MADE_ANY);

	bench.table.flags = TML_TABLE_READS_FIELDS;
	assert_ok(ask(&bench, (struct question){ .where = "ret<0" }));
	assert_int_equal(bench.made.request.field_condition_count, 1);

	bench.query.hides_details = true;
	assert_ok(ask(&bench, (struct question){ .where = "id<0" }));
	assert_int_equal(bench.made.request.field_condition_count, 0);
	assert_int_equal(bench.made.request.unused_columns, 1 << MADE_ANY);
	assert_int_equal(bench.column_count, MADE_WIDTH - 1);
}

static void limit_stops_reading_unless_the_rest_is_counted(void **state)
{
	(void)state;
	struct bench bench;
	set_up(&bench);
	bench.query.limit = 0;
	assert_ok(ask(&bench, (struct question){ .sort = "id" }));
	assert_int_equal(bench.made.rows_read, 0);
	bench.query.limit = 1;
	assert_ok(ask(&bench, (struct question){ 0 }));
	assert_string_equal(bench.ids, "0");
	assert_int_equal(bench.made.rows_read, 2);

	uint64_t omitted = 0;
	bench.query.omitted_rows = &omitted;
	assert_ok(ask(&bench, (struct question){ 0 }));
	assert_int_equal(omitted, 3);
	assert_ok(ask(&bench, (struct question){ .where = "count>0", .sort = "count" }));
	assert_string_equal(bench.ids, "1");
	assert_int_equal(omitted, 2);
}

static void error_follows_good_rows_but_no_sorted_ones(void **state)
{
	(void)state;
	struct bench bench;
	set_up(&bench);
	bench.made.fails = true;
	assert_error(ask(&bench, (struct question){ 0 }), TML_ERROR_DAMAGED, "cut short");
	assert_string_equal(bench.ids, "0123");
	assert_error(ask(&bench, (struct question){ .sort = "id" }), TML_ERROR_DAMAGED,
		     "cut short");
	assert_string_equal(bench.ids, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(filters_sorts_and_projects),
		cmocka_unit_test(refuses_before_reading),
		cmocka_unit_test(default_order_fits_the_shape),
		cmocka_unit_test(tells_the_table_what_is_needed),
		cmocka_unit_test(limit_stops_reading_unless_the_rest_is_counted),
		cmocka_unit_test(error_follows_good_rows_but_no_sorted_ones),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
