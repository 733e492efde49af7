/** Records that are written once and then read in order, any number of times, in bounded memory. */
#pragma once

#include "base/buf.h"
#include "base/bytes.h"
#include "base/vec.h"

/** A zeroed spool is empty. Like a tml_buf, it remembers failure. */
struct tml_spool {
	struct tml_buf tail; /**< Append a record here, then call tml_spool_end_record(). */
	TML_VEC(size_t) block_sizes;
	uint64_t spilled_size; /**< Their sum. */
	int fd;		       /**< Of a scratch file, which is open if there are blocks. */
	struct tml_error *error;
};

enum {
	TML_SPOOL_BLOCK_SIZE = 1 << 20
};

void tml_spool_spill(struct tml_spool *spool);

static inline void tml_spool_end_record(struct tml_spool *spool)
{
	if (tml_unlikely(spool->tail.size >= TML_SPOOL_BLOCK_SIZE))
		tml_spool_spill(spool);
}

/** Appends a record that is one number. */
static inline void tml_spool_put_number(struct tml_spool *spool, uint64_t number)
{
	uint8_t *out = (uint8_t *)tml_buf_reserve(&spool->tail, TML_VARINT_MAX);
	if (out)
		tml_buf_commit(&spool->tail, (char *)tml_varint_put(out, number));
	tml_spool_end_record(spool);
}

/** Hands over any failure so far. Call it before reading. */
struct tml_error *tml_spool_check(struct tml_spool *spool);

/** The offset that the next record will have. */
static inline uint64_t tml_spool_size(const struct tml_spool *spool)
{
	return spool->spilled_size + spool->tail.size;
}

/** Copies @p size bytes, which must lie within one record. Writing may go on afterwards. */
struct tml_error *tml_spool_read(struct tml_spool *spool, uint64_t offset, void *data, size_t size);

void tml_spool_deinit(struct tml_spool *spool);

/** Start from `{ .spool = spool }`. Several may run at once, on any threads. */
struct tml_spool_reader {
	const struct tml_spool *spool;
	size_t block;
	uint64_t offset;
	struct tml_buf buf;
};

/** Yields some whole records, which live until the next call. They are empty only at the end. */
struct tml_error *tml_spool_next(struct tml_spool_reader *reader, struct tml_text *ret);

void tml_spool_reader_deinit(struct tml_spool_reader *reader);

/** For a spool of numbers. Start from `{ .blocks.spool = spool }`, and release `blocks`. */
struct tml_number_reader {
	struct tml_spool_reader blocks;
	struct tml_text rest;
};

/** Yields the next @p count numbers, which must be there. */
struct tml_error *tml_spool_take_numbers(struct tml_number_reader *reader, size_t count,
					 uint64_t *ret);
