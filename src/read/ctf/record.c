// The general path: any record under any header, with every check and message.
#include <ctype.h>
#include <inttypes.h>

#include "base/units.h"
#include "read/ctf/holes.h"

enum {
	// A batch ends early past these, which only tiny records or huge arrays can reach.
	MIN_BYTES_PER_EVENT = 4,
	MAX_VALUES_PER_BYTE = 1,
	MAX_RECORD_VALUES = 1 << 24,
	TEXT_SAMPLE_SIZE = 8,
};

/** Where a record starts: all that is needed to try it again. */
struct start {
	uint64_t pos, cycles;
	union tml_value *out;
	char *text;
	uint64_t offset; // in the file
};

static struct tml_error *damage_at(const struct tml_ctf_walker *w, const struct start *start,
				   struct tml_error *cause)
{
	return tml_error_prefix(cause, "%s: byte %" PRIu64 ": ", w->file->path, start->offset);
}

static const char *class_name(const struct tml_ctf_walker *w, int32_t class_id)
{
	const struct tml_ctf_channel *channel = w->packet.channel;
	return tml_ctf_class_name(
		&channel->class->event_classes[class_id - channel->first_class_id]);
}

static bool looks_like_text(const struct tml_ctf_walker *w, const struct start *start)
{
	const uint8_t *bytes = w->decoder.data + start->pos / 8; // the slack is zeros, not text
	for (size_t i = 0; i < TEXT_SAMPLE_SIZE; i++) {
		if (bytes[i] > 0x7e || (bytes[i] < ' ' && !isspace(bytes[i])))
			return false;
	}
	return true;
}

static struct tml_error *unknown_class(const struct tml_ctf_walker *w, const struct start *start)
{
	struct tml_error *err = tml_error_new(TML_ERROR_DAMAGED, "event id %" PRIu64,
					      w->decoder.roles.values[TML_CTF_ROLE_EVENT_CLASS]);
	if (w->last_class_id >= 0)
		err = tml_error_suffix(err, ", after an event '%s',",
				       class_name(w, w->last_class_id));
	return damage_at(
		w, start,
		tml_error_suffix(err, " is not in %s; %s", w->heads.trace->metadata->path,
				 looks_like_text(w, start)
					 ? "the bytes look like text, so console output "
					   "may be mixed into the capture"
					 : "the data is corrupt, or the metadata is not its own"));
}

static struct tml_error *truncated(const struct tml_ctf_walker *w, uint64_t size, uint64_t left)
{
	struct tml_error *err = tml_error_new(TML_ERROR_DAMAGED, "the file is truncated");
	if (w->packet.is_sized) { // what is gone can be far more than what is left to skip
		uint64_t gone = w->packet.size - (w->end - w->packet.offset);
		err = tml_error_suffix(err, " %s byte%s before the end of a packet",
				       tml_count_label(gone).text, tml_plural(gone));
	}
	return tml_error_suffix(
		err, ": a record needs %" PRIu64 " bytes or more, and %" PRIu64 " remain", size,
		left);
}

/** A field ends at @p need, beyond the decoder's limit: fetch more, unless there is no more. */
static struct tml_error *handle_short(struct tml_ctf_walker *w, const struct start *start,
				      uint64_t need)
{
	const struct tml_ctf_packet *packet = &w->packet;
	uint64_t need_in_packet = need + w->decoder.bias, size = (need + 7) / 8 - start->pos / 8;
	if (packet->is_sized && need_in_packet > packet->content_bits)
		return damage_at(w, start,
				 tml_error_new(TML_ERROR_DAMAGED,
					       "the record runs past the content of its packet"));
	if (need_in_packet > 8 * (w->end - packet->offset)) {
		w->was_cut = true;
		return damage_at(w, start, truncated(w, size, w->end - start->offset));
	}
	if (size > TML_CTF_MAX_RECORD_SIZE)
		return damage_at(w, start,
				 tml_error_new(TML_ERROR_DAMAGED,
					       "the record exceeds the limit of %d MiB",
					       TML_CTF_MAX_RECORD_SIZE >> 20));
	if (size > w->walk.window_size / 2)
		w->large_window_size = 2 * (size_t)size;
	w->is_batch_done = true;
	return NULL;
}

static struct tml_error *handle_full(struct tml_ctf_walker *w, const struct start *start)
{
	struct tml_batch *batch = w->batch;
	size_t used = (size_t)(start->out - batch->values.data);
	if (used >= MAX_VALUES_PER_BYTE * w->walk.window_size) {
		w->is_batch_done = true;
		return NULL;
	}
	if (batch->values.capacity - used >= MAX_RECORD_VALUES)
		return damage_at(w, start,
				 tml_error_new(TML_ERROR_DAMAGED,
					       "the record exceeds the limit of %s values",
					       tml_count_label(MAX_RECORD_VALUES).text));
	if (!tml_batch_reserve_values(batch, batch->values.capacity + 1))
		return tml_error_nomem();
	w->decoder.slots = w->decoder.out = batch->values.data + used;
	w->decoder.end = batch->values.data + batch->values.capacity;
	return NULL;
}

/** Goes back to the start of a record that could not be read, and removes the cause or tells it. */
static struct tml_error *back_out(struct tml_ctf_walker *w, const struct start *start,
				  enum tml_ctf_status status)
{
	struct tml_ctf_decoder *d = &w->decoder;
	uint64_t need = d->pos;
	d->pos = start->pos;
	d->cycles = start->cycles;
	d->text = start->text;
	d->out = start->out;
	if (status == TML_CTF_SHORT)
		return handle_short(w, start, need);
	if (status == TML_CTF_FULL)
		return handle_full(w, start);
	return damage_at(w, start, tml_ctf_decode_error(d, status));
}

static void check_time(struct tml_ctf_walker *w, const struct start *start, int64_t time_ns)
{
	struct tml_ctf_times *times = &w->times;
	if (!times->first_file) {
		times->first_ns = time_ns;
		times->first_file = w->file;
		times->first_offset = start->offset;
	}
	if (time_ns == TML_NO_TIME || times->last_ns == TML_NO_TIME)
		return;
	if (time_ns < times->last_ns) {
		tml_ctf_note_oddity(w, TML_CTF_STEP_BACK, start->offset,
				    tml_elapsed(time_ns, times->last_ns));
		return;
	}
	// LTTng never reorders, and a short period is often used in full.
	unsigned bits = w->decoder.roles.bits[TML_CTF_ROLE_CLOCK];
	if (w->packet.channel->lttng_header.kind != TML_LTTNG_OTHER || bits < 16 || bits == 64 ||
	    !tml_ctf_role_seen(&w->decoder.roles, TML_CTF_ROLE_CLOCK))
		return;
	uint64_t period = UINT64_C(1) << bits;
	if (w->decoder.cycles - start->cycles > period - period / 1024)
		tml_ctf_note_oddity(w, TML_CTF_NEAR_WRAP, start->offset,
				    tml_elapsed(times->last_ns, time_ns));
}

/** Works out whether the record is in range, and for how long the fast path may assume the same. */
static void settle(struct tml_ctf_walker *w, int64_t time_ns)
{
	const struct tml_ctf_channel *channel = w->packet.channel;
	w->is_in_range = tml_range_holds(w->walk.range, time_ns);
	w->is_steady = channel->lttng_header.kind != TML_LTTNG_OTHER && w->decoder.pos % 8 == 0 &&
		       !tml_ctf_is_in_doubt(w, w->decoder.limit);
	if (!w->is_steady)
		return;
	if (w->range_channel != channel) {
		w->range_channel = channel;
		w->begin_cycles = tml_ctf_cycles_at(&channel->timebase, w->walk.range.begin_ns);
		w->end_cycles = tml_ctf_cycles_at(&channel->timebase, w->walk.range.end_ns);
	}
	w->steady_cycles = w->is_in_range		      ? w->end_cycles
			   : time_ns < w->walk.range.begin_ns ? w->begin_cycles
							      : channel->timebase.end_cycles;
	w->steady_cycles = TML_MIN(w->steady_cycles, tml_ctf_packet_cycle_limit(&w->packet));
}

static struct tml_error *accept_record(struct tml_ctf_walker *w, const struct start *start,
				       int32_t class_id)
{
	struct tml_ctf_decoder *d = &w->decoder;
	const struct tml_ctf_timebase *timebase = &w->packet.channel->timebase;
	int64_t time_ns = tml_ctf_time(timebase, d->cycles);
	if (d->pos == start->pos)
		return damage_at(
			w, start,
			tml_error_new(TML_ERROR_DAMAGED,
				      "data remains, but the metadata gives a record no bits"));
	if (timebase->clock && time_ns == TML_NO_TIME)
		return damage_at(
			w, start,
			tml_error_new(TML_ERROR_DAMAGED,
				      "the time does not fit 64-bit nanoseconds; check the "
				      "clock's offset and frequency in %s",
				      w->heads.trace->metadata->path));
	if (d->cycles >= tml_ctf_packet_cycle_limit(&w->packet))
		return damage_at(
			w, start,
			tml_error_new(
				TML_ERROR_DAMAGED,
				"the record is %s after the end of its packet, so a timestamp is corrupt",
				tml_duration_label(tml_elapsed(w->baseline.end_ns, time_ns)).text));
	check_time(w, start, time_ns);
	settle(w, time_ns);
	tml_ctf_note_time(w, time_ns);
	w->last_class_id = class_id;
	w->large_window_size = 0;

	if (w->is_in_range && w->walk.counter)
		w->walk.counter->counts[class_id]++;
	TML_TRY(tml_ctf_set_hole(w, false, time_ns));
	if (!w->is_in_range || !w->walk.program->actions[class_id].wanted)
		d->out = start->out;
	else if (!tml_vec_push(&w->batch->events,
			       (struct tml_event){ time_ns, d->slots, class_id, w->packet.cpu }))
		return tml_error_nomem();
	w->is_batch_done = w->batch->events.count >= w->walk.window_size / MIN_BYTES_PER_EVENT;
	return tml_ctf_set_hole(w, tml_ctf_is_in_doubt(w, d->pos), time_ns);
}

struct tml_error *tml_ctf_read_record(struct tml_ctf_walker *walker)
{
	struct tml_ctf_decoder *d = &walker->decoder;
	const struct tml_ctf_channel *channel = walker->packet.channel;
	const struct start start = { d->pos, d->cycles, d->out, d->text,
				     walker->window.offset + d->pos / 8 };
	d->failed_step = NULL;
	d->empty_elements = d->roles.seen = 0;
	// With no id in the header, there is one class at most.
	d->roles.values[TML_CTF_ROLE_EVENT_CLASS] =
		channel->class->event_class_count ? channel->class->event_classes->id : 0;

	enum tml_ctf_status status = tml_ctf_decode(
		d, tml_ctf_trace_plan(walker->heads.trace, channel->event_header_plan));
	if (status)
		return back_out(walker, &start, status);
	int32_t class_id = tml_ctf_program_class(walker->walk.program, channel,
						 d->roles.values[TML_CTF_ROLE_EVENT_CLASS]);
	struct tml_error *err = NULL;
	if (class_id < 0)
		err = unknown_class(walker, &start);
	else if ((status = tml_ctf_read_body(walker, &walker->walk.program->actions[class_id])))
		err = back_out(walker, &start, status);
	else
		err = accept_record(walker, &start, class_id);
	if (err)
		d->pos = start.pos;
	return err;
}
