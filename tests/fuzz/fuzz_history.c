/**
 * Random damage stops at a checksum, so this makes a file whose checksums hold and whose pages are
 * the input. Queries must then end, with an error or with intervals that keep their contract.
 * The same records are then the words of occurrences, in sound pages.
 */
#include "fuzz/files.h"
#include "history/cache.h"
#include "history/occurrences.h"
#include "history/packer.h"

/** Each record is this, and then `size` bytes that continue the page. */
struct record {
	uint8_t key;
	int8_t time_ns;
	uint8_t size, ends_segment;
};

static void forge(int fd, const uint8_t *data, size_t size)
{
	TML_AUTO(tml_packer_deinit) struct tml_packer packer;
	tml_packer_init(&packer, fd, "forgery", 0);
	int64_t start_ns = INT64_MIN;
	for (size_t pos = 0; size - pos >= sizeof(struct record);) {
		struct record record;
		memcpy(&record, data + pos, sizeof(record));
		pos += sizeof(record);
		struct tml_block block = { .start = { record.key, record.time_ns }, .value = 1 };
		require(!tml_packer_add(&packer, &block));
		size_t raw_size = TML_MIN(record.size, size - pos);
		tml_buf_put(&packer.out, data + pos, raw_size);
		pos += raw_size;
		if (record.ends_segment) {
			require(!tml_packer_end_segment(&packer, start_ns));
			start_ns = record.ends_segment;
		}
	}
	require(!tml_packer_end_segment(&packer, start_ns));
	require(!tml_packer_finish(&packer, tml_text_of("")));
}

static bool is_odd(void *context, uint64_t key)
{
	(void)context;
	return key % 2;
}

static void query(struct tml_history *history, struct tml_key_filter filter, struct tml_range range)
{
	struct tml_history_cursor *cursor = NULL;
	struct tml_error *err = tml_history_query(history, &filter, range, &cursor);
	for (struct tml_interval got;
	     !err && !(err = tml_history_next(cursor, &got)) && got.value;) {
		require(got.key >= filter.first_key && got.key <= filter.last_key);
		require(tml_range_holds(range, got.start_ns));
		require(got.start_ns < got.end_ns && got.end_ns <= range.end_ns);
	}
	tml_error_destroy(err);
	tml_history_cursor_close(cursor);
}

/** Bytes after a full page become entries of its table, whose checksums fail. */
static struct tml_error *refuse_to_mend(void *context, struct tml_history_writer *writer)
{
	(void)context, (void)writer;
	return tml_error_new(TML_ERROR_DAMAGED, "a forgery has no source");
}

static struct tml_history *open_forgery(const uint8_t *data, size_t size)
{
	static const struct tml_monitor monitor;
	const char *folder = own_folder();
	struct tml_cache_entry entry;
	TML_AUTO(tml_close) int fd = -1;
	require(!tml_cache_entry_init(&entry, folder, 0) && !tml_cache_draft(&entry, &fd));
	forge(fd, data, size);
	struct tml_history *history = NULL;
	struct tml_history_spec spec = { .cache_dir = folder,
					 .monitor = &monitor,
					 .build = refuse_to_mend };
	require(!tml_cache_publish(&entry) && !tml_history_open(&spec, &history));
	unlink(entry.path.data);
	tml_cache_entry_deinit(&entry);
	return history;
}

/** The halves of a record's key are a scale and a word. */
static struct tml_error *set_words(void *context, struct tml_history_writer *writer)
{
	const struct tml_text *input = context;
	struct tml_track *tracks[UINT8_MAX + 1] = { 0 };
	int64_t time_ns = 0;
	for (size_t pos = 0; input->size - pos >= sizeof(struct record);
	     pos += sizeof(struct record)) {
		struct record record;
		memcpy(&record, input->data + pos, sizeof(record));
		uint64_t scale = record.key / 16, word = record.key % 16;
		if (!tracks[record.key])
			tracks[record.key] = tml_track_open(writer, scale << 56 | word);
		time_ns += (uint8_t)record.time_ns;
		tml_track_set(writer, tracks[record.key], time_ns,
			      (uint64_t)record.size << record.ends_segment % 64);
	}
	return tml_history_writer_finish(writer, tml_text_of(""));
}

static struct tml_error *check_occurrence(void *context, struct tml_occurrence occurrence)
{
	const struct tml_range *range = context;
	require(occurrence.start_ns < range->end_ns && occurrence.end_ns > range->begin_ns);
	return NULL;
}

static void query_occurrences(struct tml_text input)
{
	static const struct tml_monitor monitor;
	const struct tml_history_spec spec = {
		.no_cache = true, .monitor = &monitor, .build = set_words, .context = &input
	};
	struct tml_history *history;
	require(!tml_history_open(&spec, &history));
	struct tml_range range = { 9, 600 };
	tml_error_destroy(tml_occurrences_query(
		history, range, (struct tml_occurrence_visitor){ check_occurrence, &range }));
	tml_history_close(history);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tml_history *history = open_forgery(data, size);
	query(history, (struct tml_key_filter){ .last_key = UINT64_MAX }, TML_ALL_TIME);
	query(history, (struct tml_key_filter){ 2, 99, is_odd, NULL }, (struct tml_range){ 9, 60 });
	query(history, (struct tml_key_filter){ .last_key = 3 }, (struct tml_range){ 20, 21 });
	tml_history_close(history);
	query_occurrences(input_text(data, size));
	return 0;
}
