/** Turns the locations of lengths and selectors into registers. */
#pragma once

#include "read/ctf/metadata/node.h"

/** Start from `{ .draft = draft }`. */
struct tml_ctf_linker {
	struct tml_ctf_draft *draft;
	struct tml_ctf_node *roots[TML_CTF_SCOPE_COUNT];
	enum tml_ctf_scope scope;
	/** The types around the field being linked, from the root inwards. */
	struct tml_ctf_frame {
		struct tml_ctf_node *node;
		size_t child; /**< The one that leads to the field. */
	} frames[TML_MAX_TYPE_DEPTH];
	size_t depth;
	struct tml_map paths; /**< By the number of a path and a further name. */
};

/**
 * Links one scope, against the latest of each scope before it. Linking a later scope may still give
 * registers to its fields.
 * @param root NULL if the scope is absent.
 */
struct tml_error *tml_ctf_link(struct tml_ctf_linker *linker, enum tml_ctf_scope scope,
			       struct tml_ctf_node *root, const struct tml_ctf_type **ret);

uint32_t tml_ctf_register_count(const struct tml_ctf_linker *linker);

void tml_ctf_linker_deinit(struct tml_ctf_linker *linker);
