/**
 * Random damage stops at a checksum, so this makes a file whose checksums hold. The input is a
 * node, below a sound one. Whatever is asked of them must end, and a picture must stay within its
 * grid.
 */
#include "fuzz/fuzz.h"
#include "history/pyramid/paint.h"

struct forgery {
	struct tml_text bytes;
	struct tml_extent roots[2];
};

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
	return tml_history_writer_finish(writer, tml_text_of(""));
}

static void ask(const struct tml_pyramid *pyramid, struct tml_range range)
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct tml_monitor monitor;
	struct forgery forgery = { .bytes = { (const char *)data, size } };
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
			ask(&pyramid, (struct tml_range){ 7, 20 });
			ask(&pyramid, (struct tml_range){ -3, 900 });
			ask(&pyramid,
			    (struct tml_range){ -TML_PYRAMID_MAX_NS, TML_PYRAMID_MAX_NS });
		}
	}
	tml_history_close(history);
	return 0;
}
