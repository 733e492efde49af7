#include "history/reader.h"

#include "history/store.h"

enum {
	MAX_SLOTS = 512
};

#define NOTHING SIZE_MAX

/** What was last read of a segment. Segments share slots, which bounds memory. */
struct slot {
	size_t segment, page; // or NOTHING
	struct tml_buf table, bytes;
};

struct tml_history {
	struct tml_store store;
	struct tml_buf segments, appendix;
	struct slot slots[MAX_SLOTS];
};

static const struct tml_table_entry *entries_of(const struct tml_buf *table)
{
	return (const struct tml_table_entry *)table->data;
}

static size_t entry_count(const struct tml_buf *table)
{
	return table->size / sizeof(struct tml_table_entry);
}

static struct tml_error *read_table(struct tml_history *history, struct tml_extent extent,
				    struct tml_buf *table)
{
	TML_TRY(tml_store_read(&history->store, extent, table));
	tml_convert_words(table->data, table->size);
	return NULL;
}

/** The last entry after @p low that starts at or before @p place, or else @p low. */
static size_t search_table(const struct tml_buf *table, size_t low, struct tml_place place)
{
	size_t high = entry_count(table);
	// A query in progress mostly stays where it is, so the next entry is tried first.
	for (size_t probe = low + 1; probe > low && probe < high; probe = low + (high - low) / 2) {
		if (tml_place_is_after(entries_of(table)[probe].first, place))
			high = probe;
		else
			low = probe;
	}
	return low;
}

static void drop_history(struct tml_history **history)
{
	tml_history_close(*history);
}

struct tml_error *tml_history_open(const struct tml_history_spec *spec, struct tml_history **ret)
{
	TML_AUTO(drop_history) struct tml_history *history = calloc(1, sizeof(*history));
	if (!history)
		return tml_error_nomem();
	for (size_t i = 0; i < MAX_SLOTS; i++)
		history->slots[i].segment = NOTHING;
	struct tml_store *store = &history->store;
	TML_TRY(tml_store_init(store, spec));
	TML_TRY(tml_store_read(store, store->footer.appendix, &history->appendix));
	TML_TRY(read_table(history, store->footer.segments, &history->segments));
	if (!entry_count(&history->segments))
		return tml_history_malformed(history);
	*ret = TML_TAKE(history);
	return NULL;
}

void tml_history_close(struct tml_history *history)
{
	if (!history)
		return;
	for (size_t i = 0; i < MAX_SLOTS; i++) {
		tml_buf_deinit(&history->slots[i].table);
		tml_buf_deinit(&history->slots[i].bytes);
	}
	tml_buf_deinit(&history->segments);
	tml_buf_deinit(&history->appendix);
	tml_store_deinit(&history->store);
	free(history);
}

struct tml_text tml_history_appendix(const struct tml_history *history)
{
	return tml_buf_text(&history->appendix);
}

struct tml_error *tml_history_read_part(struct tml_history *history, struct tml_extent extent,
					struct tml_buf *into)
{
	return tml_store_read(&history->store, extent, into);
}

struct tml_error *tml_history_malformed(struct tml_history *history)
{
	return tml_store_malformed(&history->store);
}

size_t tml_segment_at(const struct tml_history *history, int64_t time_ns)
{
	return search_table(&history->segments, 0, (struct tml_place){ 0, time_ns });
}

int64_t tml_segment_end(const struct tml_history *history, size_t segment)
{
	if (segment + 1 == entry_count(&history->segments))
		return INT64_MAX;
	return entries_of(&history->segments)[segment + 1].first.time_ns;
}

static struct slot *slot_of(struct tml_history *history, const struct tml_lane *lane)
{
	return &history->slots[lane->segment % MAX_SLOTS];
}

static struct tml_error *load_table(struct tml_history *history, const struct tml_lane *lane)
{
	struct slot *slot = slot_of(history, lane);
	if (slot->segment == lane->segment)
		return NULL;
	slot->segment = slot->page = NOTHING;
	TML_TRY(read_table(history, entries_of(&history->segments)[lane->segment].extent,
			   &slot->table));
	slot->segment = lane->segment;
	return NULL;
}

static struct tml_error *load_page(struct tml_history *history, const struct tml_lane *lane)
{
	TML_TRY(load_table(history, lane));
	struct slot *slot = slot_of(history, lane);
	if (slot->page == lane->page)
		return NULL;
	slot->page = NOTHING;
	TML_TRY(tml_store_read(&history->store, entries_of(&slot->table)[lane->page].extent,
			       &slot->bytes));
	slot->page = lane->page;
	return NULL;
}

/** The table tells where a page's first block starts, so the page need not be read yet. */
static void enter_page(const struct slot *slot, struct tml_lane *lane, size_t page)
{
	lane->page = page;
	lane->offset = 0;
	lane->is_done = page == entry_count(&slot->table);
	if (!lane->is_done)
		lane->start = entries_of(&slot->table)[page].first;
}

struct tml_error *tml_lane_init(struct tml_history *history, struct tml_lane *lane, size_t segment)
{
	*lane = (struct tml_lane){ .segment = segment };
	TML_TRY(load_table(history, lane));
	enter_page(slot_of(history, lane), lane, 0);
	return NULL;
}

/** Like tml_lane_take(), but the changes stay in the slot. */
static struct tml_error *step(struct tml_history *history, struct tml_lane *lane,
			      struct tml_block *ret)
{
	TML_TRY(load_page(history, lane));
	const struct slot *slot = slot_of(history, lane);
	const uint8_t *page = (const uint8_t *)slot->bytes.data, *end = page + slot->bytes.size;
	const uint8_t *pos = page + lane->offset;
	uint64_t value = tml_pvarint_get(&pos), size = tml_pvarint_get(&pos);
	if (pos > end || size > TML_MAX_BLOCK_SIZE || size > (size_t)(end - pos))
		return tml_history_malformed(history);
	*ret = (struct tml_block){ lane->start, value, pos, size };
	pos += size;
	if (pos == end) {
		enter_page(slot, lane, lane->page + 1);
	} else {
		lane->start.key += tml_pvarint_get(&pos);
		uint64_t step_ns = (uint64_t)tml_unzigzag(tml_pvarint_get(&pos));
		lane->start.time_ns = (int64_t)((uint64_t)lane->start.time_ns + step_ns);
		lane->offset = (size_t)(pos - page);
	}
	return tml_place_is_after(ret->start, lane->start) ? tml_history_malformed(history) : NULL;
}

struct tml_error *tml_lane_seek(struct tml_history *history, struct tml_lane *lane,
				struct tml_place place)
{
	if (lane->is_done || tml_place_is_after(lane->start, place))
		return NULL;
	TML_TRY(load_table(history, lane));
	const struct slot *slot = slot_of(history, lane);
	size_t page = search_table(&slot->table, lane->page, place);
	if (page != lane->page)
		enter_page(slot, lane, page);
	struct tml_lane last;
	do {
		last = *lane;
		struct tml_block block;
		TML_TRY(step(history, lane, &block));
	} while (!lane->is_done && !tml_place_is_after(lane->start, place));
	if (last.start.key == place.key)
		*lane = last;
	return NULL;
}

struct tml_error *tml_lane_take(struct tml_history *history, struct tml_lane *lane, uint8_t *room,
				struct tml_block *ret)
{
	TML_TRY(step(history, lane, ret));
	ret->changes = memcpy(room, ret->changes, ret->size);
	return NULL;
}
