// perf tells of a loss only once it is over, so a scan must be told beforehand where holes open.
#include "read/perf/stream.h"
#include "read/perf/trace.h"

/** One CPU's buffer, whose records are in time order even in the file. */
struct ring {
	bool is_seen, has_events;
	int64_t last_ns;
	size_t damage_count; // the outliner's, as of its last record
};

struct outliner {
	struct tml_perf_trace *trace;
	struct tml_perf_stream stream;
	TML_VEC(struct ring) rings; // by CPU, plus one
	size_t damage_count;
	uint64_t placed_losses, counted_losses;
	uint64_t own_tids, other_tids; // how many samples agree with their tracepoint, or do not
};

static void outliner_deinit(struct outliner *self)
{
	tml_perf_stream_deinit(&self->stream);
	tml_vec_deinit(&self->rings);
}

/** Either time may be TML_NO_TIME. */
static bool add_hole(struct tml_perf_trace *trace, int32_t cpu, int64_t start_ns, int64_t end_ns)
{
	const struct tml_perf_mark opening = { { start_ns, NULL, tml_hole_mark(0, true), cpu }, 1 };
	const struct tml_perf_mark closing = { { TML_MAX(start_ns, end_ns), NULL,
						 tml_hole_mark(0, false), cpu },
					       end_ns > start_ns ? 0 : 2 };
	return tml_vec_push(&trace->marks, opening) &&
	       (end_ns == TML_NO_TIME || tml_vec_push(&trace->marks, closing));
}

static bool add_loss(struct tml_perf_trace *trace, struct tml_loss loss)
{
	loss.path = trace->content.path;
	return tml_vec_push(&trace->losses, loss);
}

/** Moves a ring on to a record. Damage since its last may have held any CPU's events. */
static TML_INLINE struct ring *advance(struct outliner *self, struct tml_event at,
				       uint64_t lost_count)
{
	size_t index = (size_t)at.cpu + 1;
	if (!tml_vec_cover(&self->rings, index))
		return NULL;
	struct ring *ring = &self->rings.data[index];
	int64_t last_ns = ring->is_seen ? ring->last_ns : TML_NO_TIME;
	if (tml_unlikely(at.time_ns <= last_ns)) {
		self->trace->may_have_copies = true;
		self->trace->is_plain &= at.time_ns != last_ns;
	}
	if (tml_unlikely(lost_count || ring->damage_count != self->damage_count)) {
		const struct tml_loss loss = { TML_LOSS_EVENTS, at.cpu, lost_count, last_ns,
					       .end_ns = TML_MAX(last_ns, at.time_ns) };
		if (!add_hole(self->trace, at.cpu, last_ns, at.time_ns) ||
		    (lost_count && !add_loss(self->trace, loss)))
			return NULL;
	}
	*ring = (struct ring){ true, ring->has_events, TML_MAX(last_ns, at.time_ns),
			       self->damage_count };
	return ring;
}

static bool compare_tids(struct outliner *self, const struct tml_perf_hit *hit)
{
	if ((int32_t)hit->tid <= 0)
		return true;
	uint32_t outer = tml_perf_hit_tid(hit);
	self->own_tids += outer == hit->tid;
	self->other_tids += outer != hit->tid;
	return outer == hit->tid || outer > INT32_MAX ||
	       tml_map_set(&self->trace->outer_tids, hit->tid, outer + 1);
}

static struct tml_error *visit(struct outliner *self, const struct tml_perf_record *record)
{
	struct tml_perf_trace *trace = self->trace;
	struct tml_perf_stamp stamp;
	struct tml_perf_hit hit;
	TML_TRY(tml_perf_stamp_parse(&trace->header, record, &stamp));
	TML_TRY(tml_perf_hit_parse(trace, record, stamp, &hit));
	struct tml_perf_cursor cursor = { .rest = record->body };
	if (hit.event.class_id != TML_PERF_NO_CLASS) {
		struct ring *ring = advance(self, hit.event, 0);
		if (!ring || (record->type == PERF_RECORD_SAMPLE && !compare_tids(self, &hit)))
			return tml_error_nomem();
		ring->has_events = trace->classes.data[hit.event.class_id].surely_occurs = true;
		tml_bounds_widen(&trace->bounds, hit.event.time_ns);
	} else if (record->type == PERF_RECORD_LOST) {
		tml_perf_u64(&cursor); // the event
		uint64_t count = tml_perf_u64(&cursor);
		self->placed_losses += count;
		if (!advance(self, hit.event, count))
			return tml_error_nomem();
	} else if (record->type == PERF_RECORD_LOST_SAMPLES &&
		   trace->kinds[stamp.event].class_id != TML_PERF_NO_CLASS &&
		   !(record->misc & TML_PERF_MISC_LOST_TO_FILTER)) {
		self->counted_losses += tml_perf_u64(&cursor);
	}
	return NULL;
}

/** Takes @p err. */
static struct tml_error *add_damage(struct outliner *self, struct tml_error *err, uint64_t size)
{
	if (tml_error_code(err) != TML_ERROR_DAMAGED)
		return err;
	struct tml_perf_trace *trace = self->trace;
	const char *cause = tml_arena_strdup(&trace->arena, tml_error_message(err));
	tml_error_destroy(err);
	self->damage_count++;
	trace->is_plain = false;
	return cause && add_loss(trace,
				 (struct tml_loss){ TML_LOSS_DAMAGE, TML_NO_CPU, size, TML_NO_TIME,
						    TML_NO_TIME, .cause = cause })
		       ? NULL
		       : tml_error_nomem();
}

static struct tml_error *walk(struct outliner *self)
{
	const struct tml_perf_stream *stream = &self->stream;
	for (;;) {
		uint64_t offset = stream->window.offset;
		struct tml_perf_record record;
		struct tml_error *err = tml_perf_stream_next(&self->stream, &record);
		if (tml_unlikely(err)) {
			uint64_t end = stream->has_ended ? stream->end : stream->window.offset;
			TML_TRY(add_damage(self, err, TML_MAX(end - offset, 1)));
		} else if (!record.type) {
			return NULL;
		} else if (record.type < TML_PERF_FIRST_TOOL_RECORD &&
			   (err = visit(self, &record))) {
			TML_TRY(add_damage(self, err,
					   TML_PERF_RECORD_HEADER_SIZE + record.body.size));
		}
	}
}

static int compare_marks(const void *left, const void *right)
{
	const struct tml_perf_mark *a = left, *b = right;
	if (a->event.time_ns != b->event.time_ns)
		return TML_COMPARE(a->event.time_ns, b->event.time_ns);
	return a->turn != b->turn ? TML_COMPARE(a->turn, b->turn)
				  : TML_COMPARE(a->event.cpu, b->event.cpu);
}

static bool conclude(struct outliner *self)
{
	struct tml_perf_trace *trace = self->trace;
	int64_t first_end_ns = trace->bounds.last_ns;
	for (size_t i = 0; i < self->rings.count; i++) {
		const struct ring *ring = &self->rings.data[i];
		if (!ring->has_events)
			continue;
		trace->recording.cpu_count += i > 0;
		first_end_ns = TML_MIN(first_end_ns, ring->last_ns);
		if (ring->damage_count != self->damage_count &&
		    !add_hole(trace, (int32_t)i - 1, ring->last_ns, TML_NO_TIME))
			return false;
	}
	// A buffer that stays full to the end never gets its LOST record. Only the totals show it.
	if (self->counted_losses > self->placed_losses &&
	    !add_loss(trace, (struct tml_loss){ TML_LOSS_EVENTS, TML_NO_CPU,
						self->counted_losses - self->placed_losses,
						first_end_ns, .end_ns = TML_NO_TIME }))
		return false;
	// A few samples may disagree because an exec is changing the TID.
	if (self->other_tids <= self->own_tids)
		tml_map_deinit(&trace->outer_tids);
	tml_vec_sort(&trace->marks, compare_marks);
	tml_vec_each(mark, &trace->marks) {
		if (mark->event.time_ns < trace->bounds.first_ns)
			*mark = (struct tml_perf_mark){ { trace->bounds.first_ns, NULL,
							  mark->event.class_id, mark->event.cpu },
							0 };
	}
	return true;
}

struct tml_error *tml_perf_trace_outline(struct tml_perf_trace *trace,
					 const struct tml_monitor *monitor)
{
	TML_AUTO(outliner_deinit) struct outliner self = { .trace = trace };
	tml_perf_stream_init(&self.stream, &trace->header, monitor);
	trace->bounds = TML_NO_BOUNDS;
	trace->is_plain = true;
	TML_TRY(walk(&self));
	return conclude(&self) ? NULL : tml_error_nomem();
}
