/**
 * Random damage stops at a checksum, so this makes a file whose checksums hold and whose pages are
 * the input. Queries must then end, with an error or with intervals that keep their contract.
 */
#include <unistd.h>

#include "base/file.h"
#include "fuzz/fuzz.h"
#include "history/cache.h"
#include "history/history.h"
#include "history/packer.h"

/** Each record is this, and then `size` bytes that continue the page. */
struct record {
	uint8_t key;
	int8_t time_ns;
	uint8_t size, ends_segment;
};

static void require(bool condition)
{
	if (!condition)
		abort();
}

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

static struct tml_history *open_forgery(const uint8_t *data, size_t size)
{
	static const struct tml_monitor monitor;
	char folder[] = "/tmp/tracemill-fuzz-XXXXXX";
	require(mkdtemp(folder));
	struct tml_cache_entry entry;
	TML_AUTO(tml_close) int fd = -1;
	require(!tml_cache_entry_init(&entry, folder, 0) && !tml_cache_draft(&entry, &fd));
	forge(fd, data, size);
	struct tml_history *history = NULL;
	struct tml_history_spec spec = { .cache_dir = folder, .monitor = &monitor };
	require(!tml_cache_publish(&entry) && !tml_history_open(&spec, &history));
	unlink(entry.path.data);
	rmdir(folder);
	tml_cache_entry_deinit(&entry);
	return history;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tml_history *history = open_forgery(data, size);
	query(history, (struct tml_key_filter){ .last_key = UINT64_MAX }, TML_ALL_TIME);
	query(history, (struct tml_key_filter){ 2, 99, is_odd, NULL }, (struct tml_range){ 9, 60 });
	query(history, (struct tml_key_filter){ .last_key = 3 }, (struct tml_range){ 20, 21 });
	tml_history_close(history);
	return 0;
}
