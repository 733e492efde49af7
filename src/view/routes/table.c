#include "model/cell.h"
#include "query/asking.h"
#include "query/registry.h"
#include "view/routes.h"

enum {
	DEFAULT_ROWS = 200,
	MAX_ROWS = 10000,
	MAX_REPLY_SIZE = 16 << 20,
	MAX_CELL_SIZE = 16 << 10, // more than the page shows of one
};

static struct tml_error *read_globs(struct tml_params *params, const char *name,
				    struct tml_glob_list *ret)
{
	struct tml_strings globs;
	TML_TRY(tml_params_all(params, name, &globs));
	*ret = (struct tml_glob_list){ globs.items, globs.count };
	return NULL;
}

static struct tml_error *read_ids(struct tml_params *params, const char *name,
				  struct tml_id_list *ret)
{
	struct tml_strings lists;
	TML_TRY(tml_params_all(params, name, &lists));
	return tml_read_ids(name, lists, &params->arena, ret);
}

static struct tml_error *read_request(struct tml_call *call, struct tml_request *request)
{
	struct tml_params *params = call->params;
	request->by = tml_params_get(params, "by");
	request->measure = tml_params_get(params, "measure");
	request->callers_of = tml_params_get(params, "callers");
	request->callees_of = tml_params_get(params, "callees");
	request->path_glob = tml_params_get(params, "path");
	TML_TRY(read_ids(params, "cpu", &request->cpus));
	TML_TRY(read_ids(params, "pid", &request->pids));
	TML_TRY(read_ids(params, "tid", &request->tids));
	TML_TRY(read_globs(params, "comm", &request->comms));
	TML_TRY(read_globs(params, "event", &request->names));
	TML_TRY(read_globs(params, "function", &request->functions));
	return tml_params_range(params, call->origin_ns, &request->range);
}

static struct tml_error *read_conditions(struct tml_params *params, struct tml_query *query)
{
	struct tml_strings texts;
	TML_TRY(tml_params_all(params, "where", &texts));
	struct tml_condition *conditions;
	TML_TRY(tml_read_conditions(texts, &params->arena, &conditions));
	query->conditions = conditions;
	query->condition_count = texts.count;
	return NULL;
}

struct tml_error *tml_call_read_query(struct tml_call *call, struct tml_query *ret)
{
	*ret = TML_WHOLE_TABLE;
	ret->columns = tml_params_get(call->params, "columns");
	ret->sort = tml_params_get(call->params, "sort");
	TML_TRY(read_conditions(call->params, ret));
	return read_request(call, &ret->request);
}

struct tml_error *tml_call_read_page(struct tml_call *call, struct tml_page *ret)
{
	*ret = (struct tml_page){ .limit = DEFAULT_ROWS };
	TML_TRY(tml_params_int(call->params, "offset", 0, INT32_MAX, &ret->offset));
	return tml_params_int(call->params, "limit", 0, MAX_ROWS, &ret->limit);
}

static void put_columns(struct tml_buf *json, const struct tml_cursor *cursor)
{
	tml_json_open_array(json, "columns");
	for (size_t i = 0; i < cursor->column_count; i++) {
		const struct tml_column *column = &cursor->columns[i];
		tml_json_open_object(json, NULL);
		tml_json_put_string(json, "name", column->name);
		tml_json_put_string(json, "kind", tml_column_kinds[column->kind].name);
		tml_json_put_string(json, "doc", column->doc);
		tml_json_put_bool(json, "is_key", column->flags & TML_COLUMN_KEY);
		tml_json_put_bool(json, "is_detail", column->flags & TML_COLUMN_DETAIL);
		tml_json_close_object(json);
	}
	tml_json_close_array(json);
}

static void put_row(struct tml_buf *json, const struct tml_cursor *cursor,
		    const struct tml_cell *row)
{
	tml_json_open_array(json, NULL);
	for (size_t i = 0; i < cursor->column_count; i++) {
		struct tml_cell cell = row[i];
		if (tml_cell_kind(&cursor->columns[i], &cell) == TML_COLUMN_TEXT)
			cell.size = TML_MIN(cell.size, (uint32_t)MAX_CELL_SIZE);
		tml_json_put_cell(json, NULL, &cursor->columns[i], &cell);
	}
	tml_json_close_array(json);
}

static struct tml_error *put_page(struct tml_call *call, struct tml_cursor *cursor,
				  struct tml_page page, bool *ret_has_more)
{
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	int64_t index = 0;
	do {
		TML_TRY(tml_check_cancel(&call->source->options.monitor));
		TML_TRY(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++, index++) {
			*ret_has_more = index == page.offset + page.limit ||
					call->json->size > MAX_REPLY_SIZE;
			if (*ret_has_more)
				return NULL;
			if (index >= page.offset)
				put_row(call->json, cursor, tml_rows_at(&rows, i));
		}
	} while (rows.count);
	return NULL;
}

struct tml_error *tml_call_put_rows(struct tml_call *call, struct tml_cursor *cursor,
				    struct tml_page page)
{
	bool has_more = false;
	tml_json_open_object(call->json, NULL);
	put_columns(call->json, cursor);
	tml_json_open_array(call->json, "rows");
	TML_TRY(put_page(call, cursor, page, &has_more));
	tml_json_close_array(call->json);
	tml_json_put_bool(call->json, "more", has_more);
	tml_json_close_object(call->json);
	return NULL;
}

struct tml_error *tml_answer_table(struct tml_call *call)
{
	const char *name;
	const struct tml_table *table;
	struct tml_query query;
	struct tml_page page;
	TML_TRY(tml_params_need(call->params, "name", &name));
	TML_TRY(tml_table_find(name, &table));
	TML_TRY(tml_call_read_query(call, &query));
	TML_TRY(tml_call_read_page(call, &page));
	query.limit = (uint64_t)(page.offset + page.limit + 1);
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, table, call->source, &cursor));
	return tml_call_put_rows(call, cursor, page);
}
