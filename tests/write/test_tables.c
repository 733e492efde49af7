#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "support/unit.h"
#include "write/records.h"
#include "write/text.h"

#define NONE                     \
	{                        \
		.present = false \
	}
#define INT(value)                            \
	{                                     \
		.i = (value), .present = true \
	}
#define UINT(value)                           \
	{                                     \
		.u = (value), .present = true \
	}
#define REAL(value)                              \
	{                                        \
		.real = (value), .present = true \
	}
#define TEXT(value)                                                         \
	{                                                                   \
		.text = (value), .size = sizeof(value) - 1, .present = true \
	}

enum {
	AS_TEXT = -1
};

/** Yields one row at a time, then perhaps an error. */
struct fixture {
	struct tml_cursor cursor;
	const struct tml_cell *cells;
	size_t rows_left;
	bool fails;
	struct tml_text_style style;
	bool is_terminal;
};

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct fixture *self = (struct fixture *)cursor;
	if (!self->rows_left) {
		cursor->done = true;
		return self->fails ? tml_error_new(TML_ERROR_DAMAGED, "cut short") : NULL;
	}
	tml_rows_add(rows, self->cells);
	self->cells += cursor->column_count;
	self->rows_left--;
	return NULL;
}

#define FIXTURE(column_array, cell_array)                                                     \
	((struct fixture){ .cursor = { column_array, TML_COUNT(column_array), .fill = fill }, \
			   .cells = (cell_array),                                             \
			   .rows_left = TML_COUNT(cell_array) / TML_COUNT(column_array) })

/** The result is shorter than a chunk, so it stays in the buffer. */
static void assert_written(struct fixture fixture, int format, const char *expected)
{
	TML_AUTO(tml_output_deinit) struct tml_output out = { .fd = -1, .name = "nothing" };
	struct tml_error *err =
		format == AS_TEXT
			? tml_write_text(&fixture.cursor, fixture.style, &out)
			: tml_write_records(&fixture.cursor, format, fixture.is_terminal, &out);
	if (fixture.fails)
		assert_error(err, TML_ERROR_DAMAGED, "cut short");
	else
		assert_ok(err);
	assert_string_equal(tml_buf_string(&out.buf), expected);
}

static const struct tml_column columns[] = {
	{ .name = "id", .kind = TML_COLUMN_ID },
	{ .name = "name", .kind = TML_COLUMN_TEXT },
	{ .name = "at_ns", .kind = TML_COLUMN_TIME },
	{ .name = "count", .kind = TML_COLUMN_COUNT },
	{ .name = "sum_ns", .kind = TML_COLUMN_DURATION },
	{ .name = "share", .kind = TML_COLUMN_PERCENT },
	{ .name = "any", .kind = TML_COLUMN_MIXED },
};

// clang-format off
static const struct tml_cell cells[] = {
	INT(-1), TEXT("=a,\033"), INT(1500000001), UINT(1234567), UINT(1250000), REAL(0.1 + 0.2),
		{ .i = 7, .present = true, .kind = TML_COLUMN_TIME },
	INT(1000), NONE, INT(-5), NONE, UINT(512), REAL(12.5),
		{ .text = "x", .size = 1, .present = true, .kind = TML_COLUMN_TEXT },
};
// clang-format on

static void writes_each_format(void **state)
{
	(void)state;
	struct fixture table = FIXTURE(columns, cells);
	assert_written(table, TML_RECORDS_TSV,
		       "id\tname\tat_ns\tcount\tsum_ns\tshare\tany\n"
		       "-1\t=a,\033\t1500000001\t1234567\t1250000\t0.30000000000000004\t7\n"
		       "1000\t\t-5\t\t512\t12.5\tx\n");
	assert_written(table, TML_RECORDS_CSV,
		       "id,name,at_ns,count,sum_ns,share,any\n"
		       "-1,\"'=a,\033\",1500000001,1234567,1250000,0.30000000000000004,7\n"
		       "1000,,-5,,512,12.5,x\n");
	assert_written(table, TML_RECORDS_JSON,
		       "[\n{\"id\":-1,\"name\":\"=a,\\u001b\",\"at_ns\":\"1500000001\","
		       "\"count\":1234567,\"sum_ns\":1250000,\"share\":0.30000000000000004,"
		       "\"any\":\"7\"},\n"
		       "{\"id\":1000,\"name\":null,\"at_ns\":\"-5\",\"count\":null,\"sum_ns\":512,"
		       "\"share\":12.5,\"any\":\"x\"}\n]\n");
	assert_written(table, AS_TEXT,
		       "  id  name            at_ns      count   sum_ns  share  any\n"
		       "  -1  =a,\\x1b   1.500000001  1,234,567  1.25 ms   0.3%  0.000000007\n"
		       "1000  -        -0.000000005          -   512 ns  12.5%  x\n");
}

static void keeps_extreme_numbers(void **state)
{
	(void)state;
	static const struct tml_column numbers[] = {
		{ .name = "i", .kind = TML_COLUMN_ID },
		{ .name = "u", .kind = TML_COLUMN_COUNT },
		{ .name = "r", .kind = TML_COLUMN_PERCENT },
	};
	static const struct tml_cell row[] = { INT(INT64_MIN), UINT(UINT64_MAX), REAL(INFINITY) };
	assert_written(
		FIXTURE(numbers, row), TML_RECORDS_JSON,
		"[\n{\"i\":-9223372036854775808,\"u\":18446744073709551615,\"r\":null}\n]\n");
}

static const struct tml_column one_column[] = { { .name = "a", .kind = TML_COLUMN_TEXT } };
static const struct tml_cell two_rows[] = { TEXT("\033"), TEXT("") };

static void writes_an_empty_table(void **state)
{
	(void)state;
	struct fixture table = FIXTURE(one_column, two_rows);
	table.rows_left = 0;
	assert_written(table, TML_RECORDS_TSV, "a\n");
	assert_written(table, TML_RECORDS_JSON, "[]\n");
	assert_written(table, AS_TEXT, "(no rows)\n");
}

static void writes_the_rows_before_an_error(void **state)
{
	(void)state;
	struct fixture table = FIXTURE(one_column, two_rows);
	table.fails = true;
	assert_written(table, TML_RECORDS_CSV, "a\n\"\033\"\n\"\"\n");
	assert_written(table, TML_RECORDS_JSON, "[\n{\"a\":\"\\u001b\"},\n{\"a\":\"\"}\n]\n");
	assert_written(table, AS_TEXT, "a\n\\x1b\n\n");
	table.rows_left = 0;
	for (int format = AS_TEXT; format <= TML_RECORDS_JSON; format++)
		assert_written(table, format, "");
}

static void suits_a_terminal(void **state)
{
	(void)state;
	struct fixture table = FIXTURE(one_column, two_rows);
	table.is_terminal = true;
	table.style = (struct tml_text_style){ true, &(uint64_t){ 1234 } };
	assert_written(table, TML_RECORDS_TSV, "a\n\\x1b\n\n");
	assert_written(
		table, AS_TEXT,
		"\033[1ma\033[0m\n\\x1b\n\n(1,234 more rows; use --limit N or --limit all)\n");
}

static const struct tml_column histogram[] = { { .name = "h", .kind = TML_COLUMN_HISTOGRAM } };

static void draws_histograms_on_one_scale(void **state)
{
	(void)state;
	static const struct tml_cell rows[] = { TEXT("1:8 2:4"), TEXT("2:316 16:1") };
	assert_written(FIXTURE(histogram, rows), AS_TEXT,
		       "h\n█▄\n █  ▁\n"
		       "\nh of these 2 rows together; every sparkline has this range\n"
		       "     1 ns to    2 ns    8  █\n"
		       "     2 ns to    4 ns  320  ████████████████████████████████████████\n"
		       "     4 ns to   16 ns    0\n"
		       "    16 ns to   32 ns    1  ▏\n");
}

static void squeezes_a_wide_histogram(void **state)
{
	(void)state;
	// 32 buckets, two to a cell.
	static const struct tml_cell row[] = { TEXT("0:1 1:1 1073741824:1") };
	assert_written(FIXTURE(histogram, row), AS_TEXT,
		       "h\n█              ▄\n\nh\n"
		       "     0 ns to    1 ns  1  ████████████████████████████████████████\n"
		       "     1 ns to    2 ns  1  ████████████████████████████████████████\n"
		       "     2 ns to  1.07 s  0\n"
		       "   1.07 s to  2.15 s  1  ████████████████████████████████████████\n");
}

static void later_rows_widen_a_column(void **state)
{
	(void)state;
	static const struct tml_column id[] = { { .name = "n", .kind = TML_COLUMN_ID } };
	static struct tml_cell rows[3000];
	TML_AUTO(tml_buf_deinit) struct tml_buf expected = { 0 };
	tml_buf_puts(&expected, "n\n");
	for (size_t i = 0; i < TML_COUNT(rows); i++) {
		rows[i] = tml_cell_int(i == 2000 ? 10 : 1);
		tml_buf_puts(&expected, i < 2000 ? "1\n" : i == 2000 ? "10\n" : " 1\n");
	}
	assert_written(FIXTURE(id, rows), AS_TEXT, tml_buf_string(&expected));
}

static void output_waits_for_a_chunk_and_reports_failure(void **state)
{
	(void)state;
	TML_AUTO(tml_close) int fd = -1;
	assert_ok(tml_scratch_open(&fd));
	TML_AUTO(tml_output_deinit) struct tml_output out = { .fd = fd, .name = "out" };
	tml_buf_printf(&out.buf, "%*s", TML_OUTPUT_CHUNK - 1, "");
	assert_ok(tml_output_drain(&out));
	assert_int_equal(lseek(fd, 0, SEEK_END), 0);
	tml_buf_putc(&out.buf, 'x');
	assert_ok(tml_output_drain(&out));
	assert_int_equal(lseek(fd, 0, SEEK_END), TML_OUTPUT_CHUNK);

	out.fd = -1;
	tml_buf_putc(&out.buf, 'x');
	assert_error(tml_output_flush(&out), TML_ERROR_OS, "cannot write out");
	out.buf.failed = true;
	assert_error(tml_output_drain(&out), TML_ERROR_NOMEM, "memory");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(writes_each_format),
		cmocka_unit_test(keeps_extreme_numbers),
		cmocka_unit_test(writes_an_empty_table),
		cmocka_unit_test(writes_the_rows_before_an_error),
		cmocka_unit_test(suits_a_terminal),
		cmocka_unit_test(draws_histograms_on_one_scale),
		cmocka_unit_test(squeezes_a_wide_histogram),
		cmocka_unit_test(later_rows_widen_a_column),
		cmocka_unit_test(output_waits_for_a_chunk_and_reports_failure),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
