#include "history/occurrences.h"
#include "support/unit.h"

enum {
	COUNT = 3000,
	MAX_SIZE = 40,
};

static struct item {
	int64_t start_ns, end_ns;
	size_t size;
	uint8_t bytes[MAX_SIZE]; // they start with its index
	unsigned visits;
} items[COUNT];

static uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return *state >> 33;
}

/** Many end together, take no time, or repeat a word of the one before. */
static void make_items(uint64_t seed)
{
	int64_t now_ns = -5000;
	for (size_t i = 0; i < COUNT; i++) {
		now_ns += next_random(&seed) % 3 ? (int64_t)(next_random(&seed) % 20) : 0;
		uint64_t limit = UINT64_C(1) << next_random(&seed) % 16;
		struct item *item = &items[i];
		*item = (struct item){ now_ns - (int64_t)(next_random(&seed) % limit), now_ns,
				       .size = 2 + next_random(&seed) % (MAX_SIZE - 1) };
		for (size_t j = 2; j < item->size; j++)
			item->bytes[j] = next_random(&seed) % 9 == 0;
		item->bytes[0] = (uint8_t)i;
		item->bytes[1] = (uint8_t)(i >> 8);
	}
	items[COUNT / 2].start_ns = INT64_MIN + 1;
}

static struct tml_error *build(void *context, struct tml_history_writer *writer)
{
	TML_AUTO(tml_occurrence_writer_deinit)
	struct tml_occurrence_writer self = { .writer = writer };
	for (const struct item *item = items; item < items + *(size_t *)context; item++) {
		const struct tml_text record = { (const char *)item->bytes, item->size };
		TML_TRY(tml_occurrence_add(
			&self, (struct tml_occurrence){ item->start_ns, item->end_ns, record }));
	}
	return tml_history_writer_finish(writer, tml_text_of(""));
}

static struct tml_error *visit(void *context, struct tml_occurrence occurrence)
{
	(void)context;
	const uint8_t *bytes = (const uint8_t *)occurrence.record.data;
	struct item *item = &items[bytes[0] | bytes[1] << 8];
	assert_int_equal(occurrence.start_ns, item->start_ns);
	assert_int_equal(occurrence.end_ns, item->end_ns);
	assert_int_equal(occurrence.record.size, item->size);
	assert_memory_equal(bytes, item->bytes, item->size);
	item->visits++;
	return NULL;
}

static void check(struct tml_history *history, size_t count, struct tml_range range)
{
	assert_ok(tml_occurrences_query(history, range,
					(struct tml_occurrence_visitor){ .visit = visit }));
	for (size_t i = 0; i < COUNT; i++) {
		assert_int_equal(items[i].visits, i < count && items[i].start_ns < range.end_ns &&
							  items[i].end_ns > range.begin_ns);
		items[i].visits = 0;
	}
}

static void queries_match_a_plain_list(void **state)
{
	(void)state;
	static const size_t counts[] = { 0, 1, COUNT, COUNT }, segment_sizes[] = { 0, 0, 0, 2000 };
	for (uint64_t round = 0; round < TML_COUNT(counts); round++) {
		uint64_t seed = round;
		size_t count = counts[round];
		make_items(seed);
		const struct tml_monitor monitor = { 0 };
		const struct tml_history_spec spec = { .no_cache = true,
						       .segment_size = segment_sizes[round],
						       .monitor = &monitor,
						       .build = build,
						       .context = &count };
		struct tml_history *history;
		assert_ok(tml_history_open(&spec, &history));
		check(history, count, TML_ALL_TIME);
		for (int i = 0; i < 50; i++) {
			int64_t begin_ns = (int64_t)(next_random(&seed) % 22000) - 6000;
			int64_t ns = 1 + (int64_t)(next_random(&seed) % (i % 2 ? 3 : 3000));
			check(history, count, (struct tml_range){ begin_ns, begin_ns + ns });
		}
		tml_history_close(history);
	}
}

/** A head of scale 0 that claims a record of 1 GiB, and nothing else. */
static struct tml_error *build_bare_head(void *context, struct tml_history_writer *writer)
{
	(void)context;
	tml_track_set(writer, tml_track_open(writer, 0), 5, ((UINT64_C(1) << 30) + 1) << 1);
	return tml_history_writer_finish(writer, tml_text_of(""));
}

static void a_record_that_the_file_lacks_is_refused(void **state)
{
	(void)state;
	const struct tml_monitor monitor = { 0 };
	const struct tml_history_spec spec = { .no_cache = true,
					       .monitor = &monitor,
					       .build = build_bare_head };
	struct tml_history *history;
	assert_ok(tml_history_open(&spec, &history));
	struct tml_error *err = tml_occurrences_query(
		history, TML_ALL_TIME, (struct tml_occurrence_visitor){ .visit = visit });
	assert_non_null(err);
	assert_int_equal(tml_error_code(err), TML_ERROR_DAMAGED);
	tml_error_destroy(err);
	tml_history_close(history);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(queries_match_a_plain_list),
		cmocka_unit_test(a_record_that_the_file_lacks_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
