// Packets, files and folders: how they join into streams, and what is told of losses and damage.
#include <inttypes.h>
#include <sys/stat.h>

#include "base/bytes.h"
#include "read/ctf/reading.h"
#include "support/folder.h"

static const char metadata[] =
	"typealias integer { size = 8; } := u8; typealias integer { size = 32; } := u32;\n"
	"typealias integer { size = 64; } := u64;\n"
	"trace { major = 1; minor = 8; byte_order = le; uuid = \"01010101-0101-0101-0101-010101010101\";\n"
	"packet.header := struct { u32 magic; u8 uuid[16]; u8 stream_instance_id; }; };\n"
	"stream { event.header := struct { u8 id; u64 timestamp; };\n"
	"packet.context := struct { u64 timestamp_begin; u64 timestamp_end; u32 content_size;\n"
	"u32 packet_size; u64 packet_seq_num; u8 events_discarded; u8 cpu_id; }; };\n"
	"event { name = e; id = 0; };\n";

enum {
	UUID_AT = 4,
	PACKET_SIZE_AT = 41,
	HEAD_SIZE = 55,
	RECORD_SIZE = 9,
	PACKET_SIZE = 80, // room for two records
};

/** Packet n covers the times from 10n to 10n + 9, and has events at 10n + 1 and 10n + 2. */
struct packet {
	uint8_t n, discarded, cpu;
	bool has_one_event;
};

#define PACKETS(...) \
	(const struct packet[]){ __VA_ARGS__ }, TML_COUNT(((struct packet[]){ __VA_ARGS__ }))

static void put_le(struct tml_buf *out, uint64_t value, size_t size)
{
	value = htole64(value);
	tml_buf_put(out, &value, size);
}

static void put_head(struct tml_buf *out, const struct packet *p, size_t events, size_t size)
{
	put_le(out, 0xc1fc1fc1, 4);
	put_le(out, 0x0101010101010101, 8);
	put_le(out, 0x0101010101010101, 8);
	put_le(out, p->cpu, 1);
	put_le(out, 10 * p->n, 8);
	put_le(out, 10 * p->n + 9, 8);
	put_le(out, 8 * (HEAD_SIZE + events * RECORD_SIZE), 4);
	put_le(out, 8 * size, 4);
	put_le(out, p->n, 8);
	put_le(out, p->discarded, 1);
	put_le(out, p->cpu, 1);
}

static void put_record(struct tml_buf *out, uint64_t time)
{
	put_le(out, 0, 1);
	put_le(out, time, 8);
}

static void write_stream(const char *path, const struct packet *packets, size_t count)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf out = { 0 };
	for (const struct packet *p = packets; p < packets + count; p++) {
		size_t events = p->has_one_event ? 1 : 2;
		put_head(&out, p, events, PACKET_SIZE - (2 - events) * RECORD_SIZE);
		for (size_t i = 1; i <= events; i++)
			put_record(&out, 10 * p->n + i);
		put_le(&out, 0, PACKET_SIZE - HEAD_SIZE - 2 * RECORD_SIZE);
	}
	write_file(path, out.data, out.size);
}

static void make_trace(const char *folder)
{
	char path[64];
	snprintf(path, sizeof(path), "%s/metadata", folder);
	mkdir(folder, 0700);
	write_file(path, metadata, strlen(metadata));
}

/** Packets 0 to count - 1, in "stream". */
static void make_plain_trace(uint8_t count)
{
	struct packet packets[UINT8_MAX];
	for (uint8_t n = 0; n < count; n++)
		packets[n] = (struct packet){ .n = n };
	make_trace(".");
	write_stream("stream", packets, count);
}

static void spoil(const char *path, long offset, uint8_t byte)
{
	FILE *file = fopen(path, "r+b");
	assert_non_null(file);
	assert_int_equal(fseek(file, offset, SEEK_SET), 0);
	fputc(byte, file);
	assert_int_equal(fclose(file), 0);
}

/** @p want has the time of each event, "(" and ")" before those of marks, and then any error. */
static void assert_events(struct reading reading, const char *want)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf lines = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
	reading.picks_only = true;
	const char *line = read_events(".", reading, &lines);
	for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
		const char *time = *line == 'h' || *line == 'w' ? strstr(line, " at ") + 4 : line;
		tml_buf_puts(&got, got.size ? " " : "");
		tml_buf_puts(&got, *line == 'h' ? "(" : *line == 'w' ? ")" : "");
		if (*line == 'e')
			tml_buf_put(&got, line, (size_t)(end - line));
		else if (*time != '-')
			tml_buf_put_int(&got, strtoll(time, NULL, 10));
	}
	assert_string_equal(tml_buf_string(&got), want);
}

static void assert_survey(struct reading reading, const char *want)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
	assert_string_equal(read_survey(".", reading, &got), want);
}

static const struct reading plainly = { .jobs = 2 }, salvaging = { .jobs = 2, .salvage = true };

static void files_join_by_time_not_name(void **state)
{
	(void)state;
	make_trace(".");
	write_stream("chan_0", PACKETS({ .n = 2 }));
	write_stream("chan_1", PACKETS({ .n = 0 }, { .n = 1 }));
	write_stream("other_cpu", PACKETS({ .n = 0, .cpu = 1, .has_one_event = true }));
	assert_events(plainly, "1 1 2 11 12 21 22");
	assert_survey(plainly, "e 0 6\ne 1 1\nbounds 1 22\n");
}

static void counters_run_on_across_chunks(void **state)
{
	(void)state;
	make_trace("a");
	make_trace("b");
	write_stream("a/stream", PACKETS({ .n = 0 }, { 1, .discarded = 250 }));
	write_stream("b/stream", PACKETS({ 2, .discarded = 4 }, { 5, .discarded = 4 }));
	assert_survey(
		plainly,
		"e 0 8\nloss events 250 9 19\nloss events 10 19 29\nloss packets 2 29 50\nbounds 1 52\n");
	assert_events(plainly, "1 2 11 12 (12 )21 21 22 (22 )51 51 52");
}

static void the_end_of_a_full_sub_buffer_is_in_doubt(void **state)
{
	(void)state;
	enum {
		SIZE = 4096,
		COUNT = (SIZE - HEAD_SIZE) / RECORD_SIZE,
	};
	make_trace(".");
	write_stream("stream", PACKETS({ .n = 0 }));
	TML_AUTO(tml_buf_deinit) struct tml_buf out = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf want = { 0 };
	put_head(&out, &(struct packet){ 1, .discarded = 3 }, COUNT, SIZE);
	tml_buf_puts(&want, "1 2");
	for (int time = 11; time < 11 + COUNT; time++) {
		if (out.size > SIZE - 128)
			tml_buf_printf(&want, " )%d", time);
		put_record(&out, (uint64_t)time);
		tml_buf_printf(&want, " %d", time);
		if (out.size > SIZE - 128)
			tml_buf_printf(&want, " (%d", time);
	}
	assert_int_equal(out.size, SIZE);
	write_file("next", out.data, out.size);
	assert_events(plainly, tml_buf_string(&want));
}

static void a_loss_may_come_between_two_sub_buffers(void **state)
{
	(void)state;
	make_trace(".");
	TML_AUTO(tml_buf_deinit) struct tml_buf out = { 0 };
	put_head(&out, &(struct packet){ .n = 0 }, 1, 4096);
	put_record(&out, 1);
	write_file("flushed", out.data, out.size);
	assert_int_equal(truncate("flushed", 4096), 0);
	write_stream("next", PACKETS({ 1, .discarded = 3 }));
	assert_events(plainly, "1 (9 )11 11 12 (12");
}

static void a_snapshot_starts_with_a_hole(void **state)
{
	(void)state;
	make_trace(".");
	write_stream("stream", PACKETS({ 3, .discarded = 7 }));
	assert_survey(plainly, "e 0 2\nloss earlier 7 - 39\nbounds 31 32\n");
	assert_events(plainly, "( )30 31 32");
}

static void overlapping_snapshots_keep_the_longest_copy(void **state)
{
	(void)state;
	make_trace("a");
	make_trace("b");
	write_stream("a/stream", PACKETS({ .n = 0 }, { .n = 1 }, { 2, .has_one_event = true }));
	write_stream("b/stream", PACKETS({ .n = 1 }, { .n = 2 }, { .n = 3 }));
	assert_events(plainly, "1 2 11 12 21 22 31 32");
	assert_survey(plainly, "e 0 8\nbounds 1 32\n");
}

static void a_range_does_not_read_far_outside_itself(void **state)
{
	(void)state;
	make_plain_trace(20);
	for (long n = 0; n < 20; n++) {
		if (n < 9 || n > 12)
			spoil("stream", n * PACKET_SIZE + HEAD_SIZE, 99);
	}
	const struct reading reading = { .range = { 102, 112 } };
	assert_events(reading, "102 111");
	assert_survey(reading, "e 0 2\nbounds 102 111\n");
}

static void an_index_file_never_changes_an_answer(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		size_t entry_count;
		uint64_t packet_size, begin_of_middle;
	} cases[] = {
		{ "right", 9, PACKET_SIZE, 0 },
		{ "short", 8, PACKET_SIZE, 0 },
		{ "of another file", 18, PACKET_SIZE / 2, 0 },
		{ "with times that are too early", 9, PACKET_SIZE, 1 },
		{ "with times that are too late", 9, PACKET_SIZE, 79 },
		{ "with times out of order", 9, PACKET_SIZE, 500 },
	};
	make_plain_trace(9);
	mkdir("index", 0700);
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		uint64_t words[2 + 18 * 7] = { htobe64(0xc1f1dcc100000001), htobe64(56) };
		for (size_t n = 0; n < cases[i].entry_count; n++) {
			bool lies = cases[i].begin_of_middle && n > 0 && n < 8;
			words[2 + 7 * n] = htobe64(n * cases[i].packet_size);
			words[3 + 7 * n] = htobe64(8 * cases[i].packet_size);
			words[5 + 7 * n] = htobe64(lies ? cases[i].begin_of_middle : 10 * n);
		}
		print_message("%s\n", cases[i].name);
		write_file("index/stream.idx", words, 16 + 56 * cases[i].entry_count);
		assert_survey(plainly, "e 0 18\nbounds 1 82\n");
		assert_events((struct reading){ .range = { 42, 52 } }, "42 51");
	}
}

static void a_corrupt_packet_is_dropped_whole(void **state)
{
	(void)state;
	make_plain_trace(3);
	spoil("stream", PACKET_SIZE + HEAD_SIZE + RECORD_SIZE, 99);
	assert_events(
		plainly,
		"1 2 11 error: ./stream: byte 144: event id 99, after an event 'e', is not in "
		"./metadata; the data is corrupt, or the metadata is not its own; use --salvage to skip the damage");
	assert_events(salvaging, "1 2 (2 )21 21 22");
	assert_survey(salvaging, "e 0 4\nloss damage 80 2 20\nbounds 1 22\n");
}

static void a_cut_packet_keeps_its_whole_records(void **state)
{
	(void)state;
	make_plain_trace(2);
	assert_int_equal(truncate("stream", PACKET_SIZE + HEAD_SIZE + RECORD_SIZE + 4), 0);
	assert_events(plainly,
		      "1 2 11 error: ./stream: byte 144: the file is truncated 12 bytes before "
		      "the end of a packet: a record needs 9 bytes or more, and 4 remain; use "
		      "--salvage to skip the damage");
	assert_events(salvaging, "1 2 11 (11");
	assert_survey(salvaging, "e 0 3\nloss damage 4 11 -\nbounds 1 11\n");
}

static void a_packet_cut_in_its_padding_is_still_cut(void **state)
{
	(void)state;
	make_plain_trace(1);
	assert_int_equal(truncate("stream", PACKET_SIZE - 2), 0);
	assert_events(
		plainly,
		"1 2 error: ./stream: byte 0: the file is truncated, or a size is corrupt: a packet needs 80 bytes, "
		"and 78 remain; use --salvage to skip the damage");
	assert_events(salvaging, "1 2 (2");
}

static void salvage_finds_the_next_head(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		long offset;
		const char *events;
	} cases[] = {
		{ "the first magic number", 0, "( )11 11 12 21 22" },
		{ "a magic number", PACKET_SIZE, "1 2 (2 )21 21 22" },
		{ "a timestamp", PACKET_SIZE + HEAD_SIZE + 5, "1 2 (2 )21 21 22" },
		{ "a UUID", PACKET_SIZE + UUID_AT, "1 2 (2 )21 21 22" },
		{ "a packet size", PACKET_SIZE + PACKET_SIZE_AT + 3, "1 2 11 12 (12 )21 21 22" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		print_message("%s\n", cases[i].name);
		make_plain_trace(3);
		spoil("stream", cases[i].offset, 0x55);
		TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
		assert_non_null(tml_after_prefix(read_survey(".", plainly, &got),
						 "error: ./stream: byte "));
		assert_events(salvaging, cases[i].events);
	}
}

static void a_foreign_stream_is_read_with_a_warning(void **state)
{
	(void)state;
	make_plain_trace(1);
	spoil("stream", UUID_AT, 0x55);
	TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
	assert_non_null(
		strstr(read_warnings(".", &got), "./stream: its UUID is not that of ./metadata"));
	assert_events(plainly, "1 2");
}

static void a_counter_that_falls_is_no_loss(void **state)
{
	(void)state;
	make_plain_trace(3);
	spoil("stream", 2 * PACKET_SIZE + PACKET_SIZE_AT + 4, 0);
	TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
	assert_non_null(strstr(read_warnings(".", &got), "byte 160: a packet's counter falls"));
	assert_survey(plainly, "e 0 6\nbounds 1 22\n");
}

static void a_step_back_is_told_once(void **state)
{
	(void)state;
	make_plain_trace(4);
	spoil("stream", PACKET_SIZE + HEAD_SIZE + 1, 0);
	spoil("stream", 3 * PACKET_SIZE + HEAD_SIZE + 1, 0);
	TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
	const char *rest = tml_after_prefix(read_warnings(".", &got),
					    "./stream: byte 135: time steps back by 2 ns");
	assert_non_null(rest);
	assert_string_equal(strchr(rest, '\n'), "\n");
	assert_events(plainly, "1 2 0 12 21 22 0 32");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		test_in_folder(files_join_by_time_not_name),
		test_in_folder(counters_run_on_across_chunks),
		test_in_folder(the_end_of_a_full_sub_buffer_is_in_doubt),
		test_in_folder(a_loss_may_come_between_two_sub_buffers),
		test_in_folder(a_snapshot_starts_with_a_hole),
		test_in_folder(overlapping_snapshots_keep_the_longest_copy),
		test_in_folder(a_range_does_not_read_far_outside_itself),
		test_in_folder(an_index_file_never_changes_an_answer),
		test_in_folder(a_corrupt_packet_is_dropped_whole),
		test_in_folder(a_cut_packet_keeps_its_whole_records),
		test_in_folder(a_packet_cut_in_its_padding_is_still_cut),
		test_in_folder(salvage_finds_the_next_head),
		test_in_folder(a_foreign_stream_is_read_with_a_warning),
		test_in_folder(a_counter_that_falls_is_no_loss),
		test_in_folder(a_step_back_is_told_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
