#include "history/script.h"
#include "support/unit.h"

static struct tml_history *open_uncached(struct script *script)
{
	script->spec.no_cache = true;
	struct tml_history *history;
	assert_ok(tml_history_open(&script->spec, &history));
	return history;
}

static void pvarints_round_trip_at_every_length(void **state)
{
	(void)state;
	for (unsigned bits = 1; bits <= 64; bits++) {
		const uint64_t values[] = { tml_low_bits(bits) >> 1 ^ tml_low_bits(bits),
					    tml_low_bits(bits) };
		for (size_t i = 0; i < TML_COUNT(values); i++) {
			uint8_t bytes[TML_PVARINT_ROOM];
			memset(bytes, 0xff, sizeof(bytes));
			const uint8_t *end = tml_pvarint_put(bytes, values[i]), *pos = bytes;
			assert_int_equal(end - bytes, TML_MIN((bits + 6) / 7, 9));
			assert_int_equal(tml_pvarint_get(&pos), values[i]);
			assert_ptr_equal(pos, end);
		}
	}
}

static void intervals_are_merged_clipped_and_ordered(void **state)
{
	(void)state;
	static const struct change changes[] = {
		{ 7, 1, 10, false }, { 3, 5, 10, false }, { 7, 2, 20, false }, { 7, 1, 20, false },
		{ 3, 0, 30, true },  { 7, 4, 40, false }, { 3, 5, 50, false },
	};
	static const struct tml_interval expected[] = {
		{ 3, 5, 15, 30 }, { 3, 5, 50, 99 }, { 7, 1, 15, 40 }, { 7, 4, 40, 99 }, { 0 },
	};
	TML_AUTO(script_deinit) struct script script;
	script_init(&script, 1);
	for (size_t i = 0; i < TML_COUNT(changes); i++)
		script_add(&script, changes[i]);
	struct tml_history *history = open_uncached(&script);
	struct tml_history_cursor *cursor;
	assert_ok(tml_history_query(history, &ALL_KEYS, (struct tml_range){ 15, 99 }, &cursor));
	for (size_t i = 0; i < TML_COUNT(expected); i++) {
		struct tml_interval got;
		assert_ok(tml_history_next(cursor, &got));
		assert_memory_equal(&got, &expected[i], sizeof(got));
	}
	tml_history_cursor_close(cursor);
	tml_history_close(history);
}

static void an_empty_history_has_no_intervals(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	script_init(&script, 0);
	script.spec.no_cache = true;
	assert_ok(script_check_all(&script));
}

static bool is_third(void *context, uint64_t key)
{
	(void)context;
	return key % 3 == 0;
}

static const struct change *random_change(const struct script *script, uint64_t *seed)
{
	return &script->changes.data[random_below(seed, script->changes.count)];
}

/** Its edges lie at, or just beside, the keys and times of changes. */
static void check_random_query(const struct script *script, struct tml_history *history,
			       uint64_t *seed)
{
	const struct change *a = random_change(script, seed), *b = random_change(script, seed);
	struct tml_key_filter filter = { .first_key = a->key, .last_key = a->key };
	if (random_below(seed, 2)) {
		filter.first_key = TML_MIN(a->key, b->key) + random_below(seed, 2);
		filter.last_key = TML_MAX(a->key, b->key) - random_below(seed, 2);
		filter.accepts = random_below(seed, 2) ? is_third : NULL;
	}
	struct tml_range range = { a->time_ns - 1 + (int64_t)random_below(seed, 3), b->time_ns };
	if (random_below(seed, 2))
		range.end_ns = range.begin_ns + 1;
	assert_ok(script_check(script, history, filter, range));
}

static void queries_match_a_plain_list(void **state)
{
	(void)state;
	static const struct {
		size_t segment_size, change_count, key_count, query_count;
	} cases[] = {
		{ 1, 300, 2, 300 },	     { 1, 4000, 6, 100 }, // more segments than are held
		{ 1, 3000, 900, 100 },	     { 200, 1000, 10, 300 }, { 3000, 5000, 40, 200 },
		{ 100000, 60000, 3000, 40 }, { 0, 60000, 2, 40 },
	};
	for (uint64_t i = 0, seed = 1; i < TML_COUNT(cases); i++) {
		TML_AUTO(script_deinit) struct script script;
		script_init(&script, cases[i].segment_size);
		script_add_random(&script, i, cases[i].change_count, cases[i].key_count);
		struct tml_history *history = open_uncached(&script);
		assert_ok(script_check(&script, history, ALL_KEYS, TML_ALL_TIME));
		for (size_t j = 0; j < cases[i].query_count; j++)
			check_random_query(&script, history, &seed);
		tml_history_close(history);
	}
}

/** Each segment has some 50 pages, and there is room for only a part of each one's table. */
static void many_keys_are_followed_through_many_segments(void **state)
{
	(void)state;
	enum {
		KEY_COUNT = 12000,
		TIME_COUNT = 6
	};
	TML_AUTO(script_deinit) struct script script;
	script_init(&script, 3000);
	for (uint64_t time = 1; time <= TIME_COUNT; time++) {
		for (uint64_t key = 0; key < KEY_COUNT; key += 1 + (time - 1) % 3)
			script_add(&script, (struct change){ key, time, (int64_t)time, false });
	}
	struct tml_history *history = open_uncached(&script);
	assert_ok(script_check(&script, history, ALL_KEYS, TML_ALL_TIME));
	for (uint64_t i = 0, seed = 1; i < 60; i++) {
		uint64_t key = random_below(&seed, KEY_COUNT);
		const struct tml_key_filter keys = { key, .last_key = key + i % 2 * 600 };
		int64_t begin_ns = (int64_t)random_below(&seed, TIME_COUNT);
		assert_ok(script_check(&script, history, keys,
				       (struct tml_range){ begin_ns, begin_ns + 3 }));
	}
	tml_history_close(history);
}

static struct tml_error *hold_a_family_twice(void *context, struct tml_history_writer *writer)
{
	(void)context;
	for (uint64_t time = 10; time <= 30; time += 20) {
		struct tml_track *tracks = tml_tracks_open(writer, 100, 8, 3);
		tml_track_set(writer, &tracks[2], (int64_t)time, time + 2);
		tml_track_set(writer, &tracks[0], (int64_t)time, time);
		tml_tracks_release(writer, tracks, (int64_t)time + 5);
	}
	return tml_history_writer_finish(writer, tml_text_of(""));
}

static void a_family_may_change_hands_within_a_segment(void **state)
{
	(void)state;
	static const struct tml_interval expected[] = {
		{ 100, 10, 10, 15 },
		{ 100, 30, 30, 35 },
		{ 116, 12, 10, 15 },
		{ 116, 32, 30, 35 },
		{ 0 },
	};
	TML_AUTO(script_deinit) struct script script;
	script_init(&script, 0);
	script.spec.build = hold_a_family_twice;
	struct tml_history *history = open_uncached(&script);
	struct tml_history_cursor *cursor;
	assert_ok(tml_history_query(history, &ALL_KEYS, TML_ALL_TIME, &cursor));
	for (size_t i = 0; i < TML_COUNT(expected); i++) {
		struct tml_interval got;
		assert_ok(tml_history_next(cursor, &got));
		assert_memory_equal(&got, &expected[i], sizeof(got));
	}
	tml_history_cursor_close(cursor);
	tml_history_close(history);
}

static void the_last_change_at_a_time_wins_across_pages(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	script_init(&script, 0);
	for (int64_t time_ns = 1; time_ns <= 3; time_ns++) {
		for (uint64_t value = 20000; value >= (time_ns == 3 ? 2 : 1); value--)
			script_add(&script, (struct change){ 5, value, time_ns, false });
	}
	struct tml_history *history = open_uncached(&script);
	for (int64_t begin_ns = 0; begin_ns <= 4; begin_ns++) {
		for (int64_t end_ns = 0; end_ns <= 5; end_ns++)
			assert_ok(script_check(&script, history, ALL_KEYS,
					       (struct tml_range){ begin_ns, end_ns }));
	}
	tml_history_close(history);
}

static void times_may_span_the_whole_clock(void **state)
{
	(void)state;
	for (size_t segment_size = 0; segment_size <= 1; segment_size++) {
		TML_AUTO(script_deinit) struct script script;
		script_init(&script, segment_size);
		script.spec.no_cache = true;
		script_add(&script, (struct change){ 1, 1, TML_MIN_TIME, false });
		script_add(&script, (struct change){ 1, UINT64_MAX, TML_MAX_TIME, false });
		script_add(&script, (struct change){ 2, 1, TML_MAX_TIME, false });
		assert_ok(script_check_all(&script));
	}
}

struct nesting {
	const struct script *script;
	struct tml_history *history;
	uint64_t seed, least_key;
};

/** The plain list calls it too, with no context. */
static bool query_and_accept(void *context, uint64_t key)
{
	struct nesting *nesting = context;
	if (nesting) {
		assert_true(key >= nesting->least_key);
		nesting->least_key = key + 1;
		check_random_query(nesting->script, nesting->history, &nesting->seed);
	}
	return key % 5;
}

static void a_filter_sees_each_key_once_and_may_query(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	script_init(&script, 30000);
	script_add_random(&script, 9, 3000, 600);
	struct nesting nesting = { &script, open_uncached(&script), 1, 0 };
	struct tml_key_filter filter = { 0, UINT64_MAX, query_and_accept, &nesting };
	assert_ok(script_check(&script, nesting.history, filter, TML_ALL_TIME));
	tml_history_close(nesting.history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pvarints_round_trip_at_every_length),
		cmocka_unit_test(intervals_are_merged_clipped_and_ordered),
		cmocka_unit_test(an_empty_history_has_no_intervals),
		cmocka_unit_test(queries_match_a_plain_list),
		cmocka_unit_test(many_keys_are_followed_through_many_segments),
		cmocka_unit_test(a_family_may_change_hands_within_a_segment),
		cmocka_unit_test(the_last_change_at_a_time_wins_across_pages),
		cmocka_unit_test(times_may_span_the_whole_clock),
		cmocka_unit_test(a_filter_sees_each_key_once_and_may_query),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
