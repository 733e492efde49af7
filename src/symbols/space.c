#include "symbols/space.h"

struct tml_layout {
	size_t users;
	TML_VEC(struct tml_region) regions; // in order, and apart
};

/** The index of the first region that ends after @p address. */
static size_t search(const struct tml_layout *layout, uint64_t address)
{
	size_t low = 0, high = layout->regions.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (layout->regions.data[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool unshare(struct tml_space *space)
{
	const struct tml_layout *shared = space->layout;
	if (shared && shared->users == 1)
		return true;
	size_t count = shared ? shared->regions.count : 0;
	TML_AUTO_FREE struct tml_layout *own = calloc(1, sizeof(*own));
	if (!own || !tml_vec_reserve(&own->regions, count))
		return false;
	if (count)
		memcpy(own->regions.data, shared->regions.data, count * sizeof(struct tml_region));
	own->regions.count = count;
	own->users = 1;
	tml_space_deinit(space);
	space->layout = TML_TAKE(own);
	return true;
}

bool tml_space_map(struct tml_space *space, struct tml_region region)
{
	if (!unshare(space))
		return false;
	struct tml_layout *layout = space->layout;
	size_t count = layout->regions.count;
	if (!tml_vec_reserve(&layout->regions, count + 2))
		return false;
	struct tml_region *regions = layout->regions.data;
	size_t first = search(layout, region.start), last = first;
	while (last < count && regions[last].start < region.end)
		last++;

	// Those from `first` up to `last` give way, but for what sticks out on either side.
	struct tml_region pieces[3];
	size_t piece_count = 0;
	if (first < last && regions[first].start < region.start) {
		pieces[piece_count] = regions[first];
		pieces[piece_count++].end = region.start;
	}
	pieces[piece_count++] = region;
	if (first < last && regions[last - 1].end > region.end) {
		struct tml_region rest = regions[last - 1];
		rest.offset += region.end - rest.start;
		rest.start = region.end;
		pieces[piece_count++] = rest;
	}
	memmove(regions + first + piece_count, regions + last, (count - last) * sizeof(region));
	memcpy(regions + first, pieces, piece_count * sizeof(region));
	layout->regions.count = first + piece_count + count - last;
	return true;
}

const struct tml_region *tml_space_find(const struct tml_space *space, uint64_t address)
{
	const struct tml_layout *layout = space->layout;
	if (!layout)
		return NULL;
	size_t index = search(layout, address);
	if (index == layout->regions.count || layout->regions.data[index].start > address)
		return NULL;
	return &layout->regions.data[index];
}

struct tml_space tml_space_copy(const struct tml_space *space)
{
	if (space->layout)
		space->layout->users++;
	return *space;
}

void tml_space_deinit(struct tml_space *space)
{
	struct tml_layout *layout = TML_TAKE(space->layout);
	if (layout && !--layout->users) {
		tml_vec_deinit(&layout->regions);
		free(layout);
	}
}
