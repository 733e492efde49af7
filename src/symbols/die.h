/** What DWARF says of one function: its name and its source. */
#pragma once

#include <elfutils/libdw.h>

#include "base/buf.h"

/** The entry that @p die is an inlined or compiled copy of, or else itself. */
Dwarf_Die tml_die_origin(Dwarf_Die die);

/** Its name for the linker, or NULL. */
const char *tml_die_linkage_name(Dwarf_Die *die);

/** Appends its name, after those of the namespaces, types and functions that it is declared in. */
void tml_die_put_name(Dwarf_Die die, struct tml_buf *buf);

/** The value of a numeric attribute of it or of its origin, or 0. */
uint32_t tml_die_number(Dwarf_Die *die, unsigned name);

/** A source file as a unit names it. */
struct tml_source_file {
	Dwarf_Files *table;
	const char *name; /**< NULL if it is unknown. */
};

/** The file that DW_AT_decl_file or DW_AT_call_file gives. */
struct tml_source_file tml_die_file(Dwarf_Die *die, unsigned name);

/** Sets @p buf to the path of @p file: after its compilation folder, and with no "." or "..". */
void tml_source_file_path(struct tml_source_file file, struct tml_buf *buf);
