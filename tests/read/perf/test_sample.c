/** Samples with any choice of fields, laid out as <linux/perf_event.h> says. */
#include "read/perf/sample.h"
#include "support/unit.h"

static const struct field {
	uint64_t bit;
	size_t count;
	uint64_t words[8];
} fields[] = {
	{ PERF_SAMPLE_IDENTIFIER, 1, { 77 } },
	{ PERF_SAMPLE_IP, 1, { 1 } },
	{ PERF_SAMPLE_TID, 1, { UINT64_C(3) << 32 | 2 } },
	{ PERF_SAMPLE_TIME, 1, { 4 } },
	{ PERF_SAMPLE_ADDR, 1, { 99 } },
	{ PERF_SAMPLE_ID, 1, { 77 } },
	{ PERF_SAMPLE_STREAM_ID, 1, { 99 } },
	{ PERF_SAMPLE_CPU, 1, { 5 } },
	{ PERF_SAMPLE_PERIOD, 1, { 6 } },
	{ PERF_SAMPLE_READ, 8, { 2, 99, 99, 99, 99, 7, 8, 99 } },
	{ PERF_SAMPLE_CALLCHAIN, 3, { 2, 9, 99 } },
	{ PERF_SAMPLE_RAW, 2, { UINT64_C(10) << 32 | 12, 99 } },
	{ PERF_SAMPLE_BRANCH_STACK, 6, { 1, 99, 11, 99, 99, 99 } },
	{ PERF_SAMPLE_REGS_USER, 3, { PERF_SAMPLE_REGS_ABI_64, 12, 99 } },
	{ PERF_SAMPLE_STACK_USER, 4, { 16, 13, 99, 8 } },
	{ PERF_SAMPLE_WEIGHT, 1, { 99 } },
	{ PERF_SAMPLE_DATA_SRC, 1, { 99 } },
	{ PERF_SAMPLE_TRANSACTION, 1, { 99 } },
	{ PERF_SAMPLE_REGS_INTR, 2, { PERF_SAMPLE_REGS_ABI_64, 99 } },
	{ PERF_SAMPLE_PHYS_ADDR, 1, { 99 } },
	{ PERF_SAMPLE_CGROUP, 1, { 99 } },
	{ PERF_SAMPLE_DATA_PAGE_SIZE, 1, { 99 } },
	{ PERF_SAMPLE_CODE_PAGE_SIZE, 1, { 99 } },
	{ PERF_SAMPLE_AUX, 2, { 8, 99 } },
};

static struct tml_perf_event make_sample(uint64_t *seed, struct tml_buf *body)
{
	struct tml_perf_event event = {
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_ID |
			       TML_PERF_FORMAT_LOST,
		.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | TML_PERF_BRANCH_COUNTERS,
		.user_registers = 0x101,
		.interrupt_registers = 0x10,
	};
	for (const struct field *field = fields; field < fields + TML_COUNT(fields); field++) {
		if (random_below(seed, 2))
			continue;
		event.sample_type |= field->bit;
		for (size_t byte = 0; byte < 8 * field->count; byte++)
			tml_buf_putc(body, (char)(field->words[byte / 8] >> byte % 8 * 8));
	}
	return event;
}

/** Its size in hundreds, plus its first byte. */
static uint64_t digest(struct tml_text text)
{
	return text.size ? 100 * text.size + (uint8_t)text.data[0] : 0;
}

static void check_fields(const struct tml_perf_event *event, const struct tml_perf_sample *sample)
{
	struct tml_perf_counter counter = { 0 };
	if (sample->counter_count == 2)
		counter = tml_perf_sample_counter(event, sample, 1);
	const uint64_t cases[][3] = {
		{ PERF_SAMPLE_IP, sample->ip, 1 },
		{ PERF_SAMPLE_TID, sample->pid, 2 },
		{ PERF_SAMPLE_TID, sample->tid, 3 },
		{ PERF_SAMPLE_CPU, sample->cpu, 5 },
		{ PERF_SAMPLE_PERIOD, sample->period, 6 },
		{ PERF_SAMPLE_READ, counter.value, 7 },
		{ PERF_SAMPLE_READ, counter.id, 8 },
		{ PERF_SAMPLE_CALLCHAIN, digest(sample->chain), 1609 },
		{ PERF_SAMPLE_RAW, digest(sample->raw), 1210 },
		{ PERF_SAMPLE_BRANCH_STACK, digest(sample->branches), 2411 },
		{ PERF_SAMPLE_REGS_USER, digest(sample->registers), 1612 },
		{ PERF_SAMPLE_STACK_USER, digest(sample->stack), 813 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++)
		assert_int_equal(cases[i][1], event->sample_type & cases[i][0] ? cases[i][2] : 0);
}

static void check_stamp(struct tml_perf_event event, const struct tml_perf_record *record)
{
	TML_AUTO(tml_perf_header_deinit)
	struct tml_perf_header header = { .content = &(struct tml_content){ .path = "made" } };
	assert_true(tml_vec_push(&header.events, event) && tml_vec_push(&header.events, event) &&
		    tml_map_set(&header.event_ids, 77, 2));
	struct tml_perf_stamp stamp;
	if (!(event.sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID))) {
		assert_error(tml_perf_stamp_parse(&header, record, &stamp), TML_ERROR_FORMAT,
			     "--sample-identifier");
		return;
	}
	assert_ok(tml_perf_stamp_parse(&header, record, &stamp));
	assert_int_equal(stamp.event, 1);
	assert_int_equal(stamp.time, event.sample_type & PERF_SAMPLE_TIME ? 4 : 0);
}

static void each_field_is_found_and_no_cut_sample_passes(void **state)
{
	(void)state;
	uint64_t seed = 1;
	for (int round = 0; round < 2000; round++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf body = { 0 };
		struct tml_perf_event event = make_sample(&seed, &body);
		struct tml_perf_record record = { PERF_RECORD_SAMPLE, .body = tml_buf_text(&body) };
		struct tml_perf_sample sample;
		assert_true(tml_perf_sample_parse(&event, &record, &sample));
		check_fields(&event, &sample);
		check_stamp(event, &record);
		while (record.body.size--)
			assert_false(tml_perf_sample_parse(&event, &record, &sample));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_field_is_found_and_no_cut_sample_passes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
