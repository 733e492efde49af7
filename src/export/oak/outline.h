/** A tree of maps, as both the index and the body of a report are. Item 0 is its root. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "codec/oak.h"

struct tml_oak_item {
	uint32_t owner, map, key; /**< Where it is filed. */
	uint32_t datum;		  /**< For its user. It starts as 0. */
	bool is_flagged;	  /**< Likewise. */

	// tml_oak_outline_link() sets these.
	uint32_t next;
	struct {
		uint32_t first, count;
	} maps[TML_OAK_MAP_COUNT];
};

/** Like a tml_buf, it remembers failure; the adder then returns the root. */
struct tml_oak_outline {
	TML_VEC(struct tml_oak_item) items;
	struct tml_map ids;
	bool failed;
};

/** False if memory is short. */
bool tml_oak_outline_init(struct tml_oak_outline *outline);

/** Finds the item with that key in one of the maps of @p owner, or adds it. */
uint32_t tml_oak_outline_add(struct tml_oak_outline *outline, uint32_t owner, uint32_t map,
			     uint32_t key);

/** Chains the items of each map by their keys, once all are there. False if memory was short. */
bool tml_oak_outline_link(struct tml_oak_outline *outline);

void tml_oak_outline_deinit(struct tml_oak_outline *outline);

/** Loops with @p item pointing at each entry of a map of @p owner. */
#define tml_oak_each(item, outline, owner, map)                                                    \
	for (const struct tml_oak_item *(item) = (outline)->items.data + (owner)->maps[map].first; \
	     (item) != (outline)->items.data; (item) = (outline)->items.data + (item)->next)
