#include "base/map.h"

#include <assert.h>

static bool grow(struct tml_map *map)
{
	struct tml_map grown = { .count = map->count, .capacity = TML_MAX(2 * map->capacity, 16) };
	grown.entries = calloc(grown.capacity, sizeof(*grown.entries));
	if (!grown.entries)
		return false;
	for (size_t i = 0; i < map->capacity; i++) {
		if (map->entries[i].value)
			*tml_map_probe(&grown, map->entries[i].key) = map->entries[i];
	}
	free(map->entries);
	*map = grown;
	return true;
}

bool tml_map_set(struct tml_map *map, uint64_t key, uint64_t value)
{
	assert(value);
	if (2 * map->count >= map->capacity && !grow(map))
		return false;
	struct tml_map_entry *entry = tml_map_probe(map, key);
	map->count += !entry->value;
	*entry = (struct tml_map_entry){ key, value };
	return true;
}

void tml_map_remove(struct tml_map *map, uint64_t key)
{
	if (!tml_map_get(map, key))
		return;
	size_t mask = map->capacity - 1;
	size_t hole = (size_t)(tml_map_probe(map, key) - map->entries);
	// Pull back each later entry whose probe would now stop at the hole.
	for (size_t i = (hole + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
		size_t home = tml_map_home(map, map->entries[i].key);
		if (((i - home) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole].value = 0;
	map->count--;
}

void tml_map_deinit(struct tml_map *map)
{
	free(map->entries);
	*map = (struct tml_map){ 0 };
}
