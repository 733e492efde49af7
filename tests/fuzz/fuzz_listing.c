/** The input is both a kallsyms and a JIT map, each of whose names is looked up and taken apart. */
#include "fuzz/fuzz.h"
#include "symbols/demangle.h"
#include "symbols/jit.h"
#include "symbols/kernel.h"

static void check_found(const struct tml_listing *listing, const struct tml_area *area)
{
	if (area->start < area->end && !tml_listing_find(listing, area->end - 1))
		abort();
}

static void read_kallsyms(const uint8_t *data, size_t size)
{
	struct tml_kernel kernel = { 0 };
	tml_buf_put(&kernel.listing.text, data, size);
	if (tml_listing_parse_kallsyms(&kernel.listing))
		abort();
	tml_vec_each(area, &kernel.listing.areas.list) {
		check_found(&kernel.listing, area);
		tml_kernel_find(&kernel, area->start, "/lib/snd-pcm.ko");
	}
	tml_listing_deinit(&kernel.listing);
}

static void read_jit_map(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_listing_deinit) struct tml_listing map = { 0 };
	tml_buf_put(&map.text, data, size);
	if (tml_listing_parse_jit_map(&map))
		abort();
	TML_AUTO(tml_stacks_deinit) struct tml_stacks stacks = { 0 };
	struct tml_namer namer = { .stacks = &stacks };
	tml_vec_each(area, &map.areas.list) {
		check_found(&map, area);
		tml_jit_function(&namer, map.text.data + area->value);
		TML_AUTO(tml_buf_deinit) struct tml_buf name = { 0 };
		tml_demangle(map.text.data + area->value, size % 2, &name);
	}
	tml_buf_deinit(&namer.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_kallsyms(data, size);
	read_jit_map(data, size);
	return 0;
}
