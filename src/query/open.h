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
