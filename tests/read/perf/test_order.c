/** Records come in time order, from rounds that overlap as perf's do. */
#include "read/perf/order.h"
#include "support/unit.h"

enum {
	CPUS = 5,
	RECORD_SIZE = 24,
};

static void put_word(struct tml_buf *buf, uint64_t value)
{
	for (int shift = 0; shift < 64; shift += 8)
		tml_buf_putc(buf, (char)(value >> shift));
}

static void put_header(struct tml_buf *buf, uint32_t type, uint64_t size)
{
	put_word(buf, type | size << 48);
}

/** Time goes on while perf empties one CPU's buffer after another. Returns the samples' count. */
static uint64_t record(struct tml_buf *file, uint64_t seed, int rounds, bool marks_rounds)
{
	struct tml_buf buffers[CPUS] = { 0 };
	uint64_t now = 1, count = 0;
	for (int turn = 0; turn < (rounds + 1) * CPUS; turn++) {
		for (uint64_t left = turn < rounds * CPUS ? random_below(&seed, 30) : 0; left;
		     left--) {
			struct tml_buf *buffer = &buffers[random_below(&seed, CPUS)];
			put_header(buffer, PERF_RECORD_SAMPLE, RECORD_SIZE);
			put_word(buffer, now += random_below(&seed, 3));
			put_word(buffer, count++);
		}
		struct tml_text emptied = tml_buf_text(&buffers[turn % CPUS]);
		tml_buf_put(file, emptied.data, emptied.size);
		tml_buf_deinit(&buffers[turn % CPUS]);
		if (marks_rounds && turn % CPUS == CPUS - 1)
			put_header(file, TML_PERF_RECORD_FINISHED_ROUND,
				   TML_PERF_RECORD_HEADER_SIZE);
	}
	return count;
}

/** Returns the most bytes that waited at once. */
static size_t check_order(uint64_t seed, int rounds, bool marks_rounds)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf file = { 0 };
	uint64_t count = record(&file, seed, rounds, marks_rounds);
	const struct tml_content content = { "made", file.size, file.data, .fd = -1 };
	TML_AUTO(tml_perf_header_deinit)
	struct tml_perf_header header = { &content, .data.size = file.size };
	struct tml_perf_event event = { .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD,
					.flags = TML_PERF_SAMPLE_ID_ALL };
	assert_true(tml_vec_push(&header.events, event));
	TML_AUTO(tml_perf_order_deinit) struct tml_perf_order order;
	tml_perf_order_init(&order, &header, NULL);

	uint64_t last_time = 0, last_offset = 0;
	size_t most_waiting = 0;
	for (;; count--) {
		struct tml_perf_record next;
		struct tml_perf_stamp stamp;
		assert_ok(tml_perf_order_next(&order, &next, &stamp));
		if (!next.type)
			break;
		assert_memory_equal(next.body.data, file.data + next.offset + 8, RECORD_SIZE - 8);
		assert_int_equal(stamp.time, tml_le64(next.body.data));
		assert_true(stamp.time > last_time ||
			    (stamp.time == last_time && next.offset > last_offset));
		last_time = stamp.time;
		last_offset = next.offset;
		most_waiting = TML_MAX(most_waiting, order.waiting_size);
	}
	assert_int_equal(count, 0);
	return most_waiting;
}

static void every_record_comes_once_and_in_order(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 100; seed++)
		check_order(seed, 1 + (int)seed % 20, seed % 3);
}

static void what_waits_does_not_grow_with_the_file(void **state)
{
	(void)state;
	assert_true(check_order(1, 2000, true) < 2 * check_order(1, 100, true));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_record_comes_once_and_in_order),
		cmocka_unit_test(what_waits_does_not_grow_with_the_file),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
