#include "model/cell.h"
#include "query/made_table.h"
#include "support/unit.h"

enum {
	MAX_ROWS = 600,
	KEY_COUNT = 2,
	ROUNDS = 300,
};

struct key {
	size_t column;
	bool is_descending;
};

/** Values often tie, and lie on both sides of each length of their packed form. */
static struct tml_cell random_cell(uint64_t *seed, enum tml_column_kind kind)
{
	static const char letters[3000] = "a\0a\1\377ab\0\0b\377\377";
	if (!random_below(seed, 8))
		return (struct tml_cell){ 0 };
	if (kind == TML_COLUMN_MIXED)
		kind = random_below(seed, TML_COLUMN_HISTOGRAM);
	uint64_t bits = ((uint64_t)1 << 8 * random_below(seed, 8)) - random_below(seed, 3);
	struct tml_cell cell = tml_cell_uint(random_below(seed, 2) ? bits : ~bits);
	if (tml_kind_is_real(kind))
		cell.real = (double)cell.i / (random_below(seed, 2) ? 3 : -3);
	if (kind == TML_COLUMN_TEXT)
		cell = tml_cell_text((struct tml_text){
			letters + random_below(seed, 12),
			random_below(seed, random_below(seed, 50) ? 4 : sizeof(letters) - 12) });
	cell.kind = (uint8_t)kind;
	return cell;
}

static int rank(enum tml_column_kind kind)
{
	return kind == TML_COLUMN_TEXT ? 2 : tml_kind_is_real(kind);
}

static int compare_cells(struct key key, const struct tml_cell *a, const struct tml_cell *b)
{
	if (!a->present || !b->present)
		return b->present - a->present;
	int order = rank(a->kind) - rank(b->kind);
	if (!order && a->kind == TML_COLUMN_TEXT)
		order = tml_text_compare(tml_cell_as_text(a), tml_cell_as_text(b));
	else if (!order && tml_kind_is_real(a->kind))
		order = TML_COMPARE(a->real, b->real);
	else if (!order)
		order = TML_COMPARE(tml_cell_as_integer(a->kind, a),
				    tml_cell_as_integer(b->kind, b));
	return key.is_descending ? -order : order;
}

static bool goes_before(const struct key *keys, const struct tml_cell *a, const struct tml_cell *b)
{
	int order = 0;
	for (size_t i = 0; i < KEY_COUNT && !order; i++)
		order = compare_cells(keys[i], &a[keys[i].column], &b[keys[i].column]);
	return order < 0;
}

static void insertion_sort(const struct made_source *made, const struct key *keys,
			   const struct tml_cell **sorted)
{
	for (size_t i = 0; i < made->row_count; i++) {
		size_t place = i;
		for (; place && goes_before(keys, made->rows[i], sorted[place - 1]); place--)
			sorted[place] = sorted[place - 1];
		sorted[place] = made->rows[i];
	}
}

static void assert_rows(struct tml_cursor *cursor, const struct tml_cell **expected, size_t count)
{
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	size_t seen = 0;
	do {
		assert_ok(tml_cursor_next(cursor, &rows));
		assert_in_range(seen + rows.count, 0, count);
		for (size_t i = 0; i < rows.cells.count; i++)
			assert_int_equal(
				compare_cells((struct key){ 0 }, &rows.cells.data[i],
					      &expected[seen + i / MADE_WIDTH][i % MADE_WIDTH]),
				0);
		seen += rows.count;
	} while (rows.count);
	assert_int_equal(seen, count);
}

static void sort_one_table(uint64_t *seed)
{
	static struct tml_cell rows[MAX_ROWS][MADE_WIDTH];
	static const struct tml_cell *sorted[MAX_ROWS];
	struct made_source made = { .rows = rows, .row_count = random_below(seed, MAX_ROWS) };
	for (size_t i = 0; i < made.row_count; i++) {
		for (size_t j = 0; j < MADE_WIDTH; j++)
			rows[i][j] = random_cell(seed, made_columns[j].kind);
	}
	struct key keys[KEY_COUNT];
	TML_AUTO(tml_buf_deinit) struct tml_buf sort = { 0 };
	for (size_t i = 0; i < KEY_COUNT; i++) {
		keys[i] = (struct key){ random_below(seed, MADE_WIDTH), random_below(seed, 2) };
		tml_buf_printf(&sort, "%s%s:%s", i ? "," : "", made_columns[keys[i].column].name,
			       keys[i].is_descending ? "desc" : "asc");
	}
	insertion_sort(&made, keys, sorted);

	struct tml_query query = TML_WHOLE_TABLE;
	query.sort = tml_buf_string(&sort);
	query.sort_memory = (size_t)1 << random_below(seed, 20);
	if (random_below(seed, 2))
		query.limit = random_below(seed, (uint64_t)2 << random_below(seed, 9));
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	assert_ok(tml_query_run(&query, &made_table, &made.source, &cursor));
	assert_rows(cursor, sorted, TML_MIN(made.row_count, query.limit));
}

static void equals_an_insertion_sort_with_any_memory_and_limit(void **state)
{
	(void)state;
	uint64_t seed = 1;
	for (int i = 0; i < ROUNDS; i++)
		sort_one_table(&seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equals_an_insertion_sort_with_any_memory_and_limit),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
