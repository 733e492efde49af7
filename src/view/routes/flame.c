// The boxes, colours and words of a flame graph are those that the export to SVG has.
#include "export/stacks/diff_svg.h"
#include "export/stacks/svg.h"
#include "query/profiles.h"
#include "view/routes.h"

/** Moves @p text into @p json, as a string. */
static void move_text(struct tml_buf *json, const char *key, struct tml_buf *text)
{
	tml_json_put_text(json, key, tml_buf_text(text));
	text->size = 0;
}

/** `[depth, left, width, name, place, weights, classes]`, with sides in parts of 1. */
static void put_box(struct tml_buf *json, const struct tml_picture *picture,
		    const struct tml_box *box, struct tml_buf *text)
{
	double whole = (double)TML_MAX(picture->flame->boxes.data->width, 1);
	tml_json_open_array(json, NULL);
	tml_json_put_uint(json, NULL, box->depth);
	tml_json_put_real(json, NULL, (double)box->left / whole);
	tml_json_put_real(json, NULL, (double)box->width / whole);
	tml_picture_put_short(text, tml_picture_name(picture, box));
	move_text(json, NULL, text);
	tml_picture_put_place(picture, box, text);
	move_text(json, NULL, text);
	picture->put_weights(picture, box, text);
	move_text(json, NULL, text);
	picture->put_classes(picture, box, text);
	move_text(json, NULL, text);
	tml_json_close_array(json);
}

static struct tml_error *put_picture(const struct tml_picture *picture, void *json)
{
	const struct tml_flame *flame = picture->flame;
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_json_open_object(json, NULL);
	picture->put_notes(picture, &text);
	move_text(json, "notes", &text);
	tml_json_put_bool(json, "is_partial", flame->too_narrow || flame->too_deep);
	tml_json_open_object(json, "legend");
	for (size_t i = 0; i < picture->colour_count; i++)
		tml_json_put_string(json, picture->legend[i].class, picture->legend[i].meaning);
	tml_json_close_object(json);
	tml_json_open_array(json, "boxes");
	tml_vec_each(box, &flame->boxes)
		put_box(json, picture, box, &text);
	tml_json_close_array(json);
	tml_json_close_object(json);
	return tml_buf_check(&text);
}

static struct tml_error *draw_against_rest(struct tml_call *call, const struct tml_request *request,
					   struct tml_medium medium)
{
	const struct tml_diff_run list[] = { { call->source, request }, { call->source, request } };
	TML_AUTO(tml_diff_tree_deinit) struct tml_diff_tree tree = { 0 };
	TML_TRY(tml_diff_tree_init_rest(&tree, call->source, request));
	return tml_diff_svg_draw(&tree, (struct tml_diff_runs){ list, TML_COUNT(list), 1 }, medium);
}

/** The baseline is taken whole, as its times are not the page's. */
static struct tml_error *draw_against_baseline(struct tml_call *call,
					       const struct tml_request *request,
					       struct tml_medium medium)
{
	struct tml_source *old = call->baseline->source;
	if (!old)
		return tml_error_new(TML_ERROR_USAGE, "there is no profile to compare with; start "
						      "'tracemill view' with --baseline PATH");
	struct tml_request whole = *request;
	whole.range = TML_ALL_TIME;
	const struct tml_diff_run list[] = { { old, &whole }, { call->source, request } };
	const struct tml_diff_runs runs = { list, TML_COUNT(list), 1 };
	TML_AUTO(tml_diff_tree_deinit) struct tml_diff_tree tree = { 0 };

	pthread_mutex_lock(&call->baseline->lock);
	struct tml_monitor own = old->options.monitor;
	old->options.monitor = call->source->options.monitor;
	struct tml_error *err = tml_diff_tree_init(&tree, runs);
	old->options.monitor = own;
	pthread_mutex_unlock(&call->baseline->lock);
	return err ? err : tml_diff_svg_draw(&tree, runs, medium);
}

struct tml_error *tml_answer_flame(struct tml_call *call)
{
	struct tml_query query;
	TML_TRY(tml_call_read_query(call, &query));
	TML_TRY(tml_source_load_stacks(call->source));
	const struct tml_medium medium = { put_picture, call->json,
					   tml_params_get(call->params, "inverted") != NULL };
	const char *against = tml_params_get(call->params, "against");
	if (!against)
		return tml_svg_draw(call->source, &query.request, medium);
	if (strcmp(against, "rest") == 0)
		return draw_against_rest(call, &query.request, medium);
	if (strcmp(against, "baseline") == 0)
		return draw_against_baseline(call, &query.request, medium);
	return tml_error_new(TML_ERROR_USAGE, "'against' takes rest or baseline, not '%.40s'",
			     against);
}
