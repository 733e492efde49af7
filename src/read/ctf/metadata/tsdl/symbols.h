/** Names in nested scopes. Each operation takes constant time for each name. */
#pragma once

#include "base/vec.h"

enum tml_tsdl_space {
	TML_TSDL_ALIASES,
	TML_TSDL_STRUCTS,
	TML_TSDL_VARIANTS,
	TML_TSDL_ENUMS,
	TML_TSDL_FIELDS,
	TML_TSDL_OPTIONS,
	TML_TSDL_SPACE_COUNT,
};

struct tml_tsdl_symbol {
	struct tml_ctf_node *node;
	uint32_t scope;
	uint32_t slot;
	uint32_t hidden; /**< What the slot held before. */
};

/** A zeroed table is empty, and in the outermost scope. */
struct tml_tsdl_symbols {
	uint32_t scope; /**< The offset at which the innermost starts. */
	TML_VEC(struct tml_tsdl_symbol) stack;
	TML_VEC(uint32_t) slots; /**< For each name and space: an index into the stack, plus 1. */
};

/** Opens a scope. Returns the one around it, for tml_tsdl_leave(). */
uint32_t tml_tsdl_enter(struct tml_tsdl_symbols *symbols, size_t offset);
void tml_tsdl_leave(struct tml_tsdl_symbols *symbols, uint32_t outer);

/** Returns the innermost symbol of this name, or NULL. It lives until the table changes. */
const struct tml_tsdl_symbol *tml_tsdl_find(const struct tml_tsdl_symbols *symbols,
					    enum tml_tsdl_space space, uint32_t name);

/** Whether the innermost scope itself has the name. */
bool tml_tsdl_is_local(const struct tml_tsdl_symbols *symbols, enum tml_tsdl_space space,
		       uint32_t name);

/** False if memory is short. */
bool tml_tsdl_bind(struct tml_tsdl_symbols *symbols, enum tml_tsdl_space space, uint32_t name,
		   struct tml_ctf_node *node);

void tml_tsdl_symbols_deinit(struct tml_tsdl_symbols *symbols);
