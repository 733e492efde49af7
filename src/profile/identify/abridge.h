/**
 * Shortens JavaScript before it is parsed. No name depends on what is inside another function, or
 * between braces that hold no function, so those are emptied unless they hold a wanted place.
 * Finding them takes only tokens, which is some fifty times faster than parsing.
 */
#pragma once

#include "base/buf.h"
#include "base/vec.h"

struct tml_offsets {
	const uint32_t *items; /**< Ascending. */
	size_t count;
};

/** From the offset `at` in the short text on, it lacks `removed` bytes of the source in all. */
struct tml_cut {
	uint32_t at, removed;
};

/** A zeroed one stands for a source that is whole. */
struct tml_abridged {
	struct tml_buf text;
	TML_VEC(struct tml_cut) cuts;
};

/**
 * Fills a zeroed @p ret, which is to be released in any case.
 * @return False if only a parser can tell the tokens of @p source apart, or memory is short.
 */
bool tml_abridge(struct tml_text source, struct tml_offsets wanted, struct tml_abridged *ret);

/** Where an @p offset of the short text is in the source. */
uint32_t tml_abridged_origin(const struct tml_abridged *abridged, uint32_t offset);

void tml_abridged_deinit(struct tml_abridged *abridged);
