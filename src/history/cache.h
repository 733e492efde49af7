/** The folder where histories are kept between runs. It knows nothing of their content. */
#pragma once

#include "base/buf.h"
#include "base/monitor.h"

/** Beyond this, the least recently used files are removed. */
#define TML_CACHE_SIZE (UINT64_C(4) << 30)

/** One file's place in the cache. */
struct tml_cache_entry {
	struct tml_buf folder, path, draft_path, lock_path;
	int lock_fd;
};

/**
 * Touches no file. Call tml_cache_entry_deinit() even if it fails.
 * @param folder NULL for the user's own.
 */
struct tml_error *tml_cache_entry_init(struct tml_cache_entry *entry, const char *folder,
				       uint64_t location);

/** If the entry is locked, removes any draft, unlocks it and tidies the folder. */
void tml_cache_entry_deinit(struct tml_cache_entry *entry);

/** Opens the published file, and marks it as used. Returns -1 if this user has none. */
int tml_cache_open(const struct tml_cache_entry *entry);

/** Makes the folder if need be, and waits to be the entry's only builder. */
struct tml_error *tml_cache_lock(struct tml_cache_entry *entry, const struct tml_monitor *monitor);

/** Makes an empty file for a locked entry. */
struct tml_error *tml_cache_draft(const struct tml_cache_entry *entry, int *ret_fd);

/** Replaces the published file by the draft, in one step. */
struct tml_error *tml_cache_publish(const struct tml_cache_entry *entry);
