/** Unpacking tar, zip and 7z archives without ever making a file that has a name. */
#pragma once

#include "base/monitor.h"

/** Where members go: their bytes into one scratch file, and their names to a callback. */
struct tml_archive_sink {
	int fd;	       /**< Start with -1: it is opened on first need. The caller closes it. */
	uint64_t size; /**< Of the scratch file. Another archive may be added to it. */
	/** Called once for each regular file or link to one. @p name is relative and normalised. */
	struct tml_error *(*add)(void *context, const char *name, uint64_t offset, uint64_t size);
	void *context;
};

/**
 * Unpacks the @p size bytes of @p fd, if their content is an archive. Hidden members are left out.
 * @param[out] ret_is_archive If false, nothing was done.
 */
struct tml_error *tml_archive_unpack(int fd, const char *path, uint64_t size,
				     const struct tml_monitor *monitor,
				     struct tml_archive_sink *sink, bool *ret_is_archive);
