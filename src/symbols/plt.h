/** The stubs through which a binary calls others. They have no symbols of their own. */
#pragma once

#include <gelf.h>

#include "base/vec.h"

/** Addresses are the file's own. */
struct tml_plt_entry {
	uint64_t start, end;
	const char *target; /**< The symbol that it leads to, or NULL. */
	uint64_t resolver;  /**< Or else the address of the function that picks its target, or 0. */
};

struct tml_plt {
	TML_VEC(struct tml_plt_entry) entries;
};

/**
 * Lists each PLT section, as an entry with no target, and then the stubs in it. Stubs are known on
 * x86-64 and arm64. False if memory is short.
 */
bool tml_plt_read(Elf *elf, struct tml_plt *ret);
