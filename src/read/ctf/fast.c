// The fast path. It reads records under LTTng's headers, and stops before any that needs care: at
// the end of the window or packet, at the edge of the range, at a step back in time, at any fault.
// So it reports nothing, and record.c remains the one definition of what is right.
#include "read/ctf/walker.h"

/** The hot state, which the compiler keeps in registers. */
struct runner {
	const uint8_t *at, *end;
	uint64_t cycles;
	const struct tml_ctf_action *actions;
	const struct tml_ctf_shortcut *shortcuts;
	uint32_t id_count;
	int32_t last_class_id;
};

struct header {
	const uint8_t *end;
	uint64_t cycles;
	uint32_t id;
};

static TML_INLINE const uint8_t *align(const struct tml_ctf_walker *w, const uint8_t *at,
				       struct tml_lttng_header form, unsigned alignment)
{
	if (form.is_packed)
		return at;
	uint64_t offset_in_packet = (uint64_t)(at - w->decoder.data) + w->decoder.bias / 8;
	return at + (-offset_in_packet & (alignment - 1));
}

static TML_INLINE uint32_t load32(const uint8_t *at, struct tml_lttng_header form)
{
	return form.big_endian ? tml_be32(at) : tml_le32(at);
}

/** It may read into the slack; the caller checks where the header ends. */
static TML_INLINE struct header read_header(const struct tml_ctf_walker *w, const struct runner *r,
					    struct tml_lttng_header form)
{
	const uint8_t *at = align(w, r->at, form, form.alignment);
	if (form.kind == TML_LTTNG_COMPACT) {
		uint32_t word = load32(at, form);
		uint32_t id = form.big_endian ? word >> 27 : word & 31;
		uint32_t timestamp = form.big_endian ? word : word >> 5;
		if (tml_likely(id != 31))
			return (struct header){ at + 4,
						tml_ctf_cycles_update(r->cycles, timestamp, 27),
						id };
		at += 1;
	} else {
		uint32_t id = form.big_endian ? tml_be16(at) : tml_le16(at);
		at += 2;
		if (tml_likely(id != UINT16_MAX)) {
			at = align(w, at, form, form.short_time_alignment);
			return (struct header){
				at + 4, tml_ctf_cycles_update(r->cycles, load32(at, form), 32), id
			};
		}
	}
	const uint8_t *id = align(w, at, form, form.extended_alignment);
	const uint8_t *time = align(w, id + 4, form, form.long_time_alignment);
	return (struct header){ time + 8, form.big_endian ? tml_be64(time) : tml_le64(time),
				load32(id, form) };
}

/** Runs the class's plan from @p body. Returns where the record ends, or NULL. */
static const uint8_t *run_plan(struct tml_ctf_walker *w, int32_t class_id, const uint8_t *body,
			       bool keeps_values)
{
	struct tml_ctf_decoder *d = &w->decoder;
	d->pos = 8 * (uint64_t)(body - d->data);
	if (class_id < 0 || d->pos > d->limit)
		return NULL;
	char *text = d->text;
	bool is_read =
		!tml_ctf_read_body(w, &w->walk.program->actions[class_id]) && d->pos % 8 == 0;
	if (!is_read || !keeps_values) {
		d->out = d->slots;
		d->text = text;
	}
	return is_read ? d->data + d->pos / 8 : NULL;
}

/** Does what tml_ctf_read_body() would, for a flat plan whose bytes are all there. */
static TML_INLINE bool copy_values(struct tml_ctf_walker *w, const struct tml_ctf_action *action,
				   const uint8_t *body)
{
	if (tml_unlikely(!tml_ctf_begin_values(w, action, action->flat.appended_count)))
		return false;
	union tml_value *slots = w->decoder.slots, *out = w->decoder.out;
	for (const struct tml_ctf_step *step = action->flat.reads, *end = action->flat.end;
	     step < end; step++) {
		const uint8_t *at = body + step->amount / 8;
		if (tml_likely(step->code == TML_CTF_WORD)) {
			uint64_t number = tml_ctf_load_word(step, at);
			if (step->slot >= 0)
				slots[step->slot].u = number;
			if (step->appends)
				(out++)->u = number;
		} else {
			struct tml_text text = tml_ctf_load_chars(&w->decoder, step, at);
			if (step->slot >= 0)
				tml_value_set_text(&slots[step->slot], text);
			if (step->appends)
				out = tml_value_set_text(out, text);
		}
	}
	w->decoder.out = out;
	return true;
}

/** Moves past one record, unless it needs care. */
static TML_INLINE bool advance(struct tml_ctf_walker *w, struct runner *r,
			       struct tml_lttng_header form, bool keeps_values)
{
	struct header header = read_header(w, r, form);
	if (tml_unlikely(header.id >= r->id_count || header.cycles >= w->steady_cycles ||
			 header.cycles < r->cycles))
		return false;
	struct tml_ctf_shortcut shortcut = r->shortcuts[header.id];
	if (tml_likely((int64_t)shortcut.size <= r->end - header.end)) {
		const struct tml_ctf_action *action = &r->actions[shortcut.class_id];
		if (keeps_values && action->has_values && !copy_values(w, action, header.end))
			return false;
		r->at = header.end + shortcut.size;
	} else {
		const uint8_t *end = run_plan(w, shortcut.class_id, header.end, keeps_values);
		if (!end)
			return false;
		r->at = end;
	}
	r->cycles = header.cycles;
	r->last_class_id = shortcut.class_id;
	return true;
}

static TML_INLINE struct runner start_runner(const struct tml_ctf_walker *w)
{
	const struct tml_ctf_decoder *d = &w->decoder;
	const struct tml_ctf_shortcuts *shortcuts =
		&w->walk.program->shortcuts[w->packet.channel->id];
	return (struct runner){ d->data + d->pos / 8,	  d->data + d->limit / 8, d->cycles,
				w->walk.program->actions, shortcuts->by_id,	  shortcuts->count,
				w->last_class_id };
}

static TML_INLINE void stop_runner(struct tml_ctf_walker *w, const struct runner *r)
{
	w->decoder.pos = 8 * (uint64_t)(r->at - w->decoder.data);
	w->decoder.cycles = r->cycles;
	w->last_class_id = r->last_class_id;
	tml_ctf_note_time(w, tml_ctf_time(&w->packet.channel->timebase, r->cycles));
}

static TML_INLINE void deliver(struct tml_ctf_walker *w, struct runner *r,
			       struct tml_lttng_header form)
{
	const struct tml_ctf_timebase timebase = w->packet.channel->timebase;
	struct tml_event *events = w->batch->events.data;
	struct tml_event *out = events + w->batch->events.count;
	struct tml_event *end = events + w->batch->events.capacity;
	int32_t cpu = w->packet.cpu;
	while (out < end && advance(w, r, form, true)) {
		// An unwanted event is overwritten by the next, which spares a branch.
		*out = (struct tml_event){ tml_ctf_time(&timebase, r->cycles), w->decoder.slots,
					   r->last_class_id, cpu };
		out += r->actions[r->last_class_id].wanted;
	}
	w->batch->events.count = (size_t)(out - events);
}

static TML_INLINE void run(struct tml_ctf_walker *w, struct tml_lttng_header form)
{
	struct runner r = start_runner(w);
	if (!w->is_in_range) {
		while (advance(w, &r, form, false))
			;
	} else if (w->walk.counter) {
		for (uint64_t *counts = w->walk.counter->counts; advance(w, &r, form, false);)
			counts[r.last_class_id]++;
	} else {
		deliver(w, &r, form);
	}
	stop_runner(w, &r);
}

/**
 * Where a record starts depends on two loads from the one before, which the processor waits for.
 * The records of another packet fill that wait.
 */
static TML_INLINE void count_abreast(struct tml_ctf_walker *a, struct tml_ctf_walker *b,
				     struct tml_lttng_header form)
{
	struct runner left = start_runner(a), right = start_runner(b);
	uint64_t *left_counts = a->walk.counter->counts, *right_counts = b->walk.counter->counts;
	while (advance(a, &left, form, false)) {
		// It measures faster to have both load before either stores.
		if (!advance(b, &right, form, false)) {
			left_counts[left.last_class_id]++;
			break;
		}
		left_counts[left.last_class_id]++;
		right_counts[right.last_class_id]++;
	}
	stop_runner(a, &left);
	stop_runner(b, &right);
}

/** The forms of x86 and arm64 get loops of their own, with the form folded in. */
static enum tml_lttng_header_kind usual_kind(const struct tml_ctf_walker *w)
{
	struct tml_lttng_header form = w->packet.channel->lttng_header;
	return form.is_packed && !form.big_endian ? form.kind : TML_LTTNG_OTHER;
}

#define USUAL_FORM(kind) ((struct tml_lttng_header){ kind, .is_packed = true })

void tml_ctf_read_fast(struct tml_ctf_walker *walker)
{
	switch (usual_kind(walker)) {
	case TML_LTTNG_COMPACT:
		run(walker, USUAL_FORM(TML_LTTNG_COMPACT));
		break;
	case TML_LTTNG_LARGE:
		run(walker, USUAL_FORM(TML_LTTNG_LARGE));
		break;
	case TML_LTTNG_OTHER:
		run(walker, walker->packet.channel->lttng_header);
		break;
	}
}

void tml_ctf_count_fast(struct tml_ctf_walker *a, struct tml_ctf_walker *b)
{
	bool are_alike = a->is_in_range && b->is_in_range && usual_kind(a) == usual_kind(b);
	switch (are_alike ? usual_kind(a) : TML_LTTNG_OTHER) {
	case TML_LTTNG_COMPACT:
		count_abreast(a, b, USUAL_FORM(TML_LTTNG_COMPACT));
		break;
	case TML_LTTNG_LARGE:
		count_abreast(a, b, USUAL_FORM(TML_LTTNG_LARGE));
		break;
	case TML_LTTNG_OTHER:
		tml_ctf_read_fast(a);
		tml_ctf_read_fast(b);
		break;
	}
}
