/** A hash table from 64-bit keys to nonzero numbers or pointers. */
#pragma once

#include "base/compiler.h"

/** An entry whose value is zero is free. */
struct tml_map_entry {
	uint64_t key;
	uint64_t value;
};

/** A zeroed map is empty and ready. To visit it, loop over the `capacity` entries. */
struct tml_map {
	struct tml_map_entry *entries;
	size_t count, capacity;
};

static inline size_t tml_map_home(const struct tml_map *map, uint64_t key)
{
	// Fibonacci hashing. The capacity is a power of two.
	return (size_t)(key * 0x9e3779b97f4a7c15 >> (64 - __builtin_ctzll(map->capacity)));
}

/** The entry that holds @p key, or the free one that would. The map must have a capacity. */
static inline struct tml_map_entry *tml_map_probe(const struct tml_map *map, uint64_t key)
{
	size_t i = tml_map_home(map, key);
	while (map->entries[i].value && map->entries[i].key != key)
		i = (i + 1) & (map->capacity - 1);
	return &map->entries[i];
}

/** Returns 0 if @p key is absent. */
static inline uint64_t tml_map_get(const struct tml_map *map, uint64_t key)
{
	return map->count ? tml_map_probe(map, key)->value : 0;
}

/** Adds or replaces. @p value must not be 0. False if memory is short. */
bool tml_map_set(struct tml_map *map, uint64_t key, uint64_t value);

/** Adds @p amount to the value of @p key, which starts as 0. False if memory is short. */
static inline bool tml_map_add(struct tml_map *map, uint64_t key, uint64_t amount)
{
	struct tml_map_entry *entry = map->count ? tml_map_probe(map, key) : NULL;
	if (!entry || !entry->value)
		return !amount || tml_map_set(map, key, amount);
	entry->value += amount;
	return true;
}

static inline void *tml_map_get_pointer(const struct tml_map *map, uint64_t key)
{
	return (void *)(uintptr_t)tml_map_get(map, key);
}

static inline bool tml_map_set_pointer(struct tml_map *map, uint64_t key, const void *value)
{
	return tml_map_set(map, key, (uintptr_t)value);
}

void tml_map_remove(struct tml_map *map, uint64_t key);
void tml_map_deinit(struct tml_map *map);
