#include "record/sample/kernel_names.h"

static bool note_address(struct tml_kernel_names *self, uint64_t address,
			 struct tml_journal *journal)
{
	const struct tml_area *area = tml_areas_greatest(&self->listing.areas, address);
	if (!area || tml_map_get(&self->seen_functions, area->start))
		return true;
	const char *line = self->listing.text.data + area->value, *tag = strchr(line, '[');
	struct tml_text name = { line, strcspn(line, " \t") }, module = { 0 };
	if (tag)
		module = (struct tml_text){ tag + 1, strcspn(tag + 1, "]") };
	tml_journal_kernel_symbol(
		journal, (struct tml_journal_symbol){ area->start, area->end - area->start, name },
		module);
	return tml_map_set(&self->seen_functions, area->start, 1);
}

bool tml_kernel_names_note(struct tml_kernel_names *self, struct tml_words stack,
			   struct tml_journal *journal)
{
	for (size_t i = 0; i < stack.count; i++) {
		uint64_t address = stack.data[i] - (i > 0); // a call may be a function's last act
		if (tml_likely(tml_map_get(&self->seen_addresses, address)))
			continue;
		if (!tml_map_set(&self->seen_addresses, address, 1) ||
		    !note_address(self, address, journal))
			return false;
	}
	return true;
}

void tml_kernel_names_deinit(struct tml_kernel_names *self)
{
	tml_listing_deinit(&self->listing);
	tml_map_deinit(&self->seen_addresses);
	tml_map_deinit(&self->seen_functions);
}
