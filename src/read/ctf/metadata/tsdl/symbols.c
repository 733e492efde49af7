#include "read/ctf/metadata/tsdl/symbols.h"

static uint32_t slot_of(enum tml_tsdl_space space, uint32_t name)
{
	return name * TML_TSDL_SPACE_COUNT + space;
}

uint32_t tml_tsdl_enter(struct tml_tsdl_symbols *symbols, size_t offset)
{
	uint32_t outer = symbols->scope;
	symbols->scope = (uint32_t)offset;
	return outer;
}

void tml_tsdl_leave(struct tml_tsdl_symbols *symbols, uint32_t outer)
{
	for (; symbols->stack.count; symbols->stack.count--) {
		const struct tml_tsdl_symbol *top = &symbols->stack.data[symbols->stack.count - 1];
		if (top->scope != symbols->scope)
			break;
		symbols->slots.data[top->slot] = top->hidden;
	}
	symbols->scope = outer;
}

const struct tml_tsdl_symbol *tml_tsdl_find(const struct tml_tsdl_symbols *symbols,
					    enum tml_tsdl_space space, uint32_t name)
{
	uint32_t slot = slot_of(space, name);
	if (slot >= symbols->slots.count || !symbols->slots.data[slot])
		return NULL;
	return &symbols->stack.data[symbols->slots.data[slot] - 1];
}

bool tml_tsdl_is_local(const struct tml_tsdl_symbols *symbols, enum tml_tsdl_space space,
		       uint32_t name)
{
	const struct tml_tsdl_symbol *symbol = tml_tsdl_find(symbols, space, name);
	return symbol && symbol->scope == symbols->scope;
}

bool tml_tsdl_bind(struct tml_tsdl_symbols *symbols, enum tml_tsdl_space space, uint32_t name,
		   struct tml_ctf_node *node)
{
	uint32_t slot = slot_of(space, name);
	if (!tml_vec_cover(&symbols->slots, slot))
		return false;
	struct tml_tsdl_symbol symbol = { node, symbols->scope, slot, symbols->slots.data[slot] };
	if (!tml_vec_push(&symbols->stack, symbol))
		return false;
	symbols->slots.data[slot] = (uint32_t)symbols->stack.count;
	return true;
}

void tml_tsdl_symbols_deinit(struct tml_tsdl_symbols *symbols)
{
	tml_vec_deinit(&symbols->stack);
	tml_vec_deinit(&symbols->slots);
}
