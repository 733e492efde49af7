/**
 * Random damage stops at a checksum, so this makes a file whose checksums hold. The input's parts
 * are a node, below a sound one; a chart's rows; and the row and slot of each lane, a byte for
 * each. Whatever is asked of them must end, and a picture must stay within its grid.
 */
#include "fuzz/ask.h"
#include "history/reader.h"

struct forgery {
	struct tml_text bytes, rows, lanes;
	struct tml_extent roots[2];
};

static struct tml_error *put_legend(const struct forgery *self, struct tml_history_writer *writer)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf lanes = { 0 };
	const uint8_t *pairs = (const uint8_t *)self->lanes.data;
	for (size_t i = 0; i + 1 < self->lanes.size; i += 2) {
		struct tml_lane_entry lane = { tml_lane_key(pairs[i], pairs[i + 1]),
					       self->roots[0] };
		tml_convert_words(&lane, sizeof(lane));
		tml_buf_put(&lanes, &lane, sizeof(lane));
	}
	struct tml_extent extents[2];
	TML_TRY(tml_history_put_part(writer, self->rows, &extents[0]));
	TML_TRY(tml_history_put_part(writer, tml_buf_text(&lanes), &extents[1]));
	uint64_t words[sizeof(extents) / (sizeof(uint64_t))];
	memcpy(words, extents, sizeof(words));
	for (size_t key = 0; key < TML_COUNT(words); key++)
		tml_track_set(writer, tml_track_open(writer, key), 0, words[key]);
	return NULL;
}

static struct tml_error *build(void *context, struct tml_history_writer *writer)
{
	struct forgery *self = context;
	struct tml_extent *child = &self->roots[0];
	TML_TRY(tml_history_put_part(writer, self->bytes, child));
	const uint64_t numbers[] = { TML_MAX_SHIFT,  1, 0, 1000, child->offset, child->size,
				     child->checksum };
	uint8_t parent[TML_COUNT(numbers) * TML_PVARINT_ROOM], *out = parent;
	for (size_t i = 0; i < TML_COUNT(numbers); i++)
		out = tml_pvarint_put(out, numbers[i]);
	TML_TRY(tml_history_put_part(writer,
				     (struct tml_text){ (char *)parent, (size_t)(out - parent) },
				     &self->roots[1]));
	TML_TRY(put_legend(self, writer));
	return tml_history_writer_finish(writer, tml_text_of(""));
}

static void paint(const struct tml_pyramid *pyramid, struct tml_range range)
{
	TML_AUTO(tml_grid_deinit) struct tml_grid grid = { 0 };
	TML_AUTO(tml_vec_deinit) struct tml_strokes strokes = { 0 };
	if (tml_grid_init(&grid, range, 40))
		abort();
	tml_error_destroy(tml_pyramid_paint(pyramid, &grid, &strokes));
	uint32_t x = 0;
	tml_vec_each(stroke, &strokes.list) {
		if (stroke->x0 < x || stroke->x1 <= stroke->x0 || stroke->x1 > grid.count)
			abort();
		x = stroke->x1;
	}
	struct tml_piece piece;
	tml_error_destroy(tml_pyramid_pick(pyramid, range, &piece));
}

/** Takes @p history. */
static void browse_chart(struct tml_history *history)
{
	struct tml_chart *chart = calloc(1, sizeof(*chart));
	require(chart);
	chart->guide = tml_pyramid_guide_new();
	chart->index.history = history;
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_legend_load(history, &chart->legend);
	if (!err) {
		require(!tml_chart_sum_subtrees(chart));
		browse(chart, (struct tml_range){ 7, 20 });
	}
	tml_chart_close(chart);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct tml_monitor monitor;
	struct forgery forgery = { .lanes = input_text(data, size) };
	forgery.bytes = take_part(&forgery.lanes);
	forgery.rows = take_part(&forgery.lanes);
	const struct tml_history_spec spec = {
		.no_cache = true, .monitor = &monitor, .build = build, .context = &forgery
	};
	struct tml_history *history;
	if (tml_history_open(&spec, &history))
		abort();
	for (enum tml_piece_kind kind = 0; kind <= TML_PIECE_RATE; kind++) {
		for (size_t i = 0; i < TML_COUNT(forgery.roots); i++) {
			const struct tml_pyramid pyramid = { history, kind,
							     .root = forgery.roots[i] };
			paint(&pyramid, (struct tml_range){ 7, 20 });
			paint(&pyramid, (struct tml_range){ -3, 900 });
			paint(&pyramid,
			      (struct tml_range){ -TML_PYRAMID_MAX_NS, TML_PYRAMID_MAX_NS });
		}
	}
	browse_chart(history);
	return 0;
}
