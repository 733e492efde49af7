#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

enum {
	ALIGNMENT = 8,
	WIDE_ALIGNMENT = 16, // of __int128
	MIN_BLOCK_SIZE = 1 << 10,
	MAX_BLOCK_SIZE = 1 << 18, // but for single allocations that are larger
};

struct tml_arena_block {
	struct tml_arena_block *older;
	size_t size;
	_Alignas(WIDE_ALIGNMENT) char data[];
};

static bool add_block(struct tml_arena *arena, size_t need)
{
	size_t size = MIN_BLOCK_SIZE;
	if (arena->blocks)
		size = TML_MIN(2 * arena->blocks->size, (size_t)MAX_BLOCK_SIZE);
	size = TML_MAX(size, need);
	struct tml_arena_block *block = malloc(sizeof(*block) + size);
	if (!block)
		return false;
	block->older = arena->blocks;
	block->size = size;
	*arena = (struct tml_arena){ block, block->data, size };
	return true;
}

static char *take(struct tml_arena *arena, size_t size)
{
	if (size > PTRDIFF_MAX / 2)
		return NULL;
	size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
	if ((!arena->blocks || size > arena->left) && !add_block(arena, size))
		return NULL;
	char *start = arena->next;
	arena->next += size;
	arena->left -= size;
	return start;
}

/** A type's alignment divides its size, so only objects of such a size can need the wide one. */
static void align_for(struct tml_arena *arena, size_t object_size)
{
	if (object_size % WIDE_ALIGNMENT || !arena->left)
		return;
	size_t padding = (uintptr_t)arena->next % WIDE_ALIGNMENT;
	arena->next += padding;
	arena->left -= padding;
}

void *tml_arena_array(struct tml_arena *arena, size_t count, size_t size)
{
	size_t total;
	if (__builtin_mul_overflow(count, size, &total))
		return NULL;
	align_for(arena, size);
	char *start = take(arena, total);
	return start ? memset(start, 0, total) : NULL;
}

void *tml_arena_copy(struct tml_arena *arena, const void *data, size_t size)
{
	align_for(arena, size);
	char *copy = take(arena, size + 1);
	if (!copy)
		return NULL;
	if (size)
		memcpy(copy, data, size);
	copy[size] = '\0';
	return copy;
}

char *tml_arena_printf(struct tml_arena *arena, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text;
	int size = vasprintf(&text, format, args);
	va_end(args);
	if (size < 0)
		return NULL;
	char *copy = tml_arena_copy(arena, text, (size_t)size);
	free(text);
	return copy;
}

static void free_blocks(struct tml_arena_block *block)
{
	while (block) {
		struct tml_arena_block *older = block->older;
		free(block);
		block = older;
	}
}

void tml_arena_reset(struct tml_arena *arena)
{
	struct tml_arena_block *block = arena->blocks;
	if (!block)
		return;
	free_blocks(TML_TAKE(block->older));
	*arena = (struct tml_arena){ block, block->data, block->size };
}

void tml_arena_deinit(struct tml_arena *arena)
{
	free_blocks(arena->blocks);
	*arena = (struct tml_arena){ 0 };
}
