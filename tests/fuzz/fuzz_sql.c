/** The input is a script, for the start of the example trace. It is also completed at its middle.
 */
#include "fuzz/fuzz.h"
#include "query/open.h"
#include "sql/database.h"

enum {
	MOST_BYTES = 1 << 20, // of a value
	MOST_CHECKS = 100,
	RANGE_NS = 20000000,
};

/** A query may well be endless. */
static int has_run_long(void *context)
{
	return ++*(int *)context > MOST_CHECKS;
}

static struct tml_error *run(struct tml_sql *sql, struct tml_sql_script *script)
{
	for (;;) {
		TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
		TML_TRY(tml_sql_next(sql, script, &cursor));
		if (!cursor)
			return NULL;
		TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
		do {
			TML_TRY(tml_cursor_next(cursor, &rows));
		} while (rows.count);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct tml_source *source;
	static const char *const path = EXAMPLE;
	if (!source &&
	    tml_source_open(&path, 1, &(struct tml_options){ .jobs = 1, .no_cache = true },
			    &source))
		abort();
	struct tml_bounds bounds;
	TML_AUTO(tml_sql_drop) struct tml_sql *sql = NULL;
	if (tml_source_bounds(source, &bounds))
		abort();
	const struct tml_request request = { .range = { INT64_MIN, bounds.first_ns + RANGE_NS } };
	if (tml_sql_open(source, &request, &sql))
		abort();
	int checks = 0;
	sqlite3_progress_handler(sql->db, 1000, has_run_long, &checks);
	sqlite3_limit(sql->db, SQLITE_LIMIT_LENGTH, MOST_BYTES);

	TML_AUTO_FREE char *text = strndup(size ? (const char *)data : "", size);
	if (!text)
		abort();
	struct tml_sql_script script = { "input", text, .streams = size % 2 };
	tml_error_destroy(run(sql, &script));
	if (script.offset > strlen(text))
		abort();
	TML_AUTO(tml_sql_words_deinit) struct tml_sql_words words = { 0 };
	size_t start;
	tml_error_destroy(tml_sql_complete(sql, text, strlen(text) / 2, &start, &words));
	return 0;
}
