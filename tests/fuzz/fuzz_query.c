/** The input's lines are a condition, sort keys, columns, a begin, an end and a duration. */
#include "fuzz/fuzz.h"
#include "query/made_table.h"
#include "query/times.h"

static const char *next_line(char **rest)
{
	const char *line = strsep(rest, "\n");
	return line && *line ? line : NULL;
}

static struct tml_error *run_query(struct made_source *made, const char *where,
				   struct tml_query query)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_condition condition;
	if (where) {
		TML_TRY(tml_condition_parse(where, &arena, &condition));
		query.conditions = &condition;
		query.condition_count = 1;
	}
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, &made_table, &made->source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
	} while (rows.count);
	return NULL;
}

static struct tml_error *read_range(struct tml_range_text text, struct tml_bounds bounds)
{
	struct tml_range range;
	TML_TRY(tml_range_parse(text, bounds, &range));
	if (range.begin_ns >= range.end_ns || range.begin_ns > bounds.last_ns ||
	    range.end_ns <= bounds.first_ns)
		abort();
	return NULL;
}

static void allow_wrong_usage(struct tml_error *err)
{
	if (err && tml_error_code(err) != TML_ERROR_USAGE)
		abort();
	tml_error_destroy(err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	char *rest = tml_arena_copy(&arena, data, size);
	struct tml_cell rows[4][MADE_WIDTH];
	struct made_source made = made_sample(rows);
	const char *where = next_line(&rest);
	struct tml_query query = TML_WHOLE_TABLE;
	query.sort = next_line(&rest);
	query.columns = next_line(&rest);
	allow_wrong_usage(run_query(&made, where, query));

	struct tml_range_text text = { 0 };
	text.begin = next_line(&rest);
	text.end = next_line(&rest);
	text.duration = next_line(&rest);
	allow_wrong_usage(read_range(text, made.source.bounds));
	allow_wrong_usage(read_range(text, (struct tml_bounds){ TML_MIN_TIME, TML_MAX_TIME }));
	return 0;
}
