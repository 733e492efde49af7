#include "read/ftrace/page.h"

#include <inttypes.h>

/** A record starts with a word that holds one of these, and the time since the record before. */
enum {
	LONG_RECORD = 0, // 1 to 28 are the size of a record, in words
	PADDING = 29,
	TIME_EXTEND = 30,
	TIME_STAMP = 31,
};

enum {
	TYPE_BITS = 5,
	DELTA_BITS = 27,
	STAMP_BITS = 32 + DELTA_BITS,
	// The bits of a page's `commit`, above its size.
	HAS_LOST_COUNT_BIT = 30,
	FOLLOWS_LOSS_BIT = 31,
};

static struct tml_error *damage(const char *cause)
{
	return tml_error_new(TML_ERROR_DAMAGED, "%s", cause);
}

static struct tml_error *add_record(const struct tml_dat_header *header, uint64_t ticks,
				    struct tml_text bytes, struct tml_dat_page *page)
{
	if (bytes.size < 2)
		return damage("a record of this page is empty");
	uint64_t id = tml_kernel_load(header->file.abi, bytes.data, 2);
	const struct tml_tracepoint *tracepoint = tml_map_get_pointer(&header->tracepoints, id);
	const char *fault = header->description_fault;
	if (!tracepoint)
		return tml_error_new(TML_ERROR_DAMAGED,
				     "this page has a record of event %" PRIu64
				     ", which the header does not describe%s%s",
				     id, fault ? ", perhaps as " : "", fault ? fault : "");
	if (!tml_tracepoint_fits(tracepoint, bytes))
		return tml_error_new(TML_ERROR_DAMAGED,
				     "a record of %.64s in this page is too short for its fields",
				     tracepoint->name);
	__int128 ns = ticks;
	if (header->clock.multiplier)
		ns = ns * header->clock.multiplier >> header->clock.shift;
	ns += header->clock.offset_ns;
	if (ns < TML_MIN_TIME || ns > TML_MAX_TIME)
		return damage("a time in this page is out of range");
	const struct tml_dat_record record = { (int64_t)ns, tracepoint, bytes };
	return tml_vec_push(&page->records, record) ? NULL : tml_error_nomem();
}

/** Stops before a record that does not end within @p data, which is left at what remains. */
static struct tml_error *read_records(const struct tml_dat_header *header, uint64_t ticks,
				      struct tml_text *data, struct tml_dat_page *page)
{
	struct tml_kernel_abi abi = header->file.abi;
	while (data->size >= 8) {
		uint64_t word = tml_kernel_load(abi, data->data, 4);
		uint64_t extra = tml_kernel_load(abi, data->data + 4, 4);
		uint64_t type =
			abi.is_big_endian ? word >> DELTA_BITS : word & tml_low_bits(TYPE_BITS);
		uint64_t delta =
			abi.is_big_endian ? word & tml_low_bits(DELTA_BITS) : word >> TYPE_BITS;
		uint64_t size = 4 + 4 * type, head = 4;
		if (type >= TIME_EXTEND) {
			size = 8;
			delta |= extra << DELTA_BITS;
		} else if (type == PADDING && !delta) {
			size = data->size;
		} else if (type == PADDING || type == LONG_RECORD) {
			size = 4 + (extra + 3) / 4 * 4;
			head = 8;
		}
		if (size < head || size > data->size)
			break;
		ticks = (type == TIME_STAMP ? ticks & ~tml_low_bits(STAMP_BITS) : ticks) + delta;
		if (type < PADDING)
			TML_TRY(add_record(header, ticks,
					   (struct tml_text){ data->data + head, size - head },
					   page));
		data->data += size;
		data->size -= size;
	}
	return NULL;
}

struct tml_error *tml_dat_page_read(const struct tml_dat_header *header, struct tml_text bytes,
				    bool is_cut, struct tml_dat_page *page)
{
	struct tml_kernel_abi abi = header->file.abi;
	size_t head = 8 + abi.long_size;
	page->records.count = page->lost_count = 0;
	page->follows_loss = false;
	if (bytes.size < head)
		return is_cut ? NULL : damage("this page is shorter than its head");
	uint64_t ticks = tml_kernel_load(abi, bytes.data, 8);
	uint64_t commit = tml_kernel_load(abi, bytes.data + 8, abi.long_size);
	size_t size = commit & tml_low_bits(HAS_LOST_COUNT_BIT), room = bytes.size - head;
	if (!ticks && !commit)
		return damage("a page should start here, but there are zeros");
	if (size > room && !is_cut)
		return damage("this page claims more data than it can hold");
	page->follows_loss = commit >> FOLLOWS_LOSS_BIT & 1;
	if (commit >> HAS_LOST_COUNT_BIT & 1 && size + abi.long_size <= room)
		page->lost_count = tml_kernel_load(abi, bytes.data + head + size, abi.long_size);

	struct tml_text data = { bytes.data + head, TML_MIN(size, room) };
	TML_TRY(read_records(header, ticks, &data, page));
	// Where one word is left, the kernel fills it with a padding that has no length.
	return data.size > 4 && size <= room ? damage("a record runs past the end of this page")
					     : NULL;
}
