// System calls, interrupts and spans. Perfetto pairs the two ends of slices as a stack, so those of
// one track must nest.
#include <stdio.h>

#include "export/perfetto/timeline.h"
#include "model/cell.h"

struct slice {
	int64_t start_ns, end_ns; // either may be TML_NO_TIME
	bool goes_on;		  // it lacks an end because the export ends first
	struct tml_text name;
	uint32_t iid; // of the name, or 0
};

static bool is_lone(const struct slice *slice)
{
	return !slice->goes_on && !tml_pair_is_whole(slice->start_ns, slice->end_ns);
}

static int64_t first_time(const struct slice *slice)
{
	return slice->start_ns == TML_NO_TIME ? slice->end_ns : slice->start_ns;
}

static bool shows(const struct tml_pf_timeline *self, const struct slice *slice)
{
	return tml_pf_shows(self, first_time(slice),
			    slice->goes_on ? INT64_MAX : TML_MAX(slice->start_ns, slice->end_ns));
}

/** A lone end is an instant. It has a name of its own, so that it joins no sum or mean. */
static struct tml_pf_message begin_instant(struct tml_pf_writer *writer, uint64_t track,
					   const struct slice *slice)
{
	struct tml_pf_message event =
		tml_pf_begin_event(writer, first_time(slice), track, TML_PF_INSTANT);
	tml_pf_put_label(event.buf, TML_PF_EVENT_NAME, slice->name,
			 slice->start_ns == TML_NO_TIME ? " (no begin)" : " (no end)");
	return event;
}

/** Annotate the result, and give it to end_slice(). */
static struct tml_pf_message begin_slice(struct tml_pf_writer *writer, uint64_t track,
					 const struct slice *slice)
{
	if (is_lone(slice))
		return begin_instant(writer, track, slice);
	int64_t start_ns = tml_pf_clip(writer, slice->start_ns);
	struct tml_pf_message event = tml_pf_begin_event(writer, start_ns, track, TML_PF_BEGIN);
	if (slice->iid)
		tml_pb_put_varint(event.buf, TML_PF_EVENT_NAME_IID, slice->iid);
	else
		tml_pf_put_text(event.buf, TML_PF_EVENT_NAME, slice->name);
	if (start_ns != slice->start_ns)
		tml_pf_annotate(event, "began_ns", TML_COLUMN_TIME, tml_cell_int(slice->start_ns));
	return event;
}

static void end_slice(struct tml_pf_writer *writer, uint64_t track, const struct slice *slice,
		      struct tml_pf_message begin)
{
	tml_pf_end(begin);
	if (tml_pair_is_whole(slice->start_ns, slice->end_ns))
		tml_pf_end(tml_pf_begin_event(writer, slice->end_ns, track, TML_PF_END));
}

/** @p name is the machine's, whose number it keeps. */
static struct slice kernel_slice(struct tml_pf_timeline *self, int64_t start_ns, int64_t end_ns,
				 uint32_t name)
{
	const struct tml_pass *pass = &self->spans.pass;
	struct tml_text text = tml_machine_name(pass->machine, name);
	if (name && tml_pf_ensure(self->writer, tml_vec_cover(&self->is_interned, name)) &&
	    !self->is_interned.data[name]) {
		tml_pf_intern(self->writer, TML_PF_INTERNED_EVENT_NAME, name, text);
		self->is_interned.data[name] = true;
	}
	return (struct slice){ start_ns, end_ns, pass->has_finished,
			       name ? text : tml_text_of("unknown"), name };
}

void tml_pf_on_call(void *context, const struct tml_syscall *call)
{
	struct tml_pf_timeline *self = context;
	if (!call->thread || !tml_pass_allows_place(&self->spans.pass, call->thread, call->cpu))
		return;
	const struct slice slice = kernel_slice(self, call->start_ns, call->end_ns, call->name);
	if (!shows(self, &slice))
		return;
	struct tml_pf_thread *thread = tml_pf_mention(self, call->thread);
	uint64_t track = tml_pf_thread_track(thread);
	// An exec that takes the leader's TID overlaps the leader's last call.
	if (first_time(&slice) < thread->calls_end_ns)
		track = tml_pf_add_track(self->writer, track, "System calls");
	thread->calls_end_ns = TML_MAX(thread->calls_end_ns, call->end_ns);
	struct tml_pf_message event = begin_slice(self->writer, track, &slice);
	if (call->result)
		tml_pf_annotate(event, "ret", TML_COLUMN_ID, tml_cell_int(call->result->i));
	end_slice(self->writer, track, &slice, event);
}

static uint64_t interrupt_track(struct tml_pf_timeline *self, int32_t cpu, enum tml_line_kind kind)
{
	uint64_t key = (uint64_t)cpu * TML_LINE_KIND_COUNT + kind;
	uint64_t track = tml_map_get(&self->interrupt_tracks, key);
	if (track)
		return track;
	if (!self->interrupt_group)
		self->interrupt_group = tml_pf_add_track(self->writer, 0, "Interrupts");
	char name[32];
	snprintf(name, sizeof(name), "CPU %d %s", cpu, tml_line_kind_name(kind));
	track = tml_pf_add_track(self->writer, self->interrupt_group, name);
	tml_pf_ensure(self->writer, tml_map_set(&self->interrupt_tracks, key, track));
	return track;
}

void tml_pf_on_interrupt(void *context, const struct tml_interrupt *interrupt)
{
	struct tml_pf_timeline *self = context;
	if (!tml_pass_allows_place(&self->spans.pass, interrupt->thread, interrupt->cpu))
		return;
	const struct tml_line *line = interrupt->line;
	const struct slice slice =
		kernel_slice(self, interrupt->start_ns, interrupt->end_ns, line->name);
	if (!shows(self, &slice))
		return;
	uint64_t track = interrupt_track(self, interrupt->cpu, line->kind);
	struct tml_pf_message event = begin_slice(self->writer, track, &slice);
	tml_pf_annotate(event, "number", TML_COLUMN_ID,
			tml_cell_if(line->number >= 0, tml_cell_int(line->number)));
	end_slice(self->writer, track, &slice, event);
}

/**
 * Whether @p span, which has just ended, nests with all others for which this holds. One that
 * starts together with its parent does not, as it is written first and would become the outer.
 */
static bool nests(const struct tml_pf_timeline *self, const struct tml_span *span)
{
	const struct tml_span *open =
		tml_open_spans_innermost(&self->spans.open, span->begin.emitter);
	return tml_span_is_on_one_thread(span) &&
	       (!open || tml_pf_clip(self->writer, open->begin.time_ns) <
				 tml_pf_clip(self->writer, span->begin.time_ns));
}

static uint64_t span_track(struct tml_pf_timeline *self, const struct tml_span *span)
{
	const struct tml_emitter *emitter = tml_span_first_edge(span)->emitter;
	uint64_t parent = tml_pf_emitter_track(self, emitter,
					       tml_intern_text(&self->spans.comms, span->comm));
	if (!nests(self, span))
		return tml_pf_add_track(self->writer, parent, "Spans");
	// Threads of different containers may share a TID, and so a parent.
	uint64_t key = parent << 32 | emitter->index;
	uint64_t track = tml_map_get(&self->span_tracks, key);
	if (!track) {
		track = tml_pf_add_track(self->writer, parent, "Spans");
		tml_pf_ensure(self->writer, tml_map_set(&self->span_tracks, key, track));
	}
	return track;
}

static void put_fields(struct tml_pf_timeline *self, const struct tml_span *span,
		       struct tml_pf_message event)
{
	const struct tml_span_columns *set = &self->spans.columns;
	struct tml_cell *row = self->spans.row;
	tml_span_columns_fill(set, span, &self->span_texts, row);
	if (!tml_pf_ensure(self->writer, !self->span_texts.failed))
		return;
	for (size_t i = set->first_field; i < set->columns.count; i++) {
		const struct tml_column *column = &set->columns.data[i];
		tml_pf_annotate(event, column->name, tml_cell_kind(column, &row[i]), row[i]);
	}
	tml_rows_clear(&self->span_texts);
}

void tml_pf_on_span(struct tml_span_pass *spans, struct tml_span *span)
{
	struct tml_pf_timeline *self = (struct tml_pf_timeline *)spans;
	const struct slice slice = { span->begin.time_ns, span->end.time_ns,
				     span->fate == TML_SPAN_NO_END && spans->pass.has_finished,
				     .name = tml_text_of(tml_span_name(spans, span)) };
	if (shows(self, &slice) && tml_span_pass_allows_place(spans, span)) {
		uint64_t track = span_track(self, span);
		struct tml_pf_message event = begin_slice(self->writer, track, &slice);
		put_fields(self, span, event);
		end_slice(self->writer, track, &slice, event);
	}
	tml_span_destroy(span);
}
