/**
 * The input's lines are a condition, sort keys, columns, a begin, an end, a duration, an instant, a
 * list of ids and a path map. The rest are the words of a command line.
 */
#include "cli/flags.h"
#include "fuzz/fuzz.h"
#include "query/asking.h"
#include "query/made_table.h"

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

static struct tml_error *read_instant(const char *text, struct tml_source *source,
				      struct tml_arena *arena)
{
	struct tml_request request = { .range = TML_ALL_TIME };
	return tml_request_read_instants(&request, source, (struct tml_strings){ &text, !!text },
					 arena);
}

static struct tml_error *read_ids(const char *text, struct tml_arena *arena)
{
	struct tml_id_list list;
	TML_TRY(tml_read_ids("--tid", (struct tml_strings){ &text, !!text }, arena, &list));
	require(!text || (list.count && tml_id_list_allows(&list, list.ids[list.count - 1])));
	return NULL;
}

static struct tml_error *map_path(const char *text)
{
	const struct tml_options options = { .path_maps = { &text, !!text } };
	TML_TRY(tml_check_path_maps(options.path_maps));
	TML_AUTO(tml_buf_deinit) struct tml_buf path = { 0 };
	tml_options_map_path(&options, tml_text_of("/a/b"), &path);
	return NULL;
}

static struct tml_error *read_words(char *rest)
{
	char *words[16] = { 0 };
	for (size_t i = 0; i + 1 < TML_COUNT(words); i++)
		words[i] = strsep(&rest, "\n");
	TML_AUTO(tml_args_deinit) struct tml_args args = { 0 };
	return tml_args_parse(&args, words);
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
	allow_wrong_usage(read_instant(next_line(&rest), &made.source, &arena));
	allow_wrong_usage(read_ids(next_line(&rest), &arena));
	allow_wrong_usage(map_path(next_line(&rest)));
	allow_wrong_usage(read_words(rest));
	return 0;
}
