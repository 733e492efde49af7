#include "read/xctrace/ids.h"

#include "base/bytes.h"

enum {
	FULL_PAGE_SIZE = 256,
	MAX_ENTRY_SIZE = (3 + TML_XCTRACE_MAX_LOGGED_NUMBERS) * TML_VARINT_MAX,
};

static struct tml_error *keep(struct tml_xctrace_ids *ids, uint64_t id,
			      struct tml_xctrace_value value)
{
	size_t first = ids->words.count + 1;
	if (!tml_vec_reserve(&ids->words, first + value.count) ||
	    !tml_map_set(&ids->kept, id, first))
		return tml_error_nomem();
	ids->words.data[ids->words.count++] = (uint64_t)value.kind << 32 | value.count;
	for (size_t i = 0; i < value.count; i++)
		ids->words.data[ids->words.count++] = value.numbers[i];
	return NULL;
}

static struct tml_error *log_value(struct tml_xctrace_ids *ids, uint64_t id,
				   struct tml_xctrace_value value)
{
	uint8_t *out = (uint8_t *)tml_buf_reserve(&ids->log.tail, MAX_ENTRY_SIZE);
	if (!out || (!ids->has_open_page &&
		     !tml_vec_push(&ids->pages,
				   (struct tml_xctrace_page){ id, tml_spool_size(&ids->log) })))
		return tml_error_nomem();
	const struct tml_xctrace_page *page = &ids->pages.data[ids->pages.count - 1];
	out = tml_varint_put(out, id - page->first_id);
	out = tml_varint_put(out, value.kind);
	out = tml_varint_put(out, value.count);
	for (size_t i = 0; i < value.count; i++)
		out = tml_varint_put(out, value.numbers[i]);
	tml_buf_commit(&ids->log.tail, (char *)out);
	ids->has_open_page = tml_spool_size(&ids->log) - page->offset < FULL_PAGE_SIZE;
	if (ids->has_open_page)
		return NULL;
	tml_spool_end_record(&ids->log);
	return tml_spool_check(&ids->log);
}

/** How many pages start at or before @p id. */
static size_t count_pages(const struct tml_xctrace_ids *ids, uint64_t id)
{
	size_t low = 0;
	for (size_t high = ids->pages.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (ids->pages.data[middle].first_id > id)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static uint64_t take(const uint8_t **pos, const uint8_t *end)
{
	uint64_t number = 0;
	tml_varint_get(pos, end, &number);
	return number;
}

static struct tml_error *search_log(struct tml_xctrace_ids *ids, uint64_t id,
				    struct tml_xctrace_value *ret)
{
	*ret = (struct tml_xctrace_value){ 0 };
	size_t count = count_pages(ids, id);
	if (!count)
		return NULL;
	const struct tml_xctrace_page *page = &ids->pages.data[count - 1];
	bool is_last = count == ids->pages.count;
	size_t size =
		(size_t)((is_last ? tml_spool_size(&ids->log) : page[1].offset) - page->offset);
	uint8_t bytes[FULL_PAGE_SIZE + MAX_ENTRY_SIZE];
	TML_TRY(tml_spool_read(&ids->log, page->offset, bytes, size));
	for (const uint8_t *pos = bytes, *end = bytes + size; pos < end;) {
		bool is_wanted = page->first_id + take(&pos, end) == id;
		struct tml_xctrace_value value = { .numbers = ids->found };
		value.kind = (uint32_t)take(&pos, end);
		value.count = (uint32_t)take(&pos, end);
		for (size_t i = 0; i < value.count; i++)
			ids->found[i] = take(&pos, end);
		if (is_wanted) {
			*ret = value;
			// A time that neighbouring rows share is not worth keeping.
			return is_last ? NULL : keep(ids, id, value);
		}
	}
	return NULL;
}

struct tml_error *tml_xctrace_ids_find(struct tml_xctrace_ids *ids, uint64_t id,
				       struct tml_xctrace_value *ret)
{
	size_t first = (size_t)tml_map_get(&ids->kept, id);
	if (tml_unlikely(!first))
		return search_log(ids, id, ret);
	uint64_t head = ids->words.data[first - 1];
	*ret = (struct tml_xctrace_value){ (uint32_t)(head >> 32), (uint32_t)head,
					   ids->words.data + first };
	return NULL;
}

struct tml_error *tml_xctrace_ids_add(struct tml_xctrace_ids *ids, uint64_t id,
				      struct tml_xctrace_value value, bool *ret_is_new)
{
	if (id >= ids->next_id) {
		*ret_is_new = true;
		ids->next_id = id + 1;
		return value.count <= TML_XCTRACE_MAX_LOGGED_NUMBERS ? log_value(ids, id, value)
								     : keep(ids, id, value);
	}
	// An element that holds others ends after them, and so comes here.
	struct tml_xctrace_value known;
	TML_TRY(tml_xctrace_ids_find(ids, id, &known));
	*ret_is_new = !known.kind;
	return known.kind ? NULL : keep(ids, id, value);
}

void tml_xctrace_ids_deinit(struct tml_xctrace_ids *ids)
{
	tml_map_deinit(&ids->kept);
	tml_vec_deinit(&ids->words);
	tml_spool_deinit(&ids->log);
	tml_vec_deinit(&ids->pages);
	*ids = (struct tml_xctrace_ids){ 0 };
}
