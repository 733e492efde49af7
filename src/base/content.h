/** What a file says, however it was saved: decompressed, with no byte order mark, UTF-16 as UTF-8.
 */
#pragma once

#include "base/buf.h"
#include "base/input.h"

/** Start from TML_NO_CONTENT; or set `path`, `size` and `memory` too, for bytes that are at hand.
 */
struct tml_content {
	const char *path; /**< For messages. */
	uint64_t size;
	const char *memory;
	int fd;
	uint64_t offset;
};

#define TML_NO_CONTENT ((struct tml_content){ .fd = -1 })

/**
 * What must be converted goes to a scratch file. Release @p ret, whatever the result.
 * @param enough It may stop converting after so many bytes.
 * @return TML_ERROR_DAMAGED if compression or UTF-16 is broken. @p ret then holds what came before.
 */
struct tml_error *tml_content_open(const struct tml_file *file, uint64_t enough,
				   const struct tml_monitor *monitor, struct tml_content *ret);

/** Reads exactly @p size bytes, which must lie within the content. Any thread may call it. */
struct tml_error *tml_content_read(const struct tml_content *content, uint64_t offset, void *data,
				   size_t size);

/** Appends to @p buf at most @p most bytes from @p offset on, and puts a NUL after them. */
struct tml_error *tml_content_append(const struct tml_content *content, uint64_t offset,
				     size_t most, struct tml_buf *buf);

/** Appends all of the file at @p path in the same way. One above @p most_mib is TML_ERROR_FORMAT.
 */
struct tml_error *tml_content_load(const char *path, size_t most_mib, struct tml_buf *buf);

void tml_content_close(struct tml_content *content);
