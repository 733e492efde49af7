#include "write/parquet/encode.h"

#include "base/bytes.h"

enum {
	GROUP = 8,	// values, which fill whole bytes at any width
	LEAST_RUN = 16, // a shorter one saves less than the headers around it cost
	MINIBLOCK = 32,
	MINIBLOCKS = 4,
	BLOCK = MINIBLOCK * MINIBLOCKS,
};

/** Packs from the lowest bit up, and pads with zeros to a whole group. */
static void pack(struct tml_buf *buf, const uint64_t *values, size_t count, unsigned bits)
{
	size_t padded = (count + GROUP - 1) / GROUP * GROUP;
	char *out = tml_buf_reserve(buf, padded / GROUP * bits + sizeof(uint64_t));
	if (!out)
		return;
	uint64_t word = 0;
	unsigned filled = 0;
	for (size_t i = 0; i < padded; i++) {
		word |= (i < count ? values[i] : 0) << filled;
		filled += bits;
		tml_put_le64(out, word);
		out += filled / 8;
		word >>= filled / 8 * 8;
		filled %= 8;
	}
	tml_buf_commit(buf, out);
}

static void put_packed_run(struct tml_buf *buf, const uint64_t *values, size_t count, unsigned bits)
{
	if (!count)
		return;
	tml_buf_put_varint(buf, (count + GROUP - 1) / GROUP << 1 | 1);
	pack(buf, values, count, bits);
}

static void put_repeated_run(struct tml_buf *buf, uint64_t value, size_t count, unsigned bits)
{
	tml_buf_put_varint(buf, count << 1);
	value = htole64(value);
	tml_buf_put(buf, &value, (bits + 7) / 8);
}

void tml_parquet_put_hybrid(struct tml_buf *buf, const uint64_t *values, size_t count,
			    unsigned bits)
{
	size_t done = 0;
	// Only the last packed run may be padded, so a repeat can start only after whole groups.
	for (size_t start = 0; start < count;) {
		size_t end = start + 1;
		while (end < count && values[end] == values[start])
			end++;
		if (end - start < LEAST_RUN) {
			start += GROUP;
			continue;
		}
		put_packed_run(buf, values + done, start - done, bits);
		put_repeated_run(buf, values[start], end - start, bits);
		done = start = end;
	}
	put_packed_run(buf, values + done, count - done, bits);
}

/** Puts the @p count steps that lead on from `values[0]`. */
static void put_block(struct tml_buf *buf, const uint64_t *values, size_t count)
{
	int64_t least = INT64_MAX;
	for (size_t i = 0; i < count; i++)
		least = TML_MIN(least, (int64_t)(values[i + 1] - values[i]));
	uint64_t excesses[BLOCK] = { 0 }, unions[MINIBLOCKS] = { 0 };
	for (size_t i = 0; i < count; i++) {
		excesses[i] = values[i + 1] - values[i] - (uint64_t)least;
		unions[i / MINIBLOCK] |= excesses[i];
	}
	tml_buf_put_varint(buf, tml_zigzag(least));
	for (size_t i = 0; i < MINIBLOCKS; i++)
		tml_buf_putc(buf, (char)tml_bit_width(unions[i]));
	for (size_t i = 0; i < MINIBLOCKS; i++)
		pack(buf, excesses + i * MINIBLOCK, MINIBLOCK, tml_bit_width(unions[i]));
}

void tml_parquet_put_deltas(struct tml_buf *buf, const uint64_t *values, size_t count)
{
	tml_buf_put_varint(buf, BLOCK);
	tml_buf_put_varint(buf, MINIBLOCKS);
	tml_buf_put_varint(buf, count);
	tml_buf_put_varint(buf, tml_zigzag(count ? (int64_t)values[0] : 0));
	for (size_t i = 0; i + 1 < count; i += BLOCK)
		put_block(buf, values + i, TML_MIN(count - 1 - i, (size_t)BLOCK));
}
