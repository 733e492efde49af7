/** The input is a script, for the tiny trace in TRACE. Some are also completed at the middle. */
#include "base/content.h"
#include "fuzz/files.h"
#include "query/open.h"
#include "sql/database.h"

enum {
	MOST_BYTES = 1 << 20, // of a value
	MOST_CHECKS = 100,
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

static struct tml_source *open_trace(void)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf parts = { 0 };
	require(!tml_content_load(TRACE, 1, &parts));
	struct tml_text rest = tml_buf_text(&parts);
	static const char *folder;
	folder = put_trace(&rest);
	struct tml_source *source;
	require(!tml_source_open(&folder, 1, &(struct tml_options){ .jobs = 1, .no_cache = true },
				 &source));
	return source;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct tml_source *source;
	if (!source)
		source = open_trace();
	const struct tml_request request = { .range = TML_ALL_TIME };
	TML_AUTO(tml_sql_drop) struct tml_sql *sql = NULL;
	require(!tml_sql_open(source, &request, &sql));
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
	if (size % 8 < 6) // completion tries every table, which takes longer than most scripts
		return 0;
	TML_AUTO(tml_sql_words_deinit) struct tml_sql_words words = { 0 };
	size_t start;
	tml_error_destroy(tml_sql_complete(sql, text, strlen(text) / 2, &start, &words));
	return 0;
}
