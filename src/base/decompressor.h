/** A libarchive reader that undoes gzip, bzip2, compress, lz4, lzip, lzma, xz or zstd. */
#pragma once

#include <archive.h>
#include <zlib.h>

#include "base/error.h"

/** A file may expand to either of these, whichever is more. */
enum {
	TML_MAX_EXPANSION = 1000,
	TML_MAX_EXPANDED_GIB = 4,
};

static inline uint64_t tml_expansion_limit(uint64_t size)
{
	uint64_t room = TML_MIN(size, (uint64_t)1 << 50) * TML_MAX_EXPANSION;
	return TML_MAX(room, (uint64_t)TML_MAX_EXPANDED_GIB << 30);
}

/** Set `archive` to a new reader with the wanted formats, and say which bytes to read. */
struct tml_decompressor {
	struct archive *archive;
	int fd; /**< It stays the caller's. */
	uint64_t offset, size;

	uint64_t position; /**< How far it has read. The rest is private. */
	uint8_t *buffer;
	bool is_gzip, is_within_gzip_member;
	z_stream gzip;
};

/** Returns libarchive's status. @p self must not move afterwards. */
int tml_decompressor_open(struct tml_decompressor *self);

static inline bool tml_decompressor_is_needed(const struct tml_decompressor *self)
{
	return self->is_gzip || archive_filter_count(self->archive) > 1;
}

/** Reads on past where libarchive stopped, towards gzip's checksum. Returns libarchive's status. */
int tml_decompressor_drain(struct tml_decompressor *self);

void tml_decompressor_deinit(struct tml_decompressor *self);
