#include <inttypes.h>

#include "base/units.h"
#include "read/ctf/holes.h"

struct tml_error *tml_ctf_walker_init(struct tml_ctf_walker *walker, struct tml_ctf_span span,
				      const struct tml_ctf_walk *walk)
{
	*walker = (struct tml_ctf_walker){
		.walk = *walk,
		.times = { TML_NO_BOUNDS, .first_ns = TML_NO_TIME, .last_ns = TML_NO_TIME },
		.rest = span,
	};
	return tml_ctf_head_reader_init(&walker->heads, span.stream->trace);
}

void tml_ctf_walker_deinit(struct tml_ctf_walker *walker)
{
	tml_ctf_head_reader_deinit(&walker->heads);
	tml_buf_deinit(&walker->head_bytes);
	tml_vec_deinit(&walker->packet_values);
}

/** The byte of the file that holds the next bit to read. */
static uint64_t position(const struct tml_ctf_walker *w)
{
	return w->offset + (w->is_in_packet ? (w->decoder.pos + w->decoder.bias) / 8 : 0);
}

/** Points the decoder at the window, @p bits into the packet. */
static void aim(struct tml_ctf_walker *w, uint64_t bits)
{
	struct tml_ctf_decoder *d = &w->decoder;
	d->data = w->window.data;
	d->bias = 8 * (w->window.offset - w->packet.offset);
	d->pos = bits - d->bias;
	d->limit = TML_MIN(w->packet.content_bits - d->bias, 8 * (uint64_t)w->window.size);
	w->is_batch_done |= d->pos > d->limit; // the head reached beyond the window
}

/** Decodes the packet's fields anew for each batch, which must hold their text. */
static struct tml_error *load_packet_values(struct tml_ctf_walker *w)
{
	if (!w->walk.program->wants_packet_fields)
		return NULL;
	const struct tml_ctf_step *plan =
		tml_ctf_trace_plan(w->heads.trace, w->packet.channel->packet_fields_plan);
	char *text = tml_arena_alloc(&w->batch->arena, w->head_bytes.size);
	enum tml_ctf_status status = TML_CTF_FULL;
	for (size_t room = 1; status == TML_CTF_FULL; room = w->packet_values.capacity + 1) {
		if (!text || !tml_vec_reserve(&w->packet_values, room))
			return tml_error_nomem();
		union tml_value *values = w->packet_values.data;
		struct tml_ctf_decoder d = { .data = (const uint8_t *)w->head_bytes.data,
					     .limit = w->packet.head_bits,
					     .registers = w->decoder.registers,
					     .out = values,
					     .end = values + w->packet_values.capacity,
					     .text = text,
					     .arena = &w->batch->arena };
		status = tml_ctf_decode(&d, plan);
		w->packet_values.count = (size_t)(d.out - values);
	}
	return status ? tml_error_nomem() : NULL; // the head itself has been checked
}

static void leave_packet(struct tml_ctf_walker *w, uint64_t next_offset)
{
	w->offset = next_offset;
	w->is_in_packet = w->is_steady = false;
}

static bool is_packet_cut(const struct tml_ctf_walker *w)
{
	return w->packet.size > w->end - w->packet.offset;
}

/** Goes on at the next packet that can be found after @p offset. */
static struct tml_error *skip_damage(struct tml_ctf_walker *w, uint64_t offset,
				     const struct tml_error *cause)
{
	uint64_t next = w->offset + w->packet.size;
	if (!w->is_in_packet || is_packet_cut(w))
		TML_TRY(tml_ctf_head_search(&w->heads, w->file, offset + !w->is_in_packet, w->end,
					    &next));
	TML_TRY(tml_ctf_report_damage(w, offset, next, cause));
	if (!w->is_in_packet) { // what the counters grew by would include the damage
		w->baseline.channel = NULL;
		w->is_first_packet = false;
	}
	leave_packet(w, next);
	w->is_batch_done = true;
	return NULL;
}

/**
 * Records have no length, so those before a fault may be misread without a sign. To salvage, try
 * the whole packet first, and skip it if it is corrupt. One that is only cut short keeps its
 * records.
 */
static struct tml_error *vet_packet(struct tml_ctf_walker *w)
{
	struct tml_ctf_walk walk = w->walk;
	walk.salvage = walk.marks_packet_ends = false;
	walk.counter = NULL;
	walk.range = (struct tml_range){ INT64_MAX, INT64_MAX };
	TML_AUTO(tml_ctf_walker_deinit) struct tml_ctf_walker trial = { 0 };
	TML_TRY(tml_ctf_walker_init(&trial, (struct tml_ctf_span){ .stream = w->rest.stream },
				    &walk));
	trial.is_trial = trial.has_started = true;
	trial.file = w->file;
	trial.offset = w->offset;
	trial.end = is_packet_cut(w) ? w->end : w->offset + w->packet.size;

	TML_AUTO(tml_buf_deinit) struct tml_buf scratch = { 0 };
	TML_AUTO(tml_batch_deinit) struct tml_batch batch = { 0 };
	while (!batch.is_last && !batch.error) {
		tml_batch_clear(&batch);
		tml_ctf_walker_fill(&trial, &scratch, &batch);
	}
	if (!batch.error || trial.was_cut)
		return NULL;
	if (tml_error_code(batch.error) != TML_ERROR_DAMAGED)
		return TML_TAKE(batch.error);
	w->is_in_packet = !is_packet_cut(w);
	return skip_damage(w, w->offset, batch.error);
}

static struct tml_error *enter_packet(struct tml_ctf_walker *w)
{
	w->heads.window = w->window;
	w->heads.decoder.cycles = w->decoder.cycles;
	struct tml_ctf_packet packet;
	TML_TRY(tml_ctf_head_read(&w->heads, w->file, w->offset, &packet));
	const struct tml_ctf_packet *first = &w->rest.stream->first_packet;
	if (packet.has_foreign_uuid > first->has_foreign_uuid ||
	    packet.has_swapped_magic > first->has_swapped_magic ||
	    (packet.channel == first->channel && packet.cpu == TML_NO_CPU &&
	     first->cpu != TML_NO_CPU))
		return tml_error_at(
			TML_ERROR_DAMAGED, w->file->path, w->offset,
			"the packet's UUID, magic number or CPU is not that of its stream");
	if (packet.head_bits > 8 * (w->end - w->offset))
		return tml_error_at(TML_ERROR_DAMAGED, w->file->path, w->offset,
				    "the packet's head runs into the next packet");
	w->packet = packet;
	w->is_in_packet = true;
	w->last_class_id = -1;
	w->decoder.cycles = w->heads.decoder.cycles;
	w->decoder.last_big_endian = w->heads.decoder.last_big_endian;
	aim(w, packet.head_bits);

	if (w->walk.program->wants_packet_fields) {
		w->head_bytes.size = 0;
		tml_buf_put(&w->head_bytes, w->heads.decoder.data,
			    (size_t)(packet.head_bits / 8) + TML_CTF_SLACK);
		TML_TRY(tml_buf_check(&w->head_bytes));
	}
	TML_TRY(load_packet_values(w));
	if (w->walk.counter)
		TML_TRY(tml_ctf_counter_switch(w->walk.counter, packet.channel, packet.cpu));
	TML_TRY(tml_ctf_count_losses(w));
	return w->walk.salvage && packet.is_sized ? vet_packet(w) : NULL;
}

static struct tml_error *finish_packet(struct tml_ctf_walker *w)
{
	if (is_packet_cut(w)) {
		w->was_cut = true;
		return tml_error_at(
			TML_ERROR_DAMAGED, w->file->path, w->offset,
			"the file is truncated, or a size is corrupt: a packet needs %" PRIu64
			" bytes, and %" PRIu64 " remain",
			w->packet.size, w->end - w->offset);
	}
	if (tml_ctf_is_in_doubt(w, w->decoder.pos)) // it may have had no record
		TML_TRY(tml_ctf_set_hole(w, true, w->begin_ns));
	const struct tml_event mark = { w->baseline.end_ns, NULL, TML_PACKET_END_MARK,
					w->packet.cpu };
	if (w->walk.marks_packet_ends && mark.time_ns > w->times.last_ns &&
	    !tml_vec_push(&w->batch->events, mark))
		return tml_error_nomem();
	leave_packet(w, w->offset + w->packet.size);
	return NULL;
}

/** Takes the one step that the fast path would not. */
static struct tml_error *step(struct tml_ctf_walker *w)
{
	if (w->is_in_packet) {
		bool is_at_end = w->decoder.pos + w->decoder.bias == w->packet.content_bits;
		return is_at_end ? finish_packet(w) : tml_ctf_read_record(w);
	}
	w->is_batch_done = w->offset >= w->window.offset + w->window.size;
	return w->is_batch_done ? NULL : enter_packet(w);
}

/** Preallocated files end in zeros, which is worth saying. Consumes @p err. */
static struct tml_error *explain_bad_head(struct tml_ctf_walker *w, struct tml_error *err)
{
	TML_AUTO(tml_error_drop) struct tml_error *cause = err;
	TML_AUTO(tml_buf_deinit) struct tml_buf storage = { 0 };
	struct tml_ctf_window window = { .offset = w->offset };
	while (window.offset + window.size < w->file->size) {
		TML_TRY(tml_ctf_window_load(w->file, window.offset + window.size,
					    w->walk.window_size, &storage, &window));
		if (window.data[0] || memcmp(window.data, window.data + 1, window.size - 1) != 0)
			return TML_TAKE(cause);
	}
	uint64_t size = w->file->size - w->offset;
	return tml_error_at(TML_ERROR_DAMAGED, w->file->path, w->offset,
			    "a packet should start here, but the last %s byte%s all zero, as in a "
			    "preallocated file",
			    tml_count_label(size).text, size == 1 ? " is" : "s are");
}

static const char *remedy(const struct tml_ctf_walker *w)
{
	static const char *const suffixes[] = { ".gz", ".bz2", ".xz", ".zst", ".lz4" };
	if (w->rest.stream->first_packet.channel)
		return "use --salvage to skip the damage";
	for (size_t i = 0; i < TML_COUNT(suffixes); i++) {
		if (tml_has_suffix(w->file->name, suffixes[i]))
			return "the file seems compressed: uncompress it if it is a data stream, or else "
			       "move it away from the metadata";
	}
	return "if this file is no data stream, move it away from the metadata, or else use "
	       "--salvage to skip it";
}

/** Consumes @p err. Returns NULL if the walk can go on. */
static struct tml_error *recover(struct tml_ctf_walker *w, struct tml_error *err)
{
	if (tml_error_code(err) == TML_ERROR_DAMAGED && !w->is_in_packet)
		err = explain_bad_head(w, err);
	if (tml_error_code(err) != TML_ERROR_DAMAGED || w->is_trial)
		return err;
	if (!w->walk.salvage)
		return tml_error_suffix(err, "; %s", remedy(w));
	TML_AUTO(tml_error_drop) struct tml_error *cause = err;
	return skip_damage(w, position(w), cause);
}

/** Enters the next extent, with all that follow it directly. False if there is none. */
static bool enter_extents(struct tml_ctf_walker *w)
{
	if (w->rest.first == w->rest.end)
		return false;
	const struct tml_ctf_extent *extents = w->rest.stream->extents.list.data;
	w->file = extents[w->rest.first].file;
	w->offset = w->end = extents[w->rest.first].offset;
	while (w->rest.first < w->rest.end && extents[w->rest.first].file == w->file &&
	       extents[w->rest.first].offset == w->end)
		w->end = extents[w->rest.first++].end;
	return true;
}

static struct tml_error *begin_batch(struct tml_ctf_walker *w, struct tml_buf *scratch)
{
	struct tml_batch *batch = w->batch;
	if (!w->has_started)
		TML_TRY(tml_ctf_find_baseline(w));
	w->has_started = true;
	batch->is_last = !w->is_in_packet && w->offset == w->end && !enter_extents(w);
	w->is_batch_done = batch->is_last;
	if (batch->is_last)
		return NULL;

	uint64_t offset = position(w);
	size_t size = (size_t)TML_MIN(TML_MAX(w->walk.window_size, w->large_window_size),
				      w->end - TML_MIN(offset, w->end));
	TML_TRY(tml_ctf_window_load(w->file, offset, size, scratch, &w->window));
	w->heads.window = w->window;
	w->is_steady = false;
	w->decoder.text = tml_buf_reserve(&batch->text, size + TML_CTF_SLACK);
	if (!w->decoder.text || !tml_vec_reserve(&batch->events, 1) ||
	    !tml_batch_reserve_values(batch, 1))
		return tml_error_nomem();
	w->decoder.registers = w->heads.decoder.registers;
	w->decoder.slots = w->decoder.out = batch->values.data;
	w->decoder.end = batch->values.data + batch->values.capacity;
	w->decoder.arena = &batch->arena;
	if (!w->is_in_packet)
		return NULL;
	aim(w, w->decoder.pos + w->decoder.bias);
	return load_packet_values(w);
}

void tml_ctf_walker_begin(struct tml_ctf_walker *walker, struct tml_buf *scratch,
			  struct tml_batch *batch)
{
	walker->batch = batch;
	batch->error = begin_batch(walker, scratch);
}

static void step_or_recover(struct tml_ctf_walker *w)
{
	struct tml_error *err = step(w);
	w->batch->error = err ? recover(w, err) : NULL;
}

/** Steps until the fast path can take over. False if the window is done first. */
static bool get_steady(struct tml_ctf_walker *w)
{
	while (tml_ctf_walker_is_busy(w) && !w->is_steady)
		step_or_recover(w);
	return tml_ctf_walker_is_busy(w);
}

void tml_ctf_walker_finish(struct tml_ctf_walker *walker)
{
	while (get_steady(walker)) {
		tml_ctf_read_fast(walker);
		step_or_recover(walker);
	}
	if (!walker->batch->is_last && !walker->batch->error)
		walker->batch->input_bytes = position(walker) - walker->window.offset;
}

void tml_ctf_walkers_count(struct tml_ctf_walker *a, struct tml_ctf_walker *b)
{
	while (get_steady(a) && get_steady(b)) {
		tml_ctf_count_fast(a, b);
		step_or_recover(a);
		step_or_recover(b);
	}
}

void tml_ctf_walker_fill(struct tml_ctf_walker *walker, struct tml_buf *scratch,
			 struct tml_batch *batch)
{
	tml_ctf_walker_begin(walker, scratch, batch);
	tml_ctf_walker_finish(walker);
}

void tml_ctf_walker_warn(struct tml_ctf_walker *walker, struct tml_batch *batch)
{
	for (enum tml_ctf_oddity_kind kind = 0; kind < TML_CTF_ODDITY_COUNT; kind++) {
		const struct tml_ctf_oddity *oddity = &walker->times.oddities[kind];
		if (!oddity->file || walker->has_warned[kind])
			continue;
		walker->has_warned[kind] = true;
		const char *warning = tml_ctf_oddity_describe(kind, oddity, &batch->arena);
		if ((!warning || !tml_vec_push(&batch->warnings, warning)) && !batch->error)
			batch->error = tml_error_nomem();
	}
}

void tml_ctf_walker_resume(struct tml_ctf_walker *walker, const struct tml_ctf_bookmark *bookmark,
			   const struct tml_file *file, uint64_t offset)
{
	walker->has_started = true;
	walker->file = file;
	walker->offset = offset;
	walker->end = file->size;
	walker->baseline = bookmark->baseline;
	if (bookmark->has_baseline)
		walker->baseline.channel =
			tml_ctf_trace_channel(walker->heads.trace, bookmark->stream_class_id);
	walker->is_first_packet = bookmark->is_first_packet;
	walker->is_in_hole = bookmark->is_in_hole;
	walker->decoder.cycles = bookmark->cycles;
	walker->times.last_ns = bookmark->last_ns;
}

bool tml_ctf_walker_pause(const struct tml_ctf_walker *walker, struct tml_ctf_bookmark *ret)
{
	if (walker->is_in_packet || walker->offset < walker->end)
		return false;
	const struct tml_ctf_channel *channel = walker->baseline.channel;
	*ret = (struct tml_ctf_bookmark){
		.baseline = walker->baseline,
		.has_baseline = channel,
		.is_first_packet = walker->is_first_packet,
		.is_in_hole = walker->is_in_hole,
		.stream_class_id = channel ? channel->class->id : 0,
		.cycles = walker->decoder.cycles,
		.last_ns = walker->times.last_ns,
	};
	ret->baseline.channel = NULL;
	return true;
}
