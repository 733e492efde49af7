#include "model/options.h"

void tml_options_map_path(const struct tml_options *options, struct tml_text path,
			  struct tml_buf *buf)
{
	const char *to = NULL;
	size_t longest = 0;
	for (size_t i = 0; i < options->path_maps.count; i++) {
		const char *map = options->path_maps.items[i], *sign = strchr(map, '=');
		size_t size = (size_t)(sign - map);
		while (size && map[size - 1] == '/')
			size--;
		if (size > path.size || (to && size <= longest) ||
		    memcmp(map, path.data, size) != 0)
			continue;
		if (size == path.size || path.data[size] == '/') {
			to = sign + 1;
			longest = size;
		}
	}
	if (to) {
		tml_buf_puts(buf, to);
		longest += longest < path.size && tml_has_suffix(to, "/");
	}
	tml_buf_put(buf, path.data + longest, path.size - longest);
}
