#include "base/spool.h"

#include <assert.h>

#include "base/file.h"

static struct tml_error *write_tail(struct tml_spool *spool)
{
	TML_TRY(tml_buf_check(&spool->tail));
	if (!tml_vec_reserve(&spool->block_sizes, spool->block_sizes.count + 1))
		return tml_error_nomem();
	if (!spool->block_sizes.count)
		TML_TRY(tml_scratch_open(&spool->fd));
	spool->block_sizes.data[spool->block_sizes.count++] = spool->tail.size;
	return tml_write_all(spool->fd, TML_SCRATCH_NAME, spool->tail.data, spool->tail.size);
}

void tml_spool_spill(struct tml_spool *spool)
{
	if (!spool->error)
		spool->error = write_tail(spool);
	spool->spilled_size += spool->tail.size;
	spool->tail.size = 0;
}

struct tml_error *tml_spool_check(struct tml_spool *spool)
{
	return spool->error ? TML_TAKE(spool->error) : tml_buf_check(&spool->tail);
}

struct tml_error *tml_spool_read(struct tml_spool *spool, uint64_t offset, void *data, size_t size)
{
	TML_TRY(tml_spool_check(spool));
	if (offset < spool->spilled_size)
		return tml_read_at(spool->fd, TML_SCRATCH_NAME, offset, data, size);
	memcpy(data, spool->tail.data + (offset - spool->spilled_size), size);
	return NULL;
}

void tml_spool_deinit(struct tml_spool *spool)
{
	if (spool->block_sizes.count)
		tml_close(&spool->fd);
	tml_vec_deinit(&spool->block_sizes);
	tml_buf_deinit(&spool->tail);
	tml_error_destroy(TML_TAKE(spool->error));
}

struct tml_error *tml_spool_next(struct tml_spool_reader *reader, struct tml_text *ret)
{
	const struct tml_spool *spool = reader->spool;
	size_t block = reader->block++;
	if (block >= spool->block_sizes.count) {
		*ret = block == spool->block_sizes.count ? tml_buf_text(&spool->tail)
							 : (struct tml_text){ "", 0 };
		return NULL;
	}
	size_t size = spool->block_sizes.data[block];
	char *room = tml_buf_reserve(&reader->buf, size);
	if (!room)
		return tml_error_nomem();
	TML_TRY(tml_read_at(spool->fd, TML_SCRATCH_NAME, reader->offset, room, size));
	reader->offset += size;
	*ret = (struct tml_text){ room, size };
	return NULL;
}

void tml_spool_reader_deinit(struct tml_spool_reader *reader)
{
	tml_buf_deinit(&reader->buf);
}

struct tml_error *tml_spool_take_numbers(struct tml_number_reader *reader, size_t count,
					 uint64_t *ret)
{
	for (size_t i = 0; i < count; i++) {
		if (!reader->rest.size)
			TML_TRY(tml_spool_next(&reader->blocks, &reader->rest));
		assert(reader->rest.size);
		const uint8_t *pos = (const uint8_t *)reader->rest.data;
		const uint8_t *end = pos + reader->rest.size;
		ret[i] = 0;
		tml_varint_get(&pos, end, &ret[i]);
		reader->rest = (struct tml_text){ (const char *)pos, (size_t)(end - pos) };
	}
	return NULL;
}
