// api/detail and api/arrows: what the timeline tells of one interval, and of one thread's wake-ups.
#include "view/routes/chart.h"

enum {
	MAX_ARROWS_EACH_WAY = 200
};

static void put_detail(struct tml_buf *json, const struct tml_detail *detail)
{
	tml_json_open_object(json, NULL);
	tml_json_put_int(json, "start", detail->start_ns);
	tml_json_put_int(json, "end", detail->end_ns);
	tml_json_put_string(json, "style", tml_style_name(detail->style));
	tml_json_put_string(json, "name", detail->name);
	tml_json_put_known_id(json, "tid", detail->tid);
	tml_json_put_known_id(json, "cpu", detail->cpu);
	tml_json_put_bool(json, "is_wait", detail->is_wait);
	tml_json_put_bool(json, "is_span", detail->is_span);
	tml_json_open_array(json, "fields");
	for (size_t i = 0; i < detail->field_count; i++) {
		tml_json_open_array(json, NULL);
		tml_json_put_string(json, NULL, detail->fields[i].label);
		tml_json_put_string(json, NULL, detail->fields[i].text);
		tml_json_close_array(json);
	}
	tml_json_close_array(json);
	tml_json_close_object(json);
}

static void detail_deinit(struct tml_detail *detail)
{
	tml_arena_deinit(&detail->arena);
}

struct tml_error *tml_answer_detail(struct tml_call *call)
{
	struct tml_range pixel;
	const char *id;
	int64_t lane = 0;
	TML_TRY(tml_call_read_view(call, &pixel));
	TML_TRY(tml_params_need(call->params, "row", &id));
	TML_TRY(tml_params_int(call->params, "lane", 0, TML_MAX_LANES - 1, &lane));
	struct tml_chart *chart;
	uint32_t row;
	TML_TRY(tml_call_chart(call, &chart));
	TML_TRY(tml_read_row_id(chart, id, &row));
	TML_AUTO(detail_deinit) struct tml_detail detail = { 0 };
	TML_TRY(tml_chart_detail(chart, row, (size_t)lane, pixel, &detail));
	if (detail.name)
		put_detail(call->json, &detail);
	else
		tml_json_put_null(call->json, NULL);
	return NULL;
}

static struct tml_error *put_arrows(struct tml_buf *json, const struct tml_chart *chart,
				    const struct tml_arrows *arrows)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf label = { 0 };
	tml_json_open_object(json, NULL);
	tml_json_open_array(json, "arrows");
	tml_vec_each(arrow, &arrows->list) {
		label.size = 0;
		tml_chart_put_waker(chart, arrow, &label);
		tml_json_open_object(json, NULL);
		tml_json_put_int(json, "time", arrow->start_ns);
		tml_json_put_int(json, "end", arrow->end_ns);
		tml_json_put_known_id(json, "from_tid", tml_chart_row(chart, arrow->from)->tid);
		tml_json_put_int(json, "from_cpu", arrow->from_cpu);
		tml_json_put_text(json, "from_label", tml_buf_text(&label));
		tml_json_put_known_id(json, "to_tid", tml_chart_row(chart, arrow->to)->tid);
		tml_json_close_object(json);
	}
	tml_json_close_array(json);
	tml_json_put_uint(json, "omitted", arrows->omitted_count);
	tml_json_close_object(json);
	return tml_buf_check(&label);
}

static void arrows_deinit(struct tml_arrows *arrows)
{
	tml_vec_deinit(&arrows->list);
}

struct tml_error *tml_answer_arrows(struct tml_call *call)
{
	struct tml_range view;
	const char *given;
	TML_TRY(tml_call_read_view(call, &view));
	int64_t tid = 0, time_ns = view.begin_ns / 2 + view.end_ns / 2;
	TML_TRY(tml_params_need(call->params, "tid", &given));
	TML_TRY(tml_params_int(call->params, "tid", 0, INT32_MAX, &tid));
	TML_TRY(tml_params_time(call->params, "at", 0, &time_ns));
	struct tml_chart *chart;
	TML_TRY(tml_call_chart(call, &chart));
	TML_AUTO(arrows_deinit) struct tml_arrows arrows = { 0 };
	TML_TRY(tml_chart_arrows(chart, tml_legend_holder(&chart->legend, (int32_t)tid, time_ns),
				 view, MAX_ARROWS_EACH_WAY, &arrows));
	return put_arrows(call->json, chart, &arrows);
}
