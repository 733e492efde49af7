// A scan of the events: one lane, which also follows the threads' names and drops duplicates.
#include <inttypes.h>
#include <xxhash.h>

#include "read/perf/order.h"
#include "read/perf/trace.h"

enum {
	BATCH_RECORDS = 1024,
	BATCH_VALUES = 1 << 15,
	THREAD_VALUES = 3, // a PID and a name
};

/** The last event that was kept of one CPU. */
struct latest {
	uint64_t hash;
	struct tml_perf_stamp stamp;
	int32_t class_id;
};

struct lane {
	struct tml_lanes lanes;
	const struct tml_perf_trace *trace;
	const struct tml_selection *selections;
	struct tml_range range;
	struct tml_perf_order order;
	struct tml_error *damage; // held back until the events before it are out
	size_t next_mark;
	bool has_begun, has_stepped_back;
	int64_t last_ns;
	uint64_t told_offset;
	TML_VEC(struct latest) latest; // by CPU, plus one
	struct tml_intern names;
	struct tml_map name_of_tid;
	struct tml_arena arena;
};

/** A COMM record names a thread, and a FORK record gives the child its parent's name. */
static bool follow_name(struct lane *lane, const struct tml_perf_record *record)
{
	struct tml_perf_cursor cursor = { .rest = record->body };
	bool is_fork = record->type == PERF_RECORD_FORK;
	tml_perf_take(&cursor, is_fork ? 2 : 1, sizeof(uint32_t)); // processes
	uint32_t tid = tml_perf_u32(&cursor);
	uint64_t name =
		is_fork ? tml_map_get(&lane->name_of_tid, tml_perf_u32(&cursor))
			: tml_intern_add(&lane->names, tml_text_of(tml_perf_string(&cursor)));
	if (cursor.is_short)
		return true;
	if (name)
		return tml_map_set(&lane->name_of_tid, tid, name);
	tml_map_remove(&lane->name_of_tid, tid);
	return is_fork;
}

static union tml_value *read_thread(const struct lane *lane, const struct tml_perf_hit *hit,
				    size_t member, struct tml_arena *arena, union tml_value *value)
{
	uint32_t tid = tml_perf_hit_tid(hit);
	bool is_known = tml_perf_outer_tid(lane->trace, hit->tid) == tid;
	if (member == TML_PERF_CONTEXT_PID) {
		value->i = is_known ? (int32_t)tml_perf_outer_tid(lane->trace, hit->pid) : -1;
		return value + 1;
	}
	uint32_t id = (uint32_t)tml_map_get(&lane->name_of_tid,
					    lane->trace->outline.outer_tids.count ? hit->tid : tid);
	struct tml_text name = tid ? tml_intern_text(&lane->names, id) : tml_text_of("swapper");
	name.data = tml_arena_copy(arena, name.data, name.size);
	return name.data ? tml_value_set_text(value, name) : NULL;
}

/** Returns what follows the value, or NULL if memory is short. */
static union tml_value *read_field(const struct lane *lane, const struct tml_perf_hit *hit,
				   struct tml_field field, struct tml_arena *arena,
				   union tml_value *value)
{
	if (field.scope == TML_SCOPE_SPECIFIC_CONTEXT)
		return read_thread(lane, hit, field.index, arena, value);
	const struct tml_tracepoint *tracepoint =
		&lane->trace->tracepoints.data[hit->event.class_id];
	size_t first = field.scope == TML_SCOPE_PAYLOAD ? tracepoint->context->member_count : 0;
	return tml_tracepoint_read(tracepoint, first + field.index, hit->raw, arena, value);
}

static union tml_value *read_all(const struct lane *lane, const struct tml_perf_hit *hit,
				 struct tml_arena *arena, union tml_value *value)
{
	const struct tml_event_class *class = &lane->trace->classes.data[hit->event.class_id];
	for (enum tml_scope scope = TML_SCOPE_COMMON_CONTEXT; scope < TML_SCOPE_COUNT; scope++) {
		for (uint32_t i = 0; value && i < class->scopes[scope]->member_count; i++)
			value = read_field(lane, hit, (struct tml_field){ scope, .index = i },
					   arena, value);
	}
	return value;
}

static bool add_event(const struct lane *lane, const struct tml_perf_hit *hit,
		      struct tml_batch *batch)
{
	struct tml_event event = hit->event;
	const struct tml_selection *selection = &lane->selections[event.class_id];
	size_t room = selection->slot_count + THREAD_VALUES;
	if (selection->all_fields)
		room += tml_tracepoint_room(&lane->trace->tracepoints.data[event.class_id],
					    hit->raw);
	if (!tml_batch_reserve_values(batch, batch->values.count + room))
		return false;
	union tml_value *values = batch->values.data + batch->values.count;
	for (size_t i = 0; i < selection->pick_count; i++) {
		const struct tml_pick *pick = &selection->picks[i];
		if (!read_field(lane, hit, pick->field, &batch->arena, values + pick->slot))
			return false;
	}
	union tml_value *end = values + selection->slot_count;
	if (selection->all_fields && !(end = read_all(lane, hit, &batch->arena, end)))
		return false;
	batch->values.count = (size_t)(end - batch->values.data);
	event.values = values;
	return tml_vec_push(&batch->events, event);
}

/** Adds the marks that come before an event at @p time_ns. */
static bool add_marks(struct lane *lane, int64_t time_ns, struct tml_batch *batch)
{
	const struct tml_perf_trace *trace = lane->trace;
	for (; lane->next_mark < trace->outline.marks.count; lane->next_mark++) {
		const struct tml_perf_mark *mark = &trace->outline.marks.data[lane->next_mark];
		int64_t mark_ns = mark->event.time_ns;
		if (mark_ns > time_ns || (mark_ns == time_ns && mark->turn))
			break;
		if (tml_range_holds(lane->range, mark_ns) &&
		    !tml_vec_push(&batch->events, mark->event))
			return false;
	}
	return true;
}

/**
 * perf can write a record twice, and a tracepoint that was given twice has a sample for each
 * mention, a moment apart. Either way the copy is the next event of its CPU.
 */
static bool is_copy(struct latest *latest, const struct tml_perf_hit *hit,
		    struct tml_perf_stamp stamp)
{
	uint64_t hash = XXH3_64bits(hit->raw.data, hit->raw.size);
	if (hash == latest->hash && hit->event.class_id == latest->class_id &&
	    (stamp.time == latest->stamp.time || stamp.event != latest->stamp.event))
		return true;
	*latest = (struct latest){ hash, stamp, hit->event.class_id };
	return false;
}

static bool warn_of_step(struct lane *lane, const struct tml_perf_record *record,
			 struct tml_batch *batch)
{
	lane->has_stepped_back = true;
	const char *warning = tml_arena_printf(
		&batch->arena,
		"%s: byte %" PRIu64
		": an event was written too late to be put in time order; record with a smaller --mmap-pages, or with '-k mono'",
		lane->trace->content.path, record->offset);
	return warning && tml_vec_push(&batch->warnings, warning);
}

/** False if memory is short. */
static bool take_hit(struct lane *lane, const struct tml_perf_record *record,
		     struct tml_perf_stamp stamp, const struct tml_perf_hit *hit,
		     struct tml_batch *batch)
{
	int64_t time_ns = hit->event.time_ns;
	size_t ring = (size_t)hit->event.cpu + 1;
	if (!tml_vec_cover(&lane->latest, ring))
		return false;
	if (lane->trace->outline.may_have_copies && is_copy(&lane->latest.data[ring], hit, stamp))
		return true;
	if (tml_unlikely(time_ns < lane->last_ns) && !lane->has_stepped_back &&
	    !warn_of_step(lane, record, batch))
		return false;
	lane->last_ns = time_ns;
	batch->is_last = time_ns >= lane->range.end_ns;
	bool is_wanted = lane->selections[hit->event.class_id].wanted &&
			 tml_range_holds(lane->range, time_ns);
	return add_marks(lane, time_ns, batch) && (!is_wanted || add_event(lane, hit, batch));
}

static struct tml_error *step(struct lane *lane, struct tml_batch *batch)
{
	struct tml_perf_record record;
	struct tml_perf_stamp stamp;
	struct tml_perf_hit hit;
	TML_TRY(tml_perf_order_next(&lane->order, &record, &stamp));
	TML_TRY(tml_perf_hit_parse(lane->trace, &record, stamp, &hit));
	bool has_memory = true;
	if (hit.event.class_id != TML_PERF_NO_CLASS) {
		has_memory = take_hit(lane, &record, stamp, &hit, batch);
	} else if (record.type == PERF_RECORD_COMM || record.type == PERF_RECORD_FORK) {
		has_memory = follow_name(lane, &record);
	} else if (!record.type) {
		batch->is_last = true;
		has_memory = add_marks(lane, lane->trace->outline.bounds.last_ns, batch);
	}
	return has_memory ? NULL : tml_error_nomem();
}

/** Takes @p err. With --salvage, the outline has made losses and holes of all damage. */
static struct tml_error *meet_error(struct lane *lane, struct tml_error *err)
{
	if (tml_error_code(err) != TML_ERROR_DAMAGED)
		return err;
	if (lane->trace->source.options.salvage || lane->damage) {
		tml_error_destroy(err);
		return NULL;
	}
	lane->damage = tml_error_suffix(err, "; --salvage goes on without it");
	lane->order.stream.has_ended = true;
	return NULL;
}

static struct tml_error *add_losses(const struct lane *lane, struct tml_batch *batch)
{
	tml_vec_each(loss, &lane->trace->outline.losses) {
		bool is_due = loss->kind == TML_LOSS_DAMAGE ? lane->trace->source.options.salvage
							    : tml_loss_touches(loss, lane->range);
		if (is_due && !tml_vec_push(&batch->losses, *loss))
			return tml_error_nomem();
	}
	return NULL;
}

static void fill(struct tml_lanes *lanes, size_t index, struct tml_buf *scratch,
		 struct tml_batch *batch)
{
	(void)index, (void)scratch;
	struct lane *lane = (struct lane *)lanes;
	if (!lane->has_begun)
		batch->error = add_losses(lane, batch);
	lane->has_begun = true;
	for (size_t i = 0; i < BATCH_RECORDS && batch->values.count < BATCH_VALUES &&
			   !batch->is_last && !batch->error;
	     i++) {
		struct tml_error *err = step(lane, batch);
		if (tml_unlikely(err))
			batch->error = meet_error(lane, err);
	}
	if (batch->is_last && !batch->error)
		batch->error = TML_TAKE(lane->damage);
	batch->input_bytes = lane->order.stream.window.offset - lane->told_offset;
	lane->told_offset += batch->input_bytes;
}

static void destroy(struct tml_lanes *lanes)
{
	struct lane *lane = (struct lane *)lanes;
	tml_perf_order_deinit(&lane->order);
	tml_error_destroy(lane->damage);
	tml_vec_deinit(&lane->latest);
	tml_intern_deinit(&lane->names);
	tml_map_deinit(&lane->name_of_tid);
	tml_arena_deinit(&lane->arena);
	free(lane);
}

/** Spares the merge the samples that nobody wants, where they have no bearing on the others. */
static bool skip_unwanted(struct lane *lane)
{
	const struct tml_perf_trace *trace = lane->trace;
	bool *is_skipped = tml_arena_array(&lane->arena, trace->header.events.count, sizeof(bool));
	for (size_t i = 0; is_skipped && trace->outline.is_plain && i < trace->header.events.count;
	     i++) {
		int32_t class_id = trace->kinds[i].class_id;
		is_skipped[i] = class_id == TML_PERF_NO_CLASS || !lane->selections[class_id].wanted;
	}
	lane->order.is_skipped = is_skipped;
	return is_skipped;
}

struct tml_error *tml_perf_open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				      struct tml_lanes **ret)
{
	const struct tml_perf_trace *trace = (struct tml_perf_trace *)source;
	struct lane *lane = malloc(sizeof(*lane));
	if (!lane)
		return tml_error_nomem();
	*lane = (struct lane){ { 1, trace->content.size, fill, .destroy = destroy },
			       trace,
			       .range = spec->range };
	tml_perf_order_init(&lane->order, &trace->header, NULL);
	lane->selections = tml_selections_copy(spec->selections, source->class_count, &lane->arena);
	if (!lane->selections || !skip_unwanted(lane)) {
		destroy(&lane->lanes);
		return tml_error_nomem();
	}
	*ret = &lane->lanes;
	return NULL;
}
