#include "model/options.h"

/** A path may have been recorded on Windows, and a URL spells that with slashes. */
static bool is_separator(char c)
{
	return c == '/' || c == '\\';
}

static bool is_below(struct tml_text path, struct tml_text folder)
{
	if (folder.size > path.size)
		return false;
	for (size_t i = 0; i < folder.size; i++) {
		char ours = path.data[i], theirs = folder.data[i];
		if (ours != theirs && !(is_separator(ours) && is_separator(theirs)))
			return false;
	}
	return folder.size == path.size || path.data[folder.size] == '/';
}

void tml_options_map_path(const struct tml_options *options, struct tml_text path,
			  struct tml_buf *buf)
{
	const char *to = NULL;
	size_t longest = 0;
	for (size_t i = 0; i < options->path_maps.count; i++) {
		const char *map = options->path_maps.items[i], *sign = strchr(map, '=');
		size_t size = (size_t)(sign - map);
		while (size && is_separator(map[size - 1]))
			size--;
		if ((!to || size > longest) && is_below(path, (struct tml_text){ map, size })) {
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
