// Each request has a database of its own, so that a URL gives the same result in any tab.
#include "sql/sql.h"

#include "view/routes.h"

/** Answers with the last result of the statements in `query`, or with null if none has one. */
struct tml_error *tml_answer_sql(struct tml_call *call)
{
	struct tml_sql_script script = { "query", .streams = true };
	struct tml_request request = { 0 };
	struct tml_page page;
	TML_TRY(tml_params_need(call->params, "query", &script.text));
	TML_TRY(tml_params_range(call->params, call->origin_ns, &request.range));
	TML_TRY(tml_call_read_page(call, &page));
	TML_AUTO(tml_sql_drop) struct tml_sql *sql = NULL;
	TML_TRY(tml_sql_open(call->source, &request, &sql));

	size_t start = call->json->size;
	tml_json_put_null(call->json, NULL);
	for (;;) {
		TML_AUTO(tml_cursor_drop) struct tml_cursor *result = NULL;
		TML_TRY(tml_sql_next(sql, &script, &result));
		if (!result)
			return NULL;
		call->json->size = start;
		TML_TRY(tml_call_put_rows(call, result, page));
	}
}

/** Answers with the names of the tables, as a query spells them. */
struct tml_error *tml_answer_sql_tables(struct tml_call *call)
{
	static const char text[] = "FROM ";
	TML_AUTO(tml_sql_drop) struct tml_sql *sql = NULL;
	TML_TRY(tml_sql_open(call->source, NULL, &sql));
	TML_AUTO(tml_sql_words_deinit) struct tml_sql_words names = { 0 };
	size_t start;
	TML_TRY(tml_sql_complete(sql, text, strlen(text), &start, &names));
	tml_json_open_array(call->json, NULL);
	tml_vec_each(name, &names.words)
		tml_json_put_string(call->json, NULL, *name);
	tml_json_close_array(call->json);
	return NULL;
}
