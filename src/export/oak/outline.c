#include "export/oak/outline.h"

bool tml_oak_outline_init(struct tml_oak_outline *outline)
{
	*outline = (struct tml_oak_outline){ 0 };
	return tml_vec_cover(&outline->items, 0);
}

uint32_t tml_oak_outline_add(struct tml_oak_outline *outline, uint32_t owner, uint32_t map,
			     uint32_t key)
{
	uint64_t place = ((uint64_t)owner * TML_OAK_MAP_COUNT + map) << 32 | key;
	uint64_t id = tml_map_get(&outline->ids, place);
	if (id)
		return (uint32_t)id;
	id = outline->items.count;
	if (id < UINT32_MAX / TML_OAK_MAP_COUNT &&
	    tml_vec_push(&outline->items,
			 (struct tml_oak_item){ .owner = owner, .map = map, .key = key }) &&
	    tml_map_set(&outline->ids, place, id))
		return (uint32_t)id;
	outline->failed = true;
	return 0;
}

static int compare_descending(const void *left, const void *right)
{
	return TML_COMPARE(*(const uint64_t *)right, *(const uint64_t *)left);
}

bool tml_oak_outline_link(struct tml_oak_outline *outline)
{
	struct tml_oak_item *items = outline->items.data;
	TML_AUTO(tml_vec_deinit) TML_VEC(uint64_t) order = { 0 };
	for (size_t id = 1; id < outline->items.count; id++) {
		if (!tml_vec_push(&order, (uint64_t)items[id].key << 32 | id))
			return false;
	}
	tml_vec_sort(&order, compare_descending);
	tml_vec_each(entry, &order) {
		struct tml_oak_item *item = &items[(uint32_t)*entry], *owner = &items[item->owner];
		item->next = owner->maps[item->map].first;
		owner->maps[item->map].first = (uint32_t)*entry;
		owner->maps[item->map].count++;
	}
	return !outline->failed;
}

void tml_oak_outline_deinit(struct tml_oak_outline *outline)
{
	tml_vec_deinit(&outline->items);
	tml_map_deinit(&outline->ids);
}
