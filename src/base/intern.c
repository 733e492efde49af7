#include "base/intern.h"

#include <xxhash.h>

/** Returns the id of @p text, or 0 and the free key for it. Colliding texts take the next keys. */
static uint32_t look_up(const struct tml_intern *table, struct tml_text text, uint64_t *ret_key)
{
	for (uint64_t key = XXH3_64bits(text.data, text.size);; key++) {
		uint32_t id = (uint32_t)tml_map_get(&table->ids, key);
		if (!id || tml_text_equal(tml_intern_text(table, id), text)) {
			*ret_key = key;
			return id;
		}
	}
}

uint32_t tml_intern_find(const struct tml_intern *table, struct tml_text text)
{
	uint64_t key;
	return look_up(table, text, &key);
}

uint32_t tml_intern_add(struct tml_intern *table, struct tml_text text)
{
	uint64_t key;
	uint32_t id = look_up(table, text, &key);
	if (id)
		return id;
	size_t count = table->texts.count + 1;
	text.data = tml_arena_copy(&table->arena, text.data, text.size);
	if (!text.data || count > UINT32_MAX || !tml_vec_reserve(&table->texts, count) ||
	    !tml_map_set(&table->ids, key, count))
		return 0;
	table->texts.data[table->texts.count++] = text;
	return (uint32_t)count;
}

void tml_intern_deinit(struct tml_intern *table)
{
	tml_vec_deinit(&table->texts);
	tml_map_deinit(&table->ids);
	tml_arena_deinit(&table->arena);
}
