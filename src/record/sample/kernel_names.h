/** Records each of the kernel's functions when a stack first passes through it. */
#pragma once

#include "base/map.h"
#include "record/sample/journal.h"
#include "symbols/listing.h"

/** A zeroed one knows no function. */
struct tml_kernel_names {
	struct tml_listing listing;
	struct tml_map seen_addresses, seen_functions;
};

/** False if memory is short. */
bool tml_kernel_names_note(struct tml_kernel_names *self, struct tml_words stack,
			   struct tml_journal *journal);

void tml_kernel_names_deinit(struct tml_kernel_names *self);
