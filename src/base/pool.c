#include "base/pool.h"

struct tml_pool_block {
	LIST_ENTRY(tml_pool_block) link;
	max_align_t data[];
};

bool tml_pool_run(struct tml_pool *pool, void (*work)(void *context), void *context)
{
	jmp_buf escape, *outer = pool->escape;
	pool->escape = &escape;
	if (setjmp(escape)) {
		pool->escape = outer;
		return false;
	}
	work(context);
	pool->escape = outer;
	return true;
}

static struct tml_pool_block *detach(void *data)
{
	if (!data)
		return NULL;
	struct tml_pool_block *block = TML_CONTAINER(data, struct tml_pool_block, data);
	LIST_REMOVE(block, link);
	return block;
}

void *tml_pool_resize(struct tml_pool *pool, void *data, size_t size)
{
	struct tml_pool_block *old = detach(data);
	size_t total = sizeof(*old) + TML_MIN(size, (size_t)PTRDIFF_MAX);
	struct tml_pool_block *block = old ? realloc(old, total) : malloc(total);
	struct tml_pool_block *kept = block ? block : old;
	if (kept)
		LIST_INSERT_HEAD(&pool->blocks, kept, link);
	if (!block)
		longjmp(*pool->escape, 1);
	return block->data;
}

void tml_pool_free(void *data)
{
	free(detach(data));
}

void tml_pool_deinit(struct tml_pool *pool)
{
	for (struct tml_pool_block *block = LIST_FIRST(&pool->blocks), *next; block; block = next) {
		next = LIST_NEXT(block, link);
		free(block);
	}
	LIST_INIT(&pool->blocks);
}
