#include "query/diff/matcher.h"

/** Text 0 ends a thing, so that none is a prefix of another. */
static uint32_t extend(struct tml_matcher *matcher, uint32_t prefix, uint32_t text)
{
	uint64_t key = (uint64_t)prefix << 32 | text;
	uint32_t id = (uint32_t)tml_map_get(&matcher->longer, key);
	if (id)
		return id;
	id = (uint32_t)matcher->longer.count + 1;
	if (!id || !tml_vec_cover(&matcher->prefixes, id) ||
	    !tml_map_set(&matcher->longer, key, id)) {
		matcher->failed = true;
		return 0;
	}
	matcher->prefixes.data[id].shorter = prefix;
	return id;
}

uint32_t tml_matcher_extend(struct tml_matcher *matcher, uint32_t prefix, struct tml_text text)
{
	uint32_t id = tml_intern_add(&matcher->texts, text);
	matcher->failed |= !id;
	return id ? extend(matcher, prefix, id) : 0;
}

struct tml_text tml_path_take_last(struct tml_text *path)
{
	size_t start = path->size;
	while (start && path->data[start - 1] != '/' && path->data[start - 1] != '\\')
		start--;
	struct tml_text last = { path->data + start, path->size - start };
	path->size = start ? start - 1 : 0;
	return last;
}

uint32_t tml_matcher_extend_by_paths(struct tml_matcher *matcher, uint32_t prefix,
				     struct tml_text first, struct tml_text second)
{
	while (first.size || second.size) {
		prefix = tml_matcher_extend(matcher, prefix, tml_path_take_last(&first));
		prefix = tml_matcher_extend(matcher, prefix, tml_path_take_last(&second));
	}
	return prefix;
}

uint32_t tml_matcher_add(struct tml_matcher *matcher, uint32_t prefix, size_t run)
{
	uint32_t thing = extend(matcher, prefix, 0);
	for (uint32_t id = thing; id; id = matcher->prefixes.data[id].shorter) {
		struct tml_prefix *at = &matcher->prefixes.data[id];
		at->is_ambiguous |= at->thing && at->run == run && at->thing != thing;
		at->run = (uint32_t)run;
		at->thing = thing;
	}
	return thing;
}

uint32_t tml_matcher_match(const struct tml_matcher *matcher, uint32_t thing)
{
	const struct tml_prefix *prefixes = matcher->prefixes.data;
	uint32_t id = thing;
	while (prefixes[id].shorter && !prefixes[prefixes[id].shorter].is_ambiguous)
		id = prefixes[id].shorter;
	return id;
}

void tml_matcher_deinit(struct tml_matcher *matcher)
{
	tml_intern_deinit(&matcher->texts);
	tml_map_deinit(&matcher->longer);
	tml_vec_deinit(&matcher->prefixes);
}
