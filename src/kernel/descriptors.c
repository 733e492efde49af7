#include "kernel/descriptors.h"

static uint64_t pack(struct tml_open_file file)
{
	return (uint64_t)file.name << 32 | (uint64_t)file.closes_on_exec << 8 | file.kind;
}

static struct tml_open_file unpack(uint64_t value)
{
	return (struct tml_open_file){ (uint32_t)(value >> 32), (uint8_t)value, value >> 8 & 1 };
}

static struct tml_map *table_of(const struct tml_descriptors *all, int32_t process)
{
	return tml_map_get_pointer(&all->tables, (uint32_t)process);
}

/** Returns NULL if memory is short. */
static struct tml_map *add_table(struct tml_descriptors *all, int32_t process)
{
	struct tml_map *table = calloc(1, sizeof(*table));
	if (table && !tml_map_set_pointer(&all->tables, (uint32_t)process, table))
		free(TML_TAKE(table));
	return table;
}

static void destroy_table(struct tml_map *table)
{
	if (table)
		tml_map_deinit(table);
	free(table);
}

struct tml_open_file tml_descriptors_get(const struct tml_descriptors *all, int32_t process,
					 int32_t fd)
{
	const struct tml_map *table = table_of(all, process);
	return unpack(table ? tml_map_get(table, (uint32_t)fd) : 0);
}

void tml_descriptors_set(struct tml_descriptors *all, int32_t process, int32_t fd,
			 struct tml_open_file file)
{
	struct tml_map *table = table_of(all, process);
	if (!file.kind) {
		if (table)
			tml_map_remove(table, (uint32_t)fd);
		return;
	}
	if (!table)
		table = add_table(all, process);
	all->failed |= !table || !tml_map_set(table, (uint32_t)fd, pack(file));
}

void tml_descriptors_close(struct tml_descriptors *all, int32_t process, uint32_t first,
			   uint32_t last, bool is_exec)
{
	struct tml_map *table = table_of(all, process);
	for (size_t i = 0; table && i < table->capacity;) {
		struct tml_map_entry entry = table->entries[i];
		if (entry.value && entry.key >= first && entry.key <= last &&
		    (!is_exec || unpack(entry.value).closes_on_exec))
			tml_map_remove(table, entry.key); // another may move into its place
		else
			i++;
	}
}

void tml_descriptors_inherit(struct tml_descriptors *all, int32_t parent, int32_t child)
{
	const struct tml_map *table = table_of(all, parent);
	if (!table || !table->count)
		return;
	struct tml_map *copy = add_table(all, child);
	size_t size = table->capacity * sizeof(*table->entries);
	struct tml_map_entry *entries = copy ? malloc(size) : NULL;
	if (entries)
		*copy = (struct tml_map){ memcpy(entries, table->entries, size), table->count,
					  table->capacity };
	all->failed |= !entries;
}

void tml_descriptors_forget(struct tml_descriptors *all, int32_t process)
{
	destroy_table(table_of(all, process));
	tml_map_remove(&all->tables, (uint32_t)process);
}

void tml_descriptors_deinit(struct tml_descriptors *all)
{
	for (size_t i = 0; i < all->tables.capacity; i++)
		destroy_table((struct tml_map *)(uintptr_t)all->tables.entries[i].value);
	tml_map_deinit(&all->tables);
}
