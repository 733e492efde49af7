/** The input's lines are a path, a Host, an Origin, and then each argument as NAME=VALUE. */
#include "fuzz/fuzz.h"
#include "query/made_table.h"
#include "view/guard.h"
#include "view/routes.h"

static const char *take_line(struct tml_text *rest, struct tml_arena *arena)
{
	struct tml_text line = take_until(rest, "\n");
	return tml_arena_copy(arena, line.data, line.size);
}

static void try_guard(struct tml_text *rest)
{
	static const struct tml_url_token token = { "0123456789abcdef0123456789abcdef" };
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	const char *path = take_line(rest, &arena), *host = take_line(rest, &arena);
	if (tml_url_token_strip(&token, path) && !tml_after_prefix(path + 1, token.text))
		abort();
	if (tml_is_own_site(host, take_line(rest, &arena)) && strpbrk(host, "@/ "))
		abort();
}

static struct tml_error *try_arguments(struct tml_text rest, int64_t origin_ns)
{
	TML_AUTO(tml_params_deinit) struct tml_params params = { 0 };
	while (rest.size) {
		struct tml_text value = take_until(&rest, "\n"), name = take_until(&value, "=");
		TML_TRY(tml_params_add(&params, name, value));
	}
	struct tml_cell rows[4][MADE_WIDTH];
	struct made_source made = made_sample(rows);
	TML_AUTO(tml_buf_deinit) struct tml_buf json = { 0 };
	struct tml_call call = { &params, &json, origin_ns, .source = &made.source };
	struct tml_query query;
	struct tml_page page;
	TML_TRY(tml_call_read_query(&call, &query));
	TML_TRY(tml_call_read_page(&call, &page));
	if (query.request.range.begin_ns >= query.request.range.end_ns)
		abort();
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, &made_table, &made.source, &cursor));
	return tml_call_put_rows(&call, cursor, page);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const int64_t origins_ns[] = { 0, TML_MIN_TIME, TML_MAX_TIME };
	struct tml_text rest = input_text(data, size);
	try_guard(&rest);
	for (size_t i = 0; i < TML_COUNT(origins_ns); i++) {
		TML_AUTO(tml_error_drop) struct tml_error *err = try_arguments(rest, origins_ns[i]);
		if (err && tml_error_code(err) != TML_ERROR_USAGE)
			abort();
	}
	return 0;
}
