/** A scan of a trace.dat: a batch for each block, with its losses and the marks of their holes. */
#include "read/ftrace/common.h"
#include "read/ftrace/dat.h"

struct lane {
	struct tml_dat_visitor visitor;
	const struct lanes *all;
	const struct tml_dat_stream *stream;
	size_t next_block;
	struct tml_batch *batch;
	int64_t last_ns;
	bool is_in_hole;
};

struct lanes {
	struct tml_lanes lanes;
	const struct tml_dat_source *dat;
	const struct tml_selection *selections;
	struct tml_range range;
	struct lane *each;
	struct tml_arena arena;
};

static bool set_hole(struct lane *lane, bool is_open, int64_t time_ns)
{
	const struct tml_dat_ring *ring = &lane->stream->ring;
	const struct tml_event mark = { time_ns, NULL, tml_hole_mark(ring->instance, is_open),
					ring->cpu };
	bool is_due = is_open != lane->is_in_hole && ring->cpu != TML_NO_CPU &&
		      tml_range_holds(lane->all->range, time_ns);
	lane->is_in_hole = is_open;
	return !is_due || tml_vec_push(&lane->batch->events, mark);
}

/** Reports @p loss, and opens a hole after the last event. */
static struct tml_error *lose(struct lane *lane, struct tml_loss loss)
{
	loss.cpu = lane->stream->ring.cpu;
	loss.path = lane->all->dat->recording.path;
	bool is_due = loss.kind == TML_LOSS_DAMAGE || tml_loss_touches(&loss, lane->all->range);
	if (is_due && !tml_vec_push(&lane->batch->losses, loss))
		return tml_error_nomem();
	return set_hole(lane, true, lane->last_ns) ? NULL : tml_error_nomem();
}

static struct tml_error *on_damage(struct tml_dat_visitor *visitor, uint64_t size,
				   struct tml_error *err)
{
	struct lane *lane = (struct lane *)visitor;
	if (!lane->all->dat->source.options.salvage)
		return tml_error_suffix(err, "; use --salvage to skip the damage");
	const char *cause = tml_arena_strdup(&lane->batch->arena, tml_error_message(err));
	tml_error_destroy(err);
	if (!cause)
		return tml_error_nomem();
	return lose(lane, (struct tml_loss){ TML_LOSS_DAMAGE, .count = size, .cause = cause,
					     .start_ns = lane->last_ns, .end_ns = TML_NO_TIME });
}

static struct tml_error *add_event(struct lane *lane, const struct tml_dat_record *record)
{
	const struct tml_dat_source *dat = lane->all->dat;
	const struct tml_dat_ring *ring = &lane->stream->ring;
	uint64_t id = tml_map_get(&dat->class_ids,
				  tml_dat_class_key(ring->instance, record->tracepoint->id));
	if (!id--)
		return tml_error_new(TML_ERROR_DAMAGED,
				     "%s: it changed while it was read; try again",
				     dat->recording.path);
	const struct tml_selection *selection = &lane->all->selections[id];
	if (!selection->wanted)
		return NULL;
	const struct tml_event event = { record->time_ns,
					 tml_dat_class_decode(&dat->decoders.data[id], &dat->names,
							      selection, record->bytes,
							      lane->batch),
					 (int32_t)id, ring->cpu };
	return event.values && tml_vec_push(&lane->batch->events, event) ? NULL : tml_error_nomem();
}

static struct tml_error *on_page(struct tml_dat_visitor *visitor, const struct tml_dat_page *page)
{
	struct lane *lane = (struct lane *)visitor;
	int64_t first_ns = page->records.count ? page->records.data->time_ns : TML_NO_TIME;
	if (page->follows_loss)
		TML_TRY(lose(lane, tml_ftrace_loss(page->lost_count, lane->last_ns, first_ns)));
	if (!page->records.count)
		return NULL;
	if (!set_hole(lane, false, first_ns))
		return tml_error_nomem();
	tml_vec_each(loss, &lane->batch->losses)
		loss->end_ns = loss->end_ns == TML_NO_TIME ? first_ns : loss->end_ns;
	tml_vec_each(record, &page->records) {
		lane->last_ns = record->time_ns;
		if (tml_range_holds(lane->all->range, record->time_ns))
			TML_TRY(add_event(lane, record));
	}
	return NULL;
}

static bool reaches(const struct tml_dat_block *block, struct tml_range range)
{
	return block->reach.first_ns < range.end_ns && block->reach.last_ns >= range.begin_ns;
}

static void fill(struct tml_lanes *lanes, size_t index, struct tml_buf *scratch,
		 struct tml_batch *batch)
{
	const struct lanes *all = (struct lanes *)lanes;
	struct lane *lane = &all->each[index];
	const struct tml_dat_stream *stream = lane->stream;
	lane->batch = batch;
	while (lane->next_block < stream->blocks.count) {
		const struct tml_dat_block *block = &stream->blocks.data[lane->next_block++];
		batch->input_bytes += block->fault ? 0 : block->size;
		if (!reaches(block, all->range))
			continue;
		lane->last_ns = block->before_ns;
		batch->error = tml_dat_block_walk(&all->dat->header, stream, block, scratch,
						  &lane->visitor);
		return;
	}
	batch->is_last = true;
	// A buffer that may not be overwritten drops what comes once it is full: at least at its
	// end.
	lane->last_ns = stream->bounds.last_ns;
	if (stream->ring.dropped)
		batch->error = lose(lane, (struct tml_loss){ TML_LOSS_EVENTS,
							     .count = stream->ring.dropped,
							     .start_ns = stream->bounds.first_ns,
							     .end_ns = TML_NO_TIME });
}

static void destroy(struct tml_lanes *lanes)
{
	tml_arena_deinit(&((struct lanes *)lanes)->arena);
	free(lanes);
}

struct tml_error *tml_dat_open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				     struct tml_lanes **ret)
{
	const struct tml_dat_source *dat = (struct tml_dat_source *)source;
	struct lanes *all = malloc(sizeof(*all));
	if (!all)
		return tml_error_nomem();
	*all = (struct lanes){ { dat->streams.count, 0, fill, .destroy = destroy },
			       dat,
			       .range = spec->range };
	all->selections = tml_selections_copy(spec->selections, source->class_count, &all->arena);
	all->each = tml_arena_array(&all->arena, dat->streams.count, sizeof(*all->each));
	if (!all->selections || !all->each) {
		destroy(&all->lanes);
		return tml_error_nomem();
	}
	for (size_t i = 0; i < dat->streams.count; i++) {
		const struct tml_dat_stream *stream = &dat->streams.data[i];
		all->each[i] = (struct lane){ { on_page, on_damage }, all, .stream = stream };
		tml_vec_each(block, &stream->blocks)
			all->lanes.input_bytes += block->fault ? 0 : block->size;
	}
	*ret = &all->lanes;
	return NULL;
}
