// Turns the sketch's changes and intervals into pyramids.
#include "base/units.h"
#include "chart/build/sketch.h"
#include "kernel/spans/span.h"

enum {
	STEPS_PER_REPORT = 1 << 16,
	KEY_SIZE = 5,
	MAX_ENDLESS_LANES = TML_MAX_LANES / 4,
};

/** A lane that is being written. Its last piece is held back, as the next may extend it. */
struct lane {
	struct tml_pyramid_builder builder;
	bool is_open;
	struct tml_piece last;
};

/** The lanes of one key. */
struct stack {
	struct tml_sketch *sketch;
	struct tml_history_writer *writer;
	uint64_t key; // of the first
	struct lane lanes[TML_MAX_LANES];
	uint64_t step_count, crowded_count;
};

static void stack_deinit(struct stack *self)
{
	for (size_t i = 0; i < TML_MAX_LANES; i++)
		tml_pyramid_builder_deinit(&self->lanes[i].builder);
}

/** Yields the place for a new last piece of a lane, with its times set. */
static TML_INLINE struct tml_error *start_piece(struct stack *self, size_t index,
						struct tml_range times, struct tml_piece **ret)
{
	struct lane *lane = &self->lanes[index];
	*ret = &lane->last;
	if (tml_likely(lane->is_open)) {
		TML_TRY(tml_pyramid_add(&lane->builder, &lane->last));
	} else {
		lane->builder.writer = self->writer;
		lane->builder.kind = tml_lane_kind(&self->sketch->legend, self->key);
		lane->is_open = true;
	}
	lane->last.start_ns = times.begin_ns;
	lane->last.end_ns = times.end_ns;
	return NULL;
}

static struct tml_error *finish_lanes(struct stack *self)
{
	for (size_t i = 0; i < TML_MAX_LANES; i++) {
		struct lane *lane = &self->lanes[i];
		if (!lane->is_open)
			continue;
		lane->is_open = false;
		struct tml_lane_entry entry = { .key = self->key + i };
		TML_TRY(tml_pyramid_add(&lane->builder, &lane->last));
		TML_TRY(tml_pyramid_finish(&lane->builder, &entry.root));
		if (!tml_vec_push(&self->sketch->legend.lanes, entry))
			return tml_error_nomem();
	}
	return NULL;
}

static struct tml_error *turn_to(struct stack *self, uint64_t key)
{
	if (tml_unlikely(++self->step_count % STEPS_PER_REPORT == 0))
		TML_TRY(tml_progress(&self->sketch->source->options.monitor, "summarising",
				     tml_lane_row(key), self->sketch->legend.rows.count));
	if (tml_likely(key == self->key))
		return NULL;
	TML_TRY(finish_lanes(self));
	self->key = key;
	return NULL;
}

static struct tml_error *add_state(struct stack *self, size_t index, struct tml_range times,
				   uint64_t value)
{
	struct tml_piece *piece;
	TML_TRY(start_piece(self, index, times, &piece));
	tml_piece_set_state(piece, value);
	return NULL;
}

static struct tml_error *continue_state(struct stack *self, size_t index, struct tml_range times,
					struct tml_look look)
{
	struct lane *lane = &self->lanes[index];
	uint64_t value = tml_look_pack(look);
	if (!lane->is_open || lane->last.end_ns != times.begin_ns ||
	    lane->last.shares[0].value != value)
		return add_state(self, index, times, value);
	lane->last.end_ns = times.end_ns;
	tml_piece_set_state(&lane->last, value);
	return NULL;
}

static struct tml_error *add_mark(struct stack *self, struct tml_range times, uint64_t count,
				  const uint64_t notes[2])
{
	struct tml_piece *piece;
	TML_TRY(start_piece(self, 0, times, &piece));
	piece->count = count;
	memcpy(piece->notes, notes, sizeof(piece->notes));
	return NULL;
}

static struct tml_error *add_activity(struct stack *self, uint32_t row, struct tml_range times,
				      uint64_t activity)
{
	uint64_t status = tml_activity_part(activity, TML_ATTR_THREAD_STATUS);
	uint64_t call = tml_activity_part(activity, TML_ATTR_CALL);
	TML_TRY(turn_to(self, tml_lane_key(row, TML_SLOT_MAIN)));
	if (!status)
		return NULL;
	TML_TRY(continue_state(self, TML_SLOT_MAIN, times,
			       (struct tml_look){ .style = (unsigned)status }));
	if (call <= TML_VALUE_UNKNOWN)
		return NULL;
	return continue_state(self, TML_SLOT_CALLS, times,
			      (struct tml_look){ TML_STYLE_NAMED, .name = (uint32_t)call - 1 });
}

/** @p last is the change before. */
static struct tml_error *add_change(struct stack *self, struct tml_interval change,
				    struct tml_interval last)
{
	const struct tml_sketch *sketch = self->sketch;
	struct tml_range times = { tml_sketch_time(sketch, change.start_ns),
				   tml_sketch_time(sketch, change.end_ns) };
	if (change.key >= TML_EVENT_TOTAL_KEY) {
		TML_TRY(turn_to(self, tml_lane_key((uint32_t)change.key, TML_SLOT_MAIN)));
		return add_mark(self, (struct tml_range){ times.begin_ns, times.begin_ns },
				change.value - (last.key == change.key ? last.value : 0),
				(uint64_t[2]){ 0 });
	}
	struct tml_key key = tml_key_unpack(change.key);
	if (key.subject >= sketch->thread_rows.count || !sketch->thread_rows.data[key.subject])
		return NULL;
	uint32_t row = sketch->thread_rows.data[key.subject];
	if (key.attribute == TML_ATTR_ACTIVITY)
		return add_activity(self, row, times, change.value);
	if (change.value <= TML_VALUE_UNKNOWN)
		return NULL;
	const struct tml_look queue = { TML_STYLE_NAMED,
					.name = (uint32_t)tml_unzigzag(change.value - 2) };
	TML_TRY(turn_to(self, tml_lane_key(row, TML_SLOT_RUN_QUEUE)));
	return add_state(self, 0, times, tml_look_pack(queue));
}

struct tml_error *tml_sketch_write_changes(struct tml_sketch *sketch, struct tml_history *changes,
					   struct tml_history_writer *writer)
{
	TML_AUTO(stack_deinit) struct stack self = { sketch, .writer = writer };
	const struct tml_key_filter keys = {
		tml_key_pack((struct tml_key){ .owner = TML_OWNER_THREAD }), .last_key = UINT64_MAX
	};
	TML_AUTO(tml_history_cursor_drop) struct tml_history_cursor *cursor = NULL;
	TML_TRY(tml_history_query(changes, &keys, TML_ALL_TIME, &cursor));
	for (struct tml_interval change, last = { 0 };; last = change) {
		TML_TRY(tml_history_next(cursor, &change));
		if (!change.value)
			return finish_lanes(&self);
		TML_TRY(add_change(&self, change, last));
	}
}

static uint8_t *put_big_endian(uint8_t *out, uint64_t number, size_t size)
{
	tml_put_le64(out, __builtin_bswap64(number << 8 * (sizeof(number) - size)));
	return out + size;
}

// A record sorts by lane, then by start, and then with the longest first.
void tml_sketch_add(struct tml_sketch *sketch, struct tml_sketch_interval interval)
{
	if (sketch->error)
		return;
	int64_t start_ns = tml_sketch_time(sketch, interval.start_ns);
	int64_t end_ns = tml_sketch_time(sketch, TML_MAX(interval.start_ns, interval.end_ns));
	uint8_t record[KEY_SIZE + 2 * sizeof(uint64_t) + 2 * (size_t)TML_PVARINT_ROOM];
	uint8_t *out = put_big_endian(record, interval.lane, KEY_SIZE);
	out = put_big_endian(out, (uint64_t)start_ns, sizeof(uint64_t));
	out = put_big_endian(out, ~(uint64_t)end_ns, sizeof(uint64_t));
	out = tml_pvarint_put(tml_pvarint_put(out, interval.words[0]), interval.words[1]);
	sketch->error = tml_sorter_add(&sketch->intervals,
				       (struct tml_text){ (char *)record, (size_t)(out - record) });
}

/** Its times are the chart's. */
static struct tml_sketch_interval interval_of(struct tml_text record)
{
	uint8_t bytes[KEY_SIZE + 2 * sizeof(uint64_t) + 2 * (size_t)TML_PVARINT_ROOM] = { 0 };
	memcpy(bytes, record.data, TML_MIN(record.size, sizeof(bytes)));
	struct tml_sketch_interval interval = {
		tml_be64(bytes) >> 8 * (sizeof(uint64_t) - KEY_SIZE),
		(int64_t)tml_be64(bytes + KEY_SIZE),
		.end_ns = (int64_t)~tml_be64(bytes + KEY_SIZE + sizeof(uint64_t)),
	};
	const uint8_t *pos = bytes + KEY_SIZE + 2 * sizeof(uint64_t);
	for (size_t i = 0; i < TML_COUNT(interval.words); i++)
		interval.words[i] = tml_pvarint_get(&pos);
	return interval;
}

static bool is_taken(const struct lane *lane, int64_t time_ns)
{
	return lane->is_open && lane->last.end_ns > time_ns;
}

/**
 * It takes the first lane that is free, so a span lies below those that it is within. One with no
 * end keeps its lane for good, so further down it is only a tick, and crowds out no others.
 */
static struct tml_error *add_span(struct stack *self, struct tml_range times, uint64_t value)
{
	for (size_t i = 0; i < TML_MAX_LANES; i++) {
		if (i == MAX_ENDLESS_LANES && tml_look_unpack(value).number != TML_SPAN_WHOLE)
			times.end_ns = times.begin_ns;
		if (!is_taken(&self->lanes[i], times.begin_ns))
			return add_state(self, i, times, value);
	}
	self->crowded_count++;
	return NULL;
}

/** Interrupts or losses that overlap become one interval, which is of no one CPU. */
static struct tml_error *join_state(struct stack *self, struct tml_range times, uint64_t value)
{
	struct tml_piece *last = &self->lanes->last;
	if (!is_taken(self->lanes, times.begin_ns))
		return add_state(self, 0, times, value);
	struct tml_look look = tml_look_unpack(last->shares[0].value);
	look.number = 0;
	last->end_ns = TML_MAX(last->end_ns, times.end_ns);
	tml_piece_set_state(last, tml_look_pack(look));
	return NULL;
}

static struct tml_error *add_level(struct stack *self, struct tml_range times, uint64_t bits)
{
	if (is_taken(self->lanes, times.begin_ns))
		times.begin_ns = self->lanes->last.end_ns;
	if (times.begin_ns >= times.end_ns)
		return NULL;
	struct tml_piece *piece;
	TML_TRY(start_piece(self, 0, times, &piece));
	double level;
	memcpy(&level, &bits, sizeof(level));
	if (self->lanes->builder.kind == TML_PIECE_RATE)
		piece->mean = (struct tml_mean){ level, tml_elapsed(times.begin_ns, times.end_ns) };
	else
		piece->min = piece->max = level;
	return NULL;
}

static struct tml_error *add_interval(struct stack *self, struct tml_sketch_interval interval)
{
	const struct tml_legend *legend = &self->sketch->legend;
	const struct tml_range times = { interval.start_ns, interval.end_ns };
	TML_TRY(turn_to(self, interval.lane));
	enum tml_piece_kind kind = tml_lane_kind(legend, interval.lane);
	if (kind == TML_PIECE_MARK)
		return add_mark(self, times, 1, interval.words);
	if (kind != TML_PIECE_STATE)
		return add_level(self, times, interval.words[0]);
	bool is_span = legend->rows.data[tml_lane_row(interval.lane)].type == TML_ROW_SPANS;
	return (is_span ? add_span : join_state)(self, times, interval.words[0]);
}

struct tml_error *tml_sketch_write_intervals(struct tml_sketch *sketch,
					     struct tml_history_writer *writer)
{
	TML_AUTO(stack_deinit) struct stack self = { sketch, .writer = writer };
	for (struct tml_text record;;) {
		TML_TRY(tml_sorter_take(&sketch->intervals, &record));
		if (!record.size)
			break;
		TML_TRY(add_interval(&self, interval_of(record)));
	}
	if (self.crowded_count)
		tml_warn(&sketch->source->options.monitor,
			 "the timeline leaves out %s span%s that began while %d others of the same "
			 "thread were open; the table `spans` has them all",
			 tml_count_label(self.crowded_count).text, tml_plural(self.crowded_count),
			 TML_MAX_LANES);
	return finish_lanes(&self);
}
