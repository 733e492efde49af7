#include "model/cell.h"
#include "query/settle.h"
#include "support/unit.h"

#define CELL(cell_kind, member, value)                                             \
	{                                                                          \
		.member = (value), .present = true, .kind = TML_COLUMN_##cell_kind \
	}

static struct tml_cursor *settled(const struct tml_cell pair[2], size_t repeats)
{
	static const struct tml_column column = { "value", TML_COLUMN_MIXED, 0, NULL };
	struct tml_rows rows = { .width = 1 };
	for (size_t i = 0; i < 2 * repeats; i++)
		tml_rows_add(&rows, &pair[i % 2]);
	struct tml_cursor *cursor;
	assert_ok(tml_cursor_of_rows(&column, &rows, &cursor));
	static const struct tml_monitor monitor;
	assert_ok(tml_cursor_settle(&cursor, UINT64_MAX, &monitor));
	return cursor;
}

static void kind_holds_every_cell(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		struct tml_cell cells[2];
		enum tml_column_kind kind;
	} cases[] = {
		{ "nulls", { { .present = false } }, TML_COLUMN_MIXED },
		{ "one kind", { CELL(DURATION, u, 5) }, TML_COLUMN_DURATION },
		{ "integers", { CELL(ID, i, -1), CELL(COUNT, u, INT64_MAX) }, TML_COLUMN_ID },
		{ "top bit", { CELL(ID, i, 0), CELL(COUNT, u, UINT64_MAX) }, TML_COLUMN_COUNT },
		{ "65 bits", { CELL(ID, i, -1), CELL(COUNT, u, UINT64_MAX) }, TML_COLUMN_MIXED },
		{ "exact", { CELL(ID, i, 1LL << 53), CELL(REAL, real, 0.5) }, TML_COLUMN_REAL },
		{ "rounded",
		  { CELL(ID, i, (1LL << 53) + 1), CELL(REAL, real, 0) },
		  TML_COLUMN_MIXED },
		{ "text", { CELL(ID, i, 1), CELL(TEXT, text, "") }, TML_COLUMN_MIXED },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = settled(cases[i].cells, 1);
		if (cursor->columns->kind != cases[i].kind)
			fail_msg("%s: kind %d", cases[i].name, cursor->columns->kind);
	}
}

static void rows_come_back_from_the_scratch_file(void **state)
{
	(void)state;
	const size_t repeats = 150000;
	const struct tml_cell pair[] = { CELL(ID, i, -3), CELL(REAL, real, 0.1) };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = settled(pair, repeats);
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	size_t count = 0;
	do {
		assert_ok(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++, count++)
			assert_true(tml_rows_at(&rows, i)->real == (count % 2 ? 0.1 : -3));
	} while (rows.count);
	assert_int_equal(count, 2 * repeats);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kind_holds_every_cell),
		cmocka_unit_test(rows_come_back_from_the_scratch_file),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
