/** The input is a source map, or a script that ends in one. */
#include "fuzz/fuzz.h"
#include "profile/identify/source_map.h"

static void try_map(struct tml_text json)
{
	TML_AUTO(tml_source_map_deinit) struct tml_source_map map = { 0 };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_source_map_parse(&(struct tml_document){ "map", json }, &map);
	if (err)
		return;
	tml_vec_each(segment, &map.segments) {
		const struct tml_map_segment *found = tml_source_map_find(&map, segment->generated);
		if (!found && segment->source == TML_NO_SOURCE)
			continue;
		if (!found || tml_position_compare(found->generated, segment->generated) ||
		    found->source >= map.sources.count || !map.sources.data[found->source].url)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tml_text text = { (const char *)data, size }, url = tml_source_map_url(text);
	try_map(text);
	TML_AUTO_FREE char *copy = strndup(url.data, url.size);
	TML_AUTO(tml_buf_deinit) struct tml_buf json = { 0 };
	if (copy && tml_data_url_decode(copy, &json))
		try_map(tml_buf_text(&json));
	return 0;
}
