// perf tells of a loss only once it is over, so a scan must be told beforehand where holes open.
//
// While the outliner walks the first part of the file, a *scout* on another thread walks each later
// one. The outliner adopts what a scout found only if that is what it would have found itself.
#include "base/workers.h"
#include "read/perf/stream.h"
#include "read/perf/trace.h"

enum {
	MIN_PART_SIZE = 1 << 19
};

/** One CPU's buffer, whose records are in time order even in the file. */
struct ring {
	struct tml_bounds bounds; // of its events and losses
	bool is_seen, has_events;
	size_t damage_count; // the outliner's, as of its last record
};

struct outliner {
	const struct tml_perf_trace *trace;
	struct tml_perf_stream stream;
	struct tml_perf_outline outline;
	TML_VEC(struct ring) rings; // by CPU, plus one
	TML_VEC(bool) occurs;	    // by class
	size_t damage_count;
	uint64_t placed_losses, counted_losses;
	uint64_t own_tids, other_tids; // how many samples agree with their tracepoint, or do not
};

struct scout {
	struct outliner outliner;
	uint64_t after, limit; // the offsets around its part
	uint64_t begin;	       // of the first record that it visited
	bool is_done;
	struct tml_monitor monitor; // it can only cancel
	struct tml_workers thread;
};

void tml_perf_outline_deinit(struct tml_perf_outline *outline)
{
	tml_vec_deinit(&outline->losses);
	tml_vec_deinit(&outline->marks);
	tml_map_deinit(&outline->outer_tids);
	tml_arena_deinit(&outline->causes);
}

static void outliner_init(struct outliner *self, const struct tml_perf_trace *trace,
			  const struct tml_monitor *monitor)
{
	*self = (struct outliner){
		trace, .outline = { TML_NO_BOUNDS, .may_have_copies = trace->repeats_a_tracepoint,
				    .is_plain = true }
	};
	tml_perf_stream_init(&self->stream, &trace->header, monitor);
}

static void outliner_deinit(struct outliner *self)
{
	tml_perf_stream_deinit(&self->stream);
	tml_perf_outline_deinit(&self->outline);
	tml_vec_deinit(&self->rings);
	tml_vec_deinit(&self->occurs);
}

/** Either time may be TML_NO_TIME. */
static bool add_hole(struct outliner *self, int32_t cpu, int64_t start_ns, int64_t end_ns)
{
	const struct tml_perf_mark opening = { { start_ns, NULL, tml_hole_mark(0, true), cpu }, 1 };
	const struct tml_perf_mark closing = { { TML_MAX(start_ns, end_ns), NULL,
						 tml_hole_mark(0, false), cpu },
					       end_ns > start_ns ? 0 : 2 };
	return tml_vec_push(&self->outline.marks, opening) &&
	       (end_ns == TML_NO_TIME || tml_vec_push(&self->outline.marks, closing));
}

static bool add_loss(struct outliner *self, struct tml_loss loss)
{
	loss.path = self->trace->content.path;
	return tml_vec_push(&self->outline.losses, loss);
}

/** Moves a ring on to a record. Damage since its last may have held any CPU's events. */
static TML_INLINE struct ring *advance(struct outliner *self, struct tml_event at,
				       uint64_t lost_count)
{
	size_t index = (size_t)at.cpu + 1;
	if (!tml_vec_cover(&self->rings, index))
		return NULL;
	struct ring *ring = &self->rings.data[index];
	if (tml_unlikely(!ring->is_seen))
		*ring = (struct ring){ { at.time_ns, TML_NO_TIME }, .is_seen = true };
	int64_t last_ns = ring->bounds.last_ns;
	if (tml_unlikely(at.time_ns <= last_ns)) {
		self->outline.may_have_copies = true;
		self->outline.is_plain &= at.time_ns != last_ns;
		tml_bounds_widen(&ring->bounds, at.time_ns);
	}
	if (tml_unlikely(lost_count || ring->damage_count != self->damage_count)) {
		const struct tml_loss loss = { TML_LOSS_EVENTS, at.cpu, lost_count, last_ns,
					       .end_ns = TML_MAX(last_ns, at.time_ns) };
		if (!add_hole(self, at.cpu, last_ns, at.time_ns) ||
		    (lost_count && !add_loss(self, loss)))
			return NULL;
	}
	ring->bounds.last_ns = TML_MAX(last_ns, at.time_ns);
	ring->damage_count = self->damage_count;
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
	       tml_map_set(&self->outline.outer_tids, hit->tid, outer + 1);
}

static struct tml_error *visit(struct outliner *self, const struct tml_perf_record *record)
{
	const struct tml_perf_trace *trace = self->trace;
	struct tml_perf_stamp stamp;
	struct tml_perf_hit hit;
	TML_TRY(tml_perf_stamp_parse(&trace->header, record, &stamp));
	TML_TRY(tml_perf_hit_parse(trace, record, stamp, &hit));
	struct tml_perf_cursor cursor = { .rest = record->body };
	if (hit.event.class_id != TML_PERF_NO_CLASS) {
		struct ring *ring = advance(self, hit.event, 0);
		if (!ring || !tml_vec_cover(&self->occurs, (size_t)hit.event.class_id) ||
		    (record->type == PERF_RECORD_SAMPLE && !compare_tids(self, &hit)))
			return tml_error_nomem();
		ring->has_events = self->occurs.data[hit.event.class_id] = true;
		tml_bounds_widen(&self->outline.bounds, hit.event.time_ns);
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
	const char *cause = tml_arena_strdup(&self->outline.causes, tml_error_message(err));
	tml_error_destroy(err);
	self->damage_count++;
	self->outline.is_plain = false;
	return cause && add_loss(self,
				 (struct tml_loss){ TML_LOSS_DAMAGE, TML_NO_CPU, size, TML_NO_TIME,
						    TML_NO_TIME, .cause = cause })
		       ? NULL
		       : tml_error_nomem();
}

/** Visits the records that start before @p limit. */
static struct tml_error *walk(struct outliner *self, uint64_t limit)
{
	const struct tml_perf_stream *stream = &self->stream;
	while (stream->window.offset < limit) {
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
	return NULL;
}

/** Any error is dropped, since the outliner will then walk this part and meet it. */
static void *scout_part(void *arg)
{
	struct scout *scout = arg;
	struct tml_perf_stream *stream = &scout->outliner.stream;
	struct tml_error *err = tml_perf_stream_seek(stream, scout->after);
	scout->begin = stream->window.offset;
	if (!err)
		err = walk(&scout->outliner, scout->limit);
	scout->is_done = !err;
	tml_error_destroy(err);
	return NULL;
}

/** Whether @p scout started where the outliner stands, and nothing before had a bearing on it. */
static bool can_adopt(const struct outliner *self, const struct scout *scout)
{
	const struct outliner *part = &scout->outliner;
	if (!scout->is_done || scout->begin != self->stream.window.offset || self->stream.zstd ||
	    part->stream.zstd || self->damage_count || part->damage_count)
		return false;
	tml_vec_each(loss, &part->outline.losses) {
		if (loss->start_ns == TML_NO_TIME)
			return false;
	}
	for (size_t i = 0; i < TML_MIN(self->rings.count, part->rings.count); i++) {
		const struct ring *before = &self->rings.data[i], *after = &part->rings.data[i];
		if (before->is_seen && after->is_seen &&
		    after->bounds.first_ns <= before->bounds.last_ns)
			return false;
	}
	return true;
}

/** False if memory is short. */
static bool append_outline(struct tml_perf_outline *outline, const struct tml_perf_outline *more)
{
	tml_bounds_widen(&outline->bounds, more->bounds.first_ns);
	tml_bounds_widen(&outline->bounds, more->bounds.last_ns);
	outline->may_have_copies |= more->may_have_copies;
	outline->is_plain &= more->is_plain;
	bool has_memory = true;
	tml_vec_each(loss, &more->losses)
		has_memory &= tml_vec_push(&outline->losses, *loss);
	tml_vec_each(mark, &more->marks)
		has_memory &= tml_vec_push(&outline->marks, *mark);
	for (size_t i = 0; i < more->outer_tids.capacity; i++) {
		struct tml_map_entry tid = more->outer_tids.entries[i];
		has_memory &= !tid.value || tml_map_set(&outline->outer_tids, tid.key, tid.value);
	}
	return has_memory;
}

/** Moves on to the end of @p part, as if by walking it. False if memory is short. */
static bool adopt(struct outliner *self, const struct outliner *part)
{
	if (!tml_vec_cover(&self->rings, part->rings.count) ||
	    !tml_vec_cover(&self->occurs, part->occurs.count))
		return false;
	for (size_t i = 0; i < part->rings.count; i++) {
		struct ring *ring = &self->rings.data[i];
		const struct ring *later = &part->rings.data[i];
		if (!ring->is_seen)
			*ring = *later;
		else if (later->is_seen)
			ring->bounds.last_ns = later->bounds.last_ns;
		ring->has_events |= later->has_events;
	}
	for (size_t i = 0; i < part->occurs.count; i++)
		self->occurs.data[i] |= part->occurs.data[i];
	self->placed_losses += part->placed_losses;
	self->counted_losses += part->counted_losses;
	self->own_tids += part->own_tids;
	self->other_tids += part->other_tids;
	self->stream.window.offset = part->stream.window.offset;
	self->stream.aligned_offset = part->stream.aligned_offset;
	return append_outline(&self->outline, &part->outline);
}

static struct tml_error *follow_scouts(struct outliner *self, struct scout *scouts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		TML_TRY(walk(self, scouts[i].after));
		tml_workers_join(&scouts[i].thread);
		TML_TRY(walk(self, scouts[i].begin));
		if (can_adopt(self, &scouts[i]) && !adopt(self, &scouts[i].outliner))
			return tml_error_nomem();
	}
	return walk(self, UINT64_MAX);
}

static struct tml_error *walk_all(struct outliner *self, const struct tml_options *options)
{
	struct tml_perf_section data = self->trace->header.data;
	uint64_t size = TML_MIN(data.size, self->trace->content.size);
	size_t parts = (size_t)TML_MIN(options->jobs, size / MIN_PART_SIZE);
	if (parts < 2)
		return walk(self, UINT64_MAX);
	TML_AUTO_FREE struct scout *scouts = calloc(parts - 1, sizeof(*scouts));
	if (!scouts)
		return tml_error_nomem();
	for (size_t i = 0; i < parts - 1; i++) {
		struct scout *scout = &scouts[i];
		scout->after = data.offset + (i + 1) * (size / parts);
		scout->limit = scout->after + size / parts;
		scout->monitor.cancel = options->monitor.cancel;
		outliner_init(&scout->outliner, self->trace, &scout->monitor);
		tml_workers_start(&scout->thread, 1, scout_part, scout);
	}
	struct tml_error *err = follow_scouts(self, scouts, parts - 1);
	for (size_t i = 0; i < parts - 1; i++) {
		tml_workers_join(&scouts[i].thread);
		outliner_deinit(&scouts[i].outliner);
	}
	return err;
}

static int compare_marks(const void *left, const void *right)
{
	const struct tml_perf_mark *a = left, *b = right;
	if (a->event.time_ns != b->event.time_ns)
		return TML_COMPARE(a->event.time_ns, b->event.time_ns);
	return a->turn != b->turn ? TML_COMPARE(a->turn, b->turn)
				  : TML_COMPARE(a->event.cpu, b->event.cpu);
}

static bool conclude(struct outliner *self, struct tml_perf_trace *trace)
{
	int64_t first_end_ns = self->outline.bounds.last_ns;
	for (size_t i = 0; i < self->rings.count; i++) {
		const struct ring *ring = &self->rings.data[i];
		if (!ring->has_events)
			continue;
		trace->recording.cpu_count += i > 0;
		first_end_ns = TML_MIN(first_end_ns, ring->bounds.last_ns);
		if (ring->damage_count != self->damage_count &&
		    !add_hole(self, (int32_t)i - 1, ring->bounds.last_ns, TML_NO_TIME))
			return false;
	}
	// A buffer that stays full to the end never gets its LOST record. Only the totals show it.
	if (self->counted_losses > self->placed_losses &&
	    !add_loss(self, (struct tml_loss){ TML_LOSS_EVENTS, TML_NO_CPU,
					       self->counted_losses - self->placed_losses,
					       first_end_ns, .end_ns = TML_NO_TIME }))
		return false;
	// A few samples may disagree because an exec is changing the TID.
	if (self->other_tids <= self->own_tids)
		tml_map_deinit(&self->outline.outer_tids);
	tml_vec_sort(&self->outline.marks, compare_marks);
	tml_vec_each(mark, &self->outline.marks) {
		if (mark->event.time_ns < self->outline.bounds.first_ns)
			*mark = (struct tml_perf_mark){ { self->outline.bounds.first_ns, NULL,
							  mark->event.class_id, mark->event.cpu },
							0 };
	}
	for (size_t i = 0; i < TML_MIN(self->occurs.count, trace->classes.count); i++)
		trace->classes.data[i].surely_occurs |= self->occurs.data[i];
	trace->outline = self->outline;
	self->outline = (struct tml_perf_outline){ 0 };
	return true;
}

struct tml_error *tml_perf_trace_outline(struct tml_perf_trace *trace,
					 const struct tml_options *options)
{
	TML_AUTO(outliner_deinit) struct outliner self = { 0 };
	outliner_init(&self, trace, &options->monitor);
	TML_TRY(walk_all(&self, options));
	return conclude(&self, trace) ? NULL : tml_error_nomem();
}
