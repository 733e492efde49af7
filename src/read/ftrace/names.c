#include "read/ftrace/names.h"

/** Lines are "NUMBER", @p separator, "NAME" and @p closer. Any other is the rest of a name. */
static struct tml_error *parse_list(struct tml_intern *texts, char *text, const char *separator,
				    const char *closer, struct tml_map *map)
{
	for (char *line, *stop; (line = strsep(&text, "\n"));) {
		uint64_t number = strtoull(line, &stop, 0);
		const char *name = tml_after_prefix(stop, separator);
		if (stop == line || !name || !tml_has_suffix(name, closer))
			continue;
		uint32_t id = tml_intern_add(
			texts, (struct tml_text){ name, strlen(name) - strlen(closer) });
		if (!id || !tml_map_set(map, number, id))
			return tml_error_nomem();
	}
	return NULL;
}

struct tml_error *tml_dat_names_load(struct tml_dat_names *names,
				     const struct tml_dat_header *header,
				     enum tml_dat_option section)
{
	if (!header->sections[section])
		return NULL;
	TML_AUTO(tml_dat_cursor_deinit)
	struct tml_dat_cursor cursor = tml_dat_cursor_at(&header->file, header->sections[section]);
	tml_dat_enter_section(&cursor, section);
	struct tml_text text = tml_dat_take_sized(&cursor, section == TML_DAT_CMDLINES ? 8 : 4);
	TML_TRY(TML_TAKE(cursor.error));
	if (section == TML_DAT_KALLSYMS) {
		tml_buf_put(&names->symbols.text, text.data, text.size);
		return tml_listing_parse_kallsyms(&names->symbols);
	}
	TML_AUTO_FREE char *copy = strndup(text.data, text.size);
	if (!copy)
		return tml_error_nomem();
	return section == TML_DAT_CMDLINES
		       ? parse_list(&names->texts, copy, " ", "", &names->threads)
		       : parse_list(&names->texts, copy, " : \"", "\"", &names->strings);
}

const char *tml_dat_address_name(const struct tml_dat_names *names, enum tml_dat_option section,
				 uint64_t address)
{
	if (section == TML_DAT_KALLSYMS)
		return tml_listing_find(&names->symbols, address);
	uint32_t id = (uint32_t)tml_map_get(&names->strings, address);
	return id ? tml_intern_text(&names->texts, id).data : NULL;
}

void tml_dat_names_deinit(struct tml_dat_names *names)
{
	tml_intern_deinit(&names->texts);
	tml_map_deinit(&names->threads);
	tml_map_deinit(&names->strings);
	tml_listing_deinit(&names->symbols);
}
