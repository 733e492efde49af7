// api/timeline: what each pixel of some rows shows.
#include <math.h>

#include "base/decimal.h"
#include "view/routes/chart.h"

enum {
	MAX_PIXELS = 16384,
	STROKE_ROOM = 6 * TML_DECIMAL_ROOM,
};

struct picture {
	struct tml_buf *json;
	struct tml_chart *chart;
	uint32_t pixels;
	struct tml_grid grid;
	struct tml_strokes strokes;
	struct tml_intern names;
	struct tml_map captions; // from a state's value to its id among the names
	struct tml_buf caption;
	TML_VEC(int32_t) cpus; // of the rows
};

static void picture_deinit(struct picture *self)
{
	tml_grid_deinit(&self->grid);
	tml_vec_deinit(&self->strokes);
	tml_intern_deinit(&self->names);
	tml_map_deinit(&self->captions);
	tml_buf_deinit(&self->caption);
	tml_vec_deinit(&self->cpus);
}

static TML_INLINE char *put_int(char *out, int64_t number)
{
	out = tml_decimal_int(out, number);
	*out = ',';
	return out + 1;
}

/** Six digits are more than a pixel can show, and printf() would cost more than all the rest. */
static char *put_level(char *out, double level)
{
	if (fabs(level) < 1e15 && level == (double)(int64_t)level)
		return put_int(out, (int64_t)level);
	if (!isfinite(level) || fabs(level) < 1e-300)
		return put_int(out, 0);
	int exponent = (int)floor(log10(fabs(level))) - 5;
	out = tml_decimal_int(out, llround(level / pow(10, exponent)));
	*out = 'e';
	return put_int(out + 1, exponent);
}

/** A column is more than a pixel only where the view has fewer nanoseconds than pixels. */
static char *put_sides(const struct picture *self, char *out, const struct tml_stroke *stroke)
{
	uint32_t pixels = self->pixels, columns = self->grid.count;
	if (tml_likely(columns == pixels))
		return put_int(put_int(out, stroke->x0), stroke->x1);
	return put_int(put_int(out, stroke->x0 * pixels / columns), stroke->x1 * pixels / columns);
}

/** Its index among the names, or -1. */
static int64_t caption_of(struct picture *self, uint32_t row, uint64_t value)
{
	struct tml_look look = tml_look_unpack(value);
	if (!look.name && look.style != TML_STYLE_NAMED)
		return -1;
	uint64_t id = tml_map_get(&self->captions, value);
	if (!id) {
		self->caption.size = 0;
		tml_chart_put_caption(self->chart, row, look, &self->caption);
		id = tml_intern_add(&self->names, tml_text_of(tml_buf_string(&self->caption)));
		self->caption.failed |= !id || !tml_map_set(&self->captions, value, id);
	}
	return (int64_t)id - 1;
}

static struct tml_error *put_lane(struct picture *self, const char *key, uint32_t row, size_t lane)
{
	const struct tml_pyramid pyramid = tml_chart_lane(self->chart, row, lane);
	TML_TRY(tml_pyramid_paint(&pyramid, &self->grid, &self->strokes));
	tml_json_open_array(self->json, key);
	tml_vec_each(stroke, &self->strokes.list) {
		char *out = tml_buf_reserve(self->json, STROKE_ROOM);
		if (!out)
			return tml_error_nomem();
		out = put_sides(self, out, stroke);
		if (pyramid.kind == TML_PIECE_STATE) {
			out = put_int(out, tml_look_unpack(stroke->value).style);
			out = put_int(out, caption_of(self, row, stroke->value));
			out = put_int(out, stroke->fill);
		} else {
			out = put_level(put_level(out, stroke->min), stroke->max);
		}
		tml_buf_commit(self->json, out);
	}
	self->json->size -= self->strokes.list.count > 0; // the last comma
	tml_json_close_array(self->json);
	return NULL;
}

static struct tml_error *put_row(struct picture *self, const char *id)
{
	uint32_t index;
	TML_TRY(tml_read_row_id(self->chart, id, &index));
	const struct tml_row *row = tml_chart_row(self->chart, index);
	if (row->type == TML_ROW_CPU && !tml_vec_push(&self->cpus, row->cpu))
		return tml_error_nomem();
	tml_json_open_object(self->json, id);
	if (tml_row_is_plot(row)) {
		TML_TRY(put_lane(self, "points", index, 0));
	} else {
		tml_json_open_array(self->json, "lanes");
		for (size_t i = 0, count = tml_chart_lane_count(self->chart, index); i < count; i++)
			TML_TRY(put_lane(self, NULL, index, i));
		tml_json_close_array(self->json);
	}
	tml_json_close_object(self->json);
	return NULL;
}

static struct tml_error *put_losses_of(struct picture *self, uint32_t row, int32_t cpu)
{
	const struct tml_pyramid pyramid = tml_chart_lane(self->chart, row, 0);
	TML_TRY(tml_pyramid_paint(&pyramid, &self->grid, &self->strokes));
	const struct tml_stroke *strokes = self->strokes.list.data;
	for (size_t i = 0, count = self->strokes.list.count; i < count;) {
		struct tml_stroke joined = strokes[i++];
		while (i < count && strokes[i].x0 == joined.x1)
			joined.x1 = strokes[i++].x1;
		tml_json_open_array(self->json, NULL);
		char *out = tml_buf_reserve(self->json, STROKE_ROOM);
		if (out)
			tml_buf_commit(self->json,
				       tml_decimal_int(put_sides(self, out, &joined), cpu));
		tml_json_close_array(self->json);
	}
	return NULL;
}

static bool shows_cpu(const struct picture *self, int32_t cpu)
{
	tml_vec_each(shown, &self->cpus) {
		if (*shown == cpu)
			return true;
	}
	return false;
}

/** Those on any CPU, as CPU -1, and those of each CPU whose row is shown. */
static struct tml_error *put_losses(struct picture *self)
{
	tml_json_open_array(self->json, "losses");
	TML_TRY(put_losses_of(self, TML_LOSSES_ROW, TML_NO_CPU));
	tml_vec_each(row, &self->chart->lossy_cpus) {
		int32_t cpu = tml_chart_row(self->chart, *row)->cpu;
		if (shows_cpu(self, cpu))
			TML_TRY(put_losses_of(self, *row, cpu));
	}
	tml_json_close_array(self->json);
	return NULL;
}

static void put_words(const struct picture *self)
{
	tml_json_open_array(self->json, "styles");
	for (unsigned style = 0; style < TML_STYLE_COUNT; style++)
		tml_json_put_string(self->json, NULL, tml_style_name(style));
	tml_json_close_array(self->json);
	tml_json_open_array(self->json, "names");
	tml_vec_each(name, &self->names.texts)
		tml_json_put_text(self->json, NULL, *name);
	tml_json_close_array(self->json);
}

struct tml_error *tml_answer_timeline(struct tml_call *call)
{
	struct tml_range view;
	struct tml_strings ids;
	int64_t pixels = 1000;
	TML_TRY(tml_call_read_view(call, &view));
	TML_TRY(tml_params_list(call->params, "rows", TML_MAX_ROWS_ASKED, &ids));
	TML_TRY(tml_params_int(call->params, "pixels", 1, MAX_PIXELS, &pixels));
	TML_AUTO(picture_deinit) struct picture self = { call->json, .pixels = (uint32_t)pixels };
	TML_TRY(tml_call_chart(call, &self.chart));
	TML_TRY(tml_grid_init(&self.grid, view, self.pixels));
	tml_json_open_object(self.json, NULL);
	tml_json_open_object(self.json, "rows");
	for (size_t i = 0; i < ids.count; i++)
		TML_TRY(put_row(&self, ids.items[i]));
	tml_json_close_object(self.json);
	TML_TRY(put_losses(&self));
	put_words(&self);
	tml_json_close_object(self.json);
	return tml_buf_check(&self.caption);
}
