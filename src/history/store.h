/** A history file that is found or built, and whose parts are read only if they are sound. */
#pragma once

#include "history/format.h"
#include "history/history.h"

struct tml_store {
	struct tml_history_spec spec;
	int fd;
	struct tml_buf name; /**< For messages. */
	struct tml_history_footer footer;
};

/** Call tml_store_deinit() even if it fails. */
struct tml_error *tml_store_init(struct tml_store *store, const struct tml_history_spec *spec);

void tml_store_deinit(struct tml_store *store);

/**
 * Replaces the content of @p into by a part, with TML_BLOCK_HEAD_ROOM zeros after it. If the part
 * is damaged the file is built again, and extents that were read before stay good.
 */
struct tml_error *tml_store_read(struct tml_store *store, struct tml_extent extent,
				 struct tml_buf *into);

/** For content that passes its checksum and yet breaks the format. */
TML_NEW_ERROR struct tml_error *tml_store_malformed(struct tml_store *store);
