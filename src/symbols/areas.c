#include "symbols/areas.h"

enum {
	DIGIT_BITS = 8,
	DIGITS = 1 << DIGIT_BITS,
};

/** A stable sort by one digit of the starts. */
static void sort_by_digit(const struct tml_area *from, struct tml_area *to, size_t count,
			  unsigned shift)
{
	size_t places[DIGITS + 1] = { 0 };
	for (size_t i = 0; i < count; i++)
		places[(from[i].start >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[places[(from[i].start >> shift) % DIGITS]++] = from[i];
}

/** A radix sort, since qsort() of a large binary's symbols takes as long as reading the profile. */
static bool sort(struct tml_areas *areas)
{
	size_t count = areas->list.count;
	uint64_t varying_bits = 0;
	bool is_sorted = true;
	for (size_t i = 1; i < count; i++) {
		varying_bits |= areas->list.data[i - 1].start ^ areas->list.data[i].start;
		is_sorted &= areas->list.data[i - 1].start <= areas->list.data[i].start;
	}
	if (is_sorted)
		return true;
	struct tml_area *spare = calloc(count, sizeof(*spare));
	if (!spare)
		return false;
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		if (!((varying_bits >> shift) % DIGITS))
			continue;
		struct tml_area *unsorted = areas->list.data;
		sort_by_digit(unsorted, spare, count, shift);
		areas->list.data = spare;
		spare = unsorted;
	}
	areas->list.capacity = count;
	free(spare);
	return true;
}

bool tml_areas_seal(struct tml_areas *areas)
{
	if (areas->list.count >= UINT32_MAX || !sort(areas)) {
		areas->list.count = 0;
		return false;
	}
	struct tml_area *list = areas->list.data;
	uint64_t next_start = UINT64_MAX;
	for (size_t i = areas->list.count; i--;) {
		if (i + 1 < areas->list.count && list[i + 1].start > list[i].start)
			next_start = list[i + 1].start;
		if (list[i].is_open)
			list[i].end = TML_MIN(list[i].end, next_start);
	}
	uint64_t reach = 0;
	for (uint32_t i = 0; i < areas->list.count; i++) {
		uint32_t outer = i;
		while (outer && list[outer - 1].end <= list[i].start)
			outer = list[outer - 1].outer;
		list[i].outer = outer;
		list[i].reach = reach = TML_MAX(reach, list[i].end);
	}
	return true;
}

static const struct tml_area *climb(const struct tml_areas *areas, size_t id, uint64_t address)
{
	while (id && areas->list.data[id - 1].reach > address) {
		const struct tml_area *area = &areas->list.data[id - 1];
		if (area->end > address)
			return area;
		id = area->outer;
	}
	return NULL;
}

const struct tml_area *tml_areas_first(const struct tml_areas *areas, uint64_t address)
{
	size_t low = 0, high = areas->list.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (areas->list.data[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return climb(areas, low, address);
}

const struct tml_area *tml_areas_next(const struct tml_areas *areas, const struct tml_area *area,
				      uint64_t address)
{
	return climb(areas, area->outer, address);
}

const struct tml_area *tml_areas_greatest(const struct tml_areas *areas, uint64_t address)
{
	const struct tml_area *best = tml_areas_first(areas, address);
	for (const struct tml_area *area = best; area;
	     area = tml_areas_next(areas, area, address)) {
		if (area->value > best->value)
			best = area;
	}
	return best;
}
