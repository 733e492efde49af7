/** Opening a user's paths with the reader that knows them. */
#pragma once

#include "model/source.h"

/**
 * Opens @p paths as one source. Each is a file, an archive, a trace folder or a folder above one.
 * @param options Copied.
 * @param[out] ret Release it with tml_source_close().
 */
struct tml_error *tml_source_open(const char *const *paths, size_t path_count,
				  const struct tml_options *options, struct tml_source **ret);

/**
 * Opens a second source on the files of @p original, which another thread may be using. No archive
 * is unpacked again, and no pipe read. @p original and the array of its paths outlive the result.
 */
struct tml_error *tml_source_open_again(const struct tml_source *original,
					const struct tml_options *options, struct tml_source **ret);
