/**
 * Memory for a library that takes its allocator never to fail, as yajl and tree-sitter do. When
 * memory runs short, the pool jumps out of the library. It still has all that was allocated.
 */
#pragma once

#include <setjmp.h>
#include <sys/queue.h>

#include "base/compiler.h"

/** A zeroed pool is empty. It must not move while it has blocks. */
struct tml_pool {
	LIST_HEAD(, tml_pool_block) blocks;
	jmp_buf *escape; /**< To the innermost run. */
};

/**
 * Calls @p work. False if that was cut short for want of memory: its scope guards did not run, and
 * the library's objects may be half changed. Runs may nest.
 */
bool tml_pool_run(struct tml_pool *pool, void (*work)(void *context), void *context);

/** Like realloc(), but only within a run, and never NULL. */
void *tml_pool_resize(struct tml_pool *pool, void *data, size_t size);

/** Accepts NULL. */
void tml_pool_free(void *data);

/** Frees the blocks that are left. */
void tml_pool_deinit(struct tml_pool *pool);
