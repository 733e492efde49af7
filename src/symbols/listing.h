/** Symbols that come as lines of text: a kernel's kallsyms, or the map file of a JIT compiler. */
#pragma once

#include "base/buf.h"
#include "symbols/areas.h"

enum {
	TML_MAX_LISTING_MIB = 2048
};

/** Zero it, put the whole file in `text`, and parse that. */
struct tml_listing {
	struct tml_buf text;
	struct tml_areas areas; /**< Their values are the offsets of names in `text`. */
	uint64_t bad_lines, first_bad_line;
};

/** Lines are "ADDRESS TYPE NAME", and then a tab and "[MODULE]", which stay part of the name. */
struct tml_error *tml_listing_parse_kallsyms(struct tml_listing *listing);

/** Lines are "ADDRESS SIZE NAME". */
struct tml_error *tml_listing_parse_jit_map(struct tml_listing *listing);

/** Instead of parsing: adds one symbol, and then the `areas` need sealing. False if it has no room.
 */
bool tml_listing_add(struct tml_listing *listing, uint64_t start, uint64_t end, const char *name);

/** The name at @p address, or NULL. Where lines overlap, the last holds. */
const char *tml_listing_find(const struct tml_listing *listing, uint64_t address);

/** The address of the first symbol called @p name, or 0. */
uint64_t tml_listing_address(const struct tml_listing *listing, const char *name);

void tml_listing_deinit(struct tml_listing *listing);
