/** Undoing gzip, bzip2, lz4, lzip, lzma, xz and zstd, in up to four layers and within a limit. */
#pragma once

#include <archive.h>

#include "base/monitor.h"
#include "base/text.h"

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

/** Says that @p path is beyond tml_expansion_limit(). */
TML_NEW_ERROR struct tml_error *tml_expands_too_far(const char *path);

/** Set the first group and zero the rest. It must not move once it is open. */
struct tml_decompressor {
	const char *path;
	int fd; /**< It stays the caller's. */
	uint64_t offset, size;
	uint64_t limit; /**< On what each layer gives. */
	const struct tml_monitor *monitor;

	uint64_t position;	 /**< How far it has read. */
	size_t layer_count;	 /**< 0 if the bytes are not compressed. */
	struct tml_error *error; /**< Why it failed a reader that it feeds. That may take it. */
	struct tml_layer *innermost;
};

/** Finds the layers. Here and below, broken compression is TML_ERROR_DAMAGED. */
struct tml_error *tml_decompressor_open(struct tml_decompressor *self);

/** @param[out] ret The next bytes, until the next call. Empty once all checksums have held. */
struct tml_error *tml_decompressor_read(struct tml_decompressor *self, struct tml_text *ret);

/** Opens @p reader on the bytes, and returns libarchive's status. */
int tml_decompressor_feed(struct tml_decompressor *self, struct archive *reader);

void tml_decompressor_deinit(struct tml_decompressor *self);
