#include "profile/identify/tree_memory.h"

#include <pthread.h>
#include <tree_sitter/api.h>

#include "base/pool.h"

// Its hooks take no context. They are those of our own copy, whose symbols are hidden.
static _Thread_local struct tml_pool pool;

static void *resize(void *data, size_t size)
{
	return tml_pool_resize(&pool, data, size);
}

static void *allocate(size_t size)
{
	return resize(NULL, size);
}

static void *allocate_zeroed(size_t count, size_t size)
{
	size_t total;
	if (__builtin_mul_overflow(count, size, &total))
		total = SIZE_MAX;
	return memset(allocate(total), 0, total);
}

static void set_hooks(void)
{
	ts_set_allocator(allocate, allocate_zeroed, resize, tml_pool_free);
}

bool tml_tree_memory_run(void (*work)(void *context), void *context)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, set_hooks);
	bool is_whole = tml_pool_run(&pool, work, context);
	if (!pool.escape)
		tml_pool_deinit(&pool);
	return is_whole;
}
