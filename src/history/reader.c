#include "history/reader.h"

#include <sys/queue.h>

#include "history/store.h"

enum {
	MEMORY_IN_SEGMENTS = 8, // what the slots may hold
	// Once they hold half of that, they keep only so many entries of a page table. A query over
	// many segments goes through them all side by side, and needs no more.
	EXCERPT_PAGES = 32,
	EXCERPT_PAGES_BEFORE = 2,
};

/** What was last read of a segment. A zeroed one has nothing. */
struct slot {
	struct tml_buf table; // the entries from `first_page` on
	size_t first_page, page_count;
	struct tml_buf bytes; // of `page`, unless empty
	size_t page;
	struct tml_lane sought; // what the last seek found, from which the next may go on
	bool is_in_use;
	TAILQ_ENTRY(slot) link;
};

struct tml_history {
	struct tml_store store;
	struct tml_buf segments, appendix;
	struct slot *slots;	   // by segment
	TAILQ_HEAD(, slot) in_use; // from the one that was loaded longest ago
	size_t held_size, max_held_size;
	size_t last_table; // the segment whose table was loaded last
};

static const struct tml_table_entry *entries_of(const struct tml_buf *table)
{
	return (const struct tml_table_entry *)table->data;
}

static size_t entry_count(const struct tml_buf *table)
{
	return table->size / sizeof(struct tml_table_entry);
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

static void release(struct tml_history *history, struct tml_buf *buf)
{
	history->held_size -= buf->capacity;
	tml_buf_deinit(buf);
}

static void empty_slot(struct tml_history *history, struct slot *slot)
{
	release(history, &slot->table);
	release(history, &slot->bytes);
	TAILQ_REMOVE(&history->in_use, slot, link);
	slot->is_in_use = false;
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
	TAILQ_INIT(&history->in_use);
	struct tml_store *store = &history->store;
	TML_TRY(tml_store_init(store, spec));
	TML_TRY(tml_store_read(store, store->footer.appendix, &history->appendix));
	TML_TRY(tml_store_read(store, store->footer.segments, &history->segments));
	tml_convert_words(history->segments.data, history->segments.size);
	if (!entry_count(&history->segments))
		return tml_history_malformed(history);
	history->slots = calloc(entry_count(&history->segments), sizeof(*history->slots));
	if (!history->slots)
		return tml_error_nomem();
	history->max_held_size = MEMORY_IN_SEGMENTS * tml_segment_size(spec);
	*ret = TML_TAKE(history);
	return NULL;
}

void tml_history_close(struct tml_history *history)
{
	if (!history)
		return;
	while (!TAILQ_EMPTY(&history->in_use))
		empty_slot(history, TAILQ_FIRST(&history->in_use));
	free(history->slots);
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
	return &history->slots[lane->segment];
}

static const struct tml_table_entry *entry_of(const struct slot *slot, size_t page)
{
	return &entries_of(&slot->table)[page - slot->first_page];
}

/** Reads into a buffer of @p slot, emptying other slots if need be. On failure it is empty. */
static struct tml_error *load(struct tml_history *history, struct slot *slot,
			      struct tml_extent extent, struct tml_buf *buf)
{
	if (slot->is_in_use)
		TAILQ_REMOVE(&history->in_use, slot, link);
	while (history->held_size > history->max_held_size && !TAILQ_EMPTY(&history->in_use))
		empty_slot(history, TAILQ_FIRST(&history->in_use));
	TAILQ_INSERT_TAIL(&history->in_use, slot, link);
	slot->is_in_use = true;

	history->held_size -= buf->capacity;
	struct tml_error *err = tml_store_read(&history->store, extent, buf);
	history->held_size += buf->capacity;
	if (err)
		release(history, buf);
	return err;
}

/** Cuts a table down to the entries around the slot's page, if memory is tight. */
static struct tml_error *trim_table(struct tml_history *history, struct slot *slot)
{
	if (history->held_size <= history->max_held_size / 2 ||
	    entry_count(&slot->table) <= EXCERPT_PAGES)
		return NULL;
	size_t first = TML_MIN(slot->page - TML_MIN(slot->page, EXCERPT_PAGES_BEFORE),
			       slot->page_count - EXCERPT_PAGES);
	struct tml_buf excerpt = { 0 };
	tml_buf_put(&excerpt, entry_of(slot, first),
		    EXCERPT_PAGES * sizeof(struct tml_table_entry));
	TML_TRY(tml_buf_check(&excerpt));
	release(history, &slot->table);
	history->held_size += excerpt.capacity;
	slot->table = excerpt;
	slot->first_page = first;
	return NULL;
}

/** It stays whole until another is loaded, for queries that jump about within one segment. */
static struct tml_error *load_table(struct tml_history *history, const struct tml_lane *lane)
{
	TML_TRY(trim_table(history, &history->slots[history->last_table]));
	history->last_table = lane->segment;
	struct slot *slot = slot_of(history, lane);
	TML_TRY(load(history, slot, entries_of(&history->segments)[lane->segment].extent,
		     &slot->table));
	tml_convert_words(slot->table.data, slot->table.size);
	slot->first_page = 0;
	slot->page_count = entry_count(&slot->table);
	return NULL;
}

/** Whether the slot has the entry of @p page, and that of the next if there is one. */
static bool knows_page(const struct slot *slot, size_t page)
{
	return slot->table.size && page >= slot->first_page &&
	       TML_MIN(page + 2, slot->page_count) <= slot->first_page + entry_count(&slot->table);
}

static struct tml_error *load_page(struct tml_history *history, const struct tml_lane *lane)
{
	struct slot *slot = slot_of(history, lane);
	if (!knows_page(slot, lane->page))
		TML_TRY(load_table(history, lane));
	if (slot->bytes.size && slot->page == lane->page)
		return NULL;
	slot->page = lane->page;
	return load(history, slot, entry_of(slot, lane->page)->extent, &slot->bytes);
}

/** Finds the last page after the lane's that starts at or before @p place, or else the lane's. */
static struct tml_error *find_page(struct tml_history *history, const struct tml_lane *lane,
				   struct tml_place place, size_t *ret)
{
	struct slot *slot = slot_of(history, lane);
	size_t first = slot->first_page;
	if (slot->table.size &&
	    (lane->page >= first || !tml_place_is_after(entry_of(slot, first)->first, place))) {
		*ret = first +
		       search_table(&slot->table, TML_MAX(lane->page, first) - first, place);
		if (knows_page(slot, *ret))
			return NULL;
	}
	TML_TRY(load_table(history, lane));
	*ret = search_table(&slot->table, lane->page, place);
	return NULL;
}

/** The table tells where a page's first block starts, so the page need not be read yet. */
static void enter_page(const struct slot *slot, struct tml_lane *lane, size_t page)
{
	lane->page = page;
	lane->offset = 0;
	lane->is_done = page == slot->page_count;
	if (!lane->is_done)
		lane->start = entry_of(slot, page)->first;
}

struct tml_error *tml_lane_init(struct tml_history *history, struct tml_lane *lane, size_t segment,
				struct tml_place place)
{
	*lane = (struct tml_lane){ .segment = segment };
	size_t page;
	TML_TRY(find_page(history, lane, place, &page));
	enter_page(slot_of(history, lane), lane, page);
	return tml_lane_seek(history, lane, place);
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
	size_t page;
	TML_TRY(find_page(history, lane, place, &page));
	struct slot *slot = slot_of(history, lane);
	if (page != lane->page)
		enter_page(slot, lane, page);
	if (slot->sought.page == page && slot->sought.offset > lane->offset &&
	    !tml_place_is_after(slot->sought.start, place))
		*lane = slot->sought;
	struct tml_lane last;
	do {
		last = *lane;
		struct tml_block block;
		TML_TRY(step(history, lane, &block));
	} while (!lane->is_done && !tml_place_is_after(lane->start, place));
	slot->sought = last;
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
