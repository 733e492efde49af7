/** From an address to its line and inlined functions. DWARF units are indexed on demand. */
#pragma once

#include "symbols/namer.h"
#include "symbols/symtab.h"

/** Set the first group and zero the rest. */
struct tml_debuginfo {
	struct tml_namer *namer;
	const struct tml_symtab *symtab;
	uint32_t module; /**< The name of it. */

	uint64_t bias;
	struct tml_areas unit_areas;
	TML_VEC(struct tml_debuginfo_unit) units;
	struct tml_map paths; /**< From libdw's string to our name. */
};

/** A binary with no DWARF leaves it empty. */
void tml_debuginfo_open(struct tml_debuginfo *self, const struct tml_binary *binary);

/**
 * Adds the frames at @p address to the namer, or none if DWARF says nothing of it.
 * @param symbol What the symbol table has there, or NULL.
 */
void tml_debuginfo_describe(struct tml_debuginfo *self, uint64_t address, const char *symbol);

void tml_debuginfo_deinit(struct tml_debuginfo *self);
