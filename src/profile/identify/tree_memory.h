/** tree-sitter's memory. Left to itself, it would abort when that runs short. */
#pragma once

#include <stdbool.h>

/**
 * Calls @p work, which may use tree-sitter; the result is as of tml_pool_run(). Runs may nest, and
 * the end of the outermost frees all that tree-sitter has allocated on this thread.
 */
bool tml_tree_memory_run(void (*work)(void *context), void *context);
