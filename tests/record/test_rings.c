#include "record/sample/rings.h"
#include "support/unit.h"

enum {
	RING_COUNT = 5,
	WORD_COUNT = 64,
	MOST_WORDS = 12, // of a record
	LEAST_WORDS = 6,
};

/** Plays the kernel. Times rise by one, and a record's last word repeats its time. */
struct machine {
	struct tml_ring list[RING_COUNT];
	struct perf_event_mmap_page controls[RING_COUNT];
	uint64_t words[RING_COUNT][WORD_COUNT];
	uint64_t written_ns, taken_ns;
};

static void write_record(struct machine *machine, uint64_t *seed)
{
	size_t ring = random_below(seed, RING_COUNT);
	size_t count = LEAST_WORDS + random_below(seed, MOST_WORDS - LEAST_WORDS + 1);
	struct perf_event_mmap_page *control = &machine->controls[ring];
	if ((control->data_head - control->data_tail) / 8 + count > WORD_COUNT)
		return;
	bool is_sample = random_below(seed, 2);
	struct perf_event_header header = { is_sample ? PERF_RECORD_SAMPLE : PERF_RECORD_SWITCH,
					    (uint16_t)ring, (uint16_t)(8 * count) };
	uint64_t record[MOST_WORDS] = { 0 };
	memcpy(record, &header, sizeof(header));
	record[is_sample ? 3 : count - 2] = record[count - 1] = machine->written_ns++;
	for (size_t i = 0; i < count; i++, control->data_head += 8)
		machine->words[ring][control->data_head / 8 % WORD_COUNT] = record[i];
}

static struct tml_error *take_record(void *context, size_t ring, struct tml_words words)
{
	struct machine *machine = context;
	struct tml_record record;
	assert_true(tml_record_parse(words, &record));
	assert_int_equal(record.misc, ring);
	assert_int_equal(record.time_ns, machine->taken_ns++);
	assert_int_equal(words.data[words.count - 1], record.time_ns);
	return NULL;
}

static void records_come_whole_and_in_order_across_wraps(void **state)
{
	(void)state;
	struct machine machine = { 0 };
	for (size_t i = 0; i < RING_COUNT; i++)
		machine.list[i] = (struct tml_ring){ .control = &machine.controls[i],
						     .words = machine.words[i] };
	uint64_t unwrapped[MOST_WORDS], seed = 1;
	struct tml_rings rings = { .list = machine.list,
				   .count = RING_COUNT,
				   .word_count = WORD_COUNT,
				   .unwrapped = unwrapped };
	for (int round = 0; round < 2000; round++) {
		for (uint64_t left = random_below(&seed, 40); left; left--)
			write_record(&machine, &seed);
		uint64_t end_ns = machine.taken_ns +
				  random_below(&seed, machine.written_ns - machine.taken_ns + 1);
		assert_ok(tml_rings_drain(&rings, end_ns, take_record, &machine));
		assert_int_equal(machine.taken_ns, end_ns);
	}
	assert_true(machine.taken_ns > 10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_come_whole_and_in_order_across_wraps),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
