/**
 * A query merges the segments that its range touches, by key and then by segment. For each key that
 * gives a stream of changes in time order, which is folded into intervals.
 */
#include "history/reader.h"

struct change {
	int64_t time_ns;
	uint64_t value;
};

struct tml_history_cursor {
	struct tml_history *history;
	struct tml_key_filter filter;
	struct tml_range range;

	uint64_t key;
	bool is_in_key;	    // there are changes of `key` still to fold
	bool is_in_lane;    // and they come from lanes[0]
	struct change held; // starts the interval that is not yet returned
	struct change last; // may yet be overridden by another at its time

	// A copy of the block being read, since another query may push its page out.
	const uint8_t *pos, *end;
	int64_t time_ns;
	uint8_t block[TML_MAX_BLOCK_SIZE + 2 * TML_PVARINT_ROOM];

	size_t next_segment, end_segment; // those that have had no lane yet
	size_t lane_count;
	struct tml_lane lanes[]; // a heap, with the least key and segment first
};

static bool comes_before(const struct tml_lane *a, const struct tml_lane *b)
{
	return a->start.key != b->start.key ? a->start.key < b->start.key : a->segment < b->segment;
}

static void sift_down(struct tml_history_cursor *cursor, size_t hole)
{
	struct tml_lane *lanes = cursor->lanes, lane = lanes[hole];
	for (size_t child; (child = 2 * hole + 1) < cursor->lane_count; hole = child) {
		child += child + 1 < cursor->lane_count &&
			 comes_before(&lanes[child + 1], &lanes[child]);
		if (!comes_before(&lanes[child], &lane))
			break;
		lanes[hole] = lanes[child];
	}
	lanes[hole] = lane;
}

static bool is_wanted(const struct tml_history_cursor *cursor, const struct tml_lane *lane)
{
	return !lane->is_done && lane->start.key <= cursor->filter.last_key;
}

static struct tml_error *seek_key(struct tml_history_cursor *cursor, struct tml_lane *lane,
				  uint64_t key)
{
	return tml_lane_seek(cursor->history, lane,
			     (struct tml_place){ key, cursor->range.begin_ns });
}

/** A query for one key needs one segment at a time, so it costs only what is read of it. */
static size_t lanes_needed(const struct tml_key_filter *filter, size_t segment_count)
{
	return filter->first_key == filter->last_key ? 1 : segment_count;
}

static struct tml_error *add_lanes(struct tml_history_cursor *cursor)
{
	while (cursor->next_segment < cursor->end_segment &&
	       cursor->lane_count < lanes_needed(&cursor->filter, cursor->end_segment)) {
		struct tml_lane *lane = &cursor->lanes[cursor->lane_count];
		TML_TRY(tml_lane_init(
			cursor->history, lane, cursor->next_segment++,
			(struct tml_place){ cursor->filter.first_key, cursor->range.begin_ns }));
		cursor->lane_count += is_wanted(cursor, lane);
	}
	return NULL;
}

struct tml_error *tml_history_query(struct tml_history *history,
				    const struct tml_key_filter *filter, struct tml_range range,
				    struct tml_history_cursor **ret)
{
	size_t first = tml_segment_at(history, range.begin_ns), count = 0;
	if (range.begin_ns < range.end_ns)
		count = tml_segment_at(history, range.end_ns - 1) + 1 - first;
	TML_AUTO_FREE struct tml_history_cursor *cursor =
		calloc(1, sizeof(*cursor) + lanes_needed(filter, count) * sizeof(struct tml_lane));
	if (!cursor)
		return tml_error_nomem();
	cursor->history = history;
	cursor->filter = *filter;
	cursor->range = range;
	cursor->next_segment = first;
	cursor->end_segment = first + count;
	TML_TRY(add_lanes(cursor));
	for (size_t i = cursor->lane_count / 2; i--;)
		sift_down(cursor, i);
	*ret = TML_TAKE(cursor);
	return NULL;
}

static bool has_lane_at_key(const struct tml_history_cursor *cursor)
{
	return cursor->lane_count && !cursor->lanes[0].is_done &&
	       cursor->lanes[0].start.key == cursor->key;
}

/** Moves lanes[0] past the key, and to its new place in the heap. */
static struct tml_error *leave_lane(struct tml_history_cursor *cursor)
{
	struct tml_lane *lane = &cursor->lanes[0];
	bool is_last_key = cursor->key == cursor->filter.last_key;
	if (!is_last_key && has_lane_at_key(cursor))
		TML_TRY(seek_key(cursor, lane, cursor->key + 1));
	if (is_last_key || !is_wanted(cursor, lane))
		*lane = cursor->lanes[--cursor->lane_count];
	sift_down(cursor, 0);
	cursor->is_in_lane = false;
	return add_lanes(cursor);
}

/** Starts on the next key that the filter accepts, if there is one. */
static struct tml_error *enter_key(struct tml_history_cursor *cursor)
{
	const struct tml_key_filter *filter = &cursor->filter;
	while (cursor->lane_count) {
		cursor->key = cursor->lanes[0].start.key;
		if (!filter->accepts || filter->accepts(filter->context, cursor->key)) {
			cursor->is_in_key = true;
			cursor->held = cursor->last = (struct change){ cursor->range.begin_ns, 0 };
			return NULL;
		}
		while (has_lane_at_key(cursor))
			TML_TRY(leave_lane(cursor));
	}
	return NULL;
}

/** Yields the change that starts the key's next block, or that ends a segment or the key. */
static struct tml_error *next_block(struct tml_history_cursor *cursor, struct change *ret)
{
	struct tml_lane *lane = &cursor->lanes[0];
	if (!cursor->is_in_lane) {
		if (!has_lane_at_key(cursor)) {
			cursor->is_in_key = false;
			*ret = (struct change){ cursor->range.end_ns, 0 };
			return NULL;
		}
		TML_TRY(seek_key(cursor, lane, cursor->key));
		cursor->is_in_lane = true;
	}
	if (!has_lane_at_key(cursor) || lane->start.time_ns >= cursor->range.end_ns) {
		// A value that goes on is stated again at the start of the next segment.
		*ret = (struct change){ tml_segment_end(cursor->history, lane->segment), 0 };
		return leave_lane(cursor);
	}
	struct tml_block block;
	TML_TRY(tml_lane_take(cursor->history, lane, cursor->block, &block));
	cursor->pos = block.changes;
	cursor->end = block.changes + block.size;
	cursor->time_ns = block.start.time_ns;
	*ret = (struct change){ block.start.time_ns, block.value };
	return NULL;
}

static struct tml_error *next_change(struct tml_history_cursor *cursor, struct change *ret)
{
	if (cursor->pos == cursor->end)
		return next_block(cursor, ret);
	cursor->time_ns = (int64_t)((uint64_t)cursor->time_ns + tml_pvarint_get(&cursor->pos));
	*ret = (struct change){ cursor->time_ns, tml_pvarint_get(&cursor->pos) };
	return cursor->pos > cursor->end ? tml_history_malformed(cursor->history) : NULL;
}

/** Takes `last` as final. If it ends an interval, sets @p ret. */
static void settle(struct tml_history_cursor *cursor, struct tml_interval *ret)
{
	struct change held = cursor->held, last = cursor->last;
	if (last.value == held.value)
		return;
	*ret = (struct tml_interval){ cursor->key, held.value, held.time_ns, last.time_ns };
	cursor->held = last;
}

struct tml_error *tml_history_next(struct tml_history_cursor *cursor, struct tml_interval *ret)
{
	*ret = (struct tml_interval){ 0 };
	while (!ret->value) {
		if (!cursor->is_in_key)
			TML_TRY(enter_key(cursor));
		if (!cursor->is_in_key)
			return NULL;
		struct change change;
		TML_TRY(next_change(cursor, &change));
		// Earlier changes pile up at the range's begin, and later ones at its end.
		change.time_ns = TML_MIN(change.time_ns, cursor->range.end_ns);
		if (change.time_ns > cursor->last.time_ns || !cursor->is_in_key) {
			settle(cursor, ret);
			cursor->last.time_ns = change.time_ns;
		}
		cursor->last.value = change.value;
	}
	return NULL;
}

void tml_history_cursor_close(struct tml_history_cursor *cursor)
{
	free(cursor);
}
