/** Whole reads and writes on descriptors. @p path only names the file in messages. */
#pragma once

#include "base/error.h"

/** The error for a @p path that the user gave, with its remedy. */
TML_NEW_ERROR struct tml_error *tml_cannot_open(int errnum, const char *path);

/** Opens a regular file to read. Anything else is TML_ERROR_FORMAT; it never waits on a pipe. */
struct tml_error *tml_open_regular(const char *path, int *ret_fd, uint64_t *ret_size);

/** Reads exactly @p size bytes. A file that ends sooner is TML_ERROR_DAMAGED. */
struct tml_error *tml_read_at(int fd, const char *path, uint64_t offset, void *data, size_t size);

/** Writes all @p size bytes. A pipe with no reader is TML_ERROR_CANCELLED. */
struct tml_error *tml_write_all(int fd, const char *path, const void *data, size_t size);

/** Writes all @p size bytes at @p offset of a regular file. */
struct tml_error *tml_write_at(int fd, const char *path, uint64_t offset, const void *data,
			       size_t size);

/** What to call a scratch file in messages. */
#define TML_SCRATCH_NAME "a scratch file in $TMPDIR"

/** Opens a file with no name in $TMPDIR or /tmp, which vanishes when it is closed. */
struct tml_error *tml_scratch_open(int *ret);

/** Copies all that comes through @p fd to a new scratch file. */
struct tml_error *tml_scratch_capture(int fd, const char *path, int *ret);

/** Closes @p fd unless it is negative, and makes it so. It also serves as a guard. */
void tml_close(int *fd);
