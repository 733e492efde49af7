/** What the file descriptors of each process stand for, as far as that is known. */
#pragma once

#include "base/map.h"

enum tml_file_kind {
	TML_FILE_UNKNOWN,
	TML_FILE_PATH,
	TML_FILE_SOCKET,
	TML_FILE_PIPE,
	TML_FILE_OTHER,
};

/** A zeroed one is not known. */
struct tml_open_file {
	uint32_t name; /**< Interned. It may be 0 though the kind is known. */
	uint8_t kind;
	bool closes_on_exec;
};

/**
 * Tables of descriptors by their owners, which may be any numbers. A zeroed one is empty. Like a
 * tml_buf, it remembers failure.
 */
struct tml_descriptors {
	struct tml_map tables; /**< By owner. */
	uint32_t era;
	uint32_t first_era;	   /**< Entries from before it are void. */
	struct tml_map first_eras; /**< The same, by descriptor. */
	bool failed;
};

static inline bool tml_descriptors_has_table(const struct tml_descriptors *all, int32_t owner)
{
	return tml_map_get(&all->tables, (uint32_t)owner);
}

struct tml_open_file tml_descriptors_get(const struct tml_descriptors *all, int32_t owner,
					 int32_t fd);

/** A @p file that is not known closes the descriptor. */
void tml_descriptors_set(struct tml_descriptors *all, int32_t owner, int32_t fd,
			 struct tml_open_file file);

/** Closes those from @p first to @p last; with @p is_exec, only those that close on exec. */
void tml_descriptors_close(struct tml_descriptors *all, int32_t owner, uint32_t first,
			   uint32_t last, bool is_exec);

void tml_descriptors_close_everywhere(struct tml_descriptors *all, int32_t fd);

/** Gives the owner @p to a copy of a table in place of its own. The two may be the same. */
void tml_descriptors_copy(struct tml_descriptors *all, int32_t from, int32_t to);

/** Gives it that very table, so that each sees the other's changes. */
void tml_descriptors_share(struct tml_descriptors *all, int32_t from, int32_t to);

void tml_descriptors_forget(struct tml_descriptors *all, int32_t owner);

/** Empties every table. Those that were shared stay so. */
void tml_descriptors_clear(struct tml_descriptors *all);

void tml_descriptors_deinit(struct tml_descriptors *all);

/**
 * Equal for owners that share a table, and NULL for one with none. Its keys are descriptors, some
 * of which may no longer be known.
 */
const struct tml_map *tml_descriptors_table(const struct tml_descriptors *all, int32_t owner);
