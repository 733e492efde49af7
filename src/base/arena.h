/** Many small allocations with one lifetime. */
#pragma once

#include "base/compiler.h"

/** A zeroed arena is empty and ready. */
struct tml_arena {
	struct tml_arena_block *blocks;
	char *next;
	size_t left;
};

/** Returns zeroed room for @p count objects, aligned for their size, or NULL if memory is short. */
void *tml_arena_array(struct tml_arena *arena, size_t count, size_t size);

static inline void *tml_arena_alloc(struct tml_arena *arena, size_t size)
{
	return tml_arena_array(arena, 1, size);
}

/** Returns a copy of @p size bytes with a NUL after them, or NULL. */
void *tml_arena_copy(struct tml_arena *arena, const void *data, size_t size);

static inline char *tml_arena_strdup(struct tml_arena *arena, const char *string)
{
	return tml_arena_copy(arena, string, strlen(string));
}

/** Returns the formatted string, or NULL. */
char *tml_arena_printf(struct tml_arena *arena, const char *format, ...) TML_PRINTF(2, 3);

/** Ends the life of all allocations, but keeps the latest block for reuse. */
void tml_arena_reset(struct tml_arena *arena);

void tml_arena_deinit(struct tml_arena *arena);
