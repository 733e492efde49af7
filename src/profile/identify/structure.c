#include "profile/identify/structure.h"

#include <xxhash.h>

static uint32_t add_text(struct tml_structure *structure, struct tml_text text)
{
	uint32_t id = tml_intern_add(&structure->texts, text);
	structure->failed |= !id;
	return id;
}

uint32_t tml_structure_add(struct tml_structure *structure, struct tml_part part,
			   struct tml_text text)
{
	if (structure->parts.count) {
		const struct tml_part *parent = &structure->parts.data[part.parent];
		part.depth = parent->depth + 1;
		part.is_broken |= parent->is_broken;
		part.fingerprint = parent->fingerprint;
	}
	part.fingerprint = XXH3_64bits_withSeed(text.data, text.size, part.fingerprint);
	part.text = add_text(structure, text);
	structure->failed |= !tml_vec_push(&structure->parts, part) ||
			     !tml_map_set(&structure->fingerprints, part.fingerprint, 1);
	return structure->failed ? 0 : (uint32_t)structure->parts.count - 1;
}

uint32_t tml_structure_count(struct tml_structure *structure, uint32_t parent,
			     struct tml_text label)
{
	uint64_t key = (uint64_t)parent << 32 | add_text(structure, label);
	uint32_t count = (uint32_t)tml_map_get(&structure->counters, key);
	structure->failed |= !tml_map_add(&structure->counters, key, 1);
	return count;
}

void tml_structure_add_head(struct tml_structure *structure, uint32_t offset, struct tml_text name)
{
	uint32_t id = add_text(structure, name);
	structure->failed |= !id || !tml_map_set(&structure->heads, offset, id);
}

bool tml_structure_has_head(const struct tml_structure *structure, uint32_t offset,
			    const char *name)
{
	uint32_t id = (uint32_t)tml_map_get(&structure->heads, offset);
	const char *declared = tml_intern_text(&structure->texts, id).data;
	if (!id || !*declared || strchr(declared, '\\'))
		return id;
	// As in "get size" or "Shape.draw".
	size_t size = strlen(name) - strlen(declared);
	return tml_has_suffix(name, declared) && (!size || strchr(" .", name[size - 1]));
}

const struct tml_part *tml_structure_find(const struct tml_structure *structure, uint32_t offset)
{
	const struct tml_part *parts = structure->parts.data;
	size_t low = 0, high = structure->parts.count;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;
		if (parts[middle].begin <= offset)
			low = middle;
		else
			high = middle;
	}
	const struct tml_part *part = &parts[low];
	while (part->depth && part->end < offset)
		part = &parts[part->parent];
	while (part->depth > 1 && parts[part->parent].begin == offset)
		part = &parts[part->parent];
	return part;
}

const char *tml_structure_identifier(const struct tml_structure *structure,
				     const struct tml_part *part, struct tml_arena *arena)
{
	size_t size = strlen(TML_ROOT_PART);
	for (const struct tml_part *at = part; at->depth; at = &structure->parts.data[at->parent])
		size += 1 + tml_intern_text(&structure->texts, at->text).size;
	char *identifier = tml_arena_alloc(arena, size + 1);
	if (!identifier)
		return NULL;
	for (;; part = &structure->parts.data[part->parent]) {
		struct tml_text text = tml_intern_text(&structure->texts, part->text);
		size -= text.size;
		memcpy(identifier + size, text.data, text.size);
		if (!part->depth)
			return identifier;
		identifier[--size] = '.';
	}
}

void tml_structure_deinit(struct tml_structure *structure)
{
	tml_vec_deinit(&structure->parts);
	tml_intern_deinit(&structure->texts);
	tml_map_deinit(&structure->counters);
	tml_map_deinit(&structure->fingerprints);
	tml_map_deinit(&structure->heads);
}
