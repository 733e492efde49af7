// Each stream is a lane.
#include "read/ctf/source.h"
#include "read/ctf/walker.h"

enum {
	// All batches stand for so much input. Decoded, it takes up to four times as much.
	WINDOW_BUDGET = 2 << 20,
	MIN_WINDOW_SIZE = 2 << 10,
};

struct ctf_lanes {
	struct tml_lanes lanes;
	struct tml_ctf_program program;
	struct tml_ctf_walker each[];
};

static void fill(struct tml_lanes *lanes, size_t index, struct tml_buf *scratch,
		 struct tml_batch *batch)
{
	struct tml_ctf_walker *walker = &((struct ctf_lanes *)lanes)->each[index];
	tml_ctf_walker_fill(walker, scratch, batch);
	tml_ctf_walker_warn(walker, batch);
}

static void destroy(struct tml_lanes *lanes)
{
	struct ctf_lanes *self = (struct ctf_lanes *)lanes;
	for (size_t i = 0; i < lanes->count; i++)
		tml_ctf_walker_deinit(&self->each[i]);
	tml_ctf_program_deinit(&self->program);
	free(self);
}

static bool is_wanted(const struct tml_ctf_source *ctf, const struct tml_ctf_stream *stream,
		      const struct tml_lanes_spec *spec)
{
	return !spec->recording ||
	       spec->recording == &ctf->source.recordings[stream->trace - ctf->traces.list.data];
}

static struct tml_error *start_walkers(struct ctf_lanes *self, const struct tml_ctf_source *ctf,
				       const struct tml_lanes_spec *spec)
{
	size_t count = TML_MAX(self->lanes.count, 1);
	size_t share = WINDOW_BUDGET / tml_batches_per_lane(count) / count;
	const struct tml_ctf_walk walk = {
		.program = &self->program,
		.range = spec->range,
		.marks_packet_ends = spec->marks_packet_ends,
		.window_size = TML_MAX(TML_MIN(share, TML_CTF_WINDOW_SIZE), MIN_WINDOW_SIZE),
		.salvage = ctf->source.options.salvage,
	};
	struct tml_ctf_walker *walker = self->each;
	tml_vec_each(stream, &ctf->streams.list) {
		if (!is_wanted(ctf, stream, spec))
			continue;
		struct tml_ctf_span span;
		TML_TRY(tml_ctf_stream_seek(stream, spec->range, &span));
		TML_TRY(tml_ctf_walker_init(walker++, span, &walk));
		self->lanes.input_bytes += tml_ctf_span_size(span);
	}
	return NULL;
}

struct tml_error *tml_ctf_open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				     struct tml_lanes **ret)
{
	const struct tml_ctf_source *ctf = (const struct tml_ctf_source *)source;
	size_t count = 0;
	tml_vec_each(stream, &ctf->streams.list)
		count += is_wanted(ctf, stream, spec);
	struct ctf_lanes *self = calloc(1, sizeof(*self) + count * sizeof(*self->each));
	if (!self)
		return tml_error_nomem();
	self->lanes = (struct tml_lanes){ .count = count, .fill = fill, .destroy = destroy };
	struct tml_error *err =
		tml_ctf_program_compile(source, &ctf->traces, spec->selections, &self->program);
	if (!err)
		err = start_walkers(self, ctf, spec);
	if (err)
		destroy(&self->lanes);
	else
		*ret = &self->lanes;
	return err;
}
