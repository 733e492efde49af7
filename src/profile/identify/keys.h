/** The names within parts: of variables, properties, methods and cases. */
#pragma once

#include <tree_sitter/api.h>

#include "profile/identify/abridge.h"

/** The text behind a syntax tree. */
struct tml_parsed {
	struct tml_text source;
	const struct tml_abridged *abridged; /**< The tree's offsets are in this. */
};

static inline uint32_t tml_node_begin(const struct tml_parsed *parsed, TSNode node)
{
	return tml_abridged_origin(parsed->abridged, ts_node_start_byte(node));
}

static inline uint32_t tml_node_end(const struct tml_parsed *parsed, TSNode node)
{
	return tml_abridged_origin(parsed->abridged, ts_node_end_byte(node));
}

// Each of these takes a null node too.
struct tml_text tml_node_text(const struct tml_parsed *parsed, TSNode node);
bool tml_node_is(TSNode node, const char *type);
TSNode tml_node_field(TSNode node, const char *field);

/**
 * Writes @p expression to an empty @p out, as TypeScript's printer does with comments removed.
 * @return False if it has braces, which may have been emptied, or is indented absurdly deep.
 */
bool tml_print_expression(struct tml_buf *out, const struct tml_parsed *parsed, TSNode expression);

/** Appends 8 hex digits of the SHA-1 of @p expression: as printed, or else as written. */
void tml_put_hash(struct tml_buf *out, const struct tml_parsed *parsed, TSNode expression);

/** Appends the name of a variable or a member. False if @p key is a null node or a pattern. */
bool tml_put_key(struct tml_buf *out, const struct tml_parsed *parsed, TSNode key);
