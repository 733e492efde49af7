#include "kernel/why/timeline.h"

#include "history/reader.h"

enum {
	RECENT_COUNT = 2039 // a prime, so that keys spread
};

/** A query for one key, kept open. */
struct tml_follower {
	struct tml_history_cursor *cursor;
	uint64_t key;
	struct tml_range ahead;		 // the times that it can still tell of
	struct tml_interval next, after; // not null, unless the query has ended
};

struct tml_error *tml_timelines_open(struct tml_timelines *timelines, struct tml_source *source,
				     struct tml_range range)
{
	timelines->recent = calloc(RECENT_COUNT, sizeof(*timelines->recent));
	if (!timelines->recent)
		return tml_error_nomem();
	struct tml_bounds bounds;
	TML_TRY(tml_source_bounds(source, &bounds));
	timelines->range = (struct tml_range){ TML_MAX(range.begin_ns, bounds.first_ns),
					       TML_MIN(range.end_ns, bounds.last_ns) };
	return tml_state_index_open(&timelines->index, source, &tml_timeline_part);
}

void tml_timelines_close(struct tml_timelines *timelines)
{
	for (size_t i = 0; timelines->recent && i < RECENT_COUNT; i++)
		tml_history_cursor_close(timelines->recent[i].cursor);
	free(TML_TAKE(timelines->recent));
	tml_state_index_close(&timelines->index);
}

/** It looks ahead to the end of the segment that holds @p reach_ns. */
static struct tml_error *start(struct tml_history *history, struct tml_follower *follower,
			       uint64_t key, int64_t time_ns, int64_t reach_ns)
{
	tml_history_cursor_close(follower->cursor);
	int64_t end_ns = tml_segment_end(history, tml_segment_at(history, reach_ns));
	*follower = (struct tml_follower){ .key = key, .ahead = { time_ns, end_ns } };
	TML_TRY(tml_history_query(history, &(struct tml_key_filter){ key, .last_key = key },
				  follower->ahead, &follower->cursor));
	TML_TRY(tml_history_next(follower->cursor, &follower->next));
	return tml_history_next(follower->cursor, &follower->after);
}

static struct tml_error *advance(struct tml_follower *follower, int64_t time_ns,
				 struct tml_stretch *ret)
{
	follower->ahead.begin_ns = time_ns;
	struct tml_interval *next = &follower->next, *after = &follower->after;
	while (next->value && next->end_ns <= time_ns) {
		*next = *after;
		TML_TRY(tml_history_next(follower->cursor, after));
	}
	if (!next->value)
		*ret = (struct tml_stretch){ .end_ns = follower->ahead.end_ns };
	else if (time_ns < next->start_ns)
		*ret = (struct tml_stretch){ 0, next->value, next->start_ns };
	else
		*ret = (struct tml_stretch){ next->value,
					     after->start_ns == next->end_ns ? after->value : 0,
					     next->end_ns };
	return NULL;
}

// To look for a change that never comes, as in a thread that has exited, is to search every segment
// on the way. So a follower looks no further than it must, by doubling its reach.
struct tml_error *tml_timelines_follow(struct tml_timelines *timelines, uint32_t subject,
				       enum tml_timeline timeline, struct tml_range times,
				       struct tml_stretch *ret)
{
	struct tml_history *history = timelines->index.history;
	uint64_t key = tml_timeline_key(subject, timeline);
	struct tml_follower *follower = &timelines->recent[key % RECENT_COUNT];
	if (follower->key != key || !tml_range_holds(follower->ahead, times.begin_ns))
		TML_TRY(start(history, follower, key, times.begin_ns, times.begin_ns));
	for (;;) {
		TML_TRY(advance(follower, times.begin_ns, ret));
		if (ret->end_ns < follower->ahead.end_ns || ret->end_ns >= times.end_ns)
			return NULL;
		int64_t reach_ns;
		if (__builtin_add_overflow(ret->end_ns, tml_elapsed(times.begin_ns, ret->end_ns),
					   &reach_ns))
			reach_ns = INT64_MAX;
		TML_TRY(start(history, follower, key, times.begin_ns, reach_ns));
	}
}

struct tml_error *tml_timelines_at(struct tml_timelines *timelines, uint32_t subject,
				   enum tml_timeline timeline, int64_t time_ns, uint64_t *ret)
{
	struct tml_stretch stretch;
	TML_TRY(tml_timelines_follow(timelines, subject, timeline,
				     (struct tml_range){ time_ns, time_ns }, &stretch));
	*ret = stretch.value;
	return NULL;
}

static bool is_of_timeline(void *context, uint64_t key)
{
	return tml_timeline_of(key) == (uintptr_t)context;
}

struct tml_error *tml_timelines_query(struct tml_timelines *timelines, enum tml_timeline timeline,
				      struct tml_history_cursor **ret)
{
	const struct tml_key_filter keys = { 0, UINT64_MAX, is_of_timeline,
					     (void *)(uintptr_t)timeline };
	return tml_history_query(timelines->index.history, &keys, timelines->range, ret);
}

const char *tml_timelines_name(const struct tml_timelines *timelines, uint32_t name)
{
	const struct tml_intern *names = &timelines->index.names;
	return name && name <= names->texts.count ? tml_intern_text(names, name).data : NULL;
}
