#include "history/script.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/map.h"
#include "support/unit.h"

#define APPENDIX "the caller's own bytes"

static struct tml_error *build(void *context, struct tml_history_writer *writer)
{
	struct script *script = context;
	script->build_count++;
	TML_AUTO(tml_map_deinit) struct tml_map tracks = { 0 };
	for (size_t i = 0; i < script->changes.count; i++) {
		const struct change *change = &script->changes.data[i];
		if (script->hook)
			TML_TRY(script->hook(script, i));
		if (i && change->time_ns > change[-1].time_ns)
			TML_TRY(tml_history_writer_advance(writer, change->time_ns));
		struct tml_track *track = tml_map_get_pointer(&tracks, change->key);
		if (!track)
			track = tml_track_open(writer, change->key);
		if (!tml_map_set_pointer(&tracks, change->key, track))
			return tml_error_nomem();
		if (change->is_release) {
			tml_tracks_release(writer, track, change->time_ns);
			tml_map_remove(&tracks, change->key);
		} else {
			tml_track_set(writer, track, change->time_ns, change->value);
		}
	}
	return tml_history_writer_finish(writer, tml_text_of(APPENDIX));
}

static void warn(void *context, const char *message)
{
	struct script *script = context;
	script->warning_count++;
	snprintf(script->last_warning, sizeof(script->last_warning), "%s", message);
}

void script_init(struct script *script, size_t segment_size)
{
	*script = (struct script){
		.monitor = { .warn = warn, .context = script },
		.spec = { .location = 0xabc,
			  .identity = 1,
			  .cache_dir = "cache",
			  .segment_size = segment_size,
			  .monitor = &script->monitor,
			  .build = build,
			  .context = script },
	};
}

void script_deinit(struct script *script)
{
	tml_vec_deinit(&script->changes);
}

void script_add(struct script *script, struct change change)
{
	if (!tml_vec_push(&script->changes, change))
		abort();
}

/** A number of up to @p max_bits bits, with every length equally likely. */
static uint64_t random_size(uint64_t *seed, unsigned max_bits)
{
	uint64_t bits = random_bits(seed);
	return bits >> (63 - random_below(seed, max_bits));
}

void script_add_random(struct script *script, uint64_t seed, size_t count, size_t key_count)
{
	int64_t time_ns = -1000;
	for (size_t i = 0; i < count; i++) {
		uint64_t index = random_below(&seed, random_below(&seed, 2) ? key_count : 2);
		// Keys lie at both ends of their range.
		struct change change = { .key = index % 2 ? ~(index / 2) : index };
		if (random_below(&seed, 2))
			time_ns += (int64_t)random_size(&seed, 24);
		change.time_ns = time_ns;
		change.is_release = !random_below(&seed, index < 2 ? 2000 : 10);
		if (!change.is_release)
			change.value = random_size(&seed, random_below(&seed, 4) ? 2 : 64);
		script_add(script, change);
	}
}

struct answer {
	TML_VEC(struct tml_interval) intervals;
};

static void expect(struct answer *answer, struct tml_interval interval)
{
	if (!interval.value || interval.start_ns >= interval.end_ns)
		return;
	size_t count = answer->intervals.count;
	struct tml_interval *last = count ? &answer->intervals.data[count - 1] : NULL;
	if (last && last->key == interval.key && last->value == interval.value &&
	    last->end_ns == interval.start_ns)
		last->end_ns = interval.end_ns;
	else if (!tml_vec_push(&answer->intervals, interval))
		abort();
}

static int compare_by_key(const void *left, const void *right)
{
	const struct change *a = *(const struct change *const *)left;
	const struct change *b = *(const struct change *const *)right;
	return a->key != b->key ? TML_COMPARE(a->key, b->key) : TML_COMPARE(a, b);
}

static struct answer right_answer(const struct script *script, struct tml_key_filter filter,
				  struct tml_range range)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(const struct change *) sorted = { 0 };
	tml_vec_each(change, &script->changes) {
		if (change->key >= filter.first_key && change->key <= filter.last_key &&
		    (!filter.accepts || filter.accepts(NULL, change->key)) &&
		    !tml_vec_push(&sorted, change))
			abort();
	}
	tml_vec_sort(&sorted, compare_by_key);
	struct answer answer = { 0 };
	for (size_t i = 0; i < sorted.count; i++) {
		const struct change *change = sorted.data[i];
		bool has_next = i + 1 < sorted.count && sorted.data[i + 1]->key == change->key;
		int64_t end_ns = has_next ? sorted.data[i + 1]->time_ns : INT64_MAX;
		expect(&answer, (struct tml_interval){ change->key, change->value,
						       TML_MAX(change->time_ns, range.begin_ns),
						       TML_MIN(end_ns, range.end_ns) });
	}
	return answer;
}

static struct tml_error *wrong(struct tml_interval got, struct tml_interval right)
{
#define INTERVAL "%" PRIu64 "=%" PRIu64 " in [%" PRId64 ", %" PRId64 ")"
	return tml_error_new(TML_ERROR_QUERY, "wrong answer: " INTERVAL " should be " INTERVAL,
			     got.key, got.value, got.start_ns, got.end_ns, right.key, right.value,
			     right.start_ns, right.end_ns);
}

static struct tml_error *compare(struct tml_history_cursor *cursor, const struct answer *answer)
{
	struct tml_interval got;
	tml_vec_each(right, &answer->intervals) {
		TML_TRY(tml_history_next(cursor, &got));
		if (memcmp(&got, right, sizeof(got)) != 0)
			return wrong(got, *right);
	}
	TML_TRY(tml_history_next(cursor, &got));
	return got.value ? wrong(got, (struct tml_interval){ 0 }) : NULL;
}

struct tml_error *script_check(const struct script *script, struct tml_history *history,
			       struct tml_key_filter filter, struct tml_range range)
{
	struct tml_history_cursor *cursor;
	TML_TRY(tml_history_query(history, &filter, range, &cursor));
	struct answer answer = right_answer(script, filter, range);
	struct tml_error *err = compare(cursor, &answer);
	tml_vec_deinit(&answer.intervals);
	tml_history_cursor_close(cursor);
	return err;
}

struct tml_error *script_check_all(struct script *script)
{
	struct tml_history *history;
	TML_TRY(tml_history_open(&script->spec, &history));
	struct tml_error *err = tml_text_equal(tml_history_appendix(history), tml_text_of(APPENDIX))
					? script_check(script, history, ALL_KEYS, TML_ALL_TIME)
					: tml_error_new(TML_ERROR_QUERY, "wrong appendix");
	tml_history_close(history);
	return err;
}
