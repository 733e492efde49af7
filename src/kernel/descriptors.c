// What bears on every table does not walk them all, since there may be very many. It begins a new
// era, and each entry tells in which era it was made.
#include "kernel/descriptors.h"

// The low half of an entry. The high half is the name.
enum {
	KIND_MASK = 7,
	CLOSES_ON_EXEC = 8,
	ERA_SHIFT = 4,
	LAST_ERA = UINT32_MAX >> ERA_SHIFT,
};

struct table {
	struct tml_map files; // by descriptor
	size_t owner_count;
};

static uint64_t pack(struct tml_open_file file, uint32_t era)
{
	return (uint64_t)file.name << 32 | era << ERA_SHIFT |
	       (file.closes_on_exec ? CLOSES_ON_EXEC : 0) | file.kind;
}

static struct tml_open_file unpack(uint64_t value)
{
	return (struct tml_open_file){ (uint32_t)(value >> 32), value & KIND_MASK,
				       value & CLOSES_ON_EXEC };
}

static struct table *table_of(const struct tml_descriptors *all, int32_t owner)
{
	return tml_map_get_pointer(&all->tables, (uint32_t)owner);
}

const struct tml_map *tml_descriptors_table(const struct tml_descriptors *all, int32_t owner)
{
	const struct table *table = table_of(all, owner);
	return table ? &table->files : NULL;
}

/** Returns NULL for a free entry of the map. */
static struct table *table_at(const struct tml_descriptors *all, size_t index)
{
	return (struct table *)(uintptr_t)all->tables.entries[index].value;
}

static void release(struct table *table)
{
	if (!table || --table->owner_count)
		return;
	tml_map_deinit(&table->files);
	free(table);
}

/** Replaces the owner's table by @p table, and returns that. NULL if memory is or was short. */
static struct table *give(struct tml_descriptors *all, int32_t owner, struct table *table)
{
	struct table *old = table_of(all, owner);
	if (table)
		table->owner_count++;
	bool is_given = table && tml_map_set_pointer(&all->tables, (uint32_t)owner, table);
	release(is_given ? old : table);
	all->failed |= !is_given;
	return is_given ? table : NULL;
}

/** Returns NULL if memory is short. */
static struct table *ensure_table(struct tml_descriptors *all, int32_t owner)
{
	struct table *table = table_of(all, owner);
	return table ? table : give(all, owner, calloc(1, sizeof(*table)));
}

struct tml_open_file tml_descriptors_get(const struct tml_descriptors *all, int32_t owner,
					 int32_t fd)
{
	const struct table *table = table_of(all, owner);
	uint64_t value = table ? tml_map_get(&table->files, (uint32_t)fd) : 0;
	uint32_t era = (uint32_t)value >> ERA_SHIFT;
	bool holds = era >= all->first_era && era >= tml_map_get(&all->first_eras, (uint32_t)fd);
	return unpack(holds ? value : 0);
}

void tml_descriptors_set(struct tml_descriptors *all, int32_t owner, int32_t fd,
			 struct tml_open_file file)
{
	struct table *table = file.kind ? ensure_table(all, owner) : table_of(all, owner);
	if (table && file.kind)
		all->failed |= !tml_map_set(&table->files, (uint32_t)fd, pack(file, all->era));
	else if (table)
		tml_map_remove(&table->files, (uint32_t)fd);
}

void tml_descriptors_close(struct tml_descriptors *all, int32_t owner, uint32_t first,
			   uint32_t last, bool is_exec)
{
	struct table *table = table_of(all, owner);
	for (size_t i = 0; table && i < table->files.capacity;) {
		struct tml_map_entry entry = table->files.entries[i];
		if (entry.value && entry.key >= first && entry.key <= last &&
		    (!is_exec || unpack(entry.value).closes_on_exec))
			tml_map_remove(&table->files, entry.key); // another may move into its place
		else
			i++;
	}
}

/** If the numbers run out, all is forgotten, as at a loss. */
static uint32_t begin_era(struct tml_descriptors *all)
{
	if (all->era == LAST_ERA) {
		for (size_t i = 0; i < all->tables.capacity; i++) {
			if (table_at(all, i))
				tml_map_deinit(&table_at(all, i)->files);
		}
		tml_map_deinit(&all->first_eras);
		all->era = all->first_era = 0;
	}
	return ++all->era;
}

void tml_descriptors_close_everywhere(struct tml_descriptors *all, int32_t fd)
{
	uint32_t era = begin_era(all);
	all->failed |= !tml_map_set(&all->first_eras, (uint32_t)fd, era);
}

void tml_descriptors_copy(struct tml_descriptors *all, int32_t from, int32_t to)
{
	const struct table *table = table_of(all, from);
	if (from == to && (!table || table->owner_count == 1))
		return;
	struct table *copy = calloc(1, sizeof(*copy));
	if (copy && table && table->files.count) {
		size_t size = table->files.capacity * sizeof(*table->files.entries);
		struct tml_map_entry *entries = malloc(size);
		if (entries)
			copy->files = (struct tml_map){ memcpy(entries, table->files.entries, size),
							table->files.count, table->files.capacity };
		all->failed |= !entries;
	}
	give(all, to, copy);
}

void tml_descriptors_share(struct tml_descriptors *all, int32_t from, int32_t to)
{
	give(all, to, ensure_table(all, from));
}

void tml_descriptors_forget(struct tml_descriptors *all, int32_t owner)
{
	release(table_of(all, owner));
	tml_map_remove(&all->tables, (uint32_t)owner);
}

void tml_descriptors_clear(struct tml_descriptors *all)
{
	all->first_era = begin_era(all);
	tml_map_deinit(&all->first_eras);
}

void tml_descriptors_deinit(struct tml_descriptors *all)
{
	for (size_t i = 0; i < all->tables.capacity; i++)
		release(table_at(all, i));
	tml_map_deinit(&all->tables);
	tml_map_deinit(&all->first_eras);
}
