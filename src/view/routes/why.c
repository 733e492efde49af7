#include "kernel/tables.h"
#include "kernel/why/summary.h"
#include "query/span_choice.h"
#include "view/routes.h"

/** It takes over @p rows. */
static struct tml_error *put_table(struct tml_call *call, const char *key,
				   const struct tml_column *columns, struct tml_rows *rows)
{
	const struct tml_page page = { .limit = (int64_t)rows->count };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_cursor_of_rows(columns, rows, &cursor));
	tml_json_put_key(call->json, key);
	return tml_call_put_rows(call, cursor, page);
}

/** @param span The label of the span whose path it is, or NULL. */
static struct tml_error *put_path(struct tml_call *call, const char *key, int64_t tid,
				  struct tml_range range, const char *span)
{
	const struct tml_request request = { range, .tids = { &tid, 1 } };
	TML_AUTO(tml_explanation_deinit) struct tml_explanation explanation = { 0 };
	TML_TRY(tml_explain(call->source, &request, true, &explanation));
	struct tml_path_summary *summary = &explanation.summary;
	struct tml_buf *json = call->json;
	tml_json_open_object(json, key);
	tml_json_put_int(json, "tid", tid);
	tml_json_put_string(json, "name", summary->name);
	tml_json_put_string(json, "span", span);
	tml_json_put_uint(json, "start",
			  tml_elapsed(call->origin_ns, explanation.path.range.begin_ns));
	tml_json_put_uint(json, "end", tml_elapsed(call->origin_ns, explanation.path.range.end_ns));
	tml_json_open_object(json, "states");
	for (size_t i = 0; i < TML_PATH_STATE_COUNT; i++) {
		enum tml_path_state state = summary->ranking[i];
		tml_json_put_uint(json, tml_path_state_name(state), summary->ns_in[state]);
	}
	tml_json_close_object(json);
	TML_TRY(put_table(call, "chain", tml_chain_columns, &summary->chain));
	TML_TRY(put_table(call, "longest", tml_critical_path_table.columns, &summary->longest));
	tml_json_open_array(json, "advice");
	for (size_t i = 0; i < summary->gap_count; i++) {
		tml_json_open_array(json, NULL);
		tml_json_put_string(json, NULL, summary->gaps[i].effect);
		tml_json_put_string(json, NULL, tml_error_message(summary->gaps[i].lack));
		tml_json_close_array(json);
	}
	tml_json_close_array(json);
	tml_json_close_object(json);
	return NULL;
}

/** Answers with the path of `tid`; and if that is one of a span, with the median span's too. */
struct tml_error *tml_answer_why(struct tml_call *call)
{
	const char *given;
	int64_t tid = 0;
	struct tml_range range;
	TML_TRY(tml_params_need(call->params, "tid", &given));
	TML_TRY(tml_params_int(call->params, "tid", 0, INT32_MAX, &tid));
	TML_TRY(tml_params_range(call->params, call->origin_ns, &range));
	TML_TRY(tml_table_check(&tml_critical_path_table, call->source));
	TML_AUTO(tml_span_choice_deinit) struct tml_span_choice span = { 0 };
	TML_TRY(tml_span_choose_at(call->source, tid, range, &span));

	tml_json_open_object(call->json, NULL);
	TML_TRY(put_path(call, "subject", tid, range, span.slowest.label));
	tml_json_put_uint(call->json, "span_count", span.count);
	const struct tml_kept_span *typical = &span.typical;
	if (tml_span_choice_has_typical(&span))
		TML_TRY(put_path(call, "typical", typical->tid,
				 (struct tml_range){ typical->start_ns, typical->end_ns },
				 typical->label));
	tml_json_close_object(call->json);
	return NULL;
}
