/** The layout of a history file, which docs/index.md sets out by offset. */
#pragma once

#include <xxhash.h>

#include "history/pvarint.h"

#define TML_HISTORY_MAGIC UINT64_C(0x0a545349484c4d54) /* "TMLHIST\n" */

enum {
	TML_HISTORY_VERSION = 1,
	TML_MAX_BLOCK_SIZE = 1 << 10, /**< Of its changes. */
	TML_BLOCK_HEAD_ROOM = 4 * TML_PVARINT_ROOM,
};

/* These structs are stored as they are, as little-endian 64-bit words. */

struct tml_history_header {
	uint64_t magic, version, identity;
};

/** A part of the file. Whatever points to a part also holds its checksum. */
struct tml_extent {
	uint64_t offset, size, checksum;
};

/** A place in the order of a segment's blocks. */
struct tml_place {
	uint64_t key;
	int64_t time_ns;
};

/** A page in a page table, or a page table in the segment table, where the key is 0. */
struct tml_table_entry {
	struct tml_place first;
	struct tml_extent extent;
};

struct tml_history_footer {
	struct tml_extent segments, appendix;
	uint64_t file_size;
	uint64_t checksum; /**< Of the words above, and so of the whole file. */
};

/** Converts one of the structs above, or an array of them, to or from the file's byte order. */
static inline void tml_convert_words(void *words, size_t size)
{
	for (size_t i = 0; i + sizeof(uint64_t) <= size; i += sizeof(uint64_t)) {
		uint64_t word = tml_le64((char *)words + i);
		memcpy((char *)words + i, &word, sizeof(word));
	}
}

/** It is seeded so that sound bytes from another file, or another place in this one, fail. */
static inline uint64_t tml_history_checksum(uint64_t identity, uint64_t offset, const void *data,
					    size_t size)
{
	return XXH3_64bits_withSeed(data, size, identity + offset);
}

static inline bool tml_place_is_after(struct tml_place a, struct tml_place b)
{
	return a.key != b.key ? a.key > b.key : a.time_ns > b.time_ns;
}

/** A run of one attribute's changes: `value` from `start`, then pairs of a delay and a value. */
struct tml_block {
	struct tml_place start;
	uint64_t value;
	const uint8_t *changes;
	size_t size;
};
