/** The symbols of a binary's code, by address. */
#pragma once

#include "base/arena.h"
#include "symbols/areas.h"
#include "symbols/binary.h"

struct tml_symbol {
	const char *name;
	unsigned char binding; /**< An STB_*. */
};

/** A zeroed one is empty. It remembers failure. Its names live no longer than their binary. */
struct tml_symtab {
	struct tml_areas areas, stubs; /**< Their values index `symbols`. */
	TML_VEC(struct tml_symbol) symbols;
	struct tml_arena arena;
	bool failed;
};

/** Reads the symbols of an open @p binary, and makes one for each entry of its PLT. */
void tml_symtab_read(struct tml_symtab *symtab, const struct tml_binary *binary);

/** The name of the symbol at @p address, or NULL. Of aliases, it is the one that perf shows. */
const char *tml_symtab_find(const struct tml_symtab *symtab, uint64_t address);

void tml_symtab_deinit(struct tml_symtab *symtab);
