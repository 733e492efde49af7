#include "history/packer.h"

#include <assert.h>

#include "base/file.h"

enum {
	// A page ends at either limit. They bound what a point query reads, and what it scans.
	PAGE_SIZE = 1 << 14,
	PAGE_BLOCKS = 256,
	// Few system calls, yet the bytes are still in the CPU's cache when the kernel copies them.
	WRITE_SIZE = 1 << 18,
};

static void put_words(struct tml_buf *buf, void *words, size_t size)
{
	tml_convert_words(words, size);
	tml_buf_put(buf, words, size);
}

void tml_packer_init(struct tml_packer *packer, int fd, const char *path, uint64_t identity)
{
	*packer = (struct tml_packer){ .fd = fd, .path = path, .identity = identity };
	struct tml_history_header header = { TML_HISTORY_MAGIC, TML_HISTORY_VERSION, identity };
	put_words(&packer->out, &header, sizeof(header));
	packer->part_start = packer->out.size;
}

static struct tml_error *write_out(struct tml_packer *packer, struct tml_text bytes)
{
	struct tml_error *err = tml_write_all(packer->fd, packer->path, bytes.data, bytes.size);
	packer->write_failed |= err != NULL;
	packer->out_offset += bytes.size;
	return err;
}

static struct tml_error *flush(struct tml_packer *packer)
{
	struct tml_text bytes = tml_buf_text(&packer->out);
	packer->out.size = packer->part_start = 0;
	return write_out(packer, bytes);
}

static struct tml_extent extent_of(const struct tml_packer *packer, uint64_t offset,
				   struct tml_text bytes)
{
	return (struct tml_extent){ offset, bytes.size,
				    tml_history_checksum(packer->identity, offset, bytes.data,
							 bytes.size) };
}

/** Makes a part of the bytes since the last one. */
static struct tml_error *end_part(struct tml_packer *packer, struct tml_extent *ret)
{
	TML_TRY(tml_buf_check(&packer->out));
	*ret = extent_of(packer, packer->out_offset + packer->part_start,
			 (struct tml_text){ packer->out.data + packer->part_start,
					    packer->out.size - packer->part_start });
	packer->part_start = packer->out.size;
	return packer->out.size >= WRITE_SIZE ? flush(packer) : NULL;
}

struct tml_error *tml_packer_put_part(struct tml_packer *packer, struct tml_text bytes,
				      struct tml_extent *ret)
{
	assert(bytes.data || !bytes.size);
	if (bytes.size < WRITE_SIZE) {
		tml_buf_put(&packer->out, bytes.data, bytes.size);
		return end_part(packer, ret);
	}
	TML_TRY(tml_buf_check(&packer->out));
	TML_TRY(flush(packer));
	*ret = extent_of(packer, packer->out_offset, bytes);
	return write_out(packer, bytes);
}

static struct tml_error *end_page(struct tml_packer *packer)
{
	struct tml_table_entry page = { .first = packer->first };
	TML_TRY(end_part(packer, &page.extent));
	put_words(&packer->pages, &page, sizeof(page));
	packer->block_count = 0;
	return tml_buf_check(&packer->pages);
}

struct tml_error *tml_packer_add(struct tml_packer *packer, const struct tml_block *block)
{
	uint8_t *out = (uint8_t *)tml_buf_reserve(&packer->out, TML_BLOCK_HEAD_ROOM + block->size);
	if (!out)
		return tml_error_nomem();
	if (packer->block_count++) {
		uint64_t step_ns =
			(uint64_t)block->start.time_ns - (uint64_t)packer->previous.time_ns;
		out = tml_pvarint_put(out, block->start.key - packer->previous.key);
		out = tml_pvarint_put(out, tml_zigzag((int64_t)step_ns));
	} else {
		packer->first = block->start;
	}
	out = tml_pvarint_put(out, block->value);
	out = tml_pvarint_put(out, block->size);
	if (block->size)
		out = mempcpy(out, block->changes, block->size);
	tml_buf_commit(&packer->out, (char *)out);
	packer->previous = block->start;
	bool is_full = packer->block_count == PAGE_BLOCKS ||
		       packer->out.size - packer->part_start >= PAGE_SIZE;
	return is_full ? end_page(packer) : NULL;
}

struct tml_error *tml_packer_end_segment(struct tml_packer *packer, int64_t start_ns)
{
	if (packer->block_count)
		TML_TRY(end_page(packer));
	struct tml_table_entry segment = { .first.time_ns = start_ns };
	TML_TRY(tml_packer_put_part(packer, tml_buf_text(&packer->pages), &segment.extent));
	packer->pages.size = 0;
	put_words(&packer->segments, &segment, sizeof(segment));
	return tml_buf_check(&packer->segments);
}

struct tml_error *tml_packer_finish(struct tml_packer *packer, struct tml_text appendix)
{
	struct tml_history_footer footer;
	TML_TRY(tml_packer_put_part(packer, appendix, &footer.appendix));
	TML_TRY(tml_packer_put_part(packer, tml_buf_text(&packer->segments), &footer.segments));
	footer.file_size = packer->out_offset + packer->out.size + sizeof(footer);
	put_words(&packer->out, &footer, offsetof(struct tml_history_footer, checksum));
	struct tml_extent summed;
	TML_TRY(end_part(packer, &summed));
	put_words(&packer->out, &summed.checksum, sizeof(summed.checksum));
	TML_TRY(tml_buf_check(&packer->out));
	return flush(packer);
}

void tml_packer_deinit(struct tml_packer *packer)
{
	tml_buf_deinit(&packer->out);
	tml_buf_deinit(&packer->pages);
	tml_buf_deinit(&packer->segments);
}
