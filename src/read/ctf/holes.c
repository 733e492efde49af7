#include "read/ctf/holes.h"

enum {
	PAGE = 4096, // LTTng's sub-buffers are a power of two of these, and its packets a multiple
	USUAL_MAX_EVENT_SIZE = 128,
};

static bool has(const struct tml_ctf_packet *packet, enum tml_ctf_role role)
{
	return tml_ctf_role_seen(&packet->roles, role);
}

/** The clock has just been set by the packet's head. */
static int64_t begin_time(const struct tml_ctf_packet *packet, uint64_t cycles)
{
	return has(packet, TML_CTF_ROLE_CLOCK) ? tml_ctf_time(&packet->channel->timebase, cycles)
					       : TML_NO_TIME;
}

static struct tml_ctf_baseline baseline_of(const struct tml_ctf_packet *packet, uint64_t cycles)
{
	const struct tml_ctf_roles *roles = &packet->roles;
	struct tml_ctf_baseline baseline = { packet->channel, roles->values[TML_CTF_ROLE_DISCARDED],
					     roles->values[TML_CTF_ROLE_SEQUENCE], TML_NO_TIME,
					     packet->size % PAGE == 0 };
	if (has(packet, TML_CTF_ROLE_END_CLOCK)) {
		uint64_t end = tml_ctf_cycles_update(cycles, roles->values[TML_CTF_ROLE_END_CLOCK],
						     roles->bits[TML_CTF_ROLE_END_CLOCK]);
		if (end >= cycles) // after a crash, LTTng's last packets end at 0
			baseline.end_ns = tml_ctf_time(&packet->channel->timebase, end);
	}
	return baseline;
}

struct tml_error *tml_ctf_find_baseline(struct tml_ctf_walker *walker)
{
	walker->is_first_packet = walker->rest.first == 0;
	if (walker->is_first_packet)
		return NULL;
	const struct tml_ctf_extent *before =
		&walker->rest.stream->extents.list.data[walker->rest.first - 1];
	struct tml_ctf_packet packet;
	TML_TRY(tml_ctf_head_probe(&walker->heads, before->file, before->last_packet, &packet));
	if (packet.channel && packet.offset + packet.size == before->end)
		walker->baseline = baseline_of(&packet, walker->heads.decoder.cycles);
	return NULL;
}

struct tml_error *tml_ctf_set_hole(struct tml_ctf_walker *walker, bool is_open, int64_t time_ns)
{
	if (tml_likely(is_open == walker->is_in_hole))
		return NULL;
	walker->is_in_hole = is_open;
	// A mark takes its place in the lane, so it cannot come before the events already there.
	time_ns = TML_MAX(time_ns, walker->times.last_ns);
	const struct tml_ctf_channel *channel = walker->packet.channel;
	if (walker->walk.counter || !channel || !channel->class->event_class_count ||
	    !tml_range_holds(walker->walk.range, time_ns))
		return NULL;
	const struct tml_event mark = { time_ns, NULL, tml_hole_mark(channel->id, is_open),
					walker->packet.cpu };
	return tml_vec_push(&walker->batch->events, mark) ? NULL : tml_error_nomem();
}

static struct tml_error *report(struct tml_ctf_walker *w, struct tml_loss loss)
{
	loss.cpu = w->packet.channel ? w->packet.cpu : TML_NO_CPU;
	loss.channel = w->packet.channel ? w->packet.channel->id : 0;
	loss.path = w->file->path;
	// Damage is told wherever it is met, since its time is not to be trusted.
	bool is_due = loss.kind == TML_LOSS_DAMAGE ||
		      (loss.count && tml_loss_touches(&loss, w->walk.range));
	if (is_due && !tml_vec_push(&w->batch->losses, loss))
		return tml_error_nomem();
	return NULL;
}

/** How much a counter grew. A narrow one may wrap; a full one that falls is not to be trusted. */
static uint64_t growth(struct tml_ctf_walker *w, enum tml_ctf_role role, uint64_t before)
{
	const struct tml_ctf_packet *packet = &w->packet;
	if (!has(packet, role))
		return 0;
	uint64_t now = packet->roles.values[role];
	unsigned bits = packet->roles.bits[role];
	if (bits < 64 || now >= before)
		return (now - before) & tml_low_bits(bits);
	tml_ctf_note_oddity(w, TML_CTF_COUNTER_BACK, packet->offset, 0);
	return 0;
}

/**
 * A full buffer loses the events that come after the last one that fitted. But as LTTng's fills, it
 * drops a large event and still takes small ones, so the end of such a packet is in doubt as well.
 */
static uint64_t doubt_bits(const struct tml_ctf_packet *packet)
{
	bool is_sub_buffer = packet->size >= PAGE && !(packet->size & (packet->size - 1));
	uint64_t end_bits = packet->content_bits - 1;
	return is_sub_buffer ? TML_MIN(end_bits, 8 * (packet->size - USUAL_MAX_EVENT_SIZE))
			     : end_bits;
}

static struct tml_error *begin_stream(struct tml_ctf_walker *w, int64_t begin_ns)
{
	TML_TRY(report(w,
		       (struct tml_loss){ TML_LOSS_EARLIER, .count = w->baseline.discarded,
					  .start_ns = TML_NO_TIME, .end_ns = w->baseline.end_ns }));
	// If the stream is known to start with this packet, those events can only be missing from
	// it.
	if (w->baseline.discarded && !w->baseline.sequence)
		w->doubt_bits = doubt_bits(&w->packet);
	if (!w->baseline.sequence || w->is_in_hole)
		return NULL;
	// A snapshot: other streams may reach further back than this one.
	TML_TRY(tml_ctf_set_hole(w, true, TML_NO_TIME));
	return tml_ctf_set_hole(w, false, begin_ns);
}

/** A cut tells its losses in streams of their own, and has an empty packet for each hole. */
static struct tml_error *note_stated_hole(struct tml_ctf_walker *w)
{
	if (!w->heads.trace->is_cut || w->packet.content_bits != w->packet.head_bits)
		return NULL;
	TML_TRY(tml_ctf_set_hole(w, true, w->begin_ns));
	return tml_ctf_set_hole(w, false, w->baseline.end_ns);
}

struct tml_error *tml_ctf_count_losses(struct tml_ctf_walker *walker)
{
	const struct tml_ctf_packet *packet = &walker->packet;
	const struct tml_ctf_baseline before = walker->baseline;
	int64_t begin_ns = walker->begin_ns = begin_time(packet, walker->decoder.cycles);
	bool is_first = walker->is_first_packet;
	walker->baseline = baseline_of(packet, walker->decoder.cycles);
	walker->is_first_packet = false;
	walker->doubt_bits = UINT64_MAX;
	TML_TRY(note_stated_hole(walker));
	if (is_first)
		return begin_stream(walker, begin_ns);
	if (before.channel != packet->channel)
		return NULL;

	uint64_t events = growth(walker, TML_CTF_ROLE_DISCARDED, before.discarded);
	if (events)
		walker->doubt_bits = doubt_bits(packet);
	TML_TRY(report(walker, (struct tml_loss){ TML_LOSS_EVENTS, .count = events,
						  .start_ns = before.end_ns,
						  .end_ns = walker->baseline.end_ns }));
	// A sub-buffer that was flushed, or filled to the last byte, is closed before the next is
	// free.
	if (events && before.is_in_pages && before.end_ns < begin_ns)
		TML_TRY(tml_ctf_set_hole(walker, true, before.end_ns));
	uint64_t packets = growth(walker, TML_CTF_ROLE_SEQUENCE, before.sequence);
	if (packets <= 1)
		return NULL;
	TML_TRY(report(walker, (struct tml_loss){ TML_LOSS_PACKETS, .count = packets - 1,
						  .start_ns = before.end_ns, .end_ns = begin_ns }));
	return tml_ctf_set_hole(walker, true, TML_MIN(before.end_ns, begin_ns));
}

struct tml_error *tml_ctf_report_damage(struct tml_ctf_walker *walker, uint64_t offset,
					uint64_t end, const struct tml_error *cause)
{
	struct tml_loss loss = { TML_LOSS_DAMAGE, .count = end - offset,
				 .start_ns = walker->times.last_ns, .end_ns = TML_NO_TIME };
	loss.cause = tml_arena_strdup(&walker->batch->arena, tml_error_message(cause));
	if (!loss.cause)
		return tml_error_nomem();
	if (end < walker->file->size) {
		struct tml_ctf_packet next;
		TML_TRY(tml_ctf_head_probe(&walker->heads, walker->file, end, &next));
		if (next.channel)
			loss.end_ns = begin_time(&next, walker->heads.decoder.cycles);
	}
	if (!walker->packet.channel)
		walker->packet = walker->rest.stream->first_packet;
	TML_TRY(report(walker, loss));
	return tml_ctf_set_hole(walker, true, loss.start_ns);
}
