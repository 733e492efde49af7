/** Writes a history file from blocks: it cuts the pages, and keeps the tables and checksums. */
#pragma once

#include "base/buf.h"
#include "history/format.h"

struct tml_packer {
	int fd;
	const char *path;
	uint64_t identity;
	bool write_failed; /**< An error that was returned came from the disk. */

	struct tml_buf out; /**< Bytes that are not yet written. */
	uint64_t out_offset;
	size_t part_start;		  /**< Where in `out` the open page or table starts. */
	size_t block_count;		  /**< In the open page. */
	struct tml_place first, previous; /**< Of the open page's blocks. */
	struct tml_buf pages, segments;	  /**< Tables, in the file's byte order. */
};

/** @p fd is an empty file, which stays the caller's. */
void tml_packer_init(struct tml_packer *packer, int fd, const char *path, uint64_t identity);

/** Blocks come by key, then by time. */
struct tml_error *tml_packer_add(struct tml_packer *packer, const struct tml_block *block);

/** Makes a segment of the blocks since the last one. It holds from @p start_ns until the next. */
struct tml_error *tml_packer_end_segment(struct tml_packer *packer, int64_t start_ns);

/** Writes bytes that belong to no segment. No page may be open. */
struct tml_error *tml_packer_put_part(struct tml_packer *packer, struct tml_text bytes,
				      struct tml_extent *ret);

struct tml_error *tml_packer_finish(struct tml_packer *packer, struct tml_text appendix);

void tml_packer_deinit(struct tml_packer *packer);
