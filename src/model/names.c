#include "model/names.h"

#include <inttypes.h>

static uint32_t add_folded(struct tml_names *names, const char *name)
{
	names->folded.size = 0;
	for (; *name; name++)
		tml_buf_putc(&names->folded,
			     (char)(*name >= 'A' && *name <= 'Z' ? *name | 0x20 : *name));
	tml_buf_putc(&names->folded, '\0');
	return names->folded.failed ? 0
				    : tml_intern_add(&names->taken, tml_buf_text(&names->folded));
}

const char *tml_names_claim(struct tml_names *names, const char *wish)
{
	size_t known = names->taken.texts.count;
	const char *name = tml_arena_strdup(&names->arena, wish);
	uint32_t wish_id = add_folded(names, wish), id = wish_id;
	while (id && id <= known) {
		if (!tml_map_add(&names->repeats, wish_id, 1))
			return NULL;
		name = tml_arena_printf(&names->arena, "%s_%" PRIu64, wish,
					tml_map_get(&names->repeats, wish_id) + 1);
		id = name ? add_folded(names, name) : 0;
	}
	return id ? name : NULL;
}

void tml_names_deinit(struct tml_names *names)
{
	tml_intern_deinit(&names->taken);
	tml_map_deinit(&names->repeats);
	tml_buf_deinit(&names->folded);
	tml_arena_deinit(&names->arena);
}
